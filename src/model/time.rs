//! Times as users give them.

use chrono::{DateTime, NaiveDate, NaiveTime, Utc};

pub type Time = DateTime<Utc>;

/// RFC 3339, a date (its first moment, in UTC), or how long before `now`.
pub fn parse_time(text: &str, now: Time) -> Result<Time, String> {
    let text = text.trim();
    let exact = DateTime::parse_from_rfc3339(text).ok().map(|time| time.to_utc());
    let date = || Some(text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN).and_utc());
    let ago = || {
        now.checked_sub_signed(
            chrono::Duration::from_std(humantime::parse_duration(text.trim_end_matches(" ago")).ok()?).ok()?,
        )
    };
    exact.or_else(date).or_else(ago).ok_or_else(|| {
        format!("{text:?} is not a time; give 2027-01-31T09:00:00Z, 2027-01-31, or how long ago, such as 2h")
    })
}
