//! A case's declarations, as the files that their tools write.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value, json};

use super::case::{BASE, Case, Change, patched};

const PROVIDER: &str = "registry.terraform.io/hashicorp/aws";

static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(?<module>module\..*)\.)?(?<data>data\.)?(?<type>\w+)\.(?<name>[\w-]+)(?:\[(?<key>.*)\])?$")
        .unwrap()
});

type Attributes = Map<String, Value>;

/// Each file's text, by its name.
pub fn files(case: &Case) -> BTreeMap<String, String> {
    let mut files = case.files.clone();
    let mut add = |name: &str, content: Value| files.insert(name.into(), format!("{content:#}"));
    if let Some(properties) = &case.crossplane {
        let patch = json!({"metadata": case.metadata, "spec": {"forProvider": properties}});
        add("web.yaml", patched("crossplane", &patch));
    }
    if let Some(attributes) = &case.terraform {
        let address = format!("{}.web", case.terraform_type.as_deref().unwrap_or("aws_instance"));
        add("terraform.tfstate", state(&BTreeMap::from([(address, attributes.clone())])));
    }
    if let Some(resources) = &case.state {
        add("terraform.tfstate", state(resources));
    }
    for (name, resources) in &case.states {
        add(name, state(resources));
    }
    if let Some(changes) = &case.plan {
        add("plan.json", plan(changes));
    }
    files
}

fn base_attributes(resource_type: &str) -> Attributes {
    BASE[resource_type].as_object().cloned().unwrap_or_default()
}

fn state(by_address: &BTreeMap<String, Attributes>) -> Value {
    let mut resources = Vec::new();
    for (address, own) in by_address {
        let parts = ADDRESS.captures(address).unwrap();
        let mut attributes = base_attributes(&parts["type"]);
        attributes.extend(own.clone());
        let sensitive = attributes.remove("sensitive_attributes");
        let key = parts.name("key").map(|key| serde_json::from_str::<Value>(key.as_str()).unwrap());
        let instance =
            json!({"schema_version": 1, "index_key": key, "attributes": attributes, "sensitive_attributes": sensitive});
        resources.push(json!({
            "module": parts.name("module").map(|module| module.as_str()),
            "mode": if parts.name("data").is_some() { "data" } else { "managed" },
            "type": parts["type"],
            "name": parts["name"],
            "provider": format!("provider[\"{PROVIDER}\"]"),
            "instances": [instance],
        }));
    }
    json!({"version": 4, "terraform_version": "1.9.0", "serial": 1, "resources": resources})
}

fn plan(by_address: &BTreeMap<String, Change>) -> Value {
    let mut prior = Vec::new();
    let mut planned = Vec::new();
    let mut changes = Vec::new();
    for (address, change) in by_address {
        let (resource_type, name) = address.split_once('.').unwrap();
        let resource = |key: &str, value: Value| {
            json!({
                "address": address,
                "provider_name": PROVIDER,
                "mode": "managed",
                "type": resource_type,
                "name": name,
                key: value,
            })
        };
        let mut unknown: Attributes = change.unknown.iter().map(|name| (name.clone(), json!(true))).collect();
        if change.actions.iter().any(|action| action == "create") {
            unknown.insert("id".into(), json!(true));
            unknown.insert("arn".into(), json!(true));
        }
        let before = base_attributes(resource_type);
        let mut after = Value::Null;
        if change.actions != ["delete"] {
            let attributes = before.clone().into_iter().chain(change.after.clone());
            after = attributes.filter(|(name, _)| !unknown.contains_key(name)).collect();
            planned.push(resource("values", after.clone()));
        }
        prior.push(resource("values", json!(before)));
        let change = json!({"actions": change.actions, "before": before, "after": after, "after_unknown": unknown});
        changes.push(resource("change", change));
    }
    json!({
        "format_version": "1.2",
        "terraform_version": "1.9.0",
        "planned_values": {"root_module": {"resources": planned}},
        "resource_changes": changes,
        "prior_state": {"format_version": "1.0", "values": {"root_module": {"resources": prior}}},
    })
}
