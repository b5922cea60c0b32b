//! How it is compared, and what it takes to change it.

use super::AutoScalingGroup;
use crate::compare::Compared;

impl Compared for AutoScalingGroup {}
