//! Which of a type's changes touch a declaration: those to what it uses, or now must use.

use serde_json::json;

use super::{Mark, PropertyChange, TypeDiff, usage};
use crate::model::{Body, Declaration, Difference, HIDDEN, within};

struct Hit {
    line: u32,
    was: String,
    now: String,
    why: &'static str,
    breaking: bool,
}

fn hit(line: u32, was: impl ToString, now: impl ToString, why: &'static str, breaking: bool) -> Hit {
    Hit { line, was: was.to_string(), now: now.to_string(), why, breaking }
}

/// `versions` names the two versions, as in `12.0.0 → 12.1.0`.
pub fn of(declaration: &Declaration, body: &Body, diff: &TypeDiff, versions: &str) -> Vec<Difference> {
    let difference = |field: &str, hits: Vec<Hit>| {
        let joined = |part: fn(&Hit) -> &str| Vec::from_iter(hits.iter().map(part)).join(", and ");
        Some(Difference {
            field: field.to_owned(),
            line: Some(hits.first()?.line).filter(|line| *line > 0),
            expected: json!(joined(|hit| &hit.was)),
            live: json!(joined(|hit| &hit.now)),
            basis: format!("{} ({versions})", joined(|hit| hit.why)),
            breaking: Some(hits.iter().any(|hit| hit.breaking)),
            ..Difference::default()
        })
    };
    if diff.change == Mark::Removed {
        return Vec::from_iter(difference(
            &diff.name,
            vec![hit(
                declaration.at.line,
                "present",
                "removed",
                "this type, or this version of it, no longer exists",
                true,
            )],
        ));
    }
    // A block's new update rule is said once, not again for all that is in it.
    let mut outer: Option<&PropertyChange> = None;
    let properties = diff.changes.iter().filter_map(|change| {
        let is_said =
            outer.is_some_and(|outer| within(&change.path, &outer.path) && outer.effective == change.effective);
        if !is_said && change.effective.is_some() {
            outer = Some(change);
        }
        difference(&change.path, hits(change, body, is_said))
    });
    let attributes = diff.attributes.iter().filter(|change| change.breaking).filter_map(|change| {
        let (_, line) = body.attributes.iter().find(|(name, _)| *name == change.path)?;
        let [was, now] = change.kind.clone().unwrap_or(["present".into(), "removed".into()]);
        difference(
            &format!("GetAtt {}", change.path),
            vec![hit(*line, was, now, "the template reads this attribute", true)],
        )
    });
    properties.chain(attributes).collect()
}

fn hits(change: &PropertyChange, body: &Body, update_is_said: bool) -> Vec<Hit> {
    let steps = change.steps();
    let used =
        Vec::from_iter([&body.properties].into_iter().chain(&body.otherwise).flat_map(|body| usage::at(body, &steps)));
    let mut hits = Vec::new();
    let now_required = change.required == Some([false, true]) || (change.change == Mark::Added && change.breaking);
    let lacking = usage::lacking(&body.properties, &steps).filter(|_| now_required);
    let was = if change.change == Mark::Added { "absent" } else { "optional" };
    hits.extend(lacking.map(|block| hit(block.line, was, "required", "it must now be given, and is not", true)));
    let Some(line) = used.first().map(|first| first.line) else { return hits };

    if change.change == Mark::Removed && change.breaking {
        hits.push(hit(line, "present", "removed", "it is used here, and no longer exists", true));
    }
    if let Some([old, new]) = change.effective.filter(|_| !update_is_said) {
        let why = if new > old { "changing it now takes more" } else { "changing it now takes less" };
        hits.push(hit(line, format!("update: {old}"), format!("update: {new}"), why, new > old));
    }
    match change.required.filter(|_| lacking.is_none()) {
        Some([false, true]) => {
            hits.push(hit(line, "optional", "required", "it is given, and can no longer be left out", false))
        }
        Some(_) => hits.push(hit(line, "required", "optional", "it can now be left out", false)),
        None => {}
    }
    if let Some([old, new]) = change.kind.as_ref().filter(|_| change.narrowed) {
        hits.push(hit(line, old, new, "it takes another type of value", true));
    }
    if let Some([old, new]) = &change.allowed {
        let allows = |list: &Option<std::sync::Arc<[_]>>, value: &str| {
            list.as_ref().is_none_or(|list| list.contains(&crate::model::Str::from(value)))
        };
        let mut values = used.into_iter().flat_map(usage::items).filter_map(|node| Some((node.line, node.text()?)));
        let dropped = values.find(|(_, value)| allows(old, value) && !allows(new, value));
        hits.extend(dropped.map(|(line, value)| {
            let value = if super::is_secret(&change.path) { HIDDEN } else { value };
            hit(
                line,
                format!("{value} is allowed"),
                format!("{value} is not allowed"),
                "its value is no longer allowed",
                true,
            )
        }));
    }
    hits
}
