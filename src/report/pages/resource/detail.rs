//! What the report and the history hold under one id, for the API and for the resource's page.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{Checked, Event, Finding, Report, SCHEMA, Subject};

/// All that is known under one id.
#[derive(Serialize, JsonSchema)]
pub struct ResourceDetail<'a> {
    schema: u32,
    pub(super) id: &'a str,
    /// One for each declaration or owner that has it.
    pub resources: Vec<&'a Checked>,
    pub(super) findings: Vec<&'a Finding>,
    ignored: Vec<&'a Finding>,
    /// Oldest first.
    // The API writes them itself, as it reads them.
    #[serde(skip_serializing)]
    #[schemars(!skip_serializing)]
    pub events: Vec<Event>,
    #[serde(skip)]
    pub has_older_events: bool,
}

impl<'a> ResourceDetail<'a> {
    /// `scope` is written `provider/account/region`.
    pub fn new(report: &'a Report, id: &'a str, scope: Option<&str>, mut events: Vec<Event>) -> Self {
        let is_wanted = |subject: &Subject| has_id(subject, id) && subject.resource.is_in(scope);
        events.retain(|event| event.resource.is_in(scope));
        Self {
            schema: SCHEMA,
            id,
            resources: report.resources().into_iter().filter(|checked| is_wanted(&checked.subject)).collect(),
            findings: report.findings().into_iter().filter(|finding| is_wanted(&finding.subject)).collect(),
            ignored: report.ignored().filter(|finding| is_wanted(&finding.subject)).collect(),
            events,
            has_older_events: false,
        }
    }

    pub(super) fn open_and_ignored(&self) -> impl Iterator<Item = &'a Finding> {
        self.findings.iter().chain(&self.ignored).copied()
    }
}

fn has_id(subject: &Subject, id: &str) -> bool {
    match &subject.resource.id {
        Some(own) => own == id,
        None => subject.handle() == id,
    }
}
