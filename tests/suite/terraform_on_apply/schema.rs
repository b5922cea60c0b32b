//! A resource type's schema, as far as writing a resource takes it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

#[derive(Deserialize)]
pub struct Schema {
    pub version: u32,
    pub block: Block,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Block {
    pub attributes: BTreeMap<String, Attribute>,
    pub block_types: BTreeMap<String, NestedBlock>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Attribute {
    pub r#type: Value,
    pub required: bool,
    pub optional: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct NestedBlock {
    pub block: Block,
    pub nesting_mode: String,
    pub min_items: u32,
}

impl Block {
    pub fn can_set(&self, name: &str) -> bool {
        self.block_types.contains_key(name) || self.attributes.get(name).is_some_and(|one| one.required || one.optional)
    }

    /// Gives a state the empty collections that the provider would have saved. It takes an absent one for unknown.
    pub fn fill_state(&self, state: &mut Map<String, Value>) {
        for (name, attribute) in &self.attributes {
            let empty = match attribute.r#type[0].as_str() {
                Some("list" | "set") => json!([]),
                Some("map") => json!({}),
                _ => continue,
            };
            state.entry(name).or_insert(empty);
        }
        for (name, nested) in self.block_types.iter().filter(|(_, nested)| nested.nesting_mode != "single") {
            for item in state.entry(name).or_insert(json!([])).as_array_mut().unwrap() {
                nested.block.fill_state(item.as_object_mut().unwrap());
            }
        }
    }
}
