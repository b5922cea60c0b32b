//! Lets resources share the entries that they have in common, which are most of them.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Entry, Value};

#[derive(Default)]
pub struct Pool(HashSet<Pooled, foldhash::fast::RandomState>);

#[derive(PartialEq)]
struct Pooled(Arc<Entry>);

/// Numbers are finite.
impl Eq for Pooled {}

impl Hash for Pooled {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.path.hash(hasher);
        match &self.0.value {
            Value::Text(text) => text.hash(hasher),
            Value::Set(members) => members.hash(hasher),
            Value::Number(number) => number.to_bits().hash(hasher),
            Value::Flag(flag) => flag.hash(hasher),
            Value::Secret(_) | Value::Records(_) | Value::Unknown(_) | Value::None => {}
        }
    }
}

impl Pool {
    /// An equal entry that is already in use, or else this one.
    pub fn share(&mut self, entry: Arc<Entry>) -> Arc<Entry> {
        // These are not hashed, so that many of them would cost a search each.
        if matches!(entry.value, Value::Secret(_) | Value::Records(_) | Value::Unknown(_)) {
            return entry;
        }
        let entry = Pooled(entry);
        self.0.get(&entry).map(|known| known.0.clone()).unwrap_or_else(|| {
            self.0.insert(Pooled(entry.0.clone()));
            entry.0
        })
    }
}
