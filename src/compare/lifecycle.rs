//! Joins a scan's verdicts to the findings that were open before it. Losing sight changes no finding.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Rule, Verdict, is_gone, silence};
use crate::model::{
    Checked, Difference, EVERY_FIELD, Estate, Finding, FindingKind, Need, Resolution, ResourceKind, Status, Str,
    Subject, Time, Unverified, within,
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
}

pub fn settle(mut verdicts: Vec<Verdict>, past: Past, estate: &Estate, rules: &[Rule], now: Time) -> Outcome {
    let mut outcome = Outcome { resources: Vec::with_capacity(verdicts.len()), ..Outcome::default() };
    let (mut orphans, mut reunions) = (Vec::new(), Vec::new());
    let by_key: HashMap<_, usize> =
        verdicts.iter().enumerate().map(|(at, verdict)| (verdict.checked.subject.key(), at)).collect();
    // A declaration that could not be bound this time does not know which resource it had.
    let adrift = verdicts.iter().filter(|verdict| verdict.blind && verdict.checked.subject.resource.id.is_none());
    let adrift: HashSet<_> = adrift.filter_map(|verdict| verdict.checked.subject.key().2).collect();
    let declared: HashSet<_> = by_key.keys().filter_map(|key| key.2).collect();
    for old in merged(past.findings) {
        let key = old.subject.key();
        if let Some(at) = by_key.get(&key) {
            reunions.push((*at, old));
        } else if is_out_of_sight(&old.subject, estate) && key.2.is_none_or(|key| declared.contains(&key))
            || key.2.is_some_and(|key| adrift.contains(&key))
        {
            orphans.push(stale(old));
        } else {
            let resolution = match (key.2, key.1.and_then(|id| estate.get(key.0, id))) {
                (Some(key), _) if !declared.contains(&key) => Resolution::Undeclared,
                (_, live) if key.1.is_some() && live.is_none_or(is_gone) => Resolution::Gone,
                _ => Resolution::Superseded,
            };
            outcome.resolved.push((old, resolution));
        }
    }
    let unseen = |old: &Checked| old.subject.declared.is_none() && !by_key.contains_key(&old.subject.key());
    for mut old in past.resources.into_iter().filter(unseen) {
        if let Some(reason) = estate.unlisted(old.subject.resource.kind) {
            (old.status, old.unverified) =
                (Status::Unknown, vec![Unverified { field: EVERY_FIELD.into(), reason: reason.clone() }]);
            outcome.resources.push(old);
        }
    }

    for (at, old) in reunions {
        outcome.resolved.extend(reunite(&mut verdicts[at], old));
    }
    for Verdict { mut checked, findings, .. } in verdicts {
        let before = outcome.findings.len();
        findings.into_iter().for_each(|finding| outcome.file(finding, rules, now));
        let has = |kind| outcome.findings[before..].iter().any(|finding| finding.kind == kind);
        checked.status = match checked.status {
            Status::InSync | Status::NotCompared if has(FindingKind::Drift) => Status::Drifted,
            Status::InSync | Status::NotCompared if has(FindingKind::Outdated) => Status::Outdated,
            Status::InSync if !checked.unverified.is_empty() => Status::Partial,
            status => status,
        };
        outcome.resources.push(checked);
    }
    orphans.into_iter().for_each(|finding| outcome.file(finding, rules, now));
    super::advice::advise(&mut outcome.findings, &outcome.ignored, estate);
    outcome
}

impl Outcome {
    fn file(&mut self, finding: Finding, rules: &[Rule], now: Time) {
        let (open, ignored) = silence(finding, rules, now.date_naive());
        self.findings.extend(open);
        self.ignored.extend(ignored);
    }
}

/// Puts the open and the ignored part of each finding together again.
fn merged(findings: Vec<Finding>) -> impl Iterator<Item = Finding> {
    let mut by_id: BTreeMap<Str, Finding> = BTreeMap::new();
    for mut finding in findings {
        finding.reason = None;
        if let Some(other) = by_id.remove(&finding.id) {
            let differences = finding.differences.drain(..).chain(other.differences).collect();
            finding.set_differences(differences);
        }
        by_id.insert(finding.id.clone(), finding);
    }
    by_id.into_values()
}

fn is_out_of_sight(subject: &Subject, estate: &Estate) -> bool {
    let (kind, id) = (subject.resource.kind, subject.resource.id.as_ref());
    let unconfirmed = |id: &Str| {
        estate.get(kind, id).is_none() && !estate.recorded && !estate.answered.contains(&Need::Again(kind, id.clone()))
    };
    let kinds: &[ResourceKind] = match kind {
        // An older default version is compared only while a group or fleet is seen to use it.
        ResourceKind::Version => {
            &[ResourceKind::Version, ResourceKind::Template, ResourceKind::Group, ResourceKind::Fleet]
        }
        _ => &[kind],
    };
    kinds.iter().any(|kind| estate.unlisted(*kind).is_some())
        || (kind == ResourceKind::Instance && id.is_some_and(unconfirmed))
}

fn stale(mut finding: Finding) -> Finding {
    finding.differences.iter_mut().for_each(|difference| difference.stale = true);
    finding.stale = true;
    if let Some(lineage) = &mut finding.lineage {
        lineage.command = None;
        lineage.warning = None;
    }
    finding
}

/// Keeps what of `old` this scan could not see in the verdict. Returns `old` if nothing of it is left.
fn reunite(verdict: &mut Verdict, old: Finding) -> Option<(Finding, Resolution)> {
    let equal: HashSet<String> = verdict.equal.iter().map(ToString::to_string).collect();
    let differs = |field: &str| {
        verdict
            .findings
            .iter()
            .filter(|new| new.kind != FindingKind::SpecChange)
            .flat_map(|new| &new.differences)
            .any(|new| new.field == field)
    };
    let is_unseen = |difference: &&Difference| {
        let field = &difference.field;
        let unverified = verdict.unseen.iter().any(|outer| within(field, outer));
        old.kind != FindingKind::SpecChange && unverified && !equal.contains(field) && !differs(field)
    };
    let carried: Vec<_> = old
        .differences
        .iter()
        .filter(is_unseen)
        .map(|difference| Difference { stale: true, ..difference.clone() })
        .collect();
    let moved = old.differences.iter().any(|difference| differs(&difference.field));
    // Seeing the resource at all settles `missing` and `unbound`; only an owner settles `unmanaged`.
    let still_unseen = match old.kind {
        FindingKind::Missing | FindingKind::Unbound => {
            verdict.blind && !verdict.seen && verdict.findings.iter().all(|new| new.kind == FindingKind::SpecChange)
        }
        FindingKind::SpecChange => verdict.spec_blind,
        FindingKind::Unmanaged => verdict.blind && verdict.checked.subject.owner.is_none(),
        _ => !carried.is_empty(),
    };
    match verdict.findings.iter_mut().find(|new| new.id == old.id) {
        Some(new) => {
            new.since = old.since;
            if !carried.is_empty() {
                let differences = new.differences.drain(..).chain(carried).collect();
                new.set_differences(differences);
            }
        }
        None if still_unseen => {
            let mut kept = stale(Finding { subject: verdict.checked.subject.clone(), ..old });
            if !carried.is_empty() {
                kept.set_differences(carried);
            }
            verdict.findings.push(kept);
        }
        None => {
            let resolution = match verdict.checked.status {
                _ if old.kind == FindingKind::SpecChange => Resolution::Superseded,
                Status::Missing => Resolution::Gone,
                _ if old.differences.is_empty() || moved => Resolution::Superseded,
                _ if old
                    .differences
                    .iter()
                    .any(|difference| equal.contains(&difference.field) || difference.expected.is_null()) =>
                {
                    Resolution::Equal
                }
                _ => Resolution::Undeclared,
            };
            return Some((old, resolution));
        }
    }
    None
}
