//! Its names in each format.

use super::LaunchTemplate;
use crate::formats::Declarable;

impl Declarable for LaunchTemplate {}
