//! References to a launch template version, and finding the version that one means today.

use std::sync::Arc;

use crate::compare::Context;
use crate::kinds::template;
use crate::model::{DEFAULT_ALIAS, Entry, FieldId, Fields, LATEST_ALIAS, Need, ResourceKind, Str, Value, version_id};

/// The three fields by which a kind refers to a template version.
#[derive(Clone, Copy)]
pub struct ReferenceFields {
    pub id: FieldId,
    pub name: FieldId,
    pub version: FieldId,
}

/// How an instance, group or fleet names what it launches from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TemplateRef<'a> {
    pub id_or_name: &'a str,
    /// A number, `$Latest` or `$Default`.
    pub version: &'a str,
}

pub struct Version<'a> {
    pub template: Str,
    pub number: u64,
    pub data: &'a Fields,
}

impl ReferenceFields {
    /// `None` if the fields refer to no template. The error is why a part of the reference is unknown.
    pub fn read(self, fields: &Fields) -> Option<Result<TemplateRef<'_>, Arc<str>>> {
        let why_unknown = |field| match fields.value(field) {
            Value::Unknown(unknown) => Some(unknown.reason.clone()),
            _ => None,
        };
        let Some(id_or_name) = fields.text(self.id).or(fields.text(self.name)) else {
            return why_unknown(self.id).or(why_unknown(self.name)).map(Err);
        };
        if let Some(reason) = why_unknown(self.version) {
            return Some(Err(reason));
        }
        Some(Ok(TemplateRef { id_or_name, version: fields.text(self.version).unwrap_or(DEFAULT_ALIAS) }))
    }

    /// The reference, if there is one and it is known.
    pub fn known(self, fields: &Fields) -> Option<TemplateRef<'_>> {
        self.read(fields)?.ok()
    }

    /// The declared entry to point at for a value that comes from the template.
    pub fn entry(self, declared: &Fields) -> Option<&Entry> {
        [self.version, self.id, self.name].into_iter().find_map(|field| declared.entry(field, ""))
    }

    pub fn contains(self, field: FieldId) -> bool {
        [self.id, self.name, self.version].contains(&field)
    }
}

impl TemplateRef<'_> {
    /// Whether it means another version whenever the template moves on.
    pub fn floats(&self) -> bool {
        self.version.starts_with('$')
    }

    /// The number that its version stands for in this template.
    pub fn number(&self, template: Option<&Fields>) -> Option<u64> {
        match self.version {
            DEFAULT_ALIAS => template?.whole_number(template::DEFAULT),
            LATEST_ALIAS => template?.whole_number(template::LATEST),
            number => number.parse().ok(),
        }
    }

    /// The version that it means today, or why that is not known. Asks for what was not read.
    pub fn resolve<'a>(&self, context: &Context<'a>, needs: &mut Vec<Need>) -> Result<Version<'a>, Arc<str>> {
        let estate = context.estate;
        let name = self.id_or_name;
        let Some(template) = context.template_id(name) else {
            needs.push(Need::Again(ResourceKind::Template, name.into()));
            let why_unlisted = estate.unlisted(ResourceKind::Template).cloned();
            return Err(why_unlisted.unwrap_or_else(|| format!("launch template {name} does not exist").into()));
        };
        let no_such_version = || Arc::from(format!("launch template {name} has no version {}", self.version));
        let number = self.number(estate.get(ResourceKind::Template, template)).ok_or_else(no_such_version)?;
        let data = version_data(context, template, number, needs)?.ok_or_else(no_such_version)?;
        Ok(Version { template: template.into(), number, data })
    }
}

/// A version's data, or `None` if it is gone and was never seen. The error is why it could not be read.
pub fn version_data<'a>(
    context: &Context<'a>,
    template: &str,
    number: u64,
    needs: &mut Vec<Need>,
) -> Result<Option<&'a Fields>, Arc<str>> {
    let estate = context.estate;
    if let Some(data) = estate.get(ResourceKind::Version, &version_id(template, number)) {
        return Ok(if data.is_true(template::LOST) { None } else { Some(data) });
    }
    let latest = estate.get(ResourceKind::Template, template).and_then(|fields| fields.whole_number(template::LATEST));
    let has_all_versions = estate.answered.contains(&Need::History(template.into()));
    let may_exist = latest.is_some_and(|latest| number <= latest) && !has_all_versions;
    if may_exist {
        needs.push(Need::Version(template.into(), number));
    }
    if let Some(reason) = estate.unlisted(ResourceKind::Version).or(estate.unlisted(ResourceKind::Template)) {
        return Err(reason.clone());
    }
    // Recordings that have any of a template's versions are taken to have them all.
    if may_exist && (!estate.recorded || !estate.has_versions(template)) {
        return Err(format!("version {number} of {template} was not read").into());
    }
    Ok(None)
}
