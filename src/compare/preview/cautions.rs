//! What a reviewer should know besides the effect: what is lost, what would fail the apply, and which changes by hand
//! it would undo.

use super::effect::{Judged, drift};
use crate::compare::{Context, Target};
use crate::kinds::template;
use crate::model::{Action, Change, Declaration, Difference, Effect, Need, Path, Value, some_of};

const MOST_NAMES: usize = 6;

pub fn add(context: &Context, judged: &Judged, change: &mut Change, needs: &mut Vec<Need>) {
    needs.extend(judged.needs.iter().cloned());
    let edit = judged.edit;
    if judged.effect == Effect::Create && edit.applied.is_some() {
        change.already_drifted = true;
        change.warnings.push("it was deleted by hand, and the apply would make it again".into());
    }
    note_refusals(judged, change);
    let Some(before) = &edit.before else { return };
    let mut undone = undone_by_plan(judged, before);
    change.already_drifted = !undone.is_empty();

    let target = Target::new(context, before.kind, judged.id.as_deref().unwrap_or_default(), Some(before));
    if is_live(&target) && !before.policy.contributes {
        note_protection(&target, before, judged.effect, change, needs);
        note_losses(&target, judged, change);
        if before.policy.owns_only.is_none() && before.policy.busy.is_none() {
            let (drifted, more_needs) = drift(context, &target.id, before);
            needs.extend(more_needs);
            change.already_drifted |= !drifted.is_empty();
            undone.extend(drifted.iter().filter(|one| undoes(judged, one)).map(|one| one.field.to_string()));
        }
    } else if !is_live(&target) && context.estate.unlisted(before.kind).is_none() && judged.effect != Effect::NoEffect {
        change.warnings.push(format!("no live {} was found for it", before.kind.noun()));
    }
    undone.sort();
    undone.dedup();
    if !undone.is_empty() {
        change
            .warnings
            .push(format!("the apply would also undo a change made by hand to {}", some_of(undone, MOST_NAMES)));
    }
}

fn is_live(target: &Target) -> bool {
    !target.live.entries().is_empty() && target.rules.final_state(target.live).is_none()
}

/// Where the tool refuses an edit, the effect says so. A plan does not know that the cloud will.
fn note_refusals(judged: &Judged, change: &mut Change) {
    if !judged.edit.is_decided(Effect::Update) {
        return;
    }
    for field in judged.fields.iter().filter(|field| field.on_apply == Some(Action::Refuse)) {
        change.warnings.push(format!("the apply would fail on {}: {}", field.field, field.basis.cloud));
    }
}

/// The fields that the plan changes, and that had changed since the last apply.
fn undone_by_plan(judged: &Judged, before: &Declaration) -> Vec<String> {
    let Some(applied) = &judged.edit.applied else { return Vec::new() };
    let had_changed = |path: &Path| {
        let left = applied.fields.at_or_unset(path);
        left.is_known() && !left.says_the_same_as(before.fields.at_or_unset(path), path.field.kind)
    };
    let changed = judged.fields.iter().filter(|field| field.expected.value().is_known());
    changed.filter(|field| field.field.path().is_some_and(had_changed)).map(|field| field.field.to_string()).collect()
}

/// Whether the apply takes away a live value that differs from what was declared.
fn undoes(judged: &Judged, drifted: &Difference) -> bool {
    let Some(path) = drifted.field.path() else { return false };
    let is_that_field = |field: &&Difference| {
        field.field == drifted.field || (field.spelling.is_some() && field.spelling == drifted.spelling)
    };
    let edited = judged.fields.iter().find(is_that_field);
    if edited.is_some_and(|field| field.expected.value().says_the_same_as(drifted.live.value(), path.field.kind)) {
        // The edit accepts it.
        return false;
    }
    match judged.effect {
        Effect::Replace => true,
        Effect::Destroy | Effect::NoEffect | Effect::LeaveOutdated => false,
        _ if judged.adds_version() && path.field.table() != template::TABLE => true,
        _ => edited.is_some_and(|field| field.on_apply != Some(Action::Ignore)),
    }
}

fn note_protection(target: &Target, before: &Declaration, effect: Effect, change: &mut Change, needs: &mut Vec<Need>) {
    let on_change = &before.policy.on_change;
    let Some(protection) = target.rules.protection(effect) else { return };
    if (effect.removes() && on_change.lifts_protection) || is_kept(before, effect) {
        return;
    }
    let live = target.rules.observe(target, &protection.field.into(), needs);
    // Where it could not be read, what was last declared is the best evidence.
    let value = if live.is_known() { &*live } else { before.fields.value(protection.field) };
    if let (Value::Unknown(why), Value::None) = (&*live, value)
        && protection.field.seen.call().is_some_and(|call| call.is_per_resource())
        && !target.context.estate.recorded
    {
        change.warnings.push(format!("whether {} would fail the apply is not known: {why}", protection.name));
    }
    let is_on = match value {
        Value::Text(word) => word != "none",
        other => *other == Value::Flag(true),
    };
    if is_on {
        change.warnings.push(format!(
            "{} is on ({}), so the apply would fail; switch it off in an earlier change",
            protection.name, protection.field.name
        ));
    }
}

fn is_kept(declaration: &Declaration, effect: Effect) -> bool {
    matches!(effect, Effect::Replace | Effect::MayReplace) && declaration.policy.on_change.is_kept_when_replaced
}

fn note_losses(target: &Target, judged: &Judged, change: &mut Change) {
    if is_kept(judged.edit.newest(), judged.effect) {
        change.warnings.push("the old one is retained, and goes on with nothing to declare it".into());
    } else {
        change.loses = target.rules.losses(target, judged.effect, judged.edit.after.as_deref());
    }
}
