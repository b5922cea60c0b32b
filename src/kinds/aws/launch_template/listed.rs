//! The calls that read it, and their answers.

use super::LaunchTemplate;
use crate::clouds::Listed;

impl Listed for LaunchTemplate {}
