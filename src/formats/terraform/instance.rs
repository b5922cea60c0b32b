//! One instance of a managed resource, as a state or a plan has it. Its attributes stay unparsed until wanted.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Type;
use super::code::InCode;
use super::overlay::{self, Merged};
use super::provider::ProviderSettings;
use crate::document::{Data, Node, Str};
use crate::model::{Removal, some_of};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// What was last seen.
    State,
    /// What is wanted.
    Planned,
    /// In a plan's prior state only.
    Unplanned,
    /// In the code only.
    Absent,
}

pub struct Instance<'a> {
    pub type_name: Str,
    pub address: Str,
    pub role: Role,
    pub line: u32,
    pub is_tainted: bool,
    pub values: Option<&'a RawValue>,
    pub change: PlannedChange<'a>,
    pub sensitive: Option<&'a RawValue>,
    /// The key of its provider's configuration, such as `aws.west`.
    pub provider: Str,
    /// What a plan has of that configuration.
    pub planned_provider: Option<Arc<ProviderSettings>>,
    pub in_code: Option<InCode>,
}

#[derive(Clone, Copy, Default, Deserialize)]
pub struct PlannedChange<'a> {
    #[serde(borrow)]
    pub before: Option<&'a RawValue>,
    after_unknown: Option<&'a RawValue>,
    actions: Option<&'a RawValue>,
    replace_paths: Option<&'a RawValue>,
}

fn tree(raw: Option<&RawValue>) -> Node {
    // The text is known to be JSON, so only its depth can fail.
    let too_deep = |_| Node::unknown(0, "it is nested more than 127 levels deep");
    raw.map(|raw| serde_json::from_str(raw.get()).unwrap_or_else(too_deep)).unwrap_or_default()
}

impl Instance<'_> {
    pub fn new(type_name: Str, address: Str, role: Role) -> Self {
        Self {
            type_name,
            address,
            role,
            line: 0,
            is_tainted: false,
            values: None,
            change: PlannedChange::default(),
            sensitive: None,
            provider: "aws".into(),
            planned_provider: None,
            in_code: None,
        }
    }

    /// As the state or the plan has them, whatever the code says.
    pub fn last_seen(&self) -> Node {
        let mut attributes = tree(self.values);
        mark_unknown(&mut attributes, &tree(self.change.after_unknown));
        super::sensitive::withhold(&mut attributes, &self.sensitive_marks());
        attributes
    }

    /// What is wanted of it.
    pub fn attributes(&self) -> Node {
        self.merge(self.last_seen()).attributes
    }

    /// Lays its code over the attributes that were last seen. A plan has done that already.
    pub fn merge(&self, attributes: Node) -> Merged {
        if let Some(in_code) = &self.in_code
            && let Some(written) = &in_code.written
            && matches!(self.role, Role::State | Role::Absent)
            && !matches!(attributes.data, Data::Unknown(_))
        {
            return overlay::merge(&attributes, in_code, written, Type::named(&self.type_name).map(|(_, named)| named));
        }
        Merged { attributes, left_out: Vec::new() }
    }

    pub fn provider_settings(&self) -> Option<&ProviderSettings> {
        self.in_code.as_ref().map(|in_code| &in_code.provider).or(self.planned_provider.as_ref()).map(Arc::as_ref)
    }

    /// Which of its attributes are sensitive.
    pub fn sensitive_marks(&self) -> Node {
        tree(self.sensitive)
    }

    /// Whether the next apply does away with it.
    pub fn removal(&self) -> Option<Removal> {
        if let Some(removal) = self.in_code.as_ref().and_then(|in_code| in_code.removal.clone()) {
            return Some(removal);
        }
        if self.role == Role::State && self.is_tainted {
            return Some(Removal::Replace { because: "it is tainted".into() });
        }
        let actions = tree(self.change.actions);
        let has = |action| actions.items().iter().any(|planned| planned.text() == Some(action));
        if !has("delete") {
            return None;
        }
        if !has("create") {
            return Some(Removal::Destroy);
        }
        let paths = tree(self.change.replace_paths);
        let causes = some_of(paths.items().iter().filter_map(|path| path.items().first()?.text()), 4);
        let because = if causes.is_empty() { "the plan says so".into() } else { format!("the plan changes {causes}") };
        Some(Removal::Replace { because })
    }

    /// In a plan, what it is now: one that is to be replaced has its id only here.
    pub fn before(&self) -> Node {
        tree(self.change.before)
    }
}

/// Marks what a plan cannot know until it is applied.
fn mark_unknown(values: &mut Node, marks: &Node) {
    if marks.flag() == Some(true) {
        *values = Node::unknown(0, "the plan does not know it until it is applied");
        return;
    }
    match (&mut values.data, &marks.data) {
        (Data::List(items), Data::List(marks)) => {
            for (item, mark) in items.iter_mut().zip(marks) {
                mark_unknown(item, mark);
            }
        }
        (Data::Map(_), Data::Map(marks)) => {
            for (key, mark) in marks {
                let mut value = values.take(key);
                mark_unknown(&mut value, mark);
                values.set(key, value);
            }
        }
        _ => {}
    }
}
