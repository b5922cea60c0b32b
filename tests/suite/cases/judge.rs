//! Holds what the binary printed against a case's right answer.

use anyhow::{Context, Result, ensure};
use base64::prelude::*;
use fleetdrift::model::Glob;
use serde::Deserialize;
use serde_json::Value;

use super::case::{Case, Expected};
use crate::support::binary::Run;

const FAILING_KINDS: [&str; 6] = ["drift", "missing", "unbound", "outdated", "cannot_launch", "old_image"];

/// The parts of the documented JSON that are judged. The crate's own types would follow a change of the format.
#[derive(Deserialize)]
struct Report {
    complete: bool,
    errors: Vec<Value>,
    resources: Vec<Checked>,
    findings: Vec<Finding>,
    ignored: Vec<Finding>,
}

#[derive(Deserialize)]
struct Checked {
    resource: Resource,
    declared: Value,
    status: String,
    unverified: Vec<Unverified>,
}

#[derive(Debug, Deserialize)]
struct Resource {
    id: Option<String>,
}

#[derive(Deserialize)]
struct Unverified {
    field: String,
}

#[derive(Debug, Deserialize)]
struct Finding {
    kind: String,
    resource: Resource,
    declared: Option<Declared>,
    replacement: String,
    differences: Vec<Difference>,
}

#[derive(Debug, Deserialize)]
struct Declared {
    file: String,
    line: u32,
}

#[derive(Debug, Deserialize)]
struct Difference {
    field: String,
    file: Option<String>,
    line: Option<u32>,
    remedy: Option<String>,
    on_apply: Option<String>,
}

/// The error is the first thing that is wrong.
pub fn judge(case: &Case, run: &Run) -> Result<()> {
    judge_text(case, run)?;
    if run.code == 2 && run.stdout.is_empty() {
        return Ok(());
    }
    let report: Report = serde_json::from_str(&run.stdout).context("the report is not in the documented form")?;
    judge_findings(case, &report)?;
    let fails = case.expect.iter().any(|expected| FAILING_KINDS.contains(&expected.kind.as_str()));
    ensure!(run.code == case.exit.unwrap_or(fails.into()), "exit {}", run.code);
    if run.code == 2 {
        ensure!(!report.errors.is_empty() && !report.complete, "exit 2, but the report has no error");
        return Ok(());
    }
    ensure!(report.complete && report.errors.is_empty(), "the report is incomplete: {:?}", report.errors);
    judge_resources(case, &report.resources)
}

fn judge_text(case: &Case, run: &Run) -> Result<()> {
    let printed = format!("{}{}", run.stdout, run.stderr);
    for secret in &case.secrets {
        let encoded = BASE64_STANDARD.encode(secret);
        ensure!(!printed.contains(secret) && !printed.contains(&encoded), "a secret was printed");
    }
    ensure!(matches!(run.code, 0 | 1) || case.exit == Some(run.code), "exit {}: {}", run.code, run.stderr.trim());
    for text in &case.says {
        ensure!(run.stdout.contains(text), "it does not say {text:?}");
    }
    for text in &case.never {
        ensure!(!run.stdout.contains(text), "it says {text:?}");
    }
    Ok(())
}

fn judge_findings(case: &Case, report: &Report) -> Result<()> {
    let mut left: Vec<&Finding> = report.findings.iter().collect();
    for expected in &case.expect {
        let found = left.iter().position(|finding| fits(finding, expected));
        left.remove(found.with_context(|| format!("wanted {expected:?}, got {:?}", report.findings))?);
    }
    ensure!(left.is_empty(), "more than wanted: {left:?}");
    for pattern in &case.ignored {
        let mut ignored = report.ignored.iter().flat_map(|finding| &finding.differences);
        ensure!(ignored.any(|one| is_named(&one.field, pattern)), "{pattern} is not listed as ignored");
    }
    if let Some(wanted) = &case.at {
        let places: Vec<String> = report.findings.iter().flat_map(places).collect();
        ensure!(places.iter().any(|place| place.ends_with(wanted)), "wanted it at {wanted}, got {places:?}");
    }
    Ok(())
}

/// The file and line of each difference, or of the declaration if there is no difference.
fn places(finding: &Finding) -> Vec<String> {
    let Some(Declared { file, line }) = &finding.declared else { return Vec::new() };
    if finding.differences.is_empty() {
        return vec![format!("{file}:{line}")];
    }
    let place = |one: &Difference| format!("{}:{}", one.file.as_ref().unwrap_or(file), one.line.unwrap_or(*line));
    finding.differences.iter().map(place).collect()
}

fn judge_resources(case: &Case, resources: &[Checked]) -> Result<()> {
    ensure!(!resources.is_empty(), "no resource is listed");
    for (id, wanted) in &case.status {
        let checked = resources.iter().rfind(|checked| checked.resource.id.as_ref() == Some(id));
        let status = checked.map(|checked| &checked.status);
        ensure!(status == Some(wanted), "wanted {id} to be {wanted}, got {status:?}");
    }
    if case.has_declarations() {
        ensure!(resources.iter().any(|checked| !checked.declared.is_null()), "no declared resource is listed");
    }
    if case.live.omit.is_empty() {
        ensure!(resources.iter().all(|checked| checked.status != "unknown"), "a resource is unknown");
    }
    let is_unverified = |pattern: &str| {
        resources.iter().flat_map(|checked| &checked.unverified).any(|one| is_named(&one.field, pattern))
    };
    for pattern in &case.unverified {
        ensure!(is_unverified(pattern), "{pattern} is not listed as unverified");
    }
    for pattern in &case.verified {
        ensure!(!is_unverified(pattern), "{pattern} could have been verified");
    }
    Ok(())
}

fn is_named(field: &str, pattern: &str) -> bool {
    Glob::new(pattern).matches(field)
}

fn fits(finding: &Finding, expected: &Expected) -> bool {
    let is_it = finding.kind == expected.kind
        && (expected.id.is_none() || expected.id == finding.resource.id)
        && expected.replacement.as_ref().is_none_or(|replacement| *replacement == finding.replacement);
    let Some(fields) = &expected.fields else { return is_it };
    for (pattern, verdicts) in fields {
        let named: Vec<_> = finding.differences.iter().filter(|one| is_named(&one.field, pattern)).collect();
        if named.is_empty() || !named.iter().all(|difference| has_verdicts(difference, verdicts)) {
            return false;
        }
    }
    is_it && finding.differences.iter().all(|one| fields.keys().any(|pattern| is_named(&one.field, pattern)))
}

/// `verdicts` is the remedy, then what the tool does on apply, as far as they are given.
fn has_verdicts(difference: &Difference, verdicts: &[String]) -> bool {
    let given = [&difference.remedy, &difference.on_apply];
    verdicts.iter().zip(given).all(|(wanted, given)| wanted == "any" || given.as_ref() == Some(wanted))
}
