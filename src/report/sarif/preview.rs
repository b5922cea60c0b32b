//! A preview as SARIF: a result for each entry, at the line that brings it about.

use std::io::{self, Write};

use super::log::*;
use super::{escaped, location, message, physical_location, write_log};
use crate::model::{Effect, Preview, Replacement};
use crate::report::preview::entry::{Entry, entries};

pub fn render(preview: &Preview, failing: &[Effect], out: &mut dyn Write) -> io::Result<()> {
    let problems = &preview.problems;
    let errors = problems.errors.iter().map(|error| Notification { level: Level::Error, message: message(error) });
    let warnings = problems.warnings.iter().map(|one| Notification { level: Level::Warning, message: message(one) });
    let invocation = Invocation {
        execution_successful: problems.errors.is_empty(),
        tool_execution_notifications: errors.chain(warnings).collect(),
    };
    let rule = |effect: &Effect| Rule { id: effect.as_str(), short_description: message(meaning(*effect)) };
    let results = entries(preview).into_iter().map(|entry| result(&entry, failing));
    write_log(Effect::ALL.iter().map(rule).collect(), invocation, results, out)
}

fn meaning(effect: Effect) -> &'static str {
    match effect {
        Effect::Destroy => "The change destroys a resource",
        Effect::Replace => "The change replaces a resource",
        Effect::MayReplace => "The change may replace or destroy a resource",
        Effect::Roll => "The change makes a group replace its members",
        Effect::LeaveOutdated => "The change leaves members running behind what would be launched",
        Effect::Restart => "The change stops and starts an instance",
        Effect::Update => "The change updates a resource in place",
        Effect::Create => "The change creates a resource",
        Effect::NoEffect => "The tool ignores or refuses the change",
    }
}

fn result<'a>(entry: &Entry, failing: &[Effect]) -> SarifResult<'a> {
    let change = entry.first();
    let effect = change.effect;
    let level = if failing.contains(&effect) {
        Level::Error
    } else if effect <= Effect::Restart || !entry.warnings().is_empty() {
        Level::Warning
    } else {
        Level::Note
    };
    let mut lines = vec![format!("{}{}: {}", entry.name(), entry.about(), change.basis)];
    for row in entry.rows() {
        lines.extend(row.values.map(|values| format!("{}: {} → {}", row.field, values.from, values.to)));
    }
    lines.extend(entry.losses().map(|losses| format!("It loses {losses}")));
    lines.extend(entry.warnings().into_iter().map(|warning| format!("Warning: {warning}")));

    let mut location = location(&change.subject, None);
    if let Some(at) = change.declared() {
        let field = change.fields.iter().find(|field| field.line.is_some());
        let file = field.and_then(|field| field.file.as_ref()).unwrap_or(&at.file);
        location.physical_location = physical_location(file, field.and_then(|field| field.line).unwrap_or(at.line));
    }
    let replacement = match effect {
        Effect::Destroy | Effect::Replace | Effect::Roll => Replacement::ByTool,
        Effect::MayReplace => Replacement::Possible,
        _ => Replacement::None,
    };
    SarifResult {
        rule_id: effect.as_str(),
        level,
        message: Message { text: Vec::from_iter(lines.into_iter().map(escaped)).join("\n") },
        locations: [location],
        related_locations: Vec::new(),
        partial_fingerprints: Fingerprints { v1: change.subject.digest(effect.as_str()).into() },
        suppressions: Vec::new(),
        properties: Properties { replacement },
    }
}
