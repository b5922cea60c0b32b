//! Lets resources share the entries and policies that they have in common, which are most of them.
//!
//! Each thread remembers a fixed number of recent ones. What has been forgotten is only held twice.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Entry, Policy, Value};

const RECENT_ENTRIES: usize = 8192;
const RECENT_POLICIES: usize = 8;

thread_local! {
    /// An entry's hash decides its place, where it replaces whatever was there.
    static ENTRIES: RefCell<Vec<Option<Recent>>> = RefCell::new(vec![None; RECENT_ENTRIES]);
    /// The one that was last used comes first.
    static POLICIES: RefCell<VecDeque<Arc<Policy>>> = RefCell::default();
}

#[derive(Clone)]
struct Recent {
    hash: u64,
    entry: Arc<Entry>,
}

impl Entry {
    /// An equal entry that is already in use, or else this one.
    pub fn shared(self) -> Arc<Self> {
        let Some(hash) = self.hash_for_sharing() else { return Arc::new(self) };
        ENTRIES.with_borrow_mut(|entries| {
            let place = &mut entries[hash as usize % RECENT_ENTRIES];
            if let Some(recent) = place
                && recent.hash == hash
                && *recent.entry == self
            {
                return recent.entry.clone();
            }
            let entry = Arc::new(self);
            *place = Some(Recent { hash, entry: entry.clone() });
            entry
        })
    }

    /// `None` for user data, which must not outlive its scan, and for records, whose own entries are shared.
    fn hash_for_sharing(&self) -> Option<u64> {
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        self.path.hash(&mut hasher);
        self.origin.as_ref().map(|origin| origin.line).hash(&mut hasher);
        match &self.value {
            Value::Secret(_) | Value::Records(_) => return None,
            Value::Text(text) => text.hash(&mut hasher),
            Value::Set(members) => members.hash(&mut hasher),
            Value::Number(number) => number.to_bits().hash(&mut hasher),
            Value::Flag(flag) => flag.hash(&mut hasher),
            Value::Unknown(unknown) => unknown.reason.hash(&mut hasher),
            Value::None => {}
        }
        Some(hasher.finish())
    }
}

/// A policy that other declarations may have too. Changing it makes a copy first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SharedPolicy(Arc<Policy>);

impl SharedPolicy {
    /// Takes an equal policy that is already in use, if there is one.
    pub(super) fn share(&mut self) {
        POLICIES.with_borrow_mut(|recent| {
            let position = recent.iter().position(|policy| *policy == self.0);
            if let Some(equal) = position.and_then(|position| recent.remove(position)) {
                self.0 = equal;
            }
            recent.push_front(self.0.clone());
            recent.truncate(RECENT_POLICIES);
        });
    }
}

impl From<Policy> for SharedPolicy {
    fn from(policy: Policy) -> Self {
        Self(Arc::new(policy))
    }
}

impl Deref for SharedPolicy {
    type Target = Policy;

    fn deref(&self) -> &Policy {
        &self.0
    }
}

impl DerefMut for SharedPolicy {
    fn deref_mut(&mut self) -> &mut Policy {
        Arc::make_mut(&mut self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{FieldId, Path};

    fn tag(key: &str, number: usize) -> Entry {
        Entry::new(Path::new(FieldId::of_own_tags()[0], key), Value::Text(number.to_string().into()))
    }

    #[test]
    fn a_common_entry_is_held_a_few_times_among_any_number_of_rare_ones() {
        let mut common = Vec::new();
        for number in 0..5 * RECENT_ENTRIES {
            assert_eq!(*tag("Name", number).shared(), tag("Name", number));
            common.push(tag("team", 7).shared());
        }
        common.dedup_by(|one, other| Arc::ptr_eq(one, other));
        assert!(common.len() < 30, "{}", common.len());
    }

    #[test]
    fn changing_a_shared_policy_changes_no_other() {
        let mut one = SharedPolicy::default();
        let mut other = SharedPolicy::default();
        one.share();
        other.share();
        assert!(Arc::ptr_eq(&one.0, &other.0));
        other.busy = Some("it is being deleted".into());
        other.share();
        assert_eq!(one.busy, None);
        assert!(other.busy.is_some());
    }
}
