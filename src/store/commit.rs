//! Writes. A scope's scan becomes visible in one transaction.

use std::collections::HashMap;

use anyhow::Result;
use compact_str::format_compact;
use sqlx::{QueryBuilder, SqliteConnection};

use super::diagnostics::ScanDiagnostics;
use super::errors::explained;
use super::read::stored_readings;
use super::write::{self, ROWS_PER_STATEMENT, Writer};
use super::{Store, records, scopes};
use crate::clouds::{NORMALISER, Reading};
use crate::compare::Claim;
use crate::model::{
    Checked, Estate, FieldId, Finding, FindingKind, Overview, Replacement, Resolution, ResourceKind, Scan, ScopeReport,
    Str, TemplateHistory, Time,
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
    pub readings: Option<&'a HashMap<(Str, FieldId), Reading>>,
    /// Which of the opened findings to queue for [`Store::due_lookup`].
    pub needs_lookup: fn(&Finding) -> bool,
}

impl Store {
    pub async fn commit_overview(&self, overview: &Overview, at: Time) -> Result<()> {
        explained(async {
            let mut db = self.writer.begin_with("BEGIN IMMEDIATE").await?;
            let mut writer = Writer { db: &mut db, scope: scopes::SHARED, at: at.timestamp_millis() };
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
            writer.claims(commit.claims).await?;
            writer.results(commit.report).await?;
            writer.snapshots(commit.estate, commit.templates, &commit.report.resources).await?;
            writer.resolve_findings(commit.resolved).await?;
            writer.open_findings(commit.opened, commit.needs_lookup).await?;
            if let Some(readings) = commit.readings {
                writer.readings(readings).await?;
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

    async fn claims(&mut self, claims: &[Claim]) -> Result<()> {
        // Two declarations can share an address, so the key ends with a digest of the content.
        let key_of = |claim: &Claim, hash| {
            format_compact!("{}{:016x}", records::claim_prefix(&claim.declaration.at), hash as u64)
        };
        self.series(records::DECLARATION, claims, key_of).await
    }

    async fn results(&mut self, report: &ScopeReport) -> Result<()> {
        self.series(records::CHECKED, &report.resources, |checked, _| checked.subject.digest("")).await?;
        self.series(records::FINDING, &report.findings, |finding, _| finding.id.clone()).await?;
        self.series(records::IGNORED, &report.ignored, |finding, _| finding.id.clone()).await?;
        self.series(records::IMAGES, &report.images, |used, _| used.image.id.clone()).await?;
        self.single(records::TAGS, &report.tags).await
    }

    /// A kind that could not be listed is not known to have changed, so its records stay.
    async fn snapshots(&mut self, estate: &Estate, templates: &[TemplateHistory], checked: &[Checked]) -> Result<()> {
        if estate.unlisted(ResourceKind::Template).is_none() {
            self.series(records::VERSIONS, templates, |template, _| template.id.clone()).await?;
        }
        for kind in ResourceKind::ALL {
            if estate.unlisted(*kind).is_some() {
                continue;
            }
            let mut resources = Vec::from_iter(estate.all(*kind));
            if kind.in_cloud(estate.scope.provider).is_some_and(|listed| !listed.stores_undeclared()) {
                // One that is no longer declared is kept on, or its history would say that it is gone.
                let mut kept = self.keys(kind.as_str()).await?;
                kept.extend(Checked::ids(checked, *kind).cloned());
                resources.retain(|(id, _)| kept.contains(*id));
            }
            self.keyed(kind.as_str(), &resources).await?;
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
        for chunk in opened.chunks(ROWS_PER_STATEMENT) {
            let mut insert = QueryBuilder::new(
                "INSERT INTO findings (scope_id, finding_id, kind, subject_id, hash, opened_at, look_up_at) ",
            );
            insert.push_values(chunk, |mut row, finding| {
                row.push_bind(self.scope)
                    .push_bind(finding.id.as_str())
                    .push_bind(finding.kind.as_str())
                    .push_bind(finding.subject.handle().to_string())
                    .push_bind(write::blob(write::hash(finding, &mut Vec::new())))
                    .push_bind(self.at)
                    .push_bind(needs_lookup(finding).then_some(self.at));
            });
            insert.build().persistent(false).execute(&mut *self.db).await?;
        }
        Ok(())
    }

    async fn readings(&mut self, readings: &HashMap<(Str, FieldId), Reading>) -> Result<()> {
        let rows = stored_readings(self.db, self.scope).await?;
        let mut stored: HashMap<String, String> = rows.into_iter().map(|row| (row.key, row.body)).collect();
        for (key, reading) in readings {
            let key = serde_json::to_string(key)?;
            let body = serde_json::to_string(reading)?;
            if stored.remove(&key).as_ref() != Some(&body) {
                let insert = "INSERT OR REPLACE INTO readings (scope_id, key, body) VALUES (?, ?, ?)";
                sqlx::query(insert).bind(self.scope).bind(key).bind(body).execute(&mut *self.db).await?;
            }
        }
        for key in stored.into_keys() {
            let delete = "DELETE FROM readings WHERE scope_id = ? AND key = ?";
            sqlx::query(delete).bind(self.scope).bind(key).execute(&mut *self.db).await?;
        }
        Ok(())
    }
}
