//! The Markdown report, for a pull request's comment.

use std::io::{self, Write};

use super::advice::Advice;
use super::card::{Card, is_severe, verdict_suffix};
use super::names::title;
use super::not_compared::Omissions;
use super::row::Row;
use super::style::Safe;
use super::{RenderOptions, Summary, entries, unverified};
use crate::model::{Finding, Report, count, some_of};

/// GitHub refuses a comment of more than 65,536 characters.
pub(super) const MOST_BYTES: usize = 50_000;
pub(super) const MOST_LINES: usize = 10;
const MOST_CHARACTERS_IN_A_BULLET: usize = 300;

pub fn render(report: &Report, options: RenderOptions, out: &mut dyn Write) -> io::Result<()> {
    let heading = heading(report);
    out.write_all(heading.as_bytes())?;
    let mut bytes = heading.len();
    let entries = entries::of(report);
    for (shown, entry) in entries.iter().enumerate() {
        let section = section(&Card::of(entry, report), options);
        bytes += section.len();
        if bytes > options.limit(MOST_BYTES) {
            let rest = entries.len() - shown;
            writeln!(out, "\n**And {rest} more, which do not fit in a comment; `--all` lists them.**")?;
            break;
        }
        out.write_all(section.as_bytes())?;
    }
    out.write_all(not_compared(report, options).as_bytes())?;
    for (heading, lines) in [
        ("Unverified", unverified_lines(report)),
        ("Ignored", report.ignored().map(ignored_line).collect()),
        ("Warnings", report.warnings().map(ToString::to_string).collect()),
    ] {
        out.write_all(folded_list(heading, &lines, options).as_bytes())?;
    }
    Ok(())
}

/// Shows every character as itself.
pub fn escaped(text: &str) -> String {
    const MARKUP: &str = "\\`*_[]<>|&#~$";
    const WORD_JOINER: char = '\u{2060}';
    let mut escaped = String::new();
    for character in Safe(text).to_string().chars() {
        if MARKUP.contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
        // An invisible character after `@` keeps a name from notifying anyone.
        if character == '@' {
            escaped.push(WORD_JOINER);
        }
    }
    escaped
}

/// Inline code, between more backticks than the text has in a row.
pub(super) fn code(text: &str) -> String {
    let text = Safe(text).to_string();
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    if longest_run == 0 {
        return format!("`{text}`");
    }
    let fence = "`".repeat(longest_run + 1);
    format!("{fence} {text} {fence}")
}

pub(super) fn bullet(text: &str) -> String {
    let shortened: String = text.chars().take(MOST_CHARACTERS_IN_A_BULLET).collect();
    format!("- {}\n", escaped(&shortened))
}

/// The title, the summary line and the errors.
fn heading(report: &Report) -> String {
    let errors = report.errors();
    let mut summary = escaped(&Summary::of(report).line(report));
    if !errors.is_empty() {
        summary = format!("INCOMPLETE ({}). {summary}", count(errors.len(), "error"));
    }
    let mut text = format!("## fleetdrift\n\n**{summary}**\n\n");
    for error in errors.iter().take(MOST_LINES) {
        text += &bullet(&format!("error: {error}"));
    }
    text
}

fn section(card: &Card, options: RenderOptions) -> String {
    let finding = card.finding;
    let mark = if is_severe(finding) { "🔴" } else { "🟡" };
    let name = code(&card.name) + &escaped(&card.about);
    let mut text = format!("\n### {mark} {} {name}{}\n\n", finding.kind, verdict_suffix(finding));
    text += &format!("_{}_\n\n", escaped(card.context.trim()));
    if card.rows.is_empty() {
        text += &bullet(&finding.message);
    }
    for row in &card.rows {
        text += &row_bullets(card, row);
    }
    if !card.members.is_empty() {
        let members = some_of(card.members.iter().map(|member| code(&title(member))), 4);
        text += &format!("- instances: {members}\n");
    }
    if let Some(exposed) = &card.exposed {
        text += &bullet(&format!("{}: {}", exposed.label, exposed.text));
    }
    if let Some(rollout) = &card.rollout {
        text += &bullet(rollout);
    }
    for cause in &card.causes {
        text += &bullet(&format!("who: {cause}"));
    }
    text += &advice_bullets(&card.advice, options);
    if let Some(url) = &card.trail {
        text += &format!("- who: [search CloudTrail]({url})\n");
    }
    text
}

fn row_bullets(card: &Card, row: &Row) -> String {
    let labels = card.labels();
    let expected = code(&row.expected);
    let live = code(&row.live);
    let mut text = format!("- {}: {} {expected}, {} {live}\n", code(row.field), labels.expected, labels.live);
    let basis = escaped(&row.basis());
    text += &match row.fix {
        Some(fix) => format!("  - **{fix}**: {basis}\n"),
        None => format!("  - {basis}\n"),
    };
    if let Some(edit) = &row.worst.accept {
        text += &format!("  - to accept: {}\n", code(edit));
    }
    text
}

fn advice_bullets(advice: &Advice, options: RenderOptions) -> String {
    let mut text = String::new();
    for step in advice.steps.iter().take(options.limit(1)) {
        let mut indent = "";
        if let Some(instances) = advice.applies_to(step) {
            text += &format!("- for {}:\n", escaped(&instances));
            indent = "  ";
        }
        for warning in &step.warnings {
            text += &format!("{indent}- **{}**: {}\n", step.label(), escaped(warning));
        }
        if let Some(command) = step.command {
            text += &format!("{indent}- run: {}\n", code(command));
        }
    }
    if !options.all
        && let Some(rest) = advice.rest()
    {
        text += &format!("- and {rest}; `--all` lists them\n");
    }
    text
}

fn not_compared(report: &Report, options: RenderOptions) -> String {
    let omissions = Omissions::of(report, options.limit(3));
    let Some(first) = omissions.lines.first() else { return String::new() };
    let open = if first.can_be_rendered { " open" } else { "" };
    let mut text = format!("\n<details{open}><summary>Not compared: {}</summary>\n\n", omissions.headline());
    let limit = options.limit(MOST_LINES);
    for omission in omissions.lines.iter().take(limit) {
        text += &format!("- {}: {}\n", escaped(&omission.what), escaped(&omission.reason));
    }
    if omissions.lines.len() > limit {
        text += &format!("- and {} more; `--all` lists them\n", omissions.lines.len() - limit);
    }
    text + "\n</details>\n"
}

fn unverified_lines(report: &Report) -> Vec<String> {
    let groups = unverified::by_reason(&report.resources());
    groups.iter().map(|group| format!("{}: {}", group.short_subject(), group.reason)).collect()
}

fn ignored_line(finding: &Finding) -> String {
    format!("{}: {}", title(&finding.subject), finding.reason.as_deref().unwrap_or_default())
}

/// A list that the reader clicks to open. Empty if there are no lines.
pub(super) fn folded_list(heading: &str, lines: &[String], options: RenderOptions) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let bullets: String = lines.iter().take(options.limit(MOST_LINES)).map(|line| bullet(line)).collect();
    format!("\n<details><summary>{heading} ({})</summary>\n\n{bullets}\n</details>\n", lines.len())
}
