//! The owners and sources that a filter finds a resource under, beside its own.
//!
//! Filtering by a group or fleet takes in the group, its members and the templates that it launches from. Filtering by
//! the source or stack that declares a group or fleet takes in the members too.

use std::collections::HashMap;

use crate::model::{Owner, Report, ResourceKind, Scope, Str, Subject};

#[derive(PartialEq, Eq, Hash)]
pub struct GroupId<'a> {
    pub scope: &'a Scope,
    pub kind: ResourceKind,
    pub name: &'a str,
}

impl<'a> GroupId<'a> {
    /// The group or fleet that the subject is.
    pub fn of_group(subject: &'a Subject) -> Option<Self> {
        let resource = &subject.resource;
        if !resource.kind.has_members() {
            return None;
        }
        Some(Self { scope: &resource.scope, kind: resource.kind, name: resource.id.as_ref()? })
    }

    /// The group or fleet that the subject is a member of.
    pub fn of_member(subject: &'a Subject) -> Option<Self> {
        Self::of_owner(&subject.resource.scope, subject.owner.as_ref()?)
    }

    pub fn of_owner(scope: &'a Scope, owner: &'a Owner) -> Option<Self> {
        Some(Self { scope, kind: owner.kind.resource_kind()?, name: &owner.name })
    }
}

#[derive(Default)]
pub struct Ownership<'a> {
    declarations: HashMap<GroupId<'a>, Vec<&'a Subject>>,
    /// The stack that a group's members are tagged with, for when the stack's template was not given.
    tagged_stacks: HashMap<GroupId<'a>, &'a str>,
    /// The groups and fleets that launch from a template or version, by its scope and id.
    launched_by: HashMap<(&'a Scope, &'a str), &'a [Str]>,
}

impl<'a> Ownership<'a> {
    pub fn of(report: &'a Report) -> Self {
        let mut ownership = Self::default();
        for checked in report.resources() {
            let resource = &checked.subject.resource;
            if let Some(group) = GroupId::of_group(&checked.subject) {
                ownership.declarations.entry(group).or_default().push(&checked.subject);
            }
            if let Some(id) = &resource.id
                && !checked.launched_by.is_empty()
            {
                ownership.launched_by.insert((&resource.scope, id), &checked.launched_by);
            }
        }
        for finding in report.scopes.values().flat_map(|scope| &scope.findings) {
            if let Some(group) = GroupId::of_member(&finding.subject)
                && let Some(stack) = finding.tagged_stack()
            {
                ownership.tagged_stacks.insert(group, stack);
            }
        }
        ownership
    }

    /// The subject, and the declarations of the group or fleet that it is a member of.
    fn with_its_group(&self, subject: &'a Subject) -> impl Iterator<Item = &'a Subject> {
        let declarations = GroupId::of_member(subject).and_then(|group| self.declarations.get(&group));
        std::iter::once(subject).chain(declarations.into_iter().flatten().copied())
    }

    pub fn sources(&self, subject: &'a Subject) -> Vec<&'a str> {
        let declarations = self.with_its_group(subject).filter_map(|subject| subject.declared.as_ref());
        declarations.map(|declared| declared.source.as_str()).collect()
    }

    pub fn owners(&self, subject: &'a Subject) -> Vec<&'a str> {
        let owners = self.with_its_group(subject).filter_map(|subject| subject.owner.as_ref());
        let mut names: Vec<&str> = owners.map(|owner| owner.name.as_str()).collect();
        if let Some(group) = GroupId::of_group(subject) {
            names.push(group.name);
        }
        if let Some(group) = GroupId::of_member(subject)
            && let Some(stack) = self.tagged_stacks.get(&group)
        {
            names.push(stack);
        }
        if let Some(id) = &subject.resource.id
            && let Some(groups) = self.launched_by.get(&(&subject.resource.scope, id.as_str()))
        {
            names.extend(groups.iter().map(Str::as_str));
        }
        names
    }
}
