//! Reads. Each runs in one transaction, so it sees only whole scans.

use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::Result;
use serde::de::DeserializeOwned;
use sqlx::SqliteConnection;

use super::diagnostics::ScanDiagnostics;
use super::errors::explained;
use super::records;
use super::retention::forgotten;
use super::scopes::{self, SHARED};
use super::{Body, NOW, Store, millis_or_now, readings, unplaced};
use crate::clouds::{Memory, NORMALISER, Remembered};
use crate::compare::Claim;
use crate::kinds::template;
use crate::model::{
    Checked, Fields, Finding, Overview, Report, ResourceKind, Scan, Scope, ScopeReport, Str, Subject, TemplateHistory,
    Time,
};

/// What a scope's next scan starts from.
#[derive(Default)]
pub struct Recalled {
    /// The last scan, if there was one.
    pub scan: Option<Scan>,
    /// The open findings, ignored or not.
    pub findings: Vec<Finding>,
    /// What need not be read from the cloud again.
    pub memory: Memory,
}

pub(super) struct StoredScan {
    pub scan: Scan,
    /// The version of the code that turned the cloud's answers into its snapshots.
    normaliser: i64,
}

#[derive(sqlx::FromRow)]
struct ScanRow {
    body: String,
    normaliser: i64,
}

impl Store {
    /// The report as it stood at `at`, or now. `None` before the first scan, and the error
    /// [`Forgotten`](super::Forgotten) before what is kept.
    pub async fn report(&self, at: Option<Time>) -> Result<Option<Report>> {
        explained(self.read_report(at)).await
    }

    async fn read_report(&self, at: Option<Time>) -> Result<Option<Report>> {
        let causes = Arc::new(self.causes(at).await?);
        let at = millis_or_now(at);
        let mut db = self.reader.begin().await?;
        if let Some(forgotten) = forgotten(&mut db, at).await? {
            return Err(forgotten.into());
        }
        let Some(overview) = records::single::<Overview>(&mut db, SHARED, records::OVERVIEW, at).await? else {
            return Ok(None);
        };
        let unplaced = unplaced::read(&mut db, at).await?.map(Arc::new);
        let mut report = Report { overview: Arc::new(overview), unplaced, causes, ..Report::default() };
        for scope in &report.overview.scopes {
            if let Some(scope_report) = scope_report(&mut db, scope, at).await? {
                report.scopes.insert(scope.clone(), Arc::new(scope_report));
            }
        }
        Ok(Some(report))
    }

    /// The last report's overview.
    pub async fn overview(&self) -> Result<Overview> {
        let mut db = self.reader.acquire().await?;
        Ok(records::single(&mut db, SHARED, records::OVERVIEW, NOW).await?.unwrap_or_default())
    }

    pub async fn recall(&self, scope: &Scope) -> Result<Recalled> {
        explained(async {
            let mut db = self.reader.begin().await?;
            let id = scopes::id(&mut db, scope).await?;
            let Some(last) = last_scan(&mut db, id, NOW).await? else { return Ok(Recalled::default()) };
            let findings = records::open_findings(&mut db, id).await?;
            let memory = memory(&mut db, id, last.normaliser).await?;
            Ok(Recalled { scan: Some(last.scan), findings, memory })
        })
        .await
    }

    /// The declarations that the scope's last scan used.
    pub async fn claims(&self, scope: &Scope) -> Result<Vec<Claim>> {
        self.current(scope, records::DECLARATION).await
    }

    /// The declaration that a subject of the scope's last scan stands for.
    pub async fn claim(&self, subject: &Subject) -> Result<Option<Claim>> {
        let Some(at) = &subject.declared else { return Ok(None) };
        let prefix = records::claim_prefix(at);
        let past_every_digest = format!("{prefix}g");
        let keys = prefix.as_str()..=past_every_digest.as_str();
        let namesakes: Vec<Claim> = self.find(&subject.resource.scope, records::DECLARATION, keys).await?;
        Ok(namesakes.into_iter().find(|Claim { declaration: one, .. }| {
            one.at.read_from() == at.read_from() && one.at.line == at.line && Some(&one.owner) == subject.owner.as_ref()
        }))
    }

    pub async fn checked(&self, scope: &Scope) -> Result<Vec<Checked>> {
        self.current(scope, records::CHECKED).await
    }

    pub async fn snapshots(&self, scope: &Scope, kind: ResourceKind) -> Result<Vec<(Str, Fields)>> {
        let mut db = self.reader.begin().await?;
        let id = scopes::id(&mut db, scope).await?;
        records::read(&mut db, id, kind.as_str(), NOW).await
    }

    pub async fn snapshot(&self, scope: &Scope, kind: ResourceKind, id: &str) -> Result<Option<Fields>> {
        Ok(self.find(scope, kind.as_str(), id..=id).await?.pop())
    }

    /// An instance as it was last seen, even if it has gone since.
    pub async fn last_snapshot(&self, scope: &Scope, instance: &str) -> Result<Option<Fields>> {
        let query = "
            SELECT base, patch
            FROM records JOIN contents USING (hash)
            WHERE scope_id = ? AND series != 'checked' AND series = 'instance' AND key = ?
            ORDER BY valid_from DESC
            LIMIT 1";
        let mut db = self.reader.begin().await?;
        let id = scopes::id(&mut db, scope).await?;
        let body: Option<Body> = sqlx::query_as(query).bind(id).bind(instance).fetch_optional(&mut *db).await?;
        body.as_ref().map(Body::parse).transpose()
    }

    pub async fn templates(&self, scope: &Scope) -> Result<Vec<TemplateHistory>> {
        self.current(scope, records::VERSIONS).await
    }

    pub async fn template(&self, scope: &Scope, id: &str) -> Result<Option<TemplateHistory>> {
        Ok(self.find(scope, records::VERSIONS, id..=id).await?.pop())
    }

    async fn current<T: DeserializeOwned + Send>(&self, scope: &Scope, series: &str) -> Result<Vec<T>> {
        let mut db = self.reader.begin().await?;
        let id = scopes::id(&mut db, scope).await?;
        records::contents(&mut db, id, series, NOW).await
    }

    async fn find<T: DeserializeOwned>(
        &self,
        scope: &Scope,
        series: &str,
        keys: RangeInclusive<&str>,
    ) -> Result<Vec<T>> {
        let mut db = self.reader.begin().await?;
        let id = scopes::id(&mut db, scope).await?;
        records::find(&mut db, id, series, keys).await
    }
}

async fn scope_report(db: &mut SqliteConnection, scope: &Scope, at: i64) -> Result<Option<ScopeReport>> {
    let id = scopes::id(db, scope).await?;
    let Some(last) = last_scan(db, id, at).await? else { return Ok(None) };
    let report = ScopeReport {
        scan: last.scan,
        resources: records::contents(db, id, records::CHECKED, at).await?,
        findings: records::contents(db, id, records::FINDING, at).await?,
        ignored: records::contents(db, id, records::IGNORED, at).await?,
        tags: records::single(db, id, records::TAGS, at).await?.unwrap_or_default(),
        images: records::contents(db, id, records::IMAGES, at).await?.into(),
        roster: Arc::default(),
    };
    Ok(Some(report.sorted()))
}

/// The last scan up to `at`.
pub(super) async fn last_scan(db: &mut SqliteConnection, scope: i64, at: i64) -> Result<Option<StoredScan>> {
    let query = "SELECT body, normaliser FROM scans WHERE scope_id = ? AND at <= ? ORDER BY at DESC LIMIT 1";
    let row: Option<ScanRow> = sqlx::query_as(query).bind(scope).bind(at).fetch_optional(&mut *db).await?;
    let Some(row) = row else { return Ok(None) };
    let mut scan = serde_json::from_str(&row.body)?;
    // A scan of format 1 has no such record, and holds its diagnostics in its body.
    if let Some(diagnostics) = records::single::<ScanDiagnostics>(db, scope, records::DIAGNOSTICS, at).await? {
        diagnostics.restore_to(&mut scan);
    }
    Ok(Some(StoredScan { scan, normaliser: row.normaliser }))
}

async fn memory(db: &mut SqliteConnection, scope: i64, normaliser: i64) -> Result<Memory> {
    let mut memory = Memory { images: records::contents(db, scope, records::IMAGES, NOW).await?, ..Memory::default() };
    for kind in Memory::kinds() {
        let mut remembered: Remembered = records::read(db, scope, kind.as_str(), NOW).await?;
        if normaliser != NORMALISER {
            // The snapshots are in an older form, so only those that cannot be read again are kept.
            remembered.retain(|(_, fields)| kind == ResourceKind::Version && fields.is_true(template::DELETED));
        }
        memory.resources.insert(kind, remembered);
    }
    if normaliser != NORMALISER {
        return Ok(memory);
    }
    memory.readings = readings::read(db, scope).await?;
    Ok(memory)
}
