//! A launch template's versions: what each changed, who launches from it and how many instances run it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::is_gone;
use super::members::launchers;
use super::templates::{TemplateRef, changes};
use crate::model::table::{instance, template};
use crate::model::{
    Action, Estate, Fields, Kind, Owner, ResourceKind, Scope, Str, Value, split_version_id, version_id,
};

#[derive(Serialize)]
pub struct TemplateHistory {
    pub id: Str,
    pub name: Str,
    #[serde(flatten)]
    pub scope: Scope,
    /// Newest first.
    pub versions: Vec<VersionLine>,
}

#[derive(Serialize)]
pub struct VersionLine {
    pub number: u64,
    pub default: bool,
    pub latest: bool,
    pub deleted: bool,
    pub created_at: Option<Str>,
    pub created_by: Option<Str>,
    pub description: Option<Str>,
    /// `None` if the instances were not listed, or as on ECS do not say where they came from.
    pub instances: Option<usize>,
    pub launched_by: Vec<LaunchedBy>,
    /// The fields that differ from the known version before it.
    pub changes: Option<Vec<String>>,
}

#[derive(Serialize)]
pub struct LaunchedBy {
    #[serde(flatten)]
    pub owner: Owner,
    /// As the owner asks for it: a number, `$Latest` or `$Default`.
    pub version: Str,
}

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

pub fn template_history(estate: &Estate, id: &Str, fields: &Fields) -> TemplateHistory {
    let name = fields.text(template::NAME).unwrap_or(id);
    let mut running: BTreeMap<u64, usize> = BTreeMap::new();
    for live in estate
        .all(ResourceKind::Instance)
        .values()
        .filter(|live| !is_gone(live) && live.text(instance::TEMPLATE_ID) == Some(id))
    {
        if let Some(number) = live.text(instance::TEMPLATE_VERSION).and_then(|number| number.parse().ok()) {
            *running.entry(number).or_default() += 1;
        }
    }
    let mut users: BTreeMap<u64, Vec<LaunchedBy>> = BTreeMap::new();
    for launcher in launchers(estate) {
        for (id_or_name, version) in launcher.templates().into_iter().filter(|(of, _)| of == id || *of == name) {
            let user = LaunchedBy {
                owner: Owner { name: launcher.name.into(), kind: launcher.kind },
                version: version.into(),
            };
            if let Some(number) = (TemplateRef { id_or_name, version }).number(Some(fields)) {
                users.entry(number).or_default().push(user);
            }
        }
    }
    let known = estate
        .all(ResourceKind::Version)
        .keys()
        .filter_map(|version| split_version_id(version))
        .filter(|(of, _)| of == id);
    let numbers: BTreeSet<u64> =
        known.map(|(_, number)| number).chain(running.keys().chain(users.keys()).copied()).collect();

    let (mut versions, mut before) = (Vec::new(), None);
    for number in numbers {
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
                .then(|| running.get(&number).copied().unwrap_or(0)),
            launched_by: users.remove(&number).unwrap_or_default(),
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
