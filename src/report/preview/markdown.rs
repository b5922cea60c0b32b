//! The preview as Markdown, for a pull request's comment.

use std::io::{self, Write};

use super::entry::{Entry, entries};
use super::{headline, not_previewed};
use crate::model::{Effect, Preview};
use crate::report::RenderOptions;
use crate::report::markdown::{MOST_BYTES, MOST_LINES, bullet, code, escaped, folded_list};

pub fn render(preview: &Preview, options: RenderOptions, out: &mut dyn Write) -> io::Result<()> {
    let mut page = format!("## fleetdrift preview: {}\n", headline(preview));
    if !preview.problems.errors.is_empty() {
        page.push('\n');
    }
    for error in preview.problems.errors.iter().take(options.limit(MOST_LINES)) {
        page += &bullet(&format!("error: {error}"));
    }
    let entries = entries(preview);
    for (shown, entry) in entries.iter().enumerate() {
        let section = section(entry, options);
        if page.len() + section.len() > options.limit(MOST_BYTES) {
            let rest = entries.len() - shown;
            page += &format!("\n**And {rest} more, which do not fit in a comment; `--all` lists them.**\n");
            break;
        }
        page += &section;
    }
    if let Some(types) = not_previewed(preview, options) {
        page += &format!("\nNot previewed: {}\n", escaped(&types));
    }
    page +=
        &folded_list("Warnings", &Vec::from_iter(preview.problems.warnings.iter().map(ToString::to_string)), options);
    out.write_all(page.as_bytes())
}

fn section(entry: &Entry, options: RenderOptions) -> String {
    let mark = match entry.effect() {
        Effect::Destroy | Effect::Replace | Effect::MayReplace => "🔴",
        Effect::Roll | Effect::LeaveOutdated | Effect::Restart => "🟡",
        Effect::Update | Effect::Create | Effect::NoEffect => "⚪",
    };
    let effect = entry.effect().as_str().replace('_', " ");
    let mut text = format!("\n### {mark} {effect} {}{}\n\n", code(&entry.name()), escaped(&entry.about()));
    text += &format!("_{}_\n\n", escaped(entry.context().trim()));
    text += &bullet(&format!("why: {}", entry.first().basis));
    let rows = entry.rows();
    let limit = options.limit(MOST_LINES);
    for row in rows.iter().take(limit) {
        text += &match &row.values {
            Some(values) => format!("- {}: {} → {}\n", code(row.field), code(&values.from), code(&values.to)),
            None => format!("- {} changes\n", code(row.field)),
        };
    }
    if rows.len() > limit {
        text += &format!("- and {} more; `--all` lists them\n", rows.len() - limit);
    }
    if entry.has_members() {
        text += &format!("- instances: {}\n", escaped(&entry.ids(options.limit(4))));
    }
    if let Some(losses) = entry.losses() {
        text += &format!("- **loses**: {}\n", escaped(&losses));
    }
    if let Some(drift) = entry.drift() {
        text += &format!("- {drift}\n");
    }
    for warning in entry.warnings() {
        text += &format!("- **warning**: {}\n", escaped(warning));
    }
    text
}
