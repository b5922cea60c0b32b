//! Writes a series again, at the cost of rows only for what changed.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sqlx::{AssertSqlSafe, SqliteConnection};
use tokio::task::block_in_place;

use super::bases::{Bases, NewBody, Patched, Predecessor};
use super::hash::{Digest, Hash};
use crate::model::Str;

/// Well below SQLite's limit of 32,766 values in a statement.
const ROWS_PER_STATEMENT: usize = 500;

/// What a series is to hold under one key.
pub trait Item: Sync {
    fn content(&self) -> impl Serialize;

    /// `hash` is the content's.
    fn key(&self, hash: Hash) -> Str;

    /// The items of one family are likely to be alike, so that one can be stored as a patch on another.
    fn family(&self) -> &str {
        ""
    }
}

struct Single<'a, T>(&'a T);

impl<T: Serialize + Sync> Item for Single<'_, T> {
    fn content(&self) -> impl Serialize {
        self.0
    }

    fn key(&self, _: Hash) -> Str {
        Str::default()
    }
}

/// Leaves the item's JSON in `text`.
fn serialise(item: &impl Item, text: &mut Vec<u8>) -> (Str, Hash) {
    text.clear();
    serde_json::to_writer(&mut *text, &item.content()).expect("the model's maps have text keys");
    let hash = Hash::of(text);
    (item.key(hash), hash)
}

struct CurrentRecord {
    rowid: i64,
    digest: Digest,
    stored_as: Predecessor,
}

type CurrentRecords = HashMap<Str, CurrentRecord>;

struct NewRecord<'a> {
    key: Str,
    body: NewBody<'a>,
    /// `None` to store it whole.
    patched: Option<Patched>,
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
        self.series(series, &[Single(content)]).await
    }

    /// Ends every record of the series.
    pub async fn clear(&mut self, series: &str) -> Result<()> {
        let current = self.current(series).await?;
        self.end(current).await
    }

    /// Makes `items` all that the series holds. Of several with one key, it takes the first.
    pub async fn series<T: Item>(&mut self, series: &str, items: &[T]) -> Result<()> {
        let mut to_end = self.current(series).await?;
        let mut bases = Bases::default();
        let mut changed = if to_end.is_empty() {
            Vec::from_iter(items)
        } else {
            block_in_place(|| pick_changed(items, &mut to_end, &mut bases))
        };
        if !changed.is_empty() {
            items.iter().for_each(|item| bases.count_in(item.family()));
        }
        changed.sort_by(|one, other| one.family().cmp(other.family()));

        let mut seen_keys = HashSet::new();
        // Only one chunk's bodies are held at a time.
        for chunk in changed.chunks(ROWS_PER_STATEMENT) {
            let mut records = block_in_place(|| new_records(chunk, &to_end));
            records.retain(|record| seen_keys.insert(record.key.clone()));
            bases.load(self.db, Vec::from_iter(records.iter().map(|record| &record.body))).await?;
            block_in_place(|| {
                for record in &mut records {
                    record.patched = bases.patch(&record.body);
                }
            });
            self.insert_contents(&mut records).await?;
            self.insert_records(series, records).await?;
        }
        self.end(to_end).await
    }

    /// The keys that the series holds now.
    pub async fn keys(&mut self, series: &str) -> Result<HashSet<Str>> {
        Ok(self.current(series).await?.into_keys().collect())
    }

    async fn current(&mut self, series: &str) -> Result<CurrentRecords> {
        #[derive(Deserialize)]
        struct Row<'a> {
            key: Str,
            rowid: i64,
            base: &'a str,
            digest: &'a str,
            patch_bytes: Option<usize>,
        }
        // One JSON value is much faster than many rows, which cross from SQLite's thread one by one.
        let query = "
            SELECT json_group_array(json_array(key, rowid, hex(hash), hex(digest), length(patch)))
            FROM records
            WHERE scope_id = ? AND series = ? AND valid_to IS NULL";
        let json: String = sqlx::query_scalar(query).bind(self.scope).bind(series).fetch_one(&mut *self.db).await?;
        let rows: Vec<Row> = serde_json::from_str(&json)?;
        let mut current = HashMap::with_capacity(rows.len());
        for row in rows {
            let base = Hash::from_hex(row.base)?;
            let digest = if row.digest.is_empty() { base.digest() } else { hex::FromHex::from_hex(row.digest)? };
            let stored_as = Predecessor { base, patch_bytes: row.patch_bytes.unwrap_or(0) };
            current.insert(row.key, CurrentRecord { rowid: row.rowid, digest, stored_as });
        }
        Ok(current)
    }

    /// Stores, and takes, the bodies of the records that have no patch.
    async fn insert_contents(&mut self, records: &mut [NewRecord<'_>]) -> Result<()> {
        let whole = Vec::from_iter(records.iter_mut().filter(|record| record.patched.is_none()));
        if whole.is_empty() {
            return Ok(());
        }
        let rows = vec!["(?, ?)"; whole.len()].join(",");
        let insert = format!("INSERT OR IGNORE INTO contents (hash, base) VALUES {rows}");
        let mut query = sqlx::query(AssertSqlSafe(insert)).persistent(false);
        for NewRecord { body, .. } in whole {
            query = query.bind(body.hash.blob()).bind(String::from_utf8(std::mem::take(&mut body.text))?);
        }
        query.execute(&mut *self.db).await?;
        Ok(())
    }

    async fn insert_records(&mut self, series: &str, records: Vec<NewRecord<'_>>) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        let rows = vec!["(?, ?, ?, ?)"; records.len()].join(",");
        let insert = format!(
            "INSERT INTO records (scope_id, series, valid_from, key, hash, patch, digest)
             SELECT ?, ?, ?, * FROM (VALUES {rows})"
        );
        // Only a full chunk's statement is likely to be wanted again.
        let mut query = sqlx::query(AssertSqlSafe(insert)).persistent(records.len() == ROWS_PER_STATEMENT);
        query = query.bind(self.scope).bind(series).bind(self.at);
        for NewRecord { key, body, patched } in records {
            query = query.bind(key.into_string());
            query = match patched {
                Some(Patched { base, patch }) => query.bind(base.blob()).bind(patch).bind(body.hash.digest().to_vec()),
                None => query.bind(body.hash.blob()).bind(None::<Vec<u8>>).bind(None::<Vec<u8>>),
            };
        }
        query.execute(&mut *self.db).await?;
        Ok(())
    }

    async fn end(&mut self, records: CurrentRecords) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        let rowids: Vec<i64> = records.into_values().map(|record| record.rowid).collect();
        // The time takes the digest's room, so the row does not outgrow its page.
        sqlx::query("UPDATE records SET valid_to = ?, digest = NULL WHERE rowid IN (SELECT value FROM json_each(?))")
            .bind(self.at)
            .bind(serde_json::to_string(&rowids)?)
            .execute(&mut *self.db)
            .await?;
        Ok(())
    }
}

/// The items that `current` does not hold as they are. Takes the others out of it, and notes each family's bases.
fn pick_changed<'a, T: Item>(items: &'a [T], current: &mut CurrentRecords, bases: &mut Bases<'a>) -> Vec<&'a T> {
    let hashes: Vec<(Str, Hash)> = items.par_iter().map_init(Vec::new, |text, item| serialise(item, text)).collect();
    let mut changed = Vec::new();
    let mut stored = Vec::with_capacity(current.len());
    let mut seen_keys = HashSet::with_capacity(items.len());
    for (item, (key, hash)) in items.iter().zip(&hashes) {
        if !seen_keys.insert(key) {
            continue;
        }
        let record = current.get(key);
        if let Some(record) = record {
            stored.push((record.rowid, item.family(), record.stored_as.base));
        }
        if record.is_some_and(|record| record.digest == hash.digest()) {
            current.remove(key);
        } else {
            changed.push(item);
        }
    }
    if !changed.is_empty() {
        // Where every key is new, the records that are ending are the only neighbours.
        if let Some(newest) = current.values().max_by_key(|record| record.rowid) {
            bases.note("", newest.stored_as.base);
        }
        stored.sort_unstable();
        for (_, family, base) in stored {
            bases.note(family, base);
        }
    }
    changed
}

fn new_records<'a, T: Item>(items: &[&'a T], current: &CurrentRecords) -> Vec<NewRecord<'a>> {
    let record_of = |text: &mut Vec<u8>, item: &&'a T| {
        let (key, hash) = serialise(*item, text);
        let predecessor = current.get(&key).map(|record| record.stored_as);
        let body = NewBody { family: T::family(item), predecessor, text: text.clone(), hash };
        NewRecord { key, body, patched: None }
    };
    items.par_iter().map_init(Vec::new, record_of).collect()
}
