//! The calls that read it, and their answers.

use super::Instance;
use crate::clouds::Listed;

impl Listed for Instance {}
