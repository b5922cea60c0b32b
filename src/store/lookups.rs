//! The queue of findings to look up in the cloud's audit log, and the causes that were found there.

use anyhow::Result;

use super::{Body, Store, millis_or_now, scopes, time};
use crate::model::{Cause, Causes, Finding, Scope, Time};

pub struct DueLookup {
    rowid: i64,
    pub opened_at: Time,
    /// The finding as it opened.
    pub finding: Finding,
}

#[derive(sqlx::FromRow)]
struct DueRow {
    rowid: i64,
    opened_at: i64,
    #[sqlx(flatten)]
    body: Body,
}

#[derive(sqlx::FromRow)]
struct CausesRow {
    finding_id: String,
    causes: String,
}

impl Store {
    /// The scope's newest finding that is due to be looked up.
    pub async fn due_lookup(&self, scope: &Scope, now: Time) -> Result<Option<DueLookup>> {
        let query = "
            SELECT findings.rowid AS rowid, opened_at, base, patch
            FROM findings JOIN contents USING (hash)
            WHERE scope_id = ? AND look_up_at <= ?
            ORDER BY opened_at DESC, look_up_at
            LIMIT 1";
        let mut db = self.reader.begin().await?;
        let id = scopes::id(&mut db, scope).await?;
        let row: Option<DueRow> =
            sqlx::query_as(query).bind(id).bind(now.timestamp_millis()).fetch_optional(&mut *db).await?;
        let Some(row) = row else { return Ok(None) };
        let finding = row.body.parse()?;
        Ok(Some(DueLookup { rowid: row.rowid, opened_at: time(row.opened_at), finding }))
    }

    /// Stores the causes, and when to look `again`. If there are none, those of an earlier lookup stay.
    pub async fn answer_lookup(&self, lookup: &DueLookup, causes: &[Cause], again: Option<Time>) -> Result<()> {
        let causes = if causes.is_empty() { None } else { Some(serde_json::to_string(causes)?) };
        sqlx::query("UPDATE findings SET causes = coalesce(?, causes), look_up_at = ? WHERE rowid = ?")
            .bind(causes)
            .bind(again.map(|at| at.timestamp_millis()))
            .bind(lookup.rowid)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    /// The causes of the findings that were open at `at`, or are now.
    pub async fn causes(&self, at: Option<Time>) -> Result<Causes> {
        let query = "
            SELECT finding_id, causes
            FROM findings
            WHERE causes IS NOT NULL AND opened_at <= ?1 AND (resolved_at IS NULL OR resolved_at > ?1)";
        let rows: Vec<CausesRow> = sqlx::query_as(query).bind(millis_or_now(at)).fetch_all(&self.reader).await?;
        rows.into_iter().map(|row| Ok((row.finding_id.into(), serde_json::from_str(&row.causes)?))).collect()
    }
}
