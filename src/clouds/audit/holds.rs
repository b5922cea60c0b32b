//! Holds a block or a list of a request against the resource as it was afterwards.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::fit::{agrees, found_at, items, member};
use super::{Effect, Write};
use crate::document::Node;
use crate::model::{FieldName, within};

/// Values by the name of their field, in lower case and without list keys.
type ByName<T> = BTreeMap<String, Vec<T>>;

impl Write {
    /// Whether the request has the parameter, and gave each field of `block` just what the resource then had in it.
    /// What only one of the two tells of is passed over. An empty `block` is the whole resource.
    pub fn holds(&self, parameter: &str, block: &str, effect: &Effect) -> bool {
        let block = block.to_lowercase();
        let found = found_at(&self.request, parameter);
        let mut given = ByName::new();
        for node in &found {
            add_given(&mut given, &block, member(node, "value").unwrap_or(node));
        }
        let [after, _] = effect.snapshots;
        let mut live = ByName::new();
        for entry in after.entries() {
            if entry.path.key.is_empty() || Some(entry.path.key.as_str()) == effect.outer_key() {
                add_live(&mut live, &join("", &entry.path.to_string()), entry.value.shown());
            }
        }
        let has_block = block.is_empty() || live.is_empty() || live.keys().any(|name| within(name, &block));
        let is_live = |(name, given): (&String, &Vec<&str>)| live.get(name).is_none_or(|live| are_same(given, live));
        !found.is_empty() && has_block && given.iter().all(is_live)
    }
}

fn are_same(given: &[&str], live: &[Json]) -> bool {
    given.iter().all(|text| live.iter().any(|value| agrees(text, value)))
        && live.iter().all(|value| given.iter().any(|text| agrees(text, value)))
}

fn join(outer: &str, inner: &str) -> String {
    let inner = FieldName::from(inner.to_owned()).unkeyed().to_lowercase();
    if outer.is_empty() { inner } else { format!("{outer}.{inner}") }
}

fn add_given<'a>(given: &mut ByName<&'a str>, name: &str, node: &'a Node) {
    for item in items(node) {
        if let Some(text) = item.text() {
            // A group's subnets are one text.
            given.entry(name.to_owned()).or_default().extend(text.split(',').map(str::trim));
        }
        for (key, inner) in item.entries() {
            add_given(given, &join(name, key), inner);
        }
    }
}

fn add_live(live: &mut ByName<Json>, name: &str, value: Json) {
    match value {
        Json::Null => {}
        Json::Array(items) => {
            for item in items {
                add_live(live, name, item);
            }
        }
        Json::Object(members) => {
            for (key, inner) in members {
                add_live(live, &join(name, &key), inner);
            }
        }
        scalar => live.entry(name.to_owned()).or_default().push(scalar),
    }
}
