//! The tags that a scope's resources have, to tell a filter that finds nothing from one that is misspelt.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Estate, Glob, ResourceKind, Str};

/// A key with more values than this, as `Name` has, is taken to have any.
const MOST_VALUES: usize = 200;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct KnownTags(BTreeMap<Str, Option<BTreeSet<Str>>>);

impl KnownTags {
    pub fn of(estate: &Estate) -> Self {
        let mut known = Self::default();
        for tag in ResourceKind::ALL.iter().flat_map(|kind| estate.all(*kind).values()).flat_map(|fields| fields.tags())
        {
            let values = known.0.entry(tag.path.key.clone()).or_insert(Some(BTreeSet::new()));
            values.iter_mut().for_each(|values| values.extend(tag.value.text().map(Str::from)));
            values.take_if(|values| values.len() > MOST_VALUES);
        }
        known
    }

    pub fn has(&self, key: &Glob, value: &Glob) -> bool {
        let mut keys = self.0.iter().filter(|(known, _)| key.matches(known));
        keys.any(|(_, values)| values.as_ref().is_none_or(|values| values.iter().any(|known| value.matches(known))))
    }
}
