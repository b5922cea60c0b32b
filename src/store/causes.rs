//! Which findings are due a look in CloudTrail, and what it said.

use anyhow::Result;

use super::Store;
use super::history::time;
use super::read::scope_id;
use super::records::NOW;
use crate::model::{Cause, Causes, Finding, Scope, Time};

pub struct Lookup {
    row: i64,
    pub opened_at: Time,
    /// As it was when it opened.
    pub finding: Finding,
}

impl Store {
    /// The scope's newest finding that is due a look.
    pub async fn due_lookup(&self, scope: &Scope, now: Time) -> Result<Option<Lookup>> {
        let mut db = self.reader.begin().await?;
        let query = "SELECT findings.rowid, opened_at, body FROM findings JOIN contents USING (hash)
                     WHERE scope_id = ? AND look_up_at <= ? ORDER BY opened_at DESC, look_up_at LIMIT 1";
        let query = sqlx::query_as(query).bind(scope_id(&mut db, scope).await?).bind(now.timestamp_millis());
        let Some((row, opened_at, body)): Option<(i64, i64, String)> = query.fetch_optional(&mut *db).await? else {
            return Ok(None);
        };
        Ok(Some(Lookup { row, opened_at: time(opened_at), finding: serde_json::from_str(&body)? }))
    }

    /// `again` is when to look once more.
    pub async fn answer_lookup(&self, lookup: &Lookup, causes: &[Cause], again: Option<Time>) -> Result<()> {
        let causes = (!causes.is_empty()).then(|| serde_json::to_string(causes)).transpose()?;
        let query = sqlx::query("UPDATE findings SET causes = coalesce(?, causes), look_up_at = ? WHERE rowid = ?");
        query.bind(causes).bind(again.map(|at| at.timestamp_millis())).bind(lookup.row).execute(&self.writer).await?;
        Ok(())
    }

    /// Of the findings that were open at `at`, or are now.
    pub async fn causes(&self, at: Option<Time>) -> Result<Causes> {
        let query = "SELECT finding_id, causes FROM findings WHERE causes IS NOT NULL AND opened_at <= ?1 AND (resolved_at IS NULL OR resolved_at > ?1)";
        let rows: Vec<(String, String)> =
            sqlx::query_as(query).bind(at.map_or(NOW, |at| at.timestamp_millis())).fetch_all(&self.reader).await?;
        rows.into_iter().map(|(id, causes)| Ok((id.into(), serde_json::from_str(&causes)?))).collect()
    }
}
