//! EC2 returns just the data that it was given, so a further field is a difference too.

use super::LaunchTemplate;
use crate::compare::lineage::{ComparedAsTemplate, DataCompared};

impl ComparedAsTemplate for LaunchTemplate {
    const DATA: DataCompared = DataCompared::BothWays;
}
