//! The one report type: what the scopes share, and each scope's last scan.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Cause, Checked, Finding, KnownTags, NotCompared, Problem, Problems, Scope, Str, Time};

#[derive(Clone, Default)]
pub struct Report {
    pub overview: Arc<Overview>,
    /// A scope of the overview that is not here has not been scanned yet.
    pub scopes: BTreeMap<Scope, Arc<ScopeReport>>,
    pub causes: Arc<Causes>,
    /// Warnings that take every scope to tell.
    pub notices: Vec<Problem>,
    /// What it was narrowed by, in words.
    pub filter: Option<String>,
}

/// By finding id, newest first.
pub type Causes = BTreeMap<Str, Vec<Cause>>;

/// What belongs to no one scope.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Overview {
    pub scopes: Vec<Scope>,
    /// The scopes of other shards.
    pub elsewhere: Vec<Scope>,
    /// The accounts of each target, by its name, as it last gave them.
    pub targets: BTreeMap<String, Vec<Str>>,
    /// Whether each source was read whole.
    pub sources: BTreeMap<Str, bool>,
    /// Declarations that no scanned scope is sure to hold.
    pub unplaced: Vec<Checked>,
    /// The family and version of each specification in force.
    pub specs: Vec<(Str, String)>,
    /// The stacks that were asked for, by name or pattern.
    pub stacks: Vec<Str>,
    /// No live state was wanted.
    #[serde(skip)]
    pub offline: bool,
    #[serde(flatten)]
    pub problems: Problems,
}

#[derive(Clone)]
pub struct ScopeReport {
    pub scan: Scan,
    pub resources: Vec<Checked>,
    pub findings: Vec<Finding>,
    pub ignored: Vec<Finding>,
    pub tags: Arc<KnownTags>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Scan {
    #[serde(flatten)]
    pub scope: Scope,
    pub started_at: Time,
    pub finished_at: Time,
    pub last_success_at: Option<Time>,
    /// This scan or an earlier one saw the estate. Until then, having no findings means nothing.
    pub observed: bool,
    pub api_calls: u64,
    /// Those of the overview's `stacks` that are in this scope, or may be.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub stacks: BTreeSet<Str>,
    /// The deployed templates that could not be read whole, by stack.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub broken_sources: BTreeSet<Str>,
    #[serde(flatten)]
    pub problems: Problems,
}

impl Report {
    pub fn scans(&self) -> impl Iterator<Item = &Scan> {
        self.scopes.values().map(|scope| &scope.scan)
    }

    /// No scan has ended, and one is under way or about to be.
    pub fn is_awaited(&self) -> bool {
        self.scopes.is_empty() && self.overview.problems.errors.is_empty() && !self.is_idle()
    }

    /// It is of a shard that no scope fell to.
    pub fn is_idle(&self) -> bool {
        !self.overview.elsewhere.is_empty() && self.overview.scopes.is_empty()
    }

    pub fn errors(&self) -> Vec<Problem> {
        let pending = self.overview.scopes.iter().filter(|scope| !self.scopes.contains_key(scope));
        let scans = self.scans().flat_map(|scan| &scan.problems.errors);
        let errors = self.overview.problems.errors.iter().chain(scans).cloned();
        let mut errors: Vec<_> =
            errors.chain(pending.map(|scope| Problem::of(scope, "its first scan has not finished"))).collect();
        if !self.scopes.is_empty()
            && self.scopes.len() == self.overview.scopes.len()
            && self.overview.elsewhere.is_empty()
        {
            let mut placed = self.scopes.values().flat_map(|scope| &scope.resources);
            let unplaced = self.overview.unplaced.first().filter(|_| errors.is_empty() && self.filter.is_none());
            if let Some(first) =
                unplaced.filter(|_| !self.overview.offline && placed.all(|one| one.subject.declared.is_none()))
            {
                let reason = first.unverified.first().map_or("", |unverified| &unverified.reason);
                errors.push(Problem::new(format!(
                    "no declaration could be placed in a scanned scope; of the first, {reason}"
                )));
            }
            let nowhere =
                self.overview.stacks.iter().filter(|name| self.scans().all(|scan| !scan.stacks.contains(*name)));
            errors.extend(nowhere.map(|name| {
                Problem::new(format!(
                    "no stack in the scanned scopes is named {name}; check the name, --region and --profile"
                ))
            }));
        }
        errors
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Problem> {
        self.overview
            .problems
            .warnings
            .iter()
            .chain(self.scans().flat_map(|scan| &scan.problems.warnings))
            .chain(&self.notices)
    }

    /// The declared types and files that were passed over on purpose.
    pub fn not_compared(&self) -> Vec<NotCompared> {
        let of_stacks = self.scans().flat_map(|scan| &scan.problems.not_compared);
        NotCompared::summed(self.overview.problems.not_compared.iter().chain(of_stacks).cloned())
    }

    pub fn resources(&self) -> Vec<&Checked> {
        let mut resources: Vec<&Checked> = self.scopes.values().flat_map(|scope| &scope.resources).collect();
        if !self.overview.unplaced.is_empty() {
            let placed: HashSet<_> = resources
                .iter()
                .filter_map(|one| one.subject.declared.as_ref())
                .map(|at| (&at.address, &at.file, at.line))
                .collect();
            let is_placed = |one: &Checked| {
                one.subject.declared.as_ref().is_some_and(|at| placed.contains(&(&at.address, &at.file, at.line)))
            };
            resources.extend(self.overview.unplaced.iter().filter(|one| !is_placed(one)));
        }
        resources
    }

    /// Worst first.
    pub fn findings(&self) -> Vec<&Finding> {
        let mut findings: Vec<&Finding> = self.scopes.values().flat_map(|scope| &scope.findings).collect();
        findings.sort_by_key(|finding| finding.rank());
        findings
    }

    pub fn ignored(&self) -> impl Iterator<Item = &Finding> {
        self.scopes.values().flat_map(|scope| &scope.ignored)
    }
}

impl ScopeReport {
    /// Puts it in the one order that a fresh scan and a stored one share.
    pub fn sorted(mut self) -> Self {
        self.resources.sort_unstable_by(|a, b| a.subject.place().cmp(&b.subject.place()));
        for findings in [&mut self.findings, &mut self.ignored] {
            findings.sort_by(|a, b| (a.subject.place(), a.kind).cmp(&(b.subject.place(), b.kind)));
        }
        self
    }
}
