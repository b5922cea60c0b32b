//! Large deletions as many small transactions, which need little room for the write-ahead log.

use std::ops::Range;

use anyhow::Result;
use sqlx::{AssertSqlSafe, SqliteConnection};

use super::errors::is_out_of_room;

const ROWS_PER_STEP: usize = 1000;
const PAGES_PER_STEP: usize = 128;

/// `rowids` is a JSON list. The oldest go first, so that a pruning that is cut short leaves no gap in a history.
pub async fn delete_rows(db: &mut SqliteConnection, table: &str, rowids: String) -> Result<()> {
    let mut rowids: Vec<i64> = serde_json::from_str(&rowids)?;
    rowids.sort_unstable();
    let delete = |step: Range<usize>| {
        let list = Vec::from_iter(rowids[step].iter().map(i64::to_string)).join(",");
        format!("DELETE FROM {table} WHERE rowid IN ({list})")
    };
    in_steps(db, rowids.len(), ROWS_PER_STEP, delete).await
}

pub async fn delete_scans(db: &mut SqliteConnection, scope: i64, before: i64) -> Result<()> {
    let condition = format!("scope_id = {scope} AND at < {before}");
    let query = AssertSqlSafe(format!("SELECT count(*) FROM scans WHERE {condition}"));
    let count: i64 = sqlx::query_scalar(query).persistent(false).fetch_one(&mut *db).await?;
    let delete = |step: Range<usize>| {
        let oldest = format!("SELECT at FROM scans WHERE {condition} ORDER BY at LIMIT {}", step.len());
        format!("DELETE FROM scans WHERE scope_id = {scope} AND at IN ({oldest})")
    };
    in_steps(db, count as usize, ROWS_PER_STEP, delete).await
}

pub async fn release_free_pages(db: &mut SqliteConnection) -> Result<()> {
    let free: i64 = sqlx::query_scalar("PRAGMA freelist_count").fetch_one(&mut *db).await?;
    in_steps(db, free as usize, PAGES_PER_STEP, |step| format!("PRAGMA incremental_vacuum({})", step.len())).await
}

/// Runs statements that write little, and that may be run twice.
pub async fn one_step(db: &mut SqliteConnection, statements: String) -> Result<()> {
    in_steps(db, 1, 1, |_| statements.clone()).await
}

/// Folds the log into the database, and gives its room back to the disk. Where it cannot, the next write says why.
pub async fn empty_log(db: &mut SqliteConnection) {
    sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(db).await.ok();
}

/// A step for which the disk has no room is tried again with an empty log, and then smaller.
async fn in_steps(
    db: &mut SqliteConnection,
    total: usize,
    mut per_step: usize,
    statement: impl Fn(Range<usize>) -> String,
) -> Result<()> {
    let mut done = 0;
    let mut is_log_empty = false;
    while done < total {
        let end = total.min(done + per_step);
        let Err(error) = sqlx::query(AssertSqlSafe(statement(done..end))).persistent(false).execute(&mut *db).await
        else {
            done = end;
            is_log_empty = false;
            continue;
        };
        if !is_out_of_room(&error) || (is_log_empty && per_step == 1) {
            return Err(error.into());
        }
        if is_log_empty {
            per_step = per_step.div_ceil(4);
        }
        empty_log(db).await;
        is_log_empty = true;
    }
    Ok(())
}
