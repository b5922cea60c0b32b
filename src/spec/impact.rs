//! Which of a type's changes touch a declaration: those to what it uses, or now must use.

use std::sync::Arc;

use super::{Mark, PropertyChange, TypeDrift, Update, secrecy, usage};
use crate::document::Node;
use crate::model::{Body, Declaration, Difference, Str, within};

/// One way in which a change touches a declaration.
struct Effect {
    line: u32,
    was: String,
    now: String,
    why: &'static str,
    breaking: bool,
}

impl Effect {
    fn breaking(line: u32, was: impl Into<String>, now: impl Into<String>, why: &'static str) -> Self {
        Self { line, was: was.into(), now: now.into(), why, breaking: true }
    }

    fn harmless(line: u32, was: impl Into<String>, now: impl Into<String>, why: &'static str) -> Self {
        Self { breaking: false, ..Self::breaking(line, was, now, why) }
    }
}

pub fn differences(declaration: &Declaration, body: &Body, drift: &TypeDrift) -> Vec<Difference> {
    let TypeDrift { diff, versions, .. } = drift;
    if diff.change == Mark::Removed {
        let why = "this type, or this version of it, no longer exists";
        let effect = Effect::breaking(declaration.at.line, "present", "removed", why);
        return vec![difference(&diff.name, &[effect], versions)];
    }

    let mut differences = Vec::new();
    let mut last_new_rule: Option<&PropertyChange> = None;
    for change in &diff.changes {
        // A block's new update rule is reported once, and not again for all that is in it.
        let is_inherited =
            last_new_rule.is_some_and(|outer| within(&change.path, &outer.path) && outer.effective == change.effective);
        let new_rule = if is_inherited { None } else { change.effective };
        if new_rule.is_some() {
            last_new_rule = Some(change);
        }
        let effects = property_effects(change, new_rule, body);
        if !effects.is_empty() {
            differences.push(difference(&change.path, &effects, versions));
        }
    }
    for change in &diff.attributes {
        if let Some(effect) = attribute_effect(change, body) {
            differences.push(difference(&format!("GetAtt {}", change.path), &[effect], versions));
        }
    }
    differences
}

fn difference(field: &str, effects: &[Effect], versions: &str) -> Difference {
    let joined = |part: fn(&Effect) -> &str| Vec::from_iter(effects.iter().map(part)).join(", and ");
    Difference {
        field: field.to_owned().into(),
        line: effects.first().map(|effect| effect.line).filter(|line| *line > 0),
        expected: crate::model::Value::Text(joined(|effect| &effect.was).into()).into(),
        live: crate::model::Value::Text(joined(|effect| &effect.now).into()).into(),
        basis: crate::model::Basis { cloud: format!("{} ({versions})", joined(|effect| effect.why)), tool: None },
        breaking: Some(effects.iter().any(|effect| effect.breaking)),
        ..Difference::default()
    }
}

fn attribute_effect(change: &PropertyChange, body: &Body) -> Option<Effect> {
    if !change.breaking {
        return None;
    }
    let (_, line) = body.attributes.iter().find(|(name, _)| *name == change.path)?;
    let why = "the template reads this attribute";
    Some(match &change.kind {
        Some([old, new]) => Effect::breaking(*line, old, new, why),
        None => Effect::breaking(*line, "present", "removed", why),
    })
}

fn property_effects(change: &PropertyChange, new_rule: Option<[Update; 2]>, body: &Body) -> Vec<Effect> {
    let steps = change.steps();
    let mut effects = Vec::from_iter(missing_requirement(change, &steps, body));
    let is_missing_somewhere = !effects.is_empty();

    let branches = [&body.properties].into_iter().chain(&body.otherwise);
    let values: Vec<&Node> = branches.flat_map(|properties| usage::values_at(properties, &steps)).collect();
    let Some(line) = values.first().map(|value| value.line) else { return effects };

    if change.change == Mark::Removed && change.breaking {
        effects.push(Effect::breaking(line, "present", "removed", "it is used here, and no longer exists"));
    }
    if let Some([old, new]) = new_rule {
        effects.push(update_effect(line, old, new));
    }
    if let Some([_, is_required]) = change.required
        && !is_missing_somewhere
    {
        effects.push(if is_required {
            Effect::harmless(line, "optional", "required", "it is given, and can no longer be left out")
        } else {
            Effect::harmless(line, "required", "optional", "it can now be left out")
        });
    }
    if let Some([old, new]) = &change.kind
        && change.narrowed
    {
        effects.push(Effect::breaking(line, old, new, "it takes another type of value"));
    }
    effects.extend(value_no_longer_allowed(change, values));
    effects
}

fn missing_requirement(change: &PropertyChange, steps: &[&str], body: &Body) -> Option<Effect> {
    let was = if change.change == Mark::Added && change.breaking {
        "absent"
    } else if change.required == Some([false, true]) {
        "optional"
    } else {
        return None;
    };
    let block = usage::block_lacking(&body.properties, steps)?;
    Some(Effect::breaking(block.line, was, "required", "it must now be given, and is not"))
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

fn value_no_longer_allowed(change: &PropertyChange, values: Vec<&Node>) -> Option<Effect> {
    let [old, new] = change.allowed.as_ref()?;
    for node in values.into_iter().flat_map(usage::flattened) {
        if let Some(value) = node.text()
            && allows(old, value)
            && !allows(new, value)
        {
            let value = secrecy::shown(&change.path, value);
            let was = format!("{value} is allowed");
            let now = format!("{value} is not allowed");
            return Some(Effect::breaking(node.line, was, now, "its value is no longer allowed"));
        }
    }
    None
}

fn allows(allowed: &Option<Arc<[Str]>>, value: &str) -> bool {
    allowed.as_ref().is_none_or(|allowed| allowed.iter().any(|other| other == value))
}
