//! Writes a series again, at the cost of rows only for what changed.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sqlx::{AssertSqlSafe, SqliteConnection};
use tokio::task::block_in_place;

use crate::model::Str;

/// Well below SQLite's limit of 32,766 values in a statement.
pub const ROWS_PER_STATEMENT: usize = 500;

/// The hash that a content is stored by. Leaves its JSON in `body`.
pub fn hash(content: &impl Serialize, body: &mut Vec<u8>) -> u128 {
    body.clear();
    serde_json::to_writer(&mut *body, content).expect("the model's maps have text keys");
    hash_of(body)
}

pub fn hash_of(body: &[u8]) -> u128 {
    u128::from_be_bytes(*blake3::hash(body).as_bytes().first_chunk().expect("a hash has 32 bytes"))
}

/// A hash as its column holds it.
pub fn blob(hash: u128) -> Vec<u8> {
    hash.to_be_bytes().to_vec()
}

struct NextRecord {
    key: Str,
    hash: u128,
    /// `None` if the series already has this content under this key.
    body: Option<Vec<u8>>,
}

struct CurrentRecord {
    hash: u128,
    rowid: i64,
}

/// Writes one scope's records, valid from one moment on.
pub struct Writer<'a> {
    pub db: &'a mut SqliteConnection,
    pub scope: i64,
    pub at: i64,
}

impl Writer<'_> {
    /// Makes `content` all that the series holds.
    pub async fn single(&mut self, series: &str, content: &(impl Serialize + Sync)) -> Result<()> {
        self.series(series, std::slice::from_ref(content), |_, _| Str::default()).await
    }

    /// Ends every record of the series.
    pub async fn clear(&mut self, series: &str) -> Result<()> {
        let current = self.current(series).await?;
        self.end(current).await
    }

    /// Makes `items` all that the series holds. `key_of` is given each item with its hash.
    pub async fn series<T: Serialize + Sync>(
        &mut self,
        series: &str,
        items: &[T],
        key_of: impl Fn(&T, u128) -> Str + Sync,
    ) -> Result<()> {
        let serialise = |item: &T, body: &mut Vec<u8>| {
            let hash = hash(item, body);
            (key_of(item, hash), hash)
        };
        self.replace(series, items, serialise).await
    }

    /// As [`Self::series`], for contents that come with their keys.
    pub async fn keyed<T: Serialize + Sync>(&mut self, series: &str, items: &[(&Str, &T)]) -> Result<()> {
        self.replace(series, items, |(key, content), body| (Str::clone(key), hash(content, body))).await
    }

    /// `serialise` gives an item's key and [`hash`].
    async fn replace<T: Sync>(
        &mut self,
        series: &str,
        items: &[T],
        serialise: impl Fn(&T, &mut Vec<u8>) -> (Str, u128) + Sync,
    ) -> Result<()> {
        let mut to_end = self.current(series).await?;
        let mut to_insert = Vec::new();
        let mut seen_keys = HashSet::new();
        // SQLite's thread writes one chunk while the next is serialised, and no other bodies are held.
        for chunk in items.chunks(ROWS_PER_STATEMENT) {
            let record_of = |body: &mut Vec<u8>, item| {
                let (key, hash) = serialise(item, body);
                let is_new = to_end.get(&key).is_none_or(|current| current.hash != hash);
                NextRecord { key, hash, body: is_new.then(|| body.clone()) }
            };
            let serialising =
                async { block_in_place(|| chunk.par_iter().map_init(Vec::new, record_of).collect::<Vec<_>>()) };
            let (inserted, records) = futures::join!(self.insert(series, to_insert), serialising);
            inserted?;

            to_insert = Vec::new();
            for record in records {
                if !seen_keys.insert(record.key.clone()) {
                    continue;
                }
                if record.body.is_some() {
                    to_insert.push(record);
                } else {
                    to_end.remove(&record.key);
                }
            }
        }
        self.insert(series, to_insert).await?;
        self.end(to_end).await
    }

    /// The keys that the series holds now.
    pub async fn keys(&mut self, series: &str) -> Result<HashSet<Str>> {
        Ok(self.current(series).await?.into_keys().collect())
    }

    async fn current(&mut self, series: &str) -> Result<HashMap<Str, CurrentRecord>> {
        #[derive(Deserialize)]
        struct Row<'a> {
            key: Str,
            hash: &'a str,
            rowid: i64,
        }
        // One JSON value is much faster than many rows, which cross from SQLite's thread one by one.
        let query = "
            SELECT json_group_array(json_array(key, hex(hash), rowid))
            FROM records
            WHERE scope_id = ? AND series = ? AND valid_to IS NULL";
        let json: String = sqlx::query_scalar(query).bind(self.scope).bind(series).fetch_one(&mut *self.db).await?;
        let rows: Vec<Row> = serde_json::from_str(&json)?;
        let mut current = HashMap::with_capacity(rows.len());
        for row in rows {
            current.insert(row.key, CurrentRecord { hash: u128::from_str_radix(row.hash, 16)?, rowid: row.rowid });
        }
        Ok(current)
    }

    async fn insert(&mut self, series: &str, mut records: Vec<NextRecord>) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        let pairs = vec!["(?, ?)"; records.len()].join(",");
        let statements = format!(
            "INSERT OR IGNORE INTO contents (hash, body) VALUES {pairs};
             INSERT INTO records (scope_id, series, valid_from, key, hash) SELECT ?, ?, ?, * FROM (VALUES {pairs})"
        );
        // Only a full chunk's statements are likely to be wanted again.
        let mut query = sqlx::query(AssertSqlSafe(statements)).persistent(records.len() == ROWS_PER_STATEMENT);
        for record in &mut records {
            let body = record.body.take().map(String::from_utf8).transpose()?;
            query = query.bind(blob(record.hash)).bind(body);
        }
        query = query.bind(self.scope).bind(series).bind(self.at);
        for record in records {
            query = query.bind(record.key.into_string()).bind(blob(record.hash));
        }
        query.execute(&mut *self.db).await?;
        Ok(())
    }

    async fn end(&mut self, records: HashMap<Str, CurrentRecord>) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        let rowids: Vec<i64> = records.into_values().map(|record| record.rowid).collect();
        sqlx::query("UPDATE records SET valid_to = ? WHERE rowid IN (SELECT value FROM json_each(?))")
            .bind(self.at)
            .bind(serde_json::to_string(&rowids)?)
            .execute(&mut *self.db)
            .await?;
        Ok(())
    }
}
