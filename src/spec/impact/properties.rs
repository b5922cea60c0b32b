//! What the change to one property does to the lines that set it, and to the blocks that do not.

use std::sync::Arc;

use super::effect::Effect;
use crate::document::{Data, Node};
use crate::model::{Body, Str};
use crate::spec::{Family, Mark, PropertyChange, Update, secrecy, usage};

/// One for each block that lacks a property which has become required.
pub fn missing_requirements(change: &PropertyChange, body: &Body) -> Vec<Effect> {
    let was = if change.change == Mark::Added && change.breaking {
        "absent"
    } else if change.required == Some([false, true]) {
        "optional"
    } else {
        return Vec::new();
    };
    let steps = change.steps();
    let name = steps[steps.len() - 1];
    let lacking = usage::parents(&body.properties, &steps).into_iter().filter(|block| block[name].is_null());
    lacking.map(|block| Effect::breaking(block.line, was, "required", "it must now be given, and is not")).collect()
}

pub fn on_uses(family: Family, change: &PropertyChange, new_rule: Option<[Update; 2]>, body: &Body) -> Vec<Effect> {
    let steps = change.steps();
    let branches = [&body.properties].into_iter().chain(&body.otherwise);
    let values = branches.flat_map(|properties| usage::values_at(properties, &steps));
    // A provider's upgrade loosens too much for that to be worth a line.
    let tells_of_requirement = !family.describes_code() && missing_requirements(change, body).is_empty();

    let mut effects = Vec::new();
    for value in values.filter(|value| !value.is_null() || family.describes_code()) {
        if change.change == Mark::Removed && change.breaking {
            effects.push(removal(change, value.line));
        }
        if let Some([old, new]) = new_rule {
            effects.push(update_effect(value.line, old, new));
        }
        if let Some([_, is_required]) = change.required
            && tells_of_requirement
        {
            effects.push(requirement_met(value.line, is_required));
        }
        effects.extend(narrower_type(family, change, value));
        effects.extend(values_no_longer_allowed(change, value));
    }
    effects.extend(blocks_past_the_limit(change, &steps, body));
    effects
}

fn removal(change: &PropertyChange, line: u32) -> Effect {
    if change.still_readable {
        Effect::breaking(line, "present", "read-only", "it is set here, and can now only be read")
    } else {
        Effect::removed(line, "it is used here, and no longer exists")
    }
}

fn update_effect(line: u32, old: Update, new: Update) -> Effect {
    let was = format!("update: {old}");
    let now = format!("update: {new}");
    if new > old {
        Effect::breaking(line, was, now, "changing it now takes more")
    } else {
        Effect::harmless(line, was, now, "changing it now takes less")
    }
}

fn requirement_met(line: u32, is_required: bool) -> Effect {
    if is_required {
        Effect::harmless(line, "optional", "required", "it is given, and can no longer be left out")
    } else {
        Effect::harmless(line, "required", "optional", "it can now be left out")
    }
}

fn narrower_type(family: Family, change: &PropertyChange, value: &Node) -> Option<Effect> {
    let [old, new] = change.types.as_deref()?;
    let is_a_block_already = family.describes_code() && new.is_block() && matches!(value.data, Data::Map(_));
    if !change.narrowed || is_a_block_already {
        return None;
    }
    Some(Effect::breaking(value.line, old.to_string(), new.to_string(), "it takes another type of value"))
}

fn values_no_longer_allowed(change: &PropertyChange, value: &Node) -> Vec<Effect> {
    let Some([old, new]) = &change.allowed else { return Vec::new() };
    let mut effects = Vec::new();
    for node in usage::flattened(value) {
        if let Some(text) = node.text()
            && allows(old, text)
            && !allows(new, text)
        {
            let text = secrecy::shown(&change.path, text);
            let was = format!("{text} is allowed");
            let now = format!("{text} is not allowed");
            effects.push(Effect::breaking(node.line, was, now, "its value is no longer allowed"));
        }
    }
    effects
}

fn allows(allowed: &Option<Arc<[Str]>>, value: &str) -> bool {
    allowed.as_ref().is_none_or(|allowed| allowed.iter().any(|other| other == value))
}

fn blocks_past_the_limit(change: &PropertyChange, steps: &[&str], body: &Body) -> Vec<Effect> {
    let (Some(limit), Some([old_limit, _])) = (change.lowered_limit(), change.max_blocks) else { return Vec::new() };
    let was = old_limit.map_or("any number".to_owned(), |old_limit| format!("at most {old_limit}"));
    let mut effects = Vec::new();
    for parent in usage::parents(&body.properties, steps) {
        for (position, block) in usage::values_at(parent, &steps[steps.len() - 1..]).into_iter().enumerate() {
            let why = if body.dynamic_blocks.contains(&block.line) {
                "this may make more blocks than are now allowed"
            } else if position >= limit as usize {
                "this is more blocks than are now allowed"
            } else {
                continue;
            };
            effects.push(Effect::breaking(block.line, &was, format!("at most {limit}"), why));
        }
    }
    effects
}
