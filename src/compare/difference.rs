//! Describes a field that differs: what it takes to fix, what its tool would do, and the edit that would accept it.

use std::sync::Arc;

use super::declared::is_withdrawn;
use super::{OnApply, Target, written_as};
use crate::model::{
    Action, Basis, Declaration, Difference, Entry, FieldId, FindingKind, Kind, Path, Provenance, Replacement,
    ResourceKind, Value, count,
};

/// A field that differs, before it is described.
pub struct Mismatch<'m> {
    pub kind: FindingKind,
    pub path: &'m Path,
    pub expected: &'m Value,
    pub live: &'m Value,
    /// The declaration's entry that asks for it: its own, or its reference to a launch template.
    pub asked_by: Option<&'m Entry>,
    /// The value comes from a launch template, an owner or a source, and not from the declaration.
    pub inherited: bool,
}

impl Mismatch<'_> {
    /// Whether the expected number is the smaller one.
    pub fn shrinks(&self) -> bool {
        matches!((self.expected, self.live), (Value::Number(expected), Value::Number(live)) if expected < live)
    }
}

/// What the cloud needs to make a change.
pub struct Remedy {
    pub action: Action,
    pub why: &'static str,
}

impl Remedy {
    pub fn new(action: Action, why: &'static str) -> Self {
        Self { action, why }
    }

    /// As the field's row has it.
    pub fn of(field: FieldId) -> Self {
        Self::new(field.remedy, field.how)
    }
}

pub fn describe(target: &Target, mismatch: &Mismatch) -> Difference {
    let remedy = target.rules.remedy(target, mismatch);
    let origin = mismatch.asked_by.and_then(|entry| entry.origin.as_ref());
    let mut difference = Difference {
        field: mismatch.path.into(),
        expected: mismatch.expected.clone().into(),
        live: mismatch.live.clone().into(),
        remedy: Some(remedy.action),
        basis: Basis { cloud: remedy.why.into(), tool: None },
        seen_at: target.context.estate.seen_at.get(&(target.id.clone(), mismatch.path.field)).copied(),
        ..Difference::default()
    };
    let Some(declaration) = target.declaration else { return difference };
    difference.line = origin.and_then(|origin| declaration.line_of(origin));
    let OnApply { action, basis } = on_apply(target, declaration, mismatch, remedy.action);
    difference.on_apply = Some(action);
    difference.basis.tool = Some(basis);
    difference.spelling = spelling(declaration, mismatch);
    if declaration.at.root.is_some() {
        // What the code leaves out belongs in its block.
        difference.line.get_or_insert(declaration.at.line);
    }
    if let Some(argument) = origin.and_then(|origin| origin.argument()) {
        difference.supplied_by = argument.supplied_by.clone();
        if argument.file != declaration.at.file {
            difference.file = Some(argument.file.clone());
        }
    }
    if let Some(reason) = why_ignored(declaration, mismatch) {
        difference.on_apply = Some(Action::Ignore);
        difference.basis.tool = Some(OnApply::by(declaration.at.format.tool(), Action::Ignore).because(&reason).basis);
        difference.ignored_because = Some(reason);
        return difference;
    }
    // No edit accepts an older default version of a template, since the latest one would then differ.
    let is_own_drift = declaration.kind == target.kind && mismatch.kind == FindingKind::Drift && !mismatch.inherited;
    if is_own_drift && (origin.is_some() || *mismatch.expected == Value::None) {
        difference.accept = difference.spelling.as_deref().map(|spelling| accepting_edit(spelling, mismatch));
    }
    if is_withdrawn(declaration) {
        difference.basis.tool =
            Some(format!("{} takes it away, since the code no longer has it", declaration.at.format.tool()));
        difference.accept = Some(format!("put {} back in the code", declaration.at.address));
    } else if declaration.policy.contributes && *mismatch.live == Value::None && difference.accept.is_some() {
        difference.accept = Some(format!("remove {}", declaration.at.address));
    } else if let Some(edit) = &mut difference.accept {
        if let Some(nearest) = difference.supplied_by.first() {
            *edit += &format!(", through {nearest}");
        }
        if declaration.policy.shares_block_with > 0 {
            let others = count(declaration.policy.shares_block_with, "other");
            *edit += &format!(", for this one alone: its block also makes {others}");
        }
    }
    difference
}

/// Why the declaration's tool accepts the live value, if it does.
fn why_ignored(declaration: &Declaration, mismatch: &Mismatch) -> Option<Arc<str>> {
    let origin = mismatch.asked_by.and_then(|entry| entry.origin.as_ref());
    if origin.and_then(|origin| origin.provenance.as_deref()) == Some(&Provenance::LeftOut) && !mismatch.inherited {
        return Some(
            format!("the code leaves it out, so {} accepts what is live", declaration.at.format.tool()).into(),
        );
    }
    if declaration.policy.ignored.is_empty() {
        return None;
    }
    let declared_path = mismatch.asked_by.map_or(mismatch.path, |entry| &entry.path);
    let spelt = declared_path.spelt(&written_as(declaration, mismatch)?.path);
    let ignored = declaration.policy.ignored.iter().find(|ignored| ignored.extent.covers(declared_path, &spelt))?;
    Some(ignored.reason.clone())
}

fn on_apply(target: &Target, declaration: &Declaration, mismatch: &Mismatch, remedy: Action) -> OnApply {
    let format = declaration.at.format;
    if let Some(reason) = &declaration.policy.frozen {
        return OnApply { action: Action::Ignore, basis: format!("{} applies nothing: {reason}", format.tool()) };
    }
    let on_apply = format.definition().on_apply(target, declaration, mismatch, remedy);
    match &declaration.policy.protected_by {
        Some(protection) if on_apply.action == Action::Replace => OnApply::prevented(format.tool(), protection),
        _ => on_apply,
    }
}

/// The field as the declaration writes it, with its list keys.
fn spelling(declaration: &Declaration, mismatch: &Mismatch) -> Option<String> {
    let is_in_record = mismatch.path.field.table().list().is_some();
    if is_in_record && !mismatch.inherited {
        return Some(mismatch.path.to_string());
    }
    let declared_path = mismatch.asked_by.map_or(mismatch.path, |entry| &entry.path);
    Some(declared_path.spelt(&written_as(declaration, mismatch)?.path))
}

fn accepting_edit(spelling: &str, mismatch: &Mismatch) -> String {
    match (mismatch.live, mismatch.path.field.kind) {
        (Value::None, _) => format!("remove {spelling}"),
        (_, Kind::UserData) => format!("copy the live user data into {spelling}"),
        (live, Kind::Profile) if spelling.to_lowercase().ends_with(".arn") => {
            format!("set {spelling} to the ARN of {}", live.shown())
        }
        (live, _) => format!("set {spelling} to {}", live.shown()),
    }
}

/// Adds what is lost to each way of clearing a difference that does away with the resource.
pub fn name_loss(difference: &mut Difference, target: &Target) {
    if difference.replacement() == Replacement::None {
        return;
    }
    let lost = target.rules.lost_when_replaced(target.live);
    let runs_machines = target.kind == ResourceKind::Instance || target.kind.has_members();
    difference.destroys = (runs_machines || lost.is_some()) && is_replaced_at_next_apply(difference, target);

    let Some(lost) = lost else { return };
    if difference.is_removal() && difference.on_apply == Some(Action::Replace) {
        difference.basis.cloud += &format!(". That loses {lost}");
    } else if difference.remedy == Some(Action::Replace) {
        difference.basis.cloud += &format!(". Replacing it loses {lost}");
    }
    if matches!(difference.on_apply, Some(Action::Replace | Action::MayReplace))
        && let Some(tool) = &mut difference.basis.tool
    {
        *tool += &format!(". That loses {lost}");
    }
}

/// A tool that only applies what changed in a declaration leaves alone what was changed by hand, such as a volume that
/// was grown. A field that cannot be changed by hand must have changed in the declaration.
fn is_replaced_at_next_apply(difference: &Difference, target: &Target) -> bool {
    let replaces = |action| matches!(action, Action::Replace | Action::Reimage);
    let Some(declaration) = target.declaration else { return false };
    let is_fixed_at_creation = difference.field.path().is_some_and(|path| replaces(path.field.remedy));
    difference.on_apply.is_some_and(replaces)
        && (difference.is_removal() || is_fixed_at_creation || declaration.at.format.definition().undoes_drift())
}
