//! What Terraform's AWS provider does when a field changes.

use super::{Release, action_in_release};
use crate::compare::{Applies, Mismatch, OnApply, Target, written_as};
use crate::model::{Action, Declaration, FieldId, FindingKind, Kind, ROLLS_MEMBERS, ResourceKind, Value};

const PROVIDER: &str = "Terraform AWS provider";
/// The version whose rules serve where no lock file names one.
const NEWEST: &str = "6";

impl Applies for super::Terraform {
    fn on_apply(&self, target: &Target, declaration: &Declaration, mismatch: &Mismatch, remedy: Action) -> OnApply {
        let version = declaration.policy.tool_version.as_deref().unwrap_or(NEWEST);
        OnApply::by(&format!("{PROVIDER} {version}"), action(target, declaration, mismatch, remedy))
    }

    fn undoes_drift(&self) -> bool {
        true
    }

    fn may_be_misread(&self, declaration: &Declaration, mismatch: &Mismatch) -> Option<&'static str> {
        let is_further_tag = mismatch.path.field.kind == Kind::Tag && *mismatch.expected == Value::None;
        (is_further_tag && declaration.policy.ignores_unknown_tags)
            .then_some("the provider's ignore_tags could not be worked out, and may cover it")
    }

    /// It sends `false` and 0 for what it leaves unset, and cannot hold a block that counts only by being there.
    fn sends_for_unset(&self, field: FieldId, live: &Value) -> bool {
        !field.literal && (field.kind == Kind::Marker || matches!(live, Value::Flag(false) | Value::Number(0.0)))
    }
}

fn action(target: &Target, declaration: &Declaration, mismatch: &Mismatch, remedy: Action) -> Action {
    if target.kind == ResourceKind::Version {
        return Action::Ignore;
    }
    if target.rules.forces_replacement(target, mismatch) {
        return Action::Replace;
    }
    let Some(spelling) = written_as(declaration, mismatch) else { return remedy };
    let Some(in_newest) = spelling.on_apply else { return remedy };
    let release = declaration.policy.tool_version.as_deref().and_then(Release::parse);
    let action = action_in_release(&declaration.type_name, &spelling.path, in_newest, release);
    if action == Action::Refuse && in_newest == Action::Restart && target.rules.is_stopped(target.live) {
        return Action::InPlace;
    }
    let tries_to_update =
        matches!(action, Action::InPlace | Action::Restart) && !mismatch.path.field.has(ROLLS_MEMBERS);
    if tries_to_update && remedy == Action::Replace && mismatch.kind == FindingKind::Drift {
        // EC2 turns the update down.
        return Action::Refuse;
    }
    action
}
