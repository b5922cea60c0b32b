//! The calls that read it, and their answers.

use super::AutoScalingGroup;
use crate::clouds::Listed;

impl Listed for AutoScalingGroup {}
