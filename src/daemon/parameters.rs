//! A request's query.

use std::collections::BTreeMap;

use axum::extract::Query;
use axum::http::Uri;

use super::refusal::Refusal;
use crate::model::{Time, parse_time};
use crate::report::Filter;
use crate::scan::now;

/// An empty parameter, as a form sends it, is an absent one.
pub struct Parameters {
    values: BTreeMap<String, String>,
}

impl Parameters {
    /// Refuses a parameter that is not `accepted`, or is given twice.
    pub fn parse(uri: &Uri, accepted: &[&str]) -> Result<Self, Refusal> {
        let Query(pairs) = Query::<Vec<(String, String)>>::try_from_uri(uri)
            .map_err(|error| Refusal::bad_request(error.body_text()))?;
        let mut values = BTreeMap::new();
        for (name, value) in pairs.into_iter().filter(|(_, value)| !value.is_empty()) {
            if !accepted.contains(&name.as_str()) || values.contains_key(&name) {
                let accepted = accepted.join(", ");
                let message = format!("{name:?} is unknown or repeated; give at most one each of {accepted}");
                return Err(Refusal::bad_request(message));
            }
            values.insert(name, value);
        }
        Ok(Self { values })
    }

    /// Accepts the parameters of a [`Filter`] as well.
    pub fn parse_with_filter(uri: &Uri, accepted: &[&str]) -> Result<Self, Refusal> {
        let of_filter = Filter::default().parts().map(|(name, _)| name);
        Self::parse(uri, &[accepted, &of_filter].concat())
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        self.values.remove(name)
    }

    pub fn time(&mut self, name: &str) -> Result<Option<Time>, Refusal> {
        self.take(name).map(|text| parse_time(&text, now())).transpose().map_err(Refusal::bad_request)
    }

    pub fn filter(&mut self) -> Filter {
        let [kind, replacement, account, region, source, owner, tag] =
            Filter::default().parts().map(|(name, _)| self.take(name));
        Filter { kind, replacement, account, region, source, owner, tag }
    }
}
