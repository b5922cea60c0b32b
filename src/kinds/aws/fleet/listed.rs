//! The calls that read it, and their answers.

use super::Fleet;
use crate::clouds::Listed;

impl Listed for Fleet {}
