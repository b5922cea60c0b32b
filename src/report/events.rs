//! `history` and `changes`: events as field-level diffs.

use std::io;

use schemars::JsonSchema;
use serde::Serialize;

use super::style::{BOLD, CYAN, DIM, GREEN, PLAIN, Pen, RED, YELLOW, plain};
use crate::model::{Event, EventKind};

#[derive(Serialize, JsonSchema)]
pub struct Events {
    pub schema: u32,
    /// Oldest first.
    pub events: Vec<Event>,
}

impl Event {
    pub fn headline(&self) -> String {
        match (&self.finding, self.resolution) {
            (Some(finding), Some(resolution)) => format!("{} resolved: {resolution}", finding.kind),
            (Some(finding), None) => {
                let verdict = super::card::verdict(finding).map_or(String::new(), |verdict| format!(", {verdict}"));
                format!("{} {}: {}{verdict}", finding.kind, self.event.phrase(), finding.message)
            }
            _ => self.event.phrase().to_owned(),
        }
    }

    /// Each field with its old and new value; for a finding that opened, with the expected and the live one.
    pub fn lines(&self) -> Vec<(&str, String, String)> {
        let opened =
            self.finding.iter().filter(|_| self.event != EventKind::Resolved).flat_map(|finding| &finding.differences);
        let differences = opened.map(|one| (one.field.as_str(), plain(&one.expected), plain(&one.live)));
        differences
            .chain(self.changes.iter().map(|one| (one.field.as_str(), plain(&one.from), plain(&one.to))))
            .collect()
    }

    pub fn sides(&self) -> [&'static str; 2] {
        if self.finding.is_some() { ["expected ", ", found "] } else { ["", " → "] }
    }
}

pub fn text(pen: &mut Pen, events: &[Event]) -> io::Result<()> {
    for event in events {
        let colour = match event.event {
            EventKind::Opened | EventKind::Gone | EventKind::Revised => RED,
            EventKind::Resolved => GREEN,
            EventKind::Changed => YELLOW,
            EventKind::FirstSeen | EventKind::Appeared => PLAIN,
        };
        let (resource, [before, between]) = (&event.resource, event.sides());
        let address =
            event.finding.as_ref().and_then(|finding| Some(finding.subject.declared.as_ref()?.address.as_str()));
        let name = resource
            .name
            .as_ref()
            .filter(|name| Some(*name) != resource.id.as_ref())
            .map_or(String::new(), |name| format!(" ({name})"));
        pen.line(&[
            (DIM, &event.at.format("%FT%TZ  ")),
            (BOLD, &resource.id.as_deref().or(address).unwrap_or_default()),
            (PLAIN, &name),
            (colour, &format_args!("  {}", event.headline())),
            (DIM, &format_args!("  {} {}", resource.scope.account, resource.scope.region)),
        ])?;
        for (field, old, new) in event.lines() {
            pen.line(&[
                (PLAIN, &format_args!("    {field}: {before}")),
                (CYAN, &old),
                (PLAIN, &between),
                (YELLOW, &new),
            ])?;
        }
        event.causes.iter().try_for_each(|cause| pen.line(&[(DIM, &"    who: "), (PLAIN, cause)]))?;
    }
    Ok(())
}
