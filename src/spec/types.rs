//! The type of a property's value.

use std::fmt;

use super::Family;
use crate::model::Str;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// `String`, `Integer`, `Json` for anything, or several joined by ` or `.
    Primitive(Str),
    List(Box<Type>),
    Map(Box<Type>),
    Object {
        /// Empty where the layout gives none.
        name: Str,
        /// Its place among the resource type's objects. `None` if nothing defines the name.
        index: Option<usize>,
    },
}

pub const ANYTHING: Type = Type::Primitive(Str::const_new("Json"));

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Primitive(name) => formatter.write_str(name),
            Self::List(item) => write!(formatter, "List of {item}"),
            Self::Map(item) => write!(formatter, "Map of {item}"),
            Self::Object { name, .. } => formatter.write_str(if name.is_empty() { "Object" } else { name }),
        }
    }
}

impl Type {
    pub(super) fn unnamed_object(index: usize) -> Self {
        Self::Object { name: Str::default(), index: Some(index) }
    }

    /// The index of the object at the bottom of any lists and maps.
    pub fn object(&self) -> Option<usize> {
        match self {
            Self::List(item) | Self::Map(item) => item.object(),
            Self::Object { index, .. } => *index,
            Self::Primitive(_) => None,
        }
    }

    /// Appends what stands between a property's name and its children's: `[]` for a list, `.*` for a map.
    pub(super) fn push_steps(&self, path: &mut String) {
        let (step, item) = match self {
            Self::List(item) => ("[]", item),
            Self::Map(item) => (".*", item),
            Self::Primitive(_) | Self::Object { .. } => return,
        };
        path.push_str(step);
        item.push_steps(path);
    }

    /// Whether the types are equal but for the names and properties of their objects.
    pub(super) fn has_structure_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::List(a), Self::List(b)) | (Self::Map(a), Self::Map(b)) => a.has_structure_of(b),
            (Self::Object { .. }, Self::Object { .. }) => true,
            _ => self == other,
        }
    }

    /// Whether the types are equal but for the properties of their objects.
    pub(super) fn has_name_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::List(a), Self::List(b)) | (Self::Map(a), Self::Map(b)) => a.has_name_of(b),
            (Self::Object { name: a, .. }, Self::Object { name: b, .. }) => a == b,
            _ => self == other,
        }
    }

    /// Whether every value of `other` is also one of this type, properties aside.
    pub(super) fn accepts(&self, other: &Self, family: Family) -> bool {
        if *self == ANYTHING {
            return true;
        }
        match (self, other) {
            (Self::Object { index: None, .. }, _) => true,
            (Self::List(wide), Self::List(narrow)) | (Self::Map(wide), Self::Map(narrow)) => {
                wide.accepts(narrow, family)
            }
            (Self::List(_), _) => false,
            (Self::Object { .. } | Self::Map(_), Self::Object { .. } | Self::Map(_)) => true,
            (Self::Object { .. } | Self::Map(_), _) => *other == ANYTHING,
            (Self::Primitive(alternatives), _) => primitive_accepts(alternatives, other, family),
        }
    }
}

fn primitive_accepts(alternatives: &str, other: &Type, family: Family) -> bool {
    let converts_to_text = family.converts_scalars() && matches!(other, Type::Primitive(_)) && *other != ANYTHING;
    let accepts = |wide: &str, narrow: &str| match (wide, narrow) {
        ("Long" | "Double", "Integer" | "Long") | ("Integer", "Long") => true,
        ("String", _) if converts_to_text => true,
        // `List` accepts `List of String`.
        _ => narrow.starts_with(wide),
    };
    other.to_string().split(" or ").all(|narrow| alternatives.split(" or ").any(|wide| accepts(wide, narrow)))
}
