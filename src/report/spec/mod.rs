//! A specification's diffs for people: each type's template outline, cut to what changed.

mod markdown;
pub(super) mod outline;
mod text;

use std::io;

use askama::Template;
use serde::Serialize;

use super::style::Pen;
use super::write_json;
use crate::model::{SCHEMA, count};
use crate::spec::{Diff, Mark, TypeDiff};
use outline::Line;

/// One diff, or the log of a type with a diff for each version that changed it.
pub struct SpecChanges<'a> {
    /// The type's name, if this is a log.
    log_of: Option<&'a str>,
    diffs: &'a [Diff],
}

#[derive(Template)]
#[template(path = "spec/page.html")]
struct HtmlPage<'a> {
    page: &'a SpecChanges<'a>,
}

#[derive(Serialize)]
struct JsonDiff<'a> {
    schema: u32,
    #[serde(flatten)]
    diff: &'a Diff,
}

#[derive(Serialize)]
struct JsonLog<'a> {
    schema: u32,
    #[serde(rename = "type")]
    type_name: &'a str,
    versions: &'a [Diff],
}

impl<'a> SpecChanges<'a> {
    pub fn diff(diff: &'a Diff) -> Self {
        Self { log_of: None, diffs: std::slice::from_ref(diff) }
    }

    pub fn log(type_name: &'a str, diffs: &'a [Diff]) -> Self {
        Self { log_of: Some(type_name), diffs }
    }

    pub fn write_text(&self, pen: &mut Pen) -> io::Result<()> {
        text::render(self, pen)
    }

    pub fn write_markdown(&self, out: &mut dyn io::Write) -> io::Result<()> {
        markdown::render(self, out)
    }

    pub fn write_html(&self, out: &mut dyn io::Write) -> io::Result<()> {
        HtmlPage { page: self }.write_into(out)
    }

    pub fn write_json(&self, out: &mut dyn io::Write) -> io::Result<()> {
        match self.log_of {
            Some(type_name) => write_json(&JsonLog { schema: SCHEMA, type_name, versions: self.diffs }, out),
            None => write_json(&JsonDiff { schema: SCHEMA, diff: &self.diffs[0] }, out),
        }
    }

    fn is_log(&self) -> bool {
        self.log_of.is_some()
    }

    fn title(&self) -> String {
        match self.log_of {
            Some(type_name) => format!("{type_name}: changed by {}", count(self.diffs.len(), "version")),
            None => self.diffs[0].heading(),
        }
    }

    /// A log shows one type many times, so there the anchor starts with the version.
    fn anchor(&self, diff: &Diff, changed: &TypeDiff) -> String {
        let name = if self.is_log() { format!("{}-{}", diff.to, changed.name) } else { changed.name.to_string() };
        let is_allowed = |character: char| character.is_alphanumeric() || ":.-".contains(character);
        name.replace(|character| !is_allowed(character), "-")
    }
}

impl Diff {
    fn heading(&self) -> String {
        match &self.date {
            Some(date) => format!("{} → {}, issued {date}", self.from, self.to),
            None => format!("{} → {}", self.from, self.to),
        }
    }

    fn marked(&self, mark: &Mark) -> Vec<&TypeDiff> {
        self.types.iter().filter(|changed| changed.change == *mark).collect()
    }

    /// `Resource types: 1 added, 5 modified, 0 removed; 2 with breaking changes`.
    fn counts(&self) -> String {
        if self.is_only_breaking {
            let [modified, removed] = [Mark::Modified, Mark::Removed].map(|mark| self.marked(&mark).len());
            return match modified + removed {
                0 => "No change is breaking".to_owned(),
                _ => format!("Resource types with breaking changes: {modified} modified, {removed} removed"),
            };
        }
        let by_mark: Vec<String> = Mark::ALL.iter().map(|mark| format!("{} {mark}", self.marked(mark).len())).collect();
        let mut counts = format!("Resource types: {}", by_mark.join(", "));
        let breaking = self.types.iter().filter(|changed| changed.breaking).count();
        if breaking > 0 {
            counts += &format!("; {breaking} with breaking changes");
        }
        counts
    }

    fn lines(&self, changed: &TypeDiff) -> Vec<Line> {
        outline::of(self.family, changed)
    }
}

impl TypeDiff {
    /// `38 changes, 2 breaking`; empty for a type that was added or removed whole.
    fn counts(&self) -> String {
        let changes = self.changes.len() + self.attributes.len();
        let breaking = self.changes.iter().chain(&self.attributes).filter(|change| change.breaking).count();
        if changes == 0 {
            String::new()
        } else if breaking == 0 {
            count(changes, "change")
        } else {
            format!("{}, {breaking} breaking", count(changes, "change"))
        }
    }
}
