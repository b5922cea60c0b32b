//! Renders a report: one file for each output format, and the wording that they share.

mod advice;
mod alert;
mod card;
pub mod changes;
pub mod doctor;
mod entries;
pub mod events;
mod exposed;
mod filter;
mod gate;
pub mod html;
pub mod inventory;
pub mod json;
mod junit;
mod markdown;
mod names;
mod narrow;
mod not_compared;
mod ownership;
pub mod pages;
pub mod preview;
mod row;
pub mod rules;
mod sarif;
mod search;
mod selection;
pub mod show;
pub mod spec;
mod streamed;
pub mod style;
mod summary;
mod table;
mod tagging;
mod team;
mod text;
mod unverified;
pub mod validation;
pub mod versions;

use std::io::{self, Write};

use crate::model::{Report, words};
pub use alert::{AlertFilter, Onsets};
pub use filter::{Filter, ParsedFilter};
pub use gate::{Gate, Gates};
pub use names::title;
pub use streamed::{Streamed, write_json};
pub use summary::Summary;
pub use tagging::{Tagging, Tags};

words! {
    ReportFormat {
        Text = "text",
        Json = "json",
        Markdown = "markdown",
        Html = "html",
        Sarif = "sarif",
        Junit = "junit",
    }
}

/// For the text and Markdown formats.
#[derive(Clone, Copy, Default)]
pub struct RenderOptions {
    pub colour: bool,
    /// List what is otherwise folded to a count.
    pub all: bool,
}

impl RenderOptions {
    /// How many items of a list to show, where `usual` are shown without `--all`.
    fn limit(self, usual: usize) -> usize {
        if self.all { usize::MAX } else { usual }
    }
}

impl ReportFormat {
    pub fn render(self, report: &Report, options: RenderOptions, gates: &Gates, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Text => text::render(report, options, gates, out),
            Self::Json => json::render(report, out),
            Self::Markdown => markdown::render(report, options, out),
            Self::Html => html::render(report, out),
            Self::Sarif => sarif::render(report, gates, out),
            Self::Junit => junit::render(report, gates, out),
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Text => "text/plain; charset=utf-8",
            Self::Json => "application/json",
            Self::Markdown => "text/markdown; charset=utf-8",
            Self::Html => "text/html; charset=utf-8",
            Self::Sarif => "application/sarif+json",
            Self::Junit => "application/xml",
        }
    }
}
