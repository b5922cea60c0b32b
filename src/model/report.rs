//! The one report type: what the scopes share, and each scope's last scan.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::Hash;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Cause, Checked, Declared, Finding, FindingKind, ImageUse, KnownTags, NotCompared, OwnersRollout, Problem, Problems,
    Roster, Scope, Status, Str, Subject, Time,
};

#[derive(Clone, Default)]
pub struct Report {
    pub overview: Arc<Overview>,
    /// A scope of the overview that is not here has not been scanned yet.
    pub scopes: BTreeMap<Scope, Arc<ScopeReport>>,
    /// `None` until every scope has been scanned once.
    pub unplaced: Option<Arc<Unplaced>>,
    pub causes: Arc<Causes>,
    /// Warnings that only the whole report can give, such as of an ignore rule that matches nothing.
    pub notices: Vec<Problem>,
    /// The filter that the report was narrowed by, in words.
    pub filter: Option<String>,
}

/// The API calls that may have caused each finding, by finding id, newest first.
pub type Causes = BTreeMap<Str, Vec<Cause>>;

/// What belongs to no one scope.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Overview {
    pub scopes: Vec<Scope>,
    /// The scopes of other shards.
    pub elsewhere: Vec<Scope>,
    /// The accounts that each target last gave, by the target's name.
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
    /// Made only where there is a database, and not stored in it.
    #[serde(skip)]
    pub spec_survey: Option<SpecSurvey>,
    #[serde(flatten)]
    pub problems: Problems,
}

/// The declarations that no scope judges, now that each has been scanned.
#[derive(Clone, Default)]
pub struct Unplaced {
    pub resources: Vec<Checked>,
    pub findings: Vec<Finding>,
    pub ignored: Vec<Finding>,
    pub problems: Problems,
}

#[derive(Clone)]
pub struct ScopeReport {
    pub scan: Scan,
    pub resources: Vec<Checked>,
    pub findings: Vec<Finding>,
    pub ignored: Vec<Finding>,
    pub tags: Arc<KnownTags>,
    /// The images that its instances run.
    pub images: Arc<Vec<ImageUse>>,
    /// Empty in a scan that has no database and is for no inventory, and in a stored report until it is added.
    pub roster: Arc<Roster>,
}

/// How far the declarations could be held against the specifications.
#[derive(Clone, Default)]
pub struct SpecSurvey {
    /// Some specification has two versions to compare.
    pub has_compared: bool,
    /// Each is a reason why a change may touch more than the findings say.
    pub caveats: Vec<String>,
    /// The declarations that a change touches, whether or not a scan comes upon them.
    pub hit: Vec<Subject>,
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
    /// Up to when the audit log shows the per-instance attributes that were not read to be unchanged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attributes_as_of: Option<Time>,
    /// Those of the overview's `stacks` that are in this scope, or may be.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub stacks: BTreeSet<Str>,
    /// The deployed templates that could not be read whole, by stack.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub broken_sources: BTreeSet<Str>,
    /// Those that are under way, and those that did not succeed and still matter.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rollouts: Vec<OwnersRollout>,
    /// The launch templates could not be listed, so their stored versions and launchers are an earlier scan's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lacks_templates: bool,
    /// The kinds of finding that its instances were not inspected for.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub unchecked: BTreeSet<FindingKind>,
    #[serde(flatten)]
    pub problems: Problems,
}

impl Report {
    pub fn scans(&self) -> impl Iterator<Item = &Scan> {
        self.scopes.values().map(|scope| &scope.scan)
    }

    /// The calls that explain the finding as it is, newest first.
    pub fn causes_of(&self, finding: &Finding) -> Vec<Cause> {
        let stored = self.causes.get(&finding.id).into_iter().flatten();
        stored.filter_map(|cause| cause.as_it_explains(finding)).collect()
    }

    /// No scan has ended, and one is under way or about to be.
    pub fn is_awaited(&self) -> bool {
        self.scopes.is_empty() && self.overview.problems.errors.is_empty() && !self.is_idle()
    }

    /// Whether this is the report of a shard that no scope fell to.
    pub fn is_idle(&self) -> bool {
        !self.overview.elsewhere.is_empty() && self.overview.scopes.is_empty()
    }

    /// Empty only if all that was asked for was read and judged. The exit status, `complete`, the pages and the
    /// metrics all follow from it.
    pub fn errors(&self) -> Vec<Problem> {
        let pending = self.overview.scopes.iter().filter(|scope| !self.scopes.contains_key(scope));
        let mut errors = self.shared_errors();
        errors.extend(self.scans().flat_map(|scan| &scan.problems.errors).cloned());
        errors.extend(pending.map(|scope| Problem::of(scope, "its first scan has not finished")));
        errors
    }

    /// Those of [`Self::errors`] that come from no one scope's scan, and so count against every scope.
    pub fn shared_errors(&self) -> Vec<Problem> {
        let mut errors = Vec::from_iter(self.shared_problems().flat_map(|problems| &problems.errors).cloned());
        let has_every_scope = self.scopes.len() == self.overview.scopes.len() && self.overview.elsewhere.is_empty();
        if self.scopes.is_empty() || !has_every_scope {
            return errors;
        }
        if errors.is_empty() && self.scans().all(Scan::is_whole) {
            errors.extend(self.nothing_placed());
        }
        for name in &self.overview.stacks {
            if self.scans().all(|scan| !scan.stacks.contains(name)) {
                errors.push(Problem::new(format!(
                    "no stack in the scanned scopes is named {name}; check the name, --region and --profile"
                )));
            }
        }
        errors
    }

    /// The error of a scan that has declarations and judged none of them.
    fn nothing_placed(&self) -> Option<Problem> {
        let unplaced = self.unplaced_resources();
        let first = unplaced.first()?;
        let mut placed = self.scopes.values().flat_map(|scope| &scope.resources);
        let judged_any = unplaced.iter().any(|one| one.status != Status::Unknown)
            || placed.any(|one| one.subject.declared.is_some());
        if judged_any || self.filter.is_some() || self.overview.offline {
            return None;
        }
        let reason = first.unverified.first().map_or("", |unverified| &unverified.reason);
        Some(Problem::new(format!("no declaration could be placed in a scanned scope; of the first, {reason}")))
    }

    fn shared_problems(&self) -> impl Iterator<Item = &Problems> {
        std::iter::once(&self.overview.problems).chain(self.unplaced.iter().map(|unplaced| &unplaced.problems))
    }

    fn problems(&self) -> impl Iterator<Item = &Problems> {
        self.shared_problems().chain(self.scans().map(|scan| &scan.problems))
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Problem> {
        self.problems().flat_map(|problems| &problems.warnings).chain(&self.notices)
    }

    /// The declared types and files that were passed over on purpose.
    pub fn not_compared(&self) -> Vec<NotCompared> {
        NotCompared::summed(self.problems().flat_map(|problems| &problems.not_compared).cloned())
    }

    fn unplaced_resources(&self) -> &[Checked] {
        self.unplaced.as_ref().map_or(&self.overview.unplaced, |unplaced| &unplaced.resources)
    }

    pub fn resources(&self) -> Vec<&Checked> {
        let mut resources: Vec<&Checked> = self.scopes.values().flat_map(|scope| &scope.resources).collect();
        if self.unplaced_resources().is_empty() {
            return resources;
        }
        // Until the census has concluded, a declaration that some scope has judged is still listed as unknown here.
        let judged: HashSet<_> =
            resources.iter().filter_map(|one| one.subject.declared.as_ref()).map(position).collect();
        for unplaced in self.unplaced_resources() {
            let is_judged = unplaced.subject.declared.as_ref().is_some_and(|at| judged.contains(&position(at)));
            if unplaced.status != Status::Unknown || !is_judged {
                resources.push(unplaced);
            }
        }
        resources
    }

    /// Worst first.
    pub fn findings(&self) -> Vec<&Finding> {
        let mut findings: Vec<&Finding> = self.scopes.values().flat_map(|scope| &scope.findings).collect();
        findings.extend(self.unplaced.iter().flat_map(|unplaced| &unplaced.findings));
        findings.sort_by_key(|finding| finding.rank());
        findings
    }

    pub fn ignored(&self) -> impl Iterator<Item = &Finding> {
        let unplaced = self.unplaced.iter().flat_map(|unplaced| &unplaced.ignored);
        self.scopes.values().flat_map(|scope| &scope.ignored).chain(unplaced)
    }
}

/// What tells one declaration from all others, whichever source led to its file.
fn position(at: &Declared) -> impl Eq + Hash + '_ {
    (&at.address, &at.file, at.line, &at.state)
}

impl Scan {
    pub fn is_whole(&self) -> bool {
        self.problems.errors.is_empty()
    }
}

impl Unplaced {
    /// Puts it in the one order that a fresh scan and a stored one share.
    pub fn sorted(mut self) -> Self {
        self.resources.sort_by(|a, b| a.subject.place().cmp(&b.subject.place()));
        for findings in [&mut self.findings, &mut self.ignored] {
            findings.sort_by(|a, b| a.subject.place().cmp(&b.subject.place()));
        }
        self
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
