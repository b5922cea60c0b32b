//! `show`: one resource's stored fields, now or as they were.

use std::io;

use schemars::JsonSchema;
use serde::Serialize;

use super::card::verdict_suffix;
use super::names::declaration;
use super::row::{expected_text, live_text};
use super::style::{BOLD, CYAN, DIM, PLAIN, Pen, RED, TO_THE_SECOND, YELLOW, plain};
use super::table;
use crate::model::{SCHEMA, StoredResource, Time};

#[derive(Serialize, JsonSchema)]
pub struct Shown {
    schema: u32,
    /// The time that was asked for, if any.
    at: Option<Time>,
    /// One for each scope and kind that has the id.
    resources: Vec<StoredResource>,
}

impl StoredResource {
    /// When it was seen so, and what speaks against taking that at its word.
    pub fn remarks(&self) -> Vec<String> {
        if let Some(gone_at) = self.gone_at {
            return vec![format!("Gone since {}; these are its last fields.", gone_at.format(TO_THE_SECOND))];
        }
        let since = self.unchanged_since.format(TO_THE_SECOND);
        let Some(scanned_at) = self.scanned_at else { return vec![format!("As stored at {since}.")] };
        let scanned_at = scanned_at.format(TO_THE_SECOND);
        let mut remarks = vec![format!("As scanned at {scanned_at}; unchanged since {since}.")];
        if !self.complete {
            remarks.push("That scan was incomplete, so these fields may be older.".into());
        }
        remarks
    }
}

impl Shown {
    pub fn new(resources: Vec<StoredResource>, at: Option<Time>) -> Self {
        Self { schema: SCHEMA, at, resources }
    }

    pub fn text(&self, pen: &mut Pen) -> io::Result<()> {
        for (position, stored) in self.resources.iter().enumerate() {
            if position > 0 {
                pen.blank()?;
            }
            write_heading(stored, pen)?;
            write_findings(stored, pen)?;
            pen.blank()?;
            let set = stored.fields.iter().filter(|(_, value)| !value.is_null());
            let rows = Vec::from_iter(set.map(|(field, value)| [field.clone(), plain(value)]));
            table::write(["FIELD", "VALUE"], &rows, pen)?;
        }
        Ok(())
    }
}

/// Why there is nothing to show of a resource.
pub fn not_yet_stored(id: &str, at: Option<Time>) -> String {
    match at {
        Some(at) => format!("no scan up to {} saw {id}", at.format(TO_THE_SECOND)),
        None => format!("no scan that is kept saw {id}, so no fields of it are stored"),
    }
}

fn write_heading(stored: &StoredResource, pen: &mut Pen) -> io::Result<()> {
    let resource = &stored.resource;
    let scope = &resource.scope;
    pen.line(&[
        (BOLD, &resource.id.as_deref().unwrap_or_default()),
        (PLAIN, &super::events::name_suffix(resource)),
        (DIM, &format_args!("  {}  {} {}", resource.kind.noun(), scope.account, scope.region)),
    ])?;
    let style = if stored.complete && stored.gone_at.is_none() { DIM } else { YELLOW };
    for remark in stored.remarks() {
        pen.line(&[(style, &remark)])?;
    }
    Ok(())
}

fn write_findings(stored: &StoredResource, pen: &mut Pen) -> io::Result<()> {
    for finding in stored.findings.iter().chain(&stored.ignored) {
        let style = if finding.reason.is_some() { DIM } else { RED };
        pen.blank()?;
        pen.line(&[
            (style, &finding.kind),
            (PLAIN, &format_args!(": {}{}", finding.message, verdict_suffix(finding))),
        ])?;
        if let Some(declaration) = declaration(&finding.subject) {
            pen.line(&[(DIM, &format_args!("    declared by {declaration}"))])?;
        }
        if let Some(reason) = &finding.reason {
            pen.line(&[(DIM, &"    ignored: "), (PLAIN, reason)])?;
        }
        for difference in &finding.differences {
            let since = difference.since.unwrap_or(finding.since).format(TO_THE_SECOND);
            pen.line(&[
                (PLAIN, &format_args!("    {}: expected ", difference.field)),
                (CYAN, &expected_text(difference)),
                (PLAIN, &", found "),
                (YELLOW, &live_text(difference)),
                (DIM, &format_args!("  since {since}")),
            ])?;
        }
    }
    Ok(())
}
