//! How it is compared, and what it takes to change it.

use super::Instance;
use crate::compare::Compared;

impl Compared for Instance {}
