//! How many findings were open, over time.

use anyhow::Result;

use super::Store;
use super::history::{scopes, time};
use crate::model::{Scope, Time};

impl Store {
    /// The most open findings and required replacements in each of `steps` equal spans up to now, and when the first
    /// starts: at `since`, or at the first scan if that is later.
    pub async fn levels(&self, of: &[Scope], since: Time, now: Time, steps: usize) -> Result<(Time, Vec<[i64; 2]>)> {
        let mut db = self.reader.begin().await?;
        let mut scopes = scopes(&mut db).await?;
        scopes.retain(|_, (scope, _)| of.contains(scope));
        let start = scopes.values().map(|(_, first)| *first).min().unwrap_or(0).max(since.timestamp_millis());
        let (span, mut levels) = ((now.timestamp_millis() - start).max(0) / steps as i64 + 1, vec![[0; 2]; steps]);
        // A span with no scan keeps what the last scan before it had.
        let query = "SELECT step, findings, replacements, last.open_findings, last.open_replacements FROM (
                         SELECT (at - ?2) / ?3 AS step, max(open_findings) AS findings, max(open_replacements) AS replacements, max(at) AS ended
                         FROM scans WHERE scope_id = ?1 AND at >= ?2 GROUP BY step
                     ) JOIN scans AS last ON scope_id = ?1 AND at = ended";
        for id in scopes.keys() {
            let rows: Vec<(i64, i64, i64, i64, i64)> =
                sqlx::query_as(query).bind(id).bind(start).bind(span).fetch_all(&mut *db).await?;
            let mut last = (0, 0);
            for (step, level) in levels.iter_mut().enumerate() {
                let mut most = last;
                if let Some(row) = rows.iter().find(|row| row.0 == step as i64) {
                    (most, last) = ((row.1, row.2), (row.3, row.4));
                }
                *level = [level[0] + most.0, level[1] + most.1];
            }
        }
        Ok((time(start), levels))
    }
}
