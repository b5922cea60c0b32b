//! `versions`: a launch template's versions and who runs each, or the difference between two.

use std::io;

use serde::Serialize;

use super::style::{BOLD, DIM, GREEN, PLAIN, Pen, RED, plain};
use crate::compare::VersionChange;
use crate::model::{TemplateHistory, count, some_of};

#[derive(Serialize)]
pub struct Comparison<'a> {
    pub schema: u32,
    pub id: &'a str,
    pub from: u64,
    pub to: u64,
    pub changes: Vec<VersionChange>,
}

pub fn history(pen: &mut Pen, template: &TemplateHistory) -> io::Result<()> {
    let scope = format!("  {} · {} {}", template.id, template.scope.account, template.scope.region);
    pen.line(&[(BOLD, &template.name), (DIM, &scope)])?;
    let heads = ["VERSION", "", "CREATED", "INSTANCES", "LAUNCHED BY", "CHANGES"].map(str::to_owned);
    let rows = template.versions.iter().map(|version| {
        let marks = [(version.default, "default"), (version.latest, "latest"), (version.deleted, "deleted")];
        let launchers = version.launched_by.iter().map(|launcher| match launcher.version.starts_with('$') {
            true => format!("{} ({})", launcher.owner.name, launcher.version),
            false => launcher.owner.name.to_string(),
        });
        [
            version.number.to_string(),
            some_of(marks.iter().filter(|(is, _)| *is).map(|(_, mark)| mark), 3),
            version.created_at.as_deref().unwrap_or_default().chars().take(10).collect(),
            version.instances.map_or("?".to_owned(), |instances| instances.to_string()),
            some_of(launchers, 3),
            version.changes.as_ref().map_or(String::new(), |fields| {
                if fields.is_empty() { "nothing".to_owned() } else { some_of(fields, 3) }
            }),
        ]
    });
    let rows: Vec<[String; 6]> = [heads].into_iter().chain(rows).collect();
    let widths: Vec<usize> =
        (0..6).map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)).collect();
    for (at, row) in rows.iter().enumerate() {
        let cells: String = row
            .iter()
            .zip(&widths)
            .filter(|(_, width)| **width > 0)
            .map(|(cell, width)| format!("{cell:width$}  "))
            .collect();
        pen.line(&[(if at == 0 { DIM } else { PLAIN }, &cells.trim_end())])?;
    }
    Ok(())
}

pub fn comparison(pen: &mut Pen, name: &str, comparison: &Comparison) -> io::Result<()> {
    let Comparison { from, to, changes, .. } = comparison;
    pen.line(&[(BOLD, &name), (PLAIN, &format!(": version {from} → {to} changes {}", count(changes.len(), "field")))])?;
    for change in changes {
        pen.line(&[
            (PLAIN, &"  "),
            (BOLD, &change.field),
            (DIM, &format!("  on a running instance: {}", change.remedy)),
        ])?;
        if let Some((from, to)) = &change.texts {
            pen.diff("    ", from, to)?;
            continue;
        }
        for (style, sign, value) in [(RED, "    - ", &change.from), (GREEN, "    + ", &change.to)] {
            if !value.is_null() {
                pen.line(&[(style, &sign), (style, &plain(value))])?;
            }
        }
    }
    Ok(())
}
