//! `changes`: the events of a period that a filter admits.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use anyhow::{Result, bail};
use tokio::runtime::Handle;

use super::ParsedFilter;
use super::filter::NameOf;
use super::selection::Selection;
use crate::model::{Event, Report, Resource, ResourceKind, Subject, split_version_id};
use crate::store::{Span, Store, Unanswerable};

struct EventFilter<'a> {
    filter: &'a ParsedFilter,
    selection: Selection<'a>,
    /// `None` if the filter does not ask whose a resource is.
    owned: Option<Owned>,
}

/// The resources that were the wanted owner's or source's at some time in the period. A long period has millions, so
/// only their hashes are kept.
#[derive(Default)]
struct Owned {
    hasher: RandomState,
    hashes: HashSet<u64>,
}

/// Blocks, as [`Store::events`] does. `report` is the latest, and says who declares each group.
///
/// A name that the report lacks may be of something that has gone. So it is refused only if no event has it either.
pub fn admitted<'a>(
    store: &'a Store,
    period: Span,
    filter: &'a ParsedFilter,
    report: &'a Report,
) -> Result<impl Iterator<Item = Result<Event>> + 'a> {
    let checked = Selection::new(filter, report).map(drop);
    let selection = Selection::unchecked(filter, report).map_err(Unanswerable)?;
    let mut wanted = EventFilter { filter, selection, owned: None };
    if filter.names.iter().any(|name| matches!(name.of, NameOf::Source | NameOf::Owner)) {
        let of_any_kind = ParsedFilter { resource_kinds: Vec::new(), ..filter.clone() };
        let selection = Selection::unchecked(&of_any_kind, report).map_err(Unanswerable)?;
        wanted.owned = Some(Owned::read(store, &period, &selection)?);
    }
    let is_wanted = move |event: &Result<Event>| event.as_ref().map_or(true, |event| wanted.admits(event));
    let mut events = store.events(period).filter(is_wanted).peekable();
    if let Err(reason) = checked
        && events.peek().is_none()
    {
        bail!(Unanswerable(reason));
    }
    Ok(events)
}

impl EventFilter<'_> {
    fn admits(&self, event: &Event) -> bool {
        if let Some(finding) = &event.finding {
            return self.selection.admits(finding);
        }
        let has_tag = self.filter.tag.as_ref().is_none_or(|wanted| {
            event.tags.iter().any(|tag| wanted.matches(&tag.path.key, tag.value.text().unwrap_or_default()))
        });
        let subject = Subject { resource: event.resource.clone(), declared: None, owner: None };
        let kinds = &self.filter.resource_kinds;
        let is_owned = (kinds.is_empty() || kinds.contains(&event.resource.kind))
            && self.owned.as_ref().is_some_and(|owned| owned.has(&event.resource));
        let asks_for_findings = !self.filter.finding_kinds.is_empty() || !self.filter.replacements.is_empty();
        has_tag && !asks_for_findings && (is_owned || self.selection.admits_subject(&subject))
    }
}

impl Owned {
    fn read(store: &Store, period: &Span, selection: &Selection) -> Result<Self> {
        let mut owned = Self::default();
        Handle::current().block_on(store.each_subject(period, |subject| {
            if selection.admits_subject(subject) {
                let hash = owned.hash(&subject.resource);
                owned.hashes.insert(hash);
            }
        }))?;
        Ok(owned)
    }

    fn has(&self, resource: &Resource) -> bool {
        self.hashes.contains(&self.hash(resource))
    }

    /// A version goes with its template.
    fn hash(&self, resource: &Resource) -> u64 {
        let id = resource.id.as_deref().unwrap_or_default();
        match split_version_id(id) {
            Some((template, _)) if resource.kind == ResourceKind::Version => {
                self.hasher.hash_one((&resource.scope, ResourceKind::Template, template))
            }
            _ => self.hasher.hash_one((&resource.scope, resource.kind, id)),
        }
    }
}
