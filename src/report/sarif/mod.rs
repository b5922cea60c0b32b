//! SARIF 2.1.0, for code scanning: a result for each differing field, at its line. A result is an error exactly where
//! the exit status would fail.

mod log;
pub(super) mod preview;

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{self, Write};

use super::card::Card;
use super::names::{id_suffix, title};
use super::not_compared::Omissions;
use super::style::{Safe, in_url};
use super::{Gates, Streamed, Summary, unverified};
use crate::model::{Checked, Difference, Finding, FindingKind, Replacement, Report, Subject};
use log::*;

const UNVERIFIED: &str = "unverified";

pub fn render(report: &Report, gates: &Gates, out: &mut dyn Write) -> io::Result<()> {
    let findings = report.findings().into_iter().chain(report.ignored());
    let unverified = report.resources().into_iter().filter(|checked| gates.fail_unverified(checked));
    let results = findings.flat_map(|finding| of_finding(finding, report, gates));
    write_log(rules(), invocation(report), results.chain(unverified.flat_map(of_unverified)), out)
}

fn write_log<'a>(
    rules: Vec<Rule>,
    invocation: Invocation,
    results: impl Iterator<Item = SarifResult<'a>> + 'a,
    out: &mut dyn Write,
) -> io::Result<()> {
    let driver = Driver { name: "fleetdrift", version: env!("CARGO_PKG_VERSION"), rules };
    let run = Run { tool: Tool { driver }, invocations: [invocation], results: Streamed::new(results) };
    let log = Log { schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
    super::write_json(&log, out)
}

fn rules() -> Vec<Rule> {
    let rule = |id, meaning| Rule { id, short_description: message(meaning) };
    let mut rules: Vec<_> = FindingKind::ALL.iter().map(|kind| rule(kind.as_str(), meaning(*kind))).collect();
    rules.push(rule(UNVERIFIED, "A field could be called neither equal nor different"));
    rules
}

fn meaning(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::Missing => "A declared resource does not exist",
        FindingKind::CannotLaunch => "A launch would name something that is gone, disabled or not allowed",
        FindingKind::Retiring => "An instance is scheduled to be stopped or retired",
        FindingKind::OldImage => "An instance's image is older than the policy allows",
        FindingKind::Drift => "A resource differs from its declaration, or changed after launch",
        FindingKind::Outdated => "An instance differs from what would be launched today",
        FindingKind::Unbound => "Nothing ties a declaration to one live resource",
        FindingKind::SpecChange => "A change of the specification touches a declaration",
        FindingKind::Unmanaged => "Nothing owns an instance",
    }
}

fn invocation(report: &Report) -> Invocation {
    let errors = report.errors();
    let mut notifications = Vec::new();
    for error in &errors {
        notifications.push(Notification { level: Level::Error, message: message(error) });
    }
    for warning in report.warnings() {
        notifications.push(Notification { level: Level::Warning, message: message(warning) });
    }
    if Summary::of(report).compared == 0 && !report.overview.offline {
        notifications.push(Notification { level: Level::Warning, message: message("nothing was compared") });
    }
    for line in Omissions::of(report, 200).lines {
        let text = format!("not compared: {}: {}", line.what, line.reason);
        notifications.push(Notification { level: Level::Note, message: message(text) });
    }
    Invocation { execution_successful: errors.is_empty(), tool_execution_notifications: notifications }
}

fn message(text: impl Display) -> Message {
    Message { text: escaped(text) }
}

/// SARIF reads `[text](target)` as a link. Braces are placeholders only in a message that has arguments, as none does.
fn escaped(text: impl Display) -> String {
    Safe(text).to_string().replace("](", "] (")
}

/// Where the field that differs is written, if that is known, or else the declaration.
fn location(subject: &Subject, difference: Option<&Difference>) -> Location {
    let field_file = difference.and_then(|difference| difference.file.as_deref());
    let field_line = difference.and_then(|difference| difference.line);
    let id = subject.resource.id.as_ref().map_or_else(|| title(subject), ToString::to_string);
    let name = format!("{}/{id}", subject.resource.scope);
    let (file, line) = match &subject.declared {
        Some(declared) => (field_file.unwrap_or(&declared.file), field_line.unwrap_or(declared.line)),
        // Code scanning refuses a result with no file, so what no file declares is filed under its own name.
        None => (name.as_str(), 1),
    };
    Location {
        physical_location: physical_location(file, line),
        logical_locations: [LogicalLocation { fully_qualified_name: name, kind: "resource" }],
    }
}

fn physical_location(file: &str, line: u32) -> PhysicalLocation {
    PhysicalLocation {
        artifact_location: ArtifactLocation { uri: file_uri(file) },
        region: Region { start_line: line.max(1) },
    }
}

fn suppliers(difference: &Difference) -> Vec<RelatedLocation> {
    let mut all = Vec::new();
    for (index, supplier) in difference.supplied_by.iter().enumerate() {
        all.push(RelatedLocation {
            id: index + 1,
            physical_location: physical_location(&supplier.file, supplier.line),
            message: message(format!("{} supplies the value", supplier.name)),
        });
    }
    all
}

fn file_uri(file: &str) -> String {
    let segments: Vec<String> = file.trim_start_matches("./").split('/').map(in_url).collect();
    let path = segments.join("/");
    if path.starts_with('/') { format!("file://{path}") } else { path }
}

fn level(finding: &Finding, gates: &Gates) -> Level {
    if finding.reason.is_some() {
        Level::Note
    } else if gates.fail_finding(finding) {
        Level::Error
    } else if finding.kind == FindingKind::Unmanaged {
        Level::Note
    } else {
        Level::Warning
    }
}

/// A result for each row, or one for the finding if it has no rows. Each repeats the advice, so none is made early.
fn of_finding<'a>(finding: &'a Finding, report: &'a Report, gates: &Gates) -> impl Iterator<Item = SarifResult<'a>> {
    let card = Card::single(finding, report);
    let advice: String = card.closing_sentences().iter().map(|sentence| format!("\n{}", escaped(sentence))).collect();
    // A change of a specification can hit one field on several lines.
    let mut times_seen: HashMap<&str, usize> = HashMap::new();
    (0..card.rows.len().max(1)).map(move |index| {
        let row = card.rows.get(index);
        let difference = row.map(|row| row.worst);
        let field = row.map_or("", |row| row.field);
        let times = times_seen.entry(field).and_modify(|times| *times += 1).or_insert(1);
        let key = if *times == 1 { field.to_owned() } else { format!("{field}/{times}") };
        let sentence = row.map_or_else(|| finding.message.clone(), |row| card.sentence(row));
        SarifResult {
            rule_id: finding.kind.as_str(),
            level: level(finding, gates),
            message: Message { text: escaped(format_args!("{}{}: {sentence}", card.name, card.about)) + &advice },
            locations: [location(&finding.subject, difference)],
            related_locations: difference.map(suppliers).unwrap_or_default(),
            partial_fingerprints: Fingerprints { v1: format!("{}/{key}", finding.id) },
            suppressions: suppressions(finding),
            properties: Properties { replacement: finding.replacement },
        }
    })
}

/// A finding has a reason when an ignore rule silences it.
fn suppressions(finding: &Finding) -> Vec<Suppression<'_>> {
    match &finding.reason {
        Some(justification) => vec![Suppression { kind: "external", justification }],
        None => Vec::new(),
    }
}

fn of_unverified(checked: &Checked) -> Vec<SarifResult<'_>> {
    let subject = &checked.subject;
    let mut results = Vec::new();
    for gap in &checked.unverified {
        let field = unverified::field_name(gap);
        let text = format!("{}{}: {field} is unverified: {}", title(subject), id_suffix(subject), gap.reason);
        results.push(SarifResult {
            rule_id: UNVERIFIED,
            level: Level::Error,
            message: message(text),
            locations: [location(subject, None)],
            related_locations: Vec::new(),
            partial_fingerprints: Fingerprints { v1: format!("{}/{}", subject.digest(UNVERIFIED), gap.field) },
            suppressions: Vec::new(),
            properties: Properties { replacement: Replacement::None },
        });
    }
    results
}
