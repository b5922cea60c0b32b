//! What a type's changes do to the lines of code that name a part of a resource without setting it.

use super::effect::{Effect, Effects};
use crate::model::{Access, Mention, MentionedBy};
use crate::spec::{Mark, PropertyChange, Shape, TypeDiff};

/// A change after which something can no longer be read, or not in the same way.
struct Obstacle<'a> {
    change: &'a PropertyChange,
    names: Vec<&'a str>,
}

pub fn add_effects(diff: &TypeDiff, mentions: &[Mention], effects: &mut Effects) {
    if mentions.is_empty() {
        return;
    }
    let mut obstacles = Vec::new();
    for change in diff.changes.iter().chain(&diff.attributes) {
        if change.reshaped || (change.change == Mark::Removed && !change.still_readable) {
            let names = change.steps().into_iter().map(|step| step.trim_end_matches("[]")).collect();
            obstacles.push(Obstacle { change, names });
        }
    }
    // A reference fails at the outermost one.
    obstacles.sort_by_key(|obstacle| obstacle.names.len());
    for mention in mentions {
        let first = obstacles.iter().find_map(|obstacle| Some((obstacle.change, obstacle.effect_on(mention)?)));
        if let Some((change, effect)) = first {
            effects.add(&change.path, Some(&mention.at.file), effect);
        }
    }
}

impl Obstacle<'_> {
    fn effect_on(&self, mention: &Mention) -> Option<Effect> {
        let rest = after(&self.names, &mention.path)?;
        let line = mention.at.line;
        let takes_the_next_step = !rest.is_empty() && rest.len() <= mention.own_steps;
        let names_it = rest.len() < mention.own_steps;
        let is_at_fault = names_it || (takes_the_next_step && self.change.reshaped);
        if !is_at_fault {
            return None;
        }
        let Some([old, new]) = self.change.types.as_deref() else {
            let why = match mention.by {
                MentionedBy::Expression => "it is read here, and no longer exists",
                MentionedBy::IgnoreChanges => "ignore_changes names it, and it no longer exists",
            };
            return Some(Effect::removed(line, why));
        };
        let fails = match rest.first() {
            Some(access) => allows(old.shape(), access) && !allows(new.shape(), access),
            // Whatever took the whole list will take a set.
            None => mention.by == MentionedBy::Expression && (old.shape(), new.shape()) != (Shape::List, Shape::Set),
        };
        fails.then(|| Effect::breaking(line, old.to_string(), new.to_string(), "this refers to it as it was"))
    }
}

/// What is left of `path` once it has passed through these names. `None` if it leads elsewhere.
fn after<'a>(names: &[&str], mut path: &'a [Access]) -> Option<&'a [Access]> {
    for name in names {
        let is_any_key = *name == "*";
        while !is_any_key && matches!(path.first(), Some(Access::Index | Access::Each)) {
            path = &path[1..];
        }
        let access = path.split_off_first()?;
        if !is_any_key && !matches!(access, Access::Name(written) if written == name) {
            return None;
        }
    }
    Some(path)
}

fn allows(shape: Shape, access: &Access) -> bool {
    match shape {
        Shape::Any => true,
        Shape::Scalar => false,
        Shape::List => matches!(access, Access::Index | Access::Each),
        Shape::Set => matches!(access, Access::Each),
        Shape::Named => matches!(access, Access::Name(_) | Access::Each),
    }
}
