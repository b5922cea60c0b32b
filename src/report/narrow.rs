//! Narrows a report by a filter. One that is narrowed to a team has nothing of the others, so that it can be sent on.
//! No filter makes an incomplete report complete.

use std::sync::Arc;

use super::filter::ParsedFilter;
use super::selection::{Selection, Subjects};
use super::team::{Team, Whose};
use crate::model::{Checked, Finding, Problem, Problems, Report, ScopeReport, Subject};

const WITHHELD_ERRORS: &str =
    "part of the scan failed outside this filter, so more may have drifted; leave out the filter to see why";
const WITHHELD_REMARKS: &str = "some warnings, or some types or files that were not compared, are not shown because \
                                they may be others'; leave out the filter to see them";

impl ParsedFilter {
    /// The part of the report that the filter admits. If the filter `needs_rosters`, the report must have them.
    pub fn apply(&self, report: Report) -> Result<Report, String> {
        if self.admits_all() {
            return Ok(report);
        }
        Ok(Selection::new(self, &report)?.narrow(&report))
    }
}

impl Selection<'_> {
    pub fn narrow(&self, report: &Report) -> Report {
        let found = self.subjects_of_found(report);
        let mut narrowed = Report { filter: self.filter.description.clone(), ..report.clone() };
        for scope in narrowed.scopes.values_mut() {
            *scope = Arc::new(ScopeReport {
                scan: scope.scan.clone(),
                resources: self.resources(&scope.resources, &found),
                findings: self.findings(&scope.findings),
                ignored: self.findings(&scope.ignored),
                tags: scope.tags.clone(),
                images: scope.images.clone(),
                roster: scope.roster.clone(),
            });
        }
        if let Some(unplaced) = narrowed.unplaced.as_mut().map(Arc::make_mut) {
            unplaced.resources = self.resources(&unplaced.resources, &found);
            unplaced.findings = self.findings(&unplaced.findings);
            unplaced.ignored = self.findings(&unplaced.ignored);
            unplaced.problems.errors.clear();
        }
        let overview = Arc::make_mut(&mut narrowed.overview);
        overview.unplaced = self.resources(&overview.unplaced, &found);
        // Some errors are worked out from the resources and the stacks, and would change with what is left out.
        overview.problems.errors = report.shared_errors();
        overview.stacks.clear();

        if self.filter.names_a_team() {
            let keeps_unknown = self.filter.names_only_places();
            Withholding { team: Team::of(self, report), keeps_unknown, has_left_out_unknown: false }
                .apply(&mut narrowed);
        }
        narrowed
    }

    fn findings(&self, all: &[Finding]) -> Vec<Finding> {
        all.iter().filter(|finding| self.admits(finding)).cloned().collect()
    }

    fn resources(&self, all: &[Checked], found: &Subjects) -> Vec<Checked> {
        let is_admitted = |subject: &Subject| {
            self.admits_resource(subject) || found.contains(&(&subject.resource.scope, subject.key()))
        };
        all.iter().filter(|checked| is_admitted(&checked.subject)).cloned().collect()
    }

    /// A search can find a finding, by a field or a value, and not its resource.
    fn subjects_of_found<'r>(&self, report: &'r Report) -> Subjects<'r> {
        if self.search.is_none() {
            return Subjects::new();
        }
        let findings = report.findings().into_iter().chain(report.ignored());
        let subjects = findings.filter(|finding| self.admits(finding)).map(|finding| &finding.subject);
        subjects.map(|subject| (&subject.resource.scope, subject.key())).collect()
    }
}

/// Takes out what is left of the others once their resources and findings are gone.
struct Withholding<'a> {
    team: Team<'a>,
    /// What bears on no one resource bears on every account and region, so a filter by those alone keeps it.
    keeps_unknown: bool,
    has_left_out_unknown: bool,
}

impl Withholding<'_> {
    fn apply(mut self, report: &mut Report) {
        // These tell of ignore rules, which are the operator's.
        report.notices.clear();
        let has_error_elsewhere = self.drop_other_scopes(report);
        for scope in report.scopes.values_mut() {
            self.scope(Arc::make_mut(scope));
        }
        if let Some(unplaced) = report.unplaced.as_mut().map(Arc::make_mut) {
            self.problems(&mut unplaced.problems, None);
        }
        let overview = Arc::make_mut(&mut report.overview);
        overview.sources.retain(|source, _| self.team.whose_source(source) != Whose::Theirs);
        let problems = &mut overview.problems;
        self.problems(problems, None);
        let withheld = Problem::new(WITHHELD_ERRORS);
        if has_error_elsewhere && !problems.errors.contains(&withheld) {
            problems.errors.push(withheld);
        }
        if self.has_left_out_unknown {
            problems.warnings.push(Problem::new(WITHHELD_REMARKS));
        }
    }

    /// Returns whether any of them was not scanned whole. One that may hold what the team has stays, with its errors.
    fn drop_other_scopes(&self, report: &mut Report) -> bool {
        let mut kept = Vec::new();
        let mut has_error_elsewhere = false;
        for scope in &report.overview.scopes {
            let is_whole = report.scopes.get(scope).is_some_and(|scanned| scanned.scan.is_whole());
            if !self.team.may_be_in(scope) {
                has_error_elsewhere |= !is_whole;
            } else if self.keeps_unknown || self.team.has_any_in(scope) || !is_whole {
                kept.push(scope.clone());
            }
        }
        // With no scope, a report would not say when it was scanned.
        if kept.is_empty() {
            return false;
        }
        report.scopes.retain(|scope, _| kept.contains(scope));
        Arc::make_mut(&mut report.overview).scopes = kept;
        has_error_elsewhere
    }

    fn scope(&mut self, report: &mut ScopeReport) {
        let scan = &mut report.scan;
        let scope = &scan.scope;
        let mut of_our_rollouts = Vec::new();
        scan.rollouts.retain(|one| {
            let is_ours = self.team.has_group(scope, &one.owner);
            let warning = one.warning(scope);
            let removed = scan.problems.warnings.extract_if(.., |other| *other == warning).last();
            if is_ours {
                of_our_rollouts.extend(removed);
            }
            is_ours
        });
        self.problems(&mut scan.problems, Some(scope.to_string()));
        scan.problems.warnings.append(&mut of_our_rollouts);

        let images = Arc::make_mut(&mut report.images);
        for used in images.iter_mut() {
            used.instances.retain(|owner, _| self.team.has(scope, owner));
        }
        images.retain(|used| !used.instances.is_empty());
        for checked in &mut report.resources {
            checked.launched_by.retain(|group| self.team.has(scope, group));
        }
        // How many machines a rule exposes is part of the team's finding. Which they are is not.
        for exposure in report.findings.iter_mut().chain(&mut report.ignored).filter_map(|one| one.exposes.as_mut()) {
            exposure.instances.retain(|id| self.team.has(scope, id));
            exposure.groups.retain(|name| self.team.has(scope, name));
        }
    }

    /// Others' errors give way to one that names nothing of theirs.
    fn problems(&mut self, problems: &mut Problems, scope: Option<String>) {
        let before = problems.errors.len();
        problems.errors.retain(|error| self.team.whose_problem(error) != Whose::Theirs);
        if problems.errors.len() < before {
            problems.errors.push(Problem { scope, ..Problem::new(WITHHELD_ERRORS) });
        }
        problems.warnings.retain(|warning| self.keeps(self.team.whose_problem(warning)));
        problems.not_compared.retain(|passed_over| self.keeps(self.team.whose_source(&passed_over.source)));
    }

    fn keeps(&mut self, whose: Whose) -> bool {
        let is_kept = whose == Whose::Ours || (whose == Whose::Unknown && self.keeps_unknown);
        self.has_left_out_unknown |= whose == Whose::Unknown && !is_kept;
        is_kept
    }
}
