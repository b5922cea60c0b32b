//! The list of findings, open or ignored: searched, filtered and paged.

use std::collections::HashSet;

use askama::Template;
use rayon::prelude::*;

use super::form::Form;
use super::gone::Gone;
use super::inventory::Line;
use super::link::{Counted, Link};
use super::paging::Paged;
use super::{Freshness, ROWS_ON_A_PAGE, SECTIONS, State};
use crate::model::{Finding, FindingKind, Report, Time, count};
use crate::report::ReportFormat;
use crate::report::card::verdict;
use crate::report::names::title;
use crate::report::selection::Selection;

const MOST_OTHERS: usize = 10;

#[derive(Template)]
#[template(path = "pages/findings.html")]
pub struct FindingsPage<'a> {
    freshness: Freshness,
    request: &'a Link,
    form: Form,
    /// The error says what is wrong with the filter.
    list: Result<List<'a>, String>,
    gone: Gone,
}

struct List<'a> {
    findings: Paged<&'a Finding>,
    /// Those of the other of the two lists, open and ignored, that the filter admits.
    others: usize,
    unmanaged: usize,
    /// The first resources that the search finds, and that have no finding in this list.
    also_found: Vec<Line<'a>>,
    /// All the resources that the search finds.
    found_resources: usize,
    /// Whether any resource that the filter admits was compared.
    anything_compared: bool,
}

impl<'a> FindingsPage<'a> {
    /// What it takes besides a filter's parts.
    pub const PARAMETERS: &'static [&'static str] = &["page", "show", "past"];

    pub fn new(report: &'a Report, request: &'a Link, gone: Gone, now: Time) -> Self {
        Self {
            freshness: Freshness::of(report, now),
            request,
            form: Form::new(request, &["kind", "replacement"], &["owner", "source", "tag", "account", "region"]),
            list: List::of(report, request, now),
            gone,
        }
    }

    pub fn is_refused(&self) -> bool {
        self.list.is_err() && self.freshness.has_scans()
    }

    fn section(&self) -> &str {
        "Findings"
    }

    fn shows_ignored(&self) -> bool {
        self.request.get("show").is_some()
    }

    fn heading(&self) -> String {
        match &self.list {
            Ok(list) if self.shows_ignored() => count(list.findings.total, "ignored finding"),
            Ok(list) => count(list.findings.total, "finding"),
            Err(_) => "Findings".into(),
        }
    }

    /// The list that is not shown.
    fn other_list(&self, list: &List) -> Counted {
        let link = self.request.filtering("findings");
        if self.shows_ignored() {
            link.numbered(list.others, "not ignored")
        } else {
            link.with("show", "ignored").numbered(list.others, "ignored")
        }
    }

    fn unmanaged(&self, list: &List) -> Option<Counted> {
        if list.unmanaged == 0 || list.unmanaged == list.findings.total || self.shows_ignored() {
            return None;
        }
        let link = self.request.filtering("findings").with("kind", FindingKind::Unmanaged);
        Some(link.counting(list.unmanaged, "unmanaged instance"))
    }

    fn found_resources(&self, list: &List) -> Counted {
        let link = self.request.filtering("resources").without("kind").without("replacement");
        link.counting(list.found_resources, "resource")
    }

    fn of_owner(&self, owner: &str) -> Link {
        self.request.with("owner", owner).without("page")
    }

    fn exports(&self) -> Vec<(ReportFormat, Link)> {
        let report = self.request.filtering("api/v1/report");
        ReportFormat::ALL.iter().map(|format| (*format, report.with("format", format))).collect()
    }
}

impl<'a> List<'a> {
    fn of(report: &'a Report, request: &Link, now: Time) -> Result<Self, String> {
        let filter = request.filter().parse()?;
        let selection = Selection::new(&filter, report)?;
        let mut ignored = Vec::from_iter(report.ignored());
        ignored.sort_by_key(|finding| finding.rank());
        let [open, ignored]: [Vec<&Finding>; 2] = [report.findings(), ignored]
            .map(|all| all.into_par_iter().filter(|finding| selection.admits(finding)).collect());
        let (shown, others) = match request.get("show") {
            None => (open, ignored),
            Some("ignored") => (ignored, open),
            Some(other) => return Err(format!("`show` can only be \"ignored\", and is {other:?}")),
        };

        let resources = report.resources();
        let anything_compared =
            resources.iter().any(|checked| checked.was_compared() && selection.admits_subject(&checked.subject));
        let mut found = Vec::new();
        if selection.search.is_some() && request.get("kind").is_none() && request.get("replacement").is_none() {
            found = resources.into_par_iter().filter(|checked| selection.admits_resource(&checked.subject)).collect();
        }
        let found_resources = found.len();
        if found_resources > 0 {
            let listed: HashSet<_> = shown.iter().map(|finding| finding.subject.identity()).collect();
            found.retain(|checked| !listed.contains(&checked.subject.identity()));
            found.truncate(MOST_OTHERS);
        }
        Ok(Self {
            others: others.len(),
            unmanaged: shown.iter().filter(|finding| finding.kind == FindingKind::Unmanaged).count(),
            findings: Paged::of(shown, request, ROWS_ON_A_PAGE),
            also_found: Line::of_resources(report, &found, now),
            found_resources,
            anything_compared,
        })
    }
}
