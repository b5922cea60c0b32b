//! Writes. A scope's scan becomes visible in one transaction.

use std::collections::HashMap;

use anyhow::Result;
use sqlx::SqliteConnection;

use super::diagnostics::ScanDiagnostics;
use super::errors::explained;
use super::items::{self, Snapshot};
use super::readings;
use super::write::Writer;
use super::{NOW, Store, records, scopes};
use crate::clouds::{NORMALISER, Readings};
use crate::compare::Claim;
use crate::model::{
    Checked, Estate, Finding, FindingKind, Overview, Replacement, Resolution, ResourceKind, Scan, ScopeReport, Str,
    TemplateHistory, Time,
};

/// All that is stored of one scan of one scope.
pub struct Commit<'a> {
    pub report: &'a ScopeReport,
    pub estate: &'a Estate,
    pub claims: &'a [Claim],
    pub templates: &'a [TemplateHistory],
    pub opened: &'a [Finding],
    pub resolved: &'a [(Finding, Resolution)],
    /// `None` leaves the stored ones as they are.
    pub readings: Option<&'a Readings>,
    /// Which of the opened findings to queue for [`Store::due_lookups`].
    pub needs_lookup: fn(&Finding) -> bool,
}

impl Store {
    pub async fn commit_overview(&self, overview: &Overview, at: Time) -> Result<()> {
        explained(async {
            let mut db = self.writer.begin_with("BEGIN IMMEDIATE").await?;
            // The past must stay as it is, even if the clock is behind.
            let last_scan = scopes::last_scan_up_to(&mut db, NOW).await?;
            let last_overview = records::last_overview_time(&mut db).await?;
            let at = at.timestamp_millis().max(last_overview).max(last_scan.map_or(0, |last| last + 1));
            let mut writer = Writer { db: &mut db, scope: scopes::SHARED, at };
            writer.single(records::OVERVIEW, overview).await?;
            Ok(db.commit().await?)
        })
        .await
    }

    pub async fn commit(&self, commit: Commit<'_>) -> Result<()> {
        explained(async {
            let scan = &commit.report.scan;
            let mut db = self.writer.begin_with("BEGIN IMMEDIATE").await?;
            let scope = scopes::add(&mut db, &scan.scope).await?;
            let at = time_to_store(&mut db, scope, scan).await?;

            let mut writer = Writer { db: &mut db, scope, at };
            writer.scan(commit.report).await?;
            writer.series(records::DECLARATION, commit.claims).await?;
            writer.results(commit.report).await?;
            writer.snapshots(commit.estate, commit.templates, &commit.report.resources).await?;
            writer.resolve_findings(commit.resolved).await?;
            writer.open_findings(commit.opened, commit.needs_lookup).await?;
            if scan.scope.provider.has_audit_log() {
                writer.queue_revised_findings().await?;
            }
            if let Some(readings) = commit.readings {
                readings::replace(&mut db, scope, readings).await?;
            }
            Ok(db.commit().await?)
        })
        .await
    }
}

/// When the scan ended, but later than the scope's last scan: ranges must not run backwards, even if the clock does.
async fn time_to_store(db: &mut SqliteConnection, scope: i64, scan: &Scan) -> Result<i64> {
    let query = "SELECT coalesce(max(at) + 1, 0) FROM scans WHERE scope_id = ?";
    let earliest: i64 = sqlx::query_scalar(query).bind(scope).fetch_one(db).await?;
    Ok(scan.finished_at.timestamp_millis().max(earliest))
}

impl Writer<'_> {
    async fn scan(&mut self, report: &ScopeReport) -> Result<()> {
        let mut scan = report.scan.clone();
        let diagnostics = ScanDiagnostics::take_from(&mut scan);
        let mut open_findings = 0_i64;
        let mut open_replacements = 0_i64;
        for finding in report.findings.iter().filter(|finding| finding.kind != FindingKind::Unmanaged) {
            open_findings += 1;
            if finding.replacement == Replacement::Required {
                open_replacements += 1;
            }
        }
        let insert = "
            INSERT INTO scans (scope_id, at, normaliser, open_findings, open_replacements, body)
            VALUES (?, ?, ?, ?, ?, ?)";
        sqlx::query(insert)
            .bind(self.scope)
            .bind(self.at)
            .bind(NORMALISER)
            .bind(open_findings)
            .bind(open_replacements)
            .bind(serde_json::to_string(&scan)?)
            .execute(&mut *self.db)
            .await?;
        self.single(records::DIAGNOSTICS, &diagnostics).await
    }

    async fn results(&mut self, report: &ScopeReport) -> Result<()> {
        self.series(records::CHECKED, &report.resources).await?;
        self.series(records::FINDING, &report.findings).await?;
        self.series(records::IGNORED, &report.ignored).await?;
        self.series(records::IMAGES, &report.images).await?;
        self.single(records::TAGS, &report.tags).await
    }

    /// A kind that could not be listed is not known to have changed, so its records stay.
    async fn snapshots(&mut self, estate: &Estate, templates: &[TemplateHistory], checked: &[Checked]) -> Result<()> {
        if estate.unlisted(ResourceKind::Template).is_none() {
            self.series(records::VERSIONS, templates).await?;
        }
        let mut owners: HashMap<&Str, &str> = HashMap::with_capacity(checked.len());
        for Checked { subject, .. } in checked {
            if let Some(id) = &subject.resource.id {
                owners.insert(id, items::owner(subject));
            }
        }
        for kind in ResourceKind::ALL {
            if estate.unlisted(*kind).is_some() {
                continue;
            }
            let mut resources = Vec::new();
            for (id, fields) in estate.all(*kind) {
                resources.push(Snapshot { id, fields, owner: owners.get(id).copied().unwrap_or_default() });
            }
            if kind.in_cloud(estate.scope.provider).is_some_and(|listed| !listed.stores_undeclared()) {
                // One that is no longer declared is kept on, or its history would say that it is gone.
                let mut kept = self.keys(kind.as_str()).await?;
                kept.extend(Checked::ids(checked, *kind).cloned());
                resources.retain(|snapshot| kept.contains(snapshot.id));
            }
            self.series(kind.as_str(), &resources).await?;
        }
        Ok(())
    }

    pub async fn resolve_findings(&mut self, resolved: &[(Finding, Resolution)]) -> Result<()> {
        let update = "UPDATE findings SET resolved_at = ?, resolution = ? WHERE finding_id = ? AND resolved_at IS NULL";
        for (finding, resolution) in resolved {
            let query = sqlx::query(update).bind(self.at).bind(resolution.as_str()).bind(finding.id.as_str());
            query.execute(&mut *self.db).await?;
        }
        Ok(())
    }

    /// Each finding's content must be stored already, as a record.
    pub async fn open_findings(&mut self, opened: &[Finding], needs_lookup: fn(&Finding) -> bool) -> Result<()> {
        if opened.is_empty() {
            return Ok(());
        }
        let insert = "
            INSERT INTO findings (scope_id, finding_id, kind, subject_id, hash, patch, opened_at, look_up_at)
            SELECT ?1, value ->> 0, value ->> 1, value ->> 2, hash, patch, ?2, iif(value ->> 3, ?2, NULL)
            FROM json_each(?3) AS opened
            LEFT JOIN records ON records.rowid = (
                SELECT rowid
                FROM records AS own INDEXED BY records_by_key
                WHERE own.key = opened.value ->> 0 AND series != 'checked' AND series IN ('finding', 'ignored')
                    AND scope_id = ?1 AND valid_to IS NULL
                ORDER BY series
            )";
        let mut rows = Vec::new();
        for finding in opened {
            rows.push((&finding.id, finding.kind.as_str(), finding.subject.handle(), needs_lookup(finding)));
        }
        let query = sqlx::query(insert).bind(self.scope).bind(self.at).bind(serde_json::to_string(&rows)?);
        query.execute(&mut *self.db).await?;
        Ok(())
    }
}
