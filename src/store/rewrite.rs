//! Changes bodies that are stored already, so that nothing of the old ones stays in a row.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;
use futures::TryStreamExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::SqliteConnection;

use super::body::{Body, patched};
use super::hash::Hash;
use super::patch::Base;

/// How a body is stored. All the rows that have it are rewritten alike.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct StoredAs {
    pub base: Hash,
    pub patch: Option<Vec<u8>>,
}

#[derive(Default)]
pub struct Rewrites {
    /// The new bodies, by how the old ones are stored.
    pub bodies: HashMap<StoredAs, String>,
    /// Bases that have a text that was looked for.
    suspect_bases: HashSet<Hash>,
    /// Bases that were examined as some row's whole body. Any other has outlived its own record.
    examined_bases: HashSet<Hash>,
}

#[derive(sqlx::FromRow)]
struct BodyRow {
    key: String,
    hash: Vec<u8>,
    #[sqlx(flatten)]
    body: Body,
}

/// The bodies of a scope's series that began after `?3`. Those of `finding` include each finding as it opened.
const BODIES: &str = "
    SELECT key, hash, base, patch
    FROM records JOIN contents USING (hash)
    WHERE scope_id = ?1 AND series = ?2 AND valid_from > ?3
    UNION ALL
    SELECT finding_id, hash, base, patch
    FROM findings JOIN contents USING (hash)
    WHERE ?2 = 'finding' AND scope_id = ?1 AND opened_at > ?3";

/// Which bodies to examine.
pub struct Wanted<'a> {
    pub scope: i64,
    pub series: &'a str,
    pub after: i64,
    /// Only those that have one of these texts, and no base may keep one unexamined. `None` for all.
    pub texts: Option<&'a [String]>,
}

#[derive(sqlx::FromRow)]
struct UserRow {
    is_record: bool,
    id: i64,
    hash: Vec<u8>,
    patch: Option<Vec<u8>>,
}

/// The rows that are stored on the bases in the JSON list `?1`.
const USERS: &str = "
    WITH bases AS (SELECT unhex(value) AS hash FROM json_each(?1))
    SELECT TRUE AS is_record, rowid AS id, hash, patch FROM records WHERE hash IN bases
    UNION ALL
    SELECT FALSE, rowid, hash, patch FROM findings WHERE hash IN bases
    ORDER BY hash, is_record DESC, id DESC";

impl Rewrites {
    /// Passes `change` the key and the content of each wanted body, and keeps those that it changes.
    pub async fn edit<T: Serialize + DeserializeOwned>(
        &mut self,
        db: &mut SqliteConnection,
        wanted: Wanted<'_>,
        mut change: impl FnMut(&str, &mut T),
    ) -> Result<()> {
        let has_text = |body: &str| wanted.texts.is_some_and(|texts| texts.iter().any(|text| body.contains(text)));
        let mut searched_bases = HashSet::new();
        let query = sqlx::query_as::<_, BodyRow>(BODIES).bind(wanted.scope).bind(wanted.series).bind(wanted.after);
        let mut rows = query.fetch(db);
        while let Some(BodyRow { key, hash, body }) = rows.try_next().await? {
            let base = Hash::try_from(hash)?;
            if body.patch.is_none() {
                self.examined_bases.insert(base);
            } else if searched_bases.insert(base) && has_text(&body.base) {
                self.suspect_bases.insert(base);
            }
            let text = body.text()?;
            if wanted.texts.is_some() && !has_text(&text) {
                continue;
            }
            let stored_as = StoredAs { base, patch: body.patch.clone() };
            let mut content: T = serde_json::from_str(self.bodies.get(&stored_as).map_or(&*text, String::as_str))?;
            let before = serde_json::to_string(&content)?;
            change(&key, &mut content);
            let after = serde_json::to_string(&content)?;
            if after != before {
                self.bodies.insert(stored_as, after);
            }
        }
        Ok(())
    }

    /// The bases that must go: those that are rewritten, and those of which nobody can say what they hold.
    fn dropped_bases(&self) -> BTreeSet<Hash> {
        let rewritten = self.bodies.keys().filter(|old| old.patch.is_none()).map(|old| old.base);
        rewritten.chain(self.suspect_bases.difference(&self.examined_bases).copied()).collect()
    }

    /// Returns whether there was anything to do.
    pub async fn apply(&self, db: &mut SqliteConnection) -> Result<bool> {
        let mut dropped = self.dropped_bases();
        let touched = BTreeSet::from_iter(self.bodies.keys().map(|old| old.base).chain(dropped.iter().copied()));
        if touched.is_empty() {
            return Ok(false);
        }
        let users: Vec<UserRow> = sqlx::query_as(USERS).bind(Hash::json_list(touched)?).fetch_all(&mut *db).await?;
        let mut in_use = BTreeSet::new();
        for of_one_base in users.chunk_by(|one, next| one.hash == next.hash) {
            let old_base = Hash::try_from(of_one_base[0].hash.clone())?;
            in_use.insert(self.rewrite_rows(db, of_one_base, old_base, dropped.contains(&old_base)).await?);
        }
        // A hash would let a guess at a secret be checked, so the old hashes go with the old bodies.
        dropped.retain(|base| !in_use.contains(base));
        let delete = "DELETE FROM contents WHERE hash IN (SELECT unhex(value) FROM json_each(?))";
        sqlx::query(delete).bind(Hash::json_list(dropped)?).execute(db).await?;
        Ok(true)
    }

    /// If their base is dropped, the first row's body takes its place. Returns the base that they have afterwards.
    async fn rewrite_rows(
        &self,
        db: &mut SqliteConnection,
        rows: &[UserRow],
        old_base: Hash,
        is_dropped: bool,
    ) -> Result<Hash> {
        let query = sqlx::query_scalar("SELECT base FROM contents WHERE hash = ?");
        let old_text: String = query.bind(old_base.blob()).fetch_one(&mut *db).await?;
        let rewritten = |row: &UserRow| self.bodies.get(&StoredAs { base: old_base, patch: row.patch.clone() });
        let text_of = |row: &UserRow| match (rewritten(row), &row.patch) {
            (Some(text), _) => Ok(text.clone()),
            (None, Some(patch)) => patched(&old_text, patch),
            (None, None) => Ok(old_text.clone()),
        };

        let base_text = if is_dropped { text_of(&rows[0])? } else { old_text.clone() };
        let base_hash = if is_dropped { Hash::of(base_text.as_bytes()) } else { old_base };
        let insert = sqlx::query("INSERT OR IGNORE INTO contents (hash, base) VALUES (?, ?)");
        insert.bind(base_hash.blob()).bind(&base_text).execute(&mut *db).await?;
        let base = Base::new(base_text.into());
        for row in rows {
            if is_dropped || rewritten(row).is_some() {
                update(db, row, text_of(row)?.as_bytes(), &base, base_hash).await?;
            }
        }
        Ok(base_hash)
    }
}

async fn update(db: &mut SqliteConnection, row: &UserRow, text: &[u8], base: &Base, base_hash: Hash) -> Result<()> {
    let patch = if text == base.text { None } else { Some(base.patch_to(text)) };
    let digest = patch.as_ref().map(|_| Hash::of(text).digest().to_vec());
    let query = if row.is_record {
        sqlx::query("UPDATE records SET digest = iif(valid_to IS NULL, ?, NULL), hash = ?, patch = ? WHERE rowid = ?")
            .bind(digest)
    } else {
        sqlx::query("UPDATE findings SET hash = ?, patch = ? WHERE rowid = ?")
    };
    query.bind(base_hash.blob()).bind(patch).bind(row.id).execute(db).await?;
    Ok(())
}
