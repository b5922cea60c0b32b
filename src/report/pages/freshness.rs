//! How old and how whole the data is. Every page that shows any says so from here.

use crate::model::{Problem, Report, Str, Time, count, some_of};

/// The age from which the data is marked as old.
const OLD_MINUTES: i64 = 60;

pub struct Freshness {
    pub(super) errors: Vec<Problem>,
    pub(super) state: State,
    /// When the last scan of the scope that has waited longest ended.
    oldest_scan: Option<Time>,
    /// Of the scopes that are failing, when each was last read whole.
    last_whole_scans: Vec<Option<Time>>,
    /// One of these need not be an error: an earlier version can stand in for a specification's URL.
    unread_sources: Vec<Str>,
    scopes: usize,
    now: Time,
}

#[derive(PartialEq)]
pub(super) enum State {
    /// The first scan is under way.
    Awaited,
    /// It could not even be found out what to scan.
    Failed,
    /// This is a shard that no scope fell to.
    Idle,
    /// Scans have ended, and none has seen the estate.
    Blind,
    Scanned,
}

impl Freshness {
    pub fn of(report: &Report, now: Time) -> Self {
        let state = if report.scans().any(|scan| scan.observed) {
            State::Scanned
        } else if !report.scopes.is_empty() {
            State::Blind
        } else if report.is_idle() {
            State::Idle
        } else if report.is_awaited() || !report.overview.scopes.is_empty() {
            State::Awaited
        } else {
            State::Failed
        };
        let failing = report.scans().filter(|scan| !scan.is_whole());
        let unread_sources = report.overview.sources.iter().filter(|(_, is_whole)| !**is_whole);
        Self {
            errors: if state == State::Awaited { report.shared_errors() } else { report.errors() },
            state,
            oldest_scan: report.scans().map(|scan| scan.finished_at).min(),
            last_whole_scans: failing.map(|scan| scan.last_success_at).collect(),
            unread_sources: unread_sources.map(|(name, _)| name.clone()).collect(),
            scopes: report.scopes.len(),
            now,
        }
    }

    /// Without any, a page has nothing to count or list.
    pub(super) fn has_scans(&self) -> bool {
        matches!(self.state, State::Scanned | State::Blind)
    }

    /// Whether finding nothing means that there is nothing.
    pub(super) fn is_whole(&self) -> bool {
        self.state == State::Scanned && self.errors.is_empty()
    }

    pub(super) fn headline(&self) -> &'static str {
        match self.state {
            State::Awaited => "Nothing has been scanned yet",
            State::Failed | State::Blind => "Nothing could be scanned",
            State::Idle => "No scope falls to this shard",
            State::Scanned => "Not everything could be checked",
        }
    }

    /// Its age and wholeness, in one line.
    pub(super) fn line(&self) -> String {
        let Some(oldest) = self.oldest_scan else {
            return match self.state {
                State::Awaited => "The first scan has not finished. This page reloads until it has.".into(),
                State::Idle => "The other shards' pages have the data.".into(),
                _ => "No scan has been made.".into(),
            };
        };
        let which = if self.scopes > 1 { "The oldest scan" } else { "The last scan" };
        let mut line = format!("{which} ended {}.", self.when(oldest));
        match self.last_whole_scans.iter().min() {
            Some(Some(at)) => line += &format!(" What it could not read was last read {}.", self.when(*at)),
            Some(None) => line += " Some of the estate has never been read.",
            None if !self.errors.is_empty() => {}
            None if self.unread_sources.is_empty() => line += " Everything was read.",
            None => line += &format!(" Not read whole: {}.", some_of(&self.unread_sources, 3)),
        }
        line
    }

    /// The CSS class that colours the line.
    pub(super) fn tone(&self) -> &'static str {
        let is_old = self.oldest_scan.is_some_and(|at| (self.now - at).num_minutes() >= OLD_MINUTES);
        if !self.errors.is_empty() {
            "bad"
        } else if is_old || !self.is_whole() || !self.unread_sources.is_empty() {
            "warn"
        } else {
            "good"
        }
    }

    /// What follows a statement that there is none of something.
    pub(super) fn doubt(&self) -> &'static str {
        if self.is_whole() { "" } else { "The last scan is incomplete, so that is no all clear." }
    }

    fn when(&self, time: Time) -> String {
        let age = self.now - time;
        let (number, unit) = if age.num_hours() >= 48 {
            (age.num_days(), "day")
        } else if age.num_minutes() >= 120 {
            (age.num_hours(), "hour")
        } else if age.num_seconds() >= 120 {
            (age.num_minutes(), "minute")
        } else {
            (age.num_seconds(), "second")
        };
        let at = time.format("%F %T UTC");
        match usize::try_from(number) {
            Ok(number) => format!("{} ago, at {at}", count(number, unit)),
            Err(_) => format!("at {at}, which by this clock is still to come"),
        }
    }
}
