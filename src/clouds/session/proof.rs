//! Shows that attributes are unchanged, from the audit log, so that only the others are read.

use std::collections::{BTreeMap, BTreeSet};

use super::Session;
use super::attributes::Due;
use crate::clouds::trail::DELAY;
use crate::model::{Call, Evidence, FieldId, Problem, Purpose};

/// A page of the log takes as long as this many readings, so a log with more pages than that is not worth reading on.
const READINGS_A_PAGE: usize = 10;
/// About two minutes.
const MOST_PAGES: usize = 120;
/// How many proofs of each field are tested by a reading.
const TESTED_OF_EACH_FIELD: usize = 3;
/// How many attributes that were changed earlier are read again, so that a repair shows before its event arrives.
const READ_AGAIN: usize = 10;

impl Session {
    /// Gives the instances what can be proved. Returns what is left to read.
    pub(super) async fn prove(&mut self, call: Call, due: Vec<Due>) -> Vec<Due> {
        self.read_trail(&due).await;
        let (mut proved, mut unproved): (Vec<Due>, Vec<Due>) = due.into_iter().partition(|one| self.is_proved(one));
        unproved.append(&mut self.take_those_changed_earlier(&mut proved));

        // A budget or a deadline must not leave out those that are known to have changed.
        let changed = Vec::from_iter(unproved.iter().filter(|one| self.is_overtaken(one)).cloned());
        self.read_each(call, &changed).await;
        unproved.retain(|one| self.fresh_value(one).is_none());

        let tested = sample(&proved);
        self.read_each(call, &tested).await;
        let contradicted = tested.iter().filter(|one| self.is_contradicted(one));
        for field in BTreeSet::from_iter(contradicted.map(|one| one.field)) {
            self.readings.trail.note_contradiction(field, self.now);
            let message = format!(
                "{} has changed on an instance with no event in CloudTrail yet, so it is read from every instance",
                field.name
            );
            self.problems.warnings.push(Problem::of(&self.estate.scope, message).affecting_all());
        }

        for one in proved {
            if self.fresh_value(&one).is_some() {
                continue;
            }
            match &one.known {
                Some(known) if self.is_proved(&one) => {
                    self.set_attribute(&one.instance, one.field, known.value.clone());
                    if known.evidence != Evidence::Lasting {
                        self.attributes_as_of = Some(self.now - DELAY);
                    }
                }
                _ => unproved.push(one),
            }
        }
        unproved
    }

    fn is_proved(&self, due: &Due) -> bool {
        due.known.as_ref().is_some_and(|known| self.readings.trail.proves(&due.instance, due.field, known, self.now))
    }

    pub(super) fn is_overtaken(&self, due: &Due) -> bool {
        due.known.as_ref().is_some_and(|known| self.readings.trail.overtakes(&due.instance, due.field, known))
    }

    /// Whether no scan could prove anything, as things are.
    pub(super) fn lacks_trail(&self) -> bool {
        let call = self.provider().call_for(Purpose::AuditLog);
        !self.limits.asks_audit_log || call.is_none_or(|call| self.failed.contains(&call))
    }

    fn is_contradicted(&self, due: &Due) -> bool {
        let (Some(known), Some(live)) = (&due.known, self.fresh_value(due)) else { return false };
        !known.value.same(live, due.field.kind)
    }

    async fn read_trail(&mut self, due: &[Due]) {
        let Some(call) = self.provider().call_for(Purpose::AuditLog) else { return };
        if self.lacks_trail() {
            return;
        }
        let known = due.iter().filter_map(|one| one.known.as_ref());
        let Some(from) = self.readings.trail.time_to_ask_from(known, self.now) else { return };
        let api = self.api.clone();
        let most_pages = (due.len() / READINGS_A_PAGE).min(MOST_PAGES);
        match self.in_time(api.attribute_changes(from, most_pages)).await {
            Some(Ok(logged)) => self.readings.trail.add(logged, self.now),
            Some(Err(mut failure)) => {
                failure.message += "; without it, each per-instance attribute takes a call of its own";
                self.fail(call, failure);
            }
            None => {}
        }
    }

    /// Of the readings that followed a change, those of the latest changes.
    fn take_those_changed_earlier(&self, proved: &mut Vec<Due>) -> Vec<Due> {
        let changed_at = |one: &Due| {
            one.last_read_at?;
            Some(self.readings.trail.last_change(&one.instance, one.field)?.at)
        };
        let mut changed = Vec::from_iter(proved.extract_if(.., |one| changed_at(one).is_some()));
        changed.sort_by_key(changed_at);
        let latest = changed.split_off(changed.len().saturating_sub(READ_AGAIN));
        proved.append(&mut changed);
        latest
    }
}

/// A few of each field, by chance.
fn sample(proved: &[Due]) -> Vec<Due> {
    let mut by_field: BTreeMap<FieldId, Vec<&Due>> = BTreeMap::new();
    for one in proved {
        by_field.entry(one.field).or_default().push(one);
    }
    by_field.into_values().flat_map(|all| fastrand::choose_multiple(all, TESTED_OF_EACH_FIELD)).cloned().collect()
}
