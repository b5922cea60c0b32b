//! The preview as text: one line for all of it, and then each entry.

use std::io;

use anstyle::Style;

use super::entry::{Entry, entries};
use super::{headline, not_previewed};
use crate::model::{Effect, Preview};
use crate::report::RenderOptions;
use crate::report::style::{BOLD, DIM, GREEN, PLAIN, Pen, Piece, RED, YELLOW};

const MOST_OF_ONE_EFFECT: usize = 25;
const MOST_ROWS: usize = 10;

pub fn render(preview: &Preview, options: RenderOptions, pen: &mut Pen) -> io::Result<()> {
    let worst = preview.changes.first().map_or(GREEN.bold(), |change| style(change.effect));
    let problems = &preview.problems;
    pen.line(&[(if problems.errors.is_empty() { worst } else { RED.bold() }, &headline(preview))])?;
    let limit = options.limit(MOST_OF_ONE_EFFECT);
    for alike in entries(preview).chunk_by(|a, b| a.effect() == b.effect()) {
        for entry in alike.iter().take(limit) {
            pen.blank()?;
            write_entry(entry, options, pen)?;
        }
        if alike.len() > limit {
            pen.blank()?;
            let rest =
                format!("and {} more with the effect {} (--all lists them)", alike.len() - limit, alike[0].effect());
            pen.line(&[(DIM, &rest)])?;
        }
    }
    if let Some(types) = not_previewed(preview, options) {
        pen.blank()?;
        pen.line(&[(DIM, &"not previewed: "), (DIM, &types)])?;
    }
    if !problems.errors.is_empty() || !problems.warnings.is_empty() {
        pen.blank()?;
    }
    pen.problems(problems)
}

fn style(effect: Effect) -> Style {
    match effect {
        Effect::Destroy | Effect::Replace | Effect::MayReplace => RED.bold(),
        Effect::Roll | Effect::LeaveOutdated | Effect::Restart => YELLOW.bold(),
        Effect::Update | Effect::Create | Effect::NoEffect => BOLD,
    }
}

fn labelled(pen: &mut Pen, label: &str, pieces: &[Piece]) -> io::Result<()> {
    pen.write(&[(DIM, &format_args!("  {label:<10}"))])?;
    pen.line(pieces)
}

fn write_entry(entry: &Entry, options: RenderOptions, pen: &mut Pen) -> io::Result<()> {
    let word = format!("{:<11} ", entry.effect().as_str().replace('_', " ").to_uppercase());
    pen.line(&[(style(entry.effect()), &word), (BOLD, &entry.name()), (PLAIN, &entry.about())])?;
    pen.line(&[(DIM, &"  "), (DIM, &entry.context())])?;
    labelled(pen, "why", &[(PLAIN, &entry.first().basis)])?;
    let rows = entry.rows();
    let limit = options.limit(MOST_ROWS);
    for (position, row) in rows.iter().take(limit).enumerate() {
        let label = if position == 0 { "changes" } else { "" };
        match &row.values {
            Some(values) => labelled(
                pen,
                label,
                &[(BOLD, &row.field), (PLAIN, &": "), (RED, &values.from), (PLAIN, &" → "), (GREEN, &values.to)],
            )?,
            None => labelled(pen, label, &[(BOLD, &row.field)])?,
        }
    }
    if rows.len() > limit {
        labelled(pen, "", &[(DIM, &format!("and {} more (--all lists them)", rows.len() - limit))])?;
    }
    if entry.has_members() {
        labelled(pen, "instances", &[(PLAIN, &entry.ids(options.limit(4)))])?;
    }
    if let Some(losses) = entry.losses() {
        labelled(pen, "loses", &[(PLAIN, &losses)])?;
    }
    if let Some(drift) = entry.drift() {
        labelled(pen, "note", &[(PLAIN, &drift)])?;
    }
    for warning in entry.warnings() {
        labelled(pen, "warning", &[(YELLOW, &warning)])?;
    }
    Ok(())
}
