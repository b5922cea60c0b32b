//! Lets resources share the entries that they have in common, which are most of them.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Entry, Value};

#[derive(Default)]
pub struct Pool {
    entries: HashSet<Pooled, foldhash::fast::RandomState>,
}

#[derive(PartialEq)]
struct Pooled {
    entry: Arc<Entry>,
}

/// No value is NaN, so every entry equals itself.
impl Eq for Pooled {}

impl Hash for Pooled {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.entry.path.hash(hasher);
        match &self.entry.value {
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
        // These values are not hashed, so all that have one path would collide and make the pool slow.
        if matches!(entry.value, Value::Secret(_) | Value::Records(_) | Value::Unknown(_)) {
            return entry;
        }
        let pooled = Pooled { entry };
        if let Some(known) = self.entries.get(&pooled) {
            return known.entry.clone();
        }
        let entry = pooled.entry.clone();
        self.entries.insert(pooled);
        entry
    }
}
