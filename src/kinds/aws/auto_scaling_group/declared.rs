//! Its names in each format.

use super::AutoScalingGroup;
use crate::formats::Declarable;

impl Declarable for AutoScalingGroup {}
