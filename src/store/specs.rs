//! The versions of specifications that URLs have served.

use anyhow::Result;
use sqlx::Sqlite;
use sqlx::query::Query;
use sqlx::sqlite::SqliteArguments;

use super::Store;
use super::errors::explained;

/// What is known of a stored version without its content.
#[derive(Clone, sqlx::FromRow)]
pub struct SpecVersion {
    pub id: i64,
    pub url: String,
    pub version: String,
    pub date: Option<String>,
    pub accepted: bool,
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

impl Store {
    /// Oldest first.
    pub async fn spec_versions(&self) -> Result<Vec<SpecVersion>> {
        let query = "SELECT id, url, version, date, accepted, etag, last_modified FROM spec_versions ORDER BY id";
        Ok(sqlx::query_as(query).fetch_all(&self.reader).await?)
    }

    pub async fn spec_body(&self, id: i64) -> Result<Vec<u8>> {
        Ok(sqlx::query_scalar("SELECT body FROM spec_versions WHERE id = ?").bind(id).fetch_one(&self.reader).await?)
    }

    /// The version's `id` and `accepted` are not used.
    pub async fn add_spec_version(&self, version: &SpecVersion, body: &[u8]) -> Result<()> {
        let insert = "
            INSERT INTO spec_versions (url, version, date, etag, last_modified, body, stored_at)
            VALUES (?, ?, ?, ?, ?, ?, CAST(unixepoch('subsec') * 1000 AS INTEGER))";
        let query = sqlx::query(insert)
            .bind(&version.url)
            .bind(&version.version)
            .bind(&version.date)
            .bind(&version.etag)
            .bind(&version.last_modified)
            .bind(body);
        self.write(query).await
    }

    /// Records the ETag and time with which the same content was served again.
    pub async fn update_spec_validators(&self, version: &SpecVersion) -> Result<()> {
        let query = sqlx::query("UPDATE spec_versions SET etag = ?, last_modified = ? WHERE id = ?");
        self.write(query.bind(&version.etag).bind(&version.last_modified).bind(version.id)).await
    }

    pub async fn accept_spec_version(&self, id: i64) -> Result<()> {
        self.write(sqlx::query("UPDATE spec_versions SET accepted = 1 WHERE id = ?").bind(id)).await
    }

    async fn write(&self, query: Query<'_, Sqlite, SqliteArguments>) -> Result<()> {
        explained(async { Ok(query.execute(&self.writer).await?) }).await?;
        Ok(())
    }
}
