//! The text report: worst first, in the user's own spelling, with one summary line.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anstyle::Style;
use serde_json::Value;

use super::advice::Advice;
use super::card::{Card, Row, title};
use super::not_compared::Omissions;
use super::style::{BOLD, CYAN, DIM, GREEN, PLAIN, Pen, RED, YELLOW, plain};
use super::{Gates, RenderOptions, Summary, entries};
use crate::model::{CONFLICT, Checked, FindingKind, Report, Status, count, some_of};

const MOST_REASONS: usize = 8;

struct Text<'a> {
    pen: Pen<'a>,
    report: &'a Report,
    all: bool,
}

pub fn render(report: &Report, look: RenderOptions, gates: &Gates, out: &mut dyn Write) -> io::Result<()> {
    let mut text = Text { pen: Pen { out, colour: look.colour }, report, all: look.all };
    for entry in entries::of(report) {
        text.entry(&Card::of(&entry, report))?;
    }
    let resources = report.resources();
    text.unmanaged()?;
    text.unverified(&resources)?;
    text.not_compared()?;
    text.ignored()?;
    text.problems(&resources)?;
    text.summary(gates)
}

impl Text<'_> {
    fn most(&self, folded: usize) -> usize {
        if self.all { usize::MAX } else { folded }
    }

    fn labelled(&mut self, indent: usize, label: &str, pieces: &[(Style, &dyn std::fmt::Display)]) -> io::Result<()> {
        let label = format!("{:indent$}{label:<10}", "");
        self.pen.line(&[&[(DIM, &label as &dyn std::fmt::Display)], pieces].concat())
    }

    fn entry(&mut self, card: &Card) -> io::Result<()> {
        let (finding, colour) = (card.finding, if card.grave { RED } else { YELLOW }.bold());
        let kind =
            if finding.kind == FindingKind::SpecChange { "SPEC".into() } else { finding.kind.as_str().to_uppercase() };
        let verdict = card.verdict.map_or(String::new(), |verdict| format!(", {verdict}"));
        self.pen.line(&[
            (colour, &format_args!("{kind:<9} ")),
            (BOLD, &card.name),
            (PLAIN, &card.about),
            (colour, &verdict),
        ])?;
        self.pen.line(&[(DIM, &"  "), (DIM, &card.context)])?;
        if card.rows.is_empty() {
            self.pen.line(&[(PLAIN, &"  "), (PLAIN, &finding.message)])?;
        }
        if !finding.candidates.is_empty() {
            self.labelled(2, "could be", &[(PLAIN, &finding.candidates.join(", "))])?;
        }
        card.rows.iter().try_for_each(|row| self.field(card, row))?;
        if !card.members.is_empty() {
            self.labelled(2, "instances", &[(PLAIN, &card.member_ids(self.most(4)))])?;
        }
        if let Some(rollout) = &card.rollout {
            self.labelled(2, "rollout", &[(GREEN, &"in progress"), (PLAIN, &": "), (PLAIN, rollout)])?;
        }
        self.advice(&card.advice)?;
        card.causes.iter().try_for_each(|cause| self.labelled(2, "who", &[(PLAIN, cause)]))?;
        card.trail.iter().try_for_each(|url| self.labelled(2, "who", &[(DIM, url)]))?;
        self.pen.blank()
    }

    fn advice(&mut self, advice: &Advice) -> io::Result<()> {
        for step in advice.steps.iter().take(self.most(1)) {
            if let Some(instances) = advice.applies_to(step) {
                self.labelled(2, "for", &[(PLAIN, &instances)])?;
            }
            for warning in &step.warnings {
                self.labelled(2, step.label(), &[(YELLOW, warning)])?;
            }
            if let Some(command) = step.command {
                self.labelled(2, "run", &[(CYAN, &command)])?;
            }
        }
        match advice.rest() {
            Some(rest) if !self.all => self.labelled(2, "", &[(DIM, &format!("and {rest} (--all lists them)"))]),
            _ => Ok(()),
        }
    }

    fn field(&mut self, card: &Card, row: &Row) -> io::Result<()> {
        let (first, [old, new]) = (row.first, card.sides());
        let notes = if row.notes.is_empty() { String::new() } else { format!("  {}", row.notes) };
        self.pen.line(&[(PLAIN, &"  "), (BOLD, &first.field), (DIM, &notes)])?;
        let is_records = |value: &Value| value.get(0).is_some_and(Value::is_object);
        let records = (is_records(&first.expected) && is_records(&first.live))
            .then(|| (record_lines(&first.expected, ""), record_lines(&first.live, "")));
        if let Some((expected, live)) = first.texts.as_ref().or(records.as_ref()) {
            self.labelled(4, "diff", &[(RED, &"-expected "), (GREEN, &"+live")])?;
            self.pen.diff("    ", expected, live)?;
        } else {
            self.labelled(4, old, &[(GREEN, &row.expected)])?;
            self.labelled(4, new, &[(RED, &row.live)])?;
        }
        match row.fix {
            Some(fix) => self.labelled(4, "to fix", &[(BOLD, &fix), (PLAIN, &": "), (PLAIN, &row.why)])?,
            None => self.labelled(4, "why", &[(PLAIN, &row.why)])?,
        }
        row.on_apply.map_or(Ok(()), |tool| self.labelled(4, "on apply", &[(PLAIN, &tool)]))?;
        first.accept.as_ref().map_or(Ok(()), |accept| self.labelled(4, "to accept", &[(CYAN, accept)]))
    }

    fn unmanaged(&mut self) -> io::Result<()> {
        let unmanaged: Vec<_> =
            self.report.findings().into_iter().filter(|finding| finding.kind == FindingKind::Unmanaged).collect();
        if unmanaged.is_empty() {
            return Ok(());
        }
        let hint = if self.all { "" } else { " (--all lists them)" };
        let text = format!(
            "{} that no declaration, stack, group, fleet or controller owns",
            count(unmanaged.len(), "instance")
        );
        self.pen.line(&[(BOLD, &"UNMANAGED "), (PLAIN, &text), (DIM, &hint)])?;
        for resource in unmanaged.iter().map(|finding| &finding.subject.resource).filter(|_| self.all) {
            let (id, name) =
                (resource.id.as_deref().unwrap_or_default(), resource.name.as_deref().unwrap_or("(no name)"));
            self.pen.line(&[
                (PLAIN, &format!("  {id}  {name}")),
                (DIM, &format!("  {} {}", resource.scope.account, resource.scope.region)),
            ])?;
        }
        self.pen.blank()
    }

    fn unverified(&mut self, resources: &[&Checked]) -> io::Result<()> {
        let reasons = super::summary::doubts(resources);
        if reasons.is_empty() {
            return Ok(());
        }
        let fields = count(reasons.iter().map(|doubt| doubt.count).sum(), "field");
        let is_affected = |checked: &&&Checked| !checked.unverified.is_empty() && checked.status != Status::NotCompared;
        let affected = count(resources.iter().filter(is_affected).count(), "resource");
        self.pen.line(&[
            (BOLD, &"UNVERIFIED "),
            (PLAIN, &format!("{fields} of {affected}, neither equal nor different")),
        ])?;
        for doubt in reasons.iter().take(self.most(MOST_REASONS)) {
            self.pen.line(&[
                (PLAIN, &format!("  {}", doubt.subject(self.most(3), self.most(2)))),
                (DIM, &": "),
                (DIM, &doubt.reason),
            ])?;
        }
        if reasons.len() > self.most(MOST_REASONS) {
            self.pen.line(&[(
                DIM,
                &format!("  and {} (--all lists them)", count(reasons.len() - MOST_REASONS, "more reason")),
            )])?;
        }
        self.pen.blank()
    }

    fn not_compared(&mut self) -> io::Result<()> {
        let omissions = Omissions::of(self.report, self.most(0));
        if omissions.lines.is_empty() {
            return Ok(());
        }
        let shown: Vec<_> = omissions.lines.iter().filter(|line| self.all || line.can_be_rendered).collect();
        let hint = if shown.len() < omissions.lines.len() { " (--all lists them)" } else { "" };
        self.pen.line(&[(BOLD, &"NOT COMPARED "), (PLAIN, &omissions.headline()), (DIM, &hint)])?;
        for line in shown {
            self.pen.line(&[(PLAIN, &"  "), (PLAIN, &line.what), (DIM, &": "), (DIM, &line.reason)])?;
        }
        self.pen.blank()
    }

    fn ignored(&mut self) -> io::Result<()> {
        let mut by_reason: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for finding in self.report.ignored() {
            by_reason.entry(finding.reason.as_deref().unwrap_or_default()).or_default().push(title(&finding.subject));
        }
        for (reason, names) in &by_reason {
            self.pen.line(&[
                (BOLD, &"IGNORED   "),
                (PLAIN, &some_of(names, self.most(3))),
                (DIM, &": "),
                (DIM, reason),
            ])?;
        }
        if by_reason.is_empty() { Ok(()) } else { self.pen.blank() }
    }

    fn problems(&mut self, resources: &[&Checked]) -> io::Result<()> {
        let conflict = |checked: &&Checked| {
            checked
                .note
                .as_ref()
                .filter(|note| note.starts_with(CONFLICT))
                .map(|note| format!("{}: {note}", title(&checked.subject)))
        };
        let warnings: Vec<String> =
            self.report.warnings().map(ToString::to_string).chain(resources.iter().filter_map(conflict)).collect();
        for warning in warnings.iter().take(self.most(20)) {
            self.pen.line(&[(YELLOW.bold(), &"warning: "), (PLAIN, warning)])?;
        }
        if warnings.len() > self.most(20) {
            self.pen
                .line(&[(DIM, &format!("and {} (--all lists them)", count(warnings.len() - 20, "more warning")))])?;
        }
        let errors = self.report.errors();
        for error in &errors {
            self.pen.line(&[(RED.bold(), &"error: "), (PLAIN, error)])?;
        }
        if warnings.is_empty() && errors.is_empty() { Ok(()) } else { self.pen.blank() }
    }

    fn summary(&mut self, gates: &Gates) -> io::Result<()> {
        let summary = Summary::of(self.report);
        let line = summary.line(self.report);
        let errors = self.report.errors().len();
        if errors > 0 {
            return self
                .pen
                .line(&[(RED.bold(), &format!("INCOMPLETE ({}). ", count(errors, "error"))), (BOLD, &line)]);
        }
        let is_all_clear = summary.compared > 0
            && summary.resources[&Status::Unknown] == 0
            && summary.resources[&Status::NotCompared] == 0
            && summary.open_findings() == 0
            && !gates.fail_report(self.report);
        self.pen.line(&[(if is_all_clear { GREEN.bold() } else { BOLD }, &line)])
    }
}

/// A line a record, with nested records under it, so that a diff shows which one changed.
fn record_lines(records: &Value, indent: &str) -> String {
    let mut lines = String::new();
    for record in records.as_array().into_iter().flatten().filter_map(Value::as_object) {
        let (nested, own): (Vec<_>, Vec<_>) =
            record.iter().partition(|(_, value)| value.get(0).is_some_and(Value::is_object));
        lines += &format!(
            "{indent}{}\n",
            own.iter().map(|(key, value)| format!("{key}: {}", plain(value))).collect::<Vec<_>>().join(", ")
        );
        nested.iter().for_each(|(_, inner)| lines += &record_lines(inner, &format!("{indent}  ")));
    }
    lines
}
