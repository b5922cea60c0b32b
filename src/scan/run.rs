//! One scope: read, judge, settle against the last scan, and store.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::task::block_in_place;

use super::census::Heard;
use super::homes::Home;
use super::plan::{Job, Shared};
use super::sight::{IsNew, Sight};
use super::{Scanner, last_good, now};
use crate::clouds::recorded;
use crate::compare::{self, Claim, Past, SecretTags, Terms};
use crate::formats::stacks::{self, Deployed, Template};
use crate::model::{
    Estate, Finding, FindingKind, KnownTags, Need, Problem, Resolution, Resource, ResourceKind, Scan, ScopeReport, Str,
};
use crate::store::{Commit, Recalled, Store};

pub struct Scanned {
    pub report: Arc<ScopeReport>,
    pub opened: Vec<Finding>,
    pub resolved: Vec<(Finding, Resolution)>,
    pub heard: Heard,
}

/// What was made of the estate when it was last looked at.
#[derive(Default)]
struct View {
    verdicts: Vec<compare::Verdict>,
    claims: Vec<Claim>,
    deployed: Deployed,
    held: Vec<Problem>,
    needs: BTreeSet<Need>,
}

impl Scanner {
    /// Fails only if the database cannot be read, since then nothing can be said about what was open.
    pub async fn run(&self, job: Job) -> Result<Scanned> {
        let Job { scope, cloud, claims: planned, shared, assignment } = job;
        let Shared { loaded, catalog, homes, roaming, planned_at, .. } = &*shared;
        let _slots = self.turn(&scope).await?;
        let unreadable = "cannot read the database";
        let Recalled { scan: last, findings: mut open, mut memory } = match &self.store {
            Some(store) => store.recall(&scope).await.context(unreadable)?,
            None => Default::default(),
        };
        let stored =
            match self.store.as_ref().filter(|_| self.has_stacks(loaded) || loaded.is_blind() || !roaming.is_empty()) {
                Some(store) => store.claims(&scope).await.context(unreadable)?,
                None => Vec::new(),
            };
        memory.stacks = self.stacks.lock().await.get(&scope).cloned().unwrap_or_default();

        let once_here = match self.store.as_ref().filter(|_| !roaming.is_empty()) {
            Some(store) => once_here(store, &open).await.context(unreadable)?,
            None => Vec::new(),
        };

        let own =
            assignment.as_ref().map_or_else(|| roaming.claimed_before(&stored), |assignment| assignment.own.clone());

        let (started, mut view) = (now(), View::default());
        let is_only_scope =
            |template: &Template| matches!(homes.of(template.place()), Home::Sure(home) if *home == scope);
        let look = |estate: &Estate, open: &[Finding], is_new: IsNew| {
            block_in_place(|| {
                let pairs = stacks::pair(loaded, &self.settings.stacks, estate, &is_only_scope);
                if pairs.found.needs.iter().any(is_new) {
                    // Nothing is worth judging until the stacks are in.
                    return View { needs: pairs.found.needs, ..View::default() };
                }
                let mut deployed = pairs.declare();
                let of_stacks = deployed.declarations.drain(..).map(Claim::sure);
                let mut claims = Vec::from_iter(
                    planned.iter().cloned().chain(roaming.claims(estate, &stored, &once_here, &own)).chain(of_stacks),
                );
                let held = last_good::restore(&mut claims, &stored, loaded, deployed.unread.as_ref(), estate);
                if self.settings.regions.is_empty() {
                    last_good::hold_those_of_no_region(&mut claims, &stored, loaded, estate);
                }
                let sources_broken = loaded.may_own_more();
                let terms =
                    Terms { now: started, deep: self.settings.deep, sources_broken, has_findings: !open.is_empty() };
                let compare::Judgement { verdicts, mut needs } = compare::judge(estate, &claims, catalog, terms);
                needs.extend(compare::vanished(estate, open.iter()).into_iter().chain(deployed.needs.clone()));
                needs.extend(roaming.second_looks(estate));
                View { verdicts, claims, deployed, held, needs }
            })
        };
        let needs = |estate: &Estate, is_new: IsNew| {
            view = look(estate, &open, is_new);
            view.needs.clone()
        };
        let Sight { mut estate, mut problems, readings, api_calls } =
            self.read(&scope, cloud, memory, started, needs).await;
        // The past is scrubbed first, since this scan carries some of it forward.
        if let Some(store) = &self.store {
            match store.withhold(&scope, &SecretTags::of(&view.claims), started).await {
                Ok(true) => open = store.recall(&scope).await.context(unreadable)?.findings,
                Ok(false) => {}
                Err(error) => problems.errors.push(Problem::of(&scope, format!("cannot scrub the database: {error}"))),
            }
        }
        for need in &view.needs {
            if let (Need::Snapshot(id), Some(store)) = (need, &self.store) {
                let last = store.last_snapshot(&scope, id).await.context(unreadable)?;
                estate.former.extend(last.map(|fields| (id.clone(), fields)));
            }
        }
        if compare::withhold_secrets(&mut estate, &view.claims) || !estate.former.is_empty() {
            view = look(&estate, &open, &|_| false);
        }
        let View { mut verdicts, claims, deployed, held, .. } = view;
        let mut sightings = roaming.sightings(&estate, &claims, &deployed);
        if estate.answered.contains(&Need::Stacks) {
            self.stacks.lock().await.insert(scope.clone(), std::mem::take(&mut estate.stacks));
        }
        let Deployed { problems: mut of_stacks, matched, sources, .. } = deployed;
        // A template's own faults were found when it was read.
        of_stacks.errors.retain(|error| !loaded.problems.errors.contains(error));
        of_stacks.warnings.retain(|warning| !loaded.problems.warnings.contains(warning));
        problems.append(of_stacks);
        problems.errors.extend(recorded::gaps(&estate, claims.iter().map(|claim| claim.declaration.kind)));
        problems.warnings.extend(held);
        problems.sort();

        let mut known: HashSet<Str> = open.iter().map(|finding| finding.id.clone()).collect();
        sightings.await_owners(&mut verdicts, &known, assignment.as_ref());
        let mut past = Past { findings: open, resources: Vec::new() };
        if let Some(store) = &self.store {
            if estate.unlisted(ResourceKind::Instance).is_some() {
                past.resources = store.checked(&scope).await.context(unreadable)?;
            }
            keep_unread_volumes(store, &mut estate).await.context(unreadable)?;
        }
        let outcome = block_in_place(|| compare::settle(verdicts, past, &estate, &self.settings.ignore, started));

        let opened = outcome
            .findings
            .iter()
            .chain(&outcome.ignored)
            .filter(|finding| self.store.is_some() && known.insert(finding.id.clone()));
        let mut opened: Vec<Finding> = opened.cloned().collect();

        let (finished_at, whole) = (now(), problems.errors.is_empty());
        let last_success_at = last.as_ref().and_then(|last| last.last_success_at);
        let scan = Scan {
            scope,
            started_at: *planned_at,
            finished_at,
            last_success_at: if whole { Some(finished_at) } else { last_success_at },
            observed: whole
                || estate.unlisted(ResourceKind::Instance).is_none()
                || last.is_some_and(|last| last.observed),
            api_calls,
            stacks: matched,
            broken_sources: sources.into_iter().filter(|(_, whole)| !whole).map(|(name, _)| name).collect(),
            problems,
        };
        let mut report = ScopeReport {
            scan,
            resources: outcome.resources,
            findings: outcome.findings,
            ignored: outcome.ignored,
            tags: KnownTags::of(&estate).into(),
        }
        .sorted();
        let (mut resolved, readings) = (outcome.resolved, (whole || !readings.is_empty()).then_some(&readings));
        if let Some(store) = &self.store
            && let Err(error) = store
                .commit(Commit {
                    report: &report,
                    estate: &estate,
                    claims: &claims,
                    templates: &compare::template_histories(&estate),
                    opened: &opened,
                    resolved: &resolved,
                    readings,
                    needs_lookup: super::causes::needs_lookup,
                })
                .await
        {
            // They open and close when a scan can say so on record.
            (opened, resolved) = Default::default();
            report.scan.last_success_at = last_success_at;
            report
                .scan
                .problems
                .errors
                .push(Problem::of(&report.scan.scope, format!("cannot write to the database: {error}")));
        }
        // Freeing a large estate takes a while, and nothing needs to wait for it.
        rayon::spawn(move || drop((estate, claims, planned)));
        sightings.failed = !report.scan.is_whole();
        Ok(Scanned { report: Arc::new(report), opened, resolved, heard: Heard { digest: roaming.digest(), sightings } })
    }
}

/// The resources of these findings that have been seen. One that never was may be some other account's.
async fn once_here(store: &Store, open: &[Finding]) -> Result<Vec<(ResourceKind, Str)>> {
    let mut seen = Vec::new();
    for finding in open.iter().filter(|finding| finding.subject.declared.is_some()) {
        let Resource { kind, id: Some(id), scope, .. } = &finding.subject.resource else { continue };
        if matches!(finding.kind, FindingKind::Drift | FindingKind::Outdated)
            || store.last_snapshot(scope, id).await?.is_some()
        {
            seen.push((*kind, id.clone()));
        }
    }
    Ok(seen)
}

/// A failed listing of volumes must not look, in the snapshots, like a change to every instance.
async fn keep_unread_volumes(store: &Store, estate: &mut Estate) -> Result<()> {
    if estate.has_unread_parts() && estate.unlisted(ResourceKind::Instance).is_none() {
        for (id, last) in store.snapshots(&estate.scope, ResourceKind::Instance).await? {
            let mut kept = last.into_entries();
            kept.retain(|entry| estate.is_of_unread_parts(entry.path.field));
            if let Some(instance) = estate.all_mut(ResourceKind::Instance).get_mut(&id) {
                instance.extend(kept);
            }
        }
    }
    Ok(())
}
