//! The tree that a group's fields are read from.

use super::{OVERRIDES, TABLE};
use crate::kinds::aws::launcher::parts::LAUNCH;
use crate::reader::{List, Part, Section};

pub static GROUP: Part = Part::new(&[Section::own(TABLE)]).with_lists(&[List::Records(OVERRIDES, &LAUNCH)]);
