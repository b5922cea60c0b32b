//! SQLite: snapshots by content and time range, and the life of findings. It does not know how findings are made.

mod backup;
mod causes;
mod commit;
mod history;
mod levels;
mod read;
mod records;
mod retention;
mod specs;

use std::fs::{File, OpenOptions, TryLockError};
use std::path::Path;

use anyhow::{Context, Result, bail};
use sqlx::SqlitePool;
use sqlx::migrate::Migrator;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};

use crate::model::Digester;
pub use commit::Commit;

pub use specs::SpecVersion;

static MIGRATOR: Migrator = sqlx::migrate!();
const APPLICATION_ID: i64 = 0x666c_6472;

pub struct Store {
    /// One connection: SQLite has one writer at a time anyway.
    writer: SqlitePool,
    reader: SqlitePool,
    pub digester: Digester,
    _lock: Option<File>,
}

fn pool(options: SqliteConnectOptions, connections: u32) -> SqlitePool {
    SqlitePoolOptions::new()
        .max_connections(connections)
        .idle_timeout(None)
        .max_lifetime(None)
        .connect_lazy_with(options)
}

/// Creates it, if need be, for its owner's eyes alone. SQLite gives its side files the same mode.
fn private_file(path: &Path) -> std::io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path)
}

impl Store {
    /// Opens the database for writing, creating or migrating it. Only one process at a time may.
    pub async fn open(path: &Path) -> Result<Self> {
        let open = async {
            drop(private_file(path).context("check that its folder exists and can be written")?);
            let lock = private_file(&path.canonicalize()?.with_added_extension("lock"))?;
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) => {
                    bail!("another fleetdrift is writing to it; read it with `fleetdrift report`, or give another --db")
                }
                other => other?,
            }
            let options = SqliteConnectOptions::new().filename(path).synchronous(SqliteSynchronous::Normal);
            let writer = pool(options.clone(), 1);
            check_format(&writer).await?;
            sqlx::query("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL").execute(&writer).await?;
            Self::migrated(writer, pool(options.read_only(true), 4), Some(lock)).await
        };
        open.await.with_context(|| format!("cannot use the database {}", path.display()))
    }

    /// Opens the database for reading, which a running daemon does not mind.
    pub async fn open_read_only(path: &Path) -> Result<Self> {
        Self::open_existing(path, true).await
    }

    /// Opens the database for a small write that no scan conflicts with.
    pub async fn open_beside_daemon(path: &Path) -> Result<Self> {
        Self::open_existing(path, false).await
    }

    async fn open_existing(path: &Path, read_only: bool) -> Result<Self> {
        let open = async {
            if !path.exists() {
                bail!(
                    "it does not exist; `fleetdrift serve` and `fleetdrift check --db` write one, and --db names another"
                );
            }
            let reader = pool(SqliteConnectOptions::new().filename(path).read_only(read_only), 1);
            if check_format(&reader).await?.is_none() {
                bail!("it holds no scan yet");
            }
            Ok(Self { writer: reader.clone(), digester: digester(&reader).await?, reader, _lock: None })
        };
        open.await.with_context(|| format!("cannot read the database {}", path.display()))
    }

    /// A database that leaves nothing behind.
    pub async fn in_memory() -> Result<Self> {
        let only = pool(SqliteConnectOptions::new().in_memory(true), 1);
        Self::migrated(only.clone(), only, None).await
    }

    async fn migrated(writer: SqlitePool, reader: SqlitePool, lock: Option<File>) -> Result<Self> {
        MIGRATOR.run(&writer).await?;
        let first_key = "INSERT INTO installation SELECT ? WHERE NOT EXISTS (SELECT 1 FROM installation)";
        sqlx::query(first_key).bind(&Digester::random().key[..]).execute(&writer).await?;
        Ok(Self { digester: digester(&writer).await?, writer, reader, _lock: lock })
    }

    /// Folds the write-ahead log into the file.
    pub async fn close(&self) {
        self.reader.close().await;
        self.writer.close().await;
    }
}

async fn digester(pool: &SqlitePool) -> Result<Digester> {
    let key: Vec<u8> = sqlx::query_scalar("SELECT digest_key FROM installation").fetch_one(pool).await?;
    Ok(Digester { key: key[..].try_into().context("its digest key is damaged")?, keep_text: false })
}

/// Refuses a file that is not ours to touch. Returns its format's version, or `None` if it is new.
async fn check_format(pool: &SqlitePool) -> Result<Option<i64>> {
    let header = "SELECT application_id, (SELECT count(*) FROM sqlite_schema WHERE tbl_name != '_sqlx_migrations') FROM pragma_application_id";
    let (application, objects): (i64, i64) = sqlx::query_as(header)
        .fetch_one(pool)
        .await
        .context("it is damaged, or is no SQLite file; move it away, or give another --db")?;
    if (application, objects) == (0, 0) {
        return Ok(None);
    } else if application != APPLICATION_ID {
        bail!("it is another program's database; give another --db");
    }
    let version: i64 = sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations").fetch_one(pool).await?;
    if !MIGRATOR.version_exists(version) {
        bail!("a newer fleetdrift wrote it (format {version}); upgrade fleetdrift, or give another --db");
    }
    Ok(Some(version))
}
