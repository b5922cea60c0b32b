//! `versions`: a launch template's versions and who runs each, or the difference between two.

use std::io;

use serde::Serialize;

use super::style::{BOLD, DIM, GREEN, PLAIN, Pen, RED, plain};
use crate::compare::VersionChange;
use crate::model::{LaunchedBy, TemplateHistory, VersionLine, count, some_of};

const HEADINGS: [&str; 6] = ["VERSION", "", "CREATED", "INSTANCES", "LAUNCHED BY", "CHANGES"];

type Cells = [String; HEADINGS.len()];

#[derive(Serialize)]
pub struct VersionDiff<'a> {
    pub schema: u32,
    /// The template's.
    pub id: &'a str,
    pub from: u64,
    pub to: u64,
    pub changes: Vec<VersionChange>,
}

pub fn history(template: &TemplateHistory, pen: &mut Pen) -> io::Result<()> {
    let scope = format!("  {} · {} {}", template.id, template.scope.account, template.scope.region);
    pen.line(&[(BOLD, &template.name), (DIM, &scope)])?;
    let rows: Vec<Cells> = template.versions.iter().map(cells).collect();
    super::table::write(HEADINGS, &rows, pen)
}

fn cells(version: &VersionLine) -> Cells {
    let date = version.created_at.as_deref().unwrap_or_default().chars().take("2027-01-31".len()).collect();
    let instances = match version.instances {
        Some(number) => number.to_string(),
        None => "?".to_owned(),
    };
    let launchers = some_of(version.launched_by.iter().map(launcher_name), 3);
    let changes = match &version.changes {
        Some(fields) if fields.is_empty() => "nothing".to_owned(),
        Some(fields) => some_of(fields, 3),
        None => String::new(),
    };
    [version.number.to_string(), marks(version), date, instances, launchers, changes]
}

fn marks(version: &VersionLine) -> String {
    let mut marks = Vec::new();
    if version.default {
        marks.push("default");
    }
    if version.latest {
        marks.push("latest");
    }
    if version.deleted {
        marks.push("deleted");
    }
    marks.join(", ")
}

/// `web`, or `web ($Latest)` where it asks for the version by an alias.
fn launcher_name(launcher: &LaunchedBy) -> String {
    if launcher.version.starts_with('$') {
        format!("{} ({})", launcher.owner.name, launcher.version)
    } else {
        launcher.owner.name.to_string()
    }
}

pub fn diff(template_name: &str, diff: &VersionDiff, pen: &mut Pen) -> io::Result<()> {
    let summary = format!(": version {} → {} changes {}", diff.from, diff.to, count(diff.changes.len(), "field"));
    pen.line(&[(BOLD, &template_name), (PLAIN, &summary)])?;
    for change in &diff.changes {
        let remedy = format!("  on a running instance: {}", change.remedy);
        pen.line(&[(PLAIN, &"  "), (BOLD, &change.field), (DIM, &remedy)])?;
        if let Some((from, to)) = &change.texts {
            pen.diff("    ", from, to)?;
            continue;
        }
        if !change.from.is_null() {
            pen.line(&[(RED, &"    - "), (RED, &plain(&change.from))])?;
        }
        if !change.to.is_null() {
            pen.line(&[(GREEN, &"    + "), (GREEN, &plain(&change.to))])?;
        }
    }
    Ok(())
}
