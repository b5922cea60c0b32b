//! Its names in each format.

use super::LaunchTemplateVersion;
use crate::formats::Declarable;

impl Declarable for LaunchTemplateVersion {}
