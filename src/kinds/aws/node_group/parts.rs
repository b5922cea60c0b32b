//! The trees that a node group's fields are read from.

use super::{TABLE, TAINT_TABLE, TAINTS};
use crate::reader::{List, Part, Section};

pub static NODE_GROUP: Part = Part::new(&[Section::own(TABLE)]).with_lists(&[List::Records(TAINTS, &TAINT)]);

pub static TAINT: Part = Part::new(&[Section::own(TAINT_TABLE)]);
