//! Finds the rollouts that are worth telling of, and gives each to the findings that it bears on.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;

use crate::model::{
    Estate, Fields, Finding, FindingKind, Owner, OwnerKind, OwnersRollout, Problem, ResourceKind, Rollout,
    RolloutState, Str, Time,
};

/// A rollout has stalled when it has launched nothing for this long, beyond the pauses that it was told to make.
const STALLS_AFTER: TimeDelta = TimeDelta::hours(1);
/// One that has ended, and has left no member outdated, is told of for this long.
const NEWS_FOR: TimeDelta = TimeDelta::days(1);

type Key = (ResourceKind, Str);

#[derive(Default)]
pub struct Rollouts {
    pub all: Vec<OwnersRollout>,
    /// One for each that is in trouble, and that no open finding shows.
    pub warnings: Vec<Problem>,
}

pub(super) fn attach(open: &mut [Finding], estate: &Estate, now: Time) -> Rollouts {
    let mut found = find(estate, now);
    let runners = runners(&found, estate);
    let mut shown = BTreeSet::new();
    for finding in open.iter_mut().filter(|one| one.kind.is_compared() || one.kind == FindingKind::CannotLaunch) {
        let key = key_of(finding).map(|key| runners.get(&key).cloned().unwrap_or(key));
        let rollout = key.as_ref().and_then(|key| found.get(key)).map(|one| &one.rollout);
        let bears_on_it = |rollout: &&Rollout| rollout.is_running() || finding.kind != FindingKind::Drift;
        finding.rollout = rollout.filter(bears_on_it).cloned();
        if let Some(lineage) = &mut finding.lineage {
            lineage.rollout = finding.rollout.clone().filter(Rollout::is_running);
        }
        if finding.rollout.is_some() {
            shown.extend(key);
        }
    }
    found.retain(|key, one| shown.contains(key) || one.rollout.ended_at.is_none_or(|end| now - end < NEWS_FOR));

    let mut rollouts = Rollouts::default();
    for (key, one) in found {
        if one.rollout.is_in_trouble() && !shown.contains(&key) {
            rollouts.warnings.push(one.warning(&estate.scope));
        }
        rollouts.all.push(one);
    }
    rollouts
}

fn find(estate: &Estate, now: Time) -> BTreeMap<Key, OwnersRollout> {
    let mut found = BTreeMap::new();
    for &owner_kind in OwnerKind::ALL {
        let Some(kind) = owner_kind.resource_kind() else { continue };
        let Some(rules) = kind.in_cloud(estate.scope.provider) else { continue };
        for (id, live) in estate.all(kind) {
            let Some(mut rollout) = rules.rollout(estate, id, live) else { continue };
            let is_overdue = rollout.progressed_at.is_some_and(|then| now - then > STALLS_AFTER + rollout.pause);
            if rollout.state == RolloutState::UnderWay && is_overdue {
                rollout.state = RolloutState::Stalled;
            }
            // These two are not stored, and a stored report must equal a fresh one.
            rollout.pause = TimeDelta::zero();
            rollout.desired = Fields::default();
            let owner = Owner { name: id.clone(), kind: owner_kind };
            found.insert((kind, id.clone()), OwnersRollout { owner, rollout });
        }
    }
    found
}

/// For each group that something with a rollout runs, as a node group does, that thing.
fn runners(found: &BTreeMap<Key, OwnersRollout>, estate: &Estate) -> BTreeMap<Key, Key> {
    let mut runners = BTreeMap::new();
    for (kind, id) in found.keys() {
        if let (Some(rules), Some(live)) = (kind.in_cloud(estate.scope.provider), estate.get(*kind, id))
            && let Some((run_kind, ids)) = rules.runs(live)
        {
            runners.extend(ids.iter().map(|run| ((run_kind, run.clone()), (*kind, id.clone()))));
        }
    }
    runners
}

/// The resource itself if it has members, and else its owner.
fn key_of(finding: &Finding) -> Option<Key> {
    let resource = &finding.subject.resource;
    if resource.kind.has_members() {
        return Some((resource.kind, resource.id.clone()?));
    }
    let owner = finding.subject.owner.as_ref()?;
    Some((owner.kind.resource_kind()?, owner.name.clone()))
}
