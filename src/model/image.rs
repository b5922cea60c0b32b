//! The images that instances are launched from, and how old they may be.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Str, Time, count};

const SECONDS_A_DAY: u64 = 24 * 60 * 60;

/// As much as is known of an image.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub id: Str,
    pub name: Option<Str>,
    pub created_at: Option<Time>,
    /// It can lie in the future.
    pub deprecated_at: Option<Time>,
    /// In the cloud's own word.
    pub state: Option<Str>,
    /// Whether it meets the account's criteria for images, if the account has any.
    pub allowed: Option<bool>,
    /// This scan found it among the images that the account can see. What is known of any other comes from an
    /// instance that runs it, or from an earlier scan.
    #[serde(skip)]
    pub is_listed: bool,
}

impl Image {
    pub fn unknown(id: &str) -> Self {
        Self { id: id.into(), ..Self::default() }
    }
}

/// An image, and who runs it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImageUse {
    pub image: Image,
    /// By the name of their owner, which is empty for those that have none.
    pub instances: BTreeMap<Str, usize>,
}

/// How old an image may be.
#[derive(Clone, Copy, Debug)]
pub struct MaxAge(Duration);

impl MaxAge {
    pub fn is_exceeded(self, created_at: Time, now: Time) -> bool {
        (now - created_at).to_std().is_ok_and(|age| age > self.0)
    }
}

impl FromStr for MaxAge {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match humantime::parse_duration(text.trim()) {
            Ok(age) => Ok(Self(age)),
            Err(_) => Err(format!("{text:?} is not an age; give a number and its unit, such as 90d or 6months")),
        }
    }
}

impl fmt::Display for MaxAge {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.0.as_secs() / SECONDS_A_DAY {
            0 => humantime::format_duration(self.0).fmt(formatter),
            days => count(days as usize, "day").fmt(formatter),
        }
    }
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;

    use super::*;

    #[test]
    fn only_an_image_older_than_the_limit_exceeds_it() {
        let limit: MaxAge = "90d".parse().unwrap();
        let now = Time::UNIX_EPOCH;
        let at_the_limit = now - TimeDelta::days(90);
        assert!(!limit.is_exceeded(at_the_limit, now));
        assert!(limit.is_exceeded(at_the_limit - TimeDelta::seconds(1), now));
        assert!(!limit.is_exceeded(now + TimeDelta::days(91), now));
        assert_eq!(limit.to_string(), "90 days");
    }
}
