//! Notices that the open database's files were deleted or replaced, and saves it while it can still be read.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use sqlx::pool::PoolConnection;
use sqlx::{ConnectOptions, Connection, Sqlite, SqliteConnection};

use super::errors::explained;
use super::mark::{self, Mark};
use super::open::{READERS, options};
use super::{Store, backup, files};

/// What tells one file from another of the same name.
#[derive(Clone, Copy, PartialEq)]
struct FileId {
    device: u64,
    inode: u64,
}

fn file_id(database: &Path, suffix: &str) -> Option<FileId> {
    let file = files::beside(database, suffix).metadata().ok()?;
    Some(FileId { device: file.dev(), inode: file.ino() })
}

const DATABASE: &str = "";
const LOGS: [&str; 2] = [files::WAL, files::SHM];
const OF_SQLITE: [&str; 3] = [DATABASE, files::WAL, files::SHM];

/// The files of a database that is open for writing.
pub struct Place {
    pub path: PathBuf,
    /// Keeps a second fleetdrift from scanning into the file.
    pub lock: File,
    /// Keeps each of the files open, and so readable, whatever becomes of its name.
    keeper: Option<SqliteConnection>,
    /// Of [`OF_SQLITE`].
    ids: [Option<FileId>; 3],
    lock_id: Option<FileId>,
    mark: Mark,
}

#[derive(PartialEq)]
pub enum Whereabouts {
    Safe,
    /// Its files are gone, and could not be written again.
    OnlyOpen,
    /// Something else was written into its file. Any further write, even closing it, would damage that.
    Overwritten,
}

/// What became of a database whose files were taken away.
#[derive(Clone)]
pub enum Rescue {
    Restored {
        at: Instant,
    },
    /// Another file has its name, so it goes on under this one.
    Diverted {
        to: PathBuf,
    },
    Failed {
        why: String,
    },
}

impl Rescue {
    pub fn message(&self) -> String {
        match self {
            Self::Restored { .. } => {
                "the database's files were deleted or moved while in use, and have been written again with nothing \
                 lost; find what removed them, and stop fleetdrift before you remove them on purpose"
                    .into()
            }
            Self::Diverted { to } => format!(
                "another file took the database's place while it was in use, so its history and new scans are in {}; \
                 stop fleetdrift, give the one that you want the database's name, and start it again",
                to.display()
            ),
            Self::Failed { why } => format!(
                "the database's files were deleted or replaced while in use, and it is lost if fleetdrift stops before \
                 it can write them again: {why}"
            ),
        }
    }
}

impl Place {
    /// The file must have been given `mark`.
    pub async fn hold(path: PathBuf, lock: File, mark: i32) -> Result<Self> {
        let mut keeper = options(&path).read_only(true).connect().await?;
        // The log is opened by the first read.
        sqlx::query("SELECT 1 FROM installation").execute(&mut keeper).await?;
        let ids = OF_SQLITE.map(|suffix| file_id(&path, suffix));
        let mark = Mark::watch(&path, mark)?;
        Ok(Self { lock_id: file_id(&path, files::LOCK), mark, path, lock, keeper: Some(keeper), ids })
    }

    pub async fn let_go(&mut self) {
        if let Some(keeper) = self.keeper.take() {
            keeper.close().await.ok();
        }
    }

    fn is_ours(&self, suffix: &str) -> bool {
        OF_SQLITE.iter().zip(self.ids).any(|(name, id)| *name == suffix && id == file_id(&self.path, suffix))
    }

    /// SQLite would take them for those of whichever file has the database's name next.
    fn remove_own_logs(&self) {
        for suffix in LOGS.into_iter().filter(|suffix| self.is_ours(suffix)) {
            fs::remove_file(files::beside(&self.path, suffix)).ok();
        }
    }

    /// Takes the lock again if its file is gone. Fails if another fleetdrift has it by now.
    fn keep_lock(&mut self) -> Result<()> {
        if file_id(&self.path, files::LOCK) != self.lock_id {
            self.lock = files::lock(&self.path)?;
            self.lock_id = file_id(&self.path, files::LOCK);
        }
        Ok(())
    }
}

impl Store {
    /// Looks whether the files are still there, and writes them again if not.
    ///
    /// It must not be cancelled.
    pub async fn keep_in_place(&self) -> Whereabouts {
        let Some(place) = &self.place else { return Whereabouts::Safe };
        let mut place = place.lock().await;
        if place.keeper.is_none() {
            return Whereabouts::Safe;
        }
        if place.is_ours(DATABASE) && place.mark.is_gone() {
            place.remove_own_logs();
            return Whereabouts::Overwritten;
        }
        if OF_SQLITE.iter().all(|suffix| place.is_ours(suffix)) && place.keep_lock().is_ok() {
            return Whereabouts::Safe;
        }
        let rescue = match explained(self.rescue(&mut place)).await {
            Ok(rescue) => rescue,
            Err(error) => Rescue::Failed { why: format!("{error:#}") },
        };
        tracing::error!(error = rescue.message(), "the database was taken away");
        let is_safe = !matches!(rescue, Rescue::Failed { .. });
        let mut status = self.status_mut();
        status.rescues += u64::from(is_safe);
        status.rescue = Some(rescue);
        if is_safe { Whereabouts::Safe } else { Whereabouts::OnlyOpen }
    }

    async fn rescue(&self, place: &mut Place) -> Result<Rescue> {
        // No scan is stored from here on, until the pools lead to the new file.
        let writer = self.writer.acquire().await?;
        // The copy may need the room that is held in reserve. The next upkeep takes it back.
        place.lock.set_len(0).ok();
        let folder = place.path.with_file_name("");
        fs::create_dir_all(&folder).context("its folder cannot be made again")?;
        let copy = backup::partial_file(&folder)?;
        backup::copy_into(place.keeper.as_mut().context("it is closed")?, copy.path()).await?;
        let mut db = options(copy.path()).connect().await?;
        sqlx::query("PRAGMA journal_mode = WAL").execute(&mut db).await?;
        let mark = mark::set(&mut db).await;
        db.close().await?;
        copy.as_file().sync_all()?;

        let is_name_free = place.is_ours(DATABASE) || !place.path.exists();
        let is_restorable = is_name_free && place.keep_lock().is_ok();
        place.remove_own_logs();
        let (path, lock, rescue) = if is_restorable {
            // A reader may have made new ones.
            for suffix in LOGS {
                fs::remove_file(files::beside(&place.path, suffix)).ok();
            }
            (place.path.clone(), place.lock.try_clone()?, Rescue::Restored { at: Instant::now() })
        } else {
            let suffix = chrono::Utc::now().format(".rescued-%Y%m%dT%H%M%S%3fZ").to_string();
            let path = files::beside(&place.path, &suffix);
            (path.clone(), files::lock(&path)?, Rescue::Diverted { to: path })
        };
        copy.persist(&path).map_err(|failure| failure.error)?;
        File::open(folder)?.sync_all()?;

        self.writer.set_connect_options(options(&path));
        self.reader.set_connect_options(options(&path).read_only(true));
        std::mem::replace(place, Place::hold(path, lock, mark).await?).let_go().await;
        for connection in self.all_readers().await?.into_iter().chain([writer]) {
            connection.close().await.ok();
        }
        // One that connected later might find a file gone again, and make a log that does not fit the keeper's.
        for mut connection in self.all_readers().await?.into_iter().chain([self.writer.acquire().await?]) {
            sqlx::query("SELECT 1 FROM installation").execute(&mut *connection).await?;
        }
        Ok(rescue)
    }

    async fn all_readers(&self) -> Result<Vec<PoolConnection<Sqlite>>> {
        let mut connections = Vec::new();
        for _ in 0..READERS {
            connections.push(self.reader.acquire().await?);
        }
        Ok(connections)
    }
}
