//! What reports need to know of a resource's owner.

use super::{Finding, OwnerKind, ResourceKind};

/// An Auto Scaling group puts this tag on its members.
pub const GROUP_TAG: &str = "aws:autoscaling:groupName";
/// CloudFormation puts this tag on a stack's groups, which pass it on to their members.
pub const STACK_TAG: &str = "aws:cloudformation:stack-name";

impl OwnerKind {
    /// For an owner that is a resource itself, as a group or a fleet is. The two kinds have the same word in reports.
    pub fn resource_kind(self) -> Option<ResourceKind> {
        ResourceKind::ALL.iter().copied().find(|kind| kind.as_str() == self.as_str())
    }

    pub fn noun(self) -> &'static str {
        self.resource_kind().map_or(self.as_str(), ResourceKind::noun)
    }
}

impl ResourceKind {
    /// Whether a resource of this kind can be the owner of instances.
    pub fn has_members(self) -> bool {
        OwnerKind::ALL.iter().any(|owner| owner.as_str() == self.as_str())
    }
}

impl Finding {
    /// The group that the live resource's tags name.
    pub fn tagged_group(&self) -> Option<&str> {
        self.tags.get(GROUP_TAG).map(|name| name.as_str())
    }

    /// The stack that the live resource's tags name.
    pub fn tagged_stack(&self) -> Option<&str> {
        self.tags.get(STACK_TAG).map(|name| name.as_str())
    }
}
