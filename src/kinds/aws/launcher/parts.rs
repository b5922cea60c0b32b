//! The tree that a launch configuration's fields are read from.

use super::{OVERRIDES, TABLE};
use crate::kinds::aws::instance;
use crate::reader::{List, Part, Section};

/// One of a fleet's launch configurations, or one override of a fleet or a group.
pub static LAUNCH: Part =
    Part::new(&[Section::in_data(TABLE), Section::in_data(instance::TABLE), Section::in_data(instance::REQUIREMENTS)])
        .with_lists(&[List::Records(OVERRIDES, &LAUNCH), instance::parts::INTERFACES]);
