//! Which of a type's changes touch a declaration, and on which lines: those to what it uses, or now must use.

mod effect;
mod mentions;
mod properties;

use super::{Mark, PropertyChange, TypeDrift};
use crate::model::{Body, Declaration, Difference, within};
use effect::{Effect, Effects};

/// One difference for each change and line.
pub fn differences(declaration: &Declaration, body: &Body, drift: &TypeDrift) -> Vec<Difference> {
    let TypeDrift { diff, versions, family } = drift;
    let mut effects = Effects::new(&declaration.at.file);
    if diff.change == Mark::Removed {
        let why = "this type, or this version of it, no longer exists";
        effects.add(&diff.name, None, Effect::removed(declaration.at.line, why));
        for mention in body.mentions.iter().filter(|mention| mention.is_direct()) {
            let why = "this refers to a resource whose type no longer exists";
            effects.add(&diff.name, Some(&mention.at.file), Effect::removed(mention.at.line, why));
        }
        return effects.into_differences(versions);
    }

    let mut last_new_rule: Option<&PropertyChange> = None;
    for change in &diff.changes {
        // A block's new update rule is reported once, and not again for all that is in it.
        let is_inherited =
            last_new_rule.is_some_and(|outer| within(&change.path, &outer.path) && outer.effective == change.effective);
        let new_rule = if is_inherited { None } else { change.effective };
        if new_rule.is_some() {
            last_new_rule = Some(change);
        }
        for effect in properties::missing_requirements(change, body) {
            let parent = change.path.rsplit_once('.').map_or("", |(parent, _)| parent);
            effects.add(&change.path, body.file_of(parent), effect);
        }
        for effect in properties::on_uses(*family, change, new_rule, body) {
            effects.add(&change.path, body.file_of(&change.path), effect);
        }
    }
    for change in diff.attributes.iter().filter(|change| change.breaking) {
        for (_, line) in body.attributes.iter().filter(|(name, _)| *name == change.path) {
            let why = "the template reads this attribute";
            let effect = match &change.kind {
                Some([old, new]) => Effect::breaking(*line, old, new, why),
                None => Effect::removed(*line, why),
            };
            effects.add(&format!("GetAtt {}", change.path), None, effect);
        }
    }
    mentions::add_effects(diff, &body.mentions, &mut effects);
    effects.into_differences(versions)
}
