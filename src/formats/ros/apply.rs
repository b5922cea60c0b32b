//! What ROS does when a field changes. It never replaces a resource: an update is allowed or it is not.

use crate::compare::{Applies, BY_UPDATE_POLICY, Mismatch, OnApply, Target, usual_spelling};
use crate::model::{Action, Declaration, FieldId, FindingKind, has_members};
use crate::spec::Update;

const TOOL: &str = "ROS";

/// Whether ROS can update a property.
struct UpdateRule {
    is_allowed: bool,
    /// Of the specification that says so.
    version: String,
}

impl UpdateRule {
    fn of(target: &Target, declaration: &Declaration, field: FieldId) -> Self {
        // A part of a record is updated with the list that holds it.
        let field = field.table().list().unwrap_or(field);
        let path = usual_spelling(declaration, field).map(|spelling| spelling.path).unwrap_or_default();
        let property = path.split(['.', '[']).next().unwrap_or_default();
        let (update, version) = target.context.catalog.update(&declaration.type_name, property);
        let is_allowed_by_policy = declaration.policy.updates_all_members && field.has(BY_UPDATE_POLICY);
        Self { is_allowed: update != Update::NotAllowed || is_allowed_by_policy, version }
    }
}

impl Applies for super::Ros {
    fn on_apply(&self, target: &Target, declaration: &Declaration, mismatch: &Mismatch, remedy: Action) -> OnApply {
        if mismatch.inherited {
            return OnApply::by(TOOL, Action::Ignore).because("it is taken from the source or template only at launch");
        }
        let UpdateRule { is_allowed, version } = UpdateRule::of(target, declaration, mismatch.path.field);
        if !is_allowed {
            return OnApply::by(TOOL, Action::Refuse).because(&format!("no update is allowed in {version}"));
        }
        if mismatch.kind == FindingKind::Outdated {
            let rule = format!("an update reaches only new members; it is allowed in {version}");
            return OnApply::by(TOOL, Action::Ignore).because(&rule);
        }
        OnApply::by(TOOL, remedy).because(&format!("an update is allowed in {version}"))
    }

    fn reaches_only_new_members(&self, target: &Target, declaration: &Declaration, field: FieldId) -> bool {
        if !has_members(&declaration.type_name) {
            return false;
        }
        let spares_present_members = if field.has(BY_UPDATE_POLICY) {
            !declaration.policy.updates_all_members
        } else {
            usual_spelling(declaration, field).is_some_and(|spelling| spelling.on_apply == Some(Action::Ignore))
        };
        spares_present_members && UpdateRule::of(target, declaration, field).is_allowed
    }
}
