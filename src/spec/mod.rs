//! Resource specifications: one reader a format into one [`Spec`], their diff, and the rule for a path. It knows
//! nothing of live state.

pub mod builtin;
mod catalog;
mod diff;
mod impact;
mod log;
mod order;
pub mod read;
mod usage;
mod validate;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::model::{Str, words};
pub use catalog::{Catalog, TypeDrift};
pub use diff::{Diff, Mark, PropertyChange, TypeDiff, diff, diff_type};
pub use log::{VersionOrder, find_types, log};
pub use order::{sort_versions, unclear_order, version_key};

words! {
    /// Specifications of one family are versions of one another.
    Family {
        CloudFormation = "cloudformation",
        Crd = "crd",
        Ros = "ros",
    }
}

words! {
    /// What changing a property takes, mildest first within each family.
    Update {
        NoInterruption = "No interruption",
        Conditional = "Conditional",
        Replacement = "Replacement",
        Allowed = "Allowed",
        NotAllowed = "Not allowed",
    }
}

#[derive(Clone)]
pub struct Spec {
    pub family: Family,
    /// Its own version, or else a name for it.
    pub version: String,
    pub date: Option<String>,
    /// It has every type of its family, so one that it lacks does not exist.
    pub complete: bool,
    pub types: BTreeMap<Str, ResourceType>,
}

/// Types can be recursive and shared, so they are kept as a graph and walked by path.
#[derive(Clone, Default)]
pub struct ResourceType {
    pub docs: Option<String>,
    pub root: usize,
    pub objects: Arc<Vec<Object>>,
    /// What `GetAtt`, or a Kubernetes `status`, can return.
    pub attributes: BTreeMap<Str, Type>,
    /// For registry schemas, which give update behaviour by path rather than with the property.
    pub marks: Option<BTreeMap<String, Update>>,
    /// It predates the way to say "Conditional", so not saying it is no evidence.
    pub silent_on_conditional: bool,
    /// Its format can list allowed values.
    pub lists_values: bool,
}

#[derive(Clone, Default)]
pub struct Object {
    /// Sorted by name.
    pub properties: Vec<Property>,
    /// It takes other properties too.
    pub open: bool,
}

#[derive(Clone)]
pub struct Property {
    pub name: Str,
    pub kind: Type,
    pub required: bool,
    pub update: Option<Update>,
    /// Sorted. For a list, those of its items.
    pub allowed: Option<Arc<[Str]>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// `String`, `Integer`, `Json` for anything, or several joined by ` or `.
    Primitive(Str),
    List(Box<Type>),
    Map(Box<Type>),
    /// The name is empty where the format gives none. A dangling name has no object.
    Object(Str, Option<usize>),
}

pub const ANYTHING: Type = Type::Primitive(Str::const_new("Json"));

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Primitive(name) => formatter.write_str(name),
            Self::List(item) => write!(formatter, "List of {item}"),
            Self::Map(item) => write!(formatter, "Map of {item}"),
            Self::Object(name, _) => formatter.write_str(if name.is_empty() { "Object" } else { name }),
        }
    }
}

impl Type {
    /// The object at the bottom of any lists and maps.
    pub fn object(&self) -> Option<usize> {
        match self {
            Self::List(item) | Self::Map(item) => item.object(),
            Self::Object(_, object) => *object,
            Self::Primitive(_) => None,
        }
    }

    /// Appends what stands between a property's name and its children's: `[]` for a list, `.*` for a map.
    fn push_steps(&self, path: &mut String) {
        if let Self::List(item) | Self::Map(item) = self {
            path.push_str(if matches!(self, Self::List(_)) { "[]" } else { ".*" });
            item.push_steps(path);
        }
    }

    /// Whether every value of `other` is also one of this type, properties aside.
    fn accepts(&self, other: &Self, family: Family) -> bool {
        match (self, other) {
            (Self::Object(_, None), _) | (Self::Object(..), Self::Object(..)) => true,
            (wide, _) if *wide == ANYTHING => true,
            (Self::List(wide), Self::List(narrow)) | (Self::Map(wide), Self::Map(narrow)) => {
                wide.accepts(narrow, family)
            }
            (Self::Object(..), narrow) => *narrow == ANYTHING || matches!(narrow, Self::Map(_)),
            (Self::Map(_), narrow) => *narrow == ANYTHING || matches!(narrow, Self::Object(..)),
            (Self::Primitive(wide), narrow) => {
                let name = narrow.to_string();
                let scalar = matches!(narrow, Self::Primitive(_)) && *narrow != ANYTHING;
                let takes = |narrow: &str| {
                    wide.split(" or ").any(|wide| match (wide, narrow) {
                        ("Long" | "Double", "Integer" | "Long") | ("Integer", "Long") => true,
                        // Templates turn any single value into text; Kubernetes does not.
                        ("String", _) if scalar && family != Family::Crd => true,
                        _ => narrow.starts_with(wide),
                    })
                };
                name.split(" or ").all(takes)
            }
            _ => false,
        }
    }
}

impl Object {
    pub fn new(mut properties: Vec<Property>, open: bool) -> Self {
        properties.sort_by(|a, b| a.name.cmp(&b.name));
        properties.dedup_by(|a, b| a.name == b.name);
        Self { properties, open }
    }

    pub fn get(&self, name: &str) -> Option<&Property> {
        self.properties
            .binary_search_by(|property| property.name.as_str().cmp(name))
            .ok()
            .map(|at| &self.properties[at])
    }
}

impl Family {
    /// The rule for a property, given its parent's. In CloudFormation the stricter holds; ROS says "not allowed" of
    /// every nested property, and means its top-level one's rule.
    fn effective(self, parent: Option<Update>, own: Option<Update>) -> Option<Update> {
        if self == Self::Ros { parent.or(own) } else { parent.max(own) }
    }
}

impl ResourceType {
    /// What the specification says of this very property.
    fn declared_update(&self, property: &Property, path: &str) -> Option<Update> {
        self.marks
            .as_ref()
            .map_or(property.update, |marks| Some(marks.get(path).copied().unwrap_or(Update::NoInterruption)))
    }

    /// What changing the property at `path` takes, its parents included. `None` if there is no such property.
    pub fn effective_update(&self, family: Family, path: &str) -> Option<Update> {
        let (mut object, mut so_far, mut update) = (Some(self.root), String::new(), None);
        for name in path.split('.').map(|step| step.trim_end_matches("[]")) {
            let property = self.objects[object?].get(name)?;
            so_far.push_str(name);
            update = family.effective(update, self.declared_update(property, &so_far));
            property.kind.push_steps(&mut so_far);
            so_far.push('.');
            object = property.kind.object();
        }
        update
    }
}

impl Spec {
    /// Whether it says if the type exists. A CRD that no longer serves a version has removed it; a folder that lacks
    /// the CRD or schema says nothing.
    fn speaks_of(&self, type_name: &str) -> bool {
        fn kind(name: &str) -> Option<(&str, &str)> {
            Some((name.split_once('/')?.0, name.split_once(' ')?.1))
        }
        self.complete
            || self.types.contains_key(type_name)
            || kind(type_name).is_some_and(|ours| self.types.keys().any(|name| kind(name) == Some(ours)))
    }
}

/// Whether no message may quote the value at a path.
fn is_secret(path: &str) -> bool {
    let path = path.to_lowercase();
    path.contains("userdata") || path.contains("password")
}

impl AsRef<Spec> for Spec {
    fn as_ref(&self) -> &Spec {
        self
    }
}
