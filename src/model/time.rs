//! Times as users give them.

use chrono::{DateTime, NaiveDate, NaiveTime, Utc};

pub type Time = DateTime<Utc>;

/// Reads RFC 3339, a date (its first moment, in UTC), or how long before `now`.
pub fn parse_time(text: &str, now: Time) -> Result<Time, String> {
    let text = text.trim();
    parse_timestamp(text).or_else(|| parse_date(text)).or_else(|| parse_age(text, now)).ok_or_else(|| {
        format!("{text:?} is not a time; give 2027-01-31T09:00:00Z, 2027-01-31, or how long ago, such as 2h")
    })
}

fn parse_timestamp(text: &str) -> Option<Time> {
    // In a URL's query, the + of an offset arrives as a space.
    let time = DateTime::parse_from_rfc3339(text).or_else(|_| DateTime::parse_from_rfc3339(&text.replace(' ', "+")));
    Some(time.ok()?.to_utc())
}

fn parse_date(text: &str) -> Option<Time> {
    let date: NaiveDate = text.parse().ok()?;
    Some(date.and_time(NaiveTime::MIN).and_utc())
}

fn parse_age(text: &str, now: Time) -> Option<Time> {
    let age = humantime::parse_duration(text.trim_end_matches(" ago")).ok()?;
    now.checked_sub_signed(chrono::Duration::from_std(age).ok()?)
}

/// Extends the end of a span to the end of its second, so that a time copied from a report includes its scan.
pub fn inclusive(end: Time) -> Time {
    if end.timestamp_subsec_nanos() == 0 { end + chrono::Duration::milliseconds(999) } else { end }
}
