//! Times as users give them.

use chrono::{DateTime, Duration, NaiveDate, NaiveDateTime, NaiveTime, Utc};

pub type Time = DateTime<Utc>;

/// A time that stands for all of its day, minute or second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GivenTime {
    pub start: Time,
    length: Duration,
}

/// The times that are stored are no finer than this.
const INSTANT: Duration = Duration::milliseconds(1);

impl GivenTime {
    /// A time with no zone is in UTC.
    pub fn parse(text: &str, now: Time) -> Result<Self, String> {
        let text = text.trim();
        let given = with_offset(text).or_else(|| in_utc(text)).or_else(|| date(text)).or_else(|| age(text, now));
        given.ok_or_else(|| {
            format!(
                "{text:?} is not a time; give 2027-01-31T09:00:00Z, \"2027-01-31 09:00 UTC\", 2027-01-31, or how long \
                 ago, such as 2h"
            )
        })
    }

    /// Its last moment.
    pub fn end(self) -> Time {
        self.start.checked_add_signed(self.length - INSTANT).unwrap_or(self.start)
    }

    /// The moment to show things as of. A time that was copied from a report includes its scan, and a date is the start
    /// of its day.
    pub fn as_of(self) -> Time {
        if self.length == Duration::days(1) { self.start } else { self.end() }
    }

    fn to_the_second(start: Time) -> Self {
        let length = if start.timestamp_subsec_nanos() == 0 { Duration::seconds(1) } else { INSTANT };
        Self { start, length }
    }
}

fn with_offset(text: &str) -> Option<GivenTime> {
    // In a URL's query, the + of an offset arrives as a space.
    let time = DateTime::parse_from_rfc3339(text).or_else(|_| DateTime::parse_from_rfc3339(&text.replace(' ', "+")));
    Some(GivenTime::to_the_second(time.ok()?.to_utc()))
}

fn in_utc(text: &str) -> Option<GivenTime> {
    let text = text.to_uppercase();
    let text = text.strip_suffix("UTC").or(text.strip_suffix('Z')).unwrap_or(&text).trim_end().replace('T', " ");
    if let Ok(minute) = NaiveDateTime::parse_from_str(&text, "%F %R") {
        return Some(GivenTime { start: minute.and_utc(), length: Duration::minutes(1) });
    }
    Some(GivenTime::to_the_second(NaiveDateTime::parse_from_str(&text, "%F %T%.f").ok()?.and_utc()))
}

fn date(text: &str) -> Option<GivenTime> {
    let date: NaiveDate = text.parse().ok()?;
    Some(GivenTime { start: date.and_time(NaiveTime::MIN).and_utc(), length: Duration::days(1) })
}

fn age(text: &str, now: Time) -> Option<GivenTime> {
    let age = humantime::parse_duration(text.trim_end_matches(" ago")).ok()?;
    Some(GivenTime { start: now.checked_sub_signed(Duration::from_std(age).ok()?)?, length: INSTANT })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_stands_for_all_of_its_last_unit() {
        let now = "2027-01-31T12:00:00Z".parse().unwrap();
        for (text, start, end) in [
            ("2027-01-31", "00:00:00.000", "23:59:59.999"),
            ("2027-01-31 09:05 UTC", "09:05:00.000", "09:05:59.999"),
            ("2027-01-31 09:05", "09:05:00.000", "09:05:59.999"),
            ("2027-01-31T09:05Z", "09:05:00.000", "09:05:59.999"),
            ("2027-01-31 09:05:07 utc", "09:05:07.000", "09:05:07.999"),
            ("2027-01-31T09:05:07Z", "09:05:07.000", "09:05:07.999"),
            ("2027-01-31 09:05:07.250 UTC", "09:05:07.250", "09:05:07.250"),
            ("2027-01-31T10:05:07 01:00", "09:05:07.000", "09:05:07.999"),
            ("2h ago", "10:00:00.000", "10:00:00.000"),
        ] {
            let given = GivenTime::parse(text, now).unwrap();
            let shown = [given.start, given.end()].map(|time| time.format("%F %T%.3f").to_string());
            assert_eq!(shown, [start, end].map(|time| format!("2027-01-31 {time}")), "{text}");
        }
        for text in ["", "UTC", "2027-01-31 25:00", "2027-02-30", "2027-01-31 09:05 CET", "noon"] {
            assert!(GivenTime::parse(text, now).is_err(), "{text}");
        }
    }
}
