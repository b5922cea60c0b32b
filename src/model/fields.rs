//! A resource's values, sorted by path.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Action, Argument, FieldId, Kind, Provenance, Str, Value, spelling};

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
        let mut pattern = pattern;
        // A tag is shown as `Tags[key]`, without the `.Value` that holds its text.
        if self.field.kind == Kind::Tag
            && let Some((list, _)) = pattern.rsplit_once('.')
        {
            pattern = list;
        }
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
        if let Some(list) = self.field.table().list()
            && !self.key.is_empty()
        {
            return write!(formatter, "{}[{}].{}", list.name, self.key, self.field.name);
        }
        formatter.write_str(&self.spelt(self.field.name))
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
    /// 0 if it is not known. [`Declaration::line_of`](super::Declaration::line_of) gives the line in the file.
    pub line: u32,
    #[serde(flatten)]
    pub spelling: Arc<Spelling>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Arc<Provenance>>,
}

impl Origin {
    pub fn new(line: u32, spelling: Arc<Spelling>) -> Box<Self> {
        Box::new(Self { line, spelling, provenance: None })
    }

    /// The argument in the code that writes the value, for a declaration that has both code and a state.
    pub fn argument(&self) -> Option<&Argument> {
        match self.provenance.as_deref()? {
            Provenance::Written(argument) => Some(argument),
            Provenance::LeftOut => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub path: Path,
    pub value: Value,
    /// Boxed, since most entries are live ones, which have none.
    pub origin: Option<Box<Origin>>,
}

impl Entry {
    pub fn new(path: impl Into<Path>, value: Value) -> Self {
        Self { path: path.into(), value, origin: None }
    }

    /// Whether its declaration has both code and a state, and the code has an argument for it.
    pub fn is_in_code(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.argument().is_some())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Fields {
    entries: Vec<Arc<Entry>>,
    /// The field of each entry, so that a search need not follow a pointer for each.
    #[serde(skip)]
    fields: Vec<FieldId>,
}

impl From<Vec<Entry>> for Fields {
    fn from(entries: Vec<Entry>) -> Self {
        let mut fields = Self::default();
        fields.extend(entries.into_iter().map(Entry::shared));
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

    fn range(&self, field: FieldId) -> Range<usize> {
        let start = self.fields.partition_point(|other| *other < field);
        let count = self.fields[start..].partition_point(|other| *other == field);
        start..start + count
    }

    /// Where the entry is, or else where it would be inserted.
    fn position(&self, field: FieldId, key: &str) -> Result<usize, usize> {
        let range = self.range(field);
        let start = range.start;
        // The empty key sorts first. Most look-ups are for it, and comparing with it is slow on some processors.
        if key.is_empty() {
            let is_there = self.entries[range].first().is_some_and(|entry| entry.path.key.is_empty());
            return if is_there { Ok(start) } else { Err(start) };
        }
        match self.entries[range].binary_search_by(|entry| entry.path.key.as_str().cmp(key)) {
            Ok(offset) => Ok(start + offset),
            Err(offset) => Err(start + offset),
        }
    }

    fn index(&mut self) {
        self.fields = self.entries.iter().map(|entry| entry.path.field).collect();
    }

    pub fn entry(&self, field: FieldId, key: &str) -> Option<&Entry> {
        let at = self.position(field, key).ok()?;
        Some(&self.entries[at])
    }

    pub fn at(&self, path: &Path) -> Option<&Value> {
        self.entry(path.field, &path.key).map(|entry| &entry.value)
    }

    pub fn at_or_unset(&self, path: &Path) -> &Value {
        self.at(path).unwrap_or(&Value::None)
    }

    /// Whether both have the same values, wherever those are written.
    pub fn says_the_same_as(&self, other: &Self) -> bool {
        let is_within = |one: &Self, other: &Self| {
            let is_there =
                |entry: &Entry| entry.value.says_the_same_as(other.at_or_unset(&entry.path), entry.path.field.kind);
            one.entries.iter().all(|entry| is_there(entry))
        };
        is_within(self, other) && is_within(other, self)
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
        for field in FieldId::of_own_tags() {
            let tags = self.each(*field);
            if !tags.is_empty() {
                return tags;
            }
        }
        &[]
    }

    /// The keys and values of its tags, without those whose value is secret or unknown.
    pub fn tag_texts(&self) -> impl Iterator<Item = (Str, Str)> {
        self.tags().iter().filter_map(|tag| Some((tag.path.key.clone(), tag.value.text()?.into())))
    }

    pub fn tag(&self, key: &str) -> Option<&str> {
        let field = self.tags().first()?.path.field;
        self.keyed_text(field, key)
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
        let more = more.into_iter();
        let (at_least, _) = more.size_hint();
        self.entries.reserve_exact(at_least);
        self.entries.extend(more.map(Into::into));
        self.entries.sort_by(|a, b| a.path.cmp(&b.path));
        for of_one_path in self.entries.chunk_by_mut(|a, b| a.path == b.path) {
            if of_one_path.len() > 1 {
                merge_into_first(of_one_path);
            }
        }
        self.entries.dedup_by(|a, b| a.path == b.path);
        self.entries.shrink_to_fit();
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

/// Gives the first of several entries for one path the value that they come to together.
fn merge_into_first(entries: &mut [Arc<Entry>]) {
    if entries[0].path.field.kind == Kind::Set {
        entries[0] = Entry { value: joined_sets(entries), ..Entry::clone(&entries[0]) }.shared();
    } else if entries.iter().all(|entry| matches!(entry.value, Value::Records(_))) {
        let records = entries.iter().flat_map(|entry| entry.value.records()).cloned().collect();
        Arc::make_mut(&mut entries[0]).value = Value::sorted_records(records);
    } else if let Some(last_set) = entries.iter().rposition(|entry| entry.value != Value::None) {
        entries.swap(0, last_set);
    }
}

/// If one of the sets is unknown, so is their union.
fn joined_sets(entries: &[Arc<Entry>]) -> Value {
    if let Some(unknown) = entries.iter().find(|entry| matches!(entry.value, Value::Unknown(_))) {
        return unknown.value.clone();
    }
    Value::set(entries.iter().flat_map(|entry| entry.value.members()).cloned())
}
