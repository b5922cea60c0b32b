//! Closes the findings of scopes that are no longer scanned.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;

use super::errors::explained;
use super::write::Writer;
use super::{Store, records, scopes, time};
use crate::model::{Finding, Overview, Resolution, Scope, Time};

#[derive(sqlx::FromRow)]
struct ScopeWithFindings {
    id: i64,
    last_scan: i64,
}

const SCOPES_WITH_FINDINGS: &str = "
    SELECT id, coalesce((SELECT max(at) FROM scans WHERE scope_id = id), 0) AS last_scan
    FROM scopes
    WHERE id > 0 AND EXISTS (
        SELECT 1 FROM records WHERE scope_id = id AND series IN ('finding', 'ignored') AND valid_to IS NULL
    )";

impl Store {
    /// `overview` must name every scope that is meant to be scanned. A scope that is another shard's may come back, as
    /// when a shard was started with the wrong number, so its findings stay for as long as the past is kept.
    pub async fn close_dropped(
        &self,
        overview: &Overview,
        now: Time,
        retention: Option<Duration>,
    ) -> Result<Vec<(Finding, Resolution)>> {
        explained(async {
            let mut db = self.reader.begin().await?;
            let candidates: Vec<ScopeWithFindings> = sqlx::query_as(SCOPES_WITH_FINDINGS).fetch_all(&mut *db).await?;
            let scopes = scopes::all(&mut db).await?;
            // A database in memory has one connection, which the writer needs next.
            drop(db);

            let scanned: HashSet<&Scope> = overview.scopes.iter().collect();
            let of_other_shards: HashSet<&Scope> = overview.elsewhere.iter().collect();
            let mut closed = Vec::new();
            for ScopeWithFindings { id, last_scan } in candidates {
                let scope = &scopes[&id].scope;
                let age = (self.status().believed(now) - time(last_scan)).to_std().unwrap_or_default();
                let may_return = of_other_shards.contains(scope) && retention.is_none_or(|retention| age <= retention);
                if !scanned.contains(scope) && !may_return {
                    closed.extend(self.close_scope(id, now.timestamp_millis().max(last_scan + 1)).await?);
                }
            }
            Ok(closed)
        })
        .await
    }

    async fn close_scope(&self, scope: i64, at: i64) -> Result<Vec<(Finding, Resolution)>> {
        let mut db = self.writer.begin_with("BEGIN IMMEDIATE").await?;
        let mut ids = HashSet::new();
        let mut closed = Vec::new();
        for finding in records::open_findings(&mut db, scope).await? {
            if ids.insert(finding.id.clone()) {
                closed.push((finding, Resolution::Unscanned));
            }
        }
        let mut writer = Writer { db: &mut db, scope, at };
        writer.clear(records::FINDING).await?;
        writer.clear(records::IGNORED).await?;
        writer.resolve_findings(&closed).await?;
        db.commit().await?;
        Ok(closed)
    }
}
