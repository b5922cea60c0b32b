//! The events of findings: opened, revised and resolved.

use anyhow::Result;
use sqlx::{AssertSqlSafe, SqliteConnection};

use super::Selection;
use crate::model::{Event, EventKind, Finding};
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

pub(super) async fn openings_and_resolutions(
    db: &mut SqliteConnection,
    selection: Selection<'_>,
) -> Result<Vec<Event>> {
    let with = |condition| sqlx::query_as::<_, FindingRow>(AssertSqlSafe(format!("{FINDINGS} WHERE {condition}")));
    let query = match selection {
        Selection::Resource(id) => with("subject_id = ?1 OR subject_id BETWEEN ?1 || ':' AND ?1 || ';'").bind(id),
        Selection::Period { after, until } => {
            with("opened_at BETWEEN ?1 + 1 AND ?2 OR resolved_at BETWEEN ?1 + 1 AND ?2").bind(after).bind(until)
        }
    };
    let mut events = Vec::new();
    for row in query.fetch_all(db).await? {
        let finding: Finding = row.body.parse()?;
        let causes = match &row.causes {
            Some(causes) => serde_json::from_str(causes)?,
            None => Vec::new(),
        };
        events.push(Event { causes, ..event(row.opened_at, EventKind::Opened, finding.clone()) });
        if let Some(resolved_at) = row.resolved_at {
            let resolution = row.resolution.and_then(|word| word.parse().ok());
            events.push(Event { resolution, ..event(resolved_at, EventKind::Resolved, finding) });
        }
    }
    Ok(events)
}

pub(super) async fn revisions(db: &mut SqliteConnection, selection: Selection<'_>) -> Result<Vec<Event>> {
    let with = |condition| sqlx::query_as::<_, SuccessionRow>(AssertSqlSafe(format!("{SUCCESSIONS} AND {condition}")));
    let query = match selection {
        Selection::Resource(id) => with("old.key IN (SELECT finding_id FROM findings WHERE subject_id = ?)").bind(id),
        Selection::Period { after, until } => {
            with("old.scope_id IN (SELECT id FROM scopes) AND old.valid_to BETWEEN ? + 1 AND ?").bind(after).bind(until)
        }
    };
    let mut events = Vec::new();
    for row in query.fetch_all(db).await? {
        let old: Finding = Body { base: row.old_base, patch: row.old_patch }.parse()?;
        let new: Finding = row.new_body.parse()?;
        if is_revised(&old, &new) {
            events.push(event(row.at, EventKind::Revised, new));
        }
    }
    Ok(events)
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
