//! ECS fills in defaults, so only the declared fields of the data are compared.

use super::LaunchTemplate;
use crate::compare::lineage::{ComparedAsTemplate, DataCompared};

impl ComparedAsTemplate for LaunchTemplate {
    const DATA: DataCompared = DataCompared::DeclaredOnly;
}
