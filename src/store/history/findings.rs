//! The events of findings: opened, revised and resolved.

use anyhow::Result;
use futures::TryStreamExt;
use sqlx::SqliteConnection;

use super::Span;
use crate::model::{Cause, Event, EventKind, Finding};
use crate::store::lookups::stored_causes;
use crate::store::{Body, time};

/// One finding, from when it opened to when it was resolved.
#[derive(sqlx::FromRow)]
struct FindingRow {
    opened_at: i64,
    resolved_at: Option<i64>,
    resolution: Option<String>,
    causes: Option<String>,
    /// The finding as it opened.
    #[sqlx(flatten)]
    body: Body,
}

const FINDINGS: &str = "
    SELECT opened_at, resolved_at, resolution, causes, base, patch
    FROM findings JOIN contents USING (hash)";

/// Two records of one open finding, where the new one took over from the old.
#[derive(sqlx::FromRow)]
struct SuccessionRow {
    at: i64,
    old_base: String,
    old_patch: Option<Vec<u8>>,
    #[sqlx(flatten)]
    new_body: Body,
}

/// `CROSS JOIN` makes SQLite start from the old record.
const SUCCESSIONS: &str = "
    WITH bodies AS NOT MATERIALIZED (SELECT records.rowid AS id, base, patch FROM records JOIN contents USING (hash))
    SELECT new.valid_from AS at, old_body.base AS old_base, old_body.patch AS old_patch, new_body.base, new_body.patch
    FROM records AS old
    CROSS JOIN records AS new INDEXED BY records_by_key
        ON new.key = old.key AND new.valid_from = old.valid_to AND new.series != 'checked' AND new.series = old.series
    CROSS JOIN bodies AS old_body ON old_body.id = old.rowid
    CROSS JOIN bodies AS new_body ON new_body.id = new.rowid
    WHERE old.series != 'checked' AND old.series = 'finding'";

pub(super) async fn openings_and_resolutions(db: &mut SqliteConnection, span: &Span) -> Result<Vec<Event>> {
    let condition = match span.id {
        Some(_) => {
            "(subject_id = ?3 OR subject_id BETWEEN ?3 || ':' AND ?3 || ';')
             AND +opened_at <= ?2 AND coalesce(resolved_at > ?1, TRUE)"
        }
        None => "(opened_at > ?1 AND opened_at <= ?2 OR resolved_at > ?1 AND resolved_at <= ?2)",
    };
    let mut rows = span.query::<FindingRow>(format!("{FINDINGS} WHERE {condition}")).fetch(db);
    let mut events = Vec::new();
    while let Some(row) = rows.try_next().await? {
        if span.includes(row.opened_at) {
            let mut causes = stored_causes(row.causes.as_deref(), row.resolved_at)?;
            causes.retain(|cause| cause.seen_at.is_none_or(|at| at == time(row.opened_at)));
            events.push(Event { causes, ..event(row.opened_at, EventKind::Opened, row.body.parse()?) });
        }
        if let Some(resolved_at) = row.resolved_at.filter(|at| span.includes(*at)) {
            let resolution = row.resolution.and_then(|word| word.parse().ok());
            events.push(Event { resolution, ..event(resolved_at, EventKind::Resolved, row.body.parse()?) });
        }
    }
    Ok(events)
}

pub(super) async fn revisions(db: &mut SqliteConnection, span: &Span) -> Result<Vec<Event>> {
    let condition = match span.id {
        Some(_) => "old.key IN (SELECT finding_id FROM findings WHERE subject_id = ?3)",
        None => "old.scope_id IN (SELECT id FROM scopes)",
    };
    let sql = format!("{SUCCESSIONS} AND {condition} AND old.valid_to > ?1 AND old.valid_to <= ?2");
    let mut rows = span.query::<SuccessionRow>(sql).fetch(&mut *db);
    let mut revised = Vec::new();
    while let Some(row) = rows.try_next().await? {
        let old: Finding = Body { base: row.old_base, patch: row.old_patch }.parse()?;
        let new: Finding = row.new_body.parse()?;
        if is_revised(&old, &new) {
            revised.push((row.at, new));
        }
    }
    drop(rows);
    let mut events = Vec::new();
    for (at, finding) in revised {
        let causes = causes_seen_at(db, &finding, at).await?;
        events.push(Event { causes, ..event(at, EventKind::Revised, finding) });
    }
    Ok(events)
}

async fn causes_seen_at(db: &mut SqliteConnection, finding: &Finding, at: i64) -> Result<Vec<Cause>> {
    let query = "
        SELECT causes
        FROM findings
        WHERE subject_id = ?1 AND finding_id = ?2 AND opened_at <= ?3 AND (resolved_at IS NULL OR resolved_at > ?3)";
    let query = sqlx::query_scalar(query).bind(finding.subject.handle().into_string()).bind(finding.id.as_str());
    let stored: Option<Option<String>> = query.bind(at).fetch_optional(db).await?;
    let mut causes = stored_causes(stored.flatten().as_deref(), None)?;
    causes.retain(|cause| cause.seen_at == Some(time(at)));
    Ok(causes)
}

/// Whether the finding came to be about other fields, or to need another kind of replacement.
fn is_revised(old: &Finding, new: &Finding) -> bool {
    old.replacement != new.replacement || !has_every_field_of(old, new) || !has_every_field_of(new, old)
}

fn has_every_field_of(finding: &Finding, other: &Finding) -> bool {
    other.differences.iter().all(|theirs| finding.differences.iter().any(|ours| ours.field == theirs.field))
}

fn event(at: i64, kind: EventKind, finding: Finding) -> Event {
    let resource = finding.subject.resource.clone();
    Event { finding: Some(finding), ..Event::new(time(at), kind, resource) }
}
