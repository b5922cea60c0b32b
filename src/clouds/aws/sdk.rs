//! Turns the SDK's types into the trees that the AWS CLI would print, so that one reader serves both.
//!
//! The SDK has no serde support, so each kind lists its types in its `sdk.rs`, with the members that its field table
//! uses. A member that is left out there reads as unset.

use std::collections::HashMap;

use aws_sdk_ec2::primitives::{DateTime, DateTimeFormat};
use compact_str::ToCompactString;

use crate::document::Node;

pub trait ToNode {
    fn to_node(&self) -> Node;
}

/// One page of an answer.
pub trait Paged {
    /// The next page's token.
    fn token(&self) -> Option<&str>;
}

/// One page of a listing.
pub trait ListingPage: Paged + Send + 'static {
    /// As bodies of one entry each, so that the whole page is never held in both forms.
    fn into_bodies(self) -> impl Iterator<Item = Node>;
}

impl<T: ToNode> ToNode for Option<T> {
    fn to_node(&self) -> Node {
        self.as_ref().map(T::to_node).unwrap_or_default()
    }
}

impl<T: ToNode> ToNode for Vec<T> {
    fn to_node(&self) -> Node {
        Node::list(0, self.iter().map(T::to_node).collect())
    }
}

impl<T: ToNode> ToNode for HashMap<String, T> {
    fn to_node(&self) -> Node {
        Node::map(0, self.iter().map(|(key, value)| (key.into(), value.to_node())).collect())
    }
}

impl ToNode for DateTime {
    fn to_node(&self) -> Node {
        self.fmt(DateTimeFormat::DateTime).ok().to_node()
    }
}

impl ToNode for String {
    fn to_node(&self) -> Node {
        Node::string(0, self.as_str())
    }
}

macro_rules! scalars {
    ($($type:ty),+) => {
        $(impl ToNode for $type {
            fn to_node(&self) -> Node {
                Node::plain(0, self.to_compact_string())
            }
        })+
    };
}

scalars!(bool, i32, i64, f64);

/// Lists the SDK's enums, which are written as their text.
macro_rules! enums {
    ($($type:ty),+ $(,)?) => {
        $(impl $crate::clouds::aws::sdk::ToNode for $type {
            fn to_node(&self) -> $crate::document::Node {
                $crate::document::Node::string(0, self.as_str())
            }
        })+
    };
}

/// A member's name in the API is its name in the SDK in PascalCase, unless it is given.
macro_rules! member_name {
    ($member:ident $name:literal) => {
        $crate::model::Str::const_new($name)
    };
    ($member:ident) => {{
        static NAME: std::sync::LazyLock<$crate::model::Str> =
            std::sync::LazyLock::new(|| $crate::model::spelling::snake_to_pascal(stringify!($member)));
        $crate::model::Str::const_new(&NAME)
    }};
}

/// Lists the SDK's structs: `Type, SameMembers => { member other_member = "NameInTheApi" }`.
macro_rules! structs {
    (@one $type:ty { $($member:ident $(= $name:literal)?)+ }) => {
        impl $crate::clouds::aws::sdk::ToNode for $type {
            #[allow(deprecated, reason = "old templates still hold withdrawn features")]
            fn to_node(&self) -> $crate::document::Node {
                let mut entries = Vec::with_capacity([$(stringify!($member)),+].len());
                $(
                    let value = $crate::clouds::aws::sdk::ToNode::to_node(&self.$member);
                    if !value.is_null() {
                        entries.push(($crate::clouds::aws::sdk::member_name!($member $($name)?), value));
                    }
                )+
                $crate::document::Node::map(0, entries)
            }
        }
    };
    ($($($type:ty),+ => $members:tt)+) => {
        $($($crate::clouds::aws::sdk::structs!(@one $type $members);)+)+
    };
}

/// Lists the SDK's pages: `Output => list_member until token_member,`.
macro_rules! pages {
    ($($type:ty => $member:ident until $token:ident,)+) => {
        $(impl $crate::clouds::aws::sdk::ListingPage for $type {
            fn into_bodies(self) -> impl Iterator<Item = $crate::document::Node> {
                use $crate::clouds::aws::sdk::{ToNode, member_name};
                use $crate::document::Node;
                let body = |entry| Node::map(0, vec![(member_name!($member), Node::list(0, vec![entry]))]);
                self.$member.into_iter().flatten().map(move |entry| body(entry.to_node()))
            }
        }

        impl $crate::clouds::aws::sdk::Paged for $type {
            fn token(&self) -> Option<&str> {
                self.$token.as_deref()
            }
        })+
    };
}

pub(crate) use {enums, member_name, pages, structs};
