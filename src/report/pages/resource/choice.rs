//! Asks which scope is meant, where several have a resource of one id, as regions have groups of one name.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;

use super::ResourceDetail;
use crate::model::{Report, Scope, Status, Time};
use crate::report::pages::link::Link;
use crate::report::pages::{Freshness, SECTIONS, State};

#[derive(Template)]
#[template(path = "pages/scope_choice.html")]
pub struct ScopeChoicePage<'a> {
    freshness: Freshness,
    id: &'a str,
    choices: Vec<Choice<'a>>,
}

struct Choice<'a> {
    scope: &'a Scope,
    link: Link,
    /// Empty where the report has no verdict on it.
    statuses: BTreeSet<Status>,
}

impl<'a> ScopeChoicePage<'a> {
    /// `None` if all that was found is of one scope.
    pub fn new(report: &Report, found: &'a ResourceDetail, request: &Link, now: Time) -> Option<Self> {
        let mut by_scope: BTreeMap<&Scope, BTreeSet<Status>> = BTreeMap::new();
        for checked in &found.resources {
            by_scope.entry(&checked.subject.resource.scope).or_default().insert(checked.status);
        }
        let of_findings = found.open_and_ignored().map(|finding| &finding.subject.resource);
        for resource in of_findings.chain(found.events.iter().map(|event| &event.resource)) {
            by_scope.entry(&resource.scope).or_default();
        }
        if by_scope.len() < 2 {
            return None;
        }
        let choice = |(scope, statuses)| Choice { scope, link: request.with("scope", scope), statuses };
        let choices = by_scope.into_iter().map(choice).collect();
        Some(Self { freshness: Freshness::of(report, now), id: found.id, choices })
    }

    fn section(&self) -> &str {
        "Inventory"
    }
}
