//! Folds findings into the entries that people read: one for each declaration, and one for all of a group's members.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::model::{Difference, Finding, FindingKind, Lineage, Owner, Report, ResourceKind, Scope, Subject, some_of};

pub struct Entry<'a> {
    /// Worst first, and all of one kind.
    pub findings: Vec<&'a Finding>,
    /// How many instances the owner has, if these are its members' findings.
    pub group_size: Option<usize>,
}

/// Undeclared resources are members of the same group when they share this.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct GroupKey<'a> {
    scope: &'a Scope,
    owner: Option<&'a Owner>,
}

impl<'a> GroupKey<'a> {
    /// `None` for a resource that is declared or is no instance, which has an entry to itself.
    fn of(subject: &'a Subject) -> Option<Self> {
        if !is_member(subject) {
            return None;
        }
        Some(Self { scope: &subject.resource.scope, owner: subject.owner.as_ref() })
    }
}

/// Whether it is an instance that is reported under its owner, and not under a declaration.
pub fn is_member(subject: &Subject) -> bool {
    subject.declared.is_none() && subject.resource.kind == ResourceKind::Instance
}

/// Worst first. Unmanaged instances are left out.
pub fn of(report: &Report) -> Vec<Entry<'_>> {
    let sizes = group_sizes(report);
    let mut entries = Vec::new();
    let mut positions = HashMap::new();
    for finding in report.findings() {
        if finding.kind == FindingKind::Unmanaged {
            continue;
        }
        // Each retirement has a date of its own.
        let group = if finding.kind == FindingKind::Retiring { None } else { GroupKey::of(&finding.subject) };
        let Some(group) = group else {
            entries.push(Entry::single(finding));
            continue;
        };
        let position = *positions.entry((group, finding.kind)).or_insert(entries.len());
        if position == entries.len() {
            let size = sizes.get(&group).copied().unwrap_or(0);
            entries.push(Entry { findings: Vec::new(), group_size: Some(size) });
        }
        entries[position].findings.push(finding);
    }
    entries
}

fn group_sizes(report: &Report) -> HashMap<GroupKey<'_>, usize> {
    let mut sizes = HashMap::new();
    for checked in report.resources() {
        if let Some(group) = GroupKey::of(&checked.subject) {
            *sizes.entry(group).or_default() += 1;
        }
    }
    sizes
}

impl<'a> Entry<'a> {
    pub fn single(finding: &'a Finding) -> Self {
        Self { findings: vec![finding], group_size: None }
    }

    pub fn worst(&self) -> &'a Finding {
        self.findings[0]
    }

    pub fn is_of_members(&self) -> bool {
        self.group_size.is_some()
    }

    pub fn lineages(&self) -> impl Iterator<Item = &'a Lineage> {
        self.findings.iter().filter_map(|finding| finding.lineage.as_ref())
    }

    /// A list for each differing field, or for each line that a change of a specification hits. The lists, and the
    /// differences in each, are worst first.
    pub fn differences_by_field(&self) -> Vec<Vec<&'a Difference>> {
        if self.worst().kind == FindingKind::SpecChange {
            let mut hits: Vec<_> = self.findings.iter().flat_map(|finding| &finding.differences).collect();
            hits.sort_by_key(|hit| (hit.file.clone(), hit.line));
            return hits.into_iter().map(|hit| vec![hit]).collect();
        }
        let mut by_field: BTreeMap<&str, Vec<&Difference>> = BTreeMap::new();
        for difference in self.findings.iter().flat_map(|finding| &finding.differences) {
            by_field.entry(&difference.field).or_default().push(difference);
        }
        let mut lists: Vec<_> = by_field.into_values().collect();
        for differences in &mut lists {
            differences.sort_by_key(|difference| difference.rank());
        }
        lists.sort_by_key(|differences| differences[0].rank());
        lists
    }

    /// For a group's members, to follow `37 of 40`: `on version 4, version 6 changes ImageId`.
    pub fn headline(&self) -> String {
        let fields = some_of(self.differences_by_field().iter().map(|differences| &*differences[0].field), 3);
        if self.worst().kind == FindingKind::Drift {
            return format!("changed after launch in {fields}");
        }
        if self.worst().kind == FindingKind::OldImage {
            return "on an old image".to_owned();
        }
        if self.lineages().next().is_none() {
            return format!("outdated in {fields}");
        }
        let launched = versions(self.lineages().filter_map(|lineage| lineage.launched_version).collect());
        let current = versions(self.lineages().map(|lineage| lineage.current_version).collect());
        if let Some(lineage) = self.lineages().find(|lineage| has_switched_template(lineage)) {
            let template = lineage.template_name.as_ref().unwrap_or(&lineage.template_id);
            format!("on another template, {current} of {template} changes {fields}")
        } else if launched == current {
            format!("on {launched}, but a launch today changes {fields}")
        } else {
            format!("on {launched}, {current} changes {fields}")
        }
    }
}

fn has_switched_template(lineage: &Lineage) -> bool {
    lineage.launched_template_id.as_ref().is_some_and(|launched| *launched != lineage.template_id)
}

fn versions(numbers: BTreeSet<u64>) -> String {
    match numbers.len() {
        0 => "an unknown version".to_owned(),
        1 => format!("version {}", some_of(numbers, 1)),
        _ => format!("versions {}", some_of(numbers, 4)),
    }
}
