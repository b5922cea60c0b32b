//! What happened to a resource, and who may have done it.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Difference, Entry, Fields, Finding, Path, Resolution, Resource, Time, Value, some_of};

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
    /// For filters: the tags that the resource had before and after, in an event that has no finding.
    #[serde(skip)]
    pub tags: Vec<Arc<Entry>>,
}

#[derive(Serialize, JsonSchema)]
pub struct FieldChange {
    pub field: String,
    pub from: serde_json::Value,
    pub to: serde_json::Value,
}

/// A call in CloudTrail that explains a finding, or some of its differences.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cause {
    pub at: Time,
    pub who: String,
    pub call: String,
    /// The caller's address, or the service that called for it.
    pub from: Option<String>,
    /// The fields that it set. Empty for a call that launched or removed the resource.
    #[serde(default)]
    pub fields: Vec<String>,
    /// The end of the scan that first saw what it did. What a release before 0.5.0 stored lacks it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen_at: Option<Time>,
}

impl Cause {
    pub fn is_same_call(&self, other: &Self) -> bool {
        self.at == other.at && self.who == other.who && self.call == other.call
    }

    /// The cause, for only those fields that have kept the value that it gave them. `None` if none has.
    pub fn as_it_explains(&self, finding: &Finding) -> Option<Self> {
        let mut cause = self.clone();
        cause.fields.retain(|field| {
            let is_as_it_was_set =
                |one: &Difference| *one.field == **field && one.changed_at.or(one.since) <= self.seen_at;
            finding.differences.iter().any(is_as_it_was_set)
        });
        if cause.fields.is_empty() && !self.fields.is_empty() { None } else { Some(cause) }
    }
}

impl Event {
    pub fn new(at: Time, event: EventKind, resource: Resource) -> Self {
        Self {
            at,
            event,
            resource,
            changes: Vec::new(),
            finding: None,
            resolution: None,
            causes: Vec::new(),
            tags: Vec::new(),
        }
    }
}

impl FieldChange {
    /// A field that only one of the snapshots had read is no change.
    pub fn between(from: &Fields, to: &Fields) -> Vec<Self> {
        let paths: BTreeSet<&Path> = from.entries().iter().chain(to.entries()).map(|entry| &entry.path).collect();
        let mut changes = Vec::new();
        for path in paths {
            let old = from.at(path);
            let new = to.at(path);
            if old != new && was_read(path, old) && was_read(path, new) {
                changes.push(Self {
                    field: path.to_string(),
                    from: old.map(Value::shown).unwrap_or_default(),
                    to: new.map(Value::shown).unwrap_or_default(),
                });
            }
        }
        changes
    }
}

fn was_read(path: &Path, value: Option<&Value>) -> bool {
    match value {
        Some(value) => !matches!(value, Value::Unknown(_)),
        // A field that takes a call of its own is absent from the snapshots of scans that did not make the call.
        None => !path.field.seen.call().is_some_and(|call| call.is_per_resource()),
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} called {} at {}", self.who, self.call, self.at.format("%F %T UTC"))?;
        if let Some(from) = &self.from {
            write!(formatter, " from {from}")?;
        }
        if !self.fields.is_empty() {
            write!(formatter, ", for {}", some_of(&self.fields, 4))?;
        }
        Ok(())
    }
}
