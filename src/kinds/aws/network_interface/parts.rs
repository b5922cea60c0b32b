//! The tree that a network interface's fields are read from.

use super::TABLE;
use crate::reader::{Part, Section};

pub static INTERFACE: Part = Part::new(&[Section::own(TABLE)]).needing_listed_spellings();
