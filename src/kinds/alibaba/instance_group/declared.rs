//! Its names in each format.

use super::InstanceGroup;
use crate::formats::Declarable;

impl Declarable for InstanceGroup {}
