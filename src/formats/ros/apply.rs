//! What the tool does when a field changes.

use crate::compare::Applies;

impl Applies for super::Ros {}
