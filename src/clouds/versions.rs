//! Launch template versions, which every cloud numbers, lists and deletes in the same way.

use std::collections::HashSet;

use super::{Item, Remembered};
use crate::document::Node;
use crate::kinds::template;
use crate::model::{Entry, Estate, Fields, ResourceKind, Str, Value, split_version_id, version_id};

/// What `doctor` says is lost without the listing of templates, or that of their versions.
pub const NO_TEMPLATES: &str = "launch templates are not checked, and no outdated instance is found";

const TEMPLATE_ID: &str = "LaunchTemplateId";

/// What a version gives away about its template.
#[derive(Clone)]
pub struct TemplateHint {
    pub id: Str,
    name: Str,
    number: u64,
    is_default: bool,
}

impl TemplateHint {
    /// Builds up a template from its versions, for recordings that lack the listing of templates.
    pub fn add_to(self, fields: &mut Fields) {
        let latest = fields.whole_number(template::LATEST).unwrap_or(0).max(self.number);
        fields.insert(Entry::new(template::NAME, Value::Text(self.name)));
        fields.insert(Entry::new(template::LATEST, Value::Number(latest as f64)));
        if self.is_default {
            fields.insert(Entry::new(template::DEFAULT, Value::Number(self.number as f64)));
        }
    }
}

/// What an entry of a listing of versions says. `fields` were read from it.
pub fn items(entry: &Node, fields: Vec<Entry>) -> Vec<Item> {
    let Some(template) = entry[TEMPLATE_ID].word() else {
        return vec![Item::Unidentified { key: TEMPLATE_ID }];
    };
    let Some(Ok(number)) = entry["VersionNumber"].text().map(str::parse) else {
        return Vec::new();
    };
    let hint = TemplateHint {
        id: template.into(),
        name: entry["LaunchTemplateName"].word().unwrap_or_default().into(),
        number,
        is_default: entry["DefaultVersion"].flag() == Some(true),
    };
    let id = version_id(template, number);
    vec![Item::TemplateHint(hint), Item::Resource { kind: ResourceKind::Version, id, fields: fields.into() }]
}

/// The template that these entries are versions of, if they are all of one.
pub fn only_template(entries: &[Node]) -> Option<Str> {
    let first = entries.first()?[TEMPLATE_ID].word()?;
    entries.iter().all(|entry| entry[TEMPLATE_ID].word() == Some(first)).then(|| first.into())
}

/// The versions that something can still refer to. `launched_from` are the templates of the instances that exist.
pub fn recall(versions: Remembered, estate: &Estate, launched_from: &HashSet<&str>) -> Remembered {
    let cannot_tell_what_is_gone =
        estate.unlisted(ResourceKind::Instance).is_some() || estate.unlisted(ResourceKind::Template).is_some();
    let all_are_recorded = estate.recorded && estate.unlisted(ResourceKind::Version).is_none();
    let mut recalled = Vec::new();
    for (id, mut fields) in versions {
        let template = split_version_id(&id).map_or("", |(template, _)| template);
        let template_may_exist = cannot_tell_what_is_gone || estate.get(ResourceKind::Template, template).is_some();
        if all_are_recorded || !template_may_exist {
            mark_deleted(&mut fields);
        }
        if template_may_exist || launched_from.contains(template) {
            recalled.push((id, fields));
        }
    }
    recalled
}

pub(super) fn mark_deleted(version: &mut Fields) {
    version.insert(Entry::new(template::DELETED, Value::Flag(true)));
}
