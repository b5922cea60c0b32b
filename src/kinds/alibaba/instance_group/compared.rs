//! How it is compared, and what it takes to change it.

use super::InstanceGroup;
use crate::compare::Compared;

impl Compared for InstanceGroup {}
