//! A specification's diffs for people: each type's template outline, cut to what changed.

pub(super) mod outline;

use std::io;

use askama::Template;
use serde::Serialize;

use super::markdown::escaped as text;
use super::style::{BOLD, CYAN, DIM, GREEN, PLAIN, Pen, RED, Safe, YELLOW};
use super::write_json;
use crate::model::{SCHEMA, count, words};
use crate::spec::{Diff, Mark, TypeDiff};
use outline::Line;

words! {
    SpecFormat {
        Text = "text",
        Json = "json",
        Markdown = "markdown",
        Html = "html",
    }
}

/// One diff, or the log of a type with a diff for each version that changed it.
pub struct Page<'a> {
    /// The type, for a log.
    pub log_of: Option<&'a str>,
    pub diffs: &'a [Diff],
}

#[derive(Template)]
#[template(path = "spec/page.html")]
struct Html<'a> {
    page: &'a Page<'a>,
}

#[derive(Serialize)]
struct Json<T> {
    schema: u32,
    #[serde(flatten)]
    body: T,
}

#[derive(Serialize)]
struct Log<'a> {
    r#type: &'a str,
    versions: &'a [Diff],
}

impl Diff {
    fn heading(&self) -> String {
        format!(
            "{} → {}{}",
            self.from,
            self.to,
            self.date.as_ref().map_or(String::new(), |date| format!(", issued {date}"))
        )
    }

    fn marked(&self, mark: &Mark) -> Vec<&TypeDiff> {
        self.types.iter().filter(|one| one.change == *mark).collect()
    }

    fn counts(&self) -> String {
        let breaking = self.types.iter().filter(|one| one.breaking).count();
        let each =
            Vec::from_iter(Mark::ALL.iter().map(|mark| format!("{} {mark}", self.marked(mark).len()))).join(", ");
        format!(
            "Resource types: {each}{}",
            if breaking > 0 { format!("; {breaking} with breaking changes") } else { String::new() }
        )
    }

    fn lines(&self, one: &TypeDiff) -> Vec<Line> {
        outline::of(self.family, one)
    }
}

impl TypeDiff {
    /// `38 changes, 2 breaking`; empty for a type that was added or removed whole.
    fn counts(&self) -> String {
        let all = || self.changes.iter().chain(&self.attributes);
        match (all().count(), all().filter(|change| change.breaking).count()) {
            (0, _) => String::new(),
            (changes, 0) => count(changes, "change"),
            (changes, breaking) => format!("{}, {breaking} breaking", count(changes, "change")),
        }
    }
}

impl Page<'_> {
    fn title(&self) -> String {
        match (self.log_of, self.diffs) {
            (Some(name), diffs) => format!("{name}: changed by {}", count(diffs.len(), "version")),
            (None, diffs) => String::from_iter(diffs.iter().map(Diff::heading)),
        }
    }

    /// A type's name; in a log, with its version before it.
    fn anchor(&self, diff: &Diff, one: &TypeDiff) -> String {
        let name = if self.log_of.is_some() { format!("{}-{}", diff.to, one.name) } else { one.name.to_string() };
        name.replace(|c: char| !(c.is_alphanumeric() || ":.-".contains(c)), "-")
    }

    pub fn render(&self, format: SpecFormat, pen: &mut Pen) -> io::Result<()> {
        match (format, self.log_of, self.diffs) {
            (SpecFormat::Json, None, [diff]) => write_json(&Json { schema: SCHEMA, body: diff }, pen.out),
            (SpecFormat::Json, name, versions) => {
                write_json(&Json { schema: SCHEMA, body: Log { r#type: name.unwrap_or_default(), versions } }, pen.out)
            }
            (SpecFormat::Text, ..) => self.text(pen),
            (SpecFormat::Markdown, ..) => self.markdown(pen.out),
            (SpecFormat::Html, ..) => Html { page: self }.write_into(pen.out),
        }
    }

    fn text(&self, pen: &mut Pen) -> io::Result<()> {
        let colour = |mark| match mark {
            Some(Mark::Added) => GREEN,
            Some(Mark::Modified) => YELLOW,
            Some(Mark::Removed) => RED,
            None => PLAIN,
        };
        let gutter = |mark: Option<Mark>| format!("{:<10}", mark.map_or(String::new(), |mark| format!("{mark}:")));
        pen.line(&[(BOLD, &self.title())])?;
        for diff in self.diffs {
            if self.log_of.is_some() {
                pen.blank()?;
                pen.line(&[(BOLD, &diff.heading())])?;
            } else {
                pen.line(&[(PLAIN, &diff.counts())])?;
            }
            for mark in Mark::ALL {
                for (at, one) in diff.marked(mark).into_iter().enumerate() {
                    if at == 0 || *mark == Mark::Modified {
                        pen.blank()?;
                    }
                    let counts = if *mark == Mark::Modified { format!("  {}", one.counts()) } else { String::new() };
                    pen.line(&[(colour(Some(*mark)).bold(), &gutter(Some(*mark))), (BOLD, &one.name), (DIM, &counts)])?;
                    for line in diff.lines(one) {
                        let style = if line.breaking {
                            RED.bold()
                        } else if line.is_note {
                            CYAN
                        } else {
                            colour(line.mark)
                        };
                        pen.line(&[(colour(line.mark), &gutter(line.mark)), (style, &line.text)])?;
                    }
                }
            }
        }
        Ok(())
    }

    fn markdown(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let link = |one: &TypeDiff| {
            one.docs
                .as_ref()
                .filter(|url| url.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>()".contains(&byte)))
                .map_or(String::new(), |url| format!(" ([docs]({url}))"))
        };
        writeln!(out, "# {}", text(&self.title()))?;
        for diff in self.diffs {
            writeln!(
                out,
                "\n{}",
                if self.log_of.is_some() { format!("## {}", text(&diff.heading())) } else { diff.counts() }
            )?;
            for mark in Mark::ALL {
                for (at, one) in diff.marked(mark).into_iter().enumerate() {
                    if *mark != Mark::Modified {
                        writeln!(out, "{}- {mark}: {}{}", if at == 0 { "\n" } else { "" }, text(&one.name), link(one))?;
                        continue;
                    }
                    writeln!(out, "\n### {}\n\nModified: {}{}\n\n```diff", text(&one.name), one.counts(), link(one))?;
                    // Each line is indented or marked, so none can close the fence.
                    diff.lines(one)
                        .iter()
                        .try_for_each(|line| writeln!(out, "{}   {}", line.sign(), Safe(&line.text)))?;
                    writeln!(out, "```")?;
                }
            }
        }
        Ok(())
    }
}
