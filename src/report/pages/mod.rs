//! The daemon's pages. They have no script and load nothing, and every link is relative, so a proxy can mount them
//! anywhere.

mod chart;
mod controls;
mod findings;
mod form;
mod freshness;
mod gone;
mod inventory;
mod link;
mod notice;
mod overview;
mod paging;
mod resource;
mod specs;
mod templates;

use askama::Template;

use super::card::is_severe;
use crate::model::{
    EventKind, Finding, FindingKind, Report, Resource, ResourceKind, Scope, Status, Subject, Time, split_version_id,
};
pub use chart::Chart;
pub use controls::Controls;
pub use findings::FindingsPage;
use freshness::{Freshness, State};
pub use gone::Gone;
pub use inventory::{InventoryPage, InventoryView};
pub use link::Link;
pub use notice::Notice;
pub use overview::OverviewPage;
pub use resource::{ResourceDetail, ResourcePage, ScopeChoicePage};
pub use specs::SpecsPage;
pub use templates::TemplatesPage;

/// The navigation bar's links and their labels.
const SECTIONS: &[(&str, &str)] = &[
    ("./", "Overview"),
    ("findings", "Findings"),
    ("inventory", "Inventory"),
    ("templates", "Templates"),
    ("specs", "Specifications"),
    ("runbook", "Runbook"),
];
const ROWS_ON_A_PAGE: usize = 50;

/// Says that nothing is on record under an id, and how far that can be trusted.
#[derive(Template)]
#[template(path = "pages/not_found.html")]
pub struct NotFoundPage<'a> {
    freshness: Freshness,
    noun: &'a str,
    id: &'a str,
    search: Link,
}

impl<'a> NotFoundPage<'a> {
    pub fn new(report: &Report, noun: &'a str, id: &'a str, now: Time) -> Self {
        Self { freshness: Freshness::of(report, now), noun, id, search: Link::to("findings").with("q", id) }
    }

    fn section(&self) -> &str {
        "Not found"
    }
}

/// The subjects of the declarations of the scope's resources that are wanted.
fn declarations_of<'a>(report: &'a Report, scope: &Scope, is_wanted: impl Fn(&Resource) -> bool) -> Vec<&'a Subject> {
    let resources = report.scopes.get(scope).into_iter().flat_map(|scanned| &scanned.resources);
    let subjects = resources.map(|checked| &checked.subject);
    let mut found = Vec::from_iter(subjects.filter(|one| one.declared.is_some() && is_wanted(&one.resource)));
    // One declaration can stand for a template and for its default version.
    found.dedup_by(|a, b| a.declared == b.declared && a.owner == b.owner);
    found
}

fn declarations_of_template<'a>(report: &'a Report, scope: &Scope, template: &str) -> Vec<&'a Subject> {
    declarations_of(report, scope, |resource| match (resource.kind, resource.id.as_deref()) {
        (ResourceKind::Template, Some(id)) => id == template,
        (ResourceKind::Version, Some(id)) => split_version_id(id).is_some_and(|(of, _)| of == template),
        _ => false,
    })
}

/// How many of a list are not shown, if any.
pub(super) fn beyond(total: usize, shown: usize) -> Option<usize> {
    total.checked_sub(shown).filter(|more| *more > 0)
}

/// A word of the API's as a page shows it: `cannot launch`.
fn spaced(word: &str) -> String {
    word.replace('_', " ")
}

impl FindingKind {
    pub(super) fn label(self) -> String {
        spaced(self.as_str())
    }
}

impl Finding {
    /// The CSS class that colours it.
    pub(super) fn tone(&self) -> &'static str {
        let is_ignored = self.reason.is_some();
        if is_ignored || self.kind == FindingKind::Unmanaged {
            "plain"
        } else if is_severe(self) {
            "bad"
        } else {
            "warn"
        }
    }
}

impl Status {
    /// The CSS class of its part of the coverage bar, which tells more statuses apart than a pill does.
    fn tone(self) -> &'static str {
        match self {
            Self::Partial | Self::NotCompared | Self::Drifted | Self::Outdated | Self::Unbound | Self::Ignored => {
                self.as_str()
            }
            Self::InSync | Self::Missing | Self::CannotLaunch | Self::Unmanaged | Self::Unknown => self.pill(),
        }
    }

    /// The CSS class of its label.
    fn pill(self) -> &'static str {
        match self {
            Self::InSync | Self::Partial => "good",
            Self::Drifted | Self::Outdated | Self::Unbound => "warn",
            Self::Missing | Self::CannotLaunch => "bad",
            Self::NotCompared | Self::Unmanaged | Self::Ignored | Self::Unknown => "plain",
        }
    }
}

impl EventKind {
    /// The CSS class that colours it.
    fn tone(self) -> &'static str {
        match self {
            Self::Opened | Self::Gone | Self::Revised => "bad",
            Self::Resolved => "good",
            Self::Changed => "warn",
            Self::FirstSeen | Self::Appeared => "plain",
        }
    }
}
