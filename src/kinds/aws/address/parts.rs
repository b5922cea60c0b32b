//! The tree that an address's fields are read from.

use super::TABLE;
use crate::reader::{Part, Section};

pub static ADDRESS: Part = Part::new(&[Section::own(TABLE)]).needing_listed_spellings();
