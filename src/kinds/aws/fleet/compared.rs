//! How it is compared, and what it takes to change it.

use super::Fleet;
use crate::compare::Compared;

impl Compared for Fleet {}
