//! What a kind says of its Terraform resource type.

use super::Contributor;
use crate::document::{Data, Node};
use crate::formats::kind::declared_types;
use crate::formats::{DeclaredAs, Schema};
use crate::model::{Policy, ResourceKind};

/// A resource type that we compare. Its `id` attribute is the id of the live resource.
#[derive(Clone, Copy)]
pub struct Type {
    pub name: &'static str,
    /// State is what was last seen, so it also holds outputs, which the schema passes over.
    pub schema: Schema,
    /// The arguments that `merge` takes from the code. The others are laid over the state's one by one.
    pub merges_itself: &'static [&'static str],
    pub merge: fn(&mut Attributes),
    pub siblings: &'static [Sibling],
    /// Rewrites the attributes before they are read, as to drop those that only follow from others.
    pub normalise: fn(&mut Node),
    pub set_policy: fn(&Attributes, &mut Policy),
    pub contributors: &'static [Contributor],
    pub owner_types: &'static [OwnerType],
}

/// A type of resource that changes one of ours in the same state, which is no drift.
pub struct Sibling {
    pub name: &'static str,
    /// The sibling's attribute that says what it acts on.
    pub its_attribute: &'static str,
    /// Our resource's attribute that has the same value.
    pub our_attribute: &'static str,
    /// Rewrites our resource's attributes, given those of all such siblings.
    pub apply: fn(&mut Node, &[Node]),
}

/// A type that owns a resource of the kind, and is not compared with it.
pub struct OwnerType {
    pub name: &'static str,
    /// Where it has the id of what it owns. Without that, its own id stands in.
    pub id_attribute: &'static str,
    pub set_policy: fn(&Attributes, &mut Policy),
}

/// The attributes of one resource.
pub struct Attributes {
    /// As a state has them, or as a plan wants them.
    pub current: Node,
    /// As they are before a plan is applied. Null in a state.
    pub before: Node,
    /// The arguments that the code writes, with each nested block as a list of maps. `None` with no code at hand.
    pub code: Option<Node>,
}

impl Attributes {
    /// A resource that a plan replaces has its id, and what follows from it, only in `before`.
    pub fn known(&self, name: &str) -> Option<&str> {
        self.current[name].word().or(self.before[name].word())
    }

    pub fn is_unchanged(&self, name: &str) -> bool {
        self.current[name].to_json() == self.before[name].to_json()
    }
}

impl Type {
    pub const fn new(name: &'static str, schema: Schema) -> Self {
        Self {
            name,
            schema,
            merges_itself: &[],
            merge: |_| {},
            siblings: &[],
            contributors: &[],
            normalise: |_| {},
            set_policy: |_, _| {},
            owner_types: &[],
        }
    }

    pub(super) fn all() -> impl Iterator<Item = (ResourceKind, &'static Self)> {
        declared_types().filter_map(|(kind, declared)| match declared {
            DeclaredAs::Terraform(of_type) => Some((kind, of_type)),
            _ => None,
        })
    }

    pub(super) fn named(name: &str) -> Option<(ResourceKind, &'static Self)> {
        Self::all().find(|(_, of_type)| of_type.name == name)
    }
}

/// Replaces a block's `tags` with its `tags_all`, which has the provider's default tags too.
pub fn use_all_tags(block: &mut Node) {
    let mut all = block.take("tags_all");
    if let Data::Unknown(unknown) = &mut all.data {
        let own = &block["tags"];
        unknown.is_secret |= own.is_secret() || own.entries().iter().any(|(_, value)| value.is_secret());
    } else if all.entries().is_empty() {
        return;
    }
    block.set("tags", all);
}
