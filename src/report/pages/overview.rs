//! The overview: counts, coverage, the past, and each scope's health.

use askama::Template;

use super::SECTIONS;
use crate::model::{FindingKind, Problem, Replacement, Report, Status, Time, count};
use crate::report::card::Card;
use crate::report::not_compared::Omissions;
use crate::report::style::in_url;
use crate::report::summary::{Doubt, doubts};
use crate::report::{Summary, entries};
use crate::store::{FindingCounts, OpenCounts};

#[derive(Template)]
#[template(path = "pages/overview.html")]
pub struct OverviewPage<'a> {
    report: &'a Report,
    summary: Summary,
    errors: Vec<Problem>,
    worst: Vec<Card<'a>>,
    doubts: Vec<Doubt<'a>>,
    omissions: Omissions,
    chart: Chart,
    scanning: bool,
}

/// Each line is an SVG path.
pub struct Chart {
    start: Time,
    steps: usize,
    peak: i64,
    findings: String,
    replacements: String,
}

impl Chart {
    pub fn new(counts: &FindingCounts) -> Self {
        let peak = counts.spans.iter().map(|span| span.findings).max().unwrap_or(0);
        let path = |count: fn(&OpenCounts) -> i64| {
            let steps = counts.spans.iter().map(|span| format!("V{}h1", 99 - count(span) * 90 / peak.max(1)));
            format!("M0 102{}V102", String::from_iter(steps))
        };
        let findings = path(|span| span.findings);
        let replacements = path(|span| span.replacements);
        Self { start: counts.start, steps: counts.spans.len(), peak, findings, replacements }
    }
}

impl<'a> OverviewPage<'a> {
    const MOST_DOUBTS: usize = 8;
    const MOST_OMISSIONS: usize = 20;

    fn section(&self) -> &str {
        "Overview"
    }

    pub fn new(report: &'a Report, chart: Chart, scanning: bool) -> Self {
        let worst = || entries::of(report).iter().take(8).map(|entry| Card::of(entry, report)).collect();
        let (worst, (summary, doubts)) = rayon::join(worst, || (Summary::of(report), doubts(&report.resources())));
        let omissions = Omissions::of(report, 3);
        Self { report, summary, errors: report.errors(), worst, doubts, omissions, chart, scanning }
    }

    fn headline(&self) -> String {
        let Summary { compared, resources, .. } = &self.summary;
        let unseen = resources[&Status::NotCompared] + resources[&Status::Unknown];
        match self.summary.open_findings() {
            0 if self.report.scopes.is_empty() => "Nothing has been scanned yet".into(),
            0 if !self.errors.is_empty() => "Not everything could be checked".into(),
            0 if *compared == 0 => "Nothing was compared".into(),
            0 if unseen > 0 => format!("No drift in {}; {unseen} not compared", count(*compared, "resource")),
            0 => "No drift was found".into(),
            open => count(open, "open finding"),
        }
    }

    fn unverified_fields(&self) -> String {
        count(self.doubts.iter().map(|doubt| doubt.count).sum(), "field")
    }

    /// Label, query, number and tone.
    fn tiles(&self) -> Vec<(&'static str, String, usize, &'static str)> {
        let of_kind = |kind: &FindingKind| {
            let (label, tone) = match kind {
                FindingKind::Missing => ("missing", "bad"),
                FindingKind::Drift => ("drifted", "warn"),
                FindingKind::SpecChange => ("hit by a spec", "warn"),
                FindingKind::Unmanaged => ("unmanaged", "plain"),
                other => (other.as_str(), "warn"),
            };
            (label, format!("kind={kind}"), self.summary.findings[kind], tone)
        };
        let to_replace =
            ("to replace", "replacement=required".into(), self.summary.replacement[&Replacement::Required], "bad");
        [to_replace].into_iter().chain(FindingKind::ALL.iter().map(of_kind)).collect()
    }
}

impl Card<'_> {
    fn link(&self) -> String {
        match (self.members.len(), &self.finding.subject) {
            (0 | 1, subject) => subject.link(),
            (_, subject) => {
                let scope = &subject.resource.scope;
                format!(
                    "findings?owner={}&kind={}&account={}&region={}",
                    in_url(&self.name),
                    self.finding.kind,
                    in_url(&scope.account),
                    in_url(&scope.region)
                )
            }
        }
    }
}
