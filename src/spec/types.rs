//! The type of a property's value.

use std::fmt;

use super::Family;
use crate::model::Str;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// `String`, `Integer`, `Json` for anything, or several joined by ` or `.
    Primitive(Str),
    List(Box<Type>),
    /// It is written like a list, and cannot be indexed.
    Set(Box<Type>),
    Map(Box<Type>),
    Object {
        /// Empty where the layout gives none.
        name: Str,
        /// Its place among the resource type's objects. `None` if nothing defines the name.
        index: Option<usize>,
    },
}

pub const ANYTHING: Type = Type::Primitive(Str::const_new("Json"));
/// The name of an object that is written as a nested block, and not after `=`.
pub const BLOCK: &str = "Block";

/// How the parts of a value are reached.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Scalar,
    List,
    Set,
    /// An object or a map.
    Named,
    Any,
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Primitive(name) => formatter.write_str(name),
            Self::List(item) => write!(formatter, "List of {item}"),
            Self::Set(item) => write!(formatter, "Set of {item}"),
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
            Self::List(item) | Self::Set(item) | Self::Map(item) => item.object(),
            Self::Object { index, .. } => *index,
            Self::Primitive(_) => None,
        }
    }

    pub(super) fn shape(&self) -> Shape {
        match self {
            Self::List(_) => Shape::List,
            Self::Set(_) => Shape::Set,
            Self::Map(_) | Self::Object { .. } => Shape::Named,
            Self::Primitive(_) if *self == ANYTHING => Shape::Any,
            Self::Primitive(_) => Shape::Scalar,
        }
    }

    /// Whether a reference that reaches into a value of this type may fail on one of the type `new`.
    pub(super) fn is_read_unlike(&self, new: &Self) -> bool {
        match (self.shape(), new.shape()) {
            (Shape::Any, _) | (_, Shape::Any) | (Shape::Set, Shape::List) => false,
            (old, new) => old != new,
        }
    }

    /// Whether it is written as one or more nested blocks.
    pub(super) fn is_block(&self) -> bool {
        match self {
            Self::List(item) | Self::Set(item) => item.is_block(),
            Self::Object { name, .. } => name == BLOCK,
            Self::Map(_) | Self::Primitive(_) => false,
        }
    }

    /// Appends what stands between a property's name and its children's: `[]` for a list, `.*` for a map.
    pub(super) fn push_steps(&self, path: &mut String) {
        let (step, item) = match self {
            Self::List(item) | Self::Set(item) => ("[]", item),
            Self::Map(item) => (".*", item),
            Self::Primitive(_) | Self::Object { .. } => return,
        };
        path.push_str(step);
        item.push_steps(path);
    }

    /// Whether the types are equal but for the names and properties of their objects.
    pub(super) fn has_structure_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::List(a), Self::List(b)) | (Self::Set(a), Self::Set(b)) | (Self::Map(a), Self::Map(b)) => {
                a.has_structure_of(b)
            }
            (Self::Object { .. }, Self::Object { .. }) => true,
            _ => self == other,
        }
    }

    /// Whether the types are equal but for the properties of their objects.
    pub(super) fn has_name_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::List(a), Self::List(b)) | (Self::Set(a), Self::Set(b)) | (Self::Map(a), Self::Map(b)) => {
                a.has_name_of(b)
            }
            (Self::Object { name: a, .. }, Self::Object { name: b, .. }) => a == b,
            _ => self == other,
        }
    }

    /// Whether every value of `other` is also one of this type, properties aside.
    pub(super) fn accepts(&self, other: &Self, family: Family) -> bool {
        if *self == ANYTHING {
            return true;
        }
        if family.describes_code() && (self.is_block() || other.is_block()) {
            // An argument that takes a list of objects can be written as blocks too.
            let takes_blocks = self.is_block() || (self.object().is_some() && self.shape() != Shape::Named);
            return takes_blocks && other.is_block();
        }
        match (self, other) {
            (Self::Object { index: None, .. }, _) => true,
            (Self::List(wide) | Self::Set(wide), Self::List(narrow) | Self::Set(narrow))
            | (Self::Map(wide), Self::Map(narrow)) => wide.accepts(narrow, family),
            (Self::List(_) | Self::Set(_), _) => false,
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
