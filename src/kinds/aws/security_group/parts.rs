//! The trees that a security group's fields are read from.

use super::TABLE;
use crate::reader::{Part, Section};

/// All but its rules, for which no path holds.
pub static GROUP: Part = Part::new(&[Section::own(TABLE)]);

/// A standalone rule has none of the group's own fields.
pub static STANDALONE_RULE: Part = Part::new(&[]);

/// Where each format has a group's inline rules.
pub static INLINE_RULES: Part = Part::new(&[Section::own(super::RULE_TABLE)]);
