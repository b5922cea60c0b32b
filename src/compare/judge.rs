//! Judges one scope: binds each declaration, compares each resource, and says what more it needs to know.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::bind::{self, Binding, Bound, Unbound};
use super::declared::{note_removal, note_spec_changes};
use super::declarers::Declarers;
use super::parameters::note_moved_parameters;
use super::{Circumstances, Context, Target, Verdict, VerdictBuilder, inspection, lineage, triggers, twins};
use crate::model::{Declaration, Estate, Need, Note, OwnerKind, Removal, ResourceKind};
use crate::spec::Catalog;

/// Gathering verdicts from several threads holds each one twice, so it is done for this many at a time.
const BATCH: usize = 1000;

/// A declaration that may belong to the scope.
#[derive(Clone, Serialize, Deserialize)]
pub struct Claim {
    pub declaration: Arc<Declaration>,
    /// The declaration can be in no other scope that is scanned.
    pub sure: bool,
    /// The declaration could be in another scope, but its resource has been seen in this one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub found: bool,
}

impl Claim {
    pub fn sure(declaration: Arc<Declaration>) -> Self {
        Self { declaration, sure: true, found: false }
    }
}

#[derive(Default)]
pub struct Judgement {
    pub verdicts: Vec<Verdict>,
    pub needs: BTreeSet<Need>,
}

/// A verdict, and what it still needs.
type Finished = (Verdict, Vec<Need>);

impl Judgement {
    fn add(&mut self, all: Vec<Finished>) {
        for (verdict, needs) in all {
            self.verdicts.push(verdict);
            self.needs.extend(needs);
        }
    }
}

pub fn judge(estate: &Estate, claims: &[Claim], catalog: &Catalog, circumstances: Circumstances) -> Judgement {
    let mut context = Context::new(estate, catalog, circumstances);
    let mut judgement = Judgement::default();
    let bindings = bind::all(&context, claims, &mut judgement.needs);
    context.declarers = Declarers::of(&bindings);

    // Room that is never filled costs no memory, while growing the list would hold it twice.
    let live_count: usize = ResourceKind::ALL.iter().map(|kind| estate.all(*kind).len()).sum();
    judgement.verdicts.reserve(bindings.len() + live_count);
    // A declaration that another's drift can replace waits for the verdict on that one.
    let (independent, dependent): (Vec<&Binding>, Vec<&Binding>) =
        bindings.iter().partition(|binding| binding.declaration.policy.triggers.is_empty());
    for batch in independent.chunks(BATCH).chain(dependent.chunks(BATCH)) {
        let removals = triggers::removals(batch, &judgement.verdicts);
        let verdicts =
            batch.par_iter().zip(removals).flat_map_iter(|(Binding { declaration, to }, removal)| match to {
                Ok(bound) => judge_bound(&context, declaration, bound, removal.as_ref()),
                Err(unbound) => vec![judge_unbound(&context, declaration, unbound)],
            });
        judgement.add(verdicts.collect());
    }
    for (kind, rules) in crate::kinds::of_cloud(estate.scope.provider) {
        for batch in Vec::from_iter(estate.all(kind).keys()).chunks(BATCH) {
            let verdicts = batch.par_iter().filter_map(|id| {
                let target = Target::new(&context, kind, id, None);
                Some(rules.compare_undeclared(&target, context.declarations_of(kind, id))?.finish(&target))
            });
            judgement.add(verdicts.collect());
        }
    }

    twins::tell_apart(&mut judgement.verdicts);
    inspection::add_inspections(&context, &mut judgement);
    lineage::note_launchers(&context, &mut judgement.verdicts);
    judgement
}

fn judge_bound(
    context: &Context,
    declaration: &Declaration,
    bound: &Bound,
    removal: Option<&Removal>,
) -> Vec<Finished> {
    let mut target = Target::new(context, declaration.kind, &bound.id, Some(declaration));
    target.version = bound.version;
    let mut verdict = VerdictBuilder::new(&target);
    if let Some(reason) = &declaration.policy.owns_only {
        verdict.note = Some(Note::Plain(reason.clone()));
        note_removal(declaration, removal, &mut verdict);
        return vec![verdict.finish(&target)];
    }
    note_spec_changes(&target, declaration, &mut verdict);
    verdict.note = conflict(declaration, context.declarations_of(declaration.kind, &bound.id));
    if let Some(reason) = &declaration.policy.busy {
        verdict.postpone(reason.as_str());
        return vec![verdict.finish(&target)];
    }
    target.rules.compare_declared(&target, declaration, &mut verdict);
    note_moved_parameters(&target, declaration, &mut verdict);
    note_removal(declaration, removal, &mut verdict);

    if declaration.policy.lacks_its_code {
        verdict.keep_earlier_differences();
    }

    let mut verdicts = vec![verdict.finish(&target)];
    if let Some(default) = lineage::older_default_in_use(&target, declaration) {
        let mut verdict = VerdictBuilder::new(&default);
        default.rules.compare_declared(&default, declaration, &mut verdict);
        verdicts.push(verdict.finish(&default));
    }
    verdicts
}

/// Names the other declarations that say what is wanted of the same resource.
fn conflict(declaration: &Declaration, all: &[&Declaration]) -> Option<Note> {
    if declaration.policy.contributes {
        return None;
    }
    let declares = |other: &Declaration| other.policy.owns_only.is_none() && !other.policy.contributes;
    let others = all.iter().filter(|other| !std::ptr::eq(**other, declaration) && declares(other));
    let names: Vec<String> = others.take(3).map(|other| format!("{} in {}", other.at.address, other.at.file)).collect();
    if names.is_empty() {
        return None;
    }
    Some(Note::Conflict(format!("also declared by {}", names.join(" and "))))
}

fn judge_unbound(context: &Context, declaration: &Declaration, unbound: &Unbound) -> Finished {
    let target = Target::new(context, declaration.kind, unbound.id().unwrap_or_default(), Some(declaration));
    let mut verdict = VerdictBuilder::new(&target);
    if matches!(unbound, Unbound::Unread { id: None, .. }) && !context.estate.recorded {
        // Its `spec_change` finding is filed under a resource whose id is not known just now.
        verdict.is_spec_unknown = true;
    } else {
        note_spec_changes(&target, declaration, &mut verdict);
    }
    let policy = &declaration.policy;
    match (unbound, &policy.busy) {
        (Unbound::Unread { reason, .. }, _) if context.estate.is_forgone(declaration.kind) => {
            verdict.forgo(reason);
        }
        (Unbound::Unread { reason, .. }, _) => verdict.unknown(reason.clone()),
        (_, Some(reason)) => verdict.postpone(reason.as_str()),
        // Its stack has it, so it adds to something, though to what could not be worked out.
        (Unbound::Ambiguous { message, .. }, None)
            if policy.contributes && declaration.owner.kind == OwnerKind::Stack =>
        {
            verdict.postpone(message.as_str());
        }
        (Unbound::Ambiguous { message, candidates }, None) => verdict.unbound(message.clone(), candidates.clone()),
        (Unbound::Missing { id, message }, None) => {
            if policy.removal == Some(Removal::Destroy) {
                verdict.pass_over("the next apply destroys it, and it is gone");
            } else if policy.contributes && context.declarers.reports_missing(declaration.kind, id) {
                verdict.pass_over(format!("the {} that it adds to is missing", declaration.kind.noun()));
            } else if policy.spot_request.is_some() {
                verdict.pass_over("no instance fulfils its Spot request at present");
            } else {
                verdict.missing(message.clone());
            }
        }
    }
    verdict.finish(&target)
}
