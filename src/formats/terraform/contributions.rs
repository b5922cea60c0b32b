//! What resources of their own add to a resource that we compare, whichever state they are in.

use std::collections::HashMap;
use std::sync::Arc;

use super::Type;
use super::instance::{Instance, Role};
use crate::document::Node;
use crate::model::{Contribution, Declaration, Entry, FieldId, Path, ResourceKind, Str, Value};

/// A type of resource that adds to a resource of one of our kinds.
pub struct Contributor {
    pub name: &'static str,
    /// The attribute that has the id of the resource that it adds to.
    pub target: &'static str,
    /// What it adds, given its attributes.
    pub read: fn(&Node) -> Vec<Entry>,
}

/// A contribution that has not been given to its declaration yet.
pub(super) struct Unlinked {
    kind: ResourceKind,
    target: Str,
    contribution: Contribution,
}

/// A contributed tag. Its value is not kept, since only its presence is excused.
pub fn contributed_tag(tags: FieldId, key: &Node) -> Vec<Entry> {
    let Some(key) = key.word() else { return Vec::new() };
    vec![Entry::new(Path::new(tags, key), Value::unknown("a resource of its own declares it"))]
}

/// One for each kind that the resource's type can add to.
pub(super) fn of(instance: &Instance) -> Vec<Unlinked> {
    let mut all = Vec::new();
    let is_destroyed = instance.role == Role::Unplanned && instance.removal().is_some();
    if is_destroyed {
        return all;
    }
    for (kind, of_type) in Type::all() {
        for contributor in of_type.contributors.iter().filter(|contributor| contributor.name == instance.type_name) {
            let attributes = instance.attributes();
            if let Some(target) = attributes[contributor.target].word() {
                let fields = (contributor.read)(&attributes).into();
                let contribution = Contribution { by: instance.address.as_str().into(), fields };
                all.push(Unlinked { kind, target: target.into(), contribution });
            }
        }
    }
    all
}

/// Tells each declaration what is added to its resource.
pub(super) fn link<'a>(all: impl Iterator<Item = &'a Unlinked>, declarations: &mut [Arc<Declaration>]) {
    let mut by_target: HashMap<(ResourceKind, Str), Vec<Contribution>> = HashMap::new();
    for one in all {
        by_target.entry((one.kind, one.target.clone())).or_default().push(one.contribution.clone());
    }
    for declaration in declarations {
        if let Some(id) = declaration.identity.id()
            && let Some(contributions) = by_target.get(&(declaration.kind, id.clone()))
        {
            Arc::make_mut(declaration).contributions.extend_from_slice(contributions);
        }
    }
}

/// A refresh copies a standalone rule into its group, without the mark that makes its description a secret.
pub(super) fn withhold_echoed_secrets(declarations: &mut [Arc<Declaration>]) {
    let mut secrets: HashMap<(ResourceKind, Str), Vec<Arc<Entry>>> = HashMap::new();
    for declaration in declarations.iter().filter(|declaration| declaration.policy.contributes) {
        let Some(id) = declaration.identity.id() else { continue };
        for entry in declaration.fields.entries().iter().filter(|entry| entry.value.is_withheld()) {
            secrets.entry((declaration.kind, id.clone())).or_default().push(entry.clone());
        }
    }
    for declaration in declarations.iter_mut().filter(|declaration| !declaration.policy.contributes) {
        let key = declaration.identity.id().map(|id| (declaration.kind, id.clone()));
        for secret in key.and_then(|key| secrets.get(&key)).into_iter().flatten() {
            if declaration.fields.at(&secret.path).is_some() {
                Arc::make_mut(declaration).fields.insert(Entry::new(secret.path.clone(), secret.value.clone()));
            }
        }
    }
}
