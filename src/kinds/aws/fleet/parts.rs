//! The tree that a fleet's fields are read from.

use super::{CONFIGS, TABLE};
use crate::kinds::aws::launcher::parts::LAUNCH;
use crate::reader::{List, Part, Section};

pub static FLEET: Part = Part::new(&[Section::own(TABLE)]).with_lists(&[List::Records(CONFIGS, &LAUNCH)]);
