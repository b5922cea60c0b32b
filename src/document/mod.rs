//! YAML and JSON as one tree that keeps line numbers. It knows nothing of what the tree means.

mod budget;
mod json;
mod unknown;
mod yaml;

use std::borrow::Cow;
use std::collections::HashMap;

use compact_str::CompactString;

pub use budget::{BYTES_PER_VALUE, ExpansionBudget};
pub use unknown::{UNMARKED_SECRETS, Unknown};
pub use yaml::{parse, parse_located_json};

/// A short string that usually needs no allocation.
pub type Str = CompactString;

/// A value and the line that it, or its key, is written on. The line is 0 where there is no file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    pub line: u32,
    pub data: Data,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Data {
    #[default]
    Null,
    /// Text as written, so `010` and `1.10` survive. `quoted` tells `"true"` from `true`.
    Scalar {
        text: Str,
        quoted: bool,
    },
    List(Vec<Node>),
    /// A value with a local tag, `!Ref x`, is a map with the one key `!Ref`.
    Map(Vec<(Str, Node)>),
    /// Stands in for a value that could not be worked out, and says why.
    Unknown(Unknown),
}

/// Why a document could not be parsed.
#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub line: u32,
    pub message: String,
}

impl SyntaxError {
    pub fn new(line: u32, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }
}

pub static NULL: Node = Node { line: 0, data: Data::Null };

/// Bytes as text: UTF-8, or UTF-16 after a byte order mark. Anything else becomes U+FFFD, which [`parse`] refuses
/// inside a value.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// A map's values, for many look-ups. Of two entries with one key, the first wins, as in [`Node::get`].
pub fn by_key(map: &Node) -> HashMap<&str, &Node> {
    map.entries().iter().rev().map(|(key, value)| (key.as_str(), value)).collect()
}

impl Node {
    pub fn new(line: u32, data: Data) -> Self {
        Self { line, data }
    }

    pub fn string(line: u32, text: impl Into<Str>) -> Self {
        Self::new(line, Data::Scalar { text: text.into(), quoted: true })
    }

    pub fn plain(line: u32, text: impl Into<Str>) -> Self {
        Self::new(line, Data::Scalar { text: text.into(), quoted: false })
    }

    pub fn list(line: u32, items: Vec<Node>) -> Self {
        Self::new(line, Data::List(items))
    }

    pub fn map(line: u32, entries: Vec<(Str, Node)>) -> Self {
        Self::new(line, Data::Map(entries))
    }

    /// Whether it stands in for a value that is made from a secret.
    pub fn is_secret(&self) -> bool {
        matches!(&self.data, Data::Unknown(unknown) if unknown.is_secret)
    }

    pub fn unknown(line: u32, reason: impl Into<Unknown>) -> Self {
        Self::new(line, Data::Unknown(reason.into()))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null)
    }

    pub fn text(&self) -> Option<&str> {
        match &self.data {
            Data::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    /// The text, unless it is empty.
    pub fn word(&self) -> Option<&str> {
        self.text().filter(|text| !text.is_empty())
    }

    /// A boolean in any spelling of YAML 1.1, which Kubernetes and CloudFormation follow.
    pub fn flag(&self) -> Option<bool> {
        let text = self.text()?.trim();
        let among = |words: [&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        if among(["true", "yes", "on"]) {
            Some(true)
        } else if among(["false", "no", "off"]) {
            Some(false)
        } else {
            None
        }
    }

    /// A list's items; none for anything else.
    pub fn items(&self) -> &[Node] {
        match &self.data {
            Data::List(items) => items,
            _ => &[],
        }
    }

    /// A map's entries; none for anything else.
    pub fn entries(&self) -> &[(Str, Node)] {
        match &self.data {
            Data::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|(name, _)| name == key).map(|(_, node)| node)
    }

    /// Removes an entry and returns its value, or null.
    pub fn take(&mut self, key: &str) -> Node {
        let Data::Map(entries) = &mut self.data else { return Node::default() };
        let Some(index) = entries.iter().position(|(name, _)| name == key) else { return Node::default() };
        let (_, value) = entries.remove(index);
        value
    }

    /// Adds or replaces an entry of a map.
    pub fn set(&mut self, key: &str, value: Node) {
        self.take(key);
        if let Data::Map(entries) = &mut self.data {
            entries.push((key.into(), value));
        }
    }

    pub fn into_items(self) -> Vec<Node> {
        match self.data {
            Data::List(items) => items,
            _ => Vec::new(),
        }
    }

    /// Each scalar becomes text, unless it is an unquoted number or boolean.
    pub fn to_json(&self) -> serde_json::Value {
        match &self.data {
            Data::Null | Data::Unknown(_) => serde_json::Value::Null,
            Data::Scalar { text, quoted: true } => text.as_str().into(),
            Data::Scalar { text, quoted: false } => serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into()),
            Data::List(items) => items.iter().map(Self::to_json).collect(),
            Data::Map(entries) => entries.iter().map(|(key, value)| (key.as_str(), value.to_json())).collect(),
        }
    }

    /// What sort of value this is, for messages.
    pub fn description(&self) -> &'static str {
        match self.data {
            Data::Null => "nothing",
            Data::Scalar { .. } => "a single value",
            Data::List(_) => "a list",
            Data::Map(_) => "a map",
            Data::Unknown(_) => "an unresolved value",
        }
    }
}

/// `node["a"]["b"]` is null wherever the path leads nowhere.
impl std::ops::Index<&str> for Node {
    type Output = Node;

    fn index(&self, key: &str) -> &Node {
        self.get(key).unwrap_or(&NULL)
    }
}
