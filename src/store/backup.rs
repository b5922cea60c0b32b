//! A copy of the database as it is at one moment.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use sqlx::sqlite::SqliteJournalMode;
use sqlx::{ConnectOptions, Connection, SqliteConnection};
use tempfile::NamedTempFile;

use super::errors::explained;
use super::{Store, body, files, inspect, open, secrets};

impl Store {
    /// Only its owner can read the copy, and it gets its name only once it is whole. It keeps the database's format,
    /// but not the secrets that an older format leaked.
    pub async fn backup(&self, to: &Path) -> Result<()> {
        let to = self.check_destination(to)?;
        let folder = to.with_file_name("");
        let partial = partial_file(&folder)?;
        explained(async {
            let mut db = self.reader.acquire().await?;
            inspect::check_pages(&mut db).await?;
            copy_into(&mut db, partial.path()).await
        })
        .await?;
        explained(scrub(partial.path())).await?;
        partial.as_file().sync_all()?;
        partial.persist_noclobber(to).map_err(|failure| failure.error)?;
        Ok(File::open(folder)?.sync_all()?)
    }

    /// Refuses a name that is taken, and returns the real path.
    fn check_destination(&self, to: &Path) -> Result<PathBuf> {
        let is_folder = to.is_dir() || to.as_os_str().as_encoded_bytes().ends_with(b"/");
        let name = match to.file_name() {
            Some(name) if !is_folder => name,
            _ => bail!("that is a folder; give the name of a new file"),
        };
        let folder = Path::new(".").join(to).with_file_name("");
        let to = folder.canonicalize().context("check that its folder exists")?.join(name);

        let database = self.reader.connect_options().get_filename().canonicalize()?;
        ensure!(!files::all(&database).contains(&to), "that is one of the database's own files; give another name");
        // SQLite would take an earlier database's log for the copy's.
        for suffix in ["", files::WAL, files::JOURNAL] {
            let path = files::beside(&to, suffix);
            ensure!(path.symlink_metadata().is_err(), "{} exists already; give another name", path.display());
        }
        Ok(to)
    }
}

/// An empty file that only its owner can read, and that is deleted unless it is given its final name.
pub fn partial_file(folder: &Path) -> Result<NamedTempFile> {
    let file = tempfile::Builder::new().prefix(".fleetdrift-").suffix(".partial").tempfile_in(folder);
    file.context("check that its folder can be written")
}

pub async fn copy_into(db: &mut SqliteConnection, copy: &Path) -> Result<()> {
    let copy = copy.to_str().context("its folder's name is not UTF-8")?;
    sqlx::query("VACUUM INTO ?").bind(copy).execute(db).await?;
    Ok(())
}

async fn scrub(copy: &Path) -> Result<()> {
    // A journal would hold the secrets, and a copy that fails is thrown away in any case.
    let mut db = open::options(copy).journal_mode(SqliteJournalMode::Off).connect().await?;
    body::read_any_format(&mut db).await?;
    secrets::scrub_copy(&mut db).await?;
    Ok(db.close().await?)
}
