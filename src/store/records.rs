//! Keyed content over time: the series, and how each is read.

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use sqlx::SqliteConnection;

use crate::model::{Declared, Finding, Str};

/// The scope id of records that belong to no one scope.
pub const SHARED: i64 = 0;
pub const NOW: i64 = i64::MAX;

pub const DECLARATION: &str = "declaration";
pub const CHECKED: &str = "checked";
pub const FINDING: &str = "finding";
pub const IGNORED: &str = "ignored";
pub const TAGS: &str = "tags";
pub const VERSIONS: &str = "versions";
/// The report's overview, or within a scope its scan's remarks.
pub const OVERVIEW: &str = "overview";
/// The problems of the declarations that belong to no one scope.
pub const UNPLACED: &str = "unplaced";
/// The keys of the tags that a scope's past has been scrubbed of, by resource.
pub const SECRET_TAGS: &str = "secret_tags";

pub fn claim_prefix(at: &Declared) -> String {
    format!("\u{1f}{}\u{1f}{}\u{1f}", at.source, at.address)
}

/// The series as it was at `at`.
pub async fn read<T: DeserializeOwned + Send>(
    db: &mut SqliteConnection,
    scope: i64,
    series: &str,
    at: i64,
) -> Result<Vec<(Str, T)>> {
    // Two halves, so that each can use the index.
    let query = "SELECT key, body FROM records JOIN contents USING (hash)
                 WHERE scope_id = ?1 AND series = ?2 AND valid_to IS NULL AND valid_from <= ?3
                 UNION ALL
                 SELECT key, body FROM records JOIN contents USING (hash)
                 WHERE scope_id = ?1 AND series = ?2 AND valid_to > ?3 AND valid_from <= ?3";
    let rows: Vec<(String, String)> = sqlx::query_as(query).bind(scope).bind(series).bind(at).fetch_all(db).await?;
    let parse = |(key, body): (String, String)| {
        let content = serde_json::from_str(&body).with_context(|| format!("the stored {series} {key} is damaged"))?;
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

/// Ignored ones too. One that is ignored in part comes twice.
pub async fn open_findings(db: &mut SqliteConnection, scope: i64) -> Result<Vec<Finding>> {
    let mut findings = contents(db, scope, FINDING, NOW).await?;
    findings.extend(contents::<Finding>(db, scope, IGNORED, NOW).await?);
    Ok(findings)
}

/// What the series holds now under keys from `first` to `last`.
pub async fn between<T: DeserializeOwned>(
    db: &mut SqliteConnection,
    scope: i64,
    series: &str,
    [first, last]: [&str; 2],
) -> Result<Vec<T>> {
    let query = "SELECT body FROM records INDEXED BY records_by_key JOIN contents USING (hash)
                 WHERE key BETWEEN ? AND ? AND series != 'checked' AND scope_id = ? AND series = ? AND valid_to IS NULL";
    let bodies: Vec<String> =
        sqlx::query_scalar(query).bind(first).bind(last).bind(scope).bind(series).fetch_all(db).await?;
    bodies.iter().map(|body| Ok(serde_json::from_str(body)?)).collect()
}
