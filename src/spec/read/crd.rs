//! Kubernetes CRDs. Each served version is a type of its own, named as a manifest names it.

use std::collections::BTreeMap;
use std::sync::Arc;

use compact_str::format_compact;

use super::json_schema::{Dialect, SchemaReader};
use crate::document::{ExpansionBudget, Node, SyntaxError};
use crate::model::Str;
use crate::spec::{Family, Object, ResourceType, Spec, Type};

pub const KIND: &str = "CustomResourceDefinition";
/// Every kind has these, and they are not part of what a manifest declares.
const STANDARD_KEYS: [&str; 4] = ["apiVersion", "kind", "metadata", "status"];
/// A longer path in `status` is a loop.
const LONGEST_PATH: usize = 1000;

pub fn read(crd: &Node, budget: &ExpansionBudget) -> Result<Spec, SyntaxError> {
    match served_types(&crd["spec"], budget) {
        Some(types) if !types.is_empty() => {
            Ok(Spec { family: Family::Crd, version: String::new(), date: None, complete: false, types })
        }
        _ => Err(SyntaxError::new(crd.line, "this CRD lacks its group, its kind, or the schema of a served version")),
    }
}

fn served_types(spec: &Node, budget: &ExpansionBudget) -> Option<BTreeMap<Str, ResourceType>> {
    let group = spec["group"].word()?;
    let kind = spec["names"]["kind"].word()?;
    let shared_schema = spec["validation"].get("openAPIV3Schema");
    let mut types = BTreeMap::new();
    for version in spec["versions"].items() {
        if version["served"].flag() == Some(false) {
            continue;
        }
        let schema = version["schema"].get("openAPIV3Schema").or(shared_schema)?;
        if !budget.spend(schema.entries().len(), group.len() + kind.len()) {
            return None;
        }
        let name = format_compact!("{group}/{} {kind}", version["name"].word()?);
        types.insert(name, resource_type(schema, budget));
    }
    Some(types)
}

fn resource_type(schema: &Node, budget: &ExpansionBudget) -> ResourceType {
    let mut reader = SchemaReader::new(schema, Dialect::Kubernetes, budget);
    let root = reader.reserve_object(schema);
    let mut objects = reader.finish();
    let attributes = match objects[root].get("status") {
        Some(status) => status_attributes(&status.kind, &objects, budget),
        None => BTreeMap::new(),
    };
    objects[root].properties.retain(|property| !STANDARD_KEYS.contains(&property.name.as_str()));
    ResourceType { root, objects: Arc::new(objects), attributes, lists_values: true, ..ResourceType::default() }
}

/// Each leaf of `status`, by its path.
fn status_attributes(status: &Type, objects: &[Object], budget: &ExpansionBudget) -> BTreeMap<Str, Type> {
    let mut attributes = BTreeMap::new();
    let mut pending = vec![(String::from("status"), status)];
    while let Some((mut path, kind)) = pending.pop() {
        if let Some(index) = kind.object()
            && path.len() < LONGEST_PATH
        {
            kind.push_steps(&mut path);
            for property in &objects[index].properties {
                if !budget.spend(1, path.len() + property.name.len()) {
                    break;
                }
                pending.push((format!("{path}.{}", property.name), &property.kind));
            }
        } else {
            attributes.insert(Str::from(path), kind.clone());
        }
    }
    attributes
}
