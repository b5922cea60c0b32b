//! JUnit XML, for CI: a test case for each resource, each error, and each thing that was passed over. A case fails
//! exactly where the exit status would.

use std::collections::HashMap;
use std::fmt::Display;
use std::hash::Hash;
use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::card::Card;
use super::names::{id_suffix, title};
use super::style::Safe;
use super::{Gates, not_compared};
use crate::model::{Checked, Finding, Report, Status, Subject, count};

type Xml<'a> = Writer<&'a mut dyn Write>;

struct Case<'a> {
    class: String,
    name: String,
    outcome: Outcome,
    /// Its details are put into words only as the case is written.
    resource: Option<Judged<'a>>,
}

/// What the report says of one resource.
struct Judged<'a> {
    subject: &'a Subject,
    checked: Option<&'a Checked>,
    /// Its findings, worst first.
    open: Vec<&'a Finding>,
}

/// Each but `Passed` has a message.
enum Outcome {
    Passed,
    Skipped(String),
    Failed { kind: &'static str, message: String },
    Error(String),
}

pub fn render(report: &Report, gates: &Gates, out: &mut dyn Write) -> io::Result<()> {
    let cases = cases(report, gates);
    let number_of = |is_counted: fn(&Outcome) -> bool| cases.iter().filter(|case| is_counted(&case.outcome)).count();
    let totals = [
        ("name", "fleetdrift".to_owned()),
        ("tests", cases.len().to_string()),
        ("skipped", number_of(|outcome| matches!(outcome, Outcome::Skipped(_))).to_string()),
        ("failures", number_of(|outcome| matches!(outcome, Outcome::Failed { .. })).to_string()),
        ("errors", number_of(|outcome| matches!(outcome, Outcome::Error(_))).to_string()),
    ];
    let totals = || totals.iter().map(|(key, value)| (*key, value.as_str()));

    let mut xml: Xml = Writer::new_with_indent(out, b' ', 4);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attributes(totals()).write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attributes(totals());
        suite.write_inner_content(|xml| cases.iter().try_for_each(|case| case.write(report, xml)))?;
        Ok(())
    })?;
    writeln!(xml.into_inner())
}

fn cases<'a>(report: &'a Report, gates: &Gates) -> Vec<Case<'a>> {
    let mut cases = Vec::new();
    for (error, number) in report.errors().iter().zip(1..) {
        cases.push(Case::new("scan", format!("error {number}"), Outcome::Error(error.to_string())));
    }
    for resource in resources(report) {
        let subject = resource.subject;
        let case = Case::new(&subject.resource.scope, title(subject) + &id_suffix(subject), resource.outcome(gates));
        cases.push(Case { resource: Some(resource), ..case });
    }
    for passed_over in report.not_compared() {
        let outcome = Outcome::Skipped(format!("not compared ({}): {}", passed_over.count, passed_over.reason));
        cases.push(Case::new(format!("source {}", passed_over.source), &passed_over.what, outcome));
    }
    if cases.is_empty() {
        cases.push(Case::new("scan", "resources", Outcome::Skipped("nothing was compared".into())));
    }
    cases
}

fn resources(report: &Report) -> Vec<Judged<'_>> {
    let findings = report.findings();
    let mut by_subject: HashMap<_, Vec<&Finding>> = HashMap::new();
    for finding in &findings {
        by_subject.entry(identity(&finding.subject)).or_default().push(finding);
    }
    let mut all = Vec::new();
    for checked in report.resources() {
        let open = by_subject.remove(&identity(&checked.subject)).unwrap_or_default();
        all.push(Judged { subject: &checked.subject, checked: Some(checked), open });
    }
    // A stale finding can outlast its resource's line.
    for finding in &findings {
        if let Some(open) = by_subject.remove(&identity(&finding.subject)) {
            all.push(Judged { subject: &finding.subject, checked: None, open });
        }
    }
    all
}

fn identity(subject: &Subject) -> impl Eq + Hash {
    (&subject.resource.scope, subject.key())
}

fn safe(text: impl Display) -> String {
    Safe(text).to_string()
}

impl Case<'_> {
    fn new(class: impl Display, name: impl Display, outcome: Outcome) -> Self {
        Self { class: safe(class), name: safe(name), outcome, resource: None }
    }

    fn write(&self, report: &Report, xml: &mut Xml) -> io::Result<()> {
        let mut case =
            xml.create_element("testcase").with_attributes([("name", &*self.name), ("classname", &*self.class)]);
        if let Some(declared) = self.resource.as_ref().and_then(|resource| resource.subject.declared.as_ref()) {
            case = case.with_attributes([("file", &*safe(&declared.file)), ("line", &*declared.line.to_string())]);
        }
        let details = self.resource.as_ref().map(|resource| resource.details(report)).unwrap_or_default();
        if matches!(self.outcome, Outcome::Passed) && details.is_empty() {
            case.write_empty()?;
        } else {
            case.write_inner_content(|xml| self.outcome.write(&details, xml))?;
        }
        Ok(())
    }
}

impl Outcome {
    fn write(&self, details: &str, xml: &mut Xml) -> io::Result<()> {
        match self {
            Self::Passed => {}
            Self::Skipped(message) => {
                xml.create_element("skipped").with_attribute(("message", &*safe(message))).write_empty()?;
            }
            Self::Error(message) => {
                xml.create_element("error").with_attribute(("message", &*safe(message))).write_empty()?;
            }
            Self::Failed { kind, message } => {
                let message = safe(message);
                let failure = xml.create_element("failure").with_attributes([("message", &*message), ("type", *kind)]);
                failure.write_text_content(BytesText::new(details))?;
                return Ok(());
            }
        }
        if !details.is_empty() {
            xml.create_element("system-out").write_text_content(BytesText::new(details))?;
        }
        Ok(())
    }
}

impl Judged<'_> {
    fn outcome(&self, gates: &Gates) -> Outcome {
        if let Some(finding) = self.open.iter().find(|finding| gates.fail_finding(finding)) {
            Outcome::Failed { kind: finding.kind.as_str(), message: finding.message.clone() }
        } else if let Some(checked) = self.checked
            && gates.fail_unverified(checked)
        {
            Outcome::Failed { kind: "unverified", message: unverified_message(checked) }
        } else if let Some(finding) = self.open.first() {
            Outcome::Skipped(format!("{}, which is not in --fail-on: {}", finding.kind, finding.message))
        } else if let Some(checked) = self.checked {
            without_findings(checked)
        } else {
            Outcome::Skipped(Status::Unknown.to_string())
        }
    }

    /// A line for each differing field, piece of advice and unverified field.
    fn details(&self, report: &Report) -> String {
        let mut lines = Vec::new();
        for finding in &self.open {
            let card = Card::single(finding, report);
            for row in &card.rows {
                lines.push(format!("{}: {}", finding.kind, card.sentence(row)));
            }
            lines.extend(card.closing_sentences());
        }
        for unverified in self.checked.iter().flat_map(|checked| &checked.unverified) {
            lines.push(format!("unverified: {}: {}", unverified.field, unverified.reason));
        }
        lines.iter().map(|line| safe(line) + "\n").collect()
    }
}

fn without_findings(checked: &Checked) -> Outcome {
    match checked.status {
        Status::InSync | Status::Partial => Outcome::Passed,
        Status::NotCompared => Outcome::Skipped(format!("not compared: {}", not_compared::reason(checked))),
        other => Outcome::Skipped(other.to_string()),
    }
}

fn unverified_message(checked: &Checked) -> String {
    match checked.status {
        Status::NotCompared | Status::Unknown => format!("not compared: {}", not_compared::reason(checked)),
        _ => format!("{} could not be verified", count(checked.unverified.len(), "field")),
    }
}
