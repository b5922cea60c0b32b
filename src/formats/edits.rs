//! What the formats share in reading a proposed change: comparing two trees, and pairing two sets of manifests.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;
use std::sync::Arc;

use crate::document::{Data, Node, by_key};
use crate::model::{Decided, Declaration, Edit, Effect, Rewritten};

const POINTED_ELSEWHERE: &str = "its manifest now names another resource, and this one is left as it is";

/// Whether two trees say the same, wherever they are written, in whatever order of keys, and with or without quotes.
/// Two unknown values count as the same.
pub fn is_same(one: &Node, other: &Node) -> bool {
    match (&one.data, &other.data) {
        (Data::Null, Data::Null) | (Data::Unknown(_), Data::Unknown(_)) => true,
        (Data::Scalar { text: one, .. }, Data::Scalar { text: other, .. }) => one == other,
        (Data::List(one), Data::List(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| is_same(one, other))
        }
        (Data::Map(entries), Data::Map(others)) if entries.len() == others.len() => {
            let others: HashMap<&str, &Node> =
                by_key(other).into_iter().map(|(key, value)| (bare(key), value)).collect();
            entries.iter().all(|(key, value)| others.get(bare(key)).is_some_and(|other| is_same(value, other)))
        }
        _ => false,
    }
}

/// `!Sub` and `Fn::Sub` are one function.
fn bare(key: &str) -> &str {
    key.strip_prefix("Fn::").or(key.strip_prefix('!')).unwrap_or(key)
}

pub fn has_unknown(node: &Node) -> bool {
    matches!(node.data, Data::Unknown(_))
        || node.items().iter().any(has_unknown)
        || node.entries().iter().any(|(_, value)| has_unknown(value))
}

pub fn rewritten(name: &str, old: &Node, new: &Node) -> Rewritten {
    let number = |node: &Node| node.text()?.parse().ok().filter(|number: &f64| number.is_finite());
    Rewritten { name: name.into(), line: new.line, from: number(old), to: number(new), is_computed: false }
}

/// An object is the same one as long as it keeps its kind and name. Where several share those, as overlays do, its
/// resource's id and its place tell them apart.
pub fn of_manifests(before: Vec<Arc<Declaration>>, after: Vec<Arc<Declaration>>) -> Vec<Edit> {
    let name = |one: &Declaration| (one.kind, one.at.format, one.at.address.clone());
    let mut edits: Vec<Edit> = after.into_iter().map(|after| Edit { after: Some(after), ..Edit::default() }).collect();
    let left = pair(before, &mut edits, |one| (name(one), one.identity.id().cloned(), one.place.clone().scope()));
    let left = pair(left, &mut edits, name);
    let mut dropped: Vec<Edit> =
        left.into_iter().map(|before| Edit { before: Some(before), ..Edit::default() }).collect();
    for edit in &mut edits {
        if let (Some(before), Some(after)) = (&edit.before, &edit.after)
            && before.identity.id().zip(after.identity.id()).is_some_and(|(old, new)| old != new)
            && !after.policy.contributes
        {
            let decided = Some(Decided::new(Effect::NoEffect, POINTED_ELSEWHERE));
            dropped.push(Edit { before: edit.before.take(), decided, ..Edit::default() });
        }
    }
    edits.retain(|edit| !is_unchanged(edit));
    edits.append(&mut dropped);
    edits
}

/// Gives each edit that has no `before` the first one that has its key. Returns the rest.
fn pair<Key: Eq + Hash>(
    before: Vec<Arc<Declaration>>,
    edits: &mut [Edit],
    key: impl Fn(&Declaration) -> Key,
) -> Vec<Arc<Declaration>> {
    let mut open: HashMap<Key, VecDeque<&mut Edit>> = HashMap::new();
    for edit in edits.iter_mut().filter(|edit| edit.before.is_none()) {
        open.entry(key(edit.newest())).or_default().push_back(edit);
    }
    let mut left = Vec::new();
    for one in before {
        match open.get_mut(&key(&one)).and_then(VecDeque::pop_front) {
            Some(edit) => edit.before = Some(one),
            None => left.push(one),
        }
    }
    left
}

/// Only to spare the cloud: an edit that is kept and changes nothing has no effect either.
pub fn is_unchanged(edit: &Edit) -> bool {
    let (Some(before), Some(after)) = (&edit.before, &edit.after) else { return false };
    edit.decided.is_none()
        && edit.rewritten.is_empty()
        && before.fields.says_the_same_as(&after.fields)
        && before.gaps == after.gaps
        && before.policy.owns_only == after.policy.owns_only
        && (!after.policy.contributes || before.identity == after.identity)
}
