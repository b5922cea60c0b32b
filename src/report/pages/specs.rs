//! The specifications in force, what changed in them, and the declarations that a change touches.

use std::collections::HashSet;
use std::sync::Arc;

use askama::Template;

use super::link::{Counted, Link};
use super::{Freshness, SECTIONS, State};
use crate::model::{Declared, Finding, FindingKind, Report, Subject, Time, some_of};
use crate::report::card::Card;
use crate::report::names::{file_and_line, title};
use crate::report::spec::outline;
use crate::spec::{Catalog, TypeDrift};

const MOST_LISTED: usize = 20;

#[derive(Template)]
#[template(path = "pages/specs.html")]
pub struct SpecsPage<'a> {
    freshness: Freshness,
    report: &'a Report,
    open: Vec<&'a Finding>,
    ignored: Vec<&'a Finding>,
    /// The declarations that a change touches, and that no scan came upon.
    unscanned: Vec<&'a Subject>,
    /// Each is a reason why a change may touch more than the page shows.
    caveats: Vec<String>,
    changes: Vec<Arc<TypeDrift>>,
}

impl<'a> SpecsPage<'a> {
    pub fn new(report: &'a Report, catalog: &Catalog, now: Time) -> Self {
        let is_hit = |finding: &&Finding| finding.kind == FindingKind::SpecChange;
        let open = Vec::from_iter(report.findings().into_iter().filter(is_hit));
        let ignored = Vec::from_iter(report.ignored().filter(is_hit));

        let mut caveats = vec!["The specifications have not been read since the daemon started.".to_owned()];
        let mut unscanned = Vec::new();
        if let Some(survey) = &report.overview.spec_survey {
            caveats.clone_from(&survey.caveats);
            let reported: HashSet<_> = open.iter().chain(&ignored).map(|finding| block(&finding.subject)).collect();
            unscanned.extend(survey.hit.iter().filter(|subject| !reported.contains(&block(subject))));
        }
        let absent = catalog.absent_types();
        if !absent.is_empty() {
            caveats.push(format!("No specification has {}, so a change there is not seen.", some_of(absent, 8)));
        }
        let lone = catalog.types_with_one_version();
        if !lone.is_empty() && catalog.has_later_version() {
            caveats.push(format!("Only one version has {}, so there is nothing to hold it against.", some_of(lone, 8)));
        }
        let changes = catalog.declared_changes();
        Self { freshness: Freshness::of(report, now), report, open, ignored, unscanned, caveats, changes }
    }

    fn section(&self) -> &str {
        "Specifications"
    }

    fn is_all_clear(&self) -> bool {
        self.freshness.is_whole() && self.caveats.is_empty() && self.ignored.is_empty() && self.unscanned.is_empty()
    }

    fn cards(&self, findings: &[&'a Finding]) -> Vec<Card<'a>> {
        findings.iter().take(MOST_LISTED).map(|finding| Card::single(finding, self.report)).collect()
    }

    fn open_count(&self) -> Counted {
        list().counting(self.open.len(), "finding")
    }

    fn ignored_count(&self) -> Counted {
        list().with("show", "ignored").counting(self.ignored.len(), "finding")
    }
}

fn list() -> Link {
    Link::to("findings").with("kind", FindingKind::SpecChange)
}

/// Where it is written, which is the same with its stack or state and without.
fn block(subject: &Subject) -> Option<(&str, &str)> {
    subject.declared.as_ref().map(|at: &Declared| (&**at.read_from(), at.written_address()))
}
