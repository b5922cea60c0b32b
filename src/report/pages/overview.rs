//! The overview: counts, coverage, the past, and each scope's health.

use askama::Template;

use super::SECTIONS;
use super::chart::Chart;
use crate::model::{FindingKind, Problem, Replacement, Report, count};
use crate::report::card::Card;
use crate::report::not_compared::Omissions;
use crate::report::style::in_url;
use crate::report::unverified::{self, UnverifiedGroup};
use crate::report::{Summary, entries};

const MOST_CARDS: usize = 8;

#[derive(Template)]
#[template(path = "pages/overview.html")]
pub struct OverviewPage<'a> {
    report: &'a Report,
    summary: Summary,
    errors: Vec<Problem>,
    worst: Vec<Card<'a>>,
    unverified: Vec<UnverifiedGroup<'a>>,
    omissions: Omissions,
    chart: Chart,
    /// The page reloads itself until the scan has ended.
    scanning: bool,
}

/// A count that links to its findings.
struct Tile {
    label: &'static str,
    query: String,
    number: usize,
    /// The CSS class that colours it.
    tone: &'static str,
}

impl<'a> OverviewPage<'a> {
    const MOST_REASONS: usize = 8;
    const MOST_OMISSIONS: usize = 20;

    pub fn new(report: &'a Report, chart: Chart, scanning: bool) -> Self {
        // Each of these walks every resource, so on a large estate they are worth running side by side.
        let (worst, summary) = rayon::join(|| worst_cards(report), || Summary::of(report));
        Self {
            report,
            summary,
            errors: report.errors(),
            worst,
            unverified: unverified::by_reason(&report.resources()),
            omissions: Omissions::of(report, 3),
            chart,
            scanning,
        }
    }

    fn section(&self) -> &str {
        "Overview"
    }

    fn headline(&self) -> String {
        let open = self.summary.open_findings();
        let compared = self.summary.compared;
        let without_verdict = self.summary.resources_without_verdict();
        if open > 0 {
            count(open, "open finding")
        } else if self.report.scopes.is_empty() {
            "Nothing has been scanned yet".into()
        } else if !self.errors.is_empty() {
            "Not everything could be checked".into()
        } else if compared == 0 {
            "Nothing was compared".into()
        } else if without_verdict > 0 {
            format!("No drift in {}; {without_verdict} not compared", count(compared, "resource"))
        } else {
            "No drift was found".into()
        }
    }

    fn unverified_fields(&self) -> String {
        unverified::total(&self.unverified)
    }

    fn tiles(&self) -> Vec<Tile> {
        let mut tiles = vec![Tile {
            label: "to replace",
            query: "replacement=required".into(),
            number: self.summary.replacement[&Replacement::Required],
            tone: "bad",
        }];
        for kind in FindingKind::ALL {
            let (label, tone) = match kind {
                FindingKind::Missing => ("missing", "bad"),
                FindingKind::CannotLaunch => ("cannot launch", "bad"),
                FindingKind::Retiring => ("retiring", "warn"),
                FindingKind::OldImage => ("on an old image", "warn"),
                FindingKind::Drift => ("drifted", "warn"),
                FindingKind::Outdated => ("outdated", "warn"),
                FindingKind::Unbound => ("unbound", "warn"),
                FindingKind::SpecChange => ("hit by a spec", "warn"),
                FindingKind::Unmanaged => ("unmanaged", "plain"),
            };
            tiles.push(Tile { label, query: format!("kind={kind}"), number: self.summary.findings[kind], tone });
        }
        tiles
    }
}

fn worst_cards(report: &Report) -> Vec<Card<'_>> {
    entries::of(report).iter().take(MOST_CARDS).map(|entry| Card::of(entry, report)).collect()
}

impl Card<'_> {
    /// To the resource's page, or for several members to the list of their findings.
    fn link(&self) -> String {
        let subject = &self.finding.subject;
        if self.members.len() <= 1 {
            return subject.link();
        }
        let owner = in_url(subject.owner.as_ref().map_or("", |owner| &owner.name));
        let account = in_url(&subject.resource.scope.account);
        let region = in_url(&subject.resource.scope.region);
        format!("findings?owner={owner}&kind={}&account={account}&region={region}", self.finding.kind)
    }
}
