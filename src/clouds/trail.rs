//! What a scope's audit log has said of changes to per-instance attributes, and what that proves.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::model::{Evidence, FieldId, Known, Str, Time, Value};

/// CloudTrail keeps 90 days. The last is left alone, since it is forgotten while it is read.
pub const REACH: TimeDelta = TimeDelta::days(89);
/// How late an event is expected to arrive.
pub const DELAY: TimeDelta = TimeDelta::minutes(15);
/// How much of what has been read is read again, for the events that came late.
const OVERLAP: TimeDelta = TimeDelta::hours(1);
/// How far our clock and the cloud's can be apart. Any further, and it refuses our signatures.
const SKEW: TimeDelta = TimeDelta::minutes(15);

/// A call that changed an attribute, or may have.
pub struct LoggedChange {
    pub instance: Str,
    pub field: FieldId,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub at: Time,
    /// `None` where the log does not tell, as for user data.
    pub set_to: Option<Value>,
}

/// One answer of the log.
pub struct Logged {
    pub changes: Vec<LoggedChange>,
    /// No change from this time on is left out.
    pub whole_since: Time,
}

/// It is carried from scan to scan, so it can reach further back than the log does.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Trail {
    /// The time of which it has every change.
    span: Option<Span>,
    /// The last change of each attribute, by instance.
    changes: BTreeMap<Str, BTreeMap<FieldId, Change>>,
    /// When a reading last contradicted a proof of each field. Nothing older proves that field.
    contradicted_at: BTreeMap<FieldId, Time>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Span {
    from: Time,
    until: Time,
}

impl Trail {
    /// From when the log must be read for it to speak of these values. `None` if it can speak of none.
    pub fn time_to_ask_from<'k>(&self, values: impl Iterator<Item = &'k Known>, now: Time) -> Option<Time> {
        let horizon = now - REACH;
        let resumes_at = self.span.map(|span| span.until.min(now) - OVERLAP).filter(|time| *time >= horizon);
        let ask_from = |known: &Known| match known.evidence {
            Evidence::Lasting => None,
            _ if resumes_at.is_some() && self.covers(known, now) => resumes_at,
            _ if known.at - SKEW < horizon => None,
            Evidence::Exact => Some(known.at - SKEW),
            Evidence::State => Some(horizon),
        };
        let earliest = values.filter_map(ask_from).min()?;
        Some(resumes_at.map_or(earliest, |time| time.min(earliest)))
    }

    pub fn add(&mut self, logged: Logged, now: Time) {
        let from = match self.span {
            Some(span) if logged.whole_since <= span.until.min(now) - DELAY => span.from.min(logged.whole_since),
            _ => logged.whole_since.min(now),
        };
        self.span = Some(Span { from, until: now });
        for change in logged.changes {
            self.note_change(change);
        }
    }

    pub fn note_change(&mut self, LoggedChange { instance, field, change }: LoggedChange) {
        let last = self.changes.entry(instance).or_default().entry(field).or_insert(change.clone());
        if change.at > last.at {
            *last = change;
        } else if change.at == last.at && change.set_to != last.set_to {
            // Times are whole seconds, so it is not known which came last.
            last.set_to = None;
        }
    }

    /// Forgets the instances that `keep` refuses. It is also given the time of each one's last change.
    pub fn retain(&mut self, keep: impl Fn(&str, Time) -> bool) {
        self.changes.retain(|instance, fields| fields.values().any(|change| keep(instance, change.at)));
    }

    pub fn last_change(&self, instance: &str, field: FieldId) -> Option<&Change> {
        self.changes.get(instance)?.get(&field)
    }

    pub fn note_contradiction(&mut self, field: FieldId, now: Time) {
        self.contradicted_at.insert(field, now);
    }

    /// Whether the attribute still has the value that is known.
    pub fn proves(&self, instance: &str, field: FieldId, known: &Known, now: Time) -> bool {
        let is_discredited = self.contradicted_at.get(&field).is_some_and(|at| known.at < *at);
        let was_just_read = self.span.is_some_and(|span| span.until == now);
        let is_covered = was_just_read && self.covers(known, now) && known.at <= now + SKEW;
        !is_discredited
            && (is_covered || known.evidence == Evidence::Lasting)
            && !self.overtakes(instance, field, known)
    }

    /// Whether it has a change that may have replaced the known value.
    pub fn overtakes(&self, instance: &str, field: FieldId, known: &Known) -> bool {
        let Some(change) = self.last_change(instance, field) else { return false };
        let came_first = known.evidence == Evidence::Exact && change.at < known.at - SKEW;
        let kept_value = change.set_to.as_ref().is_some_and(|value| value.same(&known.value, field.kind));
        !came_first && !kept_value
    }

    /// A state can be newer than a change that it does not show, so it takes all that the log has.
    fn covers(&self, known: &Known, now: Time) -> bool {
        let Some(span) = self.span else { return false };
        span.from <= known.at - SKEW && (known.evidence != Evidence::State || span.from <= now - REACH)
    }
}

#[cfg(test)]
mod tests;
