//! Its names in each format.

use super::Fleet;
use crate::formats::Declarable;

impl Declarable for Fleet {}
