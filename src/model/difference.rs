//! One field that differs. It is typed while it is fresh, and is stored and served as text and JSON.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Action, Path, Removal, Replacement, Supplier, Time, Value};

/// Of a `spec_change`, `expected` is the rule as it was and `live` the rule as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Difference {
    #[schemars(with = "String")]
    pub field: FieldName,
    #[schemars(with = "Json")]
    pub expected: Side,
    #[schemars(with = "Json")]
    pub live: Side,
    pub remedy: Option<Action>,
    pub on_apply: Option<Action>,
    #[schemars(with = "String")]
    pub basis: Basis,
    pub line: Option<u32>,
    /// The file that `line` is in, if that is not its declaration's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<Arc<str>>,
    /// The module calls, local values and variables that the expected value is made from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub supplied_by: Vec<Supplier>,
    /// Why it is ignored whatever the ignore rules say, as when its declaration tells its tool to leave it alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ignored_because: Option<Arc<str>>,
    /// The field as its declaration writes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spelling: Option<String>,
    /// The edit to the declaration that would accept the live value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accept: Option<String>,
    /// When a scan first found that the field differs. What a release before 0.5.0 stored lacks it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<Time>,
    /// For `drift`: when a scan first found this live value, if the field differed with another before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changed_at: Option<Time>,
    /// When the live value was read, if that was before this scan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen_at: Option<Time>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
    /// The live value lets the whole internet in.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub open_to_world: bool,
    /// Its tool's next apply would destroy the resource for it, and machines, data or an address would be lost.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub destroys: bool,
    /// For `retiring`: the earliest time at which the cloud acts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub due_at: Option<Time>,
    /// For a `spec_change`: the rule got stricter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub breaking: Option<bool>,
}

/// The field of a difference that stands for what the next apply does to the whole resource, and its expected values.
const LIFECYCLE: &str = "Lifecycle";
const DESTROYED: &str = "destroyed";
const REPLACED: &str = "replaced";

impl Difference {
    pub fn of_removal(removal: &Removal, tool: &str) -> Self {
        let (fate, why) = match removal {
            Removal::Destroy => (DESTROYED, format!("{tool} destroys it at the next apply")),
            Removal::Replace { because } => (REPLACED, format!("{tool} replaces it at the next apply, as {because}")),
        };
        Self {
            field: String::from(LIFECYCLE).into(),
            expected: Value::Text(fate.into()).into(),
            live: Value::Text("exists".into()).into(),
            on_apply: Some(Action::Replace),
            basis: Basis { cloud: why, tool: None },
            ..Self::default()
        }
    }

    pub fn is_removal(&self) -> bool {
        *self.field == *LIFECYCLE
    }

    pub fn is_planned_replacement(&self) -> bool {
        self.is_removal() && self.expected.shown() == REPLACED
    }

    pub fn is_planned_destruction(&self) -> bool {
        self.is_removal() && self.expected.shown() == DESTROYED
    }

    /// Lower is worse.
    pub fn rank(&self) -> (bool, Replacement) {
        (!self.open_to_world, self.replacement())
    }

    pub fn replacement(&self) -> Replacement {
        match (self.remedy, self.on_apply) {
            (Some(Action::Replace | Action::Reimage), _) => Replacement::Required,
            (_, Some(Action::Replace | Action::Reimage)) => Replacement::ByTool,
            (_, Some(Action::MayReplace)) => Replacement::Possible,
            _ => Replacement::None,
        }
    }

    /// Expected and live user data, where `--show-user-data` had them kept.
    pub fn secret_texts(&self) -> Option<(String, String)> {
        match (&self.expected, &self.live) {
            (Side::Fresh(expected), Side::Fresh(live)) => Value::secret_texts(expected, live),
            _ => None,
        }
    }
}

/// A field with its list keys, such as `Tags[team]`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FieldName {
    text: String,
    #[serde(skip)]
    path: Option<Path>,
}

impl FieldName {
    /// `None` for a name that was read from the database, or that is no row of a field table.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_ref()
    }

    /// The key, if it names a tag.
    pub fn tag_key(&self) -> Option<&str> {
        self.split_at_tag().map(|(_, key)| key)
    }

    /// The name without its list keys.
    pub fn unkeyed(&self) -> String {
        match self.split_at_tag() {
            Some((block, _)) => without_keys(block) + "Tags",
            None => without_keys(&self.text),
        }
    }

    /// A tag's key can hold brackets, and is always last.
    fn split_at_tag(&self) -> Option<(&str, &str)> {
        let (block, rest) = self.text.split_once("Tags[")?;
        Some((block, rest.strip_suffix(']').unwrap_or(rest)))
    }
}

fn without_keys(name: &str) -> String {
    name.split('[').map(|piece| piece.rsplit(']').next().unwrap_or(piece)).collect()
}

impl From<&Path> for FieldName {
    fn from(path: &Path) -> Self {
        Self { text: path.to_string(), path: Some(path.clone()) }
    }
}

impl From<String> for FieldName {
    fn from(text: String) -> Self {
        Self { text, path: None }
    }
}

impl Deref for FieldName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl PartialEq for FieldName {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl fmt::Display for FieldName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.text.fmt(formatter)
    }
}

/// The expected or the live value.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Json", into = "Json")]
pub enum Side {
    Fresh(Value),
    /// As a report showed it.
    Stored(Json),
}

impl Side {
    /// A stored side has lost its type, and reads as unset.
    pub fn value(&self) -> &Value {
        match self {
            Self::Fresh(value) => value,
            Self::Stored(_) => &Value::None,
        }
    }

    pub fn shown(&self) -> Json {
        self.clone().into()
    }
}

impl Default for Side {
    fn default() -> Self {
        Self::Fresh(Value::None)
    }
}

impl From<Value> for Side {
    fn from(value: Value) -> Self {
        Self::Fresh(value)
    }
}

impl From<Json> for Side {
    fn from(shown: Json) -> Self {
        Self::Stored(shown)
    }
}

impl From<Side> for Json {
    fn from(side: Side) -> Self {
        match side {
            Side::Fresh(value) => value.shown(),
            Side::Stored(shown) => shown,
        }
    }
}

impl PartialEq for Side {
    fn eq(&self, other: &Self) -> bool {
        self.shown() == other.shown()
    }
}

/// Why the remedy and the tool's action are what they are. In JSON it is one text, with `; ` before the tool's part.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Basis {
    pub cloud: String,
    pub tool: Option<String>,
}

impl fmt::Display for Basis {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.tool {
            Some(tool) => write!(formatter, "{}; {tool}", self.cloud),
            None => formatter.write_str(&self.cloud),
        }
    }
}

impl From<String> for Basis {
    fn from(text: String) -> Self {
        match text.split_once("; ") {
            Some((cloud, tool)) => Self { cloud: cloud.into(), tool: Some(tool.into()) },
            None => Self { cloud: text, tool: None },
        }
    }
}

impl From<Basis> for String {
    fn from(basis: Basis) -> Self {
        basis.to_string()
    }
}

impl PartialEq for Basis {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}
