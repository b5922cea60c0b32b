//! Records, and how they are read. A record is the content that one key of a series had for a range of time.
//!
//! Each kind of resource has a series of snapshots, named by its word. The other series are named here.
//!
//! The index `records_by_key` leaves out the series `checked`. SQLite uses it only for a query that says
//! `series != 'checked'`, so several queries say that beside a narrower condition.

use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use sqlx::SqliteConnection;

use super::{Body, NOW};
use crate::model::{Declared, Finding, Str};

pub const DECLARATION: &str = "declaration";
pub const CHECKED: &str = "checked";
pub const FINDING: &str = "finding";
pub const IGNORED: &str = "ignored";
/// The images that instances run, with how many each owner has.
pub const IMAGES: &str = "images";
pub const TAGS: &str = "tags";
pub const VERSIONS: &str = "versions";
/// The report's overview. It is in the shared scope.
pub const OVERVIEW: &str = "overview";
/// A scan's diagnostics. They have the overview's name, in the scan's own scope.
pub const DIAGNOSTICS: &str = OVERVIEW;
/// The problems of the declarations that belong to no one scope.
pub const UNPLACED: &str = "unplaced";
/// The keys of the tags that a scope's past has been scrubbed of, by resource.
pub const SECRET_TAGS: &str = "secret_tags";

#[derive(sqlx::FromRow)]
pub struct KeyedBody {
    pub key: String,
    #[sqlx(flatten)]
    pub body: Body,
}

/// In two halves, so that each can use the index.
pub const AS_OF: &str = "
    SELECT key, base, patch
    FROM records JOIN contents USING (hash)
    WHERE scope_id = ?1 AND series = ?2 AND valid_to IS NULL AND valid_from <= ?3
    UNION ALL
    SELECT key, base, patch
    FROM records JOIN contents USING (hash)
    WHERE scope_id = ?1 AND series = ?2 AND valid_to > ?3 AND valid_from <= ?3";

/// The start of a declaration's key. A digest in hexadecimal follows it.
pub fn claim_prefix(at: &Declared) -> String {
    format!("\u{1f}{}\u{1f}{}\u{1f}", at.source, at.written_address())
}

/// The keys and contents of a series as it was at `at`.
pub async fn read<T: DeserializeOwned + Send>(
    db: &mut SqliteConnection,
    scope: i64,
    series: &str,
    at: i64,
) -> Result<Vec<(Str, T)>> {
    let rows: Vec<KeyedBody> = sqlx::query_as(AS_OF).bind(scope).bind(series).bind(at).fetch_all(db).await?;
    let parse = |KeyedBody { key, body }| {
        let content = body.parse().with_context(|| format!("the stored {series} {key} is damaged"))?;
        Ok((key.into(), content))
    };
    rows.into_par_iter().map(parse).collect()
}

/// As [`read`], without the keys.
pub async fn contents<T: DeserializeOwned + Send>(
    db: &mut SqliteConnection,
    scope: i64,
    series: &str,
    at: i64,
) -> Result<Vec<T>> {
    Ok(read(db, scope, series, at).await?.into_iter().map(|(_, content)| content).collect())
}

/// The content of a series that holds just one.
pub async fn single<T: DeserializeOwned + Send>(
    db: &mut SqliteConnection,
    scope: i64,
    series: &str,
    at: i64,
) -> Result<Option<T>> {
    Ok(contents(db, scope, series, at).await?.pop())
}

/// When the current overview began, or 0.
pub async fn last_overview_time(db: &mut SqliteConnection) -> Result<i64> {
    let query = "
        SELECT coalesce(max(valid_from), 0) FROM records WHERE scope_id = 0 AND series = 'overview' AND valid_to IS NULL";
    Ok(sqlx::query_scalar(query).fetch_one(db).await?)
}

/// The scope's open findings, ignored or not. A finding that is ignored in part comes twice.
pub async fn open_findings(db: &mut SqliteConnection, scope: i64) -> Result<Vec<Finding>> {
    let mut findings = contents(db, scope, FINDING, NOW).await?;
    findings.extend(contents::<Finding>(db, scope, IGNORED, NOW).await?);
    Ok(findings)
}

/// What the series holds now under these keys.
pub async fn find<T: DeserializeOwned>(
    db: &mut SqliteConnection,
    scope: i64,
    series: &str,
    keys: RangeInclusive<&str>,
) -> Result<Vec<T>> {
    let query = "
        SELECT base, patch
        FROM records INDEXED BY records_by_key JOIN contents USING (hash)
        WHERE key BETWEEN ? AND ? AND series != 'checked'
            AND scope_id = ? AND series = ? AND valid_to IS NULL";
    let bodies: Vec<Body> =
        sqlx::query_as(query).bind(*keys.start()).bind(*keys.end()).bind(scope).bind(series).fetch_all(db).await?;
    bodies.iter().map(Body::parse).collect()
}
