//! Joins a scan's verdicts to the findings that were open before it. What could not be read changes no finding.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::declared::drop_explained_replacement;
use super::declarers::fold_contributions;
use super::rollouts::{self, Rollouts};
use super::{Rules, Verdict, is_gone, silence};
use crate::model::{
    Checked, DeclarationKey, Difference, EVERY_FIELD, Estate, Finding, FindingKind, Need, Resolution, ResourceKind,
    Status, Str, Subject, SubjectKey, Time, Unverified, Value, within,
};

/// The scope's last report.
#[derive(Default)]
pub struct Past {
    /// Ignored ones too. A finding that was ignored in part is here twice.
    pub findings: Vec<Finding>,
    /// Wanted only when a listing failed.
    pub resources: Vec<Checked>,
}

#[derive(Default)]
pub struct Outcome {
    pub resources: Vec<Checked>,
    pub findings: Vec<Finding>,
    pub ignored: Vec<Finding>,
    pub resolved: Vec<(Finding, Resolution)>,
    pub rollouts: Rollouts,
}

/// The instances that have a finding and are not in the listing. They are asked for once more before it closes.
pub fn vanished<'a>(estate: &Estate, open: impl Iterator<Item = &'a Finding>) -> BTreeSet<Need> {
    let mut needs = BTreeSet::new();
    for resource in open.map(|finding| &finding.subject.resource) {
        if let (ResourceKind::Instance, Some(id)) = (resource.kind, &resource.id)
            && estate.get(ResourceKind::Instance, id).is_none()
        {
            needs.insert(Need::Again(ResourceKind::Instance, id.clone()));
        }
    }
    needs
}

pub fn settle(mut verdicts: Vec<Verdict>, past: Past, estate: &Estate, rules: &Rules, now: Time) -> Outcome {
    let mut outcome = Outcome::default();
    let judged = Judged::of(&verdicts);
    let mut judged_again = Vec::new();
    let mut unjudged = Vec::new();
    for old in with_ignored_parts(past.findings) {
        if let Some(position) = judged.positions.get(&old.subject.key()) {
            judged_again.push((*position, old));
            continue;
        }
        match judged.why_not(&old.subject, estate) {
            Some(resolution) => outcome.resolved.push((old, resolution)),
            None => unjudged.push(stale(old)),
        }
    }
    for old in past.resources {
        let is_undeclared = old.subject.declared.is_none() && !judged.positions.contains_key(&old.subject.key());
        if is_undeclared && let Some(reason) = estate.unlisted(old.subject.resource.kind) {
            let unverified = vec![Unverified { field: EVERY_FIELD.into(), reason: reason.clone() }];
            outcome.resources.push(Checked { status: Status::Unknown, unverified, ..old });
        }
    }

    for (position, old) in judged_again {
        outcome.resolved.extend(carry_forward(old, &mut verdicts[position], now));
    }
    verdicts.retain(|one| !one.findings.is_empty() || !one.inspected.as_ref().is_some_and(|it| it.stands_alone));
    fold_contributions(&mut verdicts);
    // Collecting reuses the verdicts' memory.
    let mut resources: Vec<Checked> =
        verdicts.into_iter().map(|verdict| outcome.add_verdict(verdict, rules, now)).collect();
    resources.append(&mut outcome.resources);
    outcome.resources = resources;
    for finding in unjudged {
        outcome.add_finding(finding, rules, now);
    }
    outcome.rollouts = rollouts::attach(&mut outcome.findings, estate, now);
    for (_, kind) in crate::kinds::of_cloud(estate.scope.provider) {
        kind.advise(&mut outcome.findings, &outcome.ignored, estate);
    }
    outcome
}

impl Outcome {
    fn add_finding(&mut self, finding: Finding, rules: &Rules, now: Time) {
        let (mut open, mut ignored) = silence(finding, rules, now.date_naive());
        for part in open.iter_mut().chain(&mut ignored) {
            drop_explained_replacement(part);
        }
        self.findings.extend(open);
        self.ignored.extend(ignored);
    }

    /// Adds its findings, and returns its resource, whose status follows from those that the ignore rules leave open.
    fn add_verdict(&mut self, Verdict { mut checked, findings, .. }: Verdict, rules: &Rules, now: Time) -> Checked {
        let first_own = self.findings.len();
        let first_ignored = self.ignored.len();
        for finding in findings {
            self.add_finding(finding, rules, now);
        }
        let has_open = |kind| self.findings[first_own..].iter().any(|finding| finding.kind == kind);
        let ignored = &self.ignored[first_ignored..];
        if matches!(checked.status, Status::InSync | Status::NotCompared) {
            if has_open(FindingKind::CannotLaunch) {
                checked.status = Status::CannotLaunch;
            } else if has_open(FindingKind::Drift) {
                checked.status = Status::Drifted;
            } else if has_open(FindingKind::Outdated) {
                checked.status = Status::Outdated;
            } else if checked.status == Status::InSync && !ignored.is_empty() {
                checked.status = Status::Ignored;
            } else if checked.status == Status::InSync && !checked.unverified.is_empty() {
                checked.status = Status::Partial;
            }
        } else if ignored.iter().any(|finding| finding.kind.status() == Some(checked.status)) {
            checked.status = Status::Ignored;
        }
        checked
    }
}

/// What this scan has verdicts on.
struct Judged<'a> {
    positions: HashMap<SubjectKey<'a>, usize>,
    declarations: HashSet<DeclarationKey<'a>>,
    /// The declarations that could not be bound this time, and so do not know which resource they had.
    not_bound: HashSet<DeclarationKey<'a>>,
}

impl<'a> Judged<'a> {
    fn of(verdicts: &'a [Verdict]) -> Self {
        let mut judged = Self {
            positions: HashMap::with_capacity(verdicts.len()),
            declarations: HashSet::new(),
            not_bound: HashSet::new(),
        };
        for (position, verdict) in verdicts.iter().enumerate() {
            let key = verdict.checked.subject.key();
            judged.positions.insert(key, position);
            judged.declarations.extend(key.declaration);
            if verdict.is_postponed && key.id.is_none() {
                judged.not_bound.extend(key.declaration);
            }
        }
        judged
    }

    /// Why the subject of an old finding has no verdict. `None` if that may be only because something was not read.
    fn why_not(&self, subject: &Subject, estate: &Estate) -> Option<Resolution> {
        let key = subject.key();
        if let Some(declaration) = key.declaration {
            if !self.declarations.contains(&declaration) {
                return Some(Resolution::Undeclared);
            }
            if self.not_bound.contains(&declaration) {
                return None;
            }
        }
        if is_unread(subject, estate) {
            return None;
        }
        let has_gone = key.id.is_some_and(|id| estate.get(key.kind, id).is_none_or(is_gone));
        Some(if has_gone { Resolution::Gone } else { Resolution::Superseded })
    }
}

/// Whether a listing that decides if the subject gets a verdict failed, or its absence is not confirmed.
fn is_unread(subject: &Subject, estate: &Estate) -> bool {
    let kind = subject.resource.kind;
    let is_unlisted = |kind: ResourceKind| estate.unlisted(kind).is_some();
    if is_unlisted(kind) {
        return true;
    }
    match (kind, &subject.resource.id) {
        // An older default version is compared only while something is seen to launch from it.
        (ResourceKind::Version, _) => {
            let mut launchers = crate::kinds::of_cloud(estate.scope.provider).filter(|(_, rules)| rules.launches());
            is_unlisted(ResourceKind::Template) || launchers.any(|(kind, _)| is_unlisted(kind))
        }
        (ResourceKind::Instance, Some(id)) if estate.get(kind, id).is_none() => {
            !estate.recorded && !estate.answered.contains(&Need::Again(kind, id.clone()))
        }
        _ => false,
    }
}

/// Puts the open and the ignored part of each finding together again.
fn with_ignored_parts(findings: Vec<Finding>) -> impl Iterator<Item = Finding> {
    let mut by_id: BTreeMap<Str, Finding> = BTreeMap::new();
    for mut finding in findings {
        finding.reason = None;
        if let Some(other_part) = by_id.remove(&finding.id) {
            finding.add_differences(other_part.differences);
        }
        by_id.insert(finding.id.clone(), finding);
    }
    by_id.into_values()
}

/// The finding as it stands when it could not be checked. Advice that rests on an old reading is withdrawn.
fn stale(mut finding: Finding) -> Finding {
    finding.mark_stale();
    finding.advice.clear();
    if let Some(lineage) = &mut finding.lineage {
        lineage.command = None;
        lineage.warning = None;
    }
    finding
}

/// The live value of each field that is equal, by its name.
type EqualFields = HashMap<String, Value>;

/// Keeps in the verdict whatever of an old finding this scan could not see. If nothing is left of it, resolves it.
fn carry_forward(old: Finding, verdict: &mut Verdict, now: Time) -> Option<(Finding, Resolution)> {
    let equal: EqualFields = verdict.equal.iter().map(|entry| (entry.path.to_string(), entry.value.clone())).collect();
    let mut unseen = Vec::new();
    for difference in &old.differences {
        if is_unseen(verdict, old.kind, &difference.field, &equal) {
            unseen.push(Difference { stale: true, ..difference.clone() });
        }
    }
    if let Some(new) = verdict.findings.iter_mut().find(|new| new.id == old.id) {
        new.continue_from(&old, now);
        if !unseen.is_empty() {
            new.add_differences(unseen);
        }
        return None;
    }
    let may_still_hold = match old.kind {
        // Seeing the resource at all settles these two.
        FindingKind::Missing | FindingKind::Unbound => {
            let has_other_finding = verdict.findings.iter().any(|new| new.kind.is_compared());
            verdict.is_postponed && !verdict.exists && !has_other_finding
        }
        FindingKind::Unmanaged => verdict.is_postponed && verdict.checked.subject.owner.is_none(),
        FindingKind::SpecChange => verdict.is_spec_unknown,
        FindingKind::Drift
        | FindingKind::Outdated
        | FindingKind::CannotLaunch
        | FindingKind::Retiring
        | FindingKind::OldImage => !unseen.is_empty(),
    };
    if !may_still_hold {
        let resolution = resolution(&old, verdict, &equal);
        return Some((old, resolution));
    }
    let mut kept = stale(Finding { subject: verdict.checked.subject.clone(), ..old });
    if !unseen.is_empty() {
        kept.set_differences(unseen);
    }
    verdict.findings.push(kept);
    None
}

/// Whether this scan could not tell if a field of an old finding of this kind is still as it was.
fn is_unseen(verdict: &Verdict, kind: FindingKind, field: &str, equal: &EqualFields) -> bool {
    if kind.is_inspected() {
        return match &verdict.inspected {
            Some(inspected) => inspected.is_unseen(kind, field) && !differs_in(verdict, field, |other| other == kind),
            None => verdict.checked.status == Status::Unknown,
        };
    }
    kind.is_compared()
        && verdict.unseen.iter().any(|extent| within(field, extent))
        && !equal.contains_key(field)
        && !differs_in(verdict, field, FindingKind::is_compared)
}

fn differs_in(verdict: &Verdict, field: &str, counts: impl Fn(FindingKind) -> bool) -> bool {
    let findings = verdict.findings.iter().filter(|finding| counts(finding.kind));
    findings.flat_map(|finding| &finding.differences).any(|difference| *difference.field == *field)
}

/// Why an old finding closed, given that its subject was judged again.
fn resolution(old: &Finding, verdict: &Verdict, equal: &EqualFields) -> Resolution {
    if old.kind == FindingKind::SpecChange {
        return Resolution::Superseded;
    }
    if verdict.checked.status == Status::Missing {
        return Resolution::Gone;
    }
    if old.kind.is_inspected() {
        // An instance keeps its image, so it is the policy that has changed.
        let is_mended = verdict.inspected.is_some() && old.kind != FindingKind::OldImage;
        return if is_mended { Resolution::Equal } else { Resolution::Superseded };
    }
    let is_now_of_another_kind =
        old.differences.iter().any(|difference| differs_in(verdict, &difference.field, FindingKind::is_compared));
    if old.differences.is_empty() || is_now_of_another_kind {
        return Resolution::Superseded;
    }
    if old.differences.iter().any(|difference| is_expected_now(difference, equal)) {
        return Resolution::ExpectedMoved;
    }
    // What should have been absent, and now is, is not compared at all.
    let is_equal =
        |difference: &Difference| equal.contains_key(&*difference.field) || difference.expected.shown().is_null();
    if old.differences.iter().any(is_equal) { Resolution::Equal } else { Resolution::Undeclared }
}

/// Whether the field is equal though its live value has not changed. User data is stored too vaguely to tell.
fn is_expected_now(difference: &Difference, equal: &EqualFields) -> bool {
    match equal.get(&*difference.field) {
        Some(Value::Secret(_)) | None => false,
        Some(live) => live.shown() == difference.live.shown(),
    }
}

#[cfg(test)]
mod tests;
