//! The trees that the fields of a launch template and of its versions are read from.

use crate::kinds::aws::instance::parts::INTERFACES;
use crate::kinds::aws::instance::{REQUIREMENTS, TABLE as INSTANCE};
use crate::kinds::template::TABLE as OWN;
use crate::reader::{Part, Section};

/// What a template or a version has besides its data.
pub static TEMPLATE: Part = Part::new(&[Section::own(OWN)]);

pub static DATA: Part =
    Part::new(&[Section::in_data(INSTANCE), Section::in_data(REQUIREMENTS)]).with_lists(&[INTERFACES]);

/// Terraform writes a template's own fields and its data side by side.
pub static TEMPLATE_WITH_DATA: Part =
    Part::new(&[Section::own(OWN), Section::in_data(INSTANCE), Section::in_data(REQUIREMENTS)])
        .with_lists(&[INTERFACES]);
