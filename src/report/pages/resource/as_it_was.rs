//! A resource's fields at a time that the reader gives, beside the latest.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;

use crate::model::{GivenTime, StoredResource, Time};
use crate::report::pages::link::Link;
use crate::report::show::not_yet_stored;
use crate::report::style::plain;
use crate::store::{Forgotten, Store};

pub struct AsItWas {
    /// The request, which the form repeats with another time.
    pub request: Link,
    /// Why the time that was given shows nothing.
    pub refusal: Option<String>,
    pub resources: Vec<Then>,
}

pub struct Then {
    pub stored: StoredResource,
    /// Those that have changed since come first.
    pub rows: Vec<ThenRow>,
}

pub struct ThenRow {
    pub field: String,
    pub then: String,
    /// The latest value, if that is another.
    pub since: Option<String>,
}

impl AsItWas {
    pub async fn new(store: &Store, request: &Link, now: Time) -> Result<Self> {
        let refused = |reason| Self { request: request.clone(), refusal: Some(reason), resources: Vec::new() };
        let Some(text) = request.get("at") else {
            return Ok(Self { request: request.clone(), refusal: None, resources: Vec::new() });
        };
        let at = match GivenTime::parse(text, now) {
            Ok(given) => given.as_of(),
            Err(reason) => return Ok(refused(reason)),
        };
        let id = request.get("id").unwrap_or_default();
        let mut past = match store.stored_resources(id, Some(at)).await {
            Err(error) if error.is::<Forgotten>() => return Ok(refused(error.to_string())),
            past => past?,
        };
        past.retain(|stored| stored.resource.is_in(request.get("scope")));
        if past.is_empty() {
            return Ok(refused(not_yet_stored(id, Some(at))));
        }
        let latest = store.stored_resources(id, None).await?;
        let resources = past.into_iter().map(|stored| Then::new(stored, &latest)).collect();
        Ok(Self { request: request.clone(), refusal: None, resources })
    }

    /// To this part of the page, for another time.
    pub fn link(&self, at: &Time) -> String {
        format!("{}#as-it-was", self.request.with("at", at.format("%F %T%.3f UTC")))
    }
}

impl Then {
    fn new(stored: StoredResource, latest: &[StoredResource]) -> Self {
        let is_the_same = |other: &&StoredResource| {
            other.resource.scope == stored.resource.scope && other.resource.kind == stored.resource.kind
        };
        let latest = &latest.iter().find(is_the_same).unwrap_or(&stored).fields;
        let mut rows = Vec::new();
        for field in BTreeSet::from_iter(stored.fields.keys().chain(latest.keys())) {
            let then = stored.fields.get(field).unwrap_or(&Value::Null);
            let now = latest.get(field).unwrap_or(&Value::Null);
            if then != now {
                rows.push(ThenRow { field: field.clone(), then: plain(then), since: Some(plain(now)) });
            } else if !then.is_null() {
                rows.push(ThenRow { field: field.clone(), then: plain(then), since: None });
            }
        }
        rows.sort_by_key(|row| row.since.is_none());
        Self { stored, rows }
    }
}
