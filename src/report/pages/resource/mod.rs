//! One resource: a section for each declaration or owner that has it, its members, and its past.

mod as_it_was;
mod choice;
mod detail;
mod fields;
mod section;

use anyhow::Result;
use askama::Template;

use super::inventory::Machine;
use super::link::{Counted, Link};
use super::{Freshness, SECTIONS, State};
use crate::model::{EventKind, Exposure, Report, ResourceKind, Rollout, Status, Subject, Time, count};
use crate::report::card::Card;
use crate::report::names::{declaration, file_and_line, owner_name, title};
use crate::report::{entries, not_compared, rules};
use crate::store::Store;
use as_it_was::AsItWas;
pub use choice::ScopeChoicePage;
pub use detail::ResourceDetail;
use section::Section;

const MOST_EVENTS: usize = 100;
const MOST_IGNORED: usize = 5;
const MOST_SECTIONS: usize = 100;

#[derive(Template)]
#[template(path = "pages/resource.html")]
pub struct ResourcePage<'a> {
    freshness: Freshness,
    found: ResourceDetail<'a>,
    sections: Vec<Section<'a>>,
    more_sections: usize,
    machine: Option<Machine<'a>>,
    members: Option<Members<'a>>,
    /// Says from when on the past is kept, if not all of it is.
    forgotten: Option<String>,
    past: AsItWas,
}

/// Those of a group or fleet.
struct Members<'a> {
    all: Counted,
    cards: Vec<Card<'a>>,
    /// The first of their ignored findings.
    ignored: Vec<Card<'a>>,
    more_ignored: usize,
    all_ignored: Counted,
    /// Unless a card shows it.
    rollout: Option<&'a Rollout>,
}

impl<'a> ResourcePage<'a> {
    pub const PARAMETERS: &'static [&'static str] = &["id", "scope", "at"];

    pub async fn new(
        report: &'a Report,
        store: &Store,
        found: ResourceDetail<'a>,
        request: &Link,
        now: Time,
    ) -> Result<Self> {
        let subjects = subjects(&found);
        let more_sections = subjects.len().saturating_sub(MOST_SECTIONS);
        let mut sections = Vec::new();
        for subject in subjects.into_iter().take(MOST_SECTIONS) {
            sections.push(Section::new(report, store, &found, subject).await?);
        }
        let first = sections.first().map(|section| &section.subject);
        Ok(Self {
            freshness: Freshness::of(report, now),
            machine: first.and_then(|subject| Machine::of(report, subject, now)),
            members: first.and_then(|subject| Members::of(report, subject, &found)),
            found,
            sections,
            more_sections,
            forgotten: store.forgotten().await?.map(|forgotten| forgotten.to_string()),
            past: AsItWas::new(store, request, now).await?,
        })
    }

    fn section(&self) -> &str {
        match self.sections.first().map(|section| section.subject.resource.kind) {
            Some(ResourceKind::Template | ResourceKind::Version) => "Templates",
            _ => "Inventory",
        }
    }

    fn has_several(&self) -> bool {
        self.sections.len() > 1
    }

    /// False for a declaration that means no resource, and so has no stored fields.
    fn is_bound(&self) -> bool {
        self.sections.is_empty() || self.sections.iter().any(|section| section.subject.resource.id.is_some())
    }

    fn name(&self) -> String {
        let Some(Section { subject, .. }) = self.sections.first() else { return self.found.id.to_owned() };
        if subject.declared.is_some() && !self.has_several() {
            return title(subject);
        }
        subject.resource.name.as_deref().unwrap_or(self.found.id).to_owned()
    }

    /// When the scan ended that first did not see it.
    fn gone_at(&self) -> Option<Time> {
        let mut of_itself =
            self.found.events.iter().filter(|event| event.resource.id.as_deref() == Some(self.found.id));
        let last = of_itself.rfind(|event| event.finding.is_none())?;
        (last.event == EventKind::Gone).then_some(last.at)
    }

    /// The instances that a security group's findings reach.
    fn exposure(&self) -> Option<&Exposure> {
        let exposure = self.found.open_and_ignored().find_map(|finding| finding.exposes.as_ref())?;
        (exposure.instance_count > 0).then_some(exposure)
    }

    /// To another resource of its scope.
    fn neighbour(&self, id: &str) -> Link {
        Link::resource(id, &self.sections[0].subject.resource.scope)
    }

    fn ignore_rules(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for finding in &self.found.findings {
            lines.extend(rules::silencing(finding, "say why", None));
        }
        // The last line is the blank one that follows each rule.
        lines.pop();
        lines
    }
}

/// A finding can outlive the verdict on its subject. What is not in the report at all is known by its last event.
fn subjects(found: &ResourceDetail) -> Vec<Subject> {
    let mut subjects = Vec::from_iter(found.resources.iter().map(|checked| checked.subject.clone()));
    for finding in found.open_and_ignored() {
        if !subjects.iter().any(|subject| subject.identity() == finding.subject.identity()) {
            subjects.push(finding.subject.clone());
        }
    }
    // A template's events include its versions'.
    let last_event = found.events.iter().rfind(|event| event.resource.id.as_ref().is_none_or(|id| id == found.id));
    if subjects.is_empty()
        && let Some(event) = last_event
    {
        subjects.push(Subject { resource: event.resource.clone(), declared: None, owner: None });
    }
    subjects
}

impl<'a> Members<'a> {
    fn of(report: &'a Report, group: &Subject, found: &ResourceDetail) -> Option<Self> {
        let resource = &group.resource;
        if !resource.kind.has_members() {
            return None;
        }
        let name = resource.id.as_deref()?;
        let scanned = report.scopes.get(&resource.scope)?;
        let is_its = |subject: &Subject| {
            entries::is_member(subject) && owner_name(subject) == name && subject.resource.scope == resource.scope
        };
        let number = scanned.resources.iter().filter(|checked| is_its(&checked.subject)).count();
        let entries = entries::of(report);
        let own = entries.iter().filter(|entry| is_its(&entry.worst().subject));
        let cards = Vec::from_iter(own.map(|entry| Card::of(entry, report)));
        let mut ignored = Vec::from_iter(scanned.ignored.iter().filter(|finding| is_its(&finding.subject)));
        ignored.sort_by_key(|finding| finding.rank());
        let ignored_list = Link::members("findings", name, &resource.scope).with("show", "ignored");
        let is_shown = cards.iter().any(|card| card.rollout.is_some())
            || found.findings.iter().any(|finding| finding.rollout.is_some());
        let rollout = scanned.scan.rollouts.iter().find(|one| !is_shown && one.owner.name == name);
        Some(Self {
            all: Link::members("resources", name, &resource.scope).counting(number, "member"),
            cards,
            ignored: ignored.iter().take(MOST_IGNORED).map(|finding| Card::single(finding, report)).collect(),
            more_ignored: ignored.len().saturating_sub(MOST_IGNORED),
            all_ignored: ignored_list.counting(ignored.len(), "finding"),
            rollout: rollout.map(|one| &one.rollout),
        })
    }
}
