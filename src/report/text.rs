//! The text report: worst first, in the user's own spelling, with one summary line.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use anstyle::Style;
use serde_json::Value;

use super::entries::{self, Entry};
use super::style::{BOLD, CYAN, DIM, GREEN, PLAIN, Pen, RED, YELLOW, plain, some_of};
use super::{Look, Summary};
use crate::model::{
    Action, Checked, Difference, EVERY_FIELD, Finding, FindingKind, OwnerKind, Replacement, Report, Status, Subject,
    UNKNOWN, count,
};

const MOST_REASONS: usize = 8;

struct Text<'a> {
    pen: Pen<'a>,
    report: &'a Report,
    all: bool,
}

pub fn render(report: &Report, look: Look, out: &mut dyn Write) -> io::Result<()> {
    let mut text = Text { pen: Pen { out, colour: look.colour }, report, all: look.all };
    for entry in entries::of(report) {
        text.entry(&entry)?;
    }
    let resources = report.resources();
    text.unmanaged()?;
    text.unverified(&resources)?;
    text.ignored()?;
    text.problems(&resources)?;
    text.summary()
}

/// `Instance/web` or `stack/Web`, or the id where nothing declares it.
fn title(subject: &Subject) -> String {
    match (&subject.declared, &subject.owner) {
        (Some(declared), Some(owner)) if owner.kind == OwnerKind::Stack => {
            format!("{}/{}", owner.name, declared.address)
        }
        (Some(declared), _) => declared.address.to_string(),
        (None, _) => subject.resource.id.as_deref().unwrap_or_default().to_owned(),
    }
}

fn takes(remedy: Action) -> &'static str {
    match remedy {
        Action::Restart => "stop and start",
        Action::NewVersion => "new version",
        Action::InPlace => "in place",
        other => other.as_str(),
    }
}

impl Text<'_> {
    fn most(&self, folded: usize) -> usize {
        if self.all { usize::MAX } else { folded }
    }

    fn labelled(&mut self, indent: usize, label: &str, pieces: &[(Style, &dyn std::fmt::Display)]) -> io::Result<()> {
        let label = format!("{:indent$}{label:<10}", "");
        self.pen.line(&[&[(DIM, &label as &dyn std::fmt::Display)], pieces].concat())
    }

    fn entry(&mut self, entry: &Entry) -> io::Result<()> {
        let (finding, subject) = (entry.worst(), &entry.worst().subject);
        let grave = finding.kind == FindingKind::Missing || finding.replacement == Replacement::Required;
        let colour = if grave { RED } else { YELLOW }.bold();
        let (name, about) = match (entry.members, &subject.owner) {
            (Some(members), Some(owner)) => (owner.name.to_string(), format!(": {}", entry.headline(members))),
            _ => (title(subject), subject.resource.id.as_ref().map_or(String::new(), |id| format!(" ({id})"))),
        };
        let replacement = match finding.replacement {
            Replacement::Required => ", replacement required",
            Replacement::ByTool => ", its tool would replace it",
            Replacement::Possible => ", its tool may replace it",
            Replacement::None if finding.differences.iter().any(|one| one.breaking == Some(true)) => {
                ", the specification got stricter"
            }
            Replacement::None if finding.kind == FindingKind::SpecChange => ", no edit needed",
            Replacement::None => "",
        };
        let kind = format!(
            "{:<9} ",
            if finding.kind == FindingKind::SpecChange { "SPEC".into() } else { finding.kind.as_str().to_uppercase() }
        );
        self.pen.line(&[(colour, &kind), (BOLD, &name), (PLAIN, &about), (colour, &replacement)])?;
        self.pen.line(&[(DIM, &"  "), (DIM, &self.context(entry))])?;
        if finding.differences.is_empty() {
            self.pen.line(&[(PLAIN, &"  "), (PLAIN, &finding.message)])?;
        }
        if !finding.candidates.is_empty() {
            self.labelled(2, "could be", &[(PLAIN, &finding.candidates.join(", "))])?;
        }
        for same in entry.fields() {
            self.field(finding, &same, entry.findings.len())?;
        }
        if entry.members.is_some() {
            let ids = entry.findings.iter().map(|finding| title(&finding.subject));
            self.labelled(2, "instances", &[(PLAIN, &some_of(ids, self.most(4)))])?;
        }
        match entry.findings.iter().find_map(|finding| finding.lineage.as_ref()?.rollout.as_ref()) {
            Some(rollout) => {
                let done = rollout.percent.map_or(String::new(), |percent| format!(", {percent}% done"));
                self.labelled(
                    2,
                    "rollout",
                    &[(GREEN, &"in progress"), (PLAIN, &format!(": its instance refresh is {}{done}", rollout.status))],
                )?;
            }
            None => {
                let commands = entry.commands();
                commands
                    .iter()
                    .take(self.most(1))
                    .try_for_each(|command| self.labelled(2, "run", &[(CYAN, command)]))?;
                if commands.len() > 1 {
                    self.labelled(
                        2,
                        "",
                        &[(PLAIN, &"for one instance at a time, each once the last one's successor is up")],
                    )?;
                }
            }
        }
        self.pen.blank()
    }

    /// Where it is declared, where it runs, and since when.
    fn context(&self, entry: &Entry) -> String {
        let (finding, subject) = (entry.worst(), &entry.worst().subject);
        let mut parts = Vec::new();
        match (&subject.declared, &subject.owner) {
            (Some(declared), _) if declared.line > 0 => parts.push(format!("{}:{}", declared.file, declared.line)),
            (Some(declared), _) => parts.push(declared.file.to_string()),
            (None, Some(owner)) => {
                parts.push(if owner.kind == OwnerKind::Group { "Auto Scaling group" } else { "fleet" }.to_owned())
            }
            (None, None) => {}
        }
        if let Some(lineage) = &finding.lineage {
            let launched = lineage
                .launched_version
                .filter(|launched| entry.members.is_none() && *launched != lineage.current_version);
            let versions = launched.map_or(String::new(), |launched| {
                format!(", launched from version {launched}, now {}", lineage.current_version)
            });
            parts
                .push(format!("template {}{versions}", lineage.template_name.as_ref().unwrap_or(&lineage.template_id)));
        }
        let scope = &subject.resource.scope;
        let known = Vec::from_iter([scope.account.as_str(), &scope.region].into_iter().filter(|part| *part != UNKNOWN));
        parts.extend((!known.is_empty()).then(|| known.join(" ")));
        let since = entry.findings.iter().map(|finding| finding.since).min();
        let older =
            since.filter(|since| self.report.scopes.get(scope).is_some_and(|scope| *since < scope.scan.started_at));
        parts.extend(older.map(|since| format!("since {}", since.format("%Y-%m-%d %H:%M UTC"))));
        parts.extend(
            entry
                .findings
                .iter()
                .any(|finding| finding.stale)
                .then(|| "stale: the last scan could not see all of this".to_owned()),
        );
        parts.join(" · ")
    }

    /// One field, of one resource or of several members.
    fn field(&mut self, finding: &Finding, same: &[&Difference], of: usize) -> io::Result<()> {
        let first = same[0];
        let mut notes = Vec::new();
        let at = finding
            .subject
            .declared
            .as_ref()
            .zip(first.line)
            .map(|(declared, line)| format!("{}:{line}", declared.file));
        let written =
            Vec::from_iter(at.into_iter().chain(first.spelling.clone().filter(|spelling| *spelling != first.field)));
        notes.extend((!written.is_empty()).then(|| written.join(" ")));
        notes.extend((same.len() < of).then(|| format!("on {} of them", same.len())));
        notes.extend(first.seen_at.map(|seen| format!("as read at {}", seen.format("%Y-%m-%d %H:%M UTC"))));
        notes.extend(first.stale.then(|| "stale".to_owned()));
        let notes = if notes.is_empty() { String::new() } else { format!("  {}", notes.join(" · ")) };
        self.pen.line(&[(PLAIN, &"  "), (BOLD, &first.field), (DIM, &notes)])?;

        let distinct = |value: fn(&Difference) -> &Value| {
            some_of(same.iter().map(|one| plain(value(one))).collect::<BTreeSet<_>>(), 4)
        };
        let is_records = |value: &Value| value.get(0).is_some_and(Value::is_object);
        if let Some((expected, live)) = &first.texts {
            self.labelled(4, "diff", &[(RED, &"-expected "), (GREEN, &"+live")])?;
            self.pen.diff("    ", expected, live)?;
        } else if is_records(&first.expected) && is_records(&first.live) {
            self.labelled(4, "diff", &[(RED, &"-expected "), (GREEN, &"+live")])?;
            self.pen.diff("    ", &record_lines(&first.expected, ""), &record_lines(&first.live, ""))?;
        } else if finding.kind == FindingKind::SpecChange {
            self.labelled(4, "was", &[(PLAIN, &plain(&first.expected))])?;
            self.labelled(4, "now", &[(YELLOW, &plain(&first.live))])?;
        } else {
            self.labelled(4, "expected", &[(GREEN, &distinct(|one| &one.expected))])?;
            self.labelled(4, "live", &[(RED, &distinct(|one| &one.live))])?;
        }
        let (cloud, tool) =
            first.basis.split_once("; ").map_or((first.basis.as_str(), None), |(cloud, tool)| (cloud, Some(tool)));
        match first.remedy {
            Some(remedy) => self.labelled(4, "to fix", &[(BOLD, &takes(remedy)), (PLAIN, &": "), (PLAIN, &cloud)])?,
            None => self.labelled(4, "why", &[(PLAIN, &cloud)])?,
        }
        tool.map_or(Ok(()), |tool| self.labelled(4, "on apply", &[(PLAIN, &tool)]))?;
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

    /// Folded by reason, the commonest first.
    fn unverified(&mut self, resources: &[&Checked]) -> io::Result<()> {
        let mut by_reason: BTreeMap<&str, (BTreeSet<&str>, BTreeSet<String>)> = BTreeMap::new();
        for (checked, unverified) in
            resources.iter().flat_map(|checked| checked.unverified.iter().map(move |one| (checked, one)))
        {
            let (fields, names) = by_reason.entry(&unverified.reason).or_default();
            fields.insert(if unverified.field == EVERY_FIELD { "every field" } else { &unverified.field });
            names.insert(title(&checked.subject));
        }
        if by_reason.is_empty() {
            return Ok(());
        }
        let fields = count(resources.iter().map(|checked| checked.unverified.len()).sum(), "field");
        let affected = count(resources.iter().filter(|checked| !checked.unverified.is_empty()).count(), "resource");
        self.pen.line(&[
            (BOLD, &"UNVERIFIED "),
            (PLAIN, &format!("{fields} of {affected}, neither equal nor different")),
        ])?;
        let mut reasons: Vec<_> = by_reason.into_iter().collect();
        reasons.sort_by_key(|(_, (_, names))| std::cmp::Reverse(names.len()));
        for (reason, (fields, names)) in reasons.iter().take(self.most(MOST_REASONS)) {
            let whose =
                if names.len() > self.most(2) { count(names.len(), "resource") } else { some_of(names, usize::MAX) };
            self.pen.line(&[
                (PLAIN, &format!("  {} of {whose}", some_of(fields, self.most(3)))),
                (DIM, &": "),
                (DIM, reason),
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
                .filter(|note| note.starts_with("conflict"))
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

    fn summary(&mut self) -> io::Result<()> {
        let summary = Summary::of(self.report);
        let word = |status: Status| match status {
            Status::InSync => "in sync",
            Status::Partial => "partly verified",
            other => other.as_str(),
        };
        let statuses = summary.resources.iter().filter(|(_, number)| **number > 0);
        let statuses: Vec<_> = statuses.map(|(status, number)| format!("{number} {}", word(*status))).collect();
        let total = count(summary.resources.values().sum(), "resource");
        let mut line = if statuses.is_empty() { total } else { format!("{total}: {}", statuses.join(", ")) };
        if self.report.overview.offline {
            line = format!("{} read", count(summary.resources.values().sum(), "declaration"));
        }
        let replaced = &summary.replacement;
        for (number, what) in [
            (replaced[&Replacement::Required], "to replace"),
            (replaced[&Replacement::ByTool] + replaced[&Replacement::Possible], "that a tool would or may replace"),
            (summary.findings[&FindingKind::SpecChange], "hit by a specification change"),
            (summary.ignored, "ignored"),
        ] {
            line.extend((number > 0).then(|| format!("; {number} {what}")));
        }
        let failing = summary.findings.iter().any(|(kind, number)| *number > 0 && *kind != FindingKind::Unmanaged);
        match self.report.errors().len() {
            0 => self
                .pen
                .line(&[(if failing || summary.resources[&Status::Unknown] > 0 { BOLD } else { GREEN.bold() }, &line)]),
            errors => {
                self.pen.line(&[(RED.bold(), &format!("INCOMPLETE ({}). ", count(errors, "error"))), (BOLD, &line)])
            }
        }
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
