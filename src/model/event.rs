//! What happened to a resource, and who may have done it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Fields, Finding, Resolution, Resource, Time, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
// Generated API clients know it by this name.
#[schemars(rename = "Happening")]
pub enum EventKind {
    /// It was there at the oldest scan of its scope that is kept.
    FirstSeen,
    Appeared,
    Changed,
    Gone,
    Opened,
    /// An open finding now has other fields, or another `replacement`.
    Revised,
    Resolved,
}

impl EventKind {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::FirstSeen => "first seen",
            Self::Appeared => "appeared",
            Self::Changed => "changed",
            Self::Gone => "gone",
            Self::Opened => "opened",
            Self::Revised => "revised",
            Self::Resolved => "resolved",
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Event {
    /// The end of the scan that saw it.
    pub at: Time,
    pub event: EventKind,
    pub resource: Resource,
    pub changes: Vec<FieldChange>,
    /// As it was when it opened, or was revised.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finding: Option<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolution: Option<Resolution>,
    pub causes: Vec<Cause>,
}

#[derive(Serialize, JsonSchema)]
pub struct FieldChange {
    pub field: String,
    pub from: serde_json::Value,
    pub to: serde_json::Value,
}

/// A call in CloudTrail that could explain a finding.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cause {
    pub at: Time,
    pub who: String,
    pub call: String,
    /// The caller's address, or the service that called for it.
    pub from: Option<String>,
}

impl Event {
    pub fn new(at: Time, event: EventKind, resource: Resource) -> Self {
        Self { at, event, resource, changes: Vec::new(), finding: None, resolution: None, causes: Vec::new() }
    }
}

impl FieldChange {
    /// A field that only one of the snapshots had read is no change.
    pub fn between(from: &Fields, to: &Fields) -> Vec<Self> {
        let change = |path: &super::Path| {
            let (old, new) = (from.at(path), to.at(path));
            let is_own_call = path.field.seen.call().is_some_and(|call| call.is_per_resource());
            let is_unread =
                |value: Option<&Value>| value.map_or(is_own_call, |value| matches!(value, Value::Unknown(_)));
            let shown = |value: Option<&Value>| value.map(Value::shown).unwrap_or_default();
            (old != new && !is_unread(old) && !is_unread(new)).then(|| Self {
                field: path.to_string(),
                from: shown(old),
                to: shown(new),
            })
        };
        let paths = from.entries().iter().chain(to.entries()).map(|entry| &entry.path);
        paths.collect::<std::collections::BTreeSet<_>>().into_iter().filter_map(change).collect()
    }
}

impl std::fmt::Display for Cause {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} called {} at {}", self.who, self.call, self.at.format("%F %T UTC"))?;
        self.from.iter().try_for_each(|from| write!(formatter, " from {from}"))
    }
}
