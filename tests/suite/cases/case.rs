//! The format of the files in `tests/cases`. A key that is not known is refused, so that a slip checks no less.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use fleetdrift::document;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::support::estate::merge;

/// In `args`, stands for the folder of real specifications.
pub const SPECS: &str = "$SPECS";

pub static BASE: LazyLock<Value> = LazyLock::new(|| parse("base"));

/// What a cloud's CLI printed, by the file's name.
pub type Answers = BTreeMap<String, Value>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
    pub crossplane: Option<Value>,
    #[serde(default)]
    pub metadata: Map<String, Value>,
    pub terraform: Option<Map<String, Value>>,
    #[serde(rename = "type")]
    pub terraform_type: Option<String>,
    pub state: Option<BTreeMap<String, Map<String, Value>>>,
    /// Further states, by file name.
    #[serde(default)]
    pub states: BTreeMap<String, BTreeMap<String, Map<String, Value>>>,
    pub plan: Option<BTreeMap<String, Change>>,
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    pub config: Option<String>,
    #[serde(default)]
    pub args: Vec<String>,
    pub live: Live,
    pub expect: Vec<Expected>,
    #[serde(default)]
    pub ignored: Vec<String>,
    pub at: Option<String>,
    #[serde(default)]
    pub unverified: Vec<String>,
    #[serde(default)]
    pub verified: Vec<String>,
    #[serde(default)]
    pub secrets: Vec<String>,
    #[serde(default)]
    pub never: Vec<String>,
    #[serde(default)]
    pub says: Vec<String>,
    pub exit: Option<i32>,
    #[serde(default)]
    pub status: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Change {
    pub actions: Vec<String>,
    #[serde(default)]
    pub unknown: Vec<String>,
    /// The attributes that the plan changes.
    #[serde(default)]
    pub after: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Live {
    pub instances: Vec<Value>,
    /// By default, a root volume for each instance.
    pub volumes: Option<Vec<Value>>,
    pub templates: Vec<Template>,
    pub groups: Vec<Value>,
    pub fleets: Vec<Value>,
    pub node_groups: Vec<Value>,
    pub security_groups: Option<Vec<Value>>,
    pub images: Option<Vec<Value>>,
    /// Of the base instance.
    pub attributes: Map<String, Value>,
    pub stack: Option<Stack>,
    pub ecs: Vec<Value>,
    /// Beside each ECS instance's system disk.
    pub disks: Vec<Value>,
    /// The ids of the instances that the ROS stack made.
    pub members: Vec<String>,
    /// Of the ROS stack.
    pub parameters: Map<String, Value>,
    pub raw: Answers,
    pub omit: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Template {
    pub id: Option<String>,
    pub name: Option<String>,
    pub default: Option<u64>,
    pub versions: BTreeMap<u64, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Stack {
    pub parameters: Map<String, Value>,
    pub tags: Map<String, Value>,
    /// The type and the physical id, by logical id.
    pub resources: BTreeMap<String, (String, String)>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expected {
    pub kind: String,
    pub id: Option<String>,
    pub replacement: Option<String>,
    pub fields: Option<BTreeMap<String, Vec<String>>>,
}

impl Case {
    pub fn needs_specs(&self) -> bool {
        self.args.iter().any(|argument| argument.contains(SPECS))
    }

    pub fn has_declarations(&self) -> bool {
        !super::declared::files(self).is_empty()
    }
}

fn parse(file: &str) -> Value {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/cases/{file}.yaml"));
    let mut documents: Vec<_> = document::parse(&std::fs::read_to_string(path).unwrap()).collect();
    documents.remove(0).unwrap_or_else(|error| panic!("{file}.yaml:{}: {}", error.line, error.message)).to_json()
}

pub fn read(file: &str) -> Vec<Case> {
    let typed = |case| Case::deserialize(case).unwrap_or_else(|error| panic!("{file}.yaml: {error} in {case}"));
    parse(file).as_array().unwrap().iter().map(typed).collect()
}

/// The resource of this name in `base.yaml`, with a patch over it.
pub fn patched(name: &str, patch: &Value) -> Value {
    let mut resource = BASE[name].clone();
    merge(&mut resource, patch.clone());
    resource
}

/// A map as the APIs list it, such as `[{"Key": …, "Value": …}]`.
pub fn pairs(map: &Map<String, Value>, key_name: &str, value_name: &str) -> Value {
    map.iter().map(|(key, value)| json!({key_name: key, value_name: value})).collect()
}
