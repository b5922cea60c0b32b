//! Forgets the past that is older than the retention, and knows how far back the rest goes.

use std::fmt;
use std::time::Duration;

use anyhow::Result;
use sqlx::{AssertSqlSafe, Row, SqliteConnection};

use super::history::time;
use super::records::NOW;
use super::{Store, explained};
use crate::kinds::alibaba::instance as ecs;
use crate::model::Time;

/// Pruning reads every record, so it waits until this fraction of the retention has come due.
const PRUNINGS_A_RETENTION: i64 = 100;
/// Each statement is a transaction, and small ones keep the write-ahead log small.
const ROWS_A_STEP: usize = 1000;
const PAGES_A_STEP: usize = 128;

/// The error for a question about a time before this one.
#[derive(Debug)]
pub struct Forgotten(pub Time);

impl fmt::Display for Forgotten {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // Rounded up, so that the time can be given back as it is shown.
        let from = (self.0 + Duration::from_millis(999)).format("%FT%TZ");
        write!(formatter, "the past before {from} is no longer kept; `retention` in the config sets how long it is")
    }
}

impl std::error::Error for Forgotten {}

/// `None` if what is kept goes back to `at`.
pub async fn forgotten(db: &mut SqliteConnection, at: i64) -> Result<Option<Forgotten>> {
    // Format 1 has no such column.
    let kept_from = sqlx::query("SELECT * FROM installation").fetch_one(db).await?.try_get("kept_from").unwrap_or(0);
    Ok((at.max(0) < kept_from).then(|| Forgotten(time(kept_from))))
}

const IS_DUE: &str = "
    SELECT pruned_to <= ?1 - ?2 AND coalesce(
        (SELECT min((SELECT min(at) FROM scans WHERE scope_id = id)) FROM scopes),
        (SELECT min(valid_from) FROM records WHERE scope_id = 0)
    ) <= ?1 IS TRUE FROM installation";

/// Each scope with its oldest scan to keep: the one in force at the cut, or none if nothing speaks of the scope since.
const OLDEST_SCANS: &str = "
    SELECT id, CASE
        WHEN EXISTS (SELECT 1 FROM scans WHERE scope_id = id AND at > ?1)
            OR id IN (SELECT scope_id FROM findings WHERE resolved_at IS NULL)
            OR (provider, account, region) IN (
                SELECT value ->> 'provider', value ->> 'account', value ->> 'region'
                FROM records JOIN contents USING (hash), json_each(body, '$.scopes')
                WHERE scope_id = 0 AND (valid_to IS NULL OR valid_to > ?1))
        THEN coalesce((SELECT max(at) FROM scans WHERE scope_id = id AND at <= ?1), 0)
    END FROM scopes WHERE id > 0";

const UNSCANNED_SCOPES: &str =
    "SELECT id FROM scopes WHERE id > 0 AND NOT EXISTS (SELECT 1 FROM scans WHERE scope_id = id)";

/// What ended before the cut, but for the last snapshot of an instance that an open finding is about or that a clone
/// is declared from. Only ROS has clones, which spares reading the other declarations.
fn ended_records() -> String {
    format!(
        "scope_id IN ({UNSCANNED_SCOPES}) OR valid_to <= ?1 AND NOT (
            series = 'instance'
            AND (key IN (SELECT subject_id FROM findings WHERE resolved_at IS NULL) OR key IN (
                SELECT value ->> 2 FROM records AS claim JOIN contents USING (hash), json_each(body, '$.declaration.fields')
                WHERE scope_id IN (SELECT id FROM scopes WHERE provider = 'alibaba') AND series = 'declaration'
                    AND (valid_to IS NULL OR valid_to > ?1) AND value ->> 0 = '{:?}' AND value ->> 2 IS NOT NULL))
            AND NOT EXISTS (
                SELECT 1 FROM records AS later INDEXED BY records_by_key
                WHERE later.key = records.key AND later.valid_from > records.valid_from
                    AND later.scope_id = records.scope_id AND later.series != 'checked' AND later.series = 'instance'))",
        ecs::SOURCE
    )
}

/// Those that a newer one had replaced by the cut, but for each URL's baseline.
const OLD_SPEC_VERSIONS: &str = "
    id < (SELECT max(id) FROM spec_versions AS other WHERE other.url = spec_versions.url AND stored_at <= ?1)
    AND id != (SELECT coalesce(max(id) FILTER (WHERE accepted), min(id)) FROM spec_versions AS other WHERE other.url = spec_versions.url)";

const UNUSED_CONTENTS: &str = "hash NOT IN (SELECT hash FROM records UNION ALL SELECT hash FROM findings)";

impl Store {
    /// What is left after any one step is sound, and the next pruning finishes one that was cut short.
    pub async fn prune(&self, now: Time, retention: Duration) -> Result<()> {
        let retention = retention.as_millis().try_into().unwrap_or(NOW);
        let cut = now.timestamp_millis().saturating_sub(retention).max(0);
        explained(async {
            let is_due = sqlx::query_scalar(IS_DUE).bind(cut).bind(retention / PRUNINGS_A_RETENTION);
            if is_due.fetch_one(&self.reader).await? {
                // The one writer is held throughout, so that no scan comes to use a content that was found unused.
                forget(&mut *self.writer.acquire().await?, cut).await?;
            }
            Ok(())
        })
        .await
    }

    /// How far back the past goes, if any of it has been forgotten.
    pub async fn forgotten(&self) -> Result<Option<Forgotten>> {
        forgotten(&mut *self.reader.acquire().await?, 0).await
    }
}

async fn forget(db: &mut SqliteConnection, cut: i64) -> Result<()> {
    let begin = "UPDATE installation SET kept_from = max(kept_from, ?)";
    sqlx::query(begin).bind(cut).execute(&mut *db).await?;
    let cut: i64 = sqlx::query_scalar("SELECT kept_from FROM installation").fetch_one(&mut *db).await?;
    // Scans go first, since a record that began after its scope's oldest scan is told as having appeared.
    let oldest: Vec<(i64, Option<i64>)> = sqlx::query_as(OLDEST_SCANS).bind(cut).fetch_all(&mut *db).await?;
    for (scope, at) in oldest {
        let older = sqlx::query("DELETE FROM scans WHERE scope_id = ? AND at < ?");
        older.bind(scope).bind(at.unwrap_or(NOW)).execute(&mut *db).await?;
    }
    delete(db, "findings", "resolved_at <= ?1", cut).await?;
    delete(db, "records", &ended_records(), cut).await?;
    let scopes = format!(
        "DELETE FROM readings WHERE scope_id IN ({UNSCANNED_SCOPES}); DELETE FROM scopes WHERE id IN ({UNSCANNED_SCOPES})"
    );
    sqlx::query(AssertSqlSafe(scopes)).execute(&mut *db).await?;
    delete(db, "spec_versions", OLD_SPEC_VERSIONS, cut).await?;
    delete(db, "contents", UNUSED_CONTENTS, cut).await?;

    let free: i64 = sqlx::query_scalar("PRAGMA freelist_count").fetch_one(&mut *db).await?;
    for _ in (0..free).step_by(PAGES_A_STEP) {
        sqlx::query(AssertSqlSafe(format!("PRAGMA incremental_vacuum({PAGES_A_STEP})"))).execute(&mut *db).await?;
    }
    // The file shrinks only as the log is folded in.
    sqlx::query("UPDATE installation SET pruned_to = ?; PRAGMA wal_checkpoint").bind(cut).execute(db).await?;
    Ok(())
}

/// Oldest first, so that a pruning that is cut short leaves no gap in a resource's past.
async fn delete(db: &mut SqliteConnection, table: &str, condition: &str, cut: i64) -> Result<()> {
    let select = format!("SELECT json_group_array(rowid) FROM {table} WHERE {condition}");
    let rows: String = sqlx::query_scalar(AssertSqlSafe(select)).bind(cut).fetch_one(&mut *db).await?;
    let mut rows: Vec<i64> = serde_json::from_str(&rows)?;
    rows.sort_unstable();
    for step in rows.chunks(ROWS_A_STEP) {
        let delete = format!("DELETE FROM {table} WHERE rowid IN (SELECT value FROM json_each(?))");
        sqlx::query(AssertSqlSafe(delete)).bind(serde_json::to_string(step)?).execute(&mut *db).await?;
    }
    Ok(())
}
