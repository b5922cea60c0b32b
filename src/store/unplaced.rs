//! The declarations that belong to no one scope, and their findings.

use anyhow::Result;
use sqlx::SqliteConnection;

use super::commit::write_lives;
use super::records::{self, SHARED};
use super::write::Writer;
use super::{Store, explained};
use crate::model::{Finding, Problems, Resolution, Time, Unplaced};

/// The end of the last scan, so that a report as of that scan is the one that was printed; but never before what is
/// stored already, since ranges must not run backwards.
const IN_EFFECT_FROM: &str = "
    SELECT max(
        coalesce((SELECT max((SELECT max(at) FROM scans WHERE scope_id = id)) FROM scopes), ?1),
        coalesce((SELECT max(valid_from) FROM records WHERE scope_id = 0 AND valid_to IS NULL), 0))";

/// `None` if no scan had come so far by then.
pub async fn read(db: &mut SqliteConnection, at: i64) -> Result<Option<Unplaced>> {
    let Some(problems) = records::contents::<Problems>(db, SHARED, records::UNPLACED, at).await?.pop() else {
        return Ok(None);
    };
    let resources = records::contents(db, SHARED, records::CHECKED, at).await?;
    let findings = records::contents(db, SHARED, records::FINDING, at).await?;
    let ignored = records::contents(db, SHARED, records::IGNORED, at).await?;
    Ok(Some(Unplaced { resources, findings, ignored, problems }.sorted()))
}

impl Store {
    /// The open ones, ignored or not.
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
            writer.only(records::UNPLACED, &unplaced.problems).await?;
            // Twins can share all but their file, so a digest of the content tells them apart.
            writer.series(records::CHECKED, &unplaced.resources, |_, hash| format!("{hash:032x}").into()).await?;
            writer.series(records::FINDING, &unplaced.findings, |one, _| one.id.clone()).await?;
            writer.series(records::IGNORED, &unplaced.ignored, |one, _| one.id.clone()).await?;
            write_lives(writer, opened, resolved).await?;
            Ok(db.commit().await?)
        })
        .await
    }
}
