//! The overview: counts, coverage, the past, and each scope's health. Each count links to just what it counts.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use askama::Template;

use super::chart::Chart;
use super::inventory::{UNVERIFIED, each_resource_once};
use super::link::{Counted, Link};
use super::{Freshness, SECTIONS, State};
use crate::model::{FindingKind, Replacement, Report, Scan, Scope, Status, Time, count, some_of};
use crate::report::card::Card;
use crate::report::entries::{self, Entry};
use crate::report::not_compared::Omissions;
use crate::report::{Summary, unverified};

const MOST_CARDS: usize = 12;
const MOST_REASONS: usize = 20;

#[derive(Template)]
#[template(path = "pages/overview.html")]
pub struct OverviewPage<'a> {
    freshness: Freshness,
    report: &'a Report,
    summary: Summary,
    worst: Worst<'a>,
    chart: Chart,
}

struct Worst<'a> {
    cards: Vec<Card<'a>>,
    /// How many entries have no card.
    more: usize,
}

/// Where a kind of finding was looked for.
#[derive(PartialEq)]
enum Reach {
    Everywhere,
    InPart,
    Nowhere,
}

struct Tile {
    label: &'static str,
    link: Link,
    number: usize,
    reach: Reach,
    /// The CSS class that colours it.
    tone: &'static str,
}

struct ScopeLine<'a> {
    scan: &'a Scan,
    resources: Counted,
    findings: Counted,
}

/// Why some things were not compared, or not wholly.
struct Reason {
    what: String,
    /// `None` for what a source passed over, which no list has.
    resources: Option<Counted>,
    reason: String,
}

/// The first reasons, and how many more there are.
struct Reasons {
    lines: Vec<Reason>,
    more: usize,
}

impl<'a> OverviewPage<'a> {
    pub fn new(report: &'a Report, chart: Chart, now: Time) -> Self {
        // Each of these walks every resource, so on a large estate they are worth running side by side.
        let (worst, summary) = rayon::join(|| Worst::of(report), || Summary::of(report));
        Self { freshness: Freshness::of(report, now), report, summary, worst, chart }
    }

    fn section(&self) -> &str {
        "Overview"
    }

    fn open_findings(&self) -> Counted {
        Link::open_findings().counting(self.summary.open_findings(), "open finding")
    }

    /// The heading where no finding is open.
    fn verdict(&self) -> &str {
        if !self.freshness.is_whole() {
            self.freshness.headline()
        } else if self.summary.compared == 0 {
            "Nothing was compared"
        } else if self.summary.resources_without_verdict() > 0 {
            "No open finding, but not everything was compared"
        } else if self.summary.ignored > 0 {
            "No open finding, but some are ignored"
        } else {
            "No drift was found"
        }
    }

    fn resources(&self) -> Counted {
        Link::to("resources").counting(self.summary.resources.values().sum(), "resource")
    }

    fn ignored(&self) -> Counted {
        Link::to("findings").with("show", "ignored").counting(self.summary.ignored, "ignored finding")
    }

    fn tiles(&self) -> Vec<Tile> {
        let findings = self.report.findings().into_iter();
        let to_replace = each_resource_once(findings.filter(|finding| finding.replacement == Replacement::Required));
        let link = Link::to("resources").with("replacement", Replacement::Required);
        let mut tiles =
            vec![Tile { label: "to replace", link, number: to_replace.len(), reach: Reach::Everywhere, tone: "bad" }];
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
            let link = Link::to("findings").with("kind", kind);
            tiles.push(Tile { label, link, number: self.summary.findings[kind], reach: self.reach(*kind), tone });
        }
        tiles
    }

    fn reach(&self, kind: FindingKind) -> Reach {
        if kind == FindingKind::SpecChange {
            return match &self.report.overview.spec_survey {
                Some(survey) if survey.has_compared && survey.caveats.is_empty() => Reach::Everywhere,
                Some(survey) if survey.has_compared => Reach::InPart,
                _ => Reach::Nowhere,
            };
        }
        match self.report.scans().filter(|scan| scan.unchecked.contains(&kind)).count() {
            0 => Reach::Everywhere,
            unchecked if unchecked < self.report.scopes.len() => Reach::InPart,
            _ => Reach::Nowhere,
        }
    }

    /// Each status that some resource has, with how many have it.
    fn coverage(&self) -> Vec<(Status, usize, Counted)> {
        let present = self.summary.resources.iter().filter(|(_, number)| **number > 0);
        let counted =
            |status: Status, number| Link::to("resources").with("status", status).numbered(number, status.phrase());
        present.map(|(status, number)| (*status, *number, counted(*status, *number))).collect()
    }

    fn partly_verified(&self) -> Option<Counted> {
        let number = self.report.resources().into_iter().filter(|checked| unverified::is_listed(checked)).count();
        (number > 0).then(|| Link::to("resources").with("status", UNVERIFIED).counting(number, "resource"))
    }

    /// A declaration that no scope judges counts under the scope that it names.
    fn scopes(&self) -> Vec<ScopeLine<'a>> {
        let mut counts: HashMap<&Scope, (usize, usize)> = HashMap::new();
        for of_scope in self.report.resources().chunk_by(|a, b| a.subject.resource.scope == b.subject.resource.scope) {
            counts.entry(&of_scope[0].subject.resource.scope).or_default().0 += of_scope.len();
        }
        for finding in self.report.findings().into_iter().filter(|finding| finding.kind != FindingKind::Unmanaged) {
            counts.entry(&finding.subject.resource.scope).or_default().1 += 1;
        }
        let line = |scan: &'a Scan| {
            let (resources, findings) = counts.get(&scan.scope).copied().unwrap_or_default();
            ScopeLine {
                scan,
                resources: Link::to("resources").with("scope", &scan.scope).numbered(resources, ""),
                findings: Link::open_findings().with("scope", &scan.scope).numbered(findings, ""),
            }
        };
        self.report.scans().map(line).collect()
    }

    fn not_compared(&self) -> Reasons {
        let list = Link::to("resources").with("status", Status::NotCompared);
        Reasons::of(Omissions::of(self.report, 3).lines.into_iter().map(|line| {
            let link = list.with("reason", &line.reason);
            let resources = (line.resources > 0).then(|| link.counting(line.resources, "resource"));
            Reason { what: line.what, resources, reason: line.reason }
        }))
    }

    fn unverified(&self) -> Reasons {
        let list = Link::to("resources").with("status", UNVERIFIED);
        Reasons::of(unverified::by_reason(&self.report.resources()).into_iter().map(|group| Reason {
            what: some_of(&group.fields, 3),
            resources: Some(list.with("reason", group.reason).counting(group.resources.len(), "resource")),
            reason: group.reason.to_owned(),
        }))
    }

    fn scope_count(&self) -> String {
        count(self.report.scopes.len(), "scope")
    }
}

impl Reasons {
    fn of(mut all: impl ExactSizeIterator<Item = Reason>) -> Self {
        let lines = all.by_ref().take(MOST_REASONS).collect();
        Self { lines, more: all.len() }
    }
}

impl<'a> Worst<'a> {
    /// The worst of each kind has a place, so that many of one kind cannot hide another. The rest go to the worst.
    fn of(report: &'a Report) -> Self {
        let mut entries = entries::of(report);
        entries.sort_by_cached_key(urgency);
        let kinds = BTreeSet::from_iter(entries.iter().map(|entry| entry.worst().kind));
        let mut free_places = MOST_CARDS.saturating_sub(kinds.len());
        let mut shown_kinds = BTreeSet::new();
        let mut cards = Vec::new();
        for entry in &entries {
            if shown_kinds.insert(entry.worst().kind) {
                cards.push(Card::of(entry, report));
            } else if free_places > 0 {
                free_places -= 1;
                cards.push(Card::of(entry, report));
            }
        }
        Self { more: entries.len() - cards.len(), cards }
    }
}

/// Lower is worse. Of two that are as bad, the one that more resources share comes first.
fn urgency(entry: &Entry) -> impl Ord + use<> {
    let rank = entry.worst().rank();
    let (is_closed_to_world, is_no_loss, replacement, kind) = rank;
    let as_bad = entry.findings.iter().filter(|finding| finding.rank() == rank).count();
    (is_closed_to_world, is_no_loss, replacement, Reverse(as_bad), kind)
}
