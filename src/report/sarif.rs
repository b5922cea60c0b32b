//! SARIF 2.1.0, for code scanning: a result for each differing field, at its line.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::card::{Card, is_grave};
use super::style::{Safe, in_url};
use crate::model::{Finding, FindingKind, Problem, Report};

fn meaning(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::Missing => "A declared resource does not exist",
        FindingKind::Drift => "A resource differs from its declaration, or changed after launch",
        FindingKind::Outdated => "An instance differs from what would be launched today",
        FindingKind::Unbound => "Nothing ties a declaration to one live resource",
        FindingKind::SpecChange => "A change of the specification touches a declaration",
        FindingKind::Unmanaged => "Nothing owns an instance",
    }
}

/// SARIF reads `[text](target)` as a link, and braces as placeholders only where there are arguments.
fn message(text: &str) -> Value {
    json!({"text": Safe(text).to_string().replace("](", "] (")})
}

fn physical(file: &str, line: u32) -> Value {
    let path = Vec::from_iter(file.trim_start_matches("./").split('/').map(in_url)).join("/");
    let uri = if path.starts_with('/') { format!("file://{path}") } else { path };
    json!({"artifactLocation": {"uri": uri}, "region": {"startLine": line.max(1)}})
}

fn results(finding: &Finding, report: &Report) -> Vec<Value> {
    let (card, resource) = (Card::single(finding, report), &finding.subject.resource);
    let result = |field: &str, text: String, line: Option<u32>| {
        let name = format!("{}/{}", resource.scope, resource.id.as_deref().unwrap_or(&card.name));
        // Code scanning refuses a result with no file, so what no file declares is filed under its own name.
        let place = finding
            .subject
            .declared
            .as_ref()
            .map_or_else(|| physical(&name, 1), |at| physical(&at.file, line.unwrap_or(at.line)));
        let level = if is_grave(finding) {
            "error"
        } else if finding.kind == FindingKind::Unmanaged {
            "note"
        } else {
            "warning"
        };
        json!({
            "ruleId": finding.kind, "level": level,
            "message": message(&format!("{}{}: {text}", card.name, card.about)),
            "locations": [{"physicalLocation": place, "logicalLocations": [{"fullyQualifiedName": name, "kind": "resource"}]}],
            "partialFingerprints": {"fleetdrift/v1": format!("{}/{field}", finding.id)},
            "suppressions": Value::from_iter(finding.reason.iter().map(|reason| json!({"kind": "external", "justification": reason}))),
            "properties": {"replacement": finding.replacement},
        })
    };
    if card.rows.is_empty() {
        return vec![result("", finding.message.clone(), None)];
    }
    card.rows.iter().map(|row| result(&row.first.field, card.sentence(row), row.first.line)).collect()
}

pub fn render(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let errors = report.errors();
    let notification =
        |level: &str, problem: &Problem| json!({"level": level, "message": message(&problem.to_string())});
    let notifications = errors
        .iter()
        .map(|error| notification("error", error))
        .chain(report.warnings().map(|warning| notification("warning", warning)));
    let rules = FindingKind::ALL.iter().map(|kind| json!({"id": kind, "shortDescription": {"text": meaning(*kind)}}));
    let findings = report.findings().into_iter().chain(report.ignored());
    let mut run = json!({
        "tool": {"driver": {"name": "fleetdrift", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules)}},
        "invocations": [{"executionSuccessful": errors.is_empty(), "toolExecutionNotifications": Value::from_iter(notifications)}],
    });
    run["results"] = findings.flat_map(|finding| results(finding, report)).collect();
    let mut log = json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0"});
    log["runs"] = Value::Array(vec![run]);
    super::write_json(&log, out)
}
