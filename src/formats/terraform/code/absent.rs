//! Finds the resources that the code surely makes, and that the state lacks.

use super::super::Type;
use super::super::address::Address;
use super::super::hcl::Block;
use super::super::instance::{Instance, Role};
use super::expansion::Each;
use super::scope::Site;
use crate::document::Str;

pub const MAX_ABSENT: usize = 100_000;

/// Adds those of a module and of the modules that it calls.
pub fn find(site: &Site, absent: &mut Vec<Instance>) {
    let called = site.module.called;
    if called.is_incomplete || !called.leads_to_ours {
        return;
    }
    for (name, block) in called.module.named("resource").filter(|(_, block)| Type::is_of_interest(&block.labels[0])) {
        let stored = site.evaluation.stored.instances(&site.module.address, name);
        for (key, _) in site.expansion(name, block).instances.iter().flatten() {
            if absent.len() <= MAX_ABSENT && !stored.is_some_and(|stored| stored.contains_key(key)) {
                let address = site.module.address.with(name, key.clone()).to_string();
                let instance = Instance::new(block.labels[0].clone(), address.into(), Role::Absent);
                absent.push(Instance { provider: provider_of(site, block), ..instance });
            }
        }
    }
    for (name, block) in called.module.named("module") {
        for (key, value) in site.expansion(name, block).instances.iter().flatten() {
            if absent.len() <= MAX_ABSENT
                && let Some(inner) = site.in_called(name, Each { key: key.clone(), value: value.clone() })
            {
                find(&inner, absent);
            }
        }
    }
}

/// The key of the provider that a resource with no state would use. It is empty where a module call chooses that.
fn provider_of(site: &Site, resource: &Block) -> Str {
    let mut module = site.clone();
    while let Some((caller, call)) = module.at_call() {
        if call.body.argument("providers").is_some() || module.module.called.module.of_kind("provider").next().is_some()
        {
            return Str::default();
        }
        module = caller;
    }
    match resource.body.argument("provider").and_then(|provider| provider.expression.as_reference()) {
        Some(reference) => Address::of_reference(&reference)
            .map_or(reference.root.clone(), |(named, _)| named.blocks().join(".").into()),
        None => "aws".into(),
    }
}
