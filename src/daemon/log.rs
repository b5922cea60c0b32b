//! What the daemon logs of its scans.

use std::collections::BTreeSet;

use crate::model::{Finding, Problem, Problems, Resolution};
use crate::scan::Scanned;

pub fn scan(scanned: &Scanned, problems_before: Option<&Problems>) {
    let report = &scanned.report;
    let scan = &report.scan;
    problems(&scan.problems, problems_before);
    opened(&scanned.opened);
    resolved(&scanned.resolved);
    tracing::info!(
        scope = %scan.scope,
        resources = report.resources.len(),
        findings = report.findings.len(),
        api_calls = scan.api_calls,
        seconds = (scan.finished_at - scan.started_at).as_seconds_f64(),
        "scan finished"
    );
}

/// Errors are logged at each scan; a warning only when it first appears.
pub fn problems(problems: &Problems, before: Option<&Problems>) {
    for error in &problems.errors {
        tracing::error!(error = error.to_string(), "incomplete");
    }
    new_warnings(&problems.warnings, before.map_or(&[], |before| &before.warnings));
}

pub fn new_warnings(warnings: &[Problem], before: &[Problem]) {
    let known: BTreeSet<&Problem> = before.iter().collect();
    for warning in warnings.iter().filter(|warning| !known.contains(warning)) {
        tracing::warn!(warning = warning.to_string(), "warning");
    }
}

pub fn opened(findings: &[Finding]) {
    for finding in findings {
        let is_ignored = finding.reason.is_some();
        if !is_ignored {
            finding_event(finding, None, "finding opened");
        }
    }
}

pub fn resolved(findings: &[(Finding, Resolution)]) {
    for (finding, resolution) in findings {
        finding_event(finding, Some(resolution.as_str()), "finding resolved");
    }
}

fn finding_event(finding: &Finding, resolution: Option<&str>, event: &str) {
    let subject = &finding.subject;
    tracing::info!(
        scope = %subject.resource.scope,
        finding = finding.id.as_str(),
        kind = finding.kind.as_str(),
        resource = subject.resource.id.as_deref(),
        address = subject.declared.as_ref().map(|declared| declared.address.as_str()),
        owner = subject.owner.as_ref().map(|owner| owner.name.as_str()),
        replacement = finding.replacement.as_str(),
        resolution,
        detail = finding.message,
        "{event}"
    );
}
