//! Refuses a file that is not ours to touch: another program's, a newer version's, or a damaged one.

use std::path::Path;

use anyhow::{Result, ensure};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, SqliteConnection};

use super::errors::DAMAGED;
use super::{MIGRATOR, files};

/// "fldr", as the first migration sets it.
const APPLICATION_ID: i64 = 0x666c_6472;

#[derive(sqlx::FromRow)]
struct FileHeader {
    application_id: i64,
    schema_objects: i64,
}

const HEADER: &str = "
    SELECT application_id,
        (SELECT count(*) FROM sqlite_schema WHERE tbl_name != '_sqlx_migrations') AS schema_objects
    FROM pragma_application_id";

/// Checks the format and every page. Returns the format's version, or `None` if the file is new.
pub async fn before_writing(path: &Path) -> Result<Option<i64>> {
    // A connection that can write would fold a leftover log into the file, so it is used only where it is needed: to
    // undo a switch to WAL mode that was cut short.
    let was_cut_short = files::beside(path, files::JOURNAL).exists();
    let mut db = SqliteConnectOptions::new().filename(path).read_only(!was_cut_short).connect().await?;
    let version = format_version(&mut db).await?;
    check_pages(&mut db).await?;
    db.close().await?;
    Ok(version)
}

/// `None` if the file is new.
pub async fn format_version(db: &mut SqliteConnection) -> Result<Option<i64>> {
    let header: FileHeader = sqlx::query_as(HEADER).fetch_one(&mut *db).await?;
    if header.application_id == 0 && header.schema_objects == 0 {
        return Ok(None);
    }
    ensure!(header.application_id == APPLICATION_ID, "it is another program's database; give another --db");
    let version: i64 = sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations").fetch_one(db).await?;
    ensure!(
        MIGRATOR.version_exists(version),
        "a newer fleetdrift wrote it (format {version}); upgrade fleetdrift, or give another --db"
    );
    Ok(Some(version))
}

/// Reads the whole file.
pub async fn check_pages(db: &mut SqliteConnection) -> Result<()> {
    let verdict: String = sqlx::query_scalar("PRAGMA quick_check(1)").fetch_one(db).await?;
    ensure!(verdict == "ok", "{DAMAGED} (SQLite: {})", verdict.lines().last().unwrap_or_default());
    Ok(())
}
