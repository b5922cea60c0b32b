//! One resource: its findings, what is declared beside what is live, and its past.

use std::collections::BTreeMap;

use askama::Template;
use schemars::JsonSchema;
use serde::Serialize;

use super::SECTIONS;
use crate::model::{Checked, Event, Fields, Finding, Problem, Report, SCHEMA, Status, Subject, count, within};
use crate::report::card::{Card, title};
use crate::report::style::{in_url, plain};
use crate::report::{not_compared, rules};

const MOST_EVENTS: usize = 100;

/// All that is known under one id.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ResourceDetail")]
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
        let is_here = |resource: &crate::model::Resource| scope.is_none_or(|scope| resource.scope.to_string() == scope);
        let is_it = |subject: &Subject| {
            subject.resource.id.as_ref().map_or_else(|| subject.handle() == id, |own| own == id)
                && is_here(&subject.resource)
        };
        events.retain(|event| is_here(&event.resource));
        Self {
            schema: SCHEMA,
            id,
            resources: report.resources().into_iter().filter(|one| is_it(&one.subject)).collect(),
            findings: report.findings().into_iter().filter(|one| is_it(&one.subject)).collect(),
            ignored: report.ignored().filter(|one| is_it(&one.subject)).collect(),
            events,
        }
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
    /// A link to the launch template that it is, or launched from.
    pub template: Option<String>,
    /// Says from when on the past is kept, if not all of it is.
    pub forgotten: Option<String>,
}

#[derive(Default)]
struct Side<'a> {
    field: String,
    wanted: String,
    live: String,
    differs: bool,
    unverified: Option<&'a str>,
}

impl ResourcePage<'_> {
    fn section(&self) -> &str {
        "Findings"
    }

    fn name(&self) -> String {
        let subject = self.found.resources.first().map(|checked| &checked.subject);
        let undeclared =
            subject.filter(|subject| subject.declared.is_none()).and_then(|subject| subject.resource.name.as_ref());
        undeclared.map(ToString::to_string).or(subject.map(title)).unwrap_or(self.found.id.into())
    }

    fn cards(&self) -> Vec<Card<'_>> {
        self.found
            .findings
            .iter()
            .chain(&self.found.ignored)
            .map(|finding| Card::single(finding, self.report))
            .collect()
    }

    fn rules(&self) -> Vec<String> {
        let mut lines: Vec<_> =
            self.found.findings.iter().flat_map(|finding| rules::silencing(finding, "say why", None)).collect();
        lines.pop();
        lines
    }

    /// The fields that something is wanted of, those that differ first; and the rest. The findings say what differs.
    fn sides(&self) -> (Vec<Side<'_>>, Vec<Side<'_>>) {
        let mut sides: BTreeMap<String, Side> = BTreeMap::new();
        for entry in self.live.entries() {
            sides.entry(entry.path.to_string()).or_default().live = plain(&entry.value.shown());
        }
        for entry in self.wanted.entries() {
            sides.entry(entry.path.to_string()).or_default().wanted = plain(&entry.value.shown());
        }
        let differences =
            self.found.findings.iter().chain(&self.found.ignored).flat_map(|finding| &finding.differences);
        for one in differences.filter(|one| one.remedy.is_some()) {
            sides.insert(
                one.field.clone(),
                Side { wanted: plain(&one.expected), live: plain(&one.live), differs: true, ..Side::default() },
            );
        }
        let unverified = || self.found.resources.iter().flat_map(|checked| &checked.unverified);
        let side = |(field, side): (String, Side<'_>)| Side {
            unverified: unverified().find(|one| !side.differs && within(&field, &one.field)).map(|one| &*one.reason),
            field,
            wanted: side.wanted,
            live: side.live,
            differs: side.differs,
        };
        let (mut wanted, rest): (Vec<_>, Vec<_>) =
            sides.into_iter().map(side).partition(|side| !side.wanted.is_empty());
        wanted.sort_by_key(|side| !side.differs);
        (wanted, rest)
    }
}
