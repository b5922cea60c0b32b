//! The past, as events: snapshots against the ones before them, and the lives of findings.

mod findings;
mod snapshots;

use std::collections::BTreeSet;

use anyhow::Result;
use futures::TryStreamExt;
use sqlx::SqliteConnection;

use super::errors::explained;
use super::records::KeyedBody;
use super::retention::forgotten;
use super::{Store, time};
use crate::model::{Event, EventKind, Time};

/// Which events are asked for.
#[derive(Clone, Copy)]
enum Selection<'a> {
    /// All those of the resource with this id, and of its versions.
    Resource(&'a str),
    /// Those of any resource, later than `after` and no later than `until`.
    Period { after: i64, until: i64 },
}

impl Selection<'_> {
    fn includes(self, at: i64) -> bool {
        match self {
            Self::Resource(_) => 0 < at,
            Self::Period { after, until } => after < at && at <= until,
        }
    }
}

#[derive(sqlx::FromRow)]
struct ScanTimes {
    first: Option<i64>,
    last: Option<i64>,
}

impl Store {
    /// The instances that have had this `Name` tag, gone ones too.
    pub async fn once_named(&self, name: &str) -> Result<Vec<String>> {
        let query = "
            SELECT key, base, patch
            FROM records JOIN contents USING (hash)
            WHERE series = 'instance' AND valid_to IS NOT NULL";
        // A tag is stored as `[field, key, value]`.
        let end_of_tag = format!("\"Name\",{}]", serde_json::to_string(name)?);
        let mut ids = BTreeSet::new();
        let mut rows = sqlx::query_as::<_, KeyedBody>(query).fetch(&self.reader);
        while let Some(KeyedBody { key, body }) = rows.try_next().await? {
            if body.text()?.contains(&end_of_tag) {
                ids.insert(key);
            }
        }
        Ok(Vec::from_iter(ids))
    }

    /// One resource's events, oldest first. A launch template's include its versions'.
    pub async fn history(&self, id: &str) -> Result<Vec<Event>> {
        explained(async { events(&mut *self.reader.begin().await?, Selection::Resource(id)).await }).await
    }

    /// What happened after `from` and up to `to`, oldest first. The outer error is the database's. The inner one tells
    /// the user why these times have no answer.
    pub async fn changes(&self, from: Time, to: Time) -> Result<Result<Vec<Event>, String>> {
        let mut db = self.reader.begin().await?;
        if let Some(reason) = why_unanswerable(&mut db, from, to).await? {
            return Ok(Err(reason));
        }
        let period = Selection::Period { after: from.timestamp_millis(), until: to.timestamp_millis() };
        let mut events = explained(events(&mut db, period)).await?;
        events.retain(|event| event.event != EventKind::FirstSeen);
        Ok(Ok(events))
    }
}

async fn why_unanswerable(db: &mut SqliteConnection, from: Time, to: Time) -> Result<Option<String>> {
    if let Some(forgotten) = forgotten(db, from.timestamp_millis()).await? {
        return Ok(Some(forgotten.to_string()));
    }
    if from > to {
        return Ok(Some("the span's start must be before its end, which is now unless it is given".into()));
    }
    let scans: ScanTimes = sqlx::query_as("SELECT min(at) AS first, max(at) AS last FROM scans").fetch_one(db).await?;
    let (Some(first), Some(last)) = (scans.first.map(time), scans.last.map(time)) else {
        return Ok(Some("no scan is stored yet".into()));
    };
    if from >= last || to < first {
        let first = first.format("%FT%TZ");
        let last = last.format("%FT%TZ");
        return Ok(Some(format!("no scan ended between those times; those stored are from {first} to {last}")));
    }
    Ok(None)
}

async fn events(db: &mut SqliteConnection, selection: Selection<'_>) -> Result<Vec<Event>> {
    let mut events = snapshots::events(db, selection).await?;
    events.extend(findings::openings_and_resolutions(db, selection).await?);
    events.extend(findings::revisions(db, selection).await?);
    events.retain(|event| selection.includes(event.at.timestamp_millis()));
    events.sort_by(|a, b| (a.at, &a.resource.id, a.event).cmp(&(b.at, &b.resource.id, b.event)));
    Ok(events)
}
