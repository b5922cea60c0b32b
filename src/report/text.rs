//! The text report: worst first, in the user's own spelling, with one summary line.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::advice::Advice;
use super::card::{Card, is_severe, verdict_suffix};
use super::names::title;
use super::not_compared::Omissions;
use super::row::Row;
use super::style::{BOLD, CYAN, DIM, GREEN, PLAIN, Pen, Piece, RED, YELLOW};
use super::{Gates, RenderOptions, Summary, entries, unverified};
use crate::model::{Checked, FindingKind, Note, Report, RolloutState, count, some_of};

const MOST_REASONS: usize = 8;
const MOST_WARNINGS: usize = 20;
/// Follows whatever was folded to a count.
const HINT: &str = " (--all lists them)";

struct TextReport<'a> {
    pen: Pen<'a>,
    report: &'a Report,
    options: RenderOptions,
}

pub fn render(report: &Report, options: RenderOptions, gates: &Gates, out: &mut dyn Write) -> io::Result<()> {
    let mut text = TextReport { pen: Pen { out, colour: options.colour }, report, options };
    for entry in entries::of(report) {
        text.card(&Card::of(&entry, report))?;
    }
    let resources = report.resources();
    text.unmanaged()?;
    text.unverified(&resources)?;
    text.not_compared()?;
    text.ignored()?;
    text.problems(&resources)?;
    text.summary(gates)
}

impl TextReport<'_> {
    fn card_line(&mut self, label: &str, pieces: &[Piece]) -> io::Result<()> {
        self.pen.write(&[(DIM, &format_args!("  {label:<10}"))])?;
        self.pen.line(pieces)
    }

    fn row_line(&mut self, label: &str, pieces: &[Piece]) -> io::Result<()> {
        self.pen.write(&[(DIM, &format_args!("    {label:<10}"))])?;
        self.pen.line(pieces)
    }

    fn card(&mut self, card: &Card) -> io::Result<()> {
        let finding = card.finding;
        self.card_heading(card)?;
        if card.rows.is_empty() {
            self.pen.line(&[(PLAIN, &"  "), (PLAIN, &finding.message)])?;
        }
        if !finding.candidates.is_empty() {
            self.card_line("could be", &[(PLAIN, &finding.candidates.join(", "))])?;
        }
        for row in &card.rows {
            self.row(card, row)?;
        }
        if !card.members.is_empty() {
            self.card_line("instances", &[(PLAIN, &card.member_ids(self.options.limit(4)))])?;
        }
        if let Some(exposed) = &card.exposed {
            self.card_line(exposed.label, &[(PLAIN, &exposed.text)])?;
        }
        if let Some(rollout) = &card.rollout {
            if card.rollout_state == Some(RolloutState::UnderWay) {
                self.card_line("rollout", &[(GREEN, &"in progress"), (PLAIN, &": "), (PLAIN, rollout)])?;
            } else {
                self.card_line("rollout", &[(RED, rollout)])?;
            }
        }
        self.advice(&card.advice)?;
        for cause in &card.causes {
            self.card_line("who", &[(PLAIN, cause)])?;
        }
        if let Some(url) = &card.trail {
            self.card_line("who", &[(DIM, url)])?;
        }
        self.pen.blank()
    }

    fn card_heading(&mut self, card: &Card) -> io::Result<()> {
        let colour = if is_severe(card.finding) { RED.bold() } else { YELLOW.bold() };
        let kind = match card.finding.kind {
            FindingKind::SpecChange => "SPEC".to_owned(),
            other => other.as_str().to_uppercase().replace('_', " "),
        };
        self.pen.line(&[
            (colour, &format_args!("{kind:<9} ")),
            (BOLD, &card.name),
            (PLAIN, &card.about),
            (colour, &verdict_suffix(card.finding)),
        ])?;
        self.pen.line(&[(DIM, &"  "), (DIM, &card.context)])
    }

    fn row(&mut self, card: &Card, row: &Row) -> io::Result<()> {
        let notes = if row.notes.is_empty() { String::new() } else { format!("  {}", row.notes) };
        self.pen.line(&[(PLAIN, &"  "), (BOLD, &row.field), (DIM, &notes)])?;
        if let Some(values) = row.long_values() {
            self.row_line("diff", &[(RED, &"-expected "), (GREEN, &"+live")])?;
            self.pen.diff("    ", &values.expected, &values.live)?;
        } else {
            let labels = card.labels();
            self.row_line(labels.expected, &[(GREEN, &row.expected)])?;
            self.row_line(labels.live, &[(RED, &row.live)])?;
        }
        match row.fix {
            Some(fix) => self.row_line("to fix", &[(BOLD, &fix), (PLAIN, &": "), (PLAIN, &row.why)])?,
            None => self.row_line("why", &[(PLAIN, &row.why)])?,
        }
        if let Some(on_apply) = &row.on_apply {
            self.row_line("on apply", &[(PLAIN, on_apply)])?;
        }
        if let Some(edit) = &row.worst.accept {
            self.row_line("to accept", &[(CYAN, edit)])?;
        }
        Ok(())
    }

    fn advice(&mut self, advice: &Advice) -> io::Result<()> {
        for step in advice.steps.iter().take(self.options.limit(1)) {
            if let Some(instances) = advice.applies_to(step) {
                self.card_line("for", &[(PLAIN, &instances)])?;
            }
            for warning in &step.warnings {
                self.card_line(step.label(), &[(YELLOW, warning)])?;
            }
            if let Some(command) = step.command {
                self.card_line("run", &[(CYAN, &command)])?;
            }
        }
        if !self.options.all
            && let Some(rest) = advice.rest()
        {
            self.card_line("", &[(DIM, &format!("and {rest}{HINT}"))])?;
        }
        Ok(())
    }

    fn unmanaged(&mut self) -> io::Result<()> {
        let mut findings = self.report.findings();
        findings.retain(|finding| finding.kind == FindingKind::Unmanaged);
        if findings.is_empty() {
            return Ok(());
        }
        let instances = count(findings.len(), "instance");
        let headline = format!("{instances} that no declaration, stack, group, fleet or controller owns");
        let hint = if self.options.all { "" } else { HINT };
        self.pen.line(&[(BOLD, &"UNMANAGED "), (PLAIN, &headline), (DIM, &hint)])?;
        if self.options.all {
            for finding in findings {
                let resource = &finding.subject.resource;
                let id = resource.id.as_deref().unwrap_or_default();
                let name = resource.name.as_deref().unwrap_or("(no name)");
                let scope = format!("  {} {}", resource.scope.account, resource.scope.region);
                self.pen.line(&[(PLAIN, &format!("  {id}  {name}")), (DIM, &scope)])?;
                for cause in &self.report.causes_of(finding) {
                    self.pen.line(&[(DIM, &"    who: "), (PLAIN, cause)])?;
                }
            }
        }
        self.pen.blank()
    }

    fn unverified(&mut self, resources: &[&Checked]) -> io::Result<()> {
        let groups = unverified::by_reason(resources);
        if groups.is_empty() {
            return Ok(());
        }
        let fields = unverified::total(&groups);
        let affected = count(resources.iter().filter(|checked| unverified::is_listed(checked)).count(), "resource");
        let headline = format!("{fields} of {affected}, neither equal nor different");
        self.pen.line(&[(BOLD, &"UNVERIFIED "), (PLAIN, &headline)])?;
        let limit = self.options.limit(MOST_REASONS);
        for group in groups.iter().take(limit) {
            let subject = if self.options.all { group.full_subject() } else { group.short_subject() };
            self.pen.line(&[(PLAIN, &format!("  {subject}")), (DIM, &": "), (DIM, &group.reason)])?;
        }
        if groups.len() > limit {
            let rest = count(groups.len() - limit, "more reason");
            self.pen.line(&[(DIM, &format!("  and {rest}{HINT}"))])?;
        }
        self.pen.blank()
    }

    fn not_compared(&mut self) -> io::Result<()> {
        let omissions = Omissions::of(self.report, self.options.limit(0));
        if omissions.lines.is_empty() {
            return Ok(());
        }
        let shown: Vec<_> = omissions.lines.iter().filter(|line| self.options.all || line.can_be_rendered).collect();
        let hint = if shown.len() < omissions.lines.len() { HINT } else { "" };
        self.pen.line(&[(BOLD, &"NOT COMPARED "), (PLAIN, &omissions.headline()), (DIM, &hint)])?;
        for line in shown {
            self.pen.line(&[(PLAIN, &"  "), (PLAIN, &line.what), (DIM, &": "), (DIM, &line.reason)])?;
        }
        self.pen.blank()
    }

    fn ignored(&mut self) -> io::Result<()> {
        let mut by_reason: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for finding in self.report.ignored() {
            let reason = finding.reason.as_deref().unwrap_or_default();
            by_reason.entry(reason).or_default().push(title(&finding.subject));
        }
        if by_reason.is_empty() {
            return Ok(());
        }
        for (reason, titles) in &by_reason {
            let titles = some_of(titles, self.options.limit(3));
            self.pen.line(&[(BOLD, &"IGNORED   "), (PLAIN, &titles), (DIM, &": "), (DIM, reason)])?;
        }
        self.pen.blank()
    }

    fn problems(&mut self, resources: &[&Checked]) -> io::Result<()> {
        let mut warnings: Vec<String> = self.report.warnings().map(ToString::to_string).collect();
        warnings.extend(resources.iter().filter_map(|checked| conflict_warning(checked)));
        let errors = self.report.errors();
        if warnings.is_empty() && errors.is_empty() {
            return Ok(());
        }
        let limit = self.options.limit(MOST_WARNINGS);
        for warning in warnings.iter().take(limit) {
            self.pen.warning(warning)?;
        }
        if warnings.len() > limit {
            let rest = count(warnings.len() - limit, "more warning");
            self.pen.line(&[(DIM, &format!("and {rest}{HINT}"))])?;
        }
        for error in &errors {
            self.pen.error(error)?;
        }
        self.pen.blank()
    }

    fn summary(&mut self, gates: &Gates) -> io::Result<()> {
        let summary = Summary::of(self.report);
        let line = summary.line(self.report);
        let errors = self.report.errors().len();
        if errors > 0 {
            let state = format!("INCOMPLETE ({}). ", count(errors, "error"));
            return self.pen.line(&[(RED.bold(), &state), (BOLD, &line)]);
        }
        let is_all_clear = summary.compared > 0
            && summary.resources_without_verdict() == 0
            && summary.open_findings() == 0
            && !gates.fail_report(self.report);
        let style = if is_all_clear { GREEN.bold() } else { BOLD };
        self.pen.line(&[(style, &line)])
    }
}

/// For a resource that several declarations claim.
fn conflict_warning(checked: &Checked) -> Option<String> {
    let note = checked.note.as_ref().filter(|note| matches!(note, Note::Conflict(_)))?;
    Some(format!("{}: {note}", title(&checked.subject)))
}
