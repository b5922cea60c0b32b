//! What a declaration takes from its code besides values: the line of each field, and what its tool leaves alone.

use std::collections::HashMap;

use super::code::Source;
use super::instance::{Instance, Role};
use crate::document::Node;
use crate::model::spelling::steps;
use crate::model::{Entry, Policy};

const YET_TO_IMPORT: &str = "an import block names it, and is yet to be applied";

/// A plan has applied them already.
pub fn arguments<'a>(instance: &'a Instance) -> Option<&'a Node> {
    let in_code = instance.in_code.as_ref().filter(|_| matches!(instance.role, Role::State | Role::Absent))?;
    Some(&in_code.written.as_ref()?.arguments)
}

pub fn set_policy(instance: &Instance, attributes: &Node, policy: &mut Policy) {
    if let Some(provider) = instance.provider_settings() {
        policy.ignored = provider.ignored_in(attributes);
        policy.ignores_unknown_tags = provider.ignores_unknown_tags;
        for (key, value) in &provider.default_tags {
            if value.text().is_some() && attributes["tags"].get(key).is_none() {
                policy.default_tag_keys.push(key.clone());
            }
        }
    }
    let Some(in_code) = &instance.in_code else { return };
    policy.ignored.extend_from_slice(&in_code.lifecycle.ignored);
    policy.protected_by = in_code.lifecycle.protected_by.clone();
    policy.triggers = in_code.lifecycle.triggers.clone();
    policy.shares_block_with = in_code.shares_block_with;
    policy.lacks_its_code = in_code.is_incomplete;
    if in_code.is_imported {
        policy.busy = Some(YET_TO_IMPORT.into());
    }
}

/// Tells each entry which argument writes it, or that none does.
pub fn add_provenance(instance: &Instance, left_out: &[Source], entries: &mut [Entry]) {
    let Some(in_code) = &instance.in_code else { return };
    let Some(written) = &in_code.written else { return };
    // A resource's own tag comes after a default one, and so overrules it.
    let mut by_argument: HashMap<(&str, Option<&str>), Vec<&Source>> = HashMap::new();
    for source in in_code.provider.sources.iter().chain(&written.sources).chain(left_out) {
        by_argument.entry((&source.path, source.key.as_deref())).or_default().push(source);
    }
    for Entry { path, origin, .. } in entries {
        let Some(origin) = origin else { continue };
        let spelt = steps(&origin.spelling.path).map(|step| step.name).collect::<Vec<_>>().join(".");
        // The closest is the longest, and then the one that has the entry's key.
        let ends = spelt.rmatch_indices('.').map(|(end, _)| end);
        let mut arguments = std::iter::once(spelt.len()).chain(ends).map(|end| &spelt[..end]);
        let closest = arguments.find_map(|argument| {
            let fitting = by_argument.get(&(argument, Some(path.inner_key()))).or(by_argument.get(&(argument, None)))?;
            fitting.iter().copied().max_by_key(|source| source.line == origin.line)
        });
        if let Some(source) = closest {
            origin.provenance = Some(source.provenance.clone());
            if origin.line == 0 || source.key.is_some() {
                origin.line = source.line;
            }
        }
    }
}
