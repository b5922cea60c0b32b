//! The tags that a scope's resources have, to tell a filter that finds nothing from one that is misspelt.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Checked, Entry, Estate, Fields, Glob, Str};

/// A key with more values than this, as `Name` has, is taken to have any.
const MOST_VALUES: usize = 200;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct KnownTags {
    /// `None` for a key that has too many values to keep.
    values_by_key: BTreeMap<Str, Option<BTreeSet<Str>>>,
}

impl KnownTags {
    /// `checked` are the report's resources. Of a kind that keeps no others, only their tags count.
    pub fn of(estate: &Estate, checked: &[Checked]) -> Self {
        let mut known = Self::default();
        for (kind, listed) in crate::kinds::of_cloud(estate.scope.provider) {
            let resources: Vec<&Fields> = if listed.stores_undeclared() {
                estate.all(kind).values().collect()
            } else {
                Checked::ids(checked, kind).filter_map(|id| estate.get(kind, id)).collect()
            };
            for tag in resources.into_iter().flat_map(Fields::tags) {
                known.add(tag);
            }
        }
        known
    }

    fn add(&mut self, tag: &Entry) {
        let kept = self.values_by_key.entry(tag.path.key.clone()).or_insert(Some(BTreeSet::new()));
        let Some(values) = kept else { return };
        if let Some(value) = tag.value.text() {
            values.insert(value.into());
        }
        if values.len() > MOST_VALUES {
            *kept = None;
        }
    }

    pub fn has(&self, key: &Glob, value: &Glob) -> bool {
        let mut with_key = self.values_by_key.iter().filter(|(known, _)| key.matches(known));
        with_key.any(|(_, values)| match values {
            Some(values) => values.iter().any(|known| value.matches(known)),
            None => true,
        })
    }
}
