//! Writes a series again, at the cost of rows only for what changed.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;
use sqlx::{AssertSqlSafe, SqliteConnection};
use tokio::task::block_in_place;

use crate::model::Str;

/// Well below SQLite's 32,766 values a statement.
pub const ROWS_A_STATEMENT: usize = 500;

/// Leaves the content's JSON in `body`.
pub fn hash(content: &impl Serialize, body: &mut Vec<u8>) -> u128 {
    body.clear();
    serde_json::to_writer(&mut *body, content).expect("the model's maps have text keys");
    hash_of(body)
}

pub fn hash_of(body: &[u8]) -> u128 {
    u128::from_be_bytes(*blake3::hash(body).as_bytes().first_chunk().expect("a hash has 32 bytes"))
}

struct Record {
    key: Str,
    hash: u128,
    /// `None` if the series has it already.
    body: Option<Vec<u8>>,
}

/// One scope's records from one moment on.
pub struct Writer<'a> {
    pub db: &'a mut SqliteConnection,
    pub scope: i64,
    pub at: i64,
}

impl Writer<'_> {
    /// Makes `content` all that the series holds.
    pub async fn only(&mut self, series: &str, content: &(impl Serialize + Sync)) -> Result<()> {
        self.series(series, std::slice::from_ref(content), |_, _| Str::default()).await
    }

    /// Makes `items` the series' content. `key` is given each with its hash.
    pub async fn series<T: Serialize + Sync>(
        &mut self,
        series: &str,
        items: &[T],
        key: impl Fn(&T, u128) -> Str + Sync,
    ) -> Result<()> {
        self.keyed(series, items, |item, body| {
            let hash = hash(item, body);
            (key(item, hash), hash)
        })
        .await
    }

    /// As [`Self::series`], where `serialise` gives an item's key and [`hash`].
    pub async fn keyed<T: Sync>(
        &mut self,
        series: &str,
        items: &[T],
        serialise: impl Fn(&T, &mut Vec<u8>) -> (Str, u128) + Sync,
    ) -> Result<()> {
        let (mut ended, mut seen, mut new) = (self.current(series).await?, HashSet::new(), Vec::new());
        // SQLite's thread writes one chunk while the next is serialised, and no other bodies are held.
        for chunk in items.chunks(ROWS_A_STATEMENT) {
            let record = |body: &mut Vec<u8>, item| {
                let (key, hash) = serialise(item, body);
                let is_new = ended.get(&key).is_none_or(|(stored, _)| *stored != hash);
                Record { key, hash, body: is_new.then(|| body.clone()) }
            };
            let next = async { block_in_place(|| chunk.par_iter().map_init(Vec::new, record).collect::<Vec<_>>()) };
            let (written, next) = futures::join!(self.insert(series, new), next);
            written?;
            new = Vec::new();
            for record in next.into_iter().filter(|record| seen.insert(record.key.clone())) {
                match record.body {
                    Some(_) => new.push(record),
                    None => drop(ended.remove(&record.key)),
                }
            }
        }
        self.insert(series, new).await?;
        if !ended.is_empty() {
            let rows = serde_json::to_string(&Vec::from_iter(ended.into_values().map(|(_, row)| row)))?;
            let end = sqlx::query("UPDATE records SET valid_to = ? WHERE rowid IN (SELECT value FROM json_each(?))");
            end.bind(self.at).bind(rows).execute(&mut *self.db).await?;
        }
        Ok(())
    }

    /// Each key's hash and row. They come as one value, since rows cross from SQLite's thread one by one.
    async fn current(&mut self, series: &str) -> Result<HashMap<Str, (u128, i64)>> {
        let query = "SELECT json_group_array(json_array(key, hex(hash), rowid)) FROM records
                     WHERE scope_id = ? AND series = ? AND valid_to IS NULL";
        let rows: String = sqlx::query_scalar(query).bind(self.scope).bind(series).fetch_one(&mut *self.db).await?;
        let rows: Vec<(Str, &str, i64)> = serde_json::from_str(&rows)?;
        let mut current = HashMap::with_capacity(rows.len());
        for (key, hash, row) in rows {
            current.insert(key, (u128::from_str_radix(hash, 16)?, row));
        }
        Ok(current)
    }

    async fn insert(&mut self, series: &str, mut records: Vec<Record>) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        let values = vec!["(?, ?)"; records.len()].join(",");
        let both = format!(
            "INSERT OR IGNORE INTO contents (hash, body) VALUES {values};
             INSERT INTO records (scope_id, series, valid_from, key, hash) SELECT ?, ?, ?, * FROM (VALUES {values})"
        );
        // Only a full chunk's statement is likely to be wanted again.
        let mut query = sqlx::query(AssertSqlSafe(both)).persistent(records.len() == ROWS_A_STATEMENT);
        for Record { hash, body, .. } in &mut records {
            query = query.bind(hash.to_be_bytes().to_vec()).bind(body.take().map(String::from_utf8).transpose()?);
        }
        query = query.bind(self.scope).bind(series).bind(self.at);
        for Record { key, hash, .. } in records {
            query = query.bind(key.into_string()).bind(hash.to_be_bytes().to_vec());
        }
        query.execute(&mut *self.db).await?;
        Ok(())
    }
}
