//! A resource's values, sorted by path.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Action, FieldId, Kind, Pool, Str, Value, spelling};

/// Stands between the keys of a path that passes through several lists.
pub const KEY_SEPARATOR: char = '\u{1f}';

/// A field, with a key for each list on the way to it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path {
    pub field: FieldId,
    pub key: Str,
}

impl Path {
    pub fn new(field: FieldId, key: &str) -> Self {
        Self { field, key: key.into() }
    }

    /// The device name or index that it starts with.
    pub fn outer_key(&self) -> &str {
        self.key.split(KEY_SEPARATOR).next().unwrap_or_default()
    }

    /// The key of the last list on the way, such as a volume tag's.
    pub fn inner_key(&self) -> &str {
        self.key.rsplit(KEY_SEPARATOR).next().unwrap_or_default()
    }

    /// `pattern`, which is the field's name or a spelling of it, with this path's keys filled in.
    pub fn spelt(&self, pattern: &str) -> String {
        let pattern = if self.field.kind == Kind::Tag {
            pattern.rsplit_once('.').map_or(pattern, |(list, _)| list)
        } else {
            pattern
        };
        spelling::fill(pattern, self.key.split(KEY_SEPARATOR))
    }
}

impl From<FieldId> for Path {
    fn from(field: FieldId) -> Self {
        Self::new(field, "")
    }
}

impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.field.table().list() {
            Some(list) if !self.key.is_empty() => write!(formatter, "{}[{}].{}", list.name, self.key, self.field.name),
            _ => formatter.write_str(&self.spelt(self.field.name)),
        }
    }
}

/// A field's path in one format, and what that format's tool does when it changes.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Spelling {
    pub path: String,
    pub on_apply: Option<Action>,
}

/// Where and how a declaration writes a value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub line: u32,
    #[serde(flatten)]
    pub spelling: Arc<Spelling>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub path: Path,
    pub value: Value,
    pub origin: Option<Origin>,
}

impl Entry {
    pub fn new(path: impl Into<Path>, value: Value) -> Self {
        Self { path: path.into(), value, origin: None }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Fields {
    entries: Vec<Arc<Entry>>,
    /// Of each entry, so that a search need not visit them.
    #[serde(skip)]
    fields: Vec<FieldId>,
}

impl From<Vec<Entry>> for Fields {
    fn from(entries: Vec<Entry>) -> Self {
        let mut fields = Self::default();
        fields.extend(entries);
        fields
    }
}

impl Fields {
    pub const EMPTY: &Self = &Self { entries: Vec::new(), fields: Vec::new() };

    pub fn entries(&self) -> &[Arc<Entry>] {
        &self.entries
    }

    pub fn into_entries(self) -> Vec<Entry> {
        self.entries.into_iter().map(Arc::unwrap_or_clone).collect()
    }

    pub fn shared(self, pool: &mut Pool) -> Self {
        Self { entries: self.entries.into_iter().map(|entry| pool.share(entry)).collect(), ..self }
    }

    fn range(&self, field: FieldId) -> Range<usize> {
        let start = self.fields.partition_point(|other| *other < field);
        start..start + self.fields[start..].partition_point(|other| *other == field)
    }

    fn position(&self, field: FieldId, key: &str) -> Result<usize, usize> {
        let range = self.range(field);
        let found = self.entries[range.clone()].binary_search_by(|entry| entry.path.key.as_str().cmp(key));
        found.map(|at| range.start + at).map_err(|at| range.start + at)
    }

    fn index(&mut self) {
        self.fields = self.entries.iter().map(|entry| entry.path.field).collect();
    }

    pub fn entry(&self, field: FieldId, key: &str) -> Option<&Entry> {
        self.position(field, key).ok().map(|at| &*self.entries[at])
    }

    pub fn at(&self, path: &Path) -> Option<&Value> {
        self.entry(path.field, &path.key).map(|entry| &entry.value)
    }

    /// The value of a field that has no key.
    pub fn value(&self, field: FieldId) -> &Value {
        self.entry(field, "").map_or(&Value::None, |entry| &entry.value)
    }

    pub fn text(&self, field: FieldId) -> Option<&str> {
        self.keyed_text(field, "")
    }

    pub fn keyed_text(&self, field: FieldId, key: &str) -> Option<&str> {
        self.entry(field, key)?.value.text()
    }

    pub fn whole_number(&self, field: FieldId) -> Option<u64> {
        match self.value(field) {
            Value::Number(number) => Some(*number as u64),
            _ => None,
        }
    }

    pub fn is_true(&self, field: FieldId) -> bool {
        *self.value(field) == Value::Flag(true)
    }

    /// The entries of one field, whatever their keys.
    pub fn each(&self, field: FieldId) -> &[Arc<Entry>] {
        &self.entries[self.range(field)]
    }

    /// Its tags, whichever kind of resource it is.
    pub fn tags(&self) -> &[Arc<Entry>] {
        let mut tags = FieldId::of_own_tags().iter().map(|field| self.each(*field));
        tags.find(|tags| !tags.is_empty()).unwrap_or_default()
    }

    pub fn tag(&self, key: &str) -> Option<&str> {
        self.keyed_text(self.tags().first()?.path.field, key)
    }

    pub fn name(&self) -> Option<&str> {
        FieldId::of_names().iter().find_map(|field| self.text(*field)).or(self.tag("Name"))
    }

    pub fn insert(&mut self, entry: Entry) {
        match self.position(entry.path.field, &entry.path.key) {
            Ok(at) => self.entries[at] = entry.into(),
            Err(at) => {
                self.fields.insert(at, entry.path.field);
                self.entries.insert(at, entry.into());
            }
        }
    }

    /// Of two entries for one path the later wins, except that sets and records are joined.
    pub fn extend(&mut self, more: impl IntoIterator<Item: Into<Arc<Entry>>>) {
        let (entries, more) = (&mut self.entries, more.into_iter());
        entries.reserve_exact(more.size_hint().0);
        entries.extend(more.map(Into::into));
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        for run in entries.chunk_by_mut(|a, b| a.path == b.path).filter(|run| run.len() > 1) {
            let values = || run.iter().map(|entry| &entry.value);
            if run[0].path.field.kind == Kind::Set {
                let unknown = values().find(|value| matches!(value, Value::Unknown(_))).cloned();
                let joined = unknown.unwrap_or_else(|| Value::set(values().flat_map(Value::members).cloned()));
                Arc::make_mut(&mut run[0]).value = joined;
            } else if values().all(|value| matches!(value, Value::Records(_))) {
                let joined = Value::sorted_records(values().flat_map(Value::records).cloned().collect());
                Arc::make_mut(&mut run[0]).value = joined;
            } else if let Some(last) = run.iter().rposition(|entry| entry.value != Value::None) {
                run.swap(0, last);
            }
        }
        entries.dedup_by(|a, b| a.path == b.path);
        entries.shrink_to_fit();
        self.index();
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Entry) -> bool) {
        self.entries.retain(|entry| keep(entry));
        self.index();
    }

    /// As reports show it.
    pub fn shown(&self) -> serde_json::Value {
        self.entries.iter().map(|entry| (entry.path.to_string(), entry.value.shown())).collect()
    }
}

/// Stored as `[field, key, value]`, with the origin after it where there is one.
impl Serialize for Entry {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.origin {
            Some(origin) => (self.path.field, &self.path.key, &self.value, origin).serialize(serializer),
            None => (self.path.field, &self.path.key, &self.value).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Stored(FieldId, Str, Value, #[serde(default)] Option<Origin>);
        let entry = |Stored(field, key, value, origin)| Entry { path: Path { field, key }, value, origin };
        Ok(Vec::deserialize(deserializer)?.into_iter().map(entry).collect::<Vec<_>>().into())
    }
}
