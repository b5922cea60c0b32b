//! The events of resources: each snapshot against the one before it.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use rayon::prelude::*;
use sqlx::SqliteConnection;

use super::{OF_RESOURCE, Span};
use crate::model::{Event, EventKind, FieldChange, Fields, Resource, ResourceKind, Str};
use crate::store::scopes::{self, StoredScope};
use crate::store::{Body, time};

/// How many steps' snapshots are in memory at once.
const STEPS_AT_ONCE: usize = 32;

#[derive(sqlx::FromRow)]
struct RecordRow {
    id: i64,
    scope_id: i64,
    series: String,
    key: String,
    valid_from: i64,
    valid_to: Option<i64>,
}

#[derive(sqlx::FromRow)]
struct BodyRow {
    id: i64,
    #[sqlx(flatten)]
    body: Body,
}

/// One resource at the end of one scan.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Moment {
    scope_id: i64,
    kind: ResourceKind,
    key: Str,
    at: i64,
}

/// The record that ended at a moment, and the one that began.
#[derive(Default)]
struct Step {
    old: Option<RecordSpan>,
    new: Option<RecordSpan>,
}

#[derive(Clone, Copy)]
struct RecordSpan {
    id: i64,
    valid_to: Option<i64>,
}

/// The first scan of each scope with each normaliser. Its snapshots differ from the older ones in form, so those
/// differences are no changes.
pub(super) struct Upgrades {
    scopes_and_times: HashSet<(i64, i64)>,
}

const RECORDS: &str = "SELECT rowid AS id, scope_id, series, key, valid_from, valid_to FROM records";
/// `?4` lists the kinds.
const OF_A_KIND: &str = "series IN (SELECT value FROM json_each(?4))";

const BODIES: &str = "
    SELECT records.rowid AS id, base, patch
    FROM records JOIN contents USING (hash)
    WHERE records.rowid IN (SELECT value FROM json_each(?))";

impl Upgrades {
    pub async fn read(db: &mut SqliteConnection) -> Result<Self> {
        let query = "SELECT scope_id, min(at) FROM scans GROUP BY scope_id, normaliser";
        Ok(Self { scopes_and_times: sqlx::query_as(query).fetch_all(db).await?.into_iter().collect() })
    }
}

pub(super) async fn events(db: &mut SqliteConnection, span: &Span, upgrades: &Upgrades) -> Result<Vec<Event>> {
    let scopes = scopes::all(db).await?;
    let mut outlines = Vec::new();
    for (moment, step) in steps(db, span).await? {
        if let Some(scope) = scopes.get(&moment.scope_id)
            && let Some(kind) = step.event_kind(&moment, scope, upgrades)
            && (kind != EventKind::FirstSeen || span.id.is_some())
        {
            let at = if kind == EventKind::FirstSeen { scope.oldest_scan } else { moment.at };
            let resource = Resource { kind: moment.kind, id: Some(moment.key), scope: scope.scope.clone(), name: None };
            outlines.push((Event::new(time(at), kind, resource), step));
        }
    }
    let mut events = Vec::new();
    let mut outlines = outlines.into_iter();
    while !outlines.as_slice().is_empty() {
        let chunk = Vec::from_iter(outlines.by_ref().take(STEPS_AT_ONCE));
        let records = chunk.iter().flat_map(|(_, step)| [step.old, step.new]).flatten();
        let ids = Vec::from_iter(records.map(|record| record.id));
        let snapshots = snapshots(db, &ids).await?;
        events.par_extend(chunk.into_par_iter().filter_map(|(event, step)| step.fill_in(event, &snapshots)));
    }
    Ok(events)
}

async fn steps(db: &mut SqliteConnection, span: &Span) -> Result<BTreeMap<Moment, Step>> {
    let sql = match span.id {
        Some(_) => format!(
            "{RECORDS} WHERE {OF_RESOURCE} AND {OF_A_KIND} AND +valid_from <= ?2 AND coalesce(valid_to > ?1, TRUE)"
        ),
        None => format!(
            "{RECORDS} WHERE series != 'checked' AND valid_from > ?1 AND valid_from <= ?2 AND +{OF_A_KIND}
             UNION ALL
             {RECORDS} WHERE scope_id IN (SELECT id FROM scopes) AND {OF_A_KIND} AND valid_to > ?1 AND valid_to <= ?2"
        ),
    };
    let rows: Vec<RecordRow> = span.query(sql).bind(serde_json::to_string(ResourceKind::ALL)?).fetch_all(db).await?;
    let mut steps: BTreeMap<Moment, Step> = BTreeMap::new();
    for row in rows {
        let kind = row.series.parse().map_err(anyhow::Error::msg)?;
        let moment = |at| Moment { scope_id: row.scope_id, kind, key: row.key.as_str().into(), at };
        let record = Some(RecordSpan { id: row.id, valid_to: row.valid_to });
        if span.includes(row.valid_from) {
            steps.entry(moment(row.valid_from)).or_default().new = record;
        }
        if let Some(end) = row.valid_to.filter(|end| span.includes(*end)) {
            steps.entry(moment(end)).or_default().old = record;
        }
    }
    Ok(steps)
}

async fn snapshots(db: &mut SqliteConnection, ids: &[i64]) -> Result<HashMap<i64, Fields>> {
    let rows: Vec<BodyRow> = sqlx::query_as(BODIES).bind(serde_json::to_string(ids)?).fetch_all(db).await?;
    rows.into_par_iter().map(|row| Ok((row.id, row.body.parse()?))).collect()
}

impl Step {
    fn event_kind(&self, moment: &Moment, scope: &StoredScope, upgrades: &Upgrades) -> Option<EventKind> {
        match (self.old, self.new) {
            (_, None) => Some(EventKind::Gone),
            (Some(_), Some(_)) if upgrades.scopes_and_times.contains(&(moment.scope_id, moment.at)) => None,
            (Some(_), Some(_)) => Some(EventKind::Changed),
            (None, Some(_)) if moment.at > scope.oldest_scan => Some(EventKind::Appeared),
            // How the resource began may have been forgotten. What is known is that the oldest scan saw it.
            (None, Some(new)) if new.valid_to.is_none_or(|end| end > scope.oldest_scan) => Some(EventKind::FirstSeen),
            (None, Some(_)) => None,
        }
    }

    /// `None` for a new snapshot in which no field that both had read is another.
    fn fill_in(&self, mut event: Event, snapshots: &HashMap<i64, Fields>) -> Option<Event> {
        let old = self.old.and_then(|record| snapshots.get(&record.id));
        let new = self.new.and_then(|record| snapshots.get(&record.id));
        if let (Some(old), Some(new)) = (old, new) {
            event.changes = FieldChange::between(old, new);
            if event.changes.is_empty() {
                return None;
            }
        }
        event.resource.name = new.or(old).and_then(Fields::name).map(Into::into);
        event.tags = old.into_iter().chain(new).flat_map(Fields::tags).cloned().collect();
        Some(event)
    }
}
