//! The Markdown report, for a pull request's comment.

use std::fmt::Write as _;
use std::io::{self, Write};

use super::advice::Advice;
use super::card::{Card, title};
use super::not_compared::Omissions;
use super::style::Safe;
use super::{RenderOptions, Summary, entries, summary};
use crate::model::{Report, count, some_of};

/// GitHub refuses a comment of more than 65,536 characters.
const MOST_BYTES: usize = 50_000;
const MOST_LINES: usize = 10;

/// Shows every character as itself. An invisible one after `@` keeps a name from notifying anyone.
pub fn escaped(text: &str) -> String {
    let each = |c: char| ["\\`*_[]<>|&#~$".contains(c).then_some('\\'), Some(c), (c == '@').then_some('\u{2060}')];
    Safe(text).to_string().chars().flat_map(each).flatten().collect()
}

fn code(text: &str) -> String {
    let text = Safe(text).to_string();
    match text.split(|c| c != '`').map(str::len).max().unwrap_or(0) {
        0 => format!("`{text}`"),
        longest => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}

fn line(text: &str) -> String {
    format!("- {}\n", escaped(&text.chars().take(300).collect::<String>()))
}

pub fn render(report: &Report, look: RenderOptions, out: &mut dyn Write) -> io::Result<()> {
    let (errors, entries) = (report.errors(), entries::of(report));
    let state =
        if errors.is_empty() { String::new() } else { format!("INCOMPLETE ({}). ", count(errors.len(), "error")) };
    let mut page = format!("## fleetdrift\n\n**{state}{}**\n\n", escaped(&Summary::of(report).line(report)));
    page.extend(errors.iter().take(MOST_LINES).map(|error| line(&format!("error: {error}"))));
    for (at, entry) in entries.iter().enumerate() {
        let section = section(&Card::of(entry, report), look).map_err(io::Error::other)?;
        if page.len() + section.len() > MOST_BYTES && !look.all {
            page +=
                &format!("\n**And {} more, which do not fit in a comment; `--all` lists them.**\n", entries.len() - at);
            break;
        }
        page += &section;
    }
    page += &not_compared(report, look);
    let doubts = summary::doubts(&report.resources());
    let unverified = doubts.iter().map(|doubt| format!("{}: {}", doubt.subject(3, 2), doubt.reason)).collect();
    let ignored =
        report.ignored().map(|one| format!("{}: {}", title(&one.subject), one.reason.as_deref().unwrap_or_default()));
    for (heading, lines) in [
        ("Unverified", unverified),
        ("Ignored", ignored.collect()),
        ("Warnings", Vec::from_iter(report.warnings().map(ToString::to_string))),
    ] {
        if !lines.is_empty() {
            let shown = String::from_iter(
                lines.iter().take(if look.all { usize::MAX } else { MOST_LINES }).map(|text| line(text)),
            );
            page += &format!("\n<details><summary>{heading} ({})</summary>\n\n{shown}\n</details>\n", lines.len());
        }
    }
    out.write_all(page.as_bytes())
}

fn section(card: &Card, look: RenderOptions) -> Result<String, std::fmt::Error> {
    let verdict = card.verdict.map_or(String::new(), |verdict| format!(", {verdict}"));
    let (mark, [old, new]) = (if card.grave { "🔴" } else { "🟡" }, card.sides());
    let heading = format!("{mark} {} {}{}{verdict}", card.finding.kind, code(&card.name), escaped(&card.about));
    let mut text = format!("\n### {heading}\n\n_{}_\n\n", escaped(card.context.trim()));
    if card.rows.is_empty() {
        text += &line(&card.finding.message);
    }
    for row in &card.rows {
        writeln!(text, "- {}: {old} {}, {new} {}", code(&row.first.field), code(&row.expected), code(&row.live))?;
        writeln!(
            text,
            "  - {}{}",
            row.fix.map_or(String::new(), |fix| format!("**{fix}**: ")),
            escaped(&row.first.basis)
        )?;
        row.first.accept.iter().try_for_each(|accept| writeln!(text, "  - to accept: {}", code(accept)))?;
    }
    if !card.members.is_empty() {
        writeln!(text, "- instances: {}", some_of(card.members.iter().map(|member| code(&title(member))), 4))?;
    }
    text.extend(
        card.rollout
            .iter()
            .map(|rollout| line(rollout))
            .chain(card.causes.iter().map(|cause| line(&format!("who: {cause}")))),
    );
    advice(&card.advice, look, &mut text)?;
    card.trail.iter().try_for_each(|url| writeln!(text, "- who: [search CloudTrail]({url})"))?;
    Ok(text)
}

fn advice(advice: &Advice, look: RenderOptions, text: &mut String) -> std::fmt::Result {
    for step in advice.steps.iter().take(if look.all { usize::MAX } else { 1 }) {
        let mut indent = "";
        if let Some(instances) = advice.applies_to(step) {
            writeln!(text, "- for {}:", escaped(&instances))?;
            indent = "  ";
        }
        for warning in &step.warnings {
            writeln!(text, "{indent}- **{}**: {}", step.label(), escaped(warning))?;
        }
        if let Some(command) = step.command {
            writeln!(text, "{indent}- run: {}", code(command))?;
        }
    }
    match advice.rest() {
        Some(rest) if !look.all => writeln!(text, "- and {rest}; `--all` lists them"),
        _ => Ok(()),
    }
}

fn not_compared(report: &Report, look: RenderOptions) -> String {
    let omissions = Omissions::of(report, if look.all { usize::MAX } else { 3 });
    let Some(first) = omissions.lines.first() else { return String::new() };
    let open = if first.can_be_rendered { " open" } else { "" };
    let mut text = format!("\n<details{open}><summary>Not compared: {}</summary>\n\n", omissions.headline());
    let most = if look.all { usize::MAX } else { MOST_LINES };
    for omission in omissions.lines.iter().take(most) {
        text += &format!("- {}: {}\n", escaped(&omission.what), escaped(&omission.reason));
    }
    if omissions.lines.len() > most {
        text += &format!("- and {} more; `--all` lists them\n", omissions.lines.len() - most);
    }
    text + "\n</details>\n"
}
