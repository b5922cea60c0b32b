//! Forgets the oldest history of a database that has outgrown its limit.

use anyhow::Result;
use sqlx::SqliteConnection;

use super::retention::forget;
use super::time;
use crate::model::Size;

/// Pruning reads every record, so it makes room for many scans.
const PRUNE_TO_PERCENT: u64 = 90;
/// The rows of a larger database are sampled, since they are sorted in memory.
const BYTES_WEIGHED: u64 = 32 << 20;

const USED_BYTES: &str = "
    SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";

/// The earliest cutoff that frees about `?2` bytes, or else the latest that frees any. One row in `?1` is weighed.
/// Beside its body, a row takes some 150 bytes with its indexes.
const NEXT_CUTOFF: &str = "
    WITH ends (at, bytes) AS (
        SELECT valid_to,
            150 + coalesce(length(patch), (SELECT octet_length(base) FROM contents WHERE contents.hash = records.hash))
        FROM records
        WHERE valid_to IS NOT NULL AND rowid % ?1 = 0
        UNION ALL
        SELECT resolved_at, 150 + coalesce(length(patch), 0)
        FROM findings
        WHERE resolved_at IS NOT NULL AND rowid % ?1 = 0
        UNION ALL
        SELECT at, octet_length(body) FROM scans WHERE at % ?1 = 0
    )
    SELECT coalesce(min(at) FILTER (WHERE freed >= ?2), max(at))
    FROM (
        SELECT at, ?1 * sum(sum(bytes)) OVER (ORDER BY at) AS freed
        FROM ends
        WHERE at > (SELECT kept_from FROM installation)
        GROUP BY at
    )";

/// The present, and what open findings need, stay even if they alone are over the limit.
pub async fn prune_to_fit(db: &mut SqliteConnection, limit: u64) -> Result<()> {
    let mut used = used_bytes(db).await?;
    if used <= limit {
        return Ok(());
    }
    let target = limit / 100 * PRUNE_TO_PERCENT;
    let mut kept_from = None;
    // Near enough is good enough, or ever smaller prunings would follow each other.
    while used > target.midpoint(limit) {
        let query = sqlx::query_scalar(NEXT_CUTOFF).bind((used / BYTES_WEIGHED + 1) as i64);
        let cutoff: Option<i64> = query.bind((used - target) as i64).fetch_one(&mut *db).await?;
        let Some(cutoff) = cutoff else { break };
        forget(db, cutoff).await?;
        kept_from = Some(time(cutoff));
        used = used_bytes(db).await?;
    }
    if let Some(kept_from) = kept_from {
        let kept_from = kept_from.format("%FT%TZ");
        tracing::warn!(limit = %Size(limit), %kept_from, "the database reached its limit, so older history was pruned");
    }
    Ok(())
}

async fn used_bytes(db: &mut SqliteConnection) -> Result<u64> {
    Ok(sqlx::query_scalar::<_, i64>(USED_BYTES).fetch_one(db).await? as u64)
}
