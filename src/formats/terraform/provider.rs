//! What the configuration of a resource's provider adds to the resource, from the code or from a plan.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;

use super::code::Source;
use crate::document::{Data, Node, Str};
use crate::model::{Extent, Ignored, TagKeys};

pub const IGNORE_TAGS: &str = "ignore_tags";

/// The attributes in which `ignore_tags` holds. It does not reach the tags in a launch template's data.
const TAGGED: [&str; 5] = ["tags", "tag", "volume_tags", "root_block_device", "ebs_block_device"];

#[derive(Default)]
pub struct ProviderSettings {
    pub region: Option<Str>,
    pub default_tags: Vec<(Str, Node)>,
    /// Of the default tags.
    pub sources: Vec<Source>,
    pub ignored_tags: Vec<(TagKeys, Arc<str>)>,
    pub ignores_unknown_tags: bool,
}

impl ProviderSettings {
    /// Takes in one argument of `ignore_tags`.
    pub fn ignore(&mut self, argument: &str, value: &Node, reason: &Arc<str>) {
        self.ignores_unknown_tags |= matches!(value.data, Data::Unknown(_));
        for item in value.items() {
            let keys = match (argument, item.text()) {
                ("keys", Some(key)) => TagKeys::Exactly(key.into()),
                ("key_prefixes", Some(prefix)) => TagKeys::StartingWith(prefix.into()),
                _ => {
                    self.ignores_unknown_tags = true;
                    continue;
                }
            };
            self.ignored_tags.push((keys, reason.clone()));
        }
    }

    pub fn ignored_in(&self, attributes: &Node) -> Vec<Ignored> {
        let mut all = Vec::new();
        for path in TAGGED.into_iter().filter(|path| attributes.get(path).is_some()) {
            for (keys, reason) in &self.ignored_tags {
                let extent = Extent { path: path.into(), tags: Some(keys.clone()) };
                all.push(Ignored { extent, reason: reason.clone() });
            }
        }
        all
    }
}

/// A state's `module.a.provider["HOST/hashicorp/aws"].west` as a plan names it: `module.a:aws.west`.
pub fn key_in_state(provider: &str) -> Str {
    let Some((module, rest)) = provider.split_once("provider[\"") else { return "aws".into() };
    let (source, alias) = rest.split_once("\"]").unwrap_or((rest, ""));
    let name = source.rsplit('/').next().unwrap_or_default();
    // OpenTofu puts an instance's key after the alias.
    let alias = alias.split('[').next().unwrap_or_default();
    match module.strip_suffix('.') {
        Some(module) => format!("{module}:{name}{alias}").into(),
        None => format!("{name}{alias}").into(),
    }
}

/// What a plan has of the code.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Configuration {
    provider_config: HashMap<Str, ConfiguredProvider>,
    root_module: ConfiguredModule,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConfiguredProvider {
    expressions: Node,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConfiguredModule {
    resources: Vec<ConfiguredResource>,
    module_calls: HashMap<Str, ModuleCall>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConfiguredResource {
    address: Str,
    provider_config_key: Str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ModuleCall {
    module: ConfiguredModule,
}

impl Configuration {
    /// The key of each resource's provider, by the resource's address without its keys.
    pub fn provider_keys(&self) -> HashMap<String, Str> {
        let mut keys = HashMap::new();
        let mut modules = vec![(String::new(), &self.root_module)];
        while let Some((prefix, module)) = modules.pop() {
            for resource in &module.resources {
                keys.insert(format!("{prefix}{}", resource.address), resource.provider_config_key.clone());
            }
            let calls = module.module_calls.iter();
            modules.extend(calls.map(|(name, call)| (format!("{prefix}module.{name}."), &call.module)));
        }
        keys
    }

    /// By the provider's key.
    pub fn settings(&self) -> HashMap<Str, Arc<ProviderSettings>> {
        let reason: Arc<str> = format!("{IGNORE_TAGS} in the plan's configuration").into();
        let mut all = HashMap::new();
        for (key, provider) in &self.provider_config {
            let mut settings = ProviderSettings::default();
            for (argument, expression) in provider.expressions[IGNORE_TAGS].items().iter().flat_map(Node::entries) {
                match expression.get("constant_value") {
                    Some(value) if expression.get("references").is_none() => settings.ignore(argument, value, &reason),
                    _ => settings.ignores_unknown_tags = true,
                }
            }
            all.insert(key.clone(), Arc::new(settings));
        }
        all
    }
}
