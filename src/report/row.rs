//! A row is one differing field, of one resource or of several members, put into words.

use std::collections::BTreeSet;

use serde_json::Value;

use super::entries::Entry;
use super::style::{TO_THE_MINUTE, plain};
use crate::model::{Action, Difference, Finding, FindingKind, OwnerKind, some_of};

const MOST_VALUES: usize = 4;

pub struct Row<'a> {
    /// The worst of the field's differences.
    pub worst: &'a Difference,
    pub field: &'a str,
    /// Where the field is written, how many members differ in it, and how old its value is.
    pub notes: String,
    pub expected: String,
    pub live: String,
    /// What the cloud takes to change the field.
    pub fix: Option<&'static str>,
    /// The cloud's reason for that.
    pub why: &'a str,
    /// What the declaration's tool would do.
    pub on_apply: Option<&'a str>,
}

/// Two values that are best read as a diff of their lines.
pub struct LongValues {
    pub expected: String,
    pub live: String,
}

pub fn expected_text(difference: &Difference) -> String {
    plain(&difference.expected.shown())
}

pub fn live_text(difference: &Difference) -> String {
    plain(&difference.live.shown())
}

impl<'a> Row<'a> {
    /// `differences` are those of the entry's findings in one field, worst first.
    pub fn of(entry: &Entry, differences: &[&'a Difference]) -> Self {
        let worst = differences[0];
        Self {
            worst,
            field: &worst.field,
            notes: notes(entry, differences),
            expected: distinct(differences, expected_text),
            live: distinct(differences, live_text),
            fix: worst.remedy.map(|remedy| fix(remedy, entry.worst())),
            why: &worst.basis.cloud,
            on_apply: worst.basis.tool.as_deref(),
        }
    }

    /// The cloud's reason and what the tool would do, as one sentence.
    pub fn basis(&self) -> String {
        self.worst.basis.to_string()
    }

    /// For user data that the user asked to see, and for lists of records.
    pub fn long_values(&self) -> Option<LongValues> {
        if let Some((expected, live)) = self.worst.secret_texts() {
            return Some(LongValues { expected, live });
        }
        let expected = &self.worst.expected.shown();
        let live = &self.worst.live.shown();
        if is_records(expected) && is_records(live) {
            return Some(LongValues { expected: record_lines(expected, ""), live: record_lines(live, "") });
        }
        None
    }
}

fn distinct(differences: &[&Difference], text: fn(&Difference) -> String) -> String {
    let values: BTreeSet<String> = differences.iter().map(|difference| text(difference)).collect();
    some_of(values, MOST_VALUES)
}

fn notes(entry: &Entry, differences: &[&Difference]) -> String {
    let worst = differences[0];
    let mut notes = Vec::new();
    notes.extend(where_written(entry.worst(), worst));
    if !worst.supplied_by.is_empty() {
        notes.push(format!("from {}", some_of(&worst.supplied_by, MOST_VALUES)));
    }
    if differences.len() < entry.findings.len() {
        notes.push(format!("on {} of them", differences.len()));
    }
    // The card itself says since when its findings are open.
    let opened_at = entry.findings.iter().map(|finding| finding.since).min();
    if let Some(since) = differences.iter().filter_map(|difference| difference.since).min()
        && Some(since) != opened_at
    {
        notes.push(format!("since {}", since.format(TO_THE_MINUTE)));
    }
    if let Some(seen_at) = worst.seen_at {
        notes.push(format!("as read at {}", seen_at.format(TO_THE_MINUTE)));
    }
    if worst.stale {
        notes.push("stale".to_owned());
    }
    notes.join(" · ")
}

/// `web.yaml:12 spec.forProvider.imageId`, or as much of that as is known.
fn where_written(finding: &Finding, difference: &Difference) -> Option<String> {
    let mut parts = Vec::new();
    if let Some(declared) = &finding.subject.declared
        && let Some(line) = difference.line
    {
        parts.push(format!("{}:{line}", difference.file.as_ref().unwrap_or(&declared.file)));
    }
    if let Some(spelling) = &difference.spelling
        && **spelling != *difference.field
    {
        parts.push(spelling.clone());
    }
    if parts.is_empty() { None } else { Some(parts.join(" ")) }
}

fn fix(remedy: Action, finding: &Finding) -> &'static str {
    match remedy {
        // The command for an outdated member replaces it, though a stop would do.
        Action::Restart if finding.kind == FindingKind::Outdated && is_owned_by_a_group(finding) => {
            "replace, or restart in Standby"
        }
        // A group takes a stopped member for unhealthy, and terminates it.
        Action::Restart if is_in_a_group(finding) => "restart, in Standby",
        Action::Restart => "stop and start",
        Action::NewVersion => "new version",
        Action::InPlace => "in place",
        other => other.as_str(),
    }
}

fn is_owned_by_a_group(finding: &Finding) -> bool {
    finding.subject.owner.as_ref().is_some_and(|owner| owner.kind == OwnerKind::Group)
}

fn is_in_a_group(finding: &Finding) -> bool {
    // A member that is also declared has its source as its owner, so only its tag tells.
    is_owned_by_a_group(finding) || finding.tagged_group().is_some()
}

fn is_records(value: &Value) -> bool {
    value.get(0).is_some_and(Value::is_object)
}

/// A line for each record, with nested records under it, so that a diff shows which one changed.
fn record_lines(records: &Value, indent: &str) -> String {
    let mut lines = String::new();
    for record in records.as_array().into_iter().flatten().filter_map(Value::as_object) {
        let mut own_fields = Vec::new();
        let mut nested_lines = String::new();
        for (key, value) in record {
            if is_records(value) {
                nested_lines += &record_lines(value, &format!("{indent}  "));
            } else {
                own_fields.push(format!("{key}: {}", plain(value)));
            }
        }
        lines += &format!("{indent}{}\n{nested_lines}", own_fields.join(", "));
    }
    lines
}
