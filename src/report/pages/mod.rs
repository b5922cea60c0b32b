//! The daemon's pages. They have no script and load nothing, and every link is relative, so a proxy can mount them
//! anywhere.

mod chart;
mod controls;
mod findings;
mod notice;
mod overview;
mod resource;

use std::sync::Arc;

use askama::Template;

use super::card::{Card, is_severe};
use super::spec::outline;
use super::style::in_url;
use crate::model::{
    EventKind, Finding, FindingKind, Report, Scope, Status, Subject, TemplateHistory, count, version_id,
};
use crate::spec::TypeDrift;
pub use chart::Chart;
pub use controls::Controls;
pub use findings::FindingsPage;
pub use notice::Notice;
pub use overview::OverviewPage;
pub use resource::{ResourceDetail, ResourcePage};

/// The navigation bar's links and their labels.
const SECTIONS: &[(&str, &str)] = &[
    ("./", "Overview"),
    ("findings", "Findings"),
    ("templates", "Templates"),
    ("specs", "Specifications"),
    ("runbook", "Runbook"),
];
const FINDINGS_ON_A_PAGE: usize = 50;
const MOST_TEMPLATES: usize = 30;

fn resource_link(id: &str, scope: &Scope) -> String {
    link("resource", id, scope)
}

pub fn template_link(id: &str, scope: &Scope) -> String {
    link("templates", id, scope)
}

fn link(page: &str, id: &str, scope: &Scope) -> String {
    format!("{page}?id={}&scope={}", in_url(id), in_url(&scope.to_string()))
}

impl Subject {
    fn link(&self) -> String {
        resource_link(&self.handle(), &self.resource.scope)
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
            Self::Partial | Self::NotCompared | Self::Drifted | Self::Outdated | Self::Unbound => self.as_str(),
            Self::InSync | Self::Missing | Self::CannotLaunch | Self::Unmanaged | Self::Unknown => self.pill(),
        }
    }

    /// The CSS class of its label.
    fn pill(self) -> &'static str {
        match self {
            Self::InSync | Self::Partial => "good",
            Self::Drifted | Self::Outdated | Self::Unbound => "warn",
            Self::Missing | Self::CannotLaunch => "bad",
            Self::NotCompared | Self::Unmanaged | Self::Unknown => "plain",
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

#[derive(Template)]
#[template(path = "pages/templates.html")]
pub struct TemplatesPage {
    pub templates: Vec<TemplateHistory>,
}

impl TemplatesPage {
    fn section(&self) -> &str {
        "Templates"
    }
}

#[derive(Template)]
#[template(path = "pages/specs.html")]
pub struct SpecsPage<'a> {
    report: &'a Report,
    findings: Vec<&'a Finding>,
    changes: Vec<Arc<TypeDrift>>,
}

impl<'a> SpecsPage<'a> {
    fn section(&self) -> &str {
        "Specifications"
    }

    pub fn new(report: &'a Report, changes: Vec<Arc<TypeDrift>>) -> Self {
        let findings =
            report.findings().into_iter().filter(|finding| finding.kind == FindingKind::SpecChange).collect();
        Self { report, findings, changes }
    }
}
