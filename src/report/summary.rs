//! A report's counts.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::model::{FindingKind, Replacement, Report, Status};

#[derive(Serialize)]
pub struct Summary {
    pub resources: BTreeMap<Status, usize>,
    pub findings: BTreeMap<FindingKind, usize>,
    /// Resources, each under its worst finding.
    pub replacement: BTreeMap<Replacement, usize>,
    pub unverified_fields: usize,
    pub ignored: usize,
}

impl Summary {
    pub fn of(report: &Report) -> Self {
        fn zeros<K: Ord + Copy>(keys: &[K]) -> BTreeMap<K, usize> {
            keys.iter().map(|key| (*key, 0)).collect()
        }
        let mut summary = Self {
            resources: zeros(Status::ALL),
            findings: zeros(FindingKind::ALL),
            replacement: zeros(&[Replacement::Required, Replacement::ByTool, Replacement::Possible]),
            unverified_fields: 0,
            ignored: report.ignored().count(),
        };
        for checked in report.resources() {
            *summary.resources.entry(checked.status).or_default() += 1;
            summary.unverified_fields += checked.unverified.len();
        }
        let mut counted = std::collections::HashSet::new();
        for finding in report.findings() {
            *summary.findings.entry(finding.kind).or_default() += 1;
            let resource = &finding.subject.resource;
            if finding.replacement != Replacement::None
                && counted.insert((&resource.scope, resource.kind, &resource.id))
            {
                *summary.replacement.entry(finding.replacement).or_default() += 1;
            }
        }
        summary
    }
}
