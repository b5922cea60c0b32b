//! Findings that need no declaration: what is wrong with a live resource as it stands.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::verdict::add_tags;
use super::{Circumstances, Context, Judgement, Target, Verdict, VerdictBuilder};
use crate::model::{
    Difference, Estate, Finding, FindingKind, Need, Note, Resource, ResourceKind, Str, Unverified, within,
};
use crate::spec::Catalog;

/// What a kind found in one live resource.
#[derive(Default)]
pub struct Inspection {
    /// What would let more of it be inspected.
    pub needs: Vec<Need>,
    differences: BTreeMap<FindingKind, Vec<Difference>>,
    unverified: Vec<Unverified>,
    unseen: Vec<Unseen>,
}

/// A field, or every field, that could not be inspected for one kind of finding.
struct Unseen {
    kind: FindingKind,
    field: &'static str,
}

/// What the verdict that took a resource's inspection knows of it.
pub struct Inspected {
    unseen: Vec<Unseen>,
    /// The verdict was made for the inspection, and is of no interest without a finding.
    pub stands_alone: bool,
}

impl Inspection {
    pub fn found(&mut self, kind: FindingKind, difference: Difference) {
        self.differences.entry(kind).or_default().push(difference);
    }

    /// An earlier finding of this kind stays open in this field.
    pub fn cannot_tell(&mut self, kind: FindingKind, field: &'static str) {
        self.unseen.push(Unseen { kind, field });
    }

    /// Something that the user asked to have checked could not be.
    pub fn unverified(&mut self, field: &str, reason: impl Into<Arc<str>>) {
        self.unverified.push(Unverified { field: field.into(), reason: reason.into() });
    }

    fn has_results(&self) -> bool {
        !self.differences.is_empty() || !self.unverified.is_empty()
    }
}

impl Inspected {
    pub fn is_unseen(&self, kind: FindingKind, field: &str) -> bool {
        self.unseen.iter().any(|unseen| unseen.kind == kind && within(field, unseen.field))
    }
}

/// The groups, fleets and other launchers whose next launch would fail. No roll is advised for them.
pub struct Blocked<'a>(HashSet<(ResourceKind, &'a str)>);

impl<'a> Blocked<'a> {
    /// Ignoring a finding does not make the launch work.
    pub fn of(open: &'a [Finding], ignored: &'a [Finding], estate: &'a Estate) -> Self {
        let mut blocked = HashSet::new();
        for finding in open.iter().chain(ignored).filter(|finding| finding.kind == FindingKind::CannotLaunch) {
            let Resource { kind, id: Some(id), .. } = &finding.subject.resource else { continue };
            blocked.insert((*kind, id.as_str()));
            if let Some(rules) = kind.in_cloud(estate.scope.provider)
                && let Some((kind, ids)) = estate.get(*kind, id).and_then(|live| rules.runs(live))
            {
                blocked.extend(ids.iter().map(|id| (kind, id.as_str())));
            }
        }
        Self(blocked)
    }

    pub fn has(&self, kind: ResourceKind, id: &str) -> bool {
        let blocked: &HashSet<(ResourceKind, &str)> = &self.0;
        blocked.contains(&(kind, id))
    }
}

/// What the inspections lack. They cost little beside a whole judgement, which fetching this first spares a turn.
pub fn inspection_needs(estate: &Estate, catalog: &Catalog, circumstances: Circumstances) -> BTreeSet<Need> {
    let mut needs = BTreeSet::new();
    inspect_all(&Context::new(estate, catalog, circumstances), &mut needs);
    // Versions and rollouts take a call for each template or group, which is shared with what members need.
    needs.retain(|need| !matches!(need, Need::Version(..) | Need::Rollout { .. }));
    needs
}

/// The inspections that found something, or that may settle an open finding.
fn inspect_all<'a>(context: &Context<'a>, needs: &mut BTreeSet<Need>) -> Vec<(ResourceKind, &'a Str, Inspection)> {
    let mut all = Vec::new();
    for (kind, rules) in crate::kinds::of_cloud(context.estate.scope.provider) {
        let inspect = |(id, live): (&'a Str, _)| {
            let target = Target { context, kind, rules, id: id.clone(), live, declaration: None, version: None };
            let mut inspection = Inspection::default();
            rules.inspect(&target, &mut inspection);
            let matters = inspection.has_results() || context.circumstances.with_findings.contains(id);
            if matters || !inspection.needs.is_empty() { Some((id, inspection, matters)) } else { None }
        };
        let inspected: Vec<_> = context.estate.all(kind).par_iter().filter_map(inspect).collect();
        for (id, mut inspection, matters) in inspected {
            needs.extend(inspection.needs.drain(..));
            if matters {
                all.push((kind, id, inspection));
            }
        }
    }
    all
}

/// Inspects each live resource, and adds what is found to the one verdict that stands for it.
pub(super) fn add_inspections(context: &Context, judgement: &mut Judgement) {
    let inspections = inspect_all(context, &mut judgement.needs);
    if inspections.is_empty() {
        return;
    }
    let verdicts = &mut judgement.verdicts;
    let main = main_verdicts(verdicts);
    for (kind, id, inspection) in inspections {
        let target = Target::new(context, kind, id, None);
        if let Some(position) = main.get(&(kind, id.clone())) {
            add(inspection, &target, &mut verdicts[*position], false);
        } else if let Some(launcher) = context.launchers.named(kind, id) {
            let mut builder = VerdictBuilder::new(&target);
            builder.subject.owner = Some(launcher.owner());
            builder.note = Some(Note::Plain("nothing declares it, so only its next launch was checked".into()));
            let (mut verdict, _) = builder.finish(&target);
            add(inspection, &target, &mut verdict, true);
            verdicts.push(verdict);
        }
    }
}

/// For each resource, the position of the verdict that stands for it.
fn main_verdicts(verdicts: &[Verdict]) -> HashMap<(ResourceKind, Str), usize> {
    let rank = |position: usize| (verdicts[position].is_contribution, verdicts[position].checked.subject.precedence());
    let mut main = HashMap::with_capacity(verdicts.len());
    for (position, verdict) in verdicts.iter().enumerate() {
        let resource = &verdict.checked.subject.resource;
        let Some(id) = &resource.id else { continue };
        let best = main.entry((resource.kind, id.clone())).or_insert(position);
        if rank(position) < rank(*best) {
            *best = position;
        }
    }
    main
}

fn add(inspection: Inspection, target: &Target, verdict: &mut Verdict, stands_alone: bool) {
    for (kind, differences) in inspection.differences {
        let subject = verdict.checked.subject.clone();
        let mut finding = Finding::new(kind, subject, String::new(), target.context.circumstances.now);
        finding.set_differences(differences);
        add_tags(&mut finding, target);
        verdict.findings.push(finding);
    }
    verdict.checked.unverified.extend(inspection.unverified);
    verdict.inspected = Some(Inspected { unseen: inspection.unseen, stands_alone });
}
