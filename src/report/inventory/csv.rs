//! The inventory as CSV, in which no one's text can become a spreadsheet's formula.

use std::fmt::Display;
use std::io::{self, Write};

use super::{InstanceRow, Inventory};
use crate::model::Time;
use crate::report::style::Safe;

/// A heading, and how to fill its cell.
type Column = (&'static str, fn(&InstanceRow) -> String);

const COLUMNS: &[Column] = &[
    ("provider", |row| row.resource.scope.provider.to_string()),
    ("account", |row| row.resource.scope.account.to_string()),
    ("region", |row| row.resource.scope.region.to_string()),
    ("id", |row| row.id().to_owned()),
    ("name", |row| cell(row.resource.name.as_ref())),
    ("owner", |row| cell(row.owner)),
    ("owner_kind", |row| cell(row.owner_kind)),
    ("status", |row| row.status.to_string()),
    ("findings", |row| Vec::from_iter(row.findings.iter().map(|kind| kind.as_str())).join(" ")),
    ("state", |row| cell(row.state)),
    ("type", |row| cell(row.instance_type)),
    ("image_id", |row| cell(row.image.id)),
    ("image_name", |row| cell(row.image.name)),
    ("image_created_at", |row| time(row.image.created_at)),
    ("image_age_days", |row| cell(row.image.age_days)),
    ("image_deprecated", |row| cell(row.image.deprecated)),
    ("image_state", |row| cell(row.image.state)),
    ("image_allowed", |row| cell(row.image.allowed)),
    ("template_id", |row| cell(row.template.as_ref().map(|template| template.id))),
    ("template_name", |row| cell(row.template.as_ref().and_then(|template| template.name))),
    ("template_version", |row| cell(row.template.as_ref().map(|template| template.version))),
    ("tags", |row| serde_json::json!(row.tags).to_string()),
];

/// A spreadsheet works out a cell that starts with one of these, or with its full-width form.
const STARTS_FORMULA: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub fn render(inventory: &Inventory, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(COLUMNS.iter().map(|(heading, _)| heading)).map_err(with_its_kind)?;
    for row in &inventory.instances {
        writer.write_record(COLUMNS.iter().map(|(_, fill)| as_text(&fill(row)))).map_err(with_its_kind)?;
    }
    writer.flush()
}

/// The CSV writer's own conversion would not tell a closed pipe from a failure.
fn with_its_kind(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

fn cell(value: Option<impl Display>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn time(time: Option<Time>) -> String {
    cell(time.map(|time| time.format("%FT%TZ")))
}

/// With control codes as escapes, and an apostrophe before what would be a formula.
fn as_text(cell: &str) -> String {
    let mark = if cell.trim_start().starts_with(STARTS_FORMULA) { "'" } else { "" };
    format!("{mark}{}", Safe(cell))
}
