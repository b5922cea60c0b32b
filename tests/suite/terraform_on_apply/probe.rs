//! Writes a valid resource around one argument, once as it was and once as it is wanted.

use std::collections::BTreeMap;

use fleetdrift::model::within;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::schema::{Block, Schema};

type Arguments = Map<String, Value>;

/// `tests/data/terraform-probes.yaml`, which explains each of these.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipes {
    values: BTreeMap<String, Value>,
    changes: BTreeMap<String, Vec<Change>>,
    beside: BTreeMap<String, Arguments>,
    saved: BTreeMap<String, Arguments>,
    exclusive: Vec<Vec<String>>,
    never_sent: Vec<String>,
    pub replaced_for_its_value: Vec<String>,
    asks_the_cloud: Vec<String>,
    pub not_probed: BTreeMap<String, Vec<String>>,
}

pub struct Probe {
    pub type_name: &'static str,
    /// Of the argument or block that changes.
    pub names: Vec<String>,
    pub description: String,
    pub before: Arguments,
    pub after: Arguments,
    /// It lies in a set of blocks, of which a plan names no part.
    pub is_in_set: bool,
}

#[derive(Clone, Deserialize)]
struct Change {
    from: Value,
    to: Value,
}

impl Recipes {
    pub fn read() -> Self {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/terraform-probes.yaml");
        let text = std::fs::read_to_string(path).unwrap();
        let document = fleetdrift::document::parse(&text).collect::<Vec<_>>().remove(0);
        serde_json::from_value(document.unwrap().to_json()).unwrap()
    }

    /// None where this version cannot set the argument.
    pub fn probes(&self, type_name: &'static str, schema: &Schema, names: &[String]) -> Vec<Probe> {
        let mut block = &schema.block;
        let mut path = type_name.to_owned();
        let mut is_in_set = false;
        for (depth, name) in names.iter().enumerate() {
            path = format!("{path}.{name}");
            if !block.can_set(name) || self.asks_the_cloud.contains(&path) {
                break;
            }
            let changes = match block.block_types.get(name) {
                Some(nested) if depth + 1 < names.len() => {
                    block = &nested.block;
                    is_in_set |= nested.nesting_mode == "set";
                    continue;
                }
                Some(nested) => vec![Change { from: json!([]), to: json!([self.least(&nested.block, &path)]) }],
                None => self.changes(&block.attributes[name].r#type, &path),
            };
            let names = &names[..=depth];
            let mut probes = Vec::new();
            for Change { from, to } in changes {
                let description = format!("{path} from {from} to {to}");
                let mut before = self.with(&schema.block, type_name, names, from);
                let saved = self.saved.get(&path).cloned().unwrap_or_default();
                before.extend(saved.into_iter().filter(|(name, _)| schema.block.can_set(name)));
                let after = self.with(&schema.block, type_name, names, to);
                probes.push(Probe { type_name, names: names.to_vec(), description, before, after, is_in_set });
            }
            return probes;
        }
        Vec::new()
    }

    pub fn is_never_sent(&self, probe: &Probe) -> bool {
        let path = format!("{}.{}", probe.type_name, probe.names.join("."));
        self.never_sent.iter().any(|outer| within(&path, outer))
    }

    /// Nothing validates a state, so only the new value has to be one that the provider takes.
    fn changes(&self, kind: &Value, path: &str) -> Vec<Change> {
        if let Some(changes) = self.changes.get(path) {
            return changes.clone();
        }
        if let Some(collection) = kind[0].as_str() {
            let collect = |item: Value| if collection == "map" { json!({"probe": item}) } else { json!([item]) };
            let of_item = self.changes(&kind[1], path).into_iter();
            return of_item.map(|Change { from, to }| Change { from: collect(from), to: collect(to) }).collect();
        }
        let both_ways = |a: Value, b: Value| vec![Change { from: a.clone(), to: b.clone() }, Change { from: b, to: a }];
        let given = self.given_value(path);
        match kind.as_str().unwrap() {
            "bool" => both_ways(json!(false), json!(true)),
            "number" => {
                let number = given.and_then(Value::as_u64).unwrap_or(2);
                vec![Change { from: json!(number - 1), to: json!(number) }]
            }
            _ if given.is_some_and(|given| given == "true") => both_ways(json!("false"), json!("true")),
            _ => {
                let is_arn = path.ends_with("arn") || path.ends_with("arns");
                let usual = json!(if is_arn { "arn:aws:iam::111122223333:role/probe" } else { "probe" });
                vec![Change { from: json!("1"), to: given.cloned().unwrap_or(usual) }]
            }
        }
    }

    fn given_value(&self, mut path: &str) -> Option<&Value> {
        loop {
            if let Some(value) = self.values.get(path) {
                return Some(value);
            }
            path = path.split_once('.')?.1;
        }
    }

    /// The least that a block needs.
    fn least(&self, block: &Block, path: &str) -> Arguments {
        let mut arguments = Arguments::new();
        for (name, attribute) in block.attributes.iter().filter(|(_, attribute)| attribute.required) {
            arguments.insert(name.clone(), self.changes(&attribute.r#type, &format!("{path}.{name}")).remove(0).to);
        }
        for (name, nested) in block.block_types.iter().filter(|(_, nested)| nested.min_items > 0) {
            arguments.insert(name.clone(), json!([self.least(&nested.block, &format!("{path}.{name}"))]));
        }
        self.add_beside(block, path, &mut arguments);
        arguments
    }

    fn add_beside(&self, block: &Block, path: &str, arguments: &mut Arguments) {
        for (name, value) in self.beside.get(path).into_iter().flatten().filter(|(name, _)| block.can_set(name)) {
            match value {
                Value::Null => arguments.remove(name),
                value => arguments.insert(name.clone(), value.clone()),
            };
        }
    }

    /// The least that a block needs, with `value` at `names`.
    fn with(&self, block: &Block, path: &str, names: &[String], value: Value) -> Arguments {
        let (name, rest) = names.split_first().unwrap();
        let inner_path = format!("{path}.{name}");
        let mut arguments = self.least(block, path);
        for rival in self.exclusive.iter().filter(|rivals| rivals.contains(name)).flatten() {
            arguments.remove(rival);
        }
        if block.attributes.contains_key(name) {
            self.add_beside(block, &inner_path, &mut arguments);
        }
        let value = match rest {
            [] => value,
            _ => json!([self.with(&block.block_types[name].block, &inner_path, rest, value)]),
        };
        arguments.insert(name.clone(), value);
        arguments
    }
}
