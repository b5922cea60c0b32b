//! A deployed stack. Its parameters and template can hold secrets, so none of this is ever stored.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Str, Time};
use crate::document::Node;

/// Each `Option` is `None` until that part has been read.
#[derive(Clone, Debug, Default)]
pub struct Stack {
    pub name: Str,
    /// On AWS, its ARN.
    pub id: Str,
    pub status: Str,
    /// The id of the stack that it is nested in.
    pub parent: Option<Str>,
    /// When its last update, or its creation, began.
    pub changed_at: Option<Time>,
    /// Its template's.
    pub description: Option<Str>,
    pub parameters: BTreeMap<Str, Parameter>,
    pub tags: Option<Vec<(Str, Str)>>,
    pub outputs: BTreeMap<Str, Str>,
    /// By logical id.
    pub resources: Option<Arc<BTreeMap<Str, StackResource>>>,
    /// The deployed template, or why it does not parse.
    pub template: Option<Result<Arc<Node>, String>>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub value: Str,
    /// What an SSM parameter held when the stack was deployed.
    pub resolved: Option<Str>,
}

impl Parameter {
    /// The image that its SSM parameter named when the stack was deployed, if it named one.
    pub fn image(&self) -> Option<&str> {
        self.resolved.as_deref().filter(|value| value.starts_with("ami-"))
    }
}

#[derive(Clone, Debug)]
pub struct StackResource {
    pub type_name: Str,
    pub physical_id: Option<Str>,
    /// A ROS group's instances.
    pub members: Option<Vec<Str>>,
    /// It is known only from an answer about itself, and not from a listing of the stack's resources.
    pub alone: bool,
    pub changed_at: Option<Time>,
}

/// Whether a resource of this type is a group of instances.
pub fn has_members(type_name: &str) -> bool {
    type_name.starts_with("ALIYUN::ECS::InstanceGroup")
}

impl Stack {
    /// Whether its resources were never listed, so that only some of them are known.
    pub fn is_partial(&self) -> bool {
        self.resources.as_ref().is_some_and(|all| !all.is_empty() && all.values().all(|resource| resource.alone))
    }

    pub fn is_busy(&self) -> bool {
        self.status.ends_with("_IN_PROGRESS")
    }

    /// Whether its resources and template are sure to be as they were. An operation that has failed can be tried again,
    /// and leave the same status and time.
    pub fn is_unchanged_since(&self, earlier: &Self) -> bool {
        let is_settled = !self.is_busy() && !self.status.ends_with("_FAILED") && self.changed_at.is_some();
        is_settled && (&self.id, &self.status, self.changed_at) == (&earlier.id, &earlier.status, earlier.changed_at)
    }

    /// It awaits its first change set, and has made nothing yet.
    pub fn is_in_review(&self) -> bool {
        self.status == "REVIEW_IN_PROGRESS"
    }

    pub fn resource(&self, logical_id: &str) -> Option<&StackResource> {
        self.resources.as_ref()?.get(logical_id)
    }
}
