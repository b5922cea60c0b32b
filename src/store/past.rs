//! One resource, or one scan, as it was at a time.

use std::ops::Range;

use anyhow::Result;
use serde::de::DeserializeOwned;
use sqlx::SqliteConnection;

use super::read::last_scan;
use super::retention::forgotten;
use super::{Body, Store, millis_or_now, records, scopes, time};
use crate::kinds::template;
use crate::model::{
    Checked, Fields, Finding, HIDDEN, Resource, ResourceKind, Scan, Scope, StoredResource, Subject, Time, Value,
    version_id,
};

/// A content, with the range of time that a key had it for.
pub struct Held<T> {
    pub content: T,
    pub from: Time,
    /// `None` while it still has.
    pub to: Option<Time>,
}

#[derive(sqlx::FromRow)]
struct HeldRow {
    valid_from: i64,
    valid_to: Option<i64>,
    #[sqlx(flatten)]
    body: Body,
}

/// The last record of a key that began no later than `?4`.
const LAST_BEGUN: &str = "
    SELECT valid_from, valid_to, base, patch
    FROM records INDEXED BY records_by_key JOIN contents USING (hash)
    WHERE scope_id = ?1 AND series != 'checked' AND series = ?2 AND key = ?3 AND valid_from <= ?4
    ORDER BY valid_from DESC
    LIMIT 1";

const BEGUN_IN: &str = "
    SELECT valid_from, valid_to, base, patch
    FROM records INDEXED BY records_by_key JOIN contents USING (hash)
    WHERE scope_id = ?1 AND series != 'checked' AND series = ?2 AND key = ?3 AND valid_from >= ?4 AND valid_from < ?5";

/// No index has the keys of this series. In two halves, so that each can use the index of times.
const CHECKED_AT: &str = "
    SELECT valid_from, valid_to, base, patch
    FROM records JOIN contents USING (hash)
    WHERE scope_id = ?1 AND series = ?2 AND key = ?3 AND valid_to IS NULL AND valid_from <= ?4
    UNION ALL
    SELECT valid_from, valid_to, base, patch
    FROM records JOIN contents USING (hash)
    WHERE scope_id = ?1 AND series = ?2 AND key = ?3 AND valid_to > ?4 AND valid_from <= ?4";

impl HeldRow {
    fn parse<T: DeserializeOwned>(self) -> Result<Held<T>> {
        Ok(Held { content: self.body.parse()?, from: time(self.valid_from), to: self.valid_to.map(time) })
    }
}

impl<T> Held<T> {
    pub fn had_ended_by(&self, at: Time) -> bool {
        self.to.is_some_and(|to| to <= at)
    }
}

/// The records of one key that began in a range of time.
pub(super) async fn begun_in<T: DeserializeOwned>(
    db: &mut SqliteConnection,
    scope: i64,
    series: &str,
    key: &str,
    range: Range<i64>,
) -> Result<Vec<Held<T>>> {
    let query = sqlx::query_as::<_, HeldRow>(BEGUN_IN).bind(scope).bind(series).bind(key);
    query.bind(range.start).bind(range.end).fetch_all(db).await?.into_iter().map(HeldRow::parse).collect()
}

async fn last_begun<T: DeserializeOwned>(
    db: &mut SqliteConnection,
    scope: i64,
    series: &str,
    key: &str,
    at: i64,
) -> Result<Option<Held<T>>> {
    held(db, LAST_BEGUN, scope, series, key, at).await
}

async fn held<T: DeserializeOwned>(
    db: &mut SqliteConnection,
    query: &'static str,
    scope: i64,
    series: &str,
    key: &str,
    at: i64,
) -> Result<Option<Held<T>>> {
    let query = sqlx::query_as::<_, HeldRow>(query).bind(scope).bind(series).bind(key).bind(at);
    query.fetch_optional(db).await?.map(HeldRow::parse).transpose()
}

/// The findings that a resource had at `at`, in the series of the open ones or in that of the ignored.
async fn findings_at(db: &mut SqliteConnection, scope: i64, series: &str, id: &str, at: i64) -> Result<Vec<Finding>> {
    let query = "
        SELECT finding_id
        FROM findings
        WHERE subject_id = ?1 AND scope_id = ?2 AND +opened_at <= ?3 AND coalesce(resolved_at > ?3, TRUE)";
    let ids: Vec<String> = sqlx::query_scalar(query).bind(id).bind(scope).bind(at).fetch_all(&mut *db).await?;
    let mut findings = Vec::new();
    for finding_id in ids {
        let last = last_begun(db, scope, series, &finding_id, at).await?;
        findings
            .extend(last.filter(|held| held.to.is_none_or(|to| to.timestamp_millis() > at)).map(|held| held.content));
    }
    Ok(findings)
}

fn shown(value: &Value) -> serde_json::Value {
    if value.is_withheld() { HIDDEN.into() } else { value.shown() }
}

impl Store {
    /// The resource's fields as they were at `at`, or else as they last were before it.
    pub async fn snapshot_at(
        &self,
        scope: &Scope,
        kind: ResourceKind,
        id: &str,
        at: Time,
    ) -> Result<Option<Held<Fields>>> {
        let mut db = self.reader.begin().await?;
        let scope = scopes::id(&mut db, scope).await?;
        last_begun(&mut db, scope, kind.as_str(), id, at.timestamp_millis()).await
    }

    /// Each resource that has this id, as it was at `at` or as it last was before. The error can be
    /// [`Forgotten`](super::Forgotten).
    pub async fn stored_resources(&self, id: &str, at: Option<Time>) -> Result<Vec<StoredResource>> {
        let mut db = self.reader.begin().await?;
        let at = millis_or_now(at);
        if let Some(forgotten) = forgotten(&mut db, at).await? {
            return Err(forgotten.into());
        }
        let scopes = scopes::all(&mut db).await?;
        let query = "SELECT DISTINCT scope_id, series FROM records WHERE series != 'checked' AND key = ? ORDER BY 1, 2";
        let places: Vec<(i64, String)> = sqlx::query_as(query).bind(id).fetch_all(&mut *db).await?;
        let mut found = Vec::new();
        for (scope_id, series) in places {
            // Other series can use a resource's id as a key too.
            let (Ok(kind), Some(stored)) = (series.parse::<ResourceKind>(), scopes.get(&scope_id)) else { continue };
            let Some(held) = last_begun::<Fields>(&mut db, scope_id, &series, id, at).await? else { continue };
            let gone_at = held.to.filter(|to| to.timestamp_millis() <= at);
            let mut fields = held.content;
            let name = fields.name().map(Into::into);
            if let Some(latest) = fields.whole_number(template::LATEST) {
                let series = ResourceKind::Version.as_str();
                let version = last_begun::<Fields>(&mut db, scope_id, series, &version_id(id, latest), at).await?;
                fields.extend(version.into_iter().flat_map(|version| version.content.into_entries()));
            }
            let scan = last_scan(&mut db, scope_id, at).await?.map(|stored| stored.scan);
            found.push(StoredResource {
                resource: Resource { kind, id: Some(id.into()), scope: stored.scope.clone(), name },
                scanned_at: scan.as_ref().map(|scan| scan.finished_at),
                complete: scan.is_some_and(|scan| scan.is_whole()),
                unchanged_since: held.from,
                gone_at,
                fields: fields.entries().iter().map(|entry| (entry.path.to_string(), shown(&entry.value))).collect(),
                findings: findings_at(&mut db, scope_id, records::FINDING, id, at).await?,
                ignored: findings_at(&mut db, scope_id, records::IGNORED, id, at).await?,
            });
        }
        Ok(found)
    }

    /// The subject's line in the report as it was at `at`.
    pub async fn checked_at(&self, subject: &Subject, at: Time) -> Result<Option<Held<Checked>>> {
        let mut db = self.reader.begin().await?;
        let scope = scopes::id(&mut db, &subject.resource.scope).await?;
        held(&mut db, CHECKED_AT, scope, records::CHECKED, &subject.digest(""), at.timestamp_millis()).await
    }

    /// The scope's last scan up to `at`.
    pub async fn scan_at(&self, scope: &Scope, at: Time) -> Result<Option<Scan>> {
        let mut db = self.reader.begin().await?;
        let id = scopes::id(&mut db, scope).await?;
        Ok(last_scan(&mut db, id, at.timestamp_millis()).await?.map(|stored| stored.scan))
    }
}
