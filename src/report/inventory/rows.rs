//! Joins one scope's snapshots to what its report says of each instance.

use std::collections::{BTreeMap, HashMap};

use super::{ImageCell, InstanceRow, TemplateCell};
use crate::compare::{is_gone, main_subjects};
use crate::model::{Checked, Fields, Finding, Image, Resource, ResourceKind, ScopeReport, Status, Str, Subject, Time};
use crate::report::ParsedFilter;
use crate::report::selection::Selection;

/// An instance has a status for each declaration, and for its owner. The first of these that it has stands for all.
const WORST_FIRST: [Status; 7] = [
    Status::Drifted,
    Status::Outdated,
    Status::Unknown,
    Status::Unmanaged,
    Status::Partial,
    Status::InSync,
    Status::NotCompared,
];

/// What the report says of one instance.
#[derive(Default)]
struct Reported<'a> {
    resources: Vec<&'a Checked>,
    findings: Vec<&'a Finding>,
}

impl Reported<'_> {
    fn status(&self) -> Status {
        let has = |status: &Status| self.resources.iter().any(|checked| checked.status == *status);
        WORST_FIRST.into_iter().find(has).unwrap_or(Status::Unknown)
    }

    fn is_admitted(&self, tags: &BTreeMap<&str, &str>, filter: &ParsedFilter, selection: &Selection) -> bool {
        if filter.description.is_none() || self.findings.iter().any(|finding| selection.admits(finding)) {
            return true;
        }
        let asks_for_findings = !filter.finding_kinds.is_empty() || !filter.replacements.is_empty();
        !asks_for_findings
            && filter.tag.as_ref().is_none_or(|wanted| tags.iter().any(|(key, value)| wanted.matches(key, value)))
            && self.resources.iter().any(|checked| selection.admits_subject(&checked.subject))
    }
}

/// The rows that the filter admits, in order.
pub fn of_scope<'a>(
    scope: &'a ScopeReport,
    filter: &ParsedFilter,
    selection: &Selection,
    at: Time,
) -> Vec<InstanceRow<'a>> {
    let Some(rules) = ResourceKind::Instance.in_cloud(scope.scan.scope.provider) else { return Vec::new() };
    let subjects = main_subjects(&scope.resources);
    let images: HashMap<&str, &Image> = scope.images.iter().map(|used| (used.image.id.as_str(), &used.image)).collect();
    let mut reported = by_instance(scope);
    let mut rows = Vec::new();
    for (id, live) in scope.snapshots.instances.iter().filter(|(_, live)| !is_gone(live)) {
        let Some(machine) = rules.machine(live) else { continue };
        let reported = reported.remove(id.as_str()).unwrap_or_default();
        let tags = tags(live);
        if !reported.is_admitted(&tags, filter, selection) {
            continue;
        }
        let owner = subjects.get(id.as_str()).and_then(|subject| subject.owner.as_ref());
        let mut findings = Vec::from_iter(reported.findings.iter().map(|finding| finding.kind));
        findings.sort();
        findings.dedup();
        rows.push(InstanceRow {
            resource: Resource {
                kind: ResourceKind::Instance,
                id: Some(id.clone()),
                scope: scope.scan.scope.clone(),
                name: live.name().map(Str::from),
            },
            owner: owner.map(|owner| owner.name.as_str()),
            owner_kind: owner.map(|owner| owner.kind),
            status: reported.status(),
            findings,
            state: machine.state,
            instance_type: machine.instance_type,
            image: image_cell(machine.image, machine.image.and_then(|id| images.get(id).copied()), at),
            template: rules.launched_from(live).map(|(id, version)| TemplateCell {
                id,
                name: scope.snapshots.templates.get(id).and_then(Fields::name),
                version,
            }),
            tags,
        });
    }
    rows.sort_by(|a, b| {
        (a.owner.is_none(), a.owner, &a.resource.name).cmp(&(b.owner.is_none(), b.owner, &b.resource.name))
    });
    rows
}

fn by_instance(scope: &ScopeReport) -> HashMap<&str, Reported<'_>> {
    let mut all: HashMap<&str, Reported> = HashMap::new();
    for checked in &scope.resources {
        if let Some(id) = instance_id(&checked.subject) {
            all.entry(id).or_default().resources.push(checked);
        }
    }
    for finding in &scope.findings {
        if let Some(id) = instance_id(&finding.subject) {
            all.entry(id).or_default().findings.push(finding);
        }
    }
    all
}

fn instance_id(subject: &Subject) -> Option<&str> {
    if subject.resource.kind == ResourceKind::Instance { subject.resource.id.as_deref() } else { None }
}

/// A tag whose value is secret is left out.
fn tags(live: &Fields) -> BTreeMap<&str, &str> {
    live.tags().iter().filter_map(|tag| Some((tag.path.key.as_str(), tag.value.text()?))).collect()
}

fn image_cell<'a>(id: Option<&'a str>, image: Option<&'a Image>, at: Time) -> ImageCell<'a> {
    let created_at = image.and_then(|image| image.created_at);
    let deprecated_at = image.and_then(|image| image.deprecated_at);
    ImageCell {
        id,
        name: image.and_then(|image| image.name.as_deref()),
        created_at,
        age_days: created_at.map(|created_at| (at - created_at).num_days().max(0)),
        deprecated: created_at.map(|_| deprecated_at.is_some_and(|deprecated_at| deprecated_at <= at)),
        deprecated_at,
        state: image.and_then(|image| image.state.as_deref()),
        allowed: image.and_then(|image| image.allowed),
    }
}
