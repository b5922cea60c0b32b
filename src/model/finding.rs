//! The results of a comparison. These types are the JSON report's, and are stored as such.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Action, Declared, FindingKind, OwnerKind, Path, Replacement, ResourceKind, Rollout, Scope, Status, Str, Time,
    some_of,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Resource {
    pub kind: ResourceKind,
    /// `None` when unbound.
    pub id: Option<Str>,
    #[serde(flatten)]
    pub scope: Scope,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<Str>,
}

/// The group, controller, fleet, stack or source that answers for a resource.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Owner {
    #[serde(rename = "owner")]
    pub name: Str,
    #[serde(rename = "owner_kind")]
    pub kind: OwnerKind,
}

/// A resource as one declaration, or its owner, sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Subject {
    pub resource: Resource,
    pub declared: Option<Declared>,
    #[serde(flatten)]
    pub owner: Option<Owner>,
}

/// What tells one subject of a scope from another: never a file or a line.
pub type SubjectKey<'a> = (ResourceKind, Option<&'a str>, Option<(&'a str, &'a str)>);

impl Subject {
    pub fn key(&self) -> SubjectKey<'_> {
        let declared = self.declared.as_ref().map(|declared| (declared.source.as_str(), declared.address.as_str()));
        (self.resource.kind, self.resource.id.as_deref(), declared)
    }

    /// What its history and its page go by: its id, or for want of one a digest.
    pub fn handle(&self) -> Str {
        self.resource.id.clone().unwrap_or_else(|| self.digest(""))
    }

    /// Sorts declared resources as their files do, and the rest by owner.
    pub fn place(&self) -> impl Ord + '_ {
        let declared = self.declared.as_ref().map(|declared| (&declared.file, declared.line));
        (declared.is_none(), declared, &self.owner, self.key())
    }

    /// The same in every scan, on every machine.
    pub fn digest(&self, kind: &str) -> Str {
        let (resource_kind, id, declared) = self.key();
        let ((source, address), scope) = (declared.unwrap_or_default(), &self.resource.scope);
        let mut hasher = blake3::Hasher::new();
        for part in [
            scope.provider.as_str(),
            &scope.account,
            &scope.region,
            resource_kind.as_str(),
            id.unwrap_or(""),
            kind,
            source,
            address,
        ] {
            hasher.update(part.as_bytes()).update(&[0]);
        }
        hasher.finalize().to_hex()[..16].into()
    }
}

/// Starts the note on a resource that several declare.
pub const CONFLICT: &str = "conflict:";

/// One line of the report's `resources`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Checked {
    #[serde(flatten)]
    pub subject: Subject,
    pub status: Status,
    pub unverified: Vec<Unverified>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Of a launch template or its version: the groups and fleets that launch from the template.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub launched_by: Vec<Str>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Unverified {
    pub field: String,
    pub reason: Arc<str>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Finding {
    pub id: Str,
    pub kind: FindingKind,
    #[serde(flatten)]
    pub subject: Subject,
    pub replacement: Replacement,
    pub message: String,
    pub since: Time,
    /// The last scan could not see some or all of it, so it stands as it was.
    pub stale: bool,
    pub differences: Vec<Difference>,
    /// The instances that an unbound declaration could mean.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lineage: Option<Lineage>,
    /// The live resource's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tags: BTreeMap<Str, Str>,
    /// Its declaration's, where the live resource lacks them or has other values.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub declared_tags: BTreeMap<Str, Str>,
    /// Under `ignored`: the reasons that the rules give.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// Which version of a template an instance came from, and which its owner launches today.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Lineage {
    pub template_id: Str,
    pub template_name: Option<Str>,
    pub current_version: u64,
    pub launched_template_id: Option<Str>,
    pub launched_version: Option<u64>,
    pub rollout: Option<Rollout>,
    /// The least disruptive AWS CLI command that clears the finding. fleetdrift never runs it.
    pub command: Option<String>,
    /// What to know before running the command; or, where there is none, what to do instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

/// Of a `spec_change`, `expected` is the rule as it was and `live` the rule as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Difference {
    pub field: String,
    pub expected: serde_json::Value,
    pub live: serde_json::Value,
    pub remedy: Option<Action>,
    pub on_apply: Option<Action>,
    pub basis: String,
    pub line: Option<u32>,
    /// The field as its declaration writes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spelling: Option<String>,
    /// The edit to the declaration that would accept the live value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accept: Option<String>,
    /// When the live value was read, if that was before this scan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen_at: Option<Time>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
    /// For a `spec_change`: the rule got stricter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub breaking: Option<bool>,
    /// The field, for what works on a fresh finding. One that was read from the database has none.
    #[serde(skip)]
    pub path: Option<Path>,
    /// Expected and live user data, for `--show-user-data` alone.
    #[serde(skip)]
    pub texts: Option<(String, String)>,
}

impl Finding {
    pub fn new(kind: FindingKind, subject: Subject, message: String, since: Time) -> Self {
        Self {
            id: subject.digest(kind.as_str()),
            kind,
            subject,
            replacement: Replacement::None,
            message,
            since,
            stale: false,
            differences: Vec::new(),
            candidates: Vec::new(),
            lineage: None,
            tags: BTreeMap::new(),
            declared_tags: BTreeMap::new(),
            reason: None,
        }
    }

    /// Whether someone's call must have brought it about.
    pub fn has_a_cause(&self) -> bool {
        matches!(self.kind, FindingKind::Drift | FindingKind::Missing)
    }

    /// Lower is worse: what is gone, then what needs replacing, then the rest by kind.
    pub fn rank(&self) -> (bool, Replacement, FindingKind) {
        (self.kind != FindingKind::Missing, self.replacement, self.kind)
    }

    /// Sets the differences, and the replacement and message that follow from them.
    pub fn set_differences(&mut self, mut differences: Vec<Difference>) {
        differences.sort_by(|a, b| (a.replacement(), &a.field).cmp(&(b.replacement(), &b.field)));
        let names = some_of(differences.iter().map(|difference| &difference.field), 4);
        self.message = match (self.kind, &self.subject.declared) {
            (FindingKind::SpecChange, _) => format!("the specification changed for {names}"),
            (FindingKind::Outdated, _) => format!("what would be launched today differs in {names}"),
            (_, Some(_)) => format!("differs from its declaration in {names}"),
            (_, None) => format!("changed after launch in {names}"),
        };
        if self.kind != FindingKind::SpecChange {
            self.replacement = differences.first().map_or(Replacement::None, Difference::replacement);
        }
        self.stale = differences.iter().any(|difference| difference.stale);
        self.differences = differences;
    }
}

impl Difference {
    pub fn replacement(&self) -> Replacement {
        match (self.remedy, self.on_apply) {
            (Some(Action::Replace | Action::Reimage), _) => Replacement::Required,
            (_, Some(Action::Replace | Action::Reimage)) => Replacement::ByTool,
            (_, Some(Action::MayReplace)) => Replacement::Possible,
            _ => Replacement::None,
        }
    }

    /// The field's name without its list keys.
    pub fn unkeyed(&self) -> String {
        // A tag's key can hold brackets, and is always last.
        let (path, tag) = self.field.split_once("Tags[").map_or((self.field.as_str(), ""), |(path, _)| (path, "Tags"));
        path.split('[').map(|piece| piece.rsplit(']').next().unwrap_or(piece)).chain([tag]).collect()
    }
}

/// Why a per-instance attribute is unverified when the scan's budget of calls ran out.
pub const OVER_BUDGET: &str =
    "not read: it takes a call of its own, and the scan's budget for those is spent; --deep reads them all";
