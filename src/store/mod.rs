//! SQLite: snapshots by content and time range, and the life of findings. It does not know how findings are made.

mod backup;
mod causes;
mod commit;
mod dropped;
mod files;
mod history;
mod inspect;
mod levels;
mod read;
mod records;
mod remarks;
mod retention;
mod scrub;
mod secrets;
mod specs;
mod trouble;
mod unplaced;
mod write;

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sqlx::SqlitePool;
use sqlx::migrate::Migrator;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};

use crate::model::Digester;
pub use commit::Commit;
pub use retention::Forgotten;
pub use specs::SpecVersion;
use trouble::explained;

static MIGRATOR: Migrator = sqlx::migrate!();
/// Both are fixed by a file's first write. A snapshot takes some 4 KB, so smaller pages would cost a system call each.
const NEW_FILE: &str = "PRAGMA page_size = 32768; PRAGMA auto_vacuum = INCREMENTAL";

pub struct Store {
    /// One connection: SQLite has one writer at a time anyway.
    writer: SqlitePool,
    reader: SqlitePool,
    pub digester: Digester,
    _lock: Option<File>,
}

fn options(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(path)
        .synchronous(SqliteSynchronous::Normal)
        // In KiB. It holds the index of contents, which is used in no order, for 100,000 instances.
        .pragma("cache_size", "-16000")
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

impl Store {
    /// Opens the database for writing, creating or migrating it. Only one process at a time may.
    pub async fn open(path: &Path) -> Result<Self> {
        let open = async {
            let (path, lock) = files::claim(path)?;
            let is_new = inspect::before_writing(&path).await?.is_none();
            files::keep_private(&path);
            let writer = pool(options(&path), 1);
            let mut db = writer.acquire().await?;
            if is_new {
                sqlx::query(NEW_FILE).execute(&mut *db).await?;
            }
            sqlx::query("PRAGMA journal_mode = WAL").execute(&mut *db).await?;
            drop(db);
            Self::migrated(writer, pool(options(&path).read_only(true), 4), Some(lock)).await
        };
        explained(open).await.with_context(|| format!("cannot use the database {}", path.display()))
    }

    /// Opens the database for reading, which a running daemon does not mind. An older format is read as it is.
    pub async fn open_read_only(path: &Path) -> Result<Self> {
        Self::open_existing(path, true).await
    }

    /// Opens the database for a small write that no scan conflicts with.
    pub async fn open_beside_daemon(path: &Path) -> Result<Self> {
        Self::open_existing(path, false).await
    }

    async fn open_existing(path: &Path, read_only: bool) -> Result<Self> {
        let open = async {
            ensure!(
                path.exists(),
                "it does not exist; `fleetdrift serve` and `fleetdrift check --db` write one, and --db names another"
            );
            files::ensure_plain(path)?;
            let (reader, empty) = (pool(options(path).read_only(true), 1), "it holds no scan yet");
            inspect::format(&mut *reader.acquire().await?).await?.context(empty)?;
            let digester = digester(&reader).await?.context(empty)?;
            if read_only {
                secrets::mask_old_formats(&mut *reader.acquire().await?).await?;
            }
            let writer = if read_only { reader.clone() } else { pool(options(path), 1) };
            Ok(Self { writer, reader, digester, _lock: None })
        };
        explained(open).await.with_context(|| format!("cannot read the database {}", path.display()))
    }

    /// A database that leaves nothing behind.
    pub async fn in_memory() -> Result<Self> {
        let only = pool(SqliteConnectOptions::new().in_memory(true), 1);
        Self::migrated(only.clone(), only, None).await
    }

    async fn migrated(writer: SqlitePool, reader: SqlitePool, lock: Option<File>) -> Result<Self> {
        MIGRATOR.run(&writer).await?;
        let stored = digester(&writer).await?;
        let digester = stored.unwrap_or_else(Digester::random);
        if stored.is_none() {
            let first_key = sqlx::query("INSERT INTO installation (digest_key) VALUES (?)");
            first_key.bind(&digester.key[..]).execute(&writer).await?;
        }
        secrets::scrub_old_formats(&mut *writer.acquire().await?).await?;
        Ok(Self { writer, reader, digester, _lock: lock })
    }

    /// Folds the write-ahead log into the file.
    pub async fn close(&self) {
        self.reader.close().await;
        self.writer.close().await;
    }
}

async fn digester(pool: &SqlitePool) -> Result<Option<Digester>> {
    let key: Option<Vec<u8>> = sqlx::query_scalar("SELECT digest_key FROM installation").fetch_optional(pool).await?;
    let of =
        |key: Vec<u8>| Ok(Digester { key: key[..].try_into().context("its digest key is damaged")?, keep_text: false });
    key.map(of).transpose()
}
