//! Writes. A scope's scan becomes visible in one transaction.

use std::collections::HashMap;

use anyhow::Result;
use compact_str::format_compact;
use sqlx::{QueryBuilder, SqliteConnection};

use super::remarks::Remarks;
use super::write::{self, ROWS_A_STATEMENT, Writer};
use super::{Store, explained, records};
use crate::clouds::{NORMALISER, Reading};
use crate::compare::Claim;
use crate::model::{
    Estate, FieldId, Finding, FindingKind, Overview, Provider, Replacement, Resolution, ResourceKind, ScopeReport, Str,
    TemplateHistory, Time,
};

pub struct Commit<'a> {
    pub report: &'a ScopeReport,
    pub estate: &'a Estate,
    pub claims: &'a [Claim],
    pub templates: &'a [TemplateHistory],
    pub opened: &'a [Finding],
    pub resolved: &'a [(Finding, Resolution)],
    /// `None` leaves the stored ones as they are.
    pub readings: Option<&'a HashMap<(Str, FieldId), Reading>>,
}

impl Commit<'_> {
    async fn write_series(&self, mut writer: Writer<'_>, remarks: &Remarks) -> Result<()> {
        let Self { report, estate, .. } = self;
        // Twins can share an address, so a digest of the content follows it.
        let of_claim = |claim: &Claim, hash| {
            format_compact!("{}{:016x}", records::claim_prefix(&claim.declaration.at), hash as u64)
        };
        writer.series(records::DECLARATION, self.claims, of_claim).await?;
        writer.series(records::CHECKED, &report.resources, |one, _| one.subject.digest("")).await?;
        writer.series(records::FINDING, &report.findings, |one, _| one.id.clone()).await?;
        writer.series(records::IGNORED, &report.ignored, |one, _| one.id.clone()).await?;
        writer.only(records::TAGS, &report.tags).await?;
        writer.only(records::OVERVIEW, remarks).await?;
        if estate.unlisted(ResourceKind::Template).is_none() {
            writer.series(records::VERSIONS, self.templates, |one, _| one.id.clone()).await?;
        }
        for kind in ResourceKind::ALL {
            // What was not listed is not known to have changed.
            if estate.unlisted(*kind).is_none() {
                let snapshots = Vec::from_iter(estate.all(*kind));
                writer
                    .keyed(kind.as_str(), &snapshots, |(id, fields), body| (Str::clone(id), write::hash(fields, body)))
                    .await?;
            }
        }
        Ok(())
    }
}

impl Store {
    pub async fn commit_overview(&self, overview: &Overview, at: Time) -> Result<()> {
        explained(async {
            let mut db = self.writer.begin_with("BEGIN IMMEDIATE").await?;
            let mut writer = Writer { db: &mut db, scope: records::SHARED, at: at.timestamp_millis() };
            writer.only(records::OVERVIEW, overview).await?;
            Ok(db.commit().await?)
        })
        .await
    }

    pub async fn commit(&self, commit: Commit<'_>) -> Result<()> {
        explained(self.write_scan(commit)).await
    }

    async fn write_scan(&self, commit: Commit<'_>) -> Result<()> {
        let (mut scan, mut remarks) = (commit.report.scan.clone(), Remarks::default());
        remarks.swap(&mut scan);
        let mut db = self.writer.begin_with("BEGIN IMMEDIATE").await?;
        let names = [scan.scope.provider.as_str(), &scan.scope.account, &scan.scope.region];
        let add = "INSERT OR IGNORE INTO scopes (provider, account, region) VALUES (?, ?, ?)";
        sqlx::query(add).bind(names[0]).bind(names[1]).bind(names[2]).execute(&mut *db).await?;
        let scope = super::read::scope_id(&mut db, &scan.scope).await?;
        // Ranges must not run backwards, even if the clock does.
        let last: Option<i64> =
            sqlx::query_scalar("SELECT max(at) FROM scans WHERE scope_id = ?").bind(scope).fetch_one(&mut *db).await?;
        let at = scan.finished_at.timestamp_millis().max(last.map_or(0, |last| last + 1));

        let body = serde_json::to_string(&scan)?;
        let open = commit.report.findings.iter().filter(|finding| finding.kind != FindingKind::Unmanaged);
        sqlx::query("INSERT INTO scans VALUES (?, ?, ?, ?, ?, ?)")
            .bind(scope)
            .bind(at)
            .bind(NORMALISER)
            .bind(open.clone().count() as i64)
            .bind(open.filter(|finding| finding.replacement == Replacement::Required).count() as i64)
            .bind(body)
            .execute(&mut *db)
            .await?;
        commit.write_series(Writer { db: &mut db, scope, at }, &remarks).await?;
        write_lives(Writer { db: &mut db, scope, at }, commit.opened, commit.resolved).await?;
        if let Some(readings) = commit.readings {
            write_readings(&mut db, scope, readings).await?;
        }
        Ok(db.commit().await?)
    }
}

/// Records that findings opened and closed. The content of each one that opened must be stored already.
pub async fn write_lives(writer: Writer<'_>, opened: &[Finding], resolved: &[(Finding, Resolution)]) -> Result<()> {
    let Writer { db, scope, at } = writer;
    for (finding, resolution) in resolved {
        let close = "UPDATE findings SET resolved_at = ?, resolution = ? WHERE finding_id = ? AND resolved_at IS NULL";
        sqlx::query(close).bind(at).bind(resolution.as_str()).bind(finding.id.as_str()).execute(&mut *db).await?;
    }
    for chunk in opened.chunks(ROWS_A_STATEMENT) {
        let mut open = QueryBuilder::new(
            "INSERT INTO findings (scope_id, finding_id, kind, subject_id, hash, opened_at, look_up_at) ",
        );
        open.push_values(chunk, |mut row, finding| {
            let provider = finding.subject.resource.scope.provider;
            let is_due = finding.has_a_cause() && finding.reason.is_none() && provider == Provider::Aws;
            row.push_bind(scope).push_bind(finding.id.as_str()).push_bind(finding.kind.as_str());
            row.push_bind(finding.subject.handle().to_string())
                .push_bind(write::hash(finding, &mut Vec::new()).to_be_bytes().to_vec())
                .push_bind(at)
                .push_bind(is_due.then_some(at));
        });
        open.build().persistent(false).execute(&mut *db).await?;
    }
    Ok(())
}

async fn write_readings(
    db: &mut SqliteConnection,
    scope: i64,
    readings: &HashMap<(Str, FieldId), Reading>,
) -> Result<()> {
    let mut stored: HashMap<String, String> = super::read::stored_readings(db, scope).await?.into_iter().collect();
    for (key, reading) in readings {
        let (key, body) = (serde_json::to_string(key)?, serde_json::to_string(reading)?);
        if stored.remove(&key).as_ref() != Some(&body) {
            sqlx::query("INSERT OR REPLACE INTO readings VALUES (?, ?, ?)")
                .bind(scope)
                .bind(key)
                .bind(body)
                .execute(&mut *db)
                .await?;
        }
    }
    for key in stored.into_keys() {
        sqlx::query("DELETE FROM readings WHERE scope_id = ? AND key = ?")
            .bind(scope)
            .bind(key)
            .execute(&mut *db)
            .await?;
    }
    Ok(())
}
