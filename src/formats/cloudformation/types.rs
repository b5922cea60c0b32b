//! What a kind says of its CloudFormation resource type.

use crate::document::{Node, Str, Unknown};
use crate::formats::kind::declared_types;
use crate::formats::stacks::GetAtt;
use crate::formats::{DeclaredAs, Schema};
use crate::model::{FieldId, Policy, ResourceKind};

/// A resource type that we compare. Its physical id, which `Ref` gives, is the id of the live resource.
#[derive(Clone, Copy)]
pub struct Type {
    pub name: &'static str,
    /// Of its `Properties`.
    pub schema: Schema,
    /// The field that the stack's tags always reach. Without one they are tolerated, since they may reach it.
    pub stack_tags: Option<FieldId>,
    /// The `ResourceType` of the resource itself, if it is tagged through `TagSpecifications`.
    pub tagged_as: Option<&'static str>,
    pub movers: &'static [Mover],
    /// Notes what its `UpdatePolicy` does.
    pub read_update_policy: Option<fn(&Node, &mut Policy)>,
    /// What `Fn::GetAtt` gives, beyond its own id or ARN. `None` for an attribute that is not known.
    pub attribute: fn(&GetAtt) -> Option<Result<Str, Unknown>>,
}

/// A type of resource that moves properties of one of ours in the same template, which is no drift.
pub struct Mover {
    pub name: &'static str,
    /// The mover's property that has a `Ref` to our resource.
    pub refers_by: &'static str,
    /// Each of these that the mover sets becomes unknown in our resource.
    pub properties: &'static [&'static str],
    pub reason: &'static str,
}

impl Type {
    pub const fn new(name: &'static str, schema: Schema) -> Self {
        Self {
            name,
            schema,
            stack_tags: None,
            tagged_as: None,
            movers: &[],
            read_update_policy: None,
            attribute: |_| None,
        }
    }

    pub(super) fn all() -> impl Iterator<Item = (ResourceKind, &'static Self)> {
        declared_types().filter_map(|(kind, declared)| match declared {
            DeclaredAs::CloudFormation(of_type) => Some((kind, of_type)),
            _ => None,
        })
    }

    pub(super) fn named(name: &str) -> Option<(ResourceKind, &'static Self)> {
        Self::all().find(|(_, of_type)| of_type.name == name)
    }
}
