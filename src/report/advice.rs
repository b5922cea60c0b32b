//! The commands and warnings of an entry's findings. No format shows a command apart from its warning.

use std::collections::HashMap;

use super::names::title;
use crate::model::{Finding, Subject, count, some_of};

/// A command with what to know before running it; or, with no command, what to do instead.
pub struct Step<'a> {
    pub command: Option<&'a str>,
    pub warnings: Vec<&'a str>,
    subjects: Vec<&'a Subject>,
}

pub struct Advice<'a> {
    /// In the order of their findings, so the worst one's is first.
    pub steps: Vec<Step<'a>>,
    finding_count: usize,
}

impl<'a> Advice<'a> {
    pub fn of(findings: &[&'a Finding]) -> Self {
        let mut steps: Vec<Step> = Vec::new();
        let mut positions = HashMap::new();
        for finding in findings {
            let is_ignored = finding.reason.is_some();
            if is_ignored {
                continue;
            }
            for (command, warning) in commands_and_warnings(finding) {
                let Some(text) = command.or(warning) else { continue };
                let position = *positions.entry(text).or_insert(steps.len());
                if position == steps.len() {
                    steps.push(Step { command, warnings: Vec::new(), subjects: Vec::new() });
                }
                let step = &mut steps[position];
                step.subjects.push(&finding.subject);
                if let Some(warning) = warning
                    && !step.warnings.contains(&warning)
                {
                    step.warnings.push(warning);
                }
            }
        }
        Self { steps, finding_count: findings.len() }
    }

    /// The instances that a step is for, unless it is for the whole entry.
    pub fn applies_to(&self, step: &Step) -> Option<String> {
        if step.subjects.len() >= self.finding_count {
            return None;
        }
        Some(some_of(step.subjects.iter().map(|subject| title(subject)), 4))
    }

    /// Counts the steps after the first: `2 more commands for other instances`.
    pub fn rest(&self) -> Option<String> {
        let rest = self.steps.get(1..)?;
        let commands = rest.iter().filter(|step| step.command.is_some()).count();
        let notes = rest.len() - commands;
        let counted = match (commands, notes) {
            (0, 0) => return None,
            (_, 0) => count(commands, "more command"),
            (0, _) => count(notes, "more note"),
            _ => format!("{} and {}", count(commands, "more command"), count(notes, "note")),
        };
        Some(if self.finding_count == 1 { counted } else { format!("{counted} for other instances") })
    }

    /// For formats of plain sentences: `warning: …` and `run: …`.
    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for step in &self.steps {
            for warning in &step.warnings {
                sentences.push(format!("{}: {warning}", step.label()));
            }
            if let Some(command) = step.command {
                sentences.push(format!("run: {command}"));
            }
        }
        sentences
    }
}

fn commands_and_warnings(finding: &Finding) -> Vec<(Option<&str>, Option<&str>)> {
    let mut all = Vec::from_iter(
        finding
            .advice
            .iter()
            .map(|one| (one.command.as_deref(), Some(one.warning.as_str()).filter(|text| !text.is_empty()))),
    );
    if let Some(lineage) = &finding.lineage {
        // A stored finding of an older release has a command even while a refresh is running.
        let command = if lineage.rollout.is_some() { None } else { lineage.command.as_deref() };
        all.push((command, lineage.warning.as_deref()));
    }
    all
}

impl Step<'_> {
    /// The word that stands before each of the step's warnings.
    pub fn label(&self) -> &'static str {
        if self.command.is_some() { "warning" } else { "advice" }
    }
}
