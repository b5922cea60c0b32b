//! Refuses a file that is not ours to touch: another program's, a newer version's, or a damaged one.

use std::path::Path;

use anyhow::{Result, ensure};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, SqliteConnection};

use super::trouble::DAMAGED;
use super::{MIGRATOR, files};

const APPLICATION_ID: i64 = 0x666c_6472;

/// Looks at the format and at every page. Returns as [`format`] does.
pub async fn before_writing(path: &Path) -> Result<Option<i64>> {
    // A connection that can write would fold a leftover log into the file. Only such a one can undo a switch to WAL
    // mode that was cut short, though.
    let was_cut_short = files::beside(path, files::JOURNAL).exists();
    let mut db = SqliteConnectOptions::new().filename(path).read_only(!was_cut_short).connect().await?;
    let version = format(&mut db).await?;
    pages(&mut db).await?;
    db.close().await?;
    Ok(version)
}

/// The format's version, or `None` if the file is new.
pub async fn format(db: &mut SqliteConnection) -> Result<Option<i64>> {
    let header = "SELECT application_id, (SELECT count(*) FROM sqlite_schema WHERE tbl_name != '_sqlx_migrations') FROM pragma_application_id";
    let (application, objects): (i64, i64) = sqlx::query_as(header).fetch_one(&mut *db).await?;
    if (application, objects) == (0, 0) {
        return Ok(None);
    }
    ensure!(application == APPLICATION_ID, "it is another program's database; give another --db");
    let version: i64 = sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations").fetch_one(db).await?;
    ensure!(
        MIGRATOR.version_exists(version),
        "a newer fleetdrift wrote it (format {version}); upgrade fleetdrift, or give another --db"
    );
    Ok(Some(version))
}

/// Reads the whole file.
pub async fn pages(db: &mut SqliteConnection) -> Result<()> {
    let verdict: String = sqlx::query_scalar("PRAGMA quick_check(1)").fetch_one(db).await?;
    ensure!(verdict == "ok", "{DAMAGED} (SQLite: {})", verdict.lines().last().unwrap_or_default());
    Ok(())
}
