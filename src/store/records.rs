//! Keyed content over time. Writing a series again costs rows only for what changed.

use std::collections::HashMap;

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::{QueryBuilder, SqliteConnection};

use crate::drift::Claim;
use crate::model::{Declared, Str};

/// The scope id of records that belong to no one scope.
pub const SHARED: i64 = 0;
pub const NOW: i64 = i64::MAX;
/// Well below SQLite's 32,766 values a statement.
pub const ROWS_A_STATEMENT: usize = 500;

pub const DECLARATION: &str = "declaration";
pub const CHECKED: &str = "checked";
pub const FINDING: &str = "finding";
pub const IGNORED: &str = "ignored";
pub const TAGS: &str = "tags";
pub const VERSIONS: &str = "versions";
pub const OVERVIEW: &str = "overview";

pub struct Record {
    key: Str,
    pub hash: [u8; 16],
    body: String,
}

impl Record {
    pub fn new(key: impl Into<Str>, content: &impl Serialize) -> Self {
        let body = serde_json::to_string(content).expect("the model's maps have text keys");
        let mut hash = [0; 16];
        hash.copy_from_slice(&blake3::hash(body.as_bytes()).as_bytes()[..16]);
        Self { key: key.into(), hash, body }
    }

    /// Twins can share an address, so a digest of the content follows it.
    pub fn of_claim(claim: &Claim) -> Self {
        let record = Self::new("", claim);
        Self {
            key: compact_str::format_compact!(
                "{}{:016x}",
                claim_prefix(&claim.declaration.at),
                u128::from_be_bytes(record.hash) as u64
            ),
            ..record
        }
    }
}

pub fn claim_prefix(at: &Declared) -> String {
    format!("\u{1f}{}\u{1f}{}\u{1f}", at.source, at.address)
}

/// Makes `records` the series' content from `at` on.
pub async fn write(db: &mut SqliteConnection, scope: i64, series: &str, records: &[Record], at: i64) -> Result<()> {
    let current = "SELECT key, hash, rowid FROM records WHERE scope_id = ? AND series = ? AND valid_to IS NULL";
    let current: Vec<(String, Vec<u8>, i64)> =
        sqlx::query_as(current).bind(scope).bind(series).fetch_all(&mut *db).await?;
    let mut ended: HashMap<(&str, &[u8]), i64> =
        current.iter().map(|(key, hash, row)| ((key.as_str(), hash.as_slice()), *row)).collect();
    let mut seen = std::collections::HashSet::new();
    let distinct = records.iter().filter(|record| seen.insert(&record.key));
    let new: Vec<&Record> =
        distinct.filter(|record| ended.remove(&(record.key.as_str(), &record.hash[..])).is_none()).collect();

    if !ended.is_empty() {
        let rows = serde_json::to_string(&Vec::from_iter(ended.into_values()))?;
        sqlx::query("UPDATE records SET valid_to = ? WHERE rowid IN (SELECT value FROM json_each(?))")
            .bind(at)
            .bind(rows)
            .execute(&mut *db)
            .await?;
    }
    for chunk in new.chunks(ROWS_A_STATEMENT) {
        let mut contents = QueryBuilder::new("INSERT OR IGNORE INTO contents (hash, body) ");
        contents.push_values(chunk, |mut row, record| {
            row.push_bind(&record.hash[..]).push_bind(&record.body);
        });
        contents.build().persistent(false).execute(&mut *db).await?;
        let mut ranges = QueryBuilder::new("INSERT INTO records (scope_id, series, key, hash, valid_from) ");
        ranges.push_values(chunk, |mut row, record| {
            row.push_bind(scope)
                .push_bind(series)
                .push_bind(record.key.as_str())
                .push_bind(&record.hash[..])
                .push_bind(at);
        });
        ranges.build().persistent(false).execute(&mut *db).await?;
    }
    Ok(())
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
