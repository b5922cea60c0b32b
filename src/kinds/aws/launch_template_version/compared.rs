//! EC2 returns just the data that it was given, so a further field is a difference too.

use super::LaunchTemplateVersion;
use crate::compare::lineage::{ComparedAsTemplate, DataCompared};

impl ComparedAsTemplate for LaunchTemplateVersion {
    const DATA: DataCompared = DataCompared::BothWays;
}
