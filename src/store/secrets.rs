//! Takes secrets out of the file: those that an older format leaked, and values that turn out to be secret.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use sqlx::{Connection, Row, SqliteConnection};

use super::errors::explained;
use super::hash::Hash;
use super::rewrite::Rewrites;
use super::scrub::without_process_output;
use super::write::Writer;
use super::{NOW, Store, body, records, scopes};
use crate::compare::SecretTags;
use crate::model::{Scope, Str, Time};

const CREATE_REWRITES: &str = "
    CREATE TEMP TABLE rewrites (
        old BLOB PRIMARY KEY,
        new BLOB NOT NULL,
        clean TEXT NOT NULL
    ) WITHOUT ROWID";

/// A hash would let a guess at the secret be checked, so the old hashes go with the old bodies.
const APPLY_REWRITES: &str = "
    INSERT OR IGNORE INTO main.contents SELECT new, clean FROM rewrites;
    UPDATE records SET hash = new FROM rewrites WHERE hash = old;
    UPDATE findings SET hash = new FROM rewrites WHERE hash = old;
    DELETE FROM main.contents WHERE hash IN (SELECT old FROM rewrites) AND hash NOT IN (SELECT new FROM rewrites);
    DROP TABLE rewrites";

const CLEAN_BODY: &str = "(SELECT clean FROM rewrites WHERE old = hash)";

#[derive(sqlx::FromRow)]
struct FailedScanRow {
    scope_id: i64,
    at: i64,
    body: String,
}

impl Store {
    /// Scrubs the scope's past of the tags that were not secret at its last scan. Returns whether it held any.
    pub async fn withhold(&self, scope: &Scope, secrets: &SecretTags, at: Time) -> Result<bool> {
        explained(async {
            let mut db = self.reader.begin().await?;
            let id = scopes::id(&mut db, scope).await?;
            let scrubbed: BTreeMap<Str, BTreeSet<Str>> =
                records::single(&mut db, id, records::SECRET_TAGS, NOW).await?.unwrap_or_default();
            // A database in memory has one connection, which the writer needs next.
            drop(db);
            let secret = secrets.keys_by_resource();
            if id == scopes::NEVER_STORED || secret == scrubbed {
                return Ok(false);
            }

            let mut connection = self.writer.acquire().await?;
            let mut db = connection.begin_with("BEGIN IMMEDIATE").await?;
            let mut rewrites = Rewrites::default();
            rewrites.withhold(&mut db, id, &secrets.without(&scrubbed)).await?;
            let held_any = rewrites.apply(&mut db).await?;
            if held_any {
                sqlx::query("UPDATE installation SET compaction_due = 1").execute(&mut *db).await?;
            }
            let mut writer = Writer { db: &mut db, scope: id, at: at.timestamp_millis() };
            writer.single(records::SECRET_TAGS, &secret).await?;
            db.commit().await?;
            if held_any {
                compact_if_due(&mut connection).await?;
            }
            Ok(held_any)
        })
        .await
    }
}

/// Scrubs a database that was just migrated, and finishes any scrub that was cut short.
pub async fn scrub_old_formats(db: &mut SqliteConnection) -> Result<()> {
    if may_hold_old_leaks(db).await? {
        let mut db = db.begin_with("BEGIN IMMEDIATE").await?;
        remove_old_leaks(&mut db).await?;
        sqlx::query("UPDATE installation SET scrub_due = 0, compaction_due = 1").execute(&mut *db).await?;
        db.commit().await?;
    }
    compact_if_due(db).await
}

/// Scrubs a backup without migrating it, so that the release that wrote the database can still use the backup.
pub async fn scrub_copy(db: &mut SqliteConnection) -> Result<()> {
    if may_hold_old_leaks(db).await? {
        remove_old_leaks(db).await?;
        rebuild_file(db).await?;
    }
    Ok(())
}

/// Hides the leaks of an older format from this connection, and leaves the file as it is.
pub async fn mask_old_formats(db: &mut SqliteConnection) -> Result<()> {
    if !may_hold_old_leaks(db).await? {
        return Ok(());
    }
    let rewrites = Rewrites::of_old_formats(db).await?;
    if !rewrites.bodies.is_empty() {
        stage(db, rewrites).await?;
        body::read_in_place(db, CLEAN_BODY).await?;
    }
    Ok(())
}

async fn may_hold_old_leaks(db: &mut SqliteConnection) -> Result<bool> {
    let row = sqlx::query("SELECT * FROM installation").persistent(false).fetch_one(db).await?;
    // The formats that leaked have no such column.
    Ok(row.try_get("scrub_due").unwrap_or(true))
}

/// Works in every format, since none that leaked has patches.
async fn remove_old_leaks(db: &mut SqliteConnection) -> Result<()> {
    let rewrites = Rewrites::of_old_formats(db).await?;
    if !rewrites.bodies.is_empty() {
        stage(db, rewrites).await?;
        sqlx::query(APPLY_REWRITES).execute(&mut *db).await?;
    }
    // A scan of format 1 has its errors in its own row.
    let query = "SELECT scope_id, at, body FROM scans WHERE instr(body, 'Stderr')";
    for scan in sqlx::query_as::<_, FailedScanRow>(query).fetch_all(&mut *db).await? {
        if let Some(clean) = without_process_output(&scan.body)? {
            let update = "UPDATE scans SET body = ? WHERE scope_id = ? AND at = ?";
            sqlx::query(update).bind(clean).bind(scan.scope_id).bind(scan.at).execute(&mut *db).await?;
        }
    }
    Ok(())
}

/// Puts the rewrites in the temporary table `rewrites`.
async fn stage(db: &mut SqliteConnection, rewrites: Rewrites) -> Result<()> {
    sqlx::query(CREATE_REWRITES).execute(&mut *db).await?;
    for (old, clean) in rewrites.bodies {
        let new = Hash::of(clean.as_bytes()).blob();
        sqlx::query("INSERT INTO rewrites VALUES (?, ?, ?)")
            .bind(old.base.blob())
            .bind(new)
            .bind(clean)
            .execute(&mut *db)
            .await?;
    }
    Ok(())
}

/// What was deleted lingers in free pages, in the unused parts of others and in the log, until the file is rebuilt.
async fn compact_if_due(db: &mut SqliteConnection) -> Result<()> {
    let is_due: bool = sqlx::query_scalar("SELECT compaction_due FROM installation").fetch_one(&mut *db).await?;
    if !is_due {
        return Ok(());
    }
    rebuild_file(db).await?;
    let reader_holds_log: bool = sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(&mut *db).await?;
    if !reader_holds_log {
        sqlx::query("UPDATE installation SET compaction_due = 0").execute(db).await?;
    }
    Ok(())
}

/// `VACUUM` works on a copy as large as the database, so that is made in memory only where there is no folder for it.
async fn rebuild_file(db: &mut SqliteConnection) -> Result<()> {
    let on_disk = sqlx::query("PRAGMA temp_store = FILE; VACUUM").execute(&mut *db).await;
    sqlx::query("PRAGMA temp_store = MEMORY").execute(&mut *db).await?;
    if on_disk.is_err() {
        sqlx::query("VACUUM").execute(db).await?;
    }
    Ok(())
}
