//! A launch template's versions: what each changed, who launches from it and how many instances run it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::is_gone;
use super::launchers::launchers;
use super::templates::{TemplateRef, changes};
use crate::kinds::aws::instance;
use crate::kinds::template;
use crate::model::{
    Action, Estate, Fields, Kind, LaunchedBy, Owner, ResourceKind, Str, TemplateHistory, Value, VersionLine,
    split_version_id, version_id,
};

const MOST_EXAMPLES: usize = 5;

#[derive(Serialize)]
pub struct VersionChange {
    pub field: String,
    pub from: serde_json::Value,
    pub to: serde_json::Value,
    /// What it usually takes to bring a running instance along.
    pub remedy: Action,
    #[serde(skip)]
    pub texts: Option<(String, String)>,
}

/// The id and fields of the template with this id or name.
pub fn find_template<'a>(estate: &'a Estate, id_or_name: &str) -> Option<(&'a Str, &'a Fields)> {
    estate
        .all(ResourceKind::Template)
        .iter()
        .find(|(id, fields)| *id == id_or_name || fields.text(template::NAME) == Some(id_or_name))
}

/// The number and data of a version given as a number, `$Latest` or `$Default`.
pub fn find_version<'a>(estate: &'a Estate, id: &str, version: &str) -> Option<(u64, &'a Fields)> {
    let number = TemplateRef { id_or_name: id, version }.number(estate.get(ResourceKind::Template, id))?;
    Some((
        number,
        estate.get(ResourceKind::Version, &version_id(id, number)).filter(|data| !data.is_true(template::LOST))?,
    ))
}

/// Who has to do with one version.
#[derive(Default)]
struct Use {
    instances: usize,
    examples: Vec<Str>,
    launched_by: Vec<LaunchedBy>,
}

/// Of each template, by id.
pub fn template_histories(estate: &Estate) -> Vec<TemplateHistory> {
    let templates = estate.all(ResourceKind::Template);
    let by_name: BTreeMap<_, _> =
        templates.iter().filter_map(|(id, fields)| Some((fields.text(template::NAME)?, id.as_str()))).collect();
    let mut uses: BTreeMap<&str, BTreeMap<u64, Use>> = BTreeMap::new();
    for (template, number) in estate.all(ResourceKind::Version).keys().filter_map(|id| split_version_id(id)) {
        uses.entry(template).or_default().entry(number).or_default();
    }
    for (id, live) in estate.all(ResourceKind::Instance).iter().filter(|(_, live)| !is_gone(live)) {
        let number = live.text(instance::TEMPLATE_VERSION).and_then(|number| number.parse().ok());
        if let Some((template, number)) = live.text(instance::TEMPLATE_ID).zip(number) {
            let used = uses.entry(template).or_default().entry(number).or_default();
            used.instances += 1;
            used.examples.extend((used.instances <= MOST_EXAMPLES).then(|| id.clone()));
        }
    }
    for launcher in launchers(estate) {
        for (id_or_name, version) in launcher.templates() {
            let template = by_name.get(id_or_name).copied().unwrap_or(id_or_name);
            if let Some(number) = (TemplateRef { id_or_name, version }).number(templates.get(template)) {
                let owner = Owner { name: launcher.name.into(), kind: launcher.kind };
                uses.entry(template)
                    .or_default()
                    .entry(number)
                    .or_default()
                    .launched_by
                    .push(LaunchedBy { owner, version: version.into() });
            }
        }
    }
    templates
        .iter()
        .map(|(id, fields)| history(estate, id, fields, uses.remove(id.as_str()).unwrap_or_default()))
        .collect()
}

fn history(estate: &Estate, id: &Str, fields: &Fields, uses: BTreeMap<u64, Use>) -> TemplateHistory {
    let name = fields.text(template::NAME).unwrap_or(id);
    let (mut versions, mut before) = (Vec::new(), None);
    for (number, Use { instances, examples, launched_by }) in uses {
        let data = find_version(estate, id, &number.to_string()).map(|(_, data)| data);
        let text = |field| data?.text(field).map(Str::from);
        versions.push(VersionLine {
            number,
            default: fields.whole_number(template::DEFAULT) == Some(number),
            latest: fields.whole_number(template::LATEST) == Some(number),
            deleted: data
                .map_or(estate.unlisted(ResourceKind::Version).is_none(), |data| data.is_true(template::DELETED)),
            created_at: text(template::CREATED),
            created_by: text(template::CREATOR),
            description: text(template::DESCRIPTION),
            instances: (estate.unlisted(ResourceKind::Instance).is_none()
                && estate.scope.provider == crate::model::Provider::Aws)
                .then_some(instances),
            examples,
            launched_by,
            changes: before
                .zip(data)
                .map(|(before, data)| changes(before, data).map(|change| change.path.to_string()).collect()),
        });
        before = data.or(before);
    }
    versions.reverse();
    TemplateHistory { id: id.clone(), name: name.into(), scope: estate.scope.clone(), versions }
}

pub fn version_changes(from: &Fields, to: &Fields) -> Vec<VersionChange> {
    let change = |change: super::templates::Change| VersionChange {
        field: change.path.to_string(),
        from: change.from.shown(),
        to: change.to.shown(),
        remedy: if change.path.field.kind == Kind::UserData { Action::Replace } else { change.path.field.remedy },
        texts: Value::secret_texts(change.from, change.to),
    };
    changes(from, to).map(change).collect()
}
