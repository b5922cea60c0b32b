//! Folds findings into the entries that people read: one a declaration, and one for all of a group's members.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::model::{Difference, Finding, FindingKind, Report, some_of};

pub struct Entry<'a> {
    /// Worst first, and all of one kind.
    pub findings: Vec<&'a Finding>,
    /// How many instances the owner has, if these are members' findings.
    pub members: Option<usize>,
}

/// Worst first. Unmanaged instances are left out.
pub fn of(report: &Report) -> Vec<Entry<'_>> {
    let mut sizes: HashMap<_, usize> = HashMap::new();
    for checked in report.resources().into_iter().filter(|checked| checked.subject.declared.is_none()) {
        *sizes.entry((&checked.subject.resource.scope, &checked.subject.owner)).or_default() += 1;
    }
    let (mut entries, mut by_owner) = (Vec::new(), HashMap::new());
    for finding in report.findings().into_iter().filter(|finding| finding.kind != FindingKind::Unmanaged) {
        let owner = (&finding.subject.resource.scope, &finding.subject.owner);
        let members = finding.subject.declared.is_none().then(|| sizes.get(&owner).copied().unwrap_or(0));
        let at = if members.is_some() {
            *by_owner.entry((owner, finding.kind)).or_insert(entries.len())
        } else {
            entries.len()
        };
        if at == entries.len() {
            entries.push(Entry { findings: Vec::new(), members });
        }
        entries[at].findings.push(finding);
    }
    entries
}

impl<'a> Entry<'a> {
    pub fn worst(&self) -> &'a Finding {
        self.findings[0]
    }

    /// Each differing field, worst first, with every finding's difference in it.
    pub fn fields(&self) -> Vec<Vec<&'a Difference>> {
        let mut by_field: BTreeMap<&str, Vec<&Difference>> = BTreeMap::new();
        for difference in self.findings.iter().flat_map(|finding| &finding.differences) {
            by_field.entry(&difference.field).or_default().push(difference);
        }
        let mut fields: Vec<_> = by_field.into_values().collect();
        fields.iter_mut().for_each(|same| same.sort_by_key(|difference| difference.replacement()));
        fields.sort_by_key(|same| same[0].replacement());
        fields
    }

    /// For members: `37 of 40 on version 4, version 6 changes ImageId`.
    pub fn headline(&self, members: usize) -> String {
        let share = format!("{} of {}", self.findings.len(), members.max(self.findings.len()));
        let fields = some_of(self.fields().iter().map(|same| &same[0].field), 3);
        if self.worst().kind == FindingKind::Drift {
            return format!("{share} changed after launch in {fields}");
        }
        let lineages = || self.findings.iter().filter_map(|finding| finding.lineage.as_ref());
        let versions = |numbers: BTreeSet<u64>| match numbers.len() {
            0 => "an unknown version".to_owned(),
            1 => format!("version {}", some_of(numbers, 1)),
            _ => format!("versions {}", some_of(numbers, 4)),
        };
        let launched = versions(lineages().filter_map(|lineage| lineage.launched_version).collect());
        let current = versions(lineages().map(|lineage| lineage.current_version).collect());
        let switched = lineages()
            .find(|lineage| lineage.launched_template_id.as_ref().is_some_and(|id| *id != lineage.template_id));
        match switched {
            Some(lineage) => format!(
                "{share} on another template, {current} of {} changes {fields}",
                lineage.template_name.as_ref().unwrap_or(&lineage.template_id)
            ),
            None if launched == current => format!("{share} on {launched}, but a launch today changes {fields}"),
            None => format!("{share} on {launched}, {current} changes {fields}"),
        }
    }
}
