//! The inventory: every instance, with what it runs and how old that is.

pub mod csv;
mod filter;
mod rows;
pub mod text;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::ParsedFilter;
use super::selection::Selection;
use crate::model::{FindingKind, OwnerKind, Problem, Report, Resource, SCHEMA, SharedTags, Status, Time, count};
pub use filter::InventoryFilter;
pub(super) use rows::Images;

#[derive(Serialize, JsonSchema)]
pub struct Inventory<'a> {
    schema: u32,
    /// False if there is any error. Instances may then be lacking.
    complete: bool,
    /// The time that ages are counted to.
    pub at: Time,
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// By scope, owner, name and id. Terminated instances are left out.
    pub instances: Vec<InstanceRow<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub struct InstanceRow<'a> {
    pub resource: Resource,
    pub owner: Option<&'a str>,
    pub owner_kind: Option<OwnerKind>,
    /// The worst that the report gives it.
    pub status: Status,
    /// Its status, or a finding, rests on something that the last scan could not read.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
    /// The kinds of its open findings.
    pub findings: Vec<FindingKind>,
    /// Such as `running` or `stopped`.
    pub state: Option<&'a str>,
    #[serde(rename = "type")]
    pub instance_type: Option<&'a str>,
    pub image: ImageCell<'a>,
    /// The launch template version that it was launched from.
    pub template: Option<TemplateCell<'a>>,
    #[schemars(with = "BTreeMap<String, String>")]
    pub tags: &'a SharedTags,
}

/// What is not known of it is null.
#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "Image")]
pub struct ImageCell<'a> {
    pub id: Option<&'a str>,
    pub name: Option<&'a str>,
    pub created_at: Option<Time>,
    /// In whole days.
    pub age_days: Option<i64>,
    /// Whether `deprecated_at` has passed.
    pub deprecated: Option<bool>,
    pub deprecated_at: Option<Time>,
    /// The cloud's word, or `unavailable` for an image that the account can no longer see.
    pub state: Option<&'a str>,
    /// Whether it meets the account's criteria for images, if the account has any.
    pub allowed: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Template")]
pub struct TemplateCell<'a> {
    pub id: &'a str,
    pub name: Option<&'a str>,
    pub version: u64,
}

impl<'a> Inventory<'a> {
    /// The report's scopes must have their rosters. The error refuses a name that nothing in the report has.
    pub fn of(report: &'a Report, filter: &ParsedFilter, own: &InventoryFilter, at: Time) -> Result<Self, String> {
        let selection = Selection::new(filter, report)?;
        let mut instances = Vec::from_iter(rows(report, &selection, own, at));

        let report = if filter.names_a_team() { &selection.narrow(report) } else { report };
        let mut warnings: Vec<Problem> = report.warnings().cloned().collect();
        let ageless = instances.iter().filter(|row| row.image.created_at.is_none()).count();
        if ageless > 0 {
            let left_out = if own.older_than.is_some() { ", so --older-than leaves them out" } else { "" };
            let instances = count(ageless, "instance");
            warnings.push(Problem::new(format!("the images of {instances} have no known age{left_out}")));
        }
        instances.retain(|row| own.admits_age(row, at));
        let errors = report.errors();
        Ok(Self { schema: SCHEMA, complete: errors.is_empty(), at, errors, warnings, instances })
    }
}

/// The rows that the filters admit, whatever their images' ages. Each is made when it is asked for.
pub(super) fn rows<'a>(
    report: &'a Report,
    selection: &Selection,
    own: &InventoryFilter,
    at: Time,
) -> impl Iterator<Item = InstanceRow<'a>> {
    report.scopes.values().flat_map(move |scope| rows::of_scope(scope, selection, at)).filter(|row| own.admits(row))
}

impl InstanceRow<'_> {
    pub fn id(&self) -> &str {
        self.resource.id.as_deref().unwrap_or_default()
    }
}
