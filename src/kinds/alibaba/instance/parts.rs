//! The trees that an instance's fields are read from.

use super::{DISK_TABLE, DISKS, INTERFACE_TABLE, INTERFACES, TABLE};
use crate::reader::{List, Part, Section};

pub static INSTANCE: Part =
    Part::new(&[Section::own(TABLE)]).with_lists(&[List::Records(DISKS, &DISK), List::Records(INTERFACES, &INTERFACE)]);

/// One data disk.
pub static DISK: Part = Part::new(&[Section::own(DISK_TABLE)]);

/// One secondary interface.
pub static INTERFACE: Part = Part::new(&[Section::own(INTERFACE_TABLE)]);
