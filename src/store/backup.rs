//! A copy of the database as it is at one moment.

use std::path::Path;

use anyhow::Result;

use super::{Store, private_file};

impl Store {
    pub async fn backup(&self, to: &Path) -> Result<()> {
        drop(private_file(to)?);
        sqlx::query("VACUUM INTO ?").bind(to.to_string_lossy().as_ref()).execute(&self.reader).await?;
        Ok(())
    }
}
