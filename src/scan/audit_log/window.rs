//! How far back to look for the call behind a sighting: to when the resource was last seen without it.

use anyhow::Result;
use chrono::Duration;

use super::sightings::Sighting;
use crate::clouds::audit::Happened;
use crate::model::{
    Entry, Fields, Purpose, Resource, ResourceKind, Scope, Status, Subject, Time, Value, split_version_id, within,
};
use crate::store::{Held, Store};

/// What is stored at a time less this is what the scan before left.
const JUST_BEFORE: Duration = Duration::milliseconds(1);
/// How far back an audit log goes.
const LOG_LENGTH: Duration = Duration::days(90);
/// How many of a resource's snapshots are read to find where a value began.
const MOST_SNAPSHOTS: usize = 50;

pub struct Window {
    /// `None` if no scan saw the resource before.
    pub from: Option<Time>,
    /// A scan that began at `from` saw the old value, so the change is known to lie between two scans.
    pub is_exact: bool,
    /// The resource as the sighting's scan saw it, and as it was at `from`.
    pub after: Fields,
    pub before: Fields,
}

/// The stored past of one resource.
struct Past<'a> {
    store: &'a Store,
    scope: &'a Scope,
    kind: ResourceKind,
    id: &'a str,
}

impl Window {
    /// `None` if the log cannot hold a call that is behind it.
    pub async fn of(sighting: &Sighting<'_>, store: &Store) -> Result<Option<Self>> {
        let Some(past) = Past::of(&sighting.subject.resource, store) else { return Ok(None) };
        let after = past.at(sighting.seen_at).await?.map(|held| held.content).unwrap_or_default();
        let whole_log = Self { from: None, is_exact: false, after, before: Fields::default() };
        if matches!(sighting.what, Happened::Created) {
            let created_at = past.kind.in_cloud(past.scope.provider).and_then(|kind| kind.created_at(&whole_log.after));
            let is_too_old = created_at.is_some_and(|at| at < sighting.seen_at - LOG_LENGTH);
            return Ok(if is_too_old { None } else { Some(whole_log) });
        }

        let last_seen_at = last_in_sight(sighting.subject, sighting.field(), sighting.seen_at, store).await?;
        let Some(before) = past.at(last_seen_at).await? else { return Ok(Some(whole_log)) };
        let Some(field) = sighting.field() else {
            // A removal can take several scans to show, and a name can be used again.
            let first_seen_at = past.start_of(before.from, |_| true).await?;
            let from = Some(past.scan_start(first_seen_at).await?);
            return Ok(Some(Self { from, before: before.content, ..whole_log }));
        };
        if !has_changed(field, &before.content, &whole_log.after) {
            // It is what is expected that has moved.
            return Ok(None);
        }
        // A snapshot can repeat an attribute that its scan did not read. The first that has the value read it, or
        // had it proved up to a somewhat earlier time.
        if let Some(old) = entry(&before.content, field).filter(|old| is_attribute(old)) {
            let first_read_at = past.start_of(before.from, |fields| entry(fields, field) == Some(old)).await?;
            let scan = store.scan_at(past.scope, first_read_at).await?;
            let from = Some(scan.map_or(first_read_at, |scan| scan.attributes_as_of.unwrap_or(scan.started_at)));
            return Ok(Some(Self { from, before: before.content, ..whole_log }));
        }
        let from = Some(past.scan_start(last_seen_at).await?);
        Ok(Some(Self { from, is_exact: true, before: before.content, ..whole_log }))
    }
}

/// The last moment before `seen_at` at which the report did not say that the field, or the resource, was out of sight.
async fn last_in_sight(subject: &Subject, field: Option<&str>, seen_at: Time, store: &Store) -> Result<Time> {
    let mut at = seen_at - JUST_BEFORE;
    while let Some(checked) = store.checked_at(subject, at).await? {
        let unverified = &checked.content.unverified;
        let is_unverified = field.is_some_and(|field| unverified.iter().any(|one| within(field, &one.field)));
        if checked.content.status != Status::Unknown && !is_unverified {
            break;
        }
        at = checked.from - JUST_BEFORE;
    }
    Ok(at)
}

fn entry<'a>(fields: &'a Fields, name: &str) -> Option<&'a Entry> {
    fields.entries().iter().map(|entry| &**entry).find(|entry| entry.path.to_string() == name)
}

fn is_attribute(entry: &Entry) -> bool {
    entry.path.field.seen.call().is_some_and(|call| call.purpose == Purpose::Attribute)
}

fn has_changed(field: &str, before: &Fields, after: &Fields) -> bool {
    match (entry(before, field), entry(after, field)) {
        (Some(old), Some(new)) => old.value != new.value,
        // A field that takes a call of its own is read only once something expects a value of it.
        (None, Some(new)) => {
            new.value != Value::None && !new.path.field.seen.call().is_some_and(|call| call.is_per_resource())
        }
        (Some(_), None) => true,
        // It is worked out from other fields, or is in a template's latest version.
        (None, None) => before != after,
    }
}

impl<'a> Past<'a> {
    /// A version never changes, so its past is its template's.
    fn of(resource: &'a Resource, store: &'a Store) -> Option<Self> {
        let own = Self { store, scope: &resource.scope, kind: resource.kind, id: resource.id.as_deref()? };
        if resource.kind != ResourceKind::Version {
            return Some(own);
        }
        let (template, _) = split_version_id(own.id)?;
        Some(Self { kind: ResourceKind::Template, id: template, ..own })
    }

    async fn at(&self, at: Time) -> Result<Option<Held<Fields>>> {
        let last = self.store.snapshot_at(self.scope, self.kind, self.id, at).await?;
        Ok(last.filter(|held| !held.had_ended_by(at)))
    }

    /// Goes back from `start` through the snapshots that are alike, and returns when the first of them began.
    async fn start_of(&self, mut start: Time, is_alike: impl Fn(&Fields) -> bool) -> Result<Time> {
        for _ in 0..MOST_SNAPSHOTS {
            match self.at(start - JUST_BEFORE).await? {
                Some(earlier) if is_alike(&earlier.content) => start = earlier.from,
                _ => break,
            }
        }
        Ok(start)
    }

    /// When the last scan up to `at` began. `at` itself, if that scan has been forgotten.
    async fn scan_start(&self, at: Time) -> Result<Time> {
        Ok(self.store.scan_at(self.scope, at).await?.map_or(at, |scan| scan.started_at))
    }
}
