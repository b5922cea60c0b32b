//! Reads. Each runs in one transaction, so it sees only whole scans.

use std::sync::Arc;

use anyhow::Result;
use serde::de::DeserializeOwned;
use sqlx::SqliteConnection;

use super::records::{self, NOW, SHARED};
use super::remarks::Remarks;
use super::retention::forgotten;
use super::{Store, explained};
use crate::clouds::{Memory, NORMALISER};
use crate::compare::Claim;
use crate::kinds::template;
use crate::model::{
    Checked, Declared, Fields, Finding, Overview, Report, ResourceKind, Scan, Scope, ScopeReport, Str, TemplateHistory,
    Time,
};

/// -1, which has no records, for a scope that was never stored.
pub async fn scope_id(db: &mut SqliteConnection, scope: &Scope) -> Result<i64> {
    let query = sqlx::query_scalar("SELECT id FROM scopes WHERE provider = ? AND account = ? AND region = ?");
    let query = query.bind(scope.provider.as_str()).bind(scope.account.as_str()).bind(scope.region.as_str());
    Ok(query.fetch_optional(db).await?.unwrap_or(-1))
}

pub async fn stored_readings(db: &mut SqliteConnection, scope: i64) -> Result<Vec<(String, String)>> {
    Ok(sqlx::query_as("SELECT key, body FROM readings WHERE scope_id = ?").bind(scope).fetch_all(db).await?)
}

/// The last scan up to `at`, and its normaliser.
async fn scan(db: &mut SqliteConnection, scope: i64, at: i64) -> Result<Option<(Scan, i64)>> {
    let query = "SELECT body, normaliser FROM scans WHERE scope_id = ? AND at <= ? ORDER BY at DESC LIMIT 1";
    let row: Option<(String, i64)> = sqlx::query_as(query).bind(scope).bind(at).fetch_optional(&mut *db).await?;
    let Some((body, normaliser)) = row else { return Ok(None) };
    let mut scan = serde_json::from_str(&body)?;
    // A scan of format 1 has its remarks in its body.
    if let Some(mut remarks) = records::contents::<Remarks>(db, scope, records::OVERVIEW, at).await?.pop() {
        remarks.swap(&mut scan);
    }
    Ok(Some((scan, normaliser)))
}

impl Store {
    /// The report as it stood at `at`, or now. `None` before the first scan, and the error
    /// [`Forgotten`](super::Forgotten) before what is kept.
    pub async fn report(&self, at: Option<Time>) -> Result<Option<Report>> {
        explained(self.read_report(at)).await
    }

    async fn read_report(&self, at: Option<Time>) -> Result<Option<Report>> {
        let causes = Arc::new(self.causes(at).await?);
        let (mut db, at) = (self.reader.begin().await?, at.map_or(NOW, |at| at.timestamp_millis()));
        if let Some(forgotten) = forgotten(&mut db, at).await? {
            return Err(forgotten.into());
        }
        let Some(overview) = records::contents::<Overview>(&mut db, SHARED, records::OVERVIEW, at).await?.pop() else {
            return Ok(None);
        };
        let unplaced = super::unplaced::read(&mut db, at).await?.map(Arc::new);
        let mut report = Report { overview: Arc::new(overview), unplaced, causes, ..Report::default() };
        for scope in &report.overview.scopes {
            let id = scope_id(&mut db, scope).await?;
            let Some((scan, _)) = scan(&mut db, id, at).await? else { continue };
            let resources = records::contents(&mut db, id, records::CHECKED, at).await?;
            let findings = records::contents(&mut db, id, records::FINDING, at).await?;
            let ignored = records::contents(&mut db, id, records::IGNORED, at).await?;
            let tags = records::contents(&mut db, id, records::TAGS, at).await?.pop().unwrap_or_default();
            report
                .scopes
                .insert(scope.clone(), Arc::new(ScopeReport { scan, resources, findings, ignored, tags }.sorted()));
        }
        Ok(Some(report))
    }

    /// Of the last report.
    pub async fn overview(&self) -> Result<Overview> {
        let stored = records::contents(&mut *self.reader.acquire().await?, SHARED, records::OVERVIEW, NOW).await;
        Ok(stored?.pop().unwrap_or_default())
    }

    /// A scope's last scan, its open findings (ignored ones too), and what need not be read again.
    pub async fn recall(&self, scope: &Scope) -> Result<(Option<Scan>, Vec<Finding>, Memory)> {
        explained(self.read_last(scope)).await
    }

    async fn read_last(&self, scope: &Scope) -> Result<(Option<Scan>, Vec<Finding>, Memory)> {
        let mut db = self.reader.begin().await?;
        let id = scope_id(&mut db, scope).await?;
        let Some((scan, normaliser)) = scan(&mut db, id, NOW).await? else { return Ok(Default::default()) };
        let findings = records::open_findings(&mut db, id).await?;
        let mut memory = Memory {
            versions: records::read(&mut db, id, ResourceKind::Version.as_str(), NOW).await?,
            ..Memory::default()
        };
        if normaliser == NORMALISER {
            memory.fleets = records::read(&mut db, id, ResourceKind::Fleet.as_str(), NOW).await?;
            for (key, body) in stored_readings(&mut db, id).await? {
                memory.readings.insert(serde_json::from_str(&key)?, serde_json::from_str(&body)?);
            }
        } else {
            // Whatever can be read again is, in today's form.
            memory.versions.retain(|(_, fields)| fields.is_true(template::DELETED));
        }
        Ok((Some(scan), findings, memory))
    }

    async fn current<T: DeserializeOwned + Send>(&self, scope: &Scope, series: &str) -> Result<Vec<(Str, T)>> {
        let mut db = self.reader.begin().await?;
        let id = scope_id(&mut db, scope).await?;
        records::read(&mut db, id, series, NOW).await
    }

    /// The declarations that the scope's last scan used.
    pub async fn claims(&self, scope: &Scope) -> Result<Vec<Claim>> {
        Ok(self.current(scope, records::DECLARATION).await?.into_iter().map(|(_, claim)| claim).collect())
    }

    pub async fn checked(&self, scope: &Scope) -> Result<Vec<Checked>> {
        Ok(self.current(scope, records::CHECKED).await?.into_iter().map(|(_, checked)| checked).collect())
    }

    /// An instance as it was last seen, even if it has gone since.
    pub async fn last_snapshot(&self, scope: &Scope, instance: &str) -> Result<Option<Fields>> {
        let mut db = self.reader.begin().await?;
        let query = "SELECT body FROM records JOIN contents USING (hash) WHERE scope_id = ? AND series != 'checked' AND series = 'instance' AND key = ? ORDER BY valid_from DESC LIMIT 1";
        let body: Option<String> = sqlx::query_scalar(query)
            .bind(scope_id(&mut db, scope).await?)
            .bind(instance)
            .fetch_optional(&mut *db)
            .await?;
        Ok(body.map(|body| serde_json::from_str(&body)).transpose()?)
    }

    /// What a series holds now under a key in this range.
    async fn one<T: DeserializeOwned>(&self, scope: &Scope, series: &str, keys: [&str; 2]) -> Result<Option<T>> {
        let mut db = self.reader.begin().await?;
        let id = scope_id(&mut db, scope).await?;
        Ok(records::between(&mut db, id, series, keys).await?.pop())
    }

    pub async fn snapshot(&self, scope: &Scope, kind: ResourceKind, id: &str) -> Result<Option<Fields>> {
        self.one(scope, kind.as_str(), [id; 2]).await
    }

    pub async fn claim(&self, scope: &Scope, at: &Declared) -> Result<Option<Claim>> {
        let prefix = records::claim_prefix(at);
        self.one(scope, records::DECLARATION, [&prefix, &format!("{prefix}g")]).await
    }

    pub async fn template(&self, scope: &Scope, id: &str) -> Result<Option<TemplateHistory>> {
        self.one(scope, records::VERSIONS, [id; 2]).await
    }

    pub async fn templates(&self, scope: &Scope) -> Result<Vec<TemplateHistory>> {
        Ok(self.current(scope, records::VERSIONS).await?.into_iter().map(|(_, history)| history).collect())
    }

    pub async fn snapshots(&self, scope: &Scope, kind: ResourceKind) -> Result<Vec<(Str, Fields)>> {
        self.current(scope, kind.as_str()).await
    }
}
