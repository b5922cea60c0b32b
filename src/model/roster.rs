//! What an inventory and a search need of each instance, in a form that is small enough to keep in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::{Report, Resource, ResourceKind, Str};

/// One scope's instances, without the terminated ones.
#[derive(Default)]
pub struct Roster {
    /// In the order of their ids.
    pub instances: Vec<Instance>,
    /// By id.
    pub template_names: BTreeMap<Str, Str>,
    /// The tags of the resources that are no instances, by kind and id.
    pub other_tags: BTreeMap<ResourceKind, BTreeMap<Str, SharedTags>>,
}

pub struct Instance {
    pub id: Str,
    pub name: Option<Str>,
    pub setup: Arc<Setup>,
    pub tags: SharedTags,
}

/// What an instance runs, which many have in common.
#[derive(PartialEq, Eq, Hash)]
pub struct Setup {
    pub image: Option<Str>,
    pub instance_type: Option<Str>,
    pub state: Option<Str>,
    /// A launch template's id, and the number of its version.
    pub launched_from: Option<(Str, u64)>,
}

/// Keys and values, in the order of the keys. A tag whose value is secret is left out.
pub struct SharedTags(pub Box<[Arc<(Str, Str)>]>);

impl Roster {
    pub fn get(&self, id: &str) -> Option<&Instance> {
        Some(&self.instances[self.position(id)?])
    }

    pub fn tags(&self, kind: ResourceKind, id: &str) -> Option<&SharedTags> {
        if kind == ResourceKind::Instance {
            return Some(&self.get(id)?.tags);
        }
        self.other_tags.get(&kind)?.get(id)
    }

    /// `None` for a resource that is no instance, too.
    pub fn position_of(&self, resource: &Resource) -> Option<usize> {
        if resource.kind == ResourceKind::Instance { self.position(resource.id.as_ref()?) } else { None }
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.instances.binary_search_by(|instance| instance.id.as_str().cmp(id)).ok()
    }
}

impl Report {
    /// The resource as its scope's roster has it.
    pub fn instance(&self, resource: &Resource) -> Option<&Instance> {
        let roster = &self.scopes.get(&resource.scope)?.roster;
        Some(&roster.instances[roster.position_of(resource)?])
    }
}

impl SharedTags {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(Arc::as_ref).map(|(key, value)| (key.as_str(), value.as_str()))
    }
}

impl Serialize for SharedTags {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}
