//! The ways to open the database.

use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{AssertSqlSafe, SqlitePool};

use super::errors::explained;
use super::place::{Place, Whereabouts};
use super::{MIGRATOR, Store, body, files, inspect, mark, room, secrets};
use crate::model::Digester;

/// Settings that a file's first write fixes. A snapshot takes some 4 KB, so small pages would cost a system call each.
const NEW_FILE: &str = "PRAGMA page_size = 32768; PRAGMA auto_vacuum = INCREMENTAL";
/// 16 MB holds the index of contents for 100,000 instances, which is read in no order.
const CACHE_SIZE: &str = "-16000";
pub const READERS: u32 = 4;

impl Store {
    /// Opens the database for writing, creating or migrating it. Only one process at a time may.
    pub async fn open(path: &Path) -> Result<Self> {
        let open = async {
            let (path, lock) = files::create_and_lock(path)?;
            room::free_for_opening(&lock);
            let is_new = inspect::before_writing(&path).await?.is_none();
            files::keep_private(&path);
            let writer = pool(options(&path), 1);
            if is_new {
                // SQLite has turned the cache's size into a number of pages, which now grow.
                let statements = format!("{NEW_FILE}; PRAGMA cache_size = {CACHE_SIZE}");
                sqlx::query(AssertSqlSafe(statements)).execute(&writer).await?;
            }
            sqlx::query("PRAGMA journal_mode = WAL").execute(&writer).await?;
            let reader = pool(options(&path).read_only(true), READERS);
            let store = Self::migrate(writer, reader).await?;
            let mark = mark::set(&mut *store.writer.acquire().await?).await;
            Ok(Self { place: Some(Place::hold(path, lock, mark).await?.into()), ..store })
        };
        explained(open).await.with_context(|| format!("cannot use the database {}", path.display()))
    }

    /// Opens the database for reading, which a running daemon does not mind. An older format is read as it is.
    pub async fn open_read_only(path: &Path) -> Result<Self> {
        let open = async {
            let store = Self::existing(path).await?;
            secrets::mask_old_formats(&mut *store.reader.acquire().await?).await?;
            Ok(store)
        };
        explained(open).await.with_context(|| cannot_read(path))
    }

    /// Opens the database for a small write that no scan conflicts with.
    pub async fn open_beside_daemon(path: &Path) -> Result<Self> {
        let store = explained(Self::existing(path)).await.with_context(|| cannot_read(path))?;
        Ok(Self { writer: pool(options(path), 1), ..store })
    }

    /// A database that leaves nothing behind.
    pub async fn in_memory() -> Result<Self> {
        let only = pool(SqliteConnectOptions::new().in_memory(true), 1);
        Self::migrate(only.clone(), only).await
    }

    /// Folds the write-ahead log into the file.
    pub async fn close(&self) {
        if self.keep_in_place().await == Whereabouts::Overwritten {
            // The last connection to close would fold the log into what is in the file now.
            std::mem::forget(self.writer.acquire().await);
            return;
        }
        self.reader.close().await;
        if let Some(place) = &self.place {
            place.lock().await.let_go().await;
            // SQLite does so itself only if the writer is the last to close. If this fails, the log still has it all.
            sqlx::query("PRAGMA wal_checkpoint").execute(&self.writer).await.ok();
        }
        self.writer.close().await;
    }

    /// Opens a database that holds a scan, with one connection that cannot write.
    async fn existing(path: &Path) -> Result<Self> {
        const EMPTY: &str = "it holds no scan yet";
        ensure!(
            path.exists(),
            "it does not exist; `fleetdrift serve` and `fleetdrift check --db` write one, and --db names another"
        );
        files::ensure_plain_file(path)?;
        let reader = pool(options(path).read_only(true), 1);
        inspect::format_version(&mut *reader.acquire().await?).await?.context(EMPTY)?;
        body::read_any_format(&mut *reader.acquire().await?).await?;
        let digester = stored_digester(&reader).await?.context(EMPTY)?;
        Ok(Self { writer: reader.clone(), reader, digester, place: None, status: Mutex::default() })
    }

    async fn migrate(writer: SqlitePool, reader: SqlitePool) -> Result<Self> {
        MIGRATOR.run(&writer).await?;
        let digester = match stored_digester(&writer).await? {
            Some(digester) => digester,
            None => store_new_digester(&writer).await?,
        };
        secrets::scrub_old_formats(&mut *writer.acquire().await?).await?;
        Ok(Self { writer, reader, digester, place: None, status: Mutex::default() })
    }
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read the database {}", path.display())
}

pub fn options(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(path)
        .synchronous(SqliteSynchronous::Normal)
        .pragma("cache_size", CACHE_SIZE)
        // A container may have no folder for temporary files.
        .pragma("temp_store", "MEMORY")
        // The log is folded in at 128 pages, and cut back to about as much after a large scan.
        .pragma("wal_autocheckpoint", "128")
        .pragma("journal_size_limit", "4500000")
}

fn pool(options: SqliteConnectOptions, connections: u32) -> SqlitePool {
    SqlitePoolOptions::new()
        .max_connections(connections)
        .idle_timeout(None)
        .max_lifetime(None)
        // Scopes queue for the writer, behind each other and behind a pruning.
        .acquire_timeout(Duration::from_mins(10))
        .connect_lazy_with(options)
}

async fn stored_digester(pool: &SqlitePool) -> Result<Option<Digester>> {
    let key: Option<Vec<u8>> = sqlx::query_scalar("SELECT digest_key FROM installation").fetch_optional(pool).await?;
    let Some(key) = key else { return Ok(None) };
    let key = key[..].try_into().context("its digest key is damaged")?;
    Ok(Some(Digester { key, keep_text: false }))
}

async fn store_new_digester(writer: &SqlitePool) -> Result<Digester> {
    let digester = Digester::random();
    sqlx::query("INSERT INTO installation (digest_key) VALUES (?)").bind(&digester.key[..]).execute(writer).await?;
    Ok(digester)
}
