//! One resource: its findings, what is declared beside what is live, and its past.

use std::collections::BTreeMap;

use askama::Template;
use schemars::JsonSchema;
use serde::Serialize;

use super::SECTIONS;
use crate::model::{
    Checked, Event, Fields, Finding, Problem, Report, Resource, SCHEMA, Status, Subject, count, within,
};
use crate::report::card::Card;
use crate::report::names::title;
use crate::report::row::{expected_text, live_text};
use crate::report::style::{in_url, plain};
use crate::report::{not_compared, rules};

const MOST_EVENTS: usize = 100;

/// All that is known under one id.
#[derive(Serialize, JsonSchema)]
pub struct ResourceDetail<'a> {
    schema: u32,
    id: &'a str,
    /// One for each declaration or owner that has it.
    pub resources: Vec<&'a Checked>,
    findings: Vec<&'a Finding>,
    ignored: Vec<&'a Finding>,
    /// Oldest first.
    pub events: Vec<Event>,
}

impl<'a> ResourceDetail<'a> {
    /// `scope` is written `provider/account/region`.
    pub fn new(report: &'a Report, id: &'a str, scope: Option<&str>, mut events: Vec<Event>) -> Self {
        let is_in_scope = |resource: &Resource| scope.is_none_or(|scope| resource.scope.to_string() == scope);
        let is_wanted = |subject: &Subject| has_id(subject, id) && is_in_scope(&subject.resource);
        events.retain(|event| is_in_scope(&event.resource));
        Self {
            schema: SCHEMA,
            id,
            resources: report.resources().into_iter().filter(|checked| is_wanted(&checked.subject)).collect(),
            findings: report.findings().into_iter().filter(|finding| is_wanted(&finding.subject)).collect(),
            ignored: report.ignored().filter(|finding| is_wanted(&finding.subject)).collect(),
            events,
        }
    }

    fn open_and_ignored(&self) -> impl Iterator<Item = &'a Finding> {
        self.findings.iter().chain(&self.ignored).copied()
    }
}

fn has_id(subject: &Subject, id: &str) -> bool {
    match &subject.resource.id {
        Some(own) => own == id,
        None => subject.handle() == id,
    }
}

#[derive(Template)]
#[template(path = "pages/resource.html")]
pub struct ResourcePage<'a> {
    pub report: &'a Report,
    pub errors: Vec<Problem>,
    pub found: ResourceDetail<'a>,
    pub wanted: Fields,
    pub live: Fields,
    /// A link to the launch template that the resource is, or launched from.
    pub template: Option<String>,
    /// Says from when on the past is kept, if not all of it is.
    pub forgotten: Option<String>,
}

/// The "Declared and live" table.
#[derive(Default)]
struct FieldTable<'a> {
    /// The fields that a declaration or a template sets. Those that differ come first.
    wanted: Vec<FieldRow<'a>>,
    only_live: Vec<FieldRow<'a>>,
}

#[derive(Default)]
struct FieldRow<'a> {
    field: String,
    wanted: String,
    live: String,
    differs: bool,
    /// Why the two values could not be compared.
    unverified: Option<&'a str>,
}

impl ResourcePage<'_> {
    fn section(&self) -> &str {
        "Findings"
    }

    fn name(&self) -> String {
        let Some(Checked { subject, .. }) = self.found.resources.first() else {
            return self.found.id.to_owned();
        };
        match (&subject.declared, &subject.resource.name) {
            (None, Some(name)) => name.to_string(),
            _ => title(subject),
        }
    }

    fn cards(&self) -> Vec<Card<'_>> {
        self.found.open_and_ignored().map(|finding| Card::single(finding, self.report)).collect()
    }

    fn ignore_rules(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for finding in &self.found.findings {
            lines.extend(rules::silencing(finding, "say why", None));
        }
        // The last line is the blank one that follows each rule.
        lines.pop();
        lines
    }

    fn field_table(&self) -> FieldTable<'_> {
        let mut table = FieldTable::default();
        for (field, mut row) in self.rows_by_field() {
            if !row.differs {
                row.unverified = self.why_unverified(&field);
            }
            row.field = field;
            if row.wanted.is_empty() {
                table.only_live.push(row);
            } else {
                table.wanted.push(row);
            }
        }
        table.wanted.sort_by_key(|row| !row.differs);
        table
    }

    /// Only a finding can say that a field differs, since equal values may be written in different ways.
    fn rows_by_field(&self) -> BTreeMap<String, FieldRow<'_>> {
        let mut rows: BTreeMap<String, FieldRow> = BTreeMap::new();
        for entry in self.live.entries() {
            rows.entry(entry.path.to_string()).or_default().live = plain(&entry.value.shown());
        }
        for entry in self.wanted.entries() {
            rows.entry(entry.path.to_string()).or_default().wanted = plain(&entry.value.shown());
        }
        for difference in self.found.open_and_ignored().flat_map(|finding| &finding.differences) {
            // A difference with no remedy is a change of the specification, and holds rules rather than values.
            if difference.remedy.is_some() {
                let row = rows.entry(difference.field.to_string()).or_default();
                row.wanted = expected_text(difference);
                row.live = live_text(difference);
                row.differs = true;
            }
        }
        rows
    }

    fn why_unverified(&self, field: &str) -> Option<&str> {
        let mut all = self.found.resources.iter().flat_map(|checked| &checked.unverified);
        all.find(|unverified| within(field, &unverified.field)).map(|unverified| &*unverified.reason)
    }
}
