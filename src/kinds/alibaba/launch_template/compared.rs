//! How it is compared, and what it takes to change it.

use super::LaunchTemplate;
use crate::compare::Compared;

impl Compared for LaunchTemplate {}
