//! `changes`: the events of a period that a filter admits.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use anyhow::{Result, bail};
use tokio::runtime::Handle;

use super::ParsedFilter;
use super::filter::{NameOf, TagFilter};
use super::ownership::GroupId;
use super::selection::Selection;
use super::tagging::Tagging;
use crate::model::{Event, Report, Resource, ResourceKind, Scope, Str, Subject, TemplateHistory, split_version_id};
use crate::store::{Span, Store, Unanswerable};

struct EventFilter<'a> {
    filter: &'a ParsedFilter,
    selection: Selection<'a>,
    /// `None` if the filter does not ask whose a resource is.
    owned: Option<Owned>,
    inherited: Inherited,
}

/// The resources that were the wanted owner's or source's at some time in the period. A long period has millions, so
/// only their hashes are kept.
#[derive(Default)]
struct Owned {
    hasher: RandomState,
    hashes: HashSet<u64>,
}

/// The members whose group had the wanted tag at some time in the period, and the groups whose members all have it.
#[derive(Default)]
struct Inherited {
    hasher: RandomState,
    /// By the resource's hash. A tag of its own with such a key comes first.
    keys: HashMap<u64, Arc<BTreeSet<Str>>>,
}

/// Blocks, as [`Store::events`] does. `report` is the latest, with its rosters, and says who declares each group.
///
/// A name that the report lacks may be of something that has gone. So it is refused only if no event has it either.
pub fn admitted<'a>(
    store: &'a Store,
    period: Span,
    filter: &'a ParsedFilter,
    report: &'a Report,
) -> Result<impl Iterator<Item = Result<Event>> + 'a> {
    let selection = Selection::unchecked(filter, report).map_err(Unanswerable)?;
    let checked = selection.check(report);
    let mut wanted = EventFilter { filter, selection, owned: None, inherited: Inherited::default() };
    if let Some(tag) = &filter.tag {
        wanted.inherited = Inherited::read(store, &period, tag, &wanted.selection.tagging)?;
    }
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
            let has_own = |key: &Str| finding.tags.contains_key(key) || finding.declared_tags.contains_key(key);
            return self.selection.admits(finding)
                || (self.inherited.has(&event.resource, has_own) && self.selection.admits_unmarked(finding));
        }
        let has_tag = self.filter.tag.as_ref().is_none_or(|wanted| {
            event.tags.iter().any(|tag| wanted.matches(&tag.path.key, tag.value.text().unwrap_or_default()))
                || self.inherited.has(&event.resource, |key| event.tags.iter().any(|tag| tag.path.key == *key))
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
        Handle::current()
            .block_on(store.each_template(period, |template| owned.add_if_launched(template, selection)))?;
        Ok(owned)
    }

    /// A template that nothing declares is in no report, but is still of the groups and fleets that launch from it.
    fn add_if_launched(&mut self, template: &TemplateHistory, selection: &Selection) {
        let id = Some(template.id.clone());
        let resource = Resource { kind: ResourceKind::Template, id, scope: template.scope.clone(), name: None };
        for launcher in template.versions.iter().flat_map(|version| &version.launched_by) {
            let mut names = selection.filter.names.iter();
            let is_named =
                names.any(|name| matches!(name.of, NameOf::Owner) && name.pattern.matches(&launcher.owner.name));
            let subject = Subject { resource: resource.clone(), declared: None, owner: Some(launcher.owner.clone()) };
            if is_named && selection.admits_subject(&subject) {
                let hash = self.hash(&resource);
                self.hashes.insert(hash);
            }
        }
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

impl Inherited {
    fn read(store: &Store, period: &Span, wanted: &TagFilter, tagging: &Tagging) -> Result<Self> {
        let mut inherited = Self::default();
        for (group, tags) in tagging.shared_by_members() {
            let keys = tags.iter().filter(|(key, value)| wanted.matches(key, value)).map(|(key, _)| Str::from(*key));
            let hash = inherited.hash(group.scope, group.kind, group.name);
            inherited.keys.insert(hash, Arc::new(keys.collect()));
        }

        let mut of_groups: HashMap<u64, Arc<BTreeSet<Str>>> = HashMap::new();
        for &kind in ResourceKind::ALL.iter().filter(|kind| kind.has_members()) {
            Handle::current().block_on(store.each_snapshot(period, kind, |scope, id, fields| {
                for (key, _) in fields.tag_texts().filter(|(key, value)| wanted.matches(key, value)) {
                    Arc::make_mut(of_groups.entry(inherited.hash(scope, kind, id)).or_default()).insert(key);
                }
            }))?;
        }
        if of_groups.is_empty() {
            return Ok(inherited);
        }
        Handle::current().block_on(store.each_subject(period, |subject| {
            if let (Some(group), Some(id)) = (GroupId::of_member(subject), &subject.resource.id)
                && let Some(keys) = of_groups.get(&inherited.hash(group.scope, group.kind, group.name))
            {
                let hash = inherited.hash(group.scope, subject.resource.kind, id);
                inherited.keys.insert(hash, keys.clone());
            }
        }))?;
        Ok(inherited)
    }

    fn has(&self, resource: &Resource, has_own: impl Fn(&Str) -> bool) -> bool {
        let hash = self.hash(&resource.scope, resource.kind, resource.id.as_deref().unwrap_or_default());
        self.keys.get(&hash).is_some_and(|keys| !keys.iter().all(has_own))
    }

    fn hash(&self, scope: &Scope, kind: ResourceKind, id: &str) -> u64 {
        self.hasher.hash_one((scope, kind, id))
    }
}
