//! What one scan saw of one scope, and what it did not see.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use compact_str::format_compact;

use super::{
    Call, FieldId, Fields, Image, NodeClaims, Provider, Purpose, ResourceKind, Rollout, Scope, Stack, Str, Time, Value,
    WantedAttribute,
};
use crate::kinds::template;

#[derive(Clone, Debug)]
pub struct Estate {
    pub scope: Scope,
    resources: [BTreeMap<Str, Fields>; ResourceKind::ALL.len()],
    /// Why each call's answer is not here, or not all here. Each listing has an entry until it has been read whole.
    pub unseen: BTreeMap<Call, Arc<str>>,
    /// The calls among `unseen` that the policy denies or the recordings lack, and that a scan is whole without.
    pub forgone: BTreeSet<Call>,
    /// It was read from whole recordings. There is no one to ask again, so what a listing lacks is gone.
    pub recorded: bool,
    /// What was asked for after the listings, and answered.
    pub answered: BTreeSet<Need>,
    /// SSM parameters and KMS aliases, by name. One that does not exist has no value, and one that cannot be resolved
    /// is unknown, with the reason.
    pub resolved: HashMap<Str, Value>,
    /// Each group's newest instance refresh, unless it has succeeded, by the group's name.
    pub rollouts: HashMap<Str, Rollout>,
    /// By name, as launch template data. Only those that groups and their members name are asked for.
    pub launch_configurations: HashMap<Str, Fields>,
    /// Those among the recordings.
    pub node_claims: NodeClaims,
    /// By id. Only those that instances and launchers name are asked for.
    pub images: HashMap<Str, Image>,
    /// The ids or names that each call has shown to exist, where nothing more is wanted of them.
    pub existing: BTreeSet<(Call, Str)>,
    /// What is yet to happen to each instance, by its id.
    pub scheduled: HashMap<Str, Vec<ScheduledEvent>>,
    /// The stacks by name. They are read only when some template needs them.
    pub stacks: BTreeMap<Str, Stack>,
    /// Some stack has a group of instances whose members are not known.
    pub has_unread_members: bool,
    /// The last snapshots of instances that are gone.
    pub former: HashMap<Str, Fields>,
    pub exports: HashMap<Str, Str>,
    /// When each per-instance attribute that an earlier scan read was seen.
    pub seen_at: HashMap<(Str, FieldId), Time>,
}

/// Something that the listings do not give and a comparison wants.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// The listing of a kind that is listed only on demand. For any other kind, it asks for nothing.
    Listing(ResourceKind),
    Stacks,
    StackResources(Str),
    StackTemplate(Str),
    /// A stack's resources, and then its template if one of them has one of these types.
    StackWithTemplate(Str, &'static [&'static str]),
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
    /// What a call for [`Purpose::LookUp`] says of this id or name.
    LookUp(Call, Str),
    /// A second look for the same.
    LookUpAgain(Call, Str),
    /// The answer of a call for [`Purpose::LookUp`] that takes no ids.
    Whole(Call),
    /// An instance that is gone, as the store last saw it.
    Snapshot(Str),
    /// Whether a group is refreshing its instances. The likelier ones sort first.
    Rollout {
        /// No finding depends on the answer.
        is_hunch: bool,
        settled: bool,
        group: Str,
    },
    Attribute(Box<WantedAttribute>),
}

impl Need {
    /// An attribute of which nothing is known.
    pub fn attribute(instance: &Str, field: FieldId) -> Self {
        Self::Attribute(Box::new(WantedAttribute { instance: instance.clone(), field, known: None, statement: None }))
    }
}

/// A stop or retirement that the cloud has scheduled for an instance.
#[derive(Clone, Debug)]
pub struct ScheduledEvent {
    pub code: Str,
    pub description: Option<Str>,
    pub not_before: Option<Time>,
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
    /// The call that lists it. `None` if that cloud has no such kind.
    pub fn listing(self, provider: Provider) -> Option<Call> {
        self.in_cloud(provider).map(|kind| kind.listing())
    }
}

impl Estate {
    /// An estate of which no listing has been read.
    pub fn new(scope: Scope) -> Self {
        let mut unseen = BTreeMap::new();
        for call in scope.provider.calls() {
            if call.is_listing() {
                unseen.insert(*call, format!("{call} was not called").into());
            }
        }
        Self {
            scope,
            resources: Default::default(),
            unseen,
            forgone: BTreeSet::new(),
            recorded: false,
            answered: BTreeSet::new(),
            resolved: HashMap::new(),
            rollouts: HashMap::new(),
            launch_configurations: HashMap::new(),
            node_claims: NodeClaims::new(),
            images: HashMap::new(),
            existing: BTreeSet::new(),
            scheduled: HashMap::new(),
            has_unread_members: false,
            stacks: BTreeMap::new(),
            former: HashMap::new(),
            exports: HashMap::new(),
            seen_at: HashMap::new(),
        }
    }

    /// An estate for which no call can be made, for this reason.
    pub fn unreadable(scope: Scope, reason: &str) -> Self {
        let unseen = scope.provider.calls().iter().map(|call| (*call, reason.into())).collect();
        Self { unseen, ..Self::new(scope) }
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

    /// Why the listing of this kind cannot be relied on. A kind that this cloud lacks has nothing to list.
    pub fn unlisted(&self, kind: ResourceKind) -> Option<&Arc<str>> {
        self.unseen.get(&kind.listing(self.scope.provider)?)
    }

    /// Whether the scan goes without this kind's listing, so that its resources are not compared.
    pub fn is_forgone(&self, kind: ResourceKind) -> bool {
        kind.listing(self.scope.provider).is_some_and(|call| self.forgone.contains(&call))
    }

    /// Why the cloud's call for this purpose failed, or is not among the recordings.
    pub fn unanswered(&self, purpose: Purpose) -> Option<&Arc<str>> {
        self.unseen.get(&self.scope.provider.call_for(purpose)?)
    }

    /// Whether `call` has answered this need, and if not, why. Asks for it, unless the call has failed.
    pub fn require(&self, call: Call, need: Need, needs: &mut Vec<Need>) -> Result<(), Arc<str>> {
        if self.answered.contains(&need) {
            return Ok(());
        }
        if let Some(reason) = self.unseen.get(&call) {
            return Err(reason.clone());
        }
        if self.recorded {
            return Ok(());
        }
        needs.push(need);
        Err("it was not read".into())
    }

    /// Whether this field is read from a listing of parts, such as disks, that was not read whole.
    pub fn is_of_unread_parts(&self, field: FieldId) -> bool {
        field.seen.call().is_some_and(|call| call.purpose == Purpose::Parts && self.unseen.contains_key(&call))
    }

    /// Whether some listing of parts, such as disks, was not read whole.
    pub fn has_unread_parts(&self) -> bool {
        self.unseen.keys().any(|call| call.purpose == Purpose::Parts)
    }

    /// The versions of a template that are known to exist, oldest first.
    pub fn versions(&self, template: &str) -> Vec<(u64, &Fields)> {
        let mut versions = Vec::from_iter(self.unsorted_versions(template));
        versions.sort_by_key(|(number, _)| *number);
        versions
    }

    pub fn has_versions(&self, template: &str) -> bool {
        self.unsorted_versions(template).next().is_some()
    }

    fn unsorted_versions(&self, template: &str) -> impl Iterator<Item = (u64, &Fields)> + use<'_> {
        // `;` is the character after `:`, so these are all the ids that start with the template's.
        let ids = format_compact!("{template}:")..format_compact!("{template};");
        let existing = self.all(ResourceKind::Version).range(ids).filter(|(_, data)| !data.is_true(template::DELETED));
        existing.filter_map(|(id, data)| Some((split_version_id(id)?.1, data)))
    }
}
