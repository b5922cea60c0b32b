//! A field's value, and when two values are the same.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::patterns::{fits_image, fits_name};
use super::{Fields, Kind, Secret, Str, Unknown};

/// What reports show in place of user data.
pub const HIDDEN: &str = "(hidden)";
/// Why a group's size is unknown.
pub const SCHEDULED: &str = "a scheduled action of the same source moves it";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Value {
    Secret(Arc<Secret>),
    /// Blocks, such as a fleet's overrides. They are sorted, unless their field is `ordered`.
    Records(Box<[Fields]>),
    /// It could not be worked out or read, for this reason.
    Unknown(Unknown),
    /// Known to be unset.
    #[serde(untagged)]
    None,
    #[serde(untagged)]
    Flag(bool),
    #[serde(untagged)]
    Number(f64),
    #[serde(untagged)]
    Text(Str),
    /// Sorted, without repeats.
    #[serde(untagged)]
    Set(Box<[Str]>),
}

impl Value {
    /// A set with no members is the same as an unset value.
    pub fn set(members: impl IntoIterator<Item = Str>) -> Self {
        let mut members: Vec<Str> = members.into_iter().collect();
        members.sort_unstable();
        members.dedup();
        if members.is_empty() { Self::None } else { Self::Set(members.into()) }
    }

    pub fn sorted_records(mut records: Vec<Fields>) -> Self {
        records.sort_by_cached_key(|record| record.shown().to_string());
        Self::Records(records.into())
    }

    pub fn time(time: super::Time) -> Self {
        Self::Text(time.to_rfc3339_opts(chrono::SecondsFormat::Secs, true).into())
    }

    pub fn unknown(reason: impl Into<Unknown>) -> Self {
        Self::Unknown(reason.into())
    }

    /// Whether it is unknown because it is made from a secret.
    pub fn is_withheld(&self) -> bool {
        matches!(self, Self::Unknown(unknown) if unknown.is_secret)
    }

    /// Whether it is, or one of its records holds, such a value.
    pub fn has_secret(&self) -> bool {
        self.is_withheld() || self.records().iter().flat_map(Fields::entries).any(|entry| entry.value.has_secret())
    }

    /// Whether all of it is known, with all that its records hold.
    pub fn is_known(&self) -> bool {
        let mut inner = self.records().iter().flat_map(Fields::entries);
        !matches!(self, Self::Unknown(_)) && inner.all(|entry| entry.value.is_known())
    }

    /// Whether two values of a field say the same. Unlike `==`, it takes no notice of where records are written.
    pub fn says_the_same_as(&self, other: &Self, kind: Kind) -> bool {
        match (self, other) {
            (Self::Records(these), Self::Records(others)) => {
                these.len() == others.len()
                    && these.iter().zip(others).all(|(this, other)| this.says_the_same_as(other))
            }
            _ => self.same(other, kind) && other.same(self, kind),
        }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn members(&self) -> &[Str] {
        match self {
            Self::Set(members) => members,
            _ => &[],
        }
    }

    pub fn records(&self) -> &[Fields] {
        match self {
            Self::Records(records) => records,
            _ => &[],
        }
    }

    /// Whether two known values of a field mean the same, however each is spelt. Only `self` can be a pattern.
    pub fn same(&self, other: &Self, kind: Kind) -> bool {
        match (self, other) {
            (Self::Text(this), Self::Text(other)) => this == other || is_another_spelling(this, other, kind),
            _ => self == other,
        }
    }

    /// For an index: two values that are the [same](Self::same) share a key, unless one has none.
    pub fn keys(&self, kind: Kind) -> Vec<Str> {
        match self {
            Self::Text(text) => match kind {
                Kind::NamePattern | Kind::LooseImage => Vec::new(),
                Kind::Word => vec![without_case_or_separators(text).into()],
                Kind::Profile => vec![text.to_ascii_lowercase()],
                Kind::Key => vec![key_id(text).into()],
                _ => vec![text.clone()],
            },
            // Adding zero makes -0 into 0, which it equals.
            Self::Number(number) => vec![(number + 0.0).to_string().into()],
            Self::Flag(flag) => vec![flag.to_string().into()],
            Self::Set(members) => vec![members.join(",").into()],
            Self::Secret(secret) => secret.digests().map(Str::from).into(),
            Self::Records(_) | Self::Unknown(_) | Self::None => Vec::new(),
        }
    }

    /// The texts of two user data values, if they were kept. An unset value has the empty text.
    pub fn secret_texts(a: &Self, b: &Self) -> Option<(String, String)> {
        match (a, b) {
            (Self::Secret(a), Self::Secret(b)) => Some((a.text.clone()?, b.text.clone()?)),
            (Self::Secret(a), Self::None) => Some((a.text.clone()?, String::new())),
            (Self::None, Self::Secret(b)) => Some((String::new(), b.text.clone()?)),
            _ => None,
        }
    }

    /// As reports show it.
    pub fn shown(&self) -> serde_json::Value {
        match self {
            Self::None | Self::Unknown(_) => json!(null),
            Self::Flag(flag) => json!(flag),
            Self::Number(number) if is_whole(*number) => json!(*number as i64),
            Self::Number(number) => json!(number),
            Self::Text(text) => json!(text),
            Self::Set(members) => json!(members),
            Self::Secret(_) => json!(HIDDEN),
            Self::Records(records) => records.iter().map(Fields::shown).collect(),
        }
    }
}

/// Whether it can be shown as an integer. Larger numbers than these may have lost digits.
fn is_whole(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() < 1e15
}

fn is_another_spelling(this: &str, other: &str, kind: Kind) -> bool {
    match kind {
        Kind::Word => without_case_or_separators(this) == without_case_or_separators(other),
        Kind::Profile => this.eq_ignore_ascii_case(other),
        Kind::NamePattern => fits_name(this, other),
        Kind::LooseImage => fits_image(this, other),
        Kind::Key => key_id(this) == key_id(other),
        _ => false,
    }
}

fn without_case_or_separators(word: &str) -> String {
    word.to_lowercase().replace(['-', '_'], "")
}

/// The id in a KMS key's ARN. Any other text is returned whole.
fn key_id(key: &str) -> &str {
    match key.rsplit_once(":key/") {
        Some((_, id)) => id,
        None => key,
    }
}
