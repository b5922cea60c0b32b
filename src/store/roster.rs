//! Reads instances for an inventory or a search: those that there are, and those that there were.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use futures::TryStreamExt;

use super::body::Body;
use super::errors::explained;
use super::records::{self, KeyedBody};
use super::{Store, millis_or_now, scopes, time};
use crate::compare::RosterBuilder;
use crate::model::{Instance, Report, Roster, Scope, Time};

/// How many of a scope's past snapshots a quick search looks through, so that its time does not grow with the history.
const MOST_SEARCHED: i64 = 5000;
const MOST_FOUND: usize = 20;

pub struct FormerInstance {
    pub scope: Scope,
    pub instance: Instance,
    /// The end of the first scan that no longer saw it so.
    pub ended_at: Time,
}

#[derive(Default)]
pub struct FormerInstances {
    /// The last to go comes first.
    pub found: Vec<FormerInstance>,
    /// More were found than are listed.
    pub has_more: bool,
    /// Set if not all of the history was searched. What went before this time was found only by its id.
    pub searched_from: Option<Time>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Quick,
    WholeHistory,
}

#[derive(sqlx::FromRow)]
struct EndedRow {
    key: String,
    valid_to: i64,
    #[sqlx(flatten)]
    body: Body,
}

const OLDEST_SEARCHED: &str = "
    SELECT valid_to FROM records
    WHERE scope_id = ? AND series = 'instance' AND valid_to IS NOT NULL
    ORDER BY valid_to DESC
    LIMIT 1 OFFSET ?";

/// The snapshots that ended from `?2` on, and the earlier ones of the instance `?3`.
const ENDED: &str = "
    SELECT key, valid_to, base, patch
    FROM records JOIN contents USING (hash)
    WHERE scope_id = ?1 AND series = 'instance' AND valid_to >= ?2
    UNION ALL
    SELECT key, valid_to, base, patch
    FROM records INDEXED BY records_by_key JOIN contents USING (hash)
    WHERE key = ?3 AND series != 'checked' AND series = 'instance' AND scope_id = ?1 AND valid_to < ?2
    ORDER BY valid_to DESC";

impl Store {
    /// Gives each scope of the report the roster that it had at `at`, or has now.
    pub async fn add_rosters(&self, report: &mut Report, at: Option<Time>) -> Result<()> {
        for (scope, scope_report) in &mut report.scopes {
            Arc::make_mut(scope_report).roster = self.roster(scope, at).await?.into();
        }
        Ok(())
    }

    /// Snapshots are read one at a time, since together they take many times a roster's memory.
    pub async fn roster(&self, scope: &Scope, at: Option<Time>) -> Result<Roster> {
        explained(async {
            let at = millis_or_now(at);
            let mut db = self.reader.begin().await?;
            let id = scopes::id(&mut db, scope).await?;
            let mut builder = RosterBuilder::new(scope.provider);
            for kind in RosterBuilder::kinds() {
                let mut rows = sqlx::query_as(records::AS_OF).bind(id).bind(kind.as_str()).bind(at).fetch(&mut *db);
                while let Some(KeyedBody { key, body }) = rows.try_next().await? {
                    builder.add(kind, &key, &body.parse()?);
                }
            }
            Ok(builder.finish())
        })
        .await
    }

    /// The instances that are in the report's rosters no more, and that `is_wanted` as they once were. It is asked only
    /// about those whose id or fields may have `text`.
    pub async fn former_instances(
        &self,
        report: &Report,
        text: &str,
        depth: Depth,
        is_wanted: impl Fn(&FormerInstance) -> bool,
    ) -> Result<FormerInstances> {
        let word = surest_word(text);
        let may_have_text = |stored: &str| stored.to_ascii_lowercase().contains(&word);
        let mut all = FormerInstances::default();
        let mut db = self.reader.begin().await?;
        for (scope, scope_report) in &report.scopes {
            let id = scopes::id(&mut db, scope).await?;
            let mut oldest: Option<i64> = None;
            if depth == Depth::Quick {
                let query = sqlx::query_scalar(OLDEST_SEARCHED).bind(id).bind(MOST_SEARCHED);
                oldest = query.fetch_optional(&mut *db).await?;
            }
            all.searched_from = all.searched_from.max(oldest.map(time));

            let mut found_ids = HashSet::new();
            let mut rows = sqlx::query_as(ENDED).bind(id).bind(oldest.unwrap_or(0)).bind(text).fetch(&mut *db);
            while found_ids.len() <= MOST_FOUND
                && let Some(EndedRow { key, valid_to, body }) = rows.try_next().await?
            {
                let is_known = found_ids.contains(&key) || scope_report.roster.get(&key).is_some();
                if is_known || !(may_have_text(&key) || may_have_text(&body.text()?)) {
                    continue;
                }
                let fields = body.parse()?;
                let Some(instance) = RosterBuilder::new(scope.provider).describe(&key, &fields) else { continue };
                let former = FormerInstance { scope: scope.clone(), instance, ended_at: time(valid_to) };
                if is_wanted(&former) {
                    found_ids.insert(key);
                    all.found.push(former);
                }
            }
        }
        all.found.sort_by_key(|former| Reverse(former.ended_at));
        all.has_more = all.found.len() > MOST_FOUND;
        all.found.truncate(MOST_FOUND);
        Ok(all)
    }
}

/// The longest run of ASCII letters and digits, in lower case. Only those are sure to stand in JSON as they are.
fn surest_word(text: &str) -> String {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric());
    words.max_by_key(|word| word.len()).unwrap_or_default().to_ascii_lowercase()
}
