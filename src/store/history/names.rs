//! The names and owners that resources have had.

use std::collections::BTreeSet;

use anyhow::Result;
use futures::TryStreamExt;
use serde::de::DeserializeOwned;

use super::Span;
use crate::model::{Checked, Fields, ResourceKind, Scope, Subject, TemplateHistory, Time};
use crate::store::errors::explained;
use crate::store::records::{self, KeyedBody};
use crate::store::{Body, NOW, Store, millis_or_now, scopes};

#[derive(sqlx::FromRow)]
struct RecordRow {
    scope_id: i64,
    key: String,
    #[sqlx(flatten)]
    body: Body,
}

/// The records of the series `?3`. In two halves, so that each can use the index.
const IN_SPAN: &str = "
    SELECT scope_id, key, base, patch
    FROM records JOIN contents USING (hash)
    WHERE scope_id IN (SELECT id FROM scopes) AND series = ?3 AND valid_to IS NULL AND valid_from <= ?2
    UNION ALL
    SELECT scope_id, key, base, patch
    FROM records JOIN contents USING (hash)
    WHERE scope_id IN (SELECT id FROM scopes) AND series = ?3 AND valid_to > ?1 AND valid_from <= ?2";

impl Store {
    /// Whether a resource, or a finding, is stored under this id.
    pub async fn has_past(&self, id: &str) -> Result<bool> {
        let query = "
            SELECT EXISTS (SELECT 1 FROM findings WHERE subject_id = ?1)
                OR EXISTS (
                    SELECT 1 FROM records INDEXED BY records_by_key
                    WHERE series != 'checked' AND key = ?1 AND series IN (SELECT value FROM json_each(?2))
                )";
        let kinds = serde_json::to_string(ResourceKind::ALL)?;
        explained(async { Ok(sqlx::query_scalar(query).bind(id).bind(kinds).fetch_one(&self.reader).await?) }).await
    }

    /// The instances that have had this `Name` tag, gone ones too.
    pub async fn once_named(&self, name: &str) -> Result<Vec<String>> {
        let query = "
            SELECT key, base, patch
            FROM records JOIN contents USING (hash)
            WHERE series = 'instance' AND valid_to IS NOT NULL";
        // A tag is stored as `[field, key, value]`.
        let end_of_tag = format!("\"Name\",{}]", serde_json::to_string(name)?);
        let mut ids = BTreeSet::new();
        let mut rows = sqlx::query_as::<_, KeyedBody>(query).fetch(&self.reader);
        while let Some(KeyedBody { key, body }) = rows.try_next().await? {
            if body.text()?.contains(&end_of_tag) {
                ids.insert(key);
            }
        }
        Ok(Vec::from_iter(ids))
    }

    /// The launch templates that had this name at `at`, or have it now. If there is none, those that ever had it.
    pub async fn templates_named(&self, name: &str, at: Option<Time>) -> Result<BTreeSet<String>> {
        let at = millis_or_now(at);
        let mut ids = BTreeSet::new();
        for span in [Span { id: None, after: at, until: at }, Span { id: None, after: 0, until: NOW }] {
            self.each_snapshot(&span, ResourceKind::Template, |_, id, fields| {
                if fields.name() == Some(name) {
                    ids.insert(id.to_owned());
                }
            })
            .await?;
            if !ids.is_empty() {
                break;
            }
        }
        Ok(ids)
    }

    /// Gives `take` each subject that a report of the span has, at least once.
    pub async fn each_subject(&self, span: &Span, mut take: impl FnMut(&Subject)) -> Result<()> {
        self.each_record(span, records::CHECKED, |_, _, checked: Checked| take(&checked.subject)).await
    }

    /// Gives `take` each form that a template's list of versions had in the span.
    pub async fn each_template(&self, span: &Span, mut take: impl FnMut(&TemplateHistory)) -> Result<()> {
        self.each_record(span, records::VERSIONS, |_, _, template| take(&template)).await
    }

    /// Gives `take` each snapshot that a resource of the kind had in the span, with its scope and id.
    pub async fn each_snapshot(
        &self,
        span: &Span,
        kind: ResourceKind,
        take: impl FnMut(&Scope, &str, Fields),
    ) -> Result<()> {
        self.each_record(span, kind.as_str(), take).await
    }

    async fn each_record<T: DeserializeOwned>(
        &self,
        span: &Span,
        series: &str,
        mut take: impl FnMut(&Scope, &str, T),
    ) -> Result<()> {
        let mut db = self.reader.begin().await?;
        let scopes = scopes::all(&mut db).await?;
        let mut rows = sqlx::query_as(IN_SPAN).bind(span.after).bind(span.until).bind(series).fetch(&mut *db);
        while let Some(RecordRow { scope_id, key, body }) = rows.try_next().await? {
            if let Some(stored) = scopes.get(&scope_id) {
                take(&stored.scope, &key, body.parse()?);
            }
        }
        Ok(())
    }
}
