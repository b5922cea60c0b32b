//! The inventory as a table for each account and region.

use std::collections::BTreeSet;
use std::io;

use super::{ImageCell, InstanceRow, Inventory};
use crate::model::{FindingKind, count};
use crate::report::style::{BOLD, Pen, RED};
use crate::report::table;

const HEADINGS: [&str; 9] = ["INSTANCE", "NAME", "OWNER", "TYPE", "IMAGE", "IMAGE NAME", "AGE", "TEMPLATE", "STATUS"];
const NOTHING: &str = "-";

pub fn render(inventory: &Inventory, pen: &mut Pen) -> io::Result<()> {
    for of_scope in inventory.instances.chunk_by(|a, b| a.resource.scope == b.resource.scope) {
        let scope = &of_scope[0].resource.scope;
        pen.line(&[(BOLD, &format_args!("{} {}", scope.account, scope.region))])?;
        table::write(HEADINGS, &Vec::from_iter(of_scope.iter().map(cells)), pen)?;
        pen.blank()?;
    }
    if !inventory.errors.is_empty() {
        pen.write(&[(RED.bold(), &format!("INCOMPLETE ({}). ", count(inventory.errors.len(), "error")))])?;
    }
    pen.line(&[(BOLD, &summary(inventory))])
}

/// `12 instances on 3 images; the oldest is 400 days old`.
pub fn summary(inventory: &Inventory) -> String {
    let rows = &inventory.instances;
    let images: BTreeSet<&str> = rows.iter().filter_map(|row| row.image.id).collect();
    let mut line = format!("{} on {}", count(rows.len(), "instance"), count(images.len(), "image"));
    if let Some(days) = rows.iter().filter_map(|row| row.image.age_days).max() {
        line += &format!("; the oldest is {} old", count(days as usize, "day"));
    }
    line
}

fn cells(row: &InstanceRow) -> [String; HEADINGS.len()] {
    let text = |text: Option<&str>| text.unwrap_or(NOTHING).to_owned();
    let template = row.template.as_ref().map(|one| format!("{}:{}", one.name.unwrap_or(one.id), one.version));
    [
        row.id().to_owned(),
        text(row.resource.name.as_deref()),
        text(row.owner),
        text(row.instance_type),
        text(row.image.id),
        row.image.label(),
        row.image.age_days.map_or("?".to_owned(), |days| format!("{days}d")),
        text(template.as_deref()),
        row.condition(),
    ]
}

impl ImageCell<'_> {
    /// Its name, with whatever is unusual about it: `base-7 (deprecated)`.
    pub fn label(&self) -> String {
        let mut marks = Vec::new();
        if let Some(state) = self.state
            && state != "available"
        {
            marks.push(state);
        }
        if self.deprecated == Some(true) {
            marks.push("deprecated");
        }
        if self.allowed == Some(false) {
            marks.push("not allowed");
        }
        let name = self.name.unwrap_or("?");
        if marks.is_empty() { name.to_owned() } else { format!("{name} ({})", marks.join(", ")) }
    }
}

impl InstanceRow<'_> {
    /// Its status, with what that does not say: `in sync, retiring`.
    pub fn condition(&self) -> String {
        let mut words = vec![self.status.phrase()];
        if self.findings.contains(&FindingKind::Retiring) {
            words.push("retiring");
        }
        if self.findings.contains(&FindingKind::OldImage) {
            words.push("old image");
        }
        if let Some(state) = self.state
            && state != "running"
        {
            words.push(state);
        }
        if self.stale {
            words.push("stale");
        }
        words.join(", ")
    }
}
