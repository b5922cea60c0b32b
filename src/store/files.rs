//! The database's files: who may read them, and who may write.

use std::fs::{self, File, OpenOptions, Permissions, TryLockError};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

const OWNER_ONLY: u32 = 0o600;
const GROUP_AND_OTHERS: u32 = 0o077;

pub const WAL: &str = "-wal";
pub const JOURNAL: &str = "-journal";
pub const SHM: &str = "-shm";
pub const LOCK: &str = ".lock";

pub fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The database and each file that may lie beside it.
pub fn all(database: &Path) -> [PathBuf; 5] {
    ["", WAL, SHM, JOURNAL, LOCK].map(|suffix| beside(database, suffix))
}

/// Refuses a folder or a device.
pub fn ensure_plain_file(database: &Path) -> Result<()> {
    ensure!(database.is_file() || !database.exists(), "it is not a file; give --db the name of one");
    Ok(())
}

/// Creates the database if need be, and takes the writer's lock. Returns its real path, and the lock.
pub fn create_and_lock(database: &Path) -> Result<(PathBuf, File)> {
    ensure_plain_file(database)?;
    create_private(database)?;
    let database = database.canonicalize()?;
    let lock = lock(&database)?;
    Ok((database, lock))
}

pub fn lock(database: &Path) -> Result<File> {
    let lock = create_private(&beside(database, LOCK))?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => {
            bail!("another fleetdrift is writing to it; read it with `fleetdrift report`, or give another --db")
        }
        Err(error) => Err(error.into()),
    }
}

fn create_private(path: &Path) -> Result<File> {
    let file = OpenOptions::new().mode(OWNER_ONLY).create(true).append(true).open(path);
    file.context("check that its folder exists and can be written")
}

/// Closes the existing files to other users. SQLite gives the files that it makes later the database's mode.
pub fn keep_private(database: &Path) {
    for path in all(database) {
        if is_open_to_others(&path)
            && let Err(error) = fs::set_permissions(&path, Permissions::from_mode(OWNER_ONLY))
        {
            tracing::warn!("other users can read {}, and only its owner can change that: {error}", path.display());
        }
    }
}

fn is_open_to_others(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & GROUP_AND_OTHERS != 0)
}
