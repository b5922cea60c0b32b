//! The calls that read it, and their answers.

use super::LaunchTemplateVersion;
use crate::clouds::Listed;

impl Listed for LaunchTemplateVersion {}
