//! The HTML report, in one file, and the escaping that every page shares.

use std::fmt::{self, Write};
use std::io;

use askama::Template;
use askama::filters::{Escaper, Html};

use super::card::Card;
use super::entries::Entry;
use super::names::title;
use super::not_compared::Omissions;
use super::style::Safe;
use super::unverified::{self, UnverifiedGroup};
use super::{Summary, entries};
use crate::model::{FindingKind, Problem, Report};

/// What askama escapes with: markup is escaped, and control codes are shown.
#[derive(Clone, Copy)]
pub struct Markup;

impl Escaper for Markup {
    fn write_escaped_str<W: Write>(&self, out: W, text: &str) -> fmt::Result {
        Html.write_escaped_str(out, &Safe(text).to_string())
    }
}

#[derive(Template)]
#[template(path = "pages/report.html")]
struct ReportPage<'a> {
    report: &'a Report,
    summary: Summary,
    errors: Vec<Problem>,
    entries: Vec<Entry<'a>>,
    unverified: Vec<UnverifiedGroup<'a>>,
    omissions: Omissions,
}

impl<'a> ReportPage<'a> {
    const MOST_REASONS: usize = 1000;
    const MOST_OMISSIONS: usize = 1000;

    /// Each is made as it is written.
    fn cards(&self) -> impl Iterator<Item = Card<'a>> {
        self.entries.iter().map(|entry| Card::of(entry, self.report))
    }

    fn has_unmanaged(&self) -> bool {
        self.summary.findings[&FindingKind::Unmanaged] > 0
    }
}

pub fn render(report: &Report, out: &mut dyn io::Write) -> io::Result<()> {
    let page = ReportPage {
        report,
        summary: Summary::of(report),
        errors: report.errors(),
        entries: entries::of(report),
        unverified: unverified::by_reason(&report.resources()),
        omissions: Omissions::of(report, 200),
    };
    page.write_into(out)
}
