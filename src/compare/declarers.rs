//! Which declarations speak of each resource: those that declare it, and those that only contribute to it.

use std::collections::{HashMap, HashSet};

use super::Verdict;
use super::bind::{Binding, Unbound};
use crate::formats::Medium;
use crate::model::{Declaration, Identity, OwnerKind, Path, ResourceKind, Status, Str};

#[derive(Default)]
pub struct Declarers<'a> {
    bound: HashMap<(ResourceKind, Str), Vec<&'a Declaration>>,
    /// Those that name a resource whose listing was not read.
    unread: HashMap<(ResourceKind, Str), Vec<&'a Declaration>>,
    /// What is added by the contributions that may have been applied, and do not know to which resource.
    contributed_somewhere: HashSet<&'a Path>,
    /// The resources that a declaration of their own reports as missing.
    missing: HashSet<(ResourceKind, Str)>,
}

impl<'a> Declarers<'a> {
    pub(super) fn of(bindings: &[Binding<'a>]) -> Self {
        let mut all = Self::default();
        for &Binding { declaration, ref to } in bindings {
            let kind = declaration.kind;
            let contributes = declaration.policy.contributes;
            match to {
                Ok(bound) => all.bound.entry((kind, bound.id.clone())).or_default().push(declaration),
                Err(Unbound::Unread { id: Some(id), .. }) => {
                    all.unread.entry((kind, id.clone())).or_default().push(declaration);
                }
                Err(Unbound::Missing { id, .. }) if !contributes => {
                    all.missing.insert((kind, id.clone()));
                }
                Err(unbound) if contributes && unbound.id().is_none() && may_be_applied(declaration) => {
                    all.contributed_somewhere.extend(declaration.fields.entries().iter().map(|entry| &entry.path));
                }
                Err(_) => {}
            }
        }
        all
    }

    pub(super) fn bound_to(&self, kind: ResourceKind, id: &str) -> &[&'a Declaration] {
        self.bound.get(&(kind, id.into())).map_or(&[], Vec::as_slice)
    }

    pub(super) fn unread(&self, kind: ResourceKind, id: &str) -> &[&'a Declaration] {
        self.unread.get(&(kind, id.into())).map_or(&[], Vec::as_slice)
    }

    pub(super) fn may_be_contributed(&self, path: &Path) -> bool {
        self.contributed_somewhere.contains(path)
    }

    pub(super) fn reports_missing(&self, kind: ResourceKind, id: &str) -> bool {
        self.missing.contains(&(kind, id.into()))
    }
}

/// A template that has no stack has added nothing, and neither has what a state or plan has no id for.
fn may_be_applied(unbound: &Declaration) -> bool {
    matches!(unbound.identity, Identity::Unseen(_))
        || unbound.owner.kind == OwnerKind::Stack
        || unbound.at.format.definition().medium() == Medium::Manifest
}

/// Drops each contribution that is in sync, if its owner has another verdict on the same resource. A group with twenty
/// standalone rules then counts as one resource.
pub(super) fn fold_contributions(verdicts: &mut Vec<Verdict>) {
    let is_quiet = |verdict: &Verdict| {
        let is_in_sync = verdict.checked.status == Status::InSync && verdict.checked.unverified.is_empty();
        verdict.is_contribution && is_in_sync && verdict.findings.is_empty()
    };
    if !verdicts.iter().any(is_quiet) {
        return;
    }
    let key = |verdict: &Verdict| {
        let subject = &verdict.checked.subject;
        (subject.resource.kind, subject.resource.id.clone(), subject.owner.clone())
    };
    let mut listed: HashSet<_> = verdicts.iter().filter(|verdict| !is_quiet(verdict)).map(key).collect();
    verdicts.retain(|verdict| !is_quiet(verdict) || listed.insert(key(verdict)));
}
