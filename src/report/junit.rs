//! JUnit XML, for CI: a test case for each resource, and one for each error.

use std::collections::HashMap;
use std::io::{self, Write};

use super::card::{Card, after_title, title};
use super::html::Escaped;
use crate::model::{Finding, FindingKind, Report, Status};

pub fn render(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut findings: HashMap<_, Vec<&Finding>> = HashMap::new();
    for finding in report.findings().into_iter().filter(|finding| finding.kind != FindingKind::Unmanaged) {
        findings.entry((&finding.subject.resource.scope, finding.subject.key())).or_default().push(finding);
    }
    let (errors, resources) = (report.errors(), report.resources());
    let checked = resources.iter().map(|one| {
        let open = findings.remove(&(&one.subject.resource.scope, one.subject.key())).unwrap_or_default();
        (&one.subject, one.status, &one.unverified[..], open)
    });
    let mut cases = Vec::from_iter(checked);
    // A stale finding can outlast its resource's line.
    cases.extend(findings.into_values().map(|open| (&open[0].subject, Status::Unknown, &[][..], open)));
    let passes = |status| matches!(status, Status::InSync | Status::Partial);
    let failures = cases.iter().filter(|(.., open)| !open.is_empty()).count();
    let skipped = cases.iter().filter(|(_, status, _, open)| open.is_empty() && !passes(*status)).count();
    let counts = format!(r#"tests="{}" failures="{failures}" errors="{}""#, cases.len() + errors.len(), errors.len());
    writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>")?;
    writeln!(out, r#"<testsuite name="fleetdrift" {counts} skipped="{skipped}">"#)?;
    for (number, error) in errors.iter().enumerate() {
        writeln!(
            out,
            r#"<testcase classname="scan" name="error {}"><error message="{}"/></testcase>"#,
            number + 1,
            Escaped(error)
        )?;
    }
    for (subject, status, unverified, open) in cases {
        write!(
            out,
            r#"<testcase classname="{}" name="{}""#,
            Escaped(&subject.resource.scope),
            Escaped(title(subject) + &after_title(subject))
        )?;
        subject
            .declared
            .iter()
            .try_for_each(|at| write!(out, r#" file="{}" line="{}""#, Escaped(&at.file), at.line))?;
        write!(out, ">")?;
        if let Some(worst) = open.first() {
            write!(out, r#"<failure type="{}" message="{}">"#, worst.kind, Escaped(&worst.message))?;
            for card in open.iter().map(|finding| Card::single(finding, report)) {
                card.rows
                    .iter()
                    .try_for_each(|row| writeln!(out, "{}: {}", card.finding.kind, Escaped(card.sentence(row))))?;
            }
            write!(out, "</failure>")?;
        } else if !passes(status) {
            write!(out, r#"<skipped message="{status}"/>"#)?;
        }
        if !unverified.is_empty() {
            write!(out, "<system-out>")?;
            unverified
                .iter()
                .try_for_each(|one| writeln!(out, "unverified: {}: {}", Escaped(&one.field), Escaped(&one.reason)))?;
            write!(out, "</system-out>")?;
        }
        writeln!(out, "</testcase>")?;
    }
    writeln!(out, "</testsuite>\n</testsuites>")
}
