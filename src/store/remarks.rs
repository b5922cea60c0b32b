//! The part of a scan that has no bound and seldom changes. As a record, it costs an unchanged scan nothing.

use std::collections::BTreeSet;
use std::mem::swap;

use serde::{Deserialize, Serialize};

use crate::model::{Problems, Scan, Str};

#[derive(Default, Serialize, Deserialize)]
pub struct Remarks {
    stacks: BTreeSet<Str>,
    broken_sources: BTreeSet<Str>,
    problems: Problems,
}

impl Remarks {
    /// Takes them out of a scan, or puts them back.
    pub fn swap(&mut self, scan: &mut Scan) {
        swap(&mut self.stacks, &mut scan.stacks);
        swap(&mut self.broken_sources, &mut scan.broken_sources);
        swap(&mut self.problems, &mut scan.problems);
    }
}
