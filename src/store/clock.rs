//! Holds the system's clock against the times that are stored.
//!
//! A clock that is ahead looks just like a long time without scans, so pruning believes a jump forward only once the
//! clock has gone on from there for a while. If it comes back, what was stored meanwhile is dated again.

use std::time::Duration;

use anyhow::Result;
use sqlx::SqliteConnection;

use super::redate::Redating;
use super::{NOW, records, scopes, time};

const HOUR: i64 = 3_600_000;
/// A clock that is behind by less is not worth a word.
const TOLERANCE: i64 = 60_000;
/// A daily schedule is no jump.
pub const LONGEST_STEP: i64 = 25 * HOUR;
/// No schedule is this slow, so such a step does not show that the clock has gone on from a jump.
const LONGEST_SCHEDULE: i64 = 62 * 24 * HOUR;
/// How long after a jump it is believed, unless the retention is shorter.
const PROBATION: i64 = 7 * 24 * HOUR;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Clock {
    #[default]
    Steady,
    /// Until the clock shows `believed_at`, pruning takes the time to be `from`.
    Jumped { from: i64, to: i64, believed_at: i64 },
    /// It shows an earlier time than the database has seen.
    Behind { latest: i64 },
    /// It was ahead, at `from`, and has just come back.
    PutRight { from: i64 },
}

impl Clock {
    /// The time that the age of the past is counted from.
    pub(super) fn believed(self, now: i64) -> i64 {
        match self {
            Self::Jumped { from, .. } => from,
            _ => now,
        }
    }

    pub(super) fn warning(self) -> Option<String> {
        let shown = |millis| time(millis).format("%FT%TZ");
        match self {
            Self::Steady => None,
            // A weekly schedule jumps at each scan, and keeping its past a little longer is not worth a word.
            Self::Jumped { from, to, believed_at } if to - from < believed_at - to + LONGEST_STEP => None,
            Self::Jumped { from, to, believed_at } => Some(format!(
                "the clock jumped from {} to {}, or nothing was scanned in between; check the clock: that time counts \
                 towards retention only from {}",
                shown(from),
                shown(to),
                shown(believed_at)
            )),
            Self::Behind { .. } => Some(
                "the clock is behind the last stored scan, so new events are dated just after that scan; check the clock"
                    .into(),
            ),
            Self::PutRight { from } => Some(format!(
                "the clock came back from {}, so what was stored while it was ahead is now dated just before this scan",
                shown(from)
            )),
        }
    }
}

#[derive(Clone, Copy, sqlx::FromRow)]
struct Seen {
    /// The latest time that the clock has shown.
    at: i64,
    jumped_from: Option<i64>,
    jumped_to: Option<i64>,
}

const SEEN: &str =
    "SELECT clock_seen_at AS at, clock_jumped_from AS jumped_from, clock_jumped_to AS jumped_to FROM installation";

/// Records `now`, and mends the dates that a clock that was ahead has left.
pub async fn check(db: &mut SqliteConnection, now: i64, retention: Option<Duration>) -> Result<Clock> {
    let mut seen: Seen = sqlx::query_as(SEEN).fetch_one(&mut *db).await?;
    let last_overview = records::last_overview_time(db).await?;
    let latest = scopes::last_scan_up_to(db, NOW).await?.unwrap_or(0).max(last_overview).max(seen.at);

    let mut clock = Clock::Steady;
    if latest > now + TOLERANCE {
        let Some(redating) = Redating::if_clock_was_ahead(db, now, latest).await? else {
            return Ok(Clock::Behind { latest });
        };
        redating.apply(db).await?;
        clock = Clock::PutRight { from: latest };
        seen.at = redating.last_true_scan;
        if seen.jumped_to > Some(now) {
            seen.jumped_from = None;
            seen.jumped_to = None;
        }
    }

    let probation = retention.map_or(PROBATION, |retention| retention.as_millis().min(PROBATION as u128) as i64);
    let seen = seen.and_then(now, probation);
    let update = "UPDATE installation SET clock_seen_at = ?, clock_jumped_from = ?, clock_jumped_to = ?";
    sqlx::query(update).bind(seen.at).bind(seen.jumped_from).bind(seen.jumped_to).execute(db).await?;
    if let (Some(from), Some(to)) = (seen.jumped_from, seen.jumped_to) {
        if let Some(warning) = clock.warning() {
            tracing::warn!("{warning}");
        }
        clock = Clock::Jumped { from, to, believed_at: to + probation };
    }
    Ok(clock)
}

impl Seen {
    fn and_then(self, now: i64, probation: i64) -> Self {
        let at = self.at.max(now);
        if self.jumped_to.is_some_and(|to| now < to + probation) {
            return Self { at, ..self };
        }
        if self.jumped_from.is_some() && now - self.at > LONGEST_SCHEDULE {
            return Self { at, jumped_from: self.jumped_from, jumped_to: Some(now) };
        }
        // A new database has seen no time.
        if self.at > 0 && now - self.at > LONGEST_STEP {
            return Self { at, jumped_from: Some(self.at), jumped_to: Some(now) };
        }
        Self { at, jumped_from: None, jumped_to: None }
    }
}
