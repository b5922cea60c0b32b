//! The declarations that belong to no one scope, and their findings.

use anyhow::Result;
use sqlx::SqliteConnection;

use super::errors::explained;
use super::items::UnplacedResource;
use super::scopes::SHARED;
use super::write::Writer;
use super::{Store, records};
use crate::model::{Finding, Problems, Resolution, Time, Unplaced};

/// When the new records start: at the end of the last scan, so that a report as of that scan is the one that was
/// printed. They never start before those that are stored already, since ranges must not run backwards.
const IN_EFFECT_FROM: &str = "
    SELECT max(
        coalesce((SELECT max((SELECT max(at) FROM scans WHERE scope_id = id)) FROM scopes), ?1),
        coalesce((SELECT max(valid_from) FROM records WHERE scope_id = 0 AND valid_to IS NULL), 0)
    )";

/// `None` if none had been stored by `at`.
pub async fn read(db: &mut SqliteConnection, at: i64) -> Result<Option<Unplaced>> {
    let Some(problems) = records::single::<Problems>(db, SHARED, records::UNPLACED, at).await? else {
        return Ok(None);
    };
    let resources = records::contents(db, SHARED, records::CHECKED, at).await?;
    let findings = records::contents(db, SHARED, records::FINDING, at).await?;
    let ignored = records::contents(db, SHARED, records::IGNORED, at).await?;
    Ok(Some(Unplaced { resources, findings, ignored, problems }.sorted()))
}

impl Store {
    /// The open findings of unplaced declarations, ignored or not.
    pub async fn unplaced_findings(&self) -> Result<Vec<Finding>> {
        explained(async { records::open_findings(&mut *self.reader.begin().await?, SHARED).await }).await
    }

    pub async fn commit_unplaced(
        &self,
        unplaced: &Unplaced,
        opened: &[Finding],
        resolved: &[(Finding, Resolution)],
        at: Time,
    ) -> Result<()> {
        explained(async {
            let mut db = self.writer.begin_with("BEGIN IMMEDIATE").await?;
            let at: i64 = sqlx::query_scalar(IN_EFFECT_FROM).bind(at.timestamp_millis()).fetch_one(&mut *db).await?;
            let mut writer = Writer { db: &mut db, scope: SHARED, at };
            writer.single(records::UNPLACED, &unplaced.problems).await?;
            writer.series(records::CHECKED, &Vec::from_iter(unplaced.resources.iter().map(UnplacedResource))).await?;
            writer.series(records::FINDING, &unplaced.findings).await?;
            writer.series(records::IGNORED, &unplaced.ignored).await?;
            writer.resolve_findings(resolved).await?;
            // An audit log belongs to a scope, so there is none to ask about these.
            writer.open_findings(opened, |_| false).await?;
            Ok(db.commit().await?)
        })
        .await
    }
}
