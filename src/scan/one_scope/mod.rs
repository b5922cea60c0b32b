//! The scan of one scope. [`ScopeScan::run`] lists its steps.

mod comparison;
mod last_good;
mod last_tags;
mod previous;

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::task::block_in_place;

use super::placement::{Assignment, SearchResult};
use super::plan::PlanContext;
use super::reader::{ScopeRead, ScopeReader};
use super::scopes::LiveSource;
use super::{Settings, audit_log, cannot_write, now};
use crate::clouds::{Memory, Readings, recorded};
use crate::compare::{self, Claim, Outcome, Past, SecretTags, Verdict};
use crate::formats::stacks::Deployed;
use crate::model::{
    Advice, Estate, Finding, KnownTags, Problem, Problems, Resolution, ResourceKind, Roster, Scan, Scope, ScopeReport,
    Str, Time,
};
use crate::store::{Commit, Store};
use comparison::Comparison;
use previous::Previous;

const UNREADABLE: &str = "cannot read the database";

pub struct Scanned {
    pub report: Arc<ScopeReport>,
    pub opened: Vec<Finding>,
    pub resolved: Vec<(Finding, Resolution)>,
    /// For the census.
    pub search_result: SearchResult,
}

/// What stays the same throughout one scan of one scope.
pub struct ScopeScan<'a> {
    pub scope: &'a Scope,
    pub plan: &'a PlanContext,
    /// `None` in the scope's first scan of a plan.
    pub assignment: Option<&'a Assignment>,
    pub settings: &'a Settings,
    pub store: Option<&'a Store>,
    pub reader: &'a ScopeReader,
    pub started_at: Time,
}

impl ScopeScan<'_> {
    /// Fails only if the database cannot be read, since then nothing can be said about what was open.
    pub async fn run(&self, cloud: LiveSource) -> Result<Scanned> {
        // 1. Recall the last scan.
        let (mut previous, memory) = self.recall().await.context(UNREADABLE)?;

        // 2. Read the scope, and compare it with its declarations.
        let (mut read, mut comparison) = self.read_and_compare(cloud, memory, &previous).await;

        // 3. Now that the claims are known, withhold their secrets, and add what only the database still knows.
        let secrets = SecretTags::of(&comparison.claims, &read.estate);
        self.scrub_database(&secrets, &mut previous, &mut read.problems).await.context(UNREADABLE)?;
        self.add_last_snapshots(&mut read.estate, &comparison.needs).await.context(UNREADABLE)?;
        let secrets = secrets.with_those_of_unbound(&comparison.claims, &read.estate);
        let withheld_any = compare::withhold_secrets(&mut read.estate, &secrets);
        if withheld_any || !read.estate.former.is_empty() {
            comparison = self.compare(&read.estate, &previous);
        }
        self.add_problems(&mut read, &mut comparison);
        let Comparison { mut verdicts, claims, deployed, .. } = comparison;

        // 4. Note what was found of the declarations that name no scope.
        let open_before: HashSet<Str> = previous.findings.iter().map(|finding| finding.id.clone()).collect();
        let mut search_result = self.plan.placement.search.result(&read.estate, &claims, &deployed);
        search_result.defer_unmanaged(&mut verdicts, &open_before, self.assignment);

        // 5. Open, keep and resolve findings.
        self.keep_unread_parts(&mut read.estate).await.context(UNREADABLE)?;
        self.keep_last_tags(&mut verdicts, &previous.findings).await.context(UNREADABLE)?;
        let mut outcome = self.settle(verdicts, previous.findings, &read.estate).await.context(UNREADABLE)?;
        if self.has_unread_declarations(&deployed) {
            withdraw_commands(&mut outcome.findings);
            last_good::mark_stale(&mut outcome, &claims);
        }
        let opened = self.newly_opened(&outcome, open_before);

        // 6. Report and store.
        let Outcome { resources, findings, ignored, resolved, mut rollouts } = outcome;
        read.problems.warnings.append(&mut rollouts.warnings);
        read.problems.sort();
        let scan = Scan { rollouts: rollouts.all, ..self.summary(&read, deployed, previous.scan.as_ref()) };
        let tags = KnownTags::of(&read.estate, &resources).into();
        let images = match read.estate.unlisted(ResourceKind::Instance) {
            Some(_) => previous.images.into(),
            None => compare::images_in_use(&read.estate, &resources).into(),
        };
        let roster = self.roster(&read.estate).await.context(UNREADABLE)?.into();
        let report = ScopeReport { scan, resources, findings, ignored, images, roster, tags };
        let mut scanned = Scanned { report: Arc::new(report.sorted()), opened, resolved, search_result };
        if let Err(error) = self.commit(&scanned, &read.estate, &claims, &read.readings).await {
            scanned.mark_unstored(&error, previous.scan.as_ref());
        }
        scanned.search_result.failed = !scanned.report.scan.is_whole();

        // Freeing a large estate takes a while, and nothing needs to wait for it.
        rayon::spawn(move || drop((read, claims)));
        Ok(scanned)
    }

    /// A comparison says what more it needs to know, so the two take turns until it asks for nothing new.
    async fn read_and_compare(
        &self,
        cloud: LiveSource,
        memory: Memory,
        previous: &Previous,
    ) -> (ScopeRead, Comparison) {
        let mut scope = self.reader.open(self.scope, cloud, memory, self.started_at).await;
        loop {
            self.prepare_inspections(&mut scope).await;
            let comparison = self.compare_unless_stacks_are_due(&scope, previous);
            if !scope.fetch(comparison.needs.clone()).await {
                return (scope.close(), comparison);
            }
        }
    }

    /// Withholds, in all that is stored, the values that the claims call secret. The open findings are then read again,
    /// since this scan may carry some of them forward.
    async fn scrub_database(
        &self,
        secrets: &SecretTags,
        previous: &mut Previous,
        problems: &mut Problems,
    ) -> Result<()> {
        let Some(store) = self.store else { return Ok(()) };
        match store.withhold(self.scope, secrets, self.started_at).await {
            Ok(true) => previous.findings = store.recall(self.scope).await?.findings,
            Ok(false) => {}
            Err(error) => problems.errors.push(Problem::of(self.scope, format!("cannot scrub the database: {error}"))),
        }
        Ok(())
    }

    /// Moves the comparison's problems to those of the read.
    fn add_problems(&self, read: &mut ScopeRead, comparison: &mut Comparison) {
        let mut of_stacks = std::mem::take(&mut comparison.deployed.problems);
        // A template's own faults were reported when it was loaded.
        let loaded = &self.plan.loaded.problems;
        for (problems, reported) in
            [(&mut of_stacks.errors, &loaded.errors), (&mut of_stacks.warnings, &loaded.warnings)]
        {
            if !problems.is_empty() {
                let reported = BTreeSet::from_iter(reported);
                problems.retain(|problem| !reported.contains(problem));
            }
        }
        read.problems.append(of_stacks);

        let declared_kinds = comparison.claims.iter().map(|claim| claim.declaration.kind);
        read.problems.errors.extend(recorded::gaps(&read.estate, declared_kinds));
        read.problems.warnings.append(&mut comparison.warnings);
        read.problems.sort();
    }

    async fn settle(&self, verdicts: Vec<Verdict>, open: Vec<Finding>, estate: &Estate) -> Result<Outcome> {
        let mut past = Past { findings: open, resources: Vec::new() };
        if let Some(store) = self.store
            && estate.unlisted(ResourceKind::Instance).is_some()
        {
            past.resources = store.checked(self.scope).await?;
        }
        Ok(block_in_place(|| compare::settle(verdicts, past, estate, &self.settings.ignore, self.started_at)))
    }

    fn has_unread_declarations(&self, deployed: &Deployed) -> bool {
        self.plan.loaded.is_blind() || deployed.unread.is_some() || deployed.sources.values().any(|whole| !whole)
    }

    /// With no database, nothing tells a new finding from an old one.
    fn newly_opened(&self, outcome: &Outcome, mut known: HashSet<Str>) -> Vec<Finding> {
        let mut opened = Vec::new();
        if self.store.is_some() {
            // A finding that is ignored in part is in both lists, and opens once.
            for finding in outcome.findings.iter().chain(&outcome.ignored) {
                if known.insert(finding.id.clone()) {
                    opened.push(finding.clone());
                }
            }
        }
        opened
    }

    fn summary(&self, read: &ScopeRead, deployed: Deployed, last: Option<&Scan>) -> Scan {
        let finished_at = now();
        let is_whole = read.problems.errors.is_empty();
        let listed_instances = read.estate.unlisted(ResourceKind::Instance).is_none();
        Scan {
            scope: self.scope.clone(),
            started_at: self.plan.planned_at,
            finished_at,
            last_success_at: if is_whole { Some(finished_at) } else { last.and_then(|last| last.last_success_at) },
            observed: is_whole || listed_instances || last.is_some_and(|last| last.observed),
            api_calls: read.api_calls,
            attributes_as_of: read.attributes_as_of,
            stacks: deployed.matched,
            broken_sources: deployed.sources.into_iter().filter(|(_, whole)| !whole).map(|(name, _)| name).collect(),
            rollouts: Vec::new(),
            lacks_templates: read.estate.unlisted(ResourceKind::Template).is_some(),
            unchecked: self.unchecked(&read.estate),
            problems: read.problems.clone(),
        }
    }

    /// While the instances cannot be listed, the stored ones stand.
    async fn roster(&self, estate: &Estate) -> Result<Roster> {
        match self.store {
            Some(store) if estate.unlisted(ResourceKind::Instance).is_some() => store.roster(self.scope, None).await,
            None if !self.settings.keep_roster => Ok(Roster::default()),
            _ => Ok(block_in_place(|| compare::roster(estate))),
        }
    }

    async fn commit(&self, scanned: &Scanned, estate: &Estate, claims: &[Claim], readings: &Readings) -> Result<()> {
        let Some(store) = self.store else { return Ok(()) };
        // A scan that failed before it read any attribute leaves the stored ones as they are.
        let replaces_readings = scanned.report.scan.is_whole() || !readings.by_attribute.is_empty();
        let commit = Commit {
            report: &scanned.report,
            estate,
            claims,
            templates: &self.template_histories(store, estate).await?,
            opened: &scanned.opened,
            resolved: &scanned.resolved,
            readings: replaces_readings.then_some(readings),
            needs_lookup: audit_log::needs_lookup,
        };
        store.commit(commit).await
    }
}

/// A command makes a resource what the known declarations say, and one that was not read may say that this is wrong.
fn withdraw_commands(findings: &mut [Finding]) {
    for finding in findings.iter_mut().filter(|finding| finding.advice.iter().any(|one| one.command.is_some())) {
        let warning =
            "change nothing yet: a source that may declare this could not be read, so fix that and scan again";
        finding.advice = vec![Advice::instead(warning)];
    }
    for lineage in findings.iter_mut().filter_map(|finding| finding.lineage.as_mut()) {
        if lineage.command.take().is_some() {
            lineage.warning = Some(format!(
                "do not roll out version {} yet: a source that may declare the template or what launches from it could \
                 not be read, so fix that error and scan again",
                lineage.current_version
            ));
        }
    }
}

impl Scanned {
    /// Findings are announced as opened or resolved only once that is on record, so a later scan does it.
    fn mark_unstored(&mut self, error: &anyhow::Error, last: Option<&Scan>) {
        self.opened.clear();
        self.resolved.clear();
        let scan = &mut Arc::make_mut(&mut self.report).scan;
        scan.last_success_at = last.and_then(|last| last.last_success_at);
        scan.problems.errors.push(Problem { scope: Some(scan.scope.to_string()), ..cannot_write(error) });
    }
}
