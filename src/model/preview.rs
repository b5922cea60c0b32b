//! What a proposed change would do to each resource. These types are those of `preview`'s JSON.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value as Json;

use super::{Declared, Difference, HIDDEN, Problems, Str, Subject, Value, words};

/// What reports show for a value that only the apply will tell.
pub const NOT_KNOWN: &str = "(not known)";

words! {
    /// Most disruptive first.
    Effect {
        Destroy = "destroy",
        Replace = "replace",
        /// Whether it is replaced or destroyed cannot be known before the apply.
        MayReplace = "may_replace",
        /// A member that its group or node group will replace.
        Roll = "roll",
        /// A member that will keep running, behind what would now be launched.
        LeaveOutdated = "leave_outdated",
        Restart = "restart",
        Update = "update",
        Create = "create",
        /// The tool ignores or refuses the edit.
        NoEffect = "no_effect",
    }
}

impl Effect {
    /// Whether the resource that is there now goes, or may go.
    pub fn removes(self) -> bool {
        self <= Self::Roll
    }
}

#[derive(Default)]
pub struct Preview {
    /// One for each resource, most disruptive first.
    pub changes: Vec<Change>,
    pub problems: Problems,
}

#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct Change {
    #[serde(flatten)]
    pub subject: Subject,
    pub effect: Effect,
    /// Why it has this effect.
    pub basis: String,
    /// Someone has changed the resource by hand.
    pub already_drifted: bool,
    pub fields: Vec<ChangedField>,
    /// What would go with it: volumes by id, addresses, and instance store.
    pub loses: Vec<Str>,
    /// What would fail the apply, and what else it would undo.
    pub warnings: Vec<String>,
    /// For a member: the declaration whose change reaches it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caused_by: Option<Declared>,
}

#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct ChangedField {
    pub field: String,
    pub from: Json,
    pub to: Json,
    pub line: Option<u32>,
    /// The file that `line` is in, if that is not its declaration's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<Arc<str>>,
}

impl Change {
    pub fn new(subject: Subject, effect: Effect, basis: String) -> Self {
        Self {
            subject,
            effect,
            basis,
            already_drifted: false,
            fields: Vec::new(),
            loses: Vec::new(),
            warnings: Vec::new(),
            caused_by: None,
        }
    }

    /// The declaration to point at: its own, or the one whose change reaches it.
    pub fn declared(&self) -> Option<&Declared> {
        self.subject.declared.as_ref().or(self.caused_by.as_ref())
    }

    /// Takes in a milder change to the same resource.
    fn absorb(&mut self, mut milder: Self) {
        self.already_drifted |= milder.already_drifted;
        self.warnings.append(&mut milder.warnings);
        if self.effect == Effect::Destroy {
            return;
        }
        let file = milder.declared().map(|declared| declared.file.clone());
        let is_in_same_file = file.as_ref() == self.declared().map(|declared| &declared.file);
        for mut field in milder.fields {
            if !is_in_same_file && field.line.is_some() && field.file.is_none() {
                field.file = file.clone();
            }
            self.fields.push(field);
        }
    }
}

impl ChangedField {
    pub fn new(field: &str, from: Json, to: Json) -> Self {
        Self { field: field.into(), from, to, line: None, file: None }
    }

    /// From the live value to the expected one. Where either is made from a secret, the other may hold it too.
    pub fn of(difference: &Difference) -> Self {
        let from = difference.live.value();
        let to = difference.expected.value();
        let shown = |value: &Value| match value {
            Value::None => Json::Null,
            _ if from.has_secret() || to.has_secret() => HIDDEN.into(),
            Value::Unknown(_) => NOT_KNOWN.into(),
            _ => value.shown(),
        };
        Self {
            field: difference.field.to_string(),
            from: shown(from),
            to: shown(to),
            line: difference.line,
            file: difference.file.clone(),
        }
    }
}

impl Preview {
    /// Several declarations can change one resource, as a security group's standalone rules do. It then has the most
    /// disruptive of their effects, and the fields of them all.
    pub fn new(mut all: Vec<Change>, mut problems: Problems) -> Self {
        all.sort_by_key(|change| change.effect);
        let mut changes: Vec<Change> = Vec::with_capacity(all.len());
        let mut positions = HashMap::new();
        for change in all {
            let resource = &change.subject.resource;
            let Some(id) = &resource.id else {
                changes.push(change);
                continue;
            };
            match positions.entry((resource.scope.clone(), resource.kind, id.clone())) {
                Entry::Occupied(position) => Change::absorb(&mut changes[*position.get()], change),
                Entry::Vacant(position) => {
                    position.insert(changes.len());
                    changes.push(change);
                }
            }
        }
        changes.sort_by(|a, b| (a.effect, a.subject.place()).cmp(&(b.effect, b.subject.place())));
        problems.sort();
        Self { changes, problems }
    }

    pub fn count(&self, effect: Effect) -> usize {
        self.changes.iter().filter(|change| change.effect == effect).count()
    }
}
