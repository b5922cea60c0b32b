//! The names and owners that resources have had.

use std::collections::BTreeSet;

use anyhow::Result;
use futures::TryStreamExt;

use super::Span;
use crate::model::{Checked, ResourceKind, Subject};
use crate::store::errors::explained;
use crate::store::records::KeyedBody;
use crate::store::{Body, Store};

/// In two halves, so that each can use the index.
const CHECKED_IN_SPAN: &str = "
    SELECT base, patch
    FROM records JOIN contents USING (hash)
    WHERE scope_id IN (SELECT id FROM scopes) AND series = 'checked' AND valid_to IS NULL AND valid_from <= ?2
    UNION ALL
    SELECT base, patch
    FROM records JOIN contents USING (hash)
    WHERE scope_id IN (SELECT id FROM scopes) AND series = 'checked' AND valid_to > ?1 AND valid_from <= ?2";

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

    /// Gives `take` each subject that a report of the span has, at least once.
    pub async fn each_subject(&self, span: &Span, mut take: impl FnMut(&Subject)) -> Result<()> {
        let query = sqlx::query_as::<_, Body>(CHECKED_IN_SPAN).bind(span.after).bind(span.until);
        let mut rows = query.fetch(&self.reader);
        while let Some(body) = rows.try_next().await? {
            take(&body.parse::<Checked>()?.subject);
        }
        Ok(())
    }
}
