//! The tree that a volume's fields are read from.

use super::TABLE;
use crate::reader::{Part, Section};

pub static VOLUME: Part = Part::new(&[Section::own(TABLE)]).needing_listed_spellings();
