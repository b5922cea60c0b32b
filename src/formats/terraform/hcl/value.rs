//! Terraform's values. A list stands for a tuple too, and a map for an object.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use compact_str::ToCompactString;
use icu_normalizer::ComposingNormalizerBorrowed;

use super::number;
use super::stop::{Outcome, Stop, error};
use crate::document::{Data, Node, Str, Unknown};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    String(Str),
    List(Arc<Vec<Value>>),
    /// In Terraform's order, with no item twice.
    Set(Arc<Vec<Value>>),
    Map(Arc<BTreeMap<Str, Value>>),
    /// It can also lie inside a collection.
    Unknown(Unknown),
}

impl Value {
    pub fn unknown(reason: impl Into<Unknown>) -> Self {
        Self::Unknown(reason.into())
    }

    pub fn list(items: Vec<Value>) -> Self {
        Self::List(Arc::new(items))
    }

    pub fn map(entries: BTreeMap<Str, Value>) -> Self {
        Self::Map(Arc::new(entries))
    }

    /// It is unknown if an item that is unknown might be the same as another.
    pub fn set(mut items: Vec<Value>) -> Self {
        if items.len() > 1
            && let Some(unknown) = first_unknown(&items)
        {
            return Self::Unknown(unknown.clone());
        }
        if items.iter().all(|item| item.items().is_none() && item.entries().is_none()) {
            items.sort_by(order_of_primitives);
        } else {
            items.sort_by_cached_key(Value::sort_key);
        }
        items.dedup();
        Self::Set(Arc::new(items))
    }

    pub fn from_node(node: &Node) -> Self {
        match &node.data {
            Data::Null => Self::Null,
            Data::Scalar { text, quoted: true } => text.as_str().into(),
            Data::Scalar { text, quoted: false } => match (text.parse(), number::parse(text)) {
                (Ok(flag), _) => Self::Bool(flag),
                (_, Ok(number)) => Self::Number(number),
                (_, Err(Stop::Unknown(unknown))) => Self::Unknown(unknown),
                (_, Err(Stop::Error(_))) => text.as_str().into(),
            },
            Data::List(items) => Self::list(items.iter().map(Self::from_node).collect()),
            Data::Map(entries) => {
                Self::map(entries.iter().map(|(key, value)| (normalised(key).into(), Self::from_node(value))).collect())
            }
            Data::Unknown(unknown) => Self::Unknown(unknown.clone()),
        }
    }

    pub fn to_node(&self, line: u32) -> Node {
        match self {
            Self::Null => Node::new(line, Data::Null),
            Self::Bool(_) | Self::Number(_) => Node::plain(line, self.text().unwrap_or_default()),
            Self::String(text) => Node::string(line, text.clone()),
            Self::List(items) | Self::Set(items) => {
                Node::list(line, items.iter().map(|item| item.to_node(line)).collect())
            }
            Self::Map(entries) => {
                Node::map(line, entries.iter().map(|(key, value)| (key.clone(), value.to_node(line))).collect())
            }
            Self::Unknown(unknown) => Node::unknown(line, unknown.clone()),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Whether all of it is known.
    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown(_)) && self.children().all(Self::is_known)
    }

    /// Its first secret part, or else its first unknown one.
    pub fn first_unknown(&self) -> Option<&Unknown> {
        match self {
            Self::Unknown(unknown) => Some(unknown),
            _ => first_unknown(self.children()),
        }
    }

    /// A string, number or boolean as a string.
    pub fn text(&self) -> Option<Str> {
        match self {
            Self::Bool(flag) => Some(flag.to_compact_string()),
            // `Display` writes no exponent and no `.0`, as Terraform does not.
            Self::Number(number) => Some(compact_str::format_compact!("{number}")),
            Self::String(text) => Some(text.clone()),
            _ => None,
        }
    }

    /// A boolean, or a string that converts to one.
    pub fn flag(&self) -> Option<bool> {
        self.to_flag().ok()
    }

    /// A number, or a string that converts to one.
    pub fn number(&self) -> Option<f64> {
        self.to_number().ok()
    }

    /// The items of a list or a set.
    pub fn items(&self) -> Option<&[Value]> {
        match self {
            Self::List(items) | Self::Set(items) => Some(items),
            _ => None,
        }
    }

    pub fn entries(&self) -> Option<&BTreeMap<Str, Value>> {
        match self {
            Self::Map(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entries()?.get(key)
    }

    pub(super) fn children(&self) -> impl Iterator<Item = &Value> {
        self.items().unwrap_or_default().iter().chain(self.entries().into_iter().flat_map(BTreeMap::values))
    }

    pub(super) fn to_text(&self) -> Outcome<Str> {
        self.text().map_or_else(|| self.unfit("a string is required"), Ok)
    }

    pub(super) fn to_flag(&self) -> Outcome<bool> {
        match self {
            Self::Bool(flag) => Ok(*flag),
            Self::String(text) if text == "true" || text == "1" => Ok(true),
            Self::String(text) if text == "false" || text == "0" => Ok(false),
            _ => self.unfit("a bool is required"),
        }
    }

    pub(super) fn to_number(&self) -> Outcome<f64> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::String(text) => number::parse(text),
            _ => self.unfit("a number is required"),
        }
    }

    /// The outcome where another type is needed: an error, unless the value is unknown.
    pub(super) fn unfit<T>(&self, message: &'static str) -> Outcome<T> {
        match self {
            Self::Unknown(unknown) => Err(unknown.clone().into()),
            _ => error(message),
        }
    }

    /// The text by which Terraform orders the collections in a set. Equal values, and no others, have the same.
    pub(super) fn sort_key(&self) -> String {
        let mut key = String::new();
        self.write_sort_key(&mut key).expect("a string takes any text");
        key
    }

    fn write_sort_key(&self, key: &mut String) -> std::fmt::Result {
        match self {
            Self::Null => key.write_char('~'),
            Self::Unknown(_) => key.write_char('?'),
            Self::Bool(flag) => key.write_char(if *flag { 'T' } else { 'F' }),
            Self::Number(number) => write!(key, "{number}"),
            Self::String(text) => write!(key, "{text:?}"),
            Self::List(items) | Self::Set(items) => {
                key.push('[');
                for item in items.iter() {
                    item.write_sort_key(key)?;
                    key.push(';');
                }
                key.write_char(']')
            }
            Self::Map(entries) => {
                key.push('{');
                for (name, value) in entries.iter() {
                    write!(key, "{name:?}:")?;
                    value.write_sort_key(key)?;
                    key.push(';');
                }
                key.write_char('}')
            }
        }
    }
}

/// The first secret part of any of the values, or else the first unknown one.
pub(super) fn first_unknown<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<&'a Unknown> {
    let mut first = None;
    for unknown in values.into_iter().filter_map(Value::first_unknown) {
        if unknown.is_secret {
            return Some(unknown);
        }
        first = first.or(Some(unknown));
    }
    first
}

fn order_of_primitives(left: &Value, right: &Value) -> Ordering {
    let rank = |value: &Value| match value {
        Value::Bool(flag) => u8::from(*flag),
        Value::Number(_) => 2,
        Value::String(_) => 3,
        _ => 4,
    };
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => left.total_cmp(right),
        (Value::String(left), Value::String(right)) => left.cmp(right),
        _ => rank(left).cmp(&rank(right)),
    }
}

/// Terraform holds every string in Unicode's composed form.
fn normalised(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { ComposingNormalizerBorrowed::new_nfc().normalize(text) }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(normalised(text).into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<Str> for Value {
    fn from(text: Str) -> Self {
        if text.is_ascii() { Self::String(text) } else { text.as_str().into() }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<Unknown> for Value {
    fn from(unknown: Unknown) -> Self {
        Self::Unknown(unknown)
    }
}
