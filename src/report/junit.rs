//! JUnit XML, for CI: a test case for each resource, each error, and each thing that was passed over. A case fails
//! exactly where the exit status would.

use std::collections::HashMap;
use std::fmt::Display;
use std::hash::Hash;
use std::io::{self, Write};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::card::Card;
use super::names::{id_suffix, title};
use super::style::Safe;
use super::{Gates, not_compared};
use crate::model::{Checked, Finding, Report, Status, Subject, count};

pub fn render(report: &Report, gates: &Gates, out: &mut dyn Write) -> io::Result<()> {
    let mut suite = TestSuite::new("fleetdrift");
    for (error, number) in report.errors().iter().zip(1..) {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(safe(error));
        suite.add_test_case(case("scan", format!("error {number}"), status));
    }

    suite.add_test_cases(resource_cases(report, gates));
    for passed_over in report.not_compared() {
        let status = skipped(format!("not compared ({}): {}", passed_over.count, passed_over.reason));
        suite.add_test_case(case(format!("source {}", passed_over.source), &passed_over.what, status));
    }
    if suite.test_cases.is_empty() {
        suite.add_test_case(case("scan", "resources", skipped("nothing was compared")));
    }
    let mut xml = quick_junit::Report::new("fleetdrift");
    xml.add_test_suite(suite);
    // Written from a string, so that a closed pipe is still known as one.
    out.write_all(xml.to_string().map_err(io::Error::other)?.as_bytes())
}

fn resource_cases(report: &Report, gates: &Gates) -> Vec<TestCase> {
    let findings = report.findings();
    let mut by_subject: HashMap<_, Vec<&Finding>> = HashMap::new();
    for finding in &findings {
        by_subject.entry(identity(&finding.subject)).or_default().push(finding);
    }
    let mut cases = Vec::new();
    for checked in report.resources() {
        let open = by_subject.remove(&identity(&checked.subject)).unwrap_or_default();
        cases.push(resource_case(&checked.subject, Some(checked), &open, report, gates));
    }
    // A stale finding can outlast its resource's line.
    for finding in &findings {
        if let Some(open) = by_subject.remove(&identity(&finding.subject)) {
            cases.push(resource_case(&finding.subject, None, &open, report, gates));
        }
    }
    cases
}

fn identity(subject: &Subject) -> impl Eq + Hash {
    (&subject.resource.scope, subject.key())
}

fn safe(text: impl Display) -> String {
    Safe(text).to_string()
}

fn case(class: impl Display, name: impl Display, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(safe(name), status);
    case.set_classname(safe(class));
    case
}

fn skipped(why: impl Display) -> TestCaseStatus {
    let mut status = TestCaseStatus::skipped();
    status.set_message(safe(why));
    status
}

fn failure(kind: &str, message: &str, details: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status.set_type(kind).set_message(safe(message)).set_description(details);
    status
}

/// `open` is the subject's findings, worst first.
fn resource_case(
    subject: &Subject,
    checked: Option<&Checked>,
    open: &[&Finding],
    report: &Report,
    gates: &Gates,
) -> TestCase {
    let details = details(checked, open, report);
    let status = if let Some(finding) = open.iter().find(|finding| gates.fail_finding(finding)) {
        failure(finding.kind.as_str(), &finding.message, &details)
    } else if let Some(checked) = checked
        && gates.fail_unverified(checked)
    {
        failure("unverified", &unverified_message(checked), &details)
    } else if let Some(finding) = open.first() {
        skipped(format!("{}, which is not in --fail-on: {}", finding.kind, finding.message))
    } else if let Some(checked) = checked {
        without_findings(checked)
    } else {
        skipped(Status::Unknown)
    };
    let has_failed = matches!(status, TestCaseStatus::NonSuccess { .. });
    let mut case = case(&subject.resource.scope, title(subject) + &id_suffix(subject), status);
    if !has_failed && !details.is_empty() {
        case.set_system_out(details);
    }
    if let Some(declared) = &subject.declared {
        case.extra.insert("file".into(), safe(&declared.file).into());
        case.extra.insert("line".into(), declared.line.to_string().into());
    }
    case
}

fn without_findings(checked: &Checked) -> TestCaseStatus {
    match checked.status {
        Status::InSync | Status::Partial => TestCaseStatus::success(),
        Status::NotCompared => skipped(format!("not compared: {}", not_compared::reason(checked))),
        other => skipped(other),
    }
}

fn unverified_message(checked: &Checked) -> String {
    match checked.status {
        Status::NotCompared | Status::Unknown => format!("not compared: {}", not_compared::reason(checked)),
        _ => format!("{} could not be verified", count(checked.unverified.len(), "field")),
    }
}

/// A line for each differing field, piece of advice and unverified field.
fn details(checked: Option<&Checked>, open: &[&Finding], report: &Report) -> String {
    let mut lines = Vec::new();
    for finding in open {
        let card = Card::single(finding, report);
        for row in &card.rows {
            lines.push(format!("{}: {}", finding.kind, card.sentence(row)));
        }
        lines.extend(card.closing_sentences());
    }
    for unverified in checked.iter().flat_map(|checked| &checked.unverified) {
        lines.push(format!("unverified: {}: {}", unverified.field, unverified.reason));
    }
    lines.iter().map(|line| safe(line) + "\n").collect()
}
