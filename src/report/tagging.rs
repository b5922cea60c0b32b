//! The tags that say whose a resource is, for filters and for the labels of metrics.
//!
//! A group need not pass its tags on, and a launch template can tag the members alone. So a member also goes by its
//! group's tags, and a group by those that all its members share.

use std::collections::{BTreeMap, HashMap};

use super::ownership::GroupId;
use crate::model::{Checked, Finding, Owner, Report, ResourceKind, Scope, Str, Subject};

type Tag<'a> = (&'a str, &'a str);

/// Keys and values. A declared value comes before a live one of the same key.
#[derive(Default)]
pub struct Tags<'a>(Vec<Tag<'a>>);

impl<'a> Tags<'a> {
    /// Empty if there is no such tag.
    pub fn value(&self, key: &str) -> &'a str {
        self.iter().find(|(known, _)| *known == key).map_or("", |(_, value)| value)
    }

    pub fn iter(&self) -> impl Iterator<Item = Tag<'a>> {
        self.0.iter().copied()
    }

    fn inherit(&mut self, tags: impl IntoIterator<Item = Tag<'a>>) {
        for (key, value) in tags {
            if self.iter().all(|(known, _)| known != key) {
                self.0.push((key, value));
            }
        }
    }
}

/// The default knows only the tags that findings and resources carry themselves.
#[derive(Default)]
pub struct Tagging<'a> {
    report: Option<&'a Report>,
    shared_by_members: HashMap<GroupId<'a>, Vec<Tag<'a>>>,
}

impl<'a> Tagging<'a> {
    /// The report's scopes must have their rosters.
    pub fn of(report: &'a Report) -> Self {
        let mut tagging = Self { report: Some(report), shared_by_members: HashMap::new() };
        for Checked { subject, .. } in report.scopes.values().flat_map(|scope| &scope.resources) {
            let Some(group) = GroupId::of_member(subject) else { continue };
            let tags = tagging.live(subject);
            if subject.resource.kind == ResourceKind::Instance && !tags.is_empty() {
                let shared = tagging.shared_by_members.entry(group).or_insert_with(|| tags.clone());
                shared.retain(|tag| tags.contains(tag));
            }
        }
        tagging
    }

    pub fn of_finding<'s>(&'s self, finding: &'s Finding) -> Tags<'s> {
        let own = pairs(&finding.declared_tags).chain(pairs(&finding.tags));
        self.with_inherited(Tags(own.collect()), &finding.subject)
    }

    pub fn of_subject<'s>(&'s self, subject: &'s Subject) -> Tags<'s> {
        self.with_inherited(Tags(self.live(subject)), subject)
    }

    /// Those of a group, fleet or node group. Other owners have none.
    pub fn of_owner<'s>(&'s self, scope: &'s Scope, owner: &'s Owner) -> Tags<'s> {
        let Some(group) = GroupId::of_owner(scope, owner) else { return Tags::default() };
        let mut tags = Tags(self.listed(scope, group.kind, group.name));
        tags.inherit(self.shared_by_members.get(&group).into_iter().flatten().copied());
        tags
    }

    /// Each group, with the tags that all its members have.
    pub(super) fn shared_by_members(&self) -> impl Iterator<Item = (&GroupId<'a>, &Vec<Tag<'a>>)> {
        self.shared_by_members.iter()
    }

    fn with_inherited<'s>(&'s self, mut tags: Tags<'s>, subject: &'s Subject) -> Tags<'s> {
        if let Some(group) = GroupId::of_member(subject) {
            tags.inherit(self.listed(group.scope, group.kind, group.name));
        }
        if let Some(group) = GroupId::of_group(subject) {
            tags.inherit(self.shared_by_members.get(&group).into_iter().flatten().copied());
        }
        tags
    }

    fn live(&self, subject: &Subject) -> Vec<Tag<'a>> {
        let resource = &subject.resource;
        self.listed(&resource.scope, resource.kind, resource.id.as_deref().unwrap_or_default())
    }

    fn listed(&self, scope: &Scope, kind: ResourceKind, id: &str) -> Vec<Tag<'a>> {
        let scope = self.report.and_then(|report| report.scopes.get(scope));
        scope.and_then(|scope| scope.roster.tags(kind, id)).map(|tags| tags.iter().collect()).unwrap_or_default()
    }
}

fn pairs(tags: &BTreeMap<Str, Str>) -> impl Iterator<Item = Tag<'_>> {
    tags.iter().map(|(key, value)| (key.as_str(), value.as_str()))
}
