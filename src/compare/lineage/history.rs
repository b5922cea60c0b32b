//! A launch template's versions: what each changed, who launches from it and how many instances run it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Launchers, TemplateRef};
use crate::compare::is_gone;
use crate::kinds::template;
use crate::model::{
    Action, Estate, Fields, Kind, LaunchedBy, Owner, OwnerKind, Path, ResourceKind, Str, TemplateHistory, Value,
    VersionLine, split_version_id, version_id,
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
    let mut templates = estate.all(ResourceKind::Template).iter();
    templates.find(|(id, fields)| *id == id_or_name || fields.text(template::NAME) == Some(id_or_name))
}

/// The number and data of a version given as a number, `$Latest` or `$Default`.
pub fn find_version<'a>(estate: &'a Estate, id: &str, version: &str) -> Option<(u64, &'a Fields)> {
    let number = TemplateRef { id_or_name: id, version }.number(estate.get(ResourceKind::Template, id))?;
    Some((number, known_data(estate, id, number)?))
}

fn known_data<'a>(estate: &'a Estate, template: &str, number: u64) -> Option<&'a Fields> {
    estate.get(ResourceKind::Version, &version_id(template, number)).filter(|data| !data.is_true(template::LOST))
}

/// What differs between the data of two versions.
pub fn version_changes(from: &Fields, to: &Fields) -> Vec<VersionChange> {
    let entries = from.entries().iter().chain(to.entries());
    let paths: BTreeSet<&Path> = entries.map(|entry| &entry.path).collect();
    let mut changes = Vec::new();
    for path in paths.into_iter().filter(|path| path.field.table() != template::TABLE) {
        let old = from.at(path).unwrap_or(&Value::None);
        let new = to.at(path).unwrap_or(&Value::None);
        if old.same(new, path.field.kind) {
            continue;
        }
        // User data runs only at first boot.
        let remedy = if path.field.kind == Kind::UserData { Action::Replace } else { path.field.remedy };
        let texts = Value::secret_texts(old, new);
        changes.push(VersionChange { field: path.to_string(), from: old.shown(), to: new.shown(), remedy, texts });
    }
    changes
}

/// Who has to do with one version.
#[derive(Default)]
struct Usage {
    instances: usize,
    examples: Vec<Str>,
    launched_by: Vec<LaunchedBy>,
}

/// By template id and version number.
#[derive(Default)]
struct Usages<'a>(BTreeMap<&'a str, BTreeMap<u64, Usage>>);

impl<'a> Usages<'a> {
    fn of(&mut self, template: &'a str, number: u64) -> &mut Usage {
        self.0.entry(template).or_default().entry(number).or_default()
    }

    fn add_instances(&mut self, estate: &'a Estate) {
        let Some(rules) = ResourceKind::Instance.in_cloud(estate.scope.provider) else { return };
        for (id, live) in estate.all(ResourceKind::Instance).iter().filter(|(_, live)| !is_gone(live)) {
            let Some((template, number)) = rules.launched_from(live) else { continue };
            let usage = self.of(template, number);
            usage.instances += 1;
            if usage.instances <= MOST_EXAMPLES {
                usage.examples.push(id.clone());
            }
        }
    }

    fn add_launchers(&mut self, estate: &'a Estate) {
        let templates = estate.all(ResourceKind::Template);
        let by_name: BTreeMap<&str, &str> =
            templates.iter().filter_map(|(id, fields)| Some((fields.text(template::NAME)?, id.as_str()))).collect();
        let resolve = |reference: TemplateRef<'a>| {
            let template = by_name.get(reference.id_or_name).copied().unwrap_or(reference.id_or_name);
            Some((template, reference.number(templates.get(template))?))
        };
        for launcher in Launchers::new(estate).all() {
            for (id_or_name, version) in launcher.templates() {
                if let Some((template, number)) = resolve(TemplateRef { id_or_name, version }) {
                    self.of(template, number).add_launcher(launcher.owner(), version);
                }
            }
        }
        for (owner, reference) in copiers(estate) {
            // A version that nobody asked for would pass for a deleted one.
            if let Some((template, number)) = resolve(reference)
                && known_data(estate, template, number).is_some()
            {
                self.of(template, number).add_launcher(owner, reference.version);
            }
        }
    }
}

impl Usage {
    fn add_launcher(&mut self, owner: Owner, version: &str) {
        self.launched_by.push(LaunchedBy { owner, version: version.into(), stale: false });
    }
}

/// The owners that launch from their own copy of a template's version, as node groups do.
fn copiers(estate: &Estate) -> Vec<(Owner, TemplateRef<'_>)> {
    let mut copiers = Vec::new();
    for &owner_kind in OwnerKind::ALL {
        let Some(kind) = owner_kind.resource_kind() else { continue };
        let Some(rules) = kind.in_cloud(estate.scope.provider) else { continue };
        for (id, live) in estate.all(kind) {
            if let Some(reference) = rules.copied_template(live) {
                copiers.push((Owner { name: id.clone(), kind: owner_kind }, reference));
            }
        }
    }
    copiers
}

/// One for each template, in the order of their ids.
pub fn template_histories(estate: &Estate) -> Vec<TemplateHistory> {
    let mut usages = Usages::default();
    for (template, number) in estate.all(ResourceKind::Version).keys().filter_map(|id| split_version_id(id)) {
        usages.of(template, number);
    }
    usages.add_instances(estate);
    usages.add_launchers(estate);
    let mut histories = Vec::new();
    for (id, fields) in estate.all(ResourceKind::Template) {
        histories.push(history(estate, id, fields, usages.0.remove(id.as_str()).unwrap_or_default()));
    }
    histories
}

fn history(estate: &Estate, id: &Str, fields: &Fields, usages: BTreeMap<u64, Usage>) -> TemplateHistory {
    let shows_lineage = ResourceKind::Instance.in_cloud(estate.scope.provider).is_some_and(|kind| kind.shows_lineage());
    let can_count_instances = shows_lineage && estate.unlisted(ResourceKind::Instance).is_none();
    let mut versions = Vec::new();
    let mut previous = None;
    for (number, usage) in usages {
        let data = known_data(estate, id, number);
        let text = |field| data?.text(field).map(Str::from);
        let deleted = match data {
            Some(data) => data.is_true(template::DELETED),
            None => estate.unlisted(ResourceKind::Version).is_none(),
        };
        let changes = previous.zip(data).map(|(previous, data)| version_changes(previous, data));
        versions.push(VersionLine {
            number,
            default: fields.whole_number(template::DEFAULT) == Some(number),
            latest: fields.whole_number(template::LATEST) == Some(number),
            deleted,
            created_at: text(template::CREATED),
            created_by: text(template::CREATOR),
            description: text(template::DESCRIPTION),
            instances: can_count_instances.then_some(usage.instances),
            examples: usage.examples,
            launched_by: usage.launched_by,
            changes: changes.map(|changes| changes.into_iter().map(|change| change.field).collect()),
        });
        previous = data.or(previous);
    }
    versions.reverse();
    let name = fields.text(template::NAME).unwrap_or(id);
    TemplateHistory { id: id.clone(), name: name.into(), scope: estate.scope.clone(), versions }
}
