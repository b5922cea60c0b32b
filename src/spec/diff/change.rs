//! The change to one property or attribute.

use std::sync::Arc;

use serde::Serialize;

use super::Mark;
use crate::model::Str;
use crate::spec::{Family, Type, Update};

/// Each aspect that changed is given as `[old, new]`.
#[derive(Serialize)]
pub struct PropertyChange {
    pub path: String,
    pub change: Mark,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub update: Option<[Update; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required: Option<[bool; 2]>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<[String; 2]>,
    /// `None` on a side that allows any value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowed: Option<[Option<Arc<[Str]>>; 2]>,
    /// How many times a block can be written. `None` on a side that sets no limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_blocks: Option<[Option<u32>; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deprecated: Option<[bool; 2]>,
    /// It is listed as removed because a property became an attribute, or an attribute a property.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub still_readable: bool,
    pub breaking: bool,
    /// What `kind` puts into words.
    #[serde(skip)]
    pub types: Option<Box<[Type; 2]>>,
    /// The type to show beside its name; `None` for a type that has properties.
    #[serde(skip)]
    pub leaf: Option<String>,
    /// The update rule with its parents', where that changed.
    #[serde(skip)]
    pub effective: Option<[Update; 2]>,
    /// The new type does not take all that the old one did.
    #[serde(skip)]
    pub narrowed: bool,
    /// A reference that reached into the old type may fail on the new one.
    #[serde(skip)]
    pub reshaped: bool,
    /// The offsets in `path` of the dots that are part of a name, as in ROS's `HttpGet.Port`.
    #[serde(skip)]
    pub(super) dots_in_names: Vec<usize>,
}

impl PropertyChange {
    pub(super) fn new(path: &str, change: Mark, kind: &Type) -> Self {
        Self {
            path: path.into(),
            change,
            update: None,
            required: None,
            kind: None,
            allowed: None,
            max_blocks: None,
            deprecated: None,
            still_readable: false,
            breaking: false,
            types: None,
            leaf: kind.object().is_none().then(|| kind.to_string()),
            effective: None,
            narrowed: false,
            reshaped: false,
            dots_in_names: Vec::new(),
        }
    }

    pub(super) fn set_types(&mut self, family: Family, old: &Type, new: &Type) {
        self.kind = Some([old.to_string(), new.to_string()]);
        self.types = Some(Box::new([old.clone(), new.clone()]));
        self.reshaped = family.describes_code() && old.is_read_unlike(new);
        self.breaking |= self.reshaped;
    }

    /// The block's new limit, if that is lower than the old one.
    pub fn lowered_limit(&self) -> Option<u32> {
        let [old, new] = self.max_blocks?;
        new.filter(|new| old.is_none_or(|old| *new < old))
    }

    /// The names in its path, each with any `[]` after it.
    pub fn steps(&self) -> Vec<&str> {
        let mut steps = Vec::new();
        let mut start = 0;
        for (dot, _) in self.path.match_indices('.') {
            if self.dots_in_names.binary_search(&dot).is_err() {
                steps.push(&self.path[start..dot]);
                start = dot + 1;
            }
        }
        steps.push(&self.path[start..]);
        steps
    }
}
