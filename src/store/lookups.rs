//! The queue of findings to look up in the cloud's audit log, and the causes that were found there.

use anyhow::Result;

use super::past::{self, Held};
use super::write::Writer;
use super::{NOW, Store, millis_or_now, records, scopes, time};
use crate::model::{Cause, Causes, Finding, FindingKind, Scope, Time};

/// One finding, from when it opened to when it was resolved.
#[derive(sqlx::FromRow)]
pub struct DueLookup {
    rowid: i64,
    scope_id: i64,
    finding_id: String,
    opened_at: i64,
    resolved_at: Option<i64>,
    look_up_at: i64,
    causes: Option<String>,
}

#[derive(sqlx::FromRow)]
struct CausesRow {
    finding_id: String,
    resolved_at: Option<i64>,
    causes: String,
}

const DUE: &str = "
    SELECT rowid, scope_id, finding_id, opened_at, resolved_at, look_up_at, causes
    FROM findings
    WHERE scope_id = ? AND look_up_at <= ?
    ORDER BY kind = 'unmanaged', opened_at DESC, look_up_at
    LIMIT 200";

/// A scan may have stored the finding anew since it was read, at `?2`. It then stays due.
const ANSWER: &str = "
    UPDATE findings
    SET causes = ?1,
        look_up_at = CASE
            WHEN resolved_at IS NULL AND EXISTS (
                SELECT 1 FROM records INDEXED BY records_by_key
                WHERE key = finding_id AND series != 'checked' AND series = 'finding' AND valid_from > ?2
            ) THEN look_up_at
            ELSE ?3
        END
    WHERE rowid = ?4";

const QUEUE_REVISED: &str = "
    UPDATE findings
    SET look_up_at = min(coalesce(look_up_at, ?2), ?2)
    WHERE resolved_at IS NULL AND opened_at < ?2 AND kind IN (SELECT value FROM json_each(?3))
        AND finding_id IN (
            SELECT key FROM records WHERE scope_id = ?1 AND series = 'finding' AND valid_to IS NULL AND valid_from = ?2
        )";

/// Releases before 0.5.0 named the author of any call on a resource. What they stored is shown only of findings that
/// are over, which can no longer be looked up.
pub(super) fn stored_causes(json: Option<&str>, resolved_at: Option<i64>) -> Result<Vec<Cause>> {
    let mut causes: Vec<Cause> = serde_json::from_str(json.unwrap_or("[]"))?;
    causes.retain(|cause| cause.seen_at.is_some() || resolved_at.is_some());
    Ok(causes)
}

impl DueLookup {
    pub fn due_at(&self) -> Time {
        time(self.look_up_at)
    }

    /// What earlier look-ups found.
    pub fn causes(&self) -> Result<Vec<Cause>> {
        stored_causes(self.causes.as_deref(), None)
    }
}

impl Writer<'_> {
    /// Makes each finding due that was open already, and that this scan has stored anew.
    pub async fn queue_revised_findings(&mut self) -> Result<()> {
        let kinds = serde_json::to_string(&FindingKind::CAUSED)?;
        sqlx::query(QUEUE_REVISED).bind(self.scope).bind(self.at).bind(kinds).execute(&mut *self.db).await?;
        Ok(())
    }
}

impl Store {
    /// The first of the scope's findings that are due to be looked up: the newest, and unmanaged instances last.
    pub async fn due_lookups(&self, scope: &Scope, now: Time) -> Result<Vec<DueLookup>> {
        let mut db = self.reader.begin().await?;
        let id = scopes::id(&mut db, scope).await?;
        Ok(sqlx::query_as(DUE).bind(id).bind(now.timestamp_millis()).fetch_all(&mut *db).await?)
    }

    /// Each form that the finding has had, oldest first. One that is ignored in part has two at a time.
    pub async fn forms_of(&self, lookup: &DueLookup) -> Result<Vec<Held<Finding>>> {
        let mut db = self.reader.begin().await?;
        let life = lookup.opened_at..lookup.resolved_at.unwrap_or(NOW);
        let mut forms = Vec::new();
        for series in [records::FINDING, records::IGNORED] {
            forms.extend(past::begun_in(&mut db, lookup.scope_id, series, &lookup.finding_id, life.clone()).await?);
        }
        forms.sort_by_key(|form: &Held<Finding>| form.from);
        Ok(forms)
    }

    /// Stores all of a finding's causes, and when to look `again`. `newest_form` is when the last of its
    /// [forms](Self::forms_of) began.
    pub async fn answer_lookup(
        &self,
        lookup: &DueLookup,
        newest_form: Option<Time>,
        causes: &[Cause],
        again: Option<Time>,
    ) -> Result<()> {
        let causes = if causes.is_empty() { None } else { Some(serde_json::to_string(causes)?) };
        sqlx::query(ANSWER)
            .bind(causes)
            .bind(millis_or_now(newest_form))
            .bind(again.map(|at| at.timestamp_millis()))
            .bind(lookup.rowid)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    /// The causes of the findings that were open at `at`, or are now.
    pub async fn causes(&self, at: Option<Time>) -> Result<Causes> {
        let query = "
            SELECT finding_id, resolved_at, causes
            FROM findings
            WHERE causes IS NOT NULL AND opened_at <= ?1 AND (resolved_at IS NULL OR resolved_at > ?1)";
        let rows: Vec<CausesRow> = sqlx::query_as(query).bind(millis_or_now(at)).fetch_all(&self.reader).await?;
        let mut by_finding = Causes::new();
        for row in rows {
            let mut causes = stored_causes(Some(&row.causes), row.resolved_at)?;
            causes.retain(|cause| at.is_none() || cause.seen_at <= at);
            by_finding.insert(row.finding_id.into(), causes);
        }
        Ok(by_finding)
    }
}
