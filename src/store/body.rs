//! The JSON of a record or a finding, as a query gives it: `SELECT base, patch FROM records JOIN contents USING (hash)`.
//!
//! Such a query must not name the table of `patch`, since in a file of an older format it is a column of a view.

use std::borrow::Cow;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use sqlx::{AssertSqlSafe, SqliteConnection};

use super::{inspect, patch};

/// The first format that has patches.
const PATCHED_FORMAT: i64 = 4;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, sqlx::FromRow)]
pub struct Body {
    pub base: String,
    /// `None` if the base is the whole body.
    pub patch: Option<Vec<u8>>,
}

impl Body {
    pub fn text(&self) -> Result<Cow<'_, str>> {
        match &self.patch {
            Some(patch) => Ok(patched(&self.base, patch)?.into()),
            None => Ok(self.base.as_str().into()),
        }
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(serde_json::from_str(&self.text()?)?)
    }
}

pub fn patched(base: &str, patch: &[u8]) -> Result<String> {
    let text = patch::apply(base.as_bytes(), patch).and_then(|bytes| String::from_utf8(bytes).ok());
    text.context("a stored patch is damaged; restore a backup")
}

/// Lets this connection read the bodies of a file that is not migrated.
pub async fn read_any_format(db: &mut SqliteConnection) -> Result<()> {
    if !has_patches(db).await? {
        read_in_place(db, "NULL").await?;
    }
    Ok(())
}

/// Makes this connection read the value of the SQL expression in place of each content, unless it is `NULL`.
pub async fn read_in_place(db: &mut SqliteConnection, expression: &str) -> Result<()> {
    let columns = if has_patches(db).await? {
        format!("coalesce({expression}, base) AS base")
    } else {
        format!("coalesce({expression}, body) AS base, NULL AS patch")
    };
    // A temporary view hides the table of the same name.
    let statements = format!(
        "DROP VIEW IF EXISTS temp.contents;
         CREATE TEMP VIEW contents AS SELECT hash, {columns} FROM main.contents"
    );
    sqlx::query(AssertSqlSafe(statements)).execute(db).await?;
    Ok(())
}

async fn has_patches(db: &mut SqliteConnection) -> Result<bool> {
    Ok(inspect::format_version(db).await? >= Some(PATCHED_FORMAT))
}
