//! What the code's `provider` blocks say of every resource's tags and region.

use std::collections::HashMap;
use std::sync::Arc;

use super::super::address::{Address, Key};
use super::super::hcl::{Block, Value};
use super::super::provider::{IGNORE_TAGS, ProviderSettings};
use super::arguments::{argument, known_entries};
use super::expansion::Each;
use super::scope::{Evaluation, Site};
use super::tree::literal_text;
use crate::document::{Data, Str};
use crate::model::{Provenance, Supplier};

/// The settings of each configuration that was asked for, by its key.
#[derive(Default)]
pub struct Providers(HashMap<Str, Arc<ProviderSettings>>);

impl Providers {
    /// `key` is as a plan has it: `aws`, `aws.west` or `module.a:aws`.
    pub fn get(&mut self, evaluation: &Evaluation, key: &str) -> Arc<ProviderSettings> {
        self.0.entry(key.into()).or_insert_with(|| Arc::new(find(evaluation, key))).clone()
    }
}

fn find(evaluation: &Evaluation, key: &str) -> ProviderSettings {
    let (module, name) = key.rsplit_once(':').unwrap_or(("", key));
    let not_known = ProviderSettings { ignores_unknown_tags: true, ..ProviderSettings::default() };
    let mut site = evaluation.root();
    // A module that has a provider block cannot be repeated.
    for step in Address::parse(module).unwrap_or_default().steps {
        match site.in_called(&step.block, Each::NONE) {
            Some(inner) => site = inner,
            None => return not_known,
        }
    }
    let called = site.module.called;
    match called.module.of_kind("provider").find(|block| name_of(block) == name) {
        Some(block) => {
            let each = Each { key: Key::None, value: Value::unknown("it differs among the provider's instances") };
            settings(&site.within(each), block)
        }
        None if called.is_incomplete => not_known,
        None => ProviderSettings::default(),
    }
}

fn name_of(provider: &Block) -> String {
    let name = provider.labels.first().cloned().unwrap_or_default();
    match literal_text(provider, "alias") {
        Some(alias) => format!("{name}.{alias}"),
        None => name.into(),
    }
}

fn settings(site: &Site, provider: &Block) -> ProviderSettings {
    let region = provider.body.argument("region").and_then(|region| site.value_of(region).text());
    let mut settings = ProviderSettings { region, ..ProviderSettings::default() };
    for tags in provider.body.blocks_of("default_tags").filter_map(|block| block.body.argument("tags")) {
        let node = argument(site, tags, "tags", &[], &mut settings.sources);
        settings.default_tags = match node.data {
            Data::Map(entries) => entries,
            _ => known_entries(site, tags),
        };
    }
    settings.sources.retain(|source| source.key.is_some());
    for source in &mut settings.sources {
        if let Provenance::Written(argument) = Arc::make_mut(&mut source.provenance) {
            let name = "the provider's default_tags".into();
            argument.supplied_by.insert(0, Supplier { name, file: argument.file.clone(), line: source.line });
        }
    }
    for argument in provider.body.blocks_of(IGNORE_TAGS).flat_map(|block| &block.body.arguments) {
        let reason = format!("{IGNORE_TAGS} at {}", argument.at);
        let value = site.value_of(argument);
        let value = if site.evaluation.budget.pay_for(&value) { value } else { Value::unknown("it is too large") };
        settings.ignore(&argument.name, &value.to_node(0), &reason.into());
    }
    let mut dynamic = provider.body.blocks_of("dynamic");
    settings.ignores_unknown_tags |= dynamic.any(|block| block.labels.iter().any(|label| label == IGNORE_TAGS));
    settings
}
