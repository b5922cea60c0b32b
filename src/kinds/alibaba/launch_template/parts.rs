//! The trees that the fields of a launch template and of its versions are read from.

use crate::kinds::alibaba::instance::{DISK_TABLE, DISKS, INTERFACE_TABLE, INTERFACES, TABLE as INSTANCE};
use crate::kinds::template::TABLE as OWN;
use crate::reader::{List, Part, Section};

/// What a template or a version has besides its data.
pub static TEMPLATE: Part = Part::new(&[Section::own(OWN)]);

pub static DATA: Part = Part::new(&[Section::in_data(INSTANCE)]).with_lists(&LISTS);

/// ROS writes a template's own fields and its data side by side.
pub static TEMPLATE_WITH_DATA: Part = Part::new(&[Section::own(OWN), Section::in_data(INSTANCE)]).with_lists(&LISTS);

static LISTS: [List; 2] = [List::Records(DISKS, &DISK), List::Records(INTERFACES, &INTERFACE)];
static DISK: Part = Part::new(&[Section::in_data(DISK_TABLE)]);
static INTERFACE: Part = Part::new(&[Section::in_data(INTERFACE_TABLE)]);
