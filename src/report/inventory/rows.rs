//! Joins one scope's roster to what its report says of each instance.

use std::collections::HashMap;

use super::{ImageCell, InstanceRow, TemplateCell};
use crate::model::{
    Checked, Finding, Image, Instance, Owner, Resource, ResourceKind, ScopeReport, Status, Subject, Time,
};
use crate::report::selection::Selection;

/// An instance has a status for each declaration, and for its owner. The first of these that it has stands for all.
const WORST_FIRST: [Status; 8] = [
    Status::Drifted,
    Status::Outdated,
    Status::Unknown,
    Status::Unmanaged,
    Status::Ignored,
    Status::Partial,
    Status::InSync,
    Status::NotCompared,
];

/// An instance, and what the report says of it.
struct Reported<'a> {
    instance: &'a Instance,
    resources: Vec<&'a Checked>,
    findings: Vec<&'a Finding>,
}

impl<'a> Reported<'a> {
    fn status(&self) -> Status {
        let has = |status: &Status| self.resources.iter().any(|checked| checked.status == *status);
        WORST_FIRST.into_iter().find(has).unwrap_or(Status::Unknown)
    }

    fn owner(&self) -> Option<&'a Owner> {
        let subjects = self.resources.iter().map(|checked| &checked.subject);
        subjects.min_by(|a, b| a.precedence().cmp(&b.precedence()))?.owner.as_ref()
    }

    fn resource(&self, scope: &ScopeReport) -> Resource {
        let Instance { id, name, .. } = self.instance;
        Resource {
            kind: ResourceKind::Instance,
            id: Some(id.clone()),
            scope: scope.scan.scope.clone(),
            name: name.clone(),
        }
    }

    fn is_admitted(&self, scope: &ScopeReport, selection: &Selection) -> bool {
        if self.findings.iter().any(|finding| selection.admits(finding)) {
            return true;
        }
        if selection.asks_for_findings() {
            return false;
        }
        if self.resources.is_empty() {
            return selection.admits_resource(&Subject { resource: self.resource(scope), declared: None, owner: None });
        }
        self.resources.iter().any(|checked| selection.admits_resource(&checked.subject))
    }

    fn row(&self, scope: &'a ScopeReport, images: &Images<'a>, at: Time) -> InstanceRow<'a> {
        let setup = &*self.instance.setup;
        let owner = self.owner();
        let mut findings = Vec::from_iter(self.findings.iter().map(|finding| finding.kind));
        findings.sort();
        findings.dedup();
        InstanceRow {
            resource: self.resource(scope),
            owner: owner.map(|owner| owner.name.as_str()),
            owner_kind: owner.map(|owner| owner.kind),
            status: self.status(),
            stale: self.resources.iter().any(|checked| checked.stale) || self.findings.iter().any(|one| one.stale),
            findings,
            state: setup.state.as_deref(),
            instance_type: setup.instance_type.as_deref(),
            image: images.cell(setup.image.as_deref(), at),
            template: TemplateCell::of(scope, self.instance),
            tags: &self.instance.tags,
        }
    }
}

/// The rows that the selection admits, by owner, name and id.
pub fn of_scope<'a>(
    scope: &'a ScopeReport,
    selection: &Selection,
    at: Time,
) -> impl Iterator<Item = InstanceRow<'a>> + use<'a> {
    let mut all = by_instance(scope);
    all.retain(|reported| reported.is_admitted(scope, selection));
    all.sort_by_cached_key(|reported| {
        let owner = reported.owner().map(|owner| &owner.name);
        let instance: &'a Instance = reported.instance;
        (owner.is_none(), owner, &instance.name)
    });
    let images = Images::of(scope);
    all.into_iter().map(move |reported| reported.row(scope, &images, at))
}

/// In the roster's order.
fn by_instance(scope: &ScopeReport) -> Vec<Reported<'_>> {
    let unreported = |instance| Reported { instance, resources: Vec::new(), findings: Vec::new() };
    let mut all = Vec::from_iter(scope.roster.instances.iter().map(unreported));
    for checked in &scope.resources {
        if let Some(position) = scope.roster.position_of(&checked.subject.resource) {
            all[position].resources.push(checked);
        }
    }
    for finding in &scope.findings {
        if let Some(position) = scope.roster.position_of(&finding.subject.resource) {
            all[position].findings.push(finding);
        }
    }
    all
}

impl<'a> TemplateCell<'a> {
    pub fn of(scope: &'a ScopeReport, instance: &'a Instance) -> Option<Self> {
        let (id, version) = instance.setup.launched_from.as_ref()?;
        Some(Self { id, name: scope.roster.template_names.get(id).map(|name| name.as_str()), version: *version })
    }
}

/// The images that a scope's instances run, by id.
pub struct Images<'a>(HashMap<&'a str, &'a Image>);

impl<'a> Images<'a> {
    pub fn of(scope: &'a ScopeReport) -> Self {
        Self(scope.images.iter().map(|used| (used.image.id.as_str(), &used.image)).collect())
    }

    pub fn cell(&self, id: Option<&'a str>, at: Time) -> ImageCell<'a> {
        let image = id.and_then(|id| self.0.get(id).copied());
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
}
