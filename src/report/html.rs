//! The HTML report, in one file, and the escaping that all markup shares.

use std::fmt::{self, Display, Write};
use std::io;

use askama::Template;

use super::card::{Card, title};
use super::not_compared::Omissions;
use super::style::Safe;
use super::summary::{Doubt, doubts};
use super::{Summary, entries};
use crate::model::{FindingKind, Problem, Report};

/// Text for HTML or XML: markup is escaped, and control codes are shown.
pub struct Escaped<T>(pub T);

/// What askama escapes with.
#[derive(Clone, Copy)]
pub struct Markup;

impl askama::filters::Escaper for Markup {
    fn write_escaped_str<W: Write>(&self, mut out: W, text: &str) -> fmt::Result {
        write!(out, "{}", Escaped(text))
    }
}

impl<T: Display> Display for Escaped<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        askama::filters::Escaper::write_escaped_str(&askama::filters::Html, formatter, &Safe(&self.0).to_string())
    }
}

#[derive(Template)]
#[template(path = "pages/report.html")]
struct Page<'a> {
    report: &'a Report,
    summary: Summary,
    errors: Vec<Problem>,
    cards: Vec<Card<'a>>,
    doubts: Vec<Doubt<'a>>,
    omissions: Omissions,
}

impl Page<'_> {
    const MOST_DOUBTS: usize = 1000;
    const MOST_OMISSIONS: usize = 1000;

    fn has_unmanaged(&self) -> bool {
        self.summary.findings[&FindingKind::Unmanaged] > 0
    }
}

pub fn render(report: &Report, out: &mut dyn io::Write) -> io::Result<()> {
    let cards = entries::of(report).iter().map(|entry| Card::of(entry, report)).collect();
    let omissions = Omissions::of(report, 200);
    Page {
        report,
        omissions,
        summary: Summary::of(report),
        errors: report.errors(),
        cards,
        doubts: doubts(&report.resources()),
    }
    .write_into(out)
}
