//! The daemon's pages. They have no script and load nothing, and every link is relative, so a proxy can mount them
//! anywhere.

mod findings;
mod overview;
mod resource;

use std::sync::Arc;

use askama::Template;
use pulldown_cmark::{Event, Parser, Tag};

use super::card::{Card, is_grave};
use super::spec::outline;
use super::style::in_url;
use crate::model::{
    EventKind, Finding, FindingKind, Report, Scope, Status, Subject, TemplateHistory, count, version_id,
};
use crate::spec::TypeDrift;
pub use findings::FindingsPage;
pub use overview::{Chart, OverviewPage};
pub use resource::{ResourceDetail, ResourcePage};

const SECTIONS: &[(&str, &str)] = &[
    ("./", "Overview"),
    ("findings", "Findings"),
    ("templates", "Templates"),
    ("specs", "Specifications"),
    ("runbook", "Runbook"),
];
/// Findings on a page.
const PAGE: usize = 50;
const MOST_TEMPLATES: usize = 30;

fn resource_link(id: &str, scope: &Scope) -> String {
    format!("resource?id={}&scope={}", in_url(id), in_url(&scope.to_string()))
}

pub fn template_link(id: &str, scope: &Scope) -> String {
    resource_link(id, scope).replacen("resource", "templates", 1)
}

impl Subject {
    fn link(&self) -> String {
        resource_link(&self.handle(), &self.resource.scope)
    }
}

impl Finding {
    /// The class that colours it.
    pub(super) fn tone(&self) -> &'static str {
        match self.kind {
            _ if self.reason.is_some() => "plain",
            FindingKind::Unmanaged => "plain",
            _ if is_grave(self) => "bad",
            _ => "warn",
        }
    }
}

impl Status {
    fn tone(self) -> &'static str {
        match self {
            Self::Partial | Self::NotCompared | Self::Drifted | Self::Outdated | Self::Unbound => self.as_str(),
            _ => self.pill(),
        }
    }

    fn pill(self) -> &'static str {
        match self {
            Self::InSync | Self::Partial => "good",
            Self::Drifted | Self::Outdated | Self::Unbound => "warn",
            Self::Missing => "bad",
            Self::NotCompared | Self::Unmanaged | Self::Unknown => "plain",
        }
    }
}

impl EventKind {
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

#[derive(Template)]
#[template(path = "pages/notice.html")]
pub struct Notice<'a> {
    pub title: &'a str,
    pub body: NoticeBody<'a>,
}

pub enum NoticeBody<'a> {
    Text(&'a str),
    /// HTML of our own.
    Own(String),
    /// The page to go on to, and why the token is asked for.
    SignIn(&'a str, &'a str),
}

impl Notice<'_> {
    fn section(&self) -> &str {
        self.title
    }

    /// The manual's page on alerts, with an anchor for each.
    pub fn runbook() -> Self {
        let (mut events, mut html) =
            (Vec::from_iter(Parser::new(include_str!("../../../docs/alerts.md"))), String::new());
        for at in 1..events.len() {
            if let [Event::Start(Tag::Heading { id, .. }), Event::Text(name)] = &mut events[at - 1..=at] {
                *id = Some(name.to_lowercase().replace(' ', "-").into());
            }
        }
        pulldown_cmark::html::push_html(&mut html, events.into_iter());
        Self { title: "Runbook", body: NoticeBody::Own(html) }
    }
}
