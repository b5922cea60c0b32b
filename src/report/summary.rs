//! A report's counts.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::card::title;
use crate::model::{Checked, EVERY_FIELD, FindingKind, Replacement, Report, Status, Subject, count, some_of};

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

/// What is unverified for one reason.
pub struct Doubt<'a> {
    pub reason: &'a str,
    /// Each field of each resource counts.
    pub count: usize,
    fields: BTreeSet<&'a str>,
    resources: Vec<&'a Subject>,
}

/// The commonest first. A resource of which nothing was compared is listed as that, and not here.
pub fn doubts<'a>(resources: &[&'a Checked]) -> Vec<Doubt<'a>> {
    let mut by_reason: BTreeMap<&str, Doubt> = BTreeMap::new();
    let resources = resources.iter().filter(|checked| checked.status != Status::NotCompared);
    for (subject, one) in resources.flat_map(|checked| checked.unverified.iter().map(|one| (&checked.subject, one))) {
        let doubt = by_reason.entry(&one.reason).or_insert_with(|| Doubt {
            reason: &one.reason,
            count: 0,
            fields: BTreeSet::new(),
            resources: Vec::new(),
        });
        doubt.count += 1;
        doubt.fields.insert(if one.field == EVERY_FIELD { "every field" } else { &one.field });
        doubt
            .resources
            .extend(doubt.resources.last().is_none_or(|last| !std::ptr::eq(*last, subject)).then_some(subject));
    }
    let mut doubts = Vec::from_iter(by_reason.into_values());
    doubts.sort_by_key(|doubt| std::cmp::Reverse(doubt.resources.len()));
    doubts
}

impl Doubt<'_> {
    /// `UserData of 30 resources`, naming up to so many fields and resources.
    pub fn subject(&self, fields: usize, resources: usize) -> String {
        let whose = match self.resources.len() {
            many if many > resources => count(many, "resource"),
            _ => some_of(self.resources.iter().map(|subject| title(subject)).collect::<BTreeSet<_>>(), usize::MAX),
        };
        format!("{} of {whose}", some_of(&self.fields, fields))
    }
}

impl Status {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::InSync => "in sync",
            Self::Partial => "partly verified",
            Self::NotCompared => "not compared",
            other => other.as_str(),
        }
    }

    pub(super) fn was_compared(self) -> bool {
        match self {
            Self::InSync | Self::Partial | Self::Drifted | Self::Outdated | Self::Missing | Self::Unbound => true,
            Self::NotCompared | Self::Unmanaged | Self::Unknown => false,
        }
    }
}

impl Summary {
    /// `12 resources: 9 in sync, 3 drifted; 1 to replace`.
    pub fn line(&self, report: &Report) -> String {
        let statuses = self.resources.iter().filter(|(_, number)| **number > 0);
        let statuses: Vec<_> = statuses.map(|(status, number)| format!("{number} {}", status.phrase())).collect();
        let total = count(self.resources.values().sum(), "resource");
        let mut line = if statuses.is_empty() { total } else { format!("{total}: {}", statuses.join(", ")) };
        if report.overview.offline {
            line = format!("{} read", count(self.resources.values().sum(), "declaration"));
        } else if self.compared == 0 {
            line = format!("Nothing was compared. {line}");
        }
        let replaced = &self.replacement;
        for (number, what) in [
            (replaced[&Replacement::Required], "to replace"),
            (replaced[&Replacement::ByTool] + replaced[&Replacement::Possible], "that a tool would or may replace"),
            (self.findings[&FindingKind::SpecChange], "hit by a specification change"),
            (self.ignored, "ignored"),
        ] {
            line.extend((number > 0).then(|| format!("; {number} {what}")));
        }
        line.extend(report.filter.iter().map(|filter| format!("; filtered by {filter}")));
        line
    }

    /// Leaves out unmanaged instances, which differ from nothing.
    pub fn open_findings(&self) -> usize {
        self.findings.values().sum::<usize>() - self.findings[&FindingKind::Unmanaged]
    }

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
            compared: 0,
            not_compared: report.not_compared().iter().map(|one| one.count).sum(),
        };
        for checked in report.resources() {
            *summary.resources.entry(checked.status).or_default() += 1;
            summary.unverified_fields += checked.unverified.len();
            if checked.status.was_compared() {
                summary.compared += 1;
            }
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
