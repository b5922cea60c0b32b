//! The table of what one declaration or template wants beside what is live.

use std::collections::BTreeMap;

use crate::compare::Sides;
use crate::model::{Checked, Finding, within};
use crate::report::row::{expected_text, live_text};
use crate::report::style::plain;

#[derive(Default)]
pub struct FieldTable<'a> {
    /// The fields that a declaration or a template sets. Those that differ come first.
    pub wanted: Vec<FieldRow<'a>>,
    pub only_live: Vec<FieldRow<'a>>,
}

#[derive(Default)]
pub struct FieldRow<'a> {
    pub field: String,
    pub wanted: String,
    pub live: String,
    pub differs: bool,
    /// Only ignored findings say that it differs.
    pub is_ignored: bool,
    /// Why the two values could not be compared.
    pub unverified: Option<&'a str>,
}

impl<'a> FieldTable<'a> {
    pub fn new(sides: &Sides, checked: Option<&'a Checked>, findings: &[&Finding]) -> Self {
        let mut table = Self::default();
        for (field, mut row) in rows_by_field(sides, findings) {
            if !row.differs {
                let mut all = checked.into_iter().flat_map(|checked| &checked.unverified);
                row.unverified = all.find(|one| within(&field, &one.field)).map(|one| &*one.reason);
            }
            row.field = field;
            if row.wanted.is_empty() {
                table.only_live.push(row);
            } else {
                table.wanted.push(row);
            }
        }
        table.wanted.sort_by_key(|row| (!row.differs, row.is_ignored));
        table
    }
}

/// Only a finding can say that a field differs, since equal values may be written in different ways.
fn rows_by_field<'a>(sides: &Sides, findings: &[&Finding]) -> BTreeMap<String, FieldRow<'a>> {
    let mut rows: BTreeMap<String, FieldRow> = BTreeMap::new();
    for entry in sides.live.entries() {
        rows.entry(entry.path.to_string()).or_default().live = plain(&entry.value.shown());
    }
    for entry in sides.wanted.entries() {
        rows.entry(entry.path.to_string()).or_default().wanted = plain(&entry.value.shown());
    }
    // The worst finding comes first and has the last word.
    for finding in findings.iter().rev() {
        // A difference with no remedy is a change of the specification, and holds rules rather than values.
        for difference in finding.differences.iter().filter(|difference| difference.remedy.is_some()) {
            let row = rows.entry(difference.field.to_string()).or_default();
            row.wanted = expected_text(difference);
            row.live = live_text(difference);
            row.differs = true;
            row.is_ignored = finding.reason.is_some();
        }
    }
    rows
}
