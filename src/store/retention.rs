//! Forgets the past that is older than the retention, and knows how far back the rest goes.
//!
//! The cutoff is the oldest time that questions can still be asked about. It is `?1` in each query.

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use anyhow::Result;
use futures::TryStreamExt;
use sqlx::{AssertSqlSafe, Row, SqliteConnection};

use super::steps::{delete_rows, delete_scans, empty_log, one_step, release_free_pages};
use super::{Body, NOW, Store, time};
use crate::compare::Claim;
use crate::model::{FieldId, NAMES_CLONE_SOURCE, Overview, Scope, Str, Time};

/// Pruning reads every record, so it runs no more often than this within one retention period.
const PRUNINGS_PER_RETENTION: i64 = 100;

/// The error for a question about a time that is no longer kept.
#[derive(Debug)]
pub struct Forgotten {
    kept_from: Time,
}

impl fmt::Display for Forgotten {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // Rounded up, so that the time can be given back as it is shown.
        let from = (self.kept_from + Duration::from_millis(999)).format("%FT%TZ");
        write!(
            formatter,
            "the past before {from} is no longer kept; `retention` and `max_db_size` in the config set how much is"
        )
    }
}

impl std::error::Error for Forgotten {}

/// `None` if what is kept goes back to `at`.
pub async fn forgotten(db: &mut SqliteConnection, at: i64) -> Result<Option<Forgotten>> {
    let installation = sqlx::query("SELECT * FROM installation").fetch_one(db).await?;
    // Format 1 has no such column.
    let kept_from = installation.try_get("kept_from").unwrap_or(0);
    Ok((at.max(0) < kept_from).then(|| Forgotten { kept_from: time(kept_from) }))
}

/// Whether the last pruning was cut short; or the cutoff has moved on by `?2` since, and anything stored is as old as it.
const IS_DUE: &str = "
    SELECT pruned_to < kept_from OR pruned_to <= ?1 - ?2
        AND coalesce(
            (SELECT min((SELECT min(at) FROM scans WHERE scope_id = id)) FROM scopes),
            (SELECT min(valid_from) FROM records WHERE scope_id = 0)
        ) <= ?1 IS TRUE
    FROM installation";

#[derive(sqlx::FromRow)]
struct OldestScanToKeep {
    scope_id: i64,
    /// `None` if the whole scope is to be forgotten.
    at: Option<i64>,
}

/// A scope keeps the scan that was in force at the cutoff, provided that it has been scanned since, has an open
/// finding, or is in the JSON list `?2`.
const OLDEST_SCANS_TO_KEEP: &str = "
    SELECT id AS scope_id,
        CASE WHEN EXISTS (SELECT 1 FROM scans WHERE scans.scope_id = id AND scans.at > ?1)
            OR id IN (SELECT findings.scope_id FROM findings WHERE resolved_at IS NULL)
            OR (provider, account, region) IN (
                SELECT value ->> 'provider', value ->> 'account', value ->> 'region' FROM json_each(?2)
            )
        THEN coalesce((SELECT max(scans.at) FROM scans WHERE scans.scope_id = id AND scans.at <= ?1), 0)
        END AS at
    FROM scopes
    WHERE id > 0";

const SCOPES_WITHOUT_SCANS: &str =
    "SELECT id FROM scopes WHERE id > 0 AND NOT EXISTS (SELECT 1 FROM scans WHERE scope_id = id)";

/// Whether a record is the last snapshot of an instance that has an open finding or is in the JSON list `?2`.
const IS_NEEDED_SNAPSHOT: &str = "
    series = 'instance'
    AND (
        key IN (SELECT subject_id FROM findings WHERE resolved_at IS NULL)
        OR key IN (SELECT value FROM json_each(?2))
    )
    AND NOT EXISTS (
        SELECT 1
        FROM records AS later INDEXED BY records_by_key
        WHERE later.key = records.key AND later.valid_from > records.valid_from
            AND later.scope_id = records.scope_id AND later.series != 'checked' AND later.series = 'instance'
    )";

const KEPT_OVERVIEWS: &str = "
    SELECT base, patch
    FROM records JOIN contents USING (hash)
    WHERE scope_id = 0 AND series = 'overview' AND (valid_to IS NULL OR valid_to > ?1)";

const KEPT_DECLARATIONS: &str = "
    SELECT base, patch
    FROM records JOIN contents USING (hash)
    WHERE scope_id IN (SELECT id FROM scopes) AND series = 'declaration'
        AND (valid_to IS NULL OR valid_to > ?1)";

const RESOLVED_FINDINGS: &str = "SELECT json_group_array(rowid) FROM findings WHERE resolved_at <= ?1";

/// The versions that a newer one had replaced by the cutoff, except each URL's baseline.
const OLD_SPEC_VERSIONS: &str = "
    SELECT json_group_array(rowid)
    FROM spec_versions
    WHERE id < (
            SELECT max(id)
            FROM spec_versions AS other
            WHERE other.url = spec_versions.url AND stored_at <= ?1
        )
        AND id != (
            SELECT coalesce(max(id) FILTER (WHERE accepted), min(id))
            FROM spec_versions AS other
            WHERE other.url = spec_versions.url
        )";

const UNUSED_CONTENTS: &str = "
    SELECT json_group_array(rowid)
    FROM contents
    WHERE hash NOT IN (SELECT hash FROM records UNION ALL SELECT hash FROM findings)";

impl Store {
    /// How far back the past goes, if any of it has been forgotten.
    pub async fn forgotten(&self) -> Result<Option<Forgotten>> {
        forgotten(&mut *self.reader.acquire().await?, 0).await
    }
}

/// If it `is_urgent`, it does not wait for there to be much to forget.
pub async fn prune_by_age(db: &mut SqliteConnection, now: i64, retention: Duration, is_urgent: bool) -> Result<()> {
    let retention = retention.as_millis().try_into().unwrap_or(i64::MAX);
    let cutoff = now.saturating_sub(retention).max(0);
    let interval = if is_urgent { 0 } else { retention / PRUNINGS_PER_RETENTION };
    let is_due: bool = sqlx::query_scalar(IS_DUE).bind(cutoff).bind(interval).fetch_one(&mut *db).await?;
    if is_due {
        forget(db, cutoff).await?;
    }
    Ok(())
}

pub async fn forget(db: &mut SqliteConnection, cutoff: i64) -> Result<()> {
    // A longer retention cannot bring back what an earlier pruning began to forget.
    one_step(db, format!("UPDATE installation SET kept_from = max(kept_from, {cutoff})")).await?;
    let cutoff: i64 = sqlx::query_scalar("SELECT kept_from FROM installation").fetch_one(&mut *db).await?;

    // Scans go first, since history says that a resource appeared if its record began after its scope's oldest scan.
    forget_scans(db, cutoff).await?;
    let findings = sqlx::query_scalar(RESOLVED_FINDINGS).bind(cutoff).fetch_one(&mut *db).await?;
    delete_rows(db, "findings", findings).await?;
    forget_records(db, cutoff).await?;
    forget_scopes(db).await?;
    let spec_versions = sqlx::query_scalar(OLD_SPEC_VERSIONS).bind(cutoff).fetch_one(&mut *db).await?;
    delete_rows(db, "spec_versions", spec_versions).await?;
    let contents = sqlx::query_scalar(UNUSED_CONTENTS).fetch_one(&mut *db).await?;
    delete_rows(db, "contents", contents).await?;

    release_free_pages(db).await?;
    one_step(db, format!("UPDATE installation SET pruned_to = {cutoff}")).await?;
    // The file shrinks only as the log is folded in.
    empty_log(db).await;
    Ok(())
}

async fn forget_scans(db: &mut SqliteConnection, cutoff: i64) -> Result<()> {
    let reported = serde_json::to_string(&reported_scopes(db, cutoff).await?)?;
    let rows: Vec<OldestScanToKeep> =
        sqlx::query_as(OLDEST_SCANS_TO_KEEP).bind(cutoff).bind(reported).fetch_all(&mut *db).await?;
    for oldest in rows {
        delete_scans(db, oldest.scope_id, oldest.at.unwrap_or(NOW)).await?;
    }
    Ok(())
}

/// The scopes that a kept report names.
async fn reported_scopes(db: &mut SqliteConnection, cutoff: i64) -> Result<BTreeSet<Scope>> {
    let mut scopes = BTreeSet::new();
    let mut bodies = sqlx::query_as::<_, Body>(KEPT_OVERVIEWS).bind(cutoff).fetch(db);
    while let Some(body) = bodies.try_next().await? {
        scopes.extend(body.parse::<Overview>()?.scopes);
    }
    Ok(scopes)
}

async fn forget_records(db: &mut SqliteConnection, cutoff: i64) -> Result<()> {
    let sources = serde_json::to_string(&clone_sources(db, cutoff).await?)?;
    let query = format!(
        "SELECT json_group_array(rowid)
         FROM records
         WHERE scope_id IN ({SCOPES_WITHOUT_SCANS}) OR (valid_to <= ?1 AND NOT ({IS_NEEDED_SNAPSHOT}))"
    );
    let records = sqlx::query_scalar(AssertSqlSafe(query)).bind(cutoff).bind(sources).fetch_one(&mut *db).await?;
    delete_rows(db, "records", records).await
}

/// The instances that the kept declarations clone. A clone is compared with its source's last snapshot, even long
/// after the source has gone.
async fn clone_sources(db: &mut SqliteConnection, cutoff: i64) -> Result<BTreeSet<Str>> {
    let mut stored_names = Vec::new();
    for field in FieldId::all().filter(|field| field.has(NAMES_CLONE_SOURCE)) {
        stored_names.push((field, serde_json::to_string(&field)?));
    }
    let mut sources = BTreeSet::new();
    let mut bodies = sqlx::query_as::<_, Body>(KEPT_DECLARATIONS).bind(cutoff).fetch(db);
    while let Some(body) = bodies.try_next().await? {
        let text = body.text()?;
        for (field, stored_name) in &stored_names {
            if text.contains(stored_name) {
                let claim: Claim = serde_json::from_str(&text)?;
                sources.extend(claim.declaration.fields.text(*field).map(Str::from));
            }
        }
    }
    Ok(sources)
}

async fn forget_scopes(db: &mut SqliteConnection) -> Result<()> {
    let statements = format!(
        "DELETE FROM readings WHERE scope_id IN ({SCOPES_WITHOUT_SCANS});
         DELETE FROM scopes WHERE id IN ({SCOPES_WITHOUT_SCANS})"
    );
    one_step(db, statements).await
}
