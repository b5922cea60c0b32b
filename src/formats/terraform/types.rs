//! What a kind says of its Terraform resource type.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::Contributor;
use crate::document::{Data, Node};
use crate::formats::kind::declared_types;
use crate::formats::{DeclaredAs, Schema};
use crate::model::{Format, Policy, ResourceKind, Str};

/// A resource type that we compare. Its `id` attribute says which live resource is meant.
#[derive(Clone, Copy)]
pub struct Type {
    pub name: &'static str,
    /// State is what was last seen, so it also holds outputs, which the schema passes over.
    pub schema: Schema,
    /// The live resource's id, from that attribute.
    pub live_id: fn(&str) -> Str,
    /// The arguments that `merge` takes from the code. The others are laid over the state's one by one.
    pub merges_itself: &'static [&'static str],
    pub merge: fn(&mut Attributes),
    pub left_out: fn(&Unwritten) -> LeftOut,
    /// Picks, from what was last seen, the attributes that take a call for each resource.
    pub seen_apart: fn(&Node) -> Vec<(Str, Node)>,
    pub siblings: &'static [Sibling],
    /// Rewrites the attributes before they are read, as to drop those that only follow from others.
    pub normalise: fn(&mut Node),
    pub set_policy: fn(&Attributes, &mut Policy),
    pub contributors: &'static [Contributor],
    pub owner_types: &'static [OwnerType],
}

/// An attribute that the state has and the code leaves out, of the resource or of a block that the code writes.
pub struct Unwritten<'a> {
    /// Dotted, and without the keys of blocks.
    pub path: &'a str,
    /// All the resource's arguments.
    pub code: &'a Node,
    pub state: &'a Node,
}

/// What the provider does about an argument that the code leaves out.
pub enum LeftOut {
    /// It accepts whatever is live, so a change since the state was written is listed as ignored.
    Accepted,
    /// The same, where looking would cost a call, or another argument speaks for it.
    NotCompared,
    /// It takes away whatever is live.
    Cleared,
    /// The same, for a list that the state may have as null.
    Emptied,
    Default(&'static str),
    /// What the state has is what is wanted.
    Stands,
}

impl Unwritten<'_> {
    /// Whether the code gives this other argument, known or not.
    pub fn is_written(&self, argument: &str) -> bool {
        super::overlay::is_written(&self.code[argument])
    }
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
pub struct Attributes<'a> {
    /// As a state has them, or as a plan wants them.
    pub current: Node,
    /// As they are before a plan is applied. Null in a state.
    pub before: Node,
    /// The arguments that the code writes, with each nested block as a list of maps. `None` with no code at hand.
    pub code: Option<&'a Node>,
}

impl Attributes<'_> {
    /// A resource that a plan replaces has its id, and what follows from it, only in `before`.
    pub fn known(&self, name: &str) -> Option<&str> {
        self.current[name].word().or(self.before[name].word())
    }

    /// Whether the code gives this argument, known or not.
    pub fn is_written(&self, argument: &str) -> bool {
        self.code.is_some_and(|code| super::overlay::is_written(&code[argument]))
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
            live_id: |id| id.into(),
            merges_itself: &[],
            merge: |_| {},
            left_out: |_| LeftOut::Stands,
            seen_apart: |_| Vec::new(),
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

    /// Whether resources of this type are compared, or own, add to or change one that is.
    pub(super) fn is_of_interest(name: &str) -> bool {
        static NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
            let mut names = HashSet::new();
            for (_, of_type) in Type::all() {
                names.insert(of_type.name);
                names.extend(of_type.siblings.iter().map(|sibling| sibling.name));
                names.extend(of_type.contributors.iter().map(|contributor| contributor.name));
                names.extend(of_type.owner_types.iter().map(|owner_type| owner_type.name));
            }
            names
        });
        NAMES.contains(name)
    }

    /// The argument that tells apart the nested blocks at this dotted path, if one does.
    pub(super) fn list_key(&self, path: &str) -> Option<&'static str> {
        self.schema.part.list_key(Format::Terraform, path)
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
