//! Finds launch template versions, and compares template data both ways.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::observe::{Likeness, compare};
use super::sheet::Mismatch;
use super::{Judge, Sheet};
use crate::kinds::template::*;
use crate::model::{
    DEFAULT_ALIAS, Declaration, Entry, FieldId, Fields, FindingKind, Format, Kind, LATEST_ALIAS, Need, Path,
    ResourceKind, Str, Value, split_version_id, version_id,
};

/// How an instance, group or fleet names what it launches from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TemplateRef<'a> {
    pub id_or_name: &'a str,
    pub version: &'a str,
}

pub struct Version<'a> {
    pub template: Str,
    pub number: u64,
    pub data: &'a Fields,
}

impl<'a> TemplateRef<'a> {
    /// From the fields that hold an id, a name and a version. The error is why one of them is unknown.
    pub fn read(fields: &'a Fields, [id, name, version]: [FieldId; 3]) -> Option<Result<Self, Arc<str>>> {
        let unknown =
            |field| if let Value::Unknown(why) = fields.value(field) { Some(Err(why.reason.clone())) } else { None };
        let Some(id_or_name) = fields.text(id).or(fields.text(name)) else { return unknown(id).or(unknown(name)) };
        unknown(version).or(Some(Ok(Self { id_or_name, version: fields.text(version).unwrap_or(DEFAULT_ALIAS) })))
    }

    pub fn floats(&self) -> bool {
        self.version.starts_with('$')
    }

    /// The number that its version stands for in this template.
    pub fn number(&self, template: Option<&Fields>) -> Option<u64> {
        match self.version {
            DEFAULT_ALIAS => template?.whole_number(DEFAULT),
            LATEST_ALIAS => template?.whole_number(LATEST),
            number => number.parse().ok(),
        }
    }
}

impl<'a> Judge<'a> {
    pub fn template_id(&self, id_or_name: &str) -> Option<&'a str> {
        let by_id = self.estate.all(ResourceKind::Template).get_key_value(id_or_name).map(|(id, _)| id.as_str());
        by_id.or_else(|| self.templates_by_name.get(id_or_name).copied())
    }
}

/// One field of two sets of template data, where either has it.
pub struct Change<'a> {
    pub path: &'a Path,
    pub from: &'a Value,
    pub to: &'a Value,
}

fn pairs<'a>(from: &'a Fields, to: &'a Fields) -> impl Iterator<Item = Change<'a>> {
    let entries = from.entries().iter().chain(to.entries());
    let paths: BTreeSet<&Path> =
        entries.map(|entry| &entry.path).filter(|path| path.field.table() != crate::kinds::template::TABLE).collect();
    let value = |fields: &'a Fields, path| fields.at(path).unwrap_or(&Value::None);
    paths.into_iter().map(move |path| Change { path, from: value(from, path), to: value(to, path) })
}

/// What differs between two versions.
pub fn changes<'a>(from: &'a Fields, to: &'a Fields) -> impl Iterator<Item = Change<'a>> {
    pairs(from, to).filter(|change| !change.from.same(change.to, change.path.field.kind))
}

/// Each field that counts, from the declaration's value to the live one.
fn against<'a>(declaration: &'a Declaration, live: &'a Fields) -> impl Iterator<Item = (Change<'a>, Likeness)> {
    pairs(&declaration.fields, live).filter_map(move |change| {
        let field = change.path.field;
        if declaration.fields.at(change.path).is_none() {
            // Terraform sends `false` and 0 for what it leaves unset, and cannot hold an empty NoDevice.
            let unset = !field.literal
                && (field.kind == Kind::Marker || matches!(change.to, Value::Flag(false) | Value::Number(0.0)));
            let is_gap = || declaration.gaps.iter().any(|gap| gap.covers(&change.path.to_string()));
            let is_seeded = || declaration.policy.seeded.contains(&change.path.to_string());
            if declaration.policy.inherits || is_seeded() || (declaration.at.format.is_terraform() && unset) || is_gap()
            {
                return None;
            }
        }
        let likeness = match (change.from, change.to) {
            (Value::Unknown(why), _) | (_, Value::Unknown(why)) => Likeness::Unverified(why.reason.clone()),
            (declared, _) if declared.same(change.to, field.kind) => Likeness::Equal,
            _ => Likeness::Different,
        };
        Some((change, likeness))
    })
}

pub fn has_content(declaration: &Declaration, live: &Fields) -> bool {
    !against(declaration, live).any(|(_, likeness)| matches!(likeness, Likeness::Different))
}

impl<'a> Sheet<'a> {
    /// The version that a reference stands for today. Asks for it, if it was not read.
    pub fn version(&mut self, reference: &TemplateRef) -> Result<Version<'a>, Arc<str>> {
        let (estate, name) = (self.judge.estate, reference.id_or_name);
        let Some(template) = self.judge.template_id(name) else {
            self.needs.push(Need::Again(ResourceKind::Template, name.into()));
            return Err(estate
                .unlisted(ResourceKind::Template)
                .cloned()
                .unwrap_or(format!("launch template {name} does not exist").into()));
        };
        let lacks = || Arc::from(format!("launch template {name} has no version {}", reference.version));
        let number = reference.number(estate.get(ResourceKind::Template, template)).ok_or_else(lacks)?;
        let data = self.version_data(template, number)?.ok_or_else(lacks)?;
        Ok(Version { template: template.into(), number, data })
    }

    /// `None` if it is gone and was never seen. The error is why it could not be read.
    pub fn version_data(&mut self, template: &str, number: u64) -> Result<Option<&'a Fields>, Arc<str>> {
        let estate = self.judge.estate;
        if let Some(data) = estate.get(ResourceKind::Version, &version_id(template, number)) {
            return Ok(Some(data).filter(|data| !data.is_true(LOST)));
        }
        let latest = estate.get(ResourceKind::Template, template).and_then(|fields| fields.whole_number(LATEST));
        let exists =
            latest.is_some_and(|latest| number <= latest) && !estate.answered.contains(&Need::History(template.into()));
        if exists {
            self.needs.push(Need::Version(template.into(), number));
        }
        match estate.unlisted(ResourceKind::Version).or(estate.unlisted(ResourceKind::Template)) {
            Some(reason) => Err(reason.clone()),
            None if exists && (!estate.recorded || estate.versions(template).is_empty()) => {
                Err(format!("version {number} of {template} was not read").into())
            }
            None => Ok(None),
        }
    }

    /// Compares a declared template or version with version `number`, and with an older default that is in use.
    pub fn declared_template(mut self, declaration: &'a Declaration, id: &str, number: Option<u64>) -> Vec<Self> {
        let template = split_version_id(id).map_or(id, |(template, _)| template);
        self.list_gaps(declaration);
        let own = declaration
            .fields
            .entries()
            .iter()
            .filter(|entry| entry.path.field.table() == crate::kinds::template::TABLE);
        for entry in own.filter(|entry| entry.path.field != DESCRIPTION) {
            // Recorded versions give a template's name and numbers, but not its tags.
            match self.judge.estate.unlisted(ResourceKind::Template).filter(|_| entry.path.field == TAGS) {
                Some(reason) => self.unverified(&entry.path, reason.clone()),
                None => self.plain(entry, self.live.at(&entry.path).unwrap_or(&Value::None)),
            }
        }
        self.extra_tags(declaration, |path| declaration.fields.at(path).is_some());
        match number {
            Some(number) => self.compare_data(declaration, template, number, true),
            None => self.cannot_compare("each of its versions is declared by a LaunchTemplateVersion"),
        }
        let default = self.live.whole_number(DEFAULT).filter(|default| Some(*default) != number);
        let in_use =
            declaration.at.format != Format::Crossplane && self.judge.launchers.use_default_of(self.judge, template);
        let older = default.filter(|_| in_use).map(|default| {
            let mut sheet =
                Sheet::new(self.judge, ResourceKind::Version, Some(&version_id(template, default)), Some(declaration));
            sheet.note("a group or fleet launches from this version, as it is the default".into());
            sheet.unseen.extend(declaration.gaps.iter().map(|gap| gap.extent().to_owned()));
            sheet.compare_data(declaration, template, default, false);
            sheet
        });
        [self].into_iter().chain(older).collect()
    }

    fn compare_data(&mut self, declaration: &'a Declaration, template: &str, number: u64, with_description: bool) {
        let live = match self.version_data(template, number) {
            Ok(Some(live)) => live,
            Ok(None) => return self.cannot_compare(format!("version {number} of {template} is not among the answers")),
            Err(reason) => return self.cannot_compare(reason),
        };
        if let Some(entry) = declaration.fields.entry(DESCRIPTION, "").filter(|_| with_description) {
            self.plain(entry, live.value(DESCRIPTION));
        }
        if declaration.at.format == Format::Ros {
            // ECS fills in defaults, so only what is declared is compared.
            let data = declaration.fields.entries().iter().filter(|entry| {
                entry.path.field.table() == crate::kinds::alibaba::instance::TABLE && entry.value != Value::None
            });
            return data.for_each(|entry| self.compare_entry(entry, live));
        }
        for (Change { path, from: expected, to: live }, likeness) in against(declaration, live) {
            let asked_by = declaration.fields.entry(path.field, &path.key);
            self.record(
                likeness,
                Mismatch { kind: FindingKind::Drift, path, expected, live, asked_by, inherited: false },
            );
        }
    }

    /// Compares one declared entry with a live value that needs no resolving.
    pub fn plain(&mut self, entry: &Entry, live: &Value) {
        self.declared_entry(entry, live, compare(&entry.path, &entry.value, live));
    }

    pub fn declared_entry(&mut self, entry: &Entry, live: &Value, likeness: Likeness) {
        let Entry { path, value: expected, .. } = entry;
        self.record(
            likeness,
            Mismatch { kind: FindingKind::Drift, path, expected, live, asked_by: Some(entry), inherited: false },
        );
    }

    pub fn record(&mut self, likeness: Likeness, mismatch: Mismatch) {
        match likeness {
            Likeness::Equal => self.equal(mismatch.path),
            Likeness::Unverified(reason) => self.unverified(mismatch.path, reason),
            Likeness::Different => self.differ(mismatch),
        }
    }
}
