//! Takes secrets out of the file: those that an older format leaked, and values that turn out to be secret.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use sqlx::{Connection, Row, SqliteConnection};

use super::read::scope_id;
use super::records::{self, NOW};
use super::scrub::{Rewrites, without_process_output};
use super::write::{self, Writer};
use super::{Store, explained};
use crate::compare::SecretTags;
use crate::model::{Scope, Str, Time};

const REWRITES: &str =
    "CREATE TEMP TABLE rewrites (old BLOB PRIMARY KEY, new BLOB NOT NULL, clean TEXT NOT NULL) WITHOUT ROWID";

/// A hash would let a guess at the secret be checked, so the old hashes go with the old bodies.
const REPLACE: &str = "
    INSERT OR IGNORE INTO contents SELECT new, clean FROM rewrites;
    UPDATE records SET hash = new FROM rewrites WHERE hash = old;
    UPDATE findings SET hash = new FROM rewrites WHERE hash = old;
    DELETE FROM contents WHERE hash IN (SELECT old FROM rewrites) AND hash NOT IN (SELECT new FROM rewrites);
    DROP TABLE rewrites;
    UPDATE installation SET compaction_due = 1";

/// A temporary view comes before the table of the same name.
const MASK: &str = "
    CREATE TEMP VIEW contents AS
    SELECT hash, coalesce((SELECT clean FROM rewrites WHERE old = hash), body) AS body FROM main.contents";

async fn stage(db: &mut SqliteConnection, rewrites: Rewrites) -> Result<()> {
    sqlx::query(REWRITES).execute(&mut *db).await?;
    for (old, clean) in rewrites.0 {
        let new = write::hash_of(clean.as_bytes()).to_be_bytes().to_vec();
        sqlx::query("INSERT INTO rewrites VALUES (?, ?, ?)").bind(old).bind(new).bind(clean).execute(&mut *db).await?;
    }
    Ok(())
}

/// Returns whether there was anything to replace.
async fn replace(db: &mut SqliteConnection, rewrites: Rewrites) -> Result<bool> {
    if rewrites.0.is_empty() {
        return Ok(false);
    }
    stage(db, rewrites).await?;
    sqlx::query(REPLACE).execute(db).await?;
    Ok(true)
}

async fn has_old_leaks(db: &mut SqliteConnection) -> Result<bool> {
    // The formats that had them have no such column.
    let row = sqlx::query("SELECT * FROM installation").persistent(false).fetch_one(db).await?;
    Ok(row.try_get("scrub_due").unwrap_or(true))
}

/// Scrubs a database that was just migrated, and finishes any scrub that was cut short.
pub async fn scrub_old_formats(db: &mut SqliteConnection) -> Result<()> {
    if has_old_leaks(db).await? {
        let mut db = db.begin_with("BEGIN IMMEDIATE").await?;
        let rewrites = Rewrites::of_old_formats(&mut db).await?;
        replace(&mut db, rewrites).await?;
        // A scan of format 1 has its errors in its own row.
        let failed = "SELECT scope_id, at, body FROM scans WHERE instr(body, 'Stderr')";
        for (scope, at, body) in sqlx::query_as::<_, (i64, i64, String)>(failed).fetch_all(&mut *db).await? {
            let update = sqlx::query("UPDATE scans SET body = coalesce(?, body) WHERE scope_id = ? AND at = ?");
            update.bind(without_process_output(&body)?).bind(scope).bind(at).execute(&mut *db).await?;
        }
        sqlx::query("UPDATE installation SET scrub_due = 0").execute(&mut *db).await?;
        db.commit().await?;
    }
    compact(db).await
}

/// Hides the leaks of an older format from this connection, and leaves the file as it is.
pub async fn mask_old_formats(db: &mut SqliteConnection) -> Result<()> {
    if has_old_leaks(db).await? {
        let rewrites = Rewrites::of_old_formats(db).await?;
        if !rewrites.0.is_empty() {
            stage(db, rewrites).await?;
            sqlx::query(MASK).execute(db).await?;
        }
    }
    Ok(())
}

/// What was deleted lingers in free pages, in the unused parts of others and in the log, until the file is rebuilt.
async fn compact(db: &mut SqliteConnection) -> Result<()> {
    if !sqlx::query_scalar::<_, bool>("SELECT compaction_due FROM installation").fetch_one(&mut *db).await? {
        return Ok(());
    }
    // The copy is as large as the database, so it is made in memory only where there is no folder for it.
    let on_disk = sqlx::query("PRAGMA temp_store = FILE; VACUUM").execute(&mut *db).await;
    sqlx::query("PRAGMA temp_store = MEMORY").execute(&mut *db).await?;
    if on_disk.is_err() {
        sqlx::query("VACUUM").execute(&mut *db).await?;
    }
    let is_held: bool = sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(&mut *db).await?;
    if !is_held {
        sqlx::query("UPDATE installation SET compaction_due = 0").execute(db).await?;
    }
    Ok(())
}

impl Store {
    /// Scrubs the scope's past of the tags that were not secret at its last scan. Returns whether it held any.
    pub async fn withhold(&self, scope: &Scope, secrets: &SecretTags, at: Time) -> Result<bool> {
        explained(async {
            let wanted = secrets.keys_by_resource();
            let (id, known) = {
                let mut db = self.reader.begin().await?;
                let id = scope_id(&mut db, scope).await?;
                let known: Vec<BTreeMap<Str, BTreeSet<Str>>> =
                    records::contents(&mut db, id, records::SECRET_TAGS, NOW).await?;
                (id, known.into_iter().next().unwrap_or_default())
            };
            if id < 0 || wanted == known {
                return Ok(false);
            }
            let mut connection = self.writer.acquire().await?;
            let mut db = connection.begin_with("BEGIN IMMEDIATE").await?;
            let mut rewrites = Rewrites::default();
            rewrites.withhold(&mut db, id, &secrets.without(&known)).await?;
            let held_any = replace(&mut db, rewrites).await?;
            Writer { db: &mut db, scope: id, at: at.timestamp_millis() }.only(records::SECRET_TAGS, &wanted).await?;
            db.commit().await?;
            if held_any {
                compact(&mut connection).await?;
            }
            Ok(held_any)
        })
        .await
    }
}
