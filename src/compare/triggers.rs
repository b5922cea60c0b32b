//! Finds the resources that their tool will replace because it must update another one that has drifted.

use std::collections::HashMap;

use super::Verdict;
use super::bind::Binding;
use crate::model::{Declaration, DeclarationKey, Difference, FindingKind, Removal, Trigger};

/// The drift that each declaration's tool would undo. One source can hold the same address for several owners.
type Updates<'a> = HashMap<(DeclarationKey<'a>, &'a str), &'a [Difference]>;

/// For each binding, what its tool's next apply does away with, given the verdicts so far.
pub fn removals(bindings: &[&Binding], verdicts: &[Verdict]) -> Vec<Option<Removal>> {
    let mut updates = Updates::new();
    if bindings.iter().any(|binding| !binding.declaration.policy.triggers.is_empty()) {
        for finding in verdicts.iter().flat_map(|verdict| &verdict.findings) {
            if finding.kind == FindingKind::Drift
                && let (Some(at), Some(owner)) = (&finding.subject.declared, &finding.subject.owner)
            {
                let key = DeclarationKey { source: &at.source, address: &at.address };
                updates.insert((key, &owner.name), &finding.differences);
            }
        }
    }
    bindings.iter().map(|binding| removal(binding.declaration, &updates)).collect()
}

fn removal(declaration: &Declaration, updates: &Updates) -> Option<Removal> {
    if let Some(removal) = &declaration.policy.removal {
        return Some(removal.clone());
    }
    let is_pulled = |trigger: &&Trigger| {
        let key = DeclarationKey { source: &declaration.at.source, address: &trigger.address };
        let differences = updates.get(&(key, declaration.owner.name.as_str())).copied().unwrap_or_default();
        differences.iter().any(|difference| pulls(difference, trigger))
    };
    let trigger = declaration.policy.triggers.iter().find(is_pulled)?;
    Some(Removal::Replace { because: format!("{} has drifted, and {} names it", trigger.address, trigger.reason) })
}

fn pulls(difference: &Difference, trigger: &Trigger) -> bool {
    if difference.ignored_because.is_some() {
        return false;
    }
    match (difference.field.path(), &difference.spelling) {
        (Some(path), Some(spelt)) => trigger.extent.covers(path, spelt),
        _ => difference.is_planned_replacement(),
    }
}
