//! The calls that read it, and their answers.

use super::InstanceGroup;
use crate::clouds::Listed;

impl Listed for InstanceGroup {}
