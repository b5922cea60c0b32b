//! A request's query.

use std::collections::BTreeMap;

use axum::extract::Query;
use axum::http::Uri;

use super::http::is_for_api;
use super::refusal::Refusal;
use crate::model::{GivenTime, Time, nearest};
use crate::report::Filter;
use crate::scan::now;

/// An empty parameter, as a form sends it, is an absent one.
pub struct Parameters {
    values: BTreeMap<String, String>,
}

impl Parameters {
    /// Refuses a parameter that is given twice. A page ignores one that is not `accepted`, since mail and chat add
    /// their own to links. The API refuses it, since a program would not notice that its filter had no effect.
    pub fn parse(uri: &Uri, accepted: &[&str]) -> Result<Self, Refusal> {
        let Query(pairs) = Query::<Vec<(String, String)>>::try_from_uri(uri)
            .map_err(|error| Refusal::bad_request(error.body_text()))?;
        let mut values = BTreeMap::new();
        for (name, value) in pairs.into_iter().filter(|(_, value)| !value.is_empty()) {
            if !accepted.contains(&name.as_str()) {
                if is_for_api(uri) && !is_for_tracking(&name) {
                    return Err(unknown(&name, accepted));
                }
                continue;
            }
            if values.contains_key(&name) {
                return Err(Refusal::bad_request(format!("the parameter {name:?} is given twice; give it once")));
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

    pub fn given_time(&mut self, name: &str) -> Result<Option<GivenTime>, Refusal> {
        self.take(name).map(|text| GivenTime::parse(&text, now())).transpose().map_err(Refusal::bad_request)
    }

    pub fn time(&mut self, name: &str) -> Result<Option<Time>, Refusal> {
        Ok(self.given_time(name)?.map(|given| given.start))
    }

    pub fn as_of(&mut self, name: &str) -> Result<Option<Time>, Refusal> {
        Ok(self.given_time(name)?.map(GivenTime::as_of))
    }

    pub fn filter(&mut self) -> Filter {
        Filter::from_parts(|name| self.take(name))
    }
}

/// Whether it is one of those that are added to a link that is shared, as an export's link can be.
fn is_for_tracking(name: &str) -> bool {
    name.starts_with("utm_") || name.ends_with("clid")
}

fn unknown(name: &str, accepted: &[&str]) -> Refusal {
    let hint = match nearest(name, accepted.iter().copied()) {
        Some(guess) => format!("did you mean {guess}?"),
        None => format!("this route takes {}", accepted.join(", ")),
    };
    Refusal::bad_request(format!("the parameter {name:?} is unknown; {hint}"))
}
