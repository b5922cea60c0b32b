//! A report's counts.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::card::is_to_be_destroyed;
use super::style::TO_THE_MINUTE;
use crate::model::{Checked, FindingKind, Replacement, Report, Status, count};

#[derive(Serialize, schemars::JsonSchema)]
pub struct Summary {
    pub resources: BTreeMap<Status, usize>,
    pub findings: BTreeMap<FindingKind, usize>,
    /// Resources, each under its worst finding.
    pub replacement: BTreeMap<Replacement, usize>,
    pub unverified_fields: usize,
    pub ignored: usize,
    /// Resources that were held against a declaration or a template. With none, having no findings means nothing.
    pub compared: usize,
    /// The sum of the counts in the report's `not_compared`.
    pub not_compared: usize,
}

impl Summary {
    pub fn of(report: &Report) -> Self {
        let mut summary = Self {
            resources: zeros(Status::ALL),
            findings: zeros(FindingKind::ALL),
            replacement: zeros(&[Replacement::Required, Replacement::ByTool, Replacement::Possible]),
            unverified_fields: 0,
            ignored: report.ignored().count(),
            compared: 0,
            not_compared: report.not_compared().iter().map(|passed_over| passed_over.count).sum(),
        };
        for checked in report.resources() {
            *summary.resources.entry(checked.status).or_default() += 1;
            summary.unverified_fields += checked.unverified.len();
            if checked.was_compared() {
                summary.compared += 1;
            }
        }
        let mut counted = HashSet::new();
        for finding in report.findings() {
            *summary.findings.entry(finding.kind).or_default() += 1;
            if finding.replacement == Replacement::None {
                continue;
            }
            let resource = &finding.subject.resource;
            let is_its_worst = counted.insert((&resource.scope, resource.kind, &resource.id));
            if is_its_worst {
                *summary.replacement.entry(finding.replacement).or_default() += 1;
            }
        }
        summary
    }

    /// Leaves out unmanaged instances, which differ from nothing.
    pub fn open_findings(&self) -> usize {
        self.findings.values().sum::<usize>() - self.findings[&FindingKind::Unmanaged]
    }

    /// The resources that the report can call neither equal nor different.
    pub fn resources_without_verdict(&self) -> usize {
        self.resources[&Status::NotCompared] + self.resources[&Status::Unknown]
    }

    /// `12 resources: 9 in sync, 3 drifted; 1 to replace`.
    pub fn line(&self, report: &Report) -> String {
        let mut line = if report.overview.offline {
            format!("{} read", count(self.resources.values().sum(), "declaration"))
        } else if self.compared == 0 {
            format!("Nothing was compared. {}", self.resources_by_status())
        } else {
            self.resources_by_status()
        };
        let by_a_tool = self.replacement[&Replacement::ByTool] + self.replacement[&Replacement::Possible];
        let destroyed = destroyed_by_a_tool(report);
        for (number, what) in [
            (self.replacement[&Replacement::Required], "to replace"),
            (destroyed, "that a tool would destroy"),
            (by_a_tool - destroyed, "that a tool would or may replace"),
            (self.findings[&FindingKind::Retiring], "retiring"),
            (self.findings[&FindingKind::OldImage], "on an old image"),
            (self.findings[&FindingKind::SpecChange], "hit by a specification change"),
        ] {
            if number > 0 {
                line += &format!("; {number} {what}");
            }
        }
        if self.ignored > 0 {
            line += &format!("; {} ignored", count(self.ignored, "finding"));
        }
        if report.overview.offline && self.open_findings() + self.ignored == 0 && report.errors().is_empty() {
            line += "; no line that was read is hit by the change";
        }
        if let Some(time) = report.scans().filter_map(|scan| scan.attributes_as_of).min() {
            line += &format!("; user data and protection as of {}, by CloudTrail", time.format(TO_THE_MINUTE));
        }
        if let Some(filter) = &report.filter {
            line += &format!("; filtered by {filter}");
        }
        line
    }

    fn resources_by_status(&self) -> String {
        let total = count(self.resources.values().sum(), "resource");
        let mut statuses = Vec::new();
        for (status, number) in &self.resources {
            if *number > 0 {
                statuses.push(format!("{number} {}", status.phrase()));
            }
        }
        if statuses.is_empty() { total } else { format!("{total}: {}", statuses.join(", ")) }
    }
}

/// How many of the resources that are counted under `by_tool` would get no successor.
fn destroyed_by_a_tool(report: &Report) -> usize {
    let mut counted = HashSet::new();
    let mut destroyed = 0;
    for finding in report.findings().into_iter().filter(|finding| finding.replacement != Replacement::None) {
        let resource = &finding.subject.resource;
        let is_its_worst = counted.insert((&resource.scope, resource.kind, &resource.id));
        if is_its_worst && finding.replacement == Replacement::ByTool && is_to_be_destroyed(finding) {
            destroyed += 1;
        }
    }
    destroyed
}

fn zeros<K: Ord + Copy>(keys: &[K]) -> BTreeMap<K, usize> {
    keys.iter().map(|key| (*key, 0)).collect()
}

impl Status {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::InSync => "in sync",
            Self::Partial => "partly verified",
            Self::NotCompared => "not compared",
            Self::CannotLaunch => "unable to launch",
            other => other.as_str(),
        }
    }
}

impl Checked {
    pub(super) fn was_compared(&self) -> bool {
        match self.status {
            Status::InSync
            | Status::Partial
            | Status::Drifted
            | Status::Outdated
            | Status::Missing
            | Status::CannotLaunch
            | Status::Unbound => true,
            // With no owner, what is ignored is that it is unmanaged.
            Status::Ignored => self.subject.owner.is_some(),
            Status::NotCompared | Status::Unmanaged | Status::Unknown => false,
        }
    }
}
