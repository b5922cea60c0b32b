//! What one scan saw of one scope, and what it did not see.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use compact_str::format_compact;
use serde::{Deserialize, Serialize};

use super::{Call, FieldId, Fields, ResourceKind, Scope, Stack, Str, Time, Value};
use crate::kinds::template;

#[derive(Clone, Debug)]
pub struct Estate {
    pub scope: Scope,
    resources: [BTreeMap<Str, Fields>; ResourceKind::ALL.len()],
    /// Why each call's answer is not here, or not all here. A listing that has no entry is complete.
    pub unseen: BTreeMap<Call, Arc<str>>,
    /// Recordings: there is no one to ask again, so what a listing lacks is gone.
    pub recorded: bool,
    /// What was asked for after the listings, and answered.
    pub answered: BTreeSet<Need>,
    /// SSM parameters and KMS aliases, by name. One that cannot be resolved is unknown, with the reason.
    pub resolved: HashMap<Str, Value>,
    /// By group name.
    pub rollouts: HashMap<Str, Rollout>,
    /// By name. Read only when some template needs them.
    pub stacks: BTreeMap<Str, Stack>,
    /// The last snapshots of instances that are gone.
    pub former: HashMap<Str, Fields>,
    pub exports: HashMap<Str, Str>,
    /// When each per-instance attribute that an earlier scan read was seen.
    pub seen_at: HashMap<(Str, FieldId), Time>,
}

/// Something that the listings do not give and a comparison wants.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Stacks,
    StackResources(Str),
    StackTemplate(Str),
    Exports,
    /// A second look for a resource that its listing lacked, by id or name.
    Again(ResourceKind, Str),
    /// A second look for an instance with this `Name` tag.
    Named(Str),
    /// One version of a template.
    Version(Str, u64),
    /// Every version of a template, as of now.
    History(Str),
    Parameter(Str),
    Alias(Str),
    /// What a call that takes many ids says of this instance.
    Batch(Call, Str),
    /// An instance that is gone, as the store last saw it.
    Snapshot(Str),
    /// Whether a group is refreshing its instances. The likelier ones sort first.
    Rollout {
        settled: bool,
        group: Str,
    },
    Attribute(Str, FieldId),
}

/// An instance refresh that is under way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Rollout {
    pub status: Str,
    pub percent: Option<u64>,
    /// What the group will launch from when it has succeeded, if that is to change.
    #[serde(skip)]
    pub desired: Fields,
}

pub const DEFAULT_ALIAS: &str = "$Default";
pub const LATEST_ALIAS: &str = "$Latest";

pub fn version_id(template: &str, number: u64) -> Str {
    format_compact!("{template}:{number}")
}

/// The template and number of a version's id.
pub fn split_version_id(id: &str) -> Option<(&str, u64)> {
    id.rsplit_once(':').and_then(|(template, number)| Some((template, number.parse().ok()?)))
}

impl ResourceKind {
    pub fn listing(self) -> Call {
        match self {
            Self::Instance => Call::Instances,
            Self::Template => Call::Templates,
            Self::Version => Call::Versions,
            Self::Fleet => Call::Fleets,
            Self::Group => Call::Groups,
            Self::InstanceGroup => Call::Stacks,
        }
    }
}

impl Estate {
    pub fn new(scope: Scope) -> Self {
        Self {
            scope,
            resources: Default::default(),
            unseen: BTreeMap::new(),
            recorded: false,
            answered: BTreeSet::new(),
            resolved: HashMap::new(),
            rollouts: HashMap::new(),
            stacks: BTreeMap::new(),
            former: HashMap::new(),
            exports: HashMap::new(),
            seen_at: HashMap::new(),
        }
    }

    pub fn all(&self, kind: ResourceKind) -> &BTreeMap<Str, Fields> {
        &self.resources[kind as usize]
    }

    pub fn all_mut(&mut self, kind: ResourceKind) -> &mut BTreeMap<Str, Fields> {
        &mut self.resources[kind as usize]
    }

    pub fn get(&self, kind: ResourceKind, id: &str) -> Option<&Fields> {
        self.all(kind).get(id)
    }

    /// Why the listing of this kind cannot be relied on.
    pub fn unlisted(&self, kind: ResourceKind) -> Option<&Arc<str>> {
        self.unseen.get(&kind.listing())
    }

    /// The versions of a template that are known to exist, oldest first.
    pub fn versions(&self, template: &str) -> Vec<(u64, &Fields)> {
        let range =
            self.all(ResourceKind::Version).range(format_compact!("{template}:")..format_compact!("{template};"));
        let existing = range.filter(|(_, fields)| !fields.is_true(template::DELETED));
        let mut versions: Vec<_> =
            existing.filter_map(|(id, fields)| Some((split_version_id(id)?.1, fields))).collect();
        versions.sort_by_key(|(number, _)| *number);
        versions
    }
}
