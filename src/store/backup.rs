//! A copy of the database as it is at one moment.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Store, explained, files, inspect};

impl Store {
    /// The copy is for its owner's eyes alone, and gets its name only once it is whole.
    pub async fn backup(&self, to: &Path) -> Result<()> {
        let is_folder = to.is_dir() || to.as_os_str().as_encoded_bytes().ends_with(b"/");
        let name = to.file_name().filter(|_| !is_folder).context("that is a folder; give the name of a new file")?;
        let folder =
            Path::new(".").join(to).with_file_name("").canonicalize().context("check that its folder exists")?;
        let (to, database) = (folder.join(name), self.reader.connect_options().get_filename().canonicalize()?);
        ensure!(!files::all(&database).contains(&to), "that is one of the database's own files; give another name");
        // SQLite would take an earlier database's log for the copy's.
        for taken in ["", files::WAL, files::JOURNAL].map(|suffix| files::beside(&to, suffix)) {
            ensure!(taken.symlink_metadata().is_err(), "{} exists already; give another name", taken.display());
        }
        let partial = tempfile::Builder::new().prefix(".fleetdrift-").suffix(".partial").tempfile_in(&folder);
        let partial = partial.context("check that its folder can be written")?;
        explained(async {
            let mut db = self.reader.acquire().await?;
            inspect::pages(&mut db).await?;
            let path = partial.path().to_str().context("its folder's name is not UTF-8")?;
            Ok(sqlx::query("VACUUM INTO ?").bind(path).execute(&mut *db).await?)
        })
        .await?;
        partial.as_file().sync_all()?;
        partial.persist_noclobber(to).map_err(|failure| failure.error)?;
        Ok(File::open(folder)?.sync_all()?)
    }
}
