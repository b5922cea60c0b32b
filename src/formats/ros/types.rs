//! What a kind says of its ROS resource types.

use crate::document::{Data, Node};
use crate::formats::kind::declared_types;
use crate::formats::stacks::{GetAtt, Live};
use crate::formats::{DeclaredAs, Schema};
use crate::model::{Declaration, Policy, ResourceKind};

/// A resource type that we compare. Its physical id, which `Ref` gives, is the id of the live resource.
#[derive(Clone, Copy)]
pub struct Type {
    pub name: &'static str,
    /// Of its `Properties`.
    pub schema: Schema,
    /// Rewrites the properties before they are read, and notes what they say of the policy.
    pub prepare: fn(&mut Node, &mut Policy),
    /// For a resource that stands for more than its physical id: may give it another identity, and returns the other
    /// declarations that it leads to.
    pub expand_in_stack: fn(&mut Declaration, Live) -> Vec<Declaration>,
    /// What `Fn::GetAtt` gives, beyond its own id. `None` for an attribute that is not known.
    pub attribute: fn(&GetAtt) -> Option<Data>,
}

impl Type {
    pub const fn new(name: &'static str, schema: Schema) -> Self {
        Self { name, schema, prepare: |_, _| {}, expand_in_stack: |_, _| Vec::new(), attribute: |_| None }
    }

    pub(super) fn all() -> impl Iterator<Item = (ResourceKind, &'static Self)> {
        declared_types().filter_map(|(kind, declared)| match declared {
            DeclaredAs::Ros(of_type) => Some((kind, of_type)),
            _ => None,
        })
    }

    pub(super) fn named(name: &str) -> Option<(ResourceKind, &'static Self)> {
        Self::all().find(|(_, of_type)| of_type.name == name)
    }
}
