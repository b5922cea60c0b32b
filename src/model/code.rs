//! What a declaration's code says besides values: where each one comes from, and what its tool leaves alone.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Kind, Location, Path, Str, within};

/// How a value came to stand in a declaration that has both code and a record of what its tool last saw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Provenance {
    Written(Argument),
    /// The code leaves it out, and its tool accepts whatever is live.
    LeftOut,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub file: Arc<str>,
    /// The code gives all of its value, so none of it is what the tool last saw.
    pub is_constant: bool,
    /// It is made from an attribute of a resource, a data source or a module, which may have moved since.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub follows_a_resource: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub supplied_by: Vec<Supplier>,
}

/// A module call's argument, a local value or a variable's setting that a value is made from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Supplier {
    pub name: Str,
    pub file: Arc<str>,
    pub line: u32,
}

impl Supplier {
    pub fn new(name: impl Into<Str>, at: &Location) -> Self {
        Self { name: name.into(), file: at.file.clone(), line: at.line }
    }
}

impl std::fmt::Display for Supplier {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} at {}:{}", self.name, self.file, self.line)
    }
}

/// Some of a declaration's fields, in the declaration's own spelling.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    /// A field, a block, or `*` for all.
    pub path: String,
    /// Only these of the tags that lie there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tags: Option<TagKeys>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TagKeys {
    Exactly(Str),
    StartingWith(Str),
}

impl Extent {
    pub fn whole(path: &str) -> Self {
        Self { path: path.into(), tags: None }
    }

    /// `spelt` is the field as the declaration writes it. A field that is compared whole counts if a part of it does.
    pub fn covers(&self, field: &Path, spelt: &str) -> bool {
        let Some(keys) = &self.tags else { return within(spelt, &self.path) || within(&self.path, spelt) };
        let is_of_a_tag = field.field.kind == Kind::Tag || field.field.name.starts_with("Tags[");
        let has_key = match keys {
            TagKeys::Exactly(key) => field.inner_key() == key,
            TagKeys::StartingWith(prefix) => field.inner_key().starts_with(prefix.as_str()),
        };
        is_of_a_tag && has_key && within(spelt, &self.path)
    }
}

/// Fields in which the declaration tells its tool to accept whatever is live.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ignored {
    pub extent: Extent,
    /// What says so, and where.
    pub reason: Arc<str>,
}

/// Another declaration of the same source. When its tool updates that one, it replaces this one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trigger {
    pub address: Str,
    /// The fields whose update counts.
    pub extent: Extent,
    /// What says so, and where.
    pub reason: Arc<str>,
}
