//! What comparing needs to know of a format: what its tool does when it applies a declaration.

use std::sync::Arc;

use super::{Mismatch, Target};
use crate::kinds::template;
use crate::model::{Action, Column, Declaration, FieldId, Position, ResourceKind, Spelling, Value};

/// A change to the field reaches a group's present members only if the declaration's update policy says so.
pub const BY_UPDATE_POLICY: Column = Column("by update policy");

pub trait Applies {
    /// What the tool would do if this field were changed through it. `remedy` is what the cloud needs for the change.
    fn on_apply(&self, target: &Target, declaration: &Declaration, mismatch: &Mismatch, remedy: Action) -> OnApply;

    /// Whether an apply reads the live resource, and so acts also on what was changed by hand.
    fn undoes_drift(&self) -> bool {
        false
    }

    /// Why a difference may come from how the declaration was read, and not from the cloud.
    fn may_be_misread(&self, _declaration: &Declaration, _mismatch: &Mismatch) -> Option<&'static str> {
        None
    }

    /// Whether a change to a launch template's declaration adds a version, so that the latest one is the declared one.
    fn adds_template_versions(&self) -> bool {
        true
    }

    /// Whether the tool sends this value for a field of template data that the declaration leaves out.
    fn sends_for_unset(&self, _field: FieldId, _live: &Value) -> bool {
        false
    }

    /// Whether a change to this field reaches a group's new members only.
    fn reaches_only_new_members(&self, _target: &Target, _declaration: &Declaration, _field: FieldId) -> bool {
        false
    }

    /// Whether the tool takes a value away when the declaration no longer has it.
    fn clears_when_dropped(&self, _declaration: &Declaration, _field: FieldId) -> bool {
        true
    }

    /// For a format whose instances can be bound by their `Name` tag.
    fn name_tag_binding(&self) -> Option<NameTagBinding> {
        None
    }
}

pub struct NameTagBinding {
    /// A tag in which the tool records which of its objects made an instance.
    pub owner_tag: &'static str,
    /// How to bind by id instead.
    pub hint: &'static str,
}

pub struct OnApply {
    pub action: Action,
    /// The tool, what it does, and the rule that says so.
    pub basis: String,
}

impl OnApply {
    pub fn by(tool: &str, action: Action) -> Self {
        let does = match action {
            Action::InPlace => "applies it in place",
            Action::Restart => "stops and starts the instance for it",
            Action::NewVersion => "adds a version for it",
            Action::Reimage => "wipes the system disk for it",
            Action::Replace => "replaces the resource for it",
            Action::MayReplace => "may replace the resource for it",
            Action::Ignore => "never applies it",
            Action::Refuse => "cannot apply it",
        };
        Self { action, basis: format!("{tool} {does}") }
    }

    /// The tool would have to destroy the resource, and its declaration forbids that.
    pub fn prevented(tool: &str, protection: &str) -> Self {
        Self::by(tool, Action::Refuse).because(&format!("it would destroy the resource, which {protection} forbids"))
    }

    pub fn because(self, rule: &str) -> Self {
        Self { basis: format!("{}: {rule}", self.basis), ..self }
    }
}

/// How the declaration writes the field that differs, or would write it.
pub fn written_as(declaration: &Declaration, mismatch: &Mismatch) -> Option<Arc<Spelling>> {
    match mismatch.asked_by.and_then(|entry| entry.origin.as_ref()) {
        Some(origin) => Some(origin.spelling.clone()),
        None => usual_spelling(declaration, mismatch.path.field).map(Arc::new),
    }
}

/// The first of the ways in which this declaration could write a field.
pub fn usual_spelling(declaration: &Declaration, field: FieldId) -> Option<Spelling> {
    let is_template = matches!(declaration.kind, ResourceKind::Template | ResourceKind::Version);
    let in_data = is_template && field.table() != template::TABLE;
    let position = if in_data { Position::TemplateData } else { Position::Resource };
    field.spellings(declaration.at.format, position).into_iter().next()
}
