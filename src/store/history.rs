//! The past, as events: snapshots against the ones before them, and the lives of findings.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use rayon::prelude::*;
use sqlx::{QueryBuilder, SqliteConnection};

use super::records::NOW;
use super::retention::forgotten;
use super::{Store, explained};
use crate::model::{Event, EventKind, FieldChange, Fields, Finding, Resource, ResourceKind, Scope, Time};

/// Scope id, series, key, valid from, valid to, and body.
type Range = (i64, String, String, i64, Option<i64>, String);

pub fn time(millis: i64) -> Time {
    Time::from_timestamp_millis(millis).unwrap_or_default()
}

/// Each scope by its id, with the time of its oldest scan.
pub async fn scopes(db: &mut SqliteConnection) -> Result<HashMap<i64, (Scope, i64)>> {
    let query = "SELECT id, provider, account, region, coalesce((SELECT min(at) FROM scans WHERE scope_id = id), 0) FROM scopes WHERE id > 0";
    let rows: Vec<(i64, String, String, String, i64)> = sqlx::query_as(query).fetch_all(db).await?;
    let scope = |(id, provider, account, region, first): (i64, String, String, String, i64)| {
        let provider = provider.parse().map_err(anyhow::Error::msg)?;
        Ok((id, (Scope { provider, account: account.into(), region: region.into() }, first)))
    };
    rows.into_iter().map(scope).collect()
}

impl Store {
    /// The instances that have had this `Name` tag, gone ones too.
    pub async fn once_named(&self, name: &str) -> Result<Vec<String>> {
        let query = "SELECT DISTINCT key FROM records JOIN contents USING (hash) WHERE series = 'instance' AND valid_to IS NOT NULL AND instr(body, ?)";
        Ok(sqlx::query_scalar(query)
            .bind(format!("\"Name\",{}]", serde_json::to_string(name)?))
            .fetch_all(&self.reader)
            .await?)
    }

    /// One resource's events, oldest first. A launch template's include its versions'.
    pub async fn history(&self, id: &str) -> Result<Vec<Event>> {
        explained(async { events(&mut *self.reader.begin().await?, Some(id), 0, NOW).await }).await
    }

    /// What happened after `from` and up to `to`, oldest first; or why nothing can be said of that span.
    pub async fn changes(&self, from: Time, to: Time) -> Result<Result<Vec<Event>, String>> {
        let mut db = self.reader.begin().await?;
        if let Some(forgotten) = forgotten(&mut db, from.timestamp_millis()).await? {
            return Ok(Err(forgotten.to_string()));
        }
        let (first, last): (Option<i64>, Option<i64>) =
            sqlx::query_as("SELECT min(at), max(at) FROM scans").fetch_one(&mut *db).await?;
        match first.map(time).zip(last.map(time)) {
            _ if from > to => {
                return Ok(Err("the span's start must be before its end, which is now unless it is given".into()));
            }
            None => return Ok(Err("no scan is stored yet".into())),
            Some((first, last)) if from >= last || to < first => {
                return Ok(Err(format!(
                    "no scan ended between those times; those stored are from {} to {}",
                    first.format("%FT%TZ"),
                    last.format("%FT%TZ")
                )));
            }
            Some(_) => {}
        }
        let mut events = explained(events(&mut db, None, from.timestamp_millis(), to.timestamp_millis())).await?;
        events.retain(|event| event.event != EventKind::FirstSeen);
        Ok(Ok(events))
    }
}

async fn events(db: &mut SqliteConnection, id: Option<&str>, from: i64, to: i64) -> Result<Vec<Event>> {
    let scopes = scopes(db).await?;
    let mut events = snapshot_events(db, &scopes, id, from, to).await?;
    events.extend(finding_events(db, id, from, to).await?);
    events.extend(revisions(db, id, from, to).await?);
    events.retain(|event| (from + 1..=to).contains(&event.at.timestamp_millis()));
    events.sort_by(|a, b| (a.at, &a.resource.id, a.event).cmp(&(b.at, &b.resource.id, b.event)));
    Ok(events)
}

async fn snapshot_events(
    db: &mut SqliteConnection,
    scopes: &HashMap<i64, (Scope, i64)>,
    id: Option<&str>,
    from: i64,
    to: i64,
) -> Result<Vec<Event>> {
    let columns =
        "SELECT scope_id, series, key, valid_from, valid_to, body FROM records JOIN contents USING (hash) WHERE ";
    let mut query = QueryBuilder::new(columns);
    match id {
        Some(id) => {
            query.push("series != 'checked' AND key BETWEEN ").push_bind(id).push(" AND ").push_bind(format!("{id};"))
        }
        None => {
            let kinds = serde_json::to_string(ResourceKind::ALL)?;
            query
                .push("scope_id IN (SELECT id FROM scopes) AND series IN (SELECT value FROM json_each(")
                .push_bind(kinds);
            query.push(")) AND (valid_to BETWEEN ").push_bind(from + 1).push(" AND ").push_bind(to);
            query
                .push(" OR valid_from BETWEEN max(")
                .push_bind(from)
                .push(", (SELECT min(at) FROM scans WHERE scans.scope_id = records.scope_id)) + 1 AND ")
                .push_bind(to)
                .push(")")
        }
    };
    let mut ranges: Vec<Range> = query.build_query_as().fetch_all(&mut *db).await?;
    ranges.retain(|(_, _, key, ..)| {
        id.is_none_or(|id| key.strip_prefix(id).is_some_and(|rest| rest.is_empty() || rest.starts_with(':')))
    });
    ranges.sort_unstable();
    let upgrades = "SELECT scope_id, min(at) FROM scans GROUP BY scope_id, normaliser";
    let mut renormalised = HashSet::<(i64, i64)>::new();
    if ranges.iter().any(|range| range.4.is_some()) {
        renormalised.extend(sqlx::query_as::<_, (i64, i64)>(upgrades).fetch_all(db).await?);
    }
    let of_resource = |ranges: &[Range]| {
        let (scope_id, series, key, ..) = &ranges[0];
        let (Some((scope, first)), Ok(kind)) = (scopes.get(scope_id), series.parse()) else { return Ok(Vec::new()) };
        let (mut events, mut before) = (Vec::new(), None::<Fields>);
        for (at, (.., start, end, body)) in ranges.iter().enumerate() {
            let fields: Fields = serde_json::from_str(body)?;
            let resource =
                Resource { kind, id: Some(key.into()), scope: scope.clone(), name: fields.name().map(Into::into) };
            let event = |at, happening| Event::new(time(at), happening, resource.clone());
            match before.take() {
                Some(_) if renormalised.contains(&(*scope_id, *start)) => {}
                Some(before) => {
                    let changes = FieldChange::between(&before, &fields);
                    events
                        .extend((!changes.is_empty()).then(|| Event { changes, ..event(*start, EventKind::Changed) }));
                }
                None if start > first => events.push(event(*start, EventKind::Appeared)),
                // How it began may have been forgotten, so all that is told is that the oldest scan saw it.
                None if end.is_none_or(|end| end > *first) => events.push(event(*first, EventKind::FirstSeen)),
                None => {}
            }
            match end {
                Some(end) if ranges.get(at + 1).is_some_and(|next| next.3 == *end) => before = Some(fields),
                Some(end) => events.push(event(*end, EventKind::Gone)),
                None => {}
            }
        }
        Ok(events)
    };
    let resources = ranges.par_chunk_by(|a, b| (a.0, &a.1, &a.2) == (b.0, &b.1, &b.2));
    Ok(resources.map(of_resource).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

async fn finding_events(db: &mut SqliteConnection, id: Option<&str>, from: i64, to: i64) -> Result<Vec<Event>> {
    let mut query = QueryBuilder::new(
        "SELECT opened_at, resolved_at, resolution, causes, body FROM findings JOIN contents USING (hash) WHERE ",
    );
    match id {
        Some(id) => query
            .push("subject_id = ")
            .push_bind(id)
            .push(" OR subject_id BETWEEN ")
            .push_bind(format!("{id}:"))
            .push(" AND ")
            .push_bind(format!("{id};")),
        None => {
            query.push("opened_at BETWEEN ").push_bind(from + 1).push(" AND ").push_bind(to);
            query.push(" OR resolved_at BETWEEN ").push_bind(from + 1).push(" AND ").push_bind(to)
        }
    };
    type Row = (i64, Option<i64>, Option<String>, Option<String>, String);
    let mut events = Vec::new();
    for (opened, resolved, resolution, causes, body) in query.build_query_as::<Row>().fetch_all(db).await? {
        let finding: Finding = serde_json::from_str(&body)?;
        let event = |at, happening| Event {
            finding: Some(finding.clone()),
            ..Event::new(time(at), happening, finding.subject.resource.clone())
        };
        let causes = causes.map(|causes| serde_json::from_str(&causes)).transpose()?.unwrap_or_default();
        events.push(Event { causes, ..event(opened, EventKind::Opened) });
        let resolution = resolution.and_then(|word| word.parse().ok());
        events.extend(resolved.map(|at| Event { resolution, ..event(at, EventKind::Resolved) }));
    }
    Ok(events)
}

/// Each time that an open finding came to be about other fields, or to need another kind of replacement.
async fn revisions(db: &mut SqliteConnection, id: Option<&str>, from: i64, to: i64) -> Result<Vec<Event>> {
    let mut query = QueryBuilder::new(
"SELECT new.valid_from, was.body, now.body FROM records AS old
         CROSS JOIN records AS new INDEXED BY records_by_key
             ON new.key = old.key AND new.valid_from = old.valid_to AND new.series != 'checked' AND new.series = old.series
         JOIN contents AS was ON was.hash = old.hash JOIN contents AS now ON now.hash = new.hash
         WHERE old.series != 'checked' AND old.series = 'finding' AND ");
    match id {
        Some(id) => {
            query.push("old.key IN (SELECT finding_id FROM findings WHERE subject_id = ").push_bind(id).push(")")
        }
        None => query
            .push("old.scope_id IN (SELECT id FROM scopes) AND old.valid_to BETWEEN ")
            .push_bind(from + 1)
            .push(" AND ")
            .push_bind(to),
    };
    let mut events = Vec::new();
    for (at, old, new) in query.build_query_as::<(i64, String, String)>().fetch_all(db).await? {
        let (old, new): (Finding, Finding) = (serde_json::from_str(&old)?, serde_json::from_str(&new)?);
        if (old.replacement, &old.message) != (new.replacement, &new.message) {
            events.push(Event {
                finding: Some(new.clone()),
                ..Event::new(time(at), EventKind::Revised, new.subject.resource)
            });
        }
    }
    Ok(events)
}
