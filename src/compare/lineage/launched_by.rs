//! Notes on each declared launch template who launches from it, so that a report can be narrowed to a group or fleet.

use std::collections::{BTreeSet, HashMap};

use crate::compare::{Context, Verdict};
use crate::model::{ResourceKind, split_version_id};

pub fn note_launchers(context: &Context, verdicts: &mut [Verdict]) {
    let mut by_template: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for launcher in context.launchers.all().iter().filter(|launcher| !launcher.is_spent) {
        for (id_or_name, _) in launcher.templates() {
            // A template that is gone is reported under the id or name that is left of it.
            let template = context.template_id(id_or_name).unwrap_or(id_or_name);
            by_template.entry(template).or_default().insert(launcher.name);
        }
    }
    for Verdict { checked, .. } in verdicts {
        let resource = &checked.subject.resource;
        let template = match (resource.kind, resource.id.as_deref()) {
            (ResourceKind::Template, Some(id)) => id,
            (ResourceKind::Version, Some(id)) => split_version_id(id).map_or(id, |(template, _)| template),
            _ => continue,
        };
        checked.launched_by = by_template.get(template).into_iter().flatten().map(|name| (*name).into()).collect();
    }
}
