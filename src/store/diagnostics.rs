//! A scan's errors, warnings and stacks. They can be long and seldom change, so they are stored as a record apart from
//! the scan's row, and an unchanged scan does not store them again.

use std::collections::BTreeSet;
use std::mem::take;

use serde::{Deserialize, Serialize};

use crate::model::{Problems, Scan, Str};

#[derive(Serialize, Deserialize)]
pub struct ScanDiagnostics {
    stacks: BTreeSet<Str>,
    broken_sources: BTreeSet<Str>,
    problems: Problems,
}

impl ScanDiagnostics {
    pub fn take_from(scan: &mut Scan) -> Self {
        Self {
            stacks: take(&mut scan.stacks),
            broken_sources: take(&mut scan.broken_sources),
            problems: take(&mut scan.problems),
        }
    }

    pub fn restore_to(self, scan: &mut Scan) {
        scan.stacks = self.stacks;
        scan.broken_sources = self.broken_sources;
        scan.problems = self.problems;
    }
}
