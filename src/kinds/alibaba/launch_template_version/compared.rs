//! ECS fills in defaults, so only the declared fields of the data are compared.

use super::LaunchTemplateVersion;
use crate::compare::lineage::{ComparedAsTemplate, DataCompared};

impl ComparedAsTemplate for LaunchTemplateVersion {
    const DATA: DataCompared = DataCompared::DeclaredOnly;
}
