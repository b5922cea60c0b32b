//! How it is compared, and what it takes to change it.

use super::LaunchTemplateVersion;
use crate::compare::Compared;

impl Compared for LaunchTemplateVersion {}
