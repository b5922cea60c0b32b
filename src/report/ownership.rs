//! Which owners and sources answer for a resource, beside its own. A group or fleet answers for itself and for the
//! templates that it launches from, and whatever declares a group or fleet answers for its members.

use std::collections::HashMap;

use crate::model::{Owner, OwnerKind, Report, ResourceKind, Scope, Str, Subject};

/// CloudFormation puts it on a stack's groups, which pass it on to their members.
const STACK_TAG: &str = "aws:cloudformation:stack-name";

#[derive(PartialEq, Eq, Hash)]
struct Launcher<'a> {
    scope: &'a Scope,
    kind: OwnerKind,
    name: &'a str,
}

#[derive(Default)]
pub struct Ownership<'a> {
    declarations: HashMap<Launcher<'a>, Vec<&'a Subject>>,
    /// For when the stack's template was not given.
    tagged_stacks: HashMap<Launcher<'a>, &'a str>,
    /// By the scope and id of a template or version.
    launched_by: HashMap<(&'a Scope, &'a str), &'a [Str]>,
}

impl<'a> Launcher<'a> {
    /// The group or fleet that the subject is.
    fn itself(subject: &'a Subject) -> Option<Self> {
        let kind = match subject.resource.kind {
            ResourceKind::Group => OwnerKind::Group,
            ResourceKind::Fleet => OwnerKind::Fleet,
            _ => return None,
        };
        Some(Self { scope: &subject.resource.scope, kind, name: subject.resource.id.as_ref()? })
    }

    /// The group or fleet that the subject is a member of.
    fn of_member(subject: &'a Subject) -> Option<Self> {
        match subject.owner.as_ref()? {
            Owner { kind: kind @ (OwnerKind::Group | OwnerKind::Fleet), name } => {
                Some(Self { scope: &subject.resource.scope, kind: *kind, name })
            }
            _ => None,
        }
    }
}

impl<'a> Ownership<'a> {
    pub fn of(report: &'a Report) -> Self {
        let mut ownership = Self::default();
        for checked in report.resources() {
            let resource = &checked.subject.resource;
            if let Some(launcher) = Launcher::itself(&checked.subject) {
                ownership.declarations.entry(launcher).or_default().push(&checked.subject);
            }
            if let Some(id) = &resource.id
                && !checked.launched_by.is_empty()
            {
                ownership.launched_by.insert((&resource.scope, id), &checked.launched_by);
            }
        }
        for finding in report.scopes.values().flat_map(|scope| &scope.findings) {
            if let Some(launcher) = Launcher::of_member(&finding.subject)
                && let Some(stack) = finding.tags.get(STACK_TAG)
            {
                ownership.tagged_stacks.insert(launcher, stack);
            }
        }
        ownership
    }

    /// The subject, and the declarations of the group or fleet that it is a member of.
    fn with_declarations(&self, subject: &'a Subject) -> impl Iterator<Item = &'a Subject> {
        let declarations = Launcher::of_member(subject).and_then(|launcher| self.declarations.get(&launcher));
        std::iter::once(subject).chain(declarations.into_iter().flatten().copied())
    }

    pub fn sources(&self, subject: &'a Subject) -> Vec<&'a str> {
        self.with_declarations(subject).filter_map(|one| Some(one.declared.as_ref()?.source.as_str())).collect()
    }

    pub fn owners(&self, subject: &'a Subject) -> Vec<&'a str> {
        let mut owners: Vec<&str> =
            self.with_declarations(subject).filter_map(|one| Some(one.owner.as_ref()?.name.as_str())).collect();
        if let Some(launcher) = Launcher::itself(subject) {
            owners.push(launcher.name);
        }
        if let Some(stack) = Launcher::of_member(subject).and_then(|launcher| self.tagged_stacks.get(&launcher)) {
            owners.push(stack);
        }
        if let Some(id) = &subject.resource.id
            && let Some(launchers) = self.launched_by.get(&(&subject.resource.scope, id.as_str()))
        {
            owners.extend(launchers.iter().map(Str::as_str));
        }
        owners
    }
}
