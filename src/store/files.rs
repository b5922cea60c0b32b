//! The database's files: who may read them, and who may write.

use std::fs::{self, File, OpenOptions, Permissions, TryLockError};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

const OWNER_ALONE: u32 = 0o600;
pub const WAL: &str = "-wal";
pub const JOURNAL: &str = "-journal";
const LOCK: &str = ".lock";

pub fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The database and each file that may lie beside it.
pub fn all(database: &Path) -> [PathBuf; 5] {
    ["", WAL, "-shm", JOURNAL, LOCK].map(|suffix| beside(database, suffix))
}

/// Refuses a folder or a device.
pub fn ensure_plain(database: &Path) -> Result<()> {
    ensure!(database.is_file() || !database.exists(), "it is not a file; give --db the name of one");
    Ok(())
}

/// Creates the database if need be, and takes the writer's lock. Returns its real path, and the lock.
pub fn claim(database: &Path) -> Result<(PathBuf, File)> {
    let create = |path: &Path| {
        let file = OpenOptions::new().mode(OWNER_ALONE).create(true).append(true).open(path);
        file.context("check that its folder exists and can be written")
    };
    ensure_plain(database)?;
    create(database)?;
    let database = database.canonicalize()?;
    let lock = create(&beside(&database, LOCK))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => {
            bail!("another fleetdrift is writing to it; read it with `fleetdrift report`, or give another --db")
        }
        other => other?,
    }
    Ok((database, lock))
}

/// Closes the files that are there to other users. SQLite gives those that it makes later the database's mode.
pub fn keep_private(database: &Path) {
    let is_open = |path: &PathBuf| {
        path.symlink_metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o077 != 0)
    };
    for path in all(database).into_iter().filter(is_open) {
        if let Err(error) = fs::set_permissions(&path, Permissions::from_mode(OWNER_ALONE)) {
            tracing::warn!("other users can read {}, and only its owner can change that: {error}", path.display());
        }
    }
}
