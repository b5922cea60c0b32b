//! Times as users give them.

use chrono::{DateTime, NaiveDate, NaiveTime, Utc};

pub type Time = DateTime<Utc>;

/// RFC 3339, a date (its first moment, in UTC), or how long before `now`.
pub fn parse_time(text: &str, now: Time) -> Result<Time, String> {
    let text = text.trim();
    // In a URL's query, the + of an offset arrives as a space.
    let exact = DateTime::parse_from_rfc3339(text)
        .or_else(|_| DateTime::parse_from_rfc3339(&text.replace(' ', "+")))
        .ok()
        .map(|time| time.to_utc());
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

/// As the end of a span, a whole second covers all of itself, so that a time copied from a report includes its scan.
pub fn inclusive(end: Time) -> Time {
    if end.timestamp_subsec_nanos() == 0 { end + chrono::Duration::milliseconds(999) } else { end }
}
