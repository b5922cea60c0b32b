//! What earlier scans read and need not, or cannot, be read again.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::trail::Trail;
use crate::kinds::template;
use crate::model::{Entry, Estate, FieldId, Fields, Image, ImageUse, ResourceKind, Stack, Statement, Str, Time, Value};

/// The resources of one kind as the last scan had them, with their ids.
pub type Remembered = Vec<(Str, Fields)>;

#[derive(Default)]
pub struct Memory {
    /// Of the kinds that [`Memory::kinds`] names.
    pub resources: BTreeMap<ResourceKind, Remembered>,
    pub stacks: KnownStacks,
    pub readings: Readings,
    /// Those that the last scan's instances ran.
    pub images: Vec<ImageUse>,
}

/// One scope's stacks by name, as far as each has been read. A scan adds each answer as it comes, so that what it read
/// outlasts its deadline. Stacks can hold secrets, so they are never stored.
pub type KnownStacks = Arc<Mutex<HashMap<Str, Stack>>>;

impl Memory {
    /// The kinds whose resources are carried from one scan to the next.
    pub fn kinds() -> impl Iterator<Item = ResourceKind> {
        let is_remembered = |kind: &ResourceKind| kind.in_clouds().iter().any(|listed| listed.recall().is_some());
        ResourceKind::ALL.iter().copied().filter(is_remembered)
    }

    /// Adds the remembered resources that the listings lack, as far as each kind wants them.
    pub fn recall(&mut self, estate: &mut Estate) {
        for ImageUse { image, .. } in self.images.drain(..) {
            // An image keeps its name and age when it is gone, or cannot be read. Its state is then not known.
            estate.images.entry(image.id.clone()).or_insert(Image { state: None, allowed: None, ..image });
        }
        for (kind, remembered) in std::mem::take(&mut self.resources) {
            let Some(recall) = kind.in_cloud(estate.scope.provider).and_then(|listed| listed.recall()) else {
                continue;
            };
            for (id, fields) in recall(remembered, estate) {
                estate.all_mut(kind).entry(id).or_insert(fields);
            }
        }
    }
}

/// The per-instance attributes that have been read, and what the audit log has said of changes to them.
#[derive(Default)]
pub struct Readings {
    pub by_attribute: HashMap<(Str, FieldId), Reading>,
    /// As of the last scan.
    pub statements: HashMap<(Str, FieldId), Statement>,
    pub trail: Trail,
}

/// A per-instance attribute, as it was last read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub value: Value,
    pub seen_at: Time,
    pub launch_time: Option<Str>,
    pub running: bool,
}

impl Reading {
    /// `unchanged_since` is what [`super::Listed::unchanged_since`] says of the instance.
    pub fn new(value: Value, unchanged_since: Option<Str>, seen_at: Time) -> Self {
        Self { value, seen_at, running: unchanged_since.is_some(), launch_time: unchanged_since }
    }

    /// Whether the instance has run without a stop since this was read, so that the value cannot have changed.
    pub fn still_holds(&self, unchanged_since: Option<Str>) -> bool {
        self.running && unchanged_since.is_some() && unchanged_since == self.launch_time
    }
}

/// Stands for a resource that was gone when it was first asked for, so that it is not asked for again.
pub fn lost() -> Fields {
    vec![Entry::new(template::DELETED, Value::Flag(true)), Entry::new(template::LOST, Value::Flag(true))].into()
}
