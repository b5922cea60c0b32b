//! How fields are written in the database: a list of `[field, key, value]`, with the origin after it where there is one.
//!
//! A group has several entries for each member, and most members' are equal. Those are folded: the first entry of such a
//! cohort has the list of its members in place of a key, and the others have `null`.

use std::collections::BTreeMap;

use serde::ser::{Error, SerializeSeq};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Entry, FieldId, Fields, OF_MEMBER, Origin, Path, Str, Value};

impl Serialize for Entry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.origin {
            Some(origin) => (self.path.field, &self.path.key, &self.value, origin).serialize(serializer),
            None => (self.path.field, &self.path.key, &self.value).serialize(serializer),
        }
    }
}

/// A live resource's fields, written with its members folded. They are read as any other [`Fields`].
pub struct Folded<'a>(pub &'a Fields);

struct Cohort<'a> {
    values: Vec<(FieldId, &'a Value)>,
    members: Vec<&'a Str>,
}

impl Serialize for Folded<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        let mut by_member: BTreeMap<&Str, Vec<(FieldId, &Value)>> = BTreeMap::new();
        for entry in self.0.entries() {
            if entry.path.field.fact && entry.path.field.has(OF_MEMBER) {
                by_member.entry(&entry.path.key).or_default().push((entry.path.field, &entry.value));
            } else {
                list.serialize_element(entry)?;
            }
        }
        let mut cohorts: BTreeMap<String, Cohort> = BTreeMap::new();
        for (member, values) in by_member {
            let text = serde_json::to_string(&values).map_err(S::Error::custom)?;
            cohorts.entry(text).or_insert(Cohort { values, members: Vec::new() }).members.push(member);
        }
        for cohort in cohorts.into_values() {
            let mut members = Some(cohort.members);
            for (field, value) in cohort.values {
                list.serialize_element(&(field, members.take(), value))?;
            }
        }
        list.end()
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Keys {
    One(Str),
    Cohort(Vec<Str>),
    SameCohort,
}

#[derive(Deserialize)]
struct StoredEntry(FieldId, Keys, Value, #[serde(default)] Option<Box<Origin>>);

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored: Vec<StoredEntry> = Vec::deserialize(deserializer)?;
        let mut entries = Vec::with_capacity(stored.len());
        let mut cohort = Vec::new();
        for StoredEntry(field, keys, value, origin) in stored {
            match keys {
                Keys::One(key) => {
                    entries.push(Entry { path: Path { field, key }, value, origin });
                    continue;
                }
                Keys::Cohort(members) => cohort = members,
                Keys::SameCohort => {}
            }
            entries.extend(cohort.iter().map(|member| Entry::new(Path::new(field, member), value.clone())));
        }
        Ok(entries.into())
    }
}
