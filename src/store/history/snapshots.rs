//! The events of resources: each snapshot against the one before it.

use std::collections::HashSet;

use anyhow::Result;
use rayon::prelude::*;
use sqlx::SqliteConnection;

use super::Selection;
use crate::model::{Event, EventKind, FieldChange, Fields, Resource, ResourceKind};
use crate::store::scopes::{self, StoredScope};
use crate::store::{Body, time};

/// Sorts by resource, and then by time.
#[derive(sqlx::FromRow, PartialEq, Eq, PartialOrd, Ord)]
struct SnapshotRow {
    scope_id: i64,
    series: String,
    key: String,
    valid_from: i64,
    valid_to: Option<i64>,
    #[sqlx(flatten)]
    body: Body,
}

/// The first scan of a scope with a new normaliser. Its snapshots differ from the older ones in form, so those
/// differences are no changes.
#[derive(sqlx::FromRow, PartialEq, Eq, Hash)]
struct Upgrade {
    scope_id: i64,
    at: i64,
}

/// A version's id is its template's, a colon and a number. `;` is the character after the colon.
const OF_RESOURCE: &str = "
    SELECT scope_id, series, key, valid_from, valid_to, base, patch
    FROM records JOIN contents USING (hash)
    WHERE series != 'checked' AND key BETWEEN ?1 AND ?1 || ';'";

/// The snapshots that ended in the period, or began in it after their scope's oldest scan. `?3` lists the kinds.
const OF_PERIOD: &str = "
    SELECT scope_id, series, key, valid_from, valid_to, base, patch
    FROM records JOIN contents USING (hash)
    WHERE scope_id IN (SELECT id FROM scopes)
        AND series IN (SELECT value FROM json_each(?3))
        AND (
            valid_to BETWEEN ?1 + 1 AND ?2
            OR valid_from BETWEEN max(?1, (SELECT min(at) FROM scans WHERE scans.scope_id = records.scope_id)) + 1
                AND ?2
        )";

const UPGRADES: &str = "SELECT scope_id, min(at) AS at FROM scans GROUP BY scope_id, normaliser";

pub(super) async fn events(db: &mut SqliteConnection, selection: Selection<'_>) -> Result<Vec<Event>> {
    let scopes = scopes::all(db).await?;
    let mut rows = select(db, selection).await?;
    rows.sort_unstable();
    let mut upgrades = HashSet::new();
    if rows.iter().any(|row| row.valid_to.is_some()) {
        upgrades.extend(sqlx::query_as::<_, Upgrade>(UPGRADES).fetch_all(db).await?);
    }
    let by_resource: Vec<Vec<Event>> = rows
        .par_chunk_by(|a, b| a.scope_id == b.scope_id && a.series == b.series && a.key == b.key)
        .map(|rows| match scopes.get(&rows[0].scope_id) {
            Some(scope) => events_of_resource(rows, scope, &upgrades),
            None => Ok(Vec::new()),
        })
        .collect::<Result<_>>()?;
    Ok(by_resource.into_iter().flatten().collect())
}

async fn select(db: &mut SqliteConnection, selection: Selection<'_>) -> Result<Vec<SnapshotRow>> {
    match selection {
        Selection::Resource(id) => {
            let mut rows: Vec<SnapshotRow> = sqlx::query_as(OF_RESOURCE).bind(id).fetch_all(db).await?;
            rows.retain(|row| row.key.strip_prefix(id).is_some_and(|rest| rest.is_empty() || rest.starts_with(':')));
            Ok(rows)
        }
        Selection::Period { after, until } => {
            let kinds = serde_json::to_string(ResourceKind::ALL)?;
            Ok(sqlx::query_as(OF_PERIOD).bind(after).bind(until).bind(kinds).fetch_all(db).await?)
        }
    }
}

/// `rows` are one resource's, oldest first.
fn events_of_resource(rows: &[SnapshotRow], stored: &StoredScope, upgrades: &HashSet<Upgrade>) -> Result<Vec<Event>> {
    // Other series can use a resource's id as a key too.
    let Ok(kind) = rows[0].series.parse() else { return Ok(Vec::new()) };
    let mut events = Vec::new();
    let mut previous: Option<Fields> = None;
    for (index, row) in rows.iter().enumerate() {
        let fields: Fields = row.body.parse()?;
        let name = fields.name().map(Into::into);
        let resource = Resource { kind, id: Some(row.key.as_str().into()), scope: stored.scope.clone(), name };
        let event = |at, kind| Event::new(time(at), kind, resource.clone());

        if let Some(previous) = previous.take() {
            if !upgrades.contains(&Upgrade { scope_id: row.scope_id, at: row.valid_from }) {
                let changes = FieldChange::between(&previous, &fields);
                if !changes.is_empty() {
                    events.push(Event { changes, ..event(row.valid_from, EventKind::Changed) });
                }
            }
        } else if row.valid_from > stored.oldest_scan {
            events.push(event(row.valid_from, EventKind::Appeared));
        } else if row.valid_to.is_none_or(|end| end > stored.oldest_scan) {
            // How the resource began may have been forgotten. What is known is that the oldest scan saw it.
            events.push(event(stored.oldest_scan, EventKind::FirstSeen));
        }

        let Some(end) = row.valid_to else { continue };
        if rows.get(index + 1).is_some_and(|next| next.valid_from == end) {
            previous = Some(fields);
        } else {
            events.push(event(end, EventKind::Gone));
        }
    }
    Ok(events)
}
