//! The three JSON layouts, reduced to a list of managed resource instances.

use std::collections::{HashMap, HashSet};

use compact_str::format_compact;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::Type;
use super::address::Address;
use super::instance::{Instance, PlannedChange, Role};
use super::provider::{self, Configuration};
use crate::document::{Str, SyntaxError};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Document<'a> {
    version: Option<u32>,
    format_version: Option<IgnoredAny>,
    encrypted_data: Option<IgnoredAny>,
    modules: Option<IgnoredAny>,
    #[serde(borrow)]
    resources: Vec<Block<'a>>,
    values: Option<Values<'a>>,
    planned_values: Option<Values<'a>>,
    prior_state: Option<Box<Document<'a>>>,
    resource_changes: Vec<Planned<'a>>,
    resource_drift: Vec<Planned<'a>>,
    configuration: Option<&'a RawValue>,
    errored: Option<bool>,
    complete: Option<bool>,
}

/// What a state or a plan holds.
pub struct Contents<'a> {
    pub instances: Vec<Instance<'a>>,
    /// What a state's data sources gave when they were last read. Their addresses lack the `data.`.
    pub data_sources: Vec<Instance<'a>>,
    /// It is a plan that leaves some changes out.
    pub is_partial: bool,
    pub is_plan: bool,
}

/// A resource of state version 4.
#[derive(Deserialize)]
struct Block<'a> {
    module: Option<Str>,
    mode: Str,
    r#type: Str,
    name: Str,
    #[serde(default)]
    provider: Str,
    #[serde(borrow, default)]
    instances: Vec<Stored<'a>>,
}

#[derive(Deserialize)]
struct Stored<'a> {
    #[serde(borrow)]
    index_key: Option<&'a RawValue>,
    status: Option<Str>,
    deposed: Option<IgnoredAny>,
    attributes: Option<&'a RawValue>,
    attributes_flat: Option<IgnoredAny>,
    sensitive_attributes: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Values<'a> {
    #[serde(borrow)]
    root_module: Module<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Module<'a> {
    address: Str,
    #[serde(borrow)]
    resources: Vec<Shown<'a>>,
    child_modules: Vec<Module<'a>>,
}

#[derive(Deserialize)]
struct Shown<'a> {
    mode: Str,
    r#type: Str,
    name: Str,
    #[serde(borrow)]
    index: Option<&'a RawValue>,
    deposed_key: Option<IgnoredAny>,
    #[serde(default)]
    tainted: bool,
    sensitive_values: Option<&'a RawValue>,
    values: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Planned<'a> {
    address: Str,
    deposed: Option<IgnoredAny>,
    #[serde(borrow)]
    change: PlannedChange<'a>,
}

fn address(module: &str, type_name: &str, name: &str, index: Option<&RawValue>) -> Str {
    let dot = if module.is_empty() { "" } else { "." };
    let index = index.map_or(String::new(), |index| format!("[{}]", index.get()));
    format_compact!("{module}{dot}{type_name}.{name}{index}")
}

impl<'a> Module<'a> {
    fn instances(&self, role: Role) -> Vec<Instance<'a>> {
        let mut all = Vec::new();
        for shown in self.resources.iter().filter(|shown| shown.mode == "managed" && shown.deposed_key.is_none()) {
            let address = address(&self.address, &shown.r#type, &shown.name, shown.index);
            all.push(Instance {
                values: shown.values,
                sensitive: shown.sensitive_values,
                is_tainted: shown.tainted,
                ..Instance::new(shown.r#type.clone(), address, role)
            });
        }
        for child in &self.child_modules {
            all.append(&mut child.instances(role));
        }
        all
    }
}

/// `None` if the JSON is not Terraform's.
pub fn contents(text: &str) -> Result<Option<Contents<'_>>, SyntaxError> {
    let Some(document) = parse(text)? else { return Ok(None) };
    if document.encrypted_data.is_some() {
        return Err(refusal("is encrypted; give the output of `tofu show -json` instead"));
    }
    if document.errored == Some(true) {
        return Err(refusal(
            "is a plan that failed, and lacks the changes that come after the failure; \
            fix the error that `terraform plan` printed, and plan again",
        ));
    }
    let mut all = match (document.version, &document.planned_values, &document.values) {
        (Some(4), ..) => document.stored_instances("managed")?,
        (Some(version), ..) if document.modules.is_some() || !document.resources.is_empty() => {
            return Err(refusal(&format!(
                "is state of version {version}, and only version 4 is read; \
                give the output of `terraform show -json` instead"
            )));
        }
        (_, Some(planned), _) => document.planned_instances(planned),
        (_, _, Some(values)) if document.format_version.is_some() => values.root_module.instances(Role::State),
        _ => return Ok(None),
    };
    all.retain(|instance| instance.values.is_some());
    number_lines(&mut all, text);
    Ok(Some(Contents {
        is_partial: document.complete == Some(false),
        is_plan: document.planned_values.is_some(),
        instances: all,
        data_sources: document.stored_instances("data").unwrap_or_default(),
    }))
}

fn parse(text: &str) -> Result<Option<Document<'_>>, SyntaxError> {
    let error = match serde_json::from_str(text) {
        Ok(document) => return Ok(Some(document)),
        Err(error) => error,
    };
    let line = error.line() as u32;
    if !error.is_data() {
        Err(SyntaxError { line, message: format!("cannot be parsed: {error}") })
    } else if text.contains("\"terraform_version\"") {
        // serde's own message can quote a value, which may be a secret.
        Err(SyntaxError { line, message: "is not laid out as Terraform's state or plan is".into() })
    } else {
        Ok(None)
    }
}

fn refusal(message: &str) -> SyntaxError {
    SyntaxError { line: 0, message: message.to_owned() }
}

impl<'a> Document<'a> {
    fn stored_instances(&self, mode: &str) -> Result<Vec<Instance<'a>>, SyntaxError> {
        let mut all = Vec::new();
        for block in self.resources.iter().filter(|block| block.mode == mode) {
            let is_flat = block.instances.iter().any(|stored| stored.attributes_flat.is_some());
            if is_flat && Type::named(&block.r#type).is_some() {
                return Err(refusal(
                    "has attributes in the flat form of Terraform 0.11; \
                    run `terraform apply -refresh-only` with a later version",
                ));
            }
            let module = block.module.as_deref().unwrap_or_default();
            let provider = provider::key_in_state(&block.provider);
            for stored in block.instances.iter().filter(|stored| stored.deposed.is_none()) {
                let address = address(module, &block.r#type, &block.name, stored.index_key);
                all.push(Instance {
                    values: stored.attributes,
                    sensitive: stored.sensitive_attributes,
                    is_tainted: stored.status.as_deref() == Some("tainted"),
                    provider: provider.clone(),
                    ..Instance::new(block.r#type.clone(), address, Role::State)
                });
            }
        }
        Ok(all)
    }

    fn planned_instances(&self, planned: &Values<'a>) -> Vec<Instance<'a>> {
        let mut all = planned.root_module.instances(Role::Planned);
        if let Some(prior) = self.prior_state.as_ref().and_then(|state| state.values.as_ref()) {
            let addresses: HashSet<Str> = all.iter().map(|instance| instance.address.clone()).collect();
            let prior = prior.root_module.instances(Role::Unplanned);
            all.extend(prior.into_iter().filter(|instance| !addresses.contains(&instance.address)));
        }

        let mut changes: HashMap<&Str, PlannedChange> = HashMap::new();
        for changed in self.resource_changes.iter().filter(|changed| changed.deposed.is_none()) {
            changes.insert(&changed.address, changed.change);
        }
        // What was deleted behind Terraform's back is planned as new, and has its old id only here.
        for drifted in self.resource_drift.iter().filter(|drifted| drifted.deposed.is_none()) {
            let change = changes.entry(&drifted.address).or_default();
            change.before = change.before.or(drifted.change.before);
        }
        for instance in &mut all {
            instance.change = changes.get(&instance.address).copied().unwrap_or_default();
        }
        self.add_providers(&mut all);
        all
    }

    fn add_providers(&self, instances: &mut [Instance]) {
        let parsed = self.configuration.and_then(|raw| serde_json::from_str::<Configuration>(raw.get()).ok());
        let Some(configuration) = parsed else { return };
        let keys = configuration.provider_keys();
        let settings = configuration.settings();
        for instance in instances {
            let block = Address::parse(&instance.address).unwrap_or_default().blocks().join(".");
            if let Some(key) = keys.get(&block) {
                instance.provider = key.clone();
            }
            instance.planned_provider = settings.get(&instance.provider).cloned();
        }
    }
}

/// Puts the instances in the order of the text, and gives each the line on which its values start.
fn number_lines(instances: &mut [Instance], text: &str) {
    let start_of =
        |instance: &Instance| instance.values.map_or(text, RawValue::get).as_ptr().addr() - text.as_ptr().addr();
    instances.sort_by_key(start_of);
    let mut offset = 0;
    let mut line = 1;
    for instance in instances {
        let start = start_of(instance);
        line += text.as_bytes()[offset..start].iter().filter(|byte| **byte == b'\n').count() as u32;
        instance.line = line;
        offset = start;
    }
}
