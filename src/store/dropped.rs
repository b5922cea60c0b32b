//! Closes the findings of scopes that are no longer scanned.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;

use super::commit::write_lives;
use super::write::Writer;
use super::{Store, explained, history, records};
use crate::model::{Finding, Overview, Resolution, Scope, Str, Time};

/// Each scope that has an open finding, and when it was last scanned.
const WITH_FINDINGS: &str = "
    SELECT id, coalesce((SELECT max(at) FROM scans WHERE scope_id = id), 0) FROM scopes WHERE id > 0 AND EXISTS (
        SELECT 1 FROM records WHERE scope_id = id AND series IN ('finding', 'ignored') AND valid_to IS NULL)";

impl Store {
    /// `overview` must name every scope that is meant to be scanned. One that is another shard's may come back, as when
    /// a shard was started with the wrong number, so its findings stay for as long as the past is kept.
    pub async fn close_dropped(
        &self,
        overview: &Overview,
        now: Time,
        retention: Option<Duration>,
    ) -> Result<Vec<(Finding, Resolution)>> {
        explained(async {
            let (scopes, open) = {
                let mut db = self.reader.begin().await?;
                let open: Vec<(i64, i64)> = sqlx::query_as(WITH_FINDINGS).fetch_all(&mut *db).await?;
                (history::scopes(&mut db).await?, open)
            };
            let scanned: HashSet<&Scope> = overview.scopes.iter().collect();
            let elsewhere: HashSet<&Scope> = overview.elsewhere.iter().collect();
            let mut closed = Vec::new();
            for (id, last) in open {
                let (scope, _) = &scopes[&id];
                let age = (now - history::time(last)).to_std().unwrap_or_default();
                let may_return = elsewhere.contains(scope) && retention.is_none_or(|retention| age <= retention);
                if !scanned.contains(scope) && !may_return {
                    closed.extend(self.close_scope(id, now.timestamp_millis().max(last + 1)).await?);
                }
            }
            Ok(closed)
        })
        .await
    }

    async fn close_scope(&self, scope: i64, at: i64) -> Result<Vec<(Finding, Resolution)>> {
        let mut db = self.writer.begin_with("BEGIN IMMEDIATE").await?;
        let mut open = records::open_findings(&mut db, scope).await?;
        // One that is ignored in part is in both series.
        let mut ids = HashSet::new();
        open.retain(|finding| ids.insert(finding.id.clone()));
        let closed = Vec::from_iter(open.into_iter().map(|finding| (finding, Resolution::Unscanned)));
        let mut writer = Writer { db: &mut db, scope, at };
        for series in [records::FINDING, records::IGNORED] {
            writer.series::<Finding>(series, &[], |_, _| Str::default()).await?;
        }
        write_lives(writer, &[], &closed).await?;
        db.commit().await?;
        Ok(closed)
    }
}
