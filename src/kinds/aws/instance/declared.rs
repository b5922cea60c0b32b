//! Its names in each format.

use super::Instance;
use crate::formats::Declarable;

impl Declarable for Instance {}
