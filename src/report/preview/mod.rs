//! Renders a preview. The text, the Markdown and the SARIF share the wording of `entry`.

pub(super) mod entry;
mod markdown;
mod text;

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;

use super::style::Pen;
use super::{RenderOptions, sarif, write_json};
use crate::model::{Change, Effect, NotCompared, Preview, Problem, SCHEMA, count, some_of, words};

words! {
    PreviewFormat {
        Text = "text",
        Json = "json",
        Markdown = "markdown",
        Sarif = "sarif",
    }
}

impl PreviewFormat {
    /// `failing` are the effects of `--fail-on`.
    pub fn render(
        self,
        preview: &Preview,
        options: RenderOptions,
        failing: &[Effect],
        pen: &mut Pen,
    ) -> io::Result<()> {
        match self {
            Self::Text => text::render(preview, options, pen),
            Self::Json => write_json(&JsonPreview::of(preview), pen.out),
            Self::Markdown => markdown::render(preview, options, pen.out),
            Self::Sarif => sarif::preview::render(preview, failing, pen.out),
        }
    }
}

#[derive(Serialize, schemars::JsonSchema)]
#[schemars(rename = "Preview")]
pub struct JsonPreview<'a> {
    schema: u32,
    /// All that was proposed was read and followed through.
    complete: bool,
    /// How many resources have each effect.
    summary: BTreeMap<Effect, usize>,
    errors: &'a [Problem],
    /// Those of the changes are here too.
    warnings: Vec<Problem>,
    /// The types that the change touches, and that are not previewed.
    not_compared: &'a [NotCompared],
    changes: &'a [Change],
}

impl<'a> JsonPreview<'a> {
    fn of(preview: &'a Preview) -> Self {
        let mut warnings = preview.problems.warnings.clone();
        for change in &preview.changes {
            for warning in &change.warnings {
                let message = format!("{}: {warning}", super::names::title(&change.subject));
                warnings.push(match change.declared() {
                    Some(at) => Problem::at(&at.file, at.line, message),
                    None => Problem::new(message),
                });
            }
        }
        Self {
            schema: SCHEMA,
            complete: preview.problems.errors.is_empty(),
            summary: Effect::ALL.iter().map(|effect| (*effect, preview.count(*effect))).collect(),
            errors: &preview.problems.errors,
            warnings,
            not_compared: &preview.problems.not_compared,
            changes: &preview.changes,
        }
    }
}

/// Such as "destroys 1, replaces 2, rolls 40, leaves 12 outdated".
fn headline(preview: &Preview) -> String {
    let mut parts = Vec::new();
    for (effect, number) in Effect::ALL.iter().map(|effect| (effect, preview.count(*effect))) {
        if number == 0 {
            continue;
        }
        parts.push(match effect {
            Effect::Destroy => format!("destroys {number}"),
            Effect::Replace => format!("replaces {number}"),
            Effect::MayReplace => format!("may replace {number}"),
            Effect::Roll => format!("rolls {number}"),
            Effect::LeaveOutdated => format!("leaves {number} outdated"),
            Effect::Restart => format!("restarts {number}"),
            Effect::Update => format!("updates {number}"),
            Effect::Create => format!("creates {number}"),
            Effect::NoEffect => format!("has no effect on {number}"),
        });
    }
    let line = parts.join(", ");
    match preview.problems.errors.len() {
        0 if line.is_empty() => "changes no machine".to_owned(),
        0 => line,
        errors if line.is_empty() => {
            format!("INCOMPLETE ({}): what it would change is not known", count(errors, "error"))
        }
        errors => format!("INCOMPLETE ({}): at least {line}", count(errors, "error")),
    }
}

/// Such as "2 aws_subnet, 1 aws_route". `None` if there is none.
fn not_previewed(preview: &Preview, options: RenderOptions) -> Option<String> {
    let all = &preview.problems.not_compared;
    if all.is_empty() {
        return None;
    }
    Some(some_of(all.iter().map(|one| format!("{} {}", one.count, one.what)), options.limit(6)))
}
