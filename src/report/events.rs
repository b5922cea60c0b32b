//! `history` and `changes`: events as field-level diffs.

use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;

use super::card::verdict_suffix;
use super::names::declaration;
use super::row::{expected_text, live_text};
use super::style::{BOLD, CYAN, DIM, GREEN, PLAIN, Pen, RED, YELLOW, plain};
use super::{Streamed, write_json};
use crate::model::{Event, EventKind, Resolution, Resource, SCHEMA};

#[derive(Serialize, JsonSchema)]
pub struct Events<'a> {
    schema: u32,
    /// Oldest first.
    #[schemars(with = "Vec<Event>")]
    events: Streamed<'a, Event>,
}

/// One field of an event. It reads `field: {lead}{old}{separator}{new}`.
pub struct FieldLine<'a> {
    pub field: &'a str,
    pub lead: &'static str,
    pub old: String,
    pub separator: &'static str,
    pub new: String,
}

impl Event {
    pub fn headline(&self) -> String {
        let Some(finding) = &self.finding else {
            return self.event.phrase().to_owned();
        };
        match self.resolution {
            Some(Resolution::ExpectedMoved) => {
                format!("{} resolved: the expected value moved, and the live one did not", finding.kind)
            }
            Some(resolution) => format!("{} resolved: {resolution}", finding.kind),
            None => format!("{} {}: {}{}", finding.kind, self.event.phrase(), finding.message, verdict_suffix(finding)),
        }
    }

    /// An open finding's expected and live values, or a resource's old and new ones.
    pub fn lines(&self) -> Vec<FieldLine<'_>> {
        let mut lines = Vec::new();
        if let Some(finding) = &self.finding
            && self.event != EventKind::Resolved
        {
            for difference in &finding.differences {
                let old = expected_text(difference);
                let new = live_text(difference);
                lines.push(FieldLine { field: &difference.field, lead: "expected ", old, separator: ", found ", new });
            }
        }
        for change in &self.changes {
            let old = plain(&change.from);
            let new = plain(&change.to);
            lines.push(FieldLine { field: &change.field, lead: "", old, separator: " → ", new });
        }
        lines
    }
}

pub fn json<'a>(events: impl Iterator<Item = anyhow::Result<Event>> + 'a, out: &mut dyn Write) -> io::Result<()> {
    write_json(&Events { schema: SCHEMA, events: Streamed::until_error(events) }, out)
}

pub fn text(events: impl Iterator<Item = anyhow::Result<Event>>, pen: &mut Pen) -> io::Result<()> {
    for event in events {
        let event = event.map_err(|error| io::Error::other(format!("{error:#}")))?;
        write_heading(&event, pen)?;
        if let Some(declared) = event.finding.as_ref().and_then(|finding| declaration(&finding.subject)) {
            pen.line(&[(DIM, &"    declared: "), (PLAIN, &declared)])?;
        }
        for line in event.lines() {
            let start = format!("    {}: {}", line.field, line.lead);
            pen.line(&[(PLAIN, &start), (CYAN, &line.old), (PLAIN, &line.separator), (YELLOW, &line.new)])?;
        }
        for cause in &event.causes {
            pen.line(&[(DIM, &"    who: "), (PLAIN, cause)])?;
        }
    }
    Ok(())
}

fn write_heading(event: &Event, pen: &mut Pen) -> io::Result<()> {
    let colour = match event.event {
        EventKind::Opened | EventKind::Gone | EventKind::Revised => RED,
        EventKind::Resolved => GREEN,
        EventKind::Changed => YELLOW,
        EventKind::FirstSeen | EventKind::Appeared => PLAIN,
    };
    let resource = &event.resource;
    let declared = event.finding.as_ref().and_then(|finding| finding.subject.declared.as_ref());
    let address = declared.map(|declared| declared.address.as_str());
    pen.line(&[
        (DIM, &event.at.format("%FT%TZ  ")),
        (BOLD, &resource.id.as_deref().or(address).unwrap_or_default()),
        (PLAIN, &name_suffix(resource)),
        (colour, &format_args!("  {}", event.headline())),
        (DIM, &format_args!("  {} {}", resource.scope.account, resource.scope.region)),
    ])
}

/// ` (web)`, to follow an id. Empty if the resource has no other name.
pub(super) fn name_suffix(resource: &Resource) -> String {
    match &resource.name {
        Some(name) if resource.name != resource.id => format!(" ({name})"),
        _ => String::new(),
    }
}
