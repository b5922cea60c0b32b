//! The JSON report.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::Summary;
use crate::model::{Cause, Checked, Finding, NotCompared, OwnersRollout, Problem, Report, SCHEMA, Scope, Time};

#[derive(Serialize, schemars::JsonSchema)]
#[schemars(rename = "Report")]
pub struct JsonReport<'a> {
    schema: u32,
    complete: bool,
    started_at: Option<Time>,
    finished_at: Option<Time>,
    summary: Summary,
    errors: Vec<Problem>,
    warnings: Vec<&'a Problem>,
    /// The declared types and files that were passed over.
    not_compared: Vec<NotCompared>,
    scopes: Vec<ScopeLine<'a>>,
    resources: Vec<&'a Checked>,
    findings: Vec<&'a Finding>,
    ignored: Vec<&'a Finding>,
    /// The calls that likely caused findings, by finding id.
    causes: BTreeMap<&'a str, Vec<Cause>>,
}

#[derive(Serialize, schemars::JsonSchema)]
struct ScopeLine<'a> {
    #[serde(flatten)]
    scope: &'a Scope,
    success: bool,
    finished_at: Time,
    last_success_at: Option<Time>,
    api_calls: u64,
    /// Up to when CloudTrail shows the per-instance attributes that were not read to be unchanged.
    attributes_as_of: Option<Time>,
    /// Those that are under way, and those that did not succeed and still matter.
    rollouts: &'a [OwnersRollout],
}

pub fn render(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let errors = report.errors();
    let scopes = report.scans().map(|scan| ScopeLine {
        scope: &scan.scope,
        success: scan.problems.errors.is_empty(),
        finished_at: scan.finished_at,
        last_success_at: scan.last_success_at,
        api_calls: scan.api_calls,
        attributes_as_of: scan.attributes_as_of,
        rollouts: &scan.rollouts,
    });
    let body = JsonReport {
        schema: SCHEMA,
        complete: errors.is_empty(),
        started_at: report.scans().map(|scan| scan.started_at).min(),
        finished_at: report.scans().map(|scan| scan.finished_at).max(),
        summary: Summary::of(report),
        errors,
        warnings: report.warnings().collect(),
        not_compared: report.not_compared(),
        scopes: scopes.collect(),
        resources: report.resources(),
        findings: report.findings(),
        ignored: report.ignored().collect(),
        causes: causes_of_open_findings(report),
    };
    super::write_json(&body, out)
}

fn causes_of_open_findings(report: &Report) -> BTreeMap<&str, Vec<Cause>> {
    let mut by_finding = BTreeMap::new();
    for finding in report.findings() {
        let causes = report.causes_of(finding);
        if !causes.is_empty() {
            by_finding.insert(finding.id.as_str(), causes);
        }
    }
    by_finding
}
