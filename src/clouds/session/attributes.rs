//! Gives instances their attributes, which cost a call each to read.

use std::time::Duration;

use futures::{StreamExt, stream};
use tokio::time::{Instant, timeout_at};

use super::{IN_FLIGHT, Session};
use crate::clouds::trail::{Change, LoggedChange, REACH};
use crate::clouds::{Item, Outcome, Question, Reading, Readings};
use crate::compare::is_gone;
use crate::model::{
    Call, Entry, Evidence, FieldId, Known, Problem, Purpose, ResourceKind, Statement, Str, Time, Value,
    WantedAttribute, count,
};

const OVER_BUDGET: &str = "run with --deep or raise scan.attribute_budget to check it; it costs one API call for each \
                           instance, and this scan has used up its budget";
const OUT_OF_TIME: &str = "the scan ran out of time before it was read";

/// Up to this many are always read. That takes a few seconds.
const FEW: usize = 100;
const BETWEEN_REPORTS_OF_PROGRESS: Duration = Duration::from_secs(30);

/// An attribute that this scan has to read, or else prove.
#[derive(Clone)]
pub(super) struct Due {
    pub instance: Str,
    pub field: FieldId,
    /// Its last reading, or else what the comparison knows.
    pub known: Option<Known>,
    pub last_read_at: Option<Time>,
}

impl Session {
    /// `wanted` is sorted.
    pub(super) async fn read_attributes(&mut self, wanted: Vec<WantedAttribute>) {
        let Some(call) = self.provider().call_for(Purpose::Attribute) else { return };
        let mut due = Vec::new();
        for alike in wanted.chunk_by(|one, next| one.instance == next.instance && one.field == next.field) {
            self.note_statement(alike);
            due.extend(self.recall_reading(alike[alike.len() - 1].clone()));
        }
        if due.len() > FEW && !self.limits.deep {
            due = self.prove(call, due).await;
        }
        // Those never read come first, and then the oldest.
        due.sort_by_key(|one| one.last_read_at);
        self.read_each(call, &due).await;

        due.retain(|one| self.fresh_value(one).is_none());
        for one in &due {
            self.fall_back_on_last_reading(one);
        }
        if due.is_empty() || self.failed.contains(&call) {
            return;
        }
        if self.limits.attribute_budget == Some(0) {
            self.estate.unseen.insert(call, OVER_BUDGET.into());
        } else if self.limits.read_until.is_some_and(|until| Instant::now() >= until) {
            self.estate.unseen.insert(call, OUT_OF_TIME.into());
            let advice = if self.lacks_trail() {
                "without CloudTrail every scan reads them all, so allow cloudtrail:LookupEvents, or raise the deadline, \
                 or set scan.attribute_budget to leave some unverified"
            } else {
                "scan again with the same --db, which goes on from here, or raise the deadline, or give --deep, which \
                 has none"
            };
            let unread = count(due.len(), "per-instance attribute");
            let message = format!("scan.deadline came before {unread} could be read, a call each; {advice}");
            self.problems.errors.push(Problem::of(&self.estate.scope, message));
        }
    }

    /// What the next scan starts from. It keeps what this one did not want, such as the readings of a pending instance.
    pub fn take_readings(&mut self) -> Readings {
        let mut readings = std::mem::take(&mut self.readings);
        let earlier = std::mem::take(&mut self.memory.readings);
        let live = |instance: &str| self.estate.get(ResourceKind::Instance, instance);
        let exists = |instance: &str| live(instance).is_some_and(|fields| !is_gone(fields));
        readings.by_attribute.extend(earlier.by_attribute.into_iter().filter(|((instance, _), _)| exists(instance)));
        for (key, statement) in earlier.statements {
            if exists(&key.0) {
                readings.statements.entry(key).or_insert(statement);
            }
        }
        // An instance that is not listed may be too new for that.
        let horizon = self.now - REACH;
        readings.trail.retain(|instance, at| exists(instance) || (live(instance).is_none() && at >= horizon));
        readings
    }

    /// Stops at the budget, at the deadline, or at the first failure.
    pub(super) async fn read_each(&mut self, call: Call, mut due: &[Due]) {
        if self.failed.contains(&call) {
            return;
        }
        if let Some(budget) = &mut self.limits.attribute_budget {
            due = &due[..due.len().min(*budget)];
            *budget -= due.len();
        }
        let api = self.api.clone();
        let ask = |Due { instance, field, .. }: Due| {
            let api = api.clone();
            async move {
                let answer = api.ask(call, Question { field: Some(field), ..Question::about(&instance) }).await;
                (instance, field, answer)
            }
        };
        let mut answers = stream::iter(due.to_vec()).map(ask).buffer_unordered(IN_FLIGHT);
        let mut reports_at = Instant::now();
        for done in 0..due.len() {
            if due.len() > FEW && Instant::now() >= reports_at {
                let scope = &self.estate.scope;
                tracing::info!(%scope, "reading {} per-instance attributes, a call each: {done} so far", due.len());
                reports_at += BETWEEN_REPORTS_OF_PROGRESS;
            }
            let Some((instance, field, answer)) = self.in_time(answers.next()).await.flatten() else { return };
            match answer {
                Ok(items) => self.note_reading(instance, field, items),
                Err(failure) if failure.outcome == Outcome::NotFound => {}
                Err(failure) => return self.fail(call, failure),
            }
        }
    }

    /// `None` if the time for attributes runs out first.
    pub(super) fn in_time<F: Future>(&self, work: F) -> impl Future<Output = Option<F::Output>> + use<F> {
        let until = self.limits.read_until;
        async move {
            match until {
                Some(until) if Instant::now() >= until => None,
                Some(until) => timeout_at(until, work).await.ok(),
                None => Some(work.await),
            }
        }
    }

    /// What this scan has read of it.
    pub(super) fn fresh_value(&self, due: &Due) -> Option<&Value> {
        let reading = self.readings.by_attribute.get(&(due.instance.clone(), due.field))?;
        (reading.seen_at == self.now).then_some(&reading.value)
    }

    pub(super) fn set_attribute(&mut self, instance: &str, field: FieldId, value: Value) {
        if let Some(fields) = self.estate.all_mut(ResourceKind::Instance).get_mut(instance) {
            fields.insert(Entry::new(field, value));
        }
    }

    /// A new statement counts as a change. `alike` are for one attribute of one instance.
    fn note_statement(&mut self, alike: &[WantedAttribute]) {
        let Some(statement) = alike.iter().filter_map(|one| one.statement).reduce(Statement::and) else { return };
        let WantedAttribute { instance, field, .. } = alike[0].clone();
        let key = (instance.clone(), field);
        if self.memory.readings.statements.get(&key).is_some_and(|earlier| *earlier != statement) {
            let change = Change { at: self.now, set_to: None };
            self.readings.trail.note_change(LoggedChange { instance, field, change });
        }
        self.readings.statements.insert(key, statement);
    }

    /// Returns what is due, unless the last reading cannot have changed. The instance is then given that.
    fn recall_reading(&mut self, WantedAttribute { instance, field, known, .. }: WantedAttribute) -> Option<Due> {
        self.estate.get(ResourceKind::Instance, &instance)?;
        let key = (instance.clone(), field);
        let Some(last) = self.memory.readings.by_attribute.remove(&key) else {
            return Some(Due { instance, field, known, last_read_at: None });
        };
        self.readings.by_attribute.insert(key, last.clone());
        if last.still_holds(self.unchanged_since(&instance, field)) {
            self.set_attribute(&instance, field, last.value);
            return None;
        }
        let known = Known { value: last.value, at: last.seen_at, evidence: Evidence::Exact };
        Some(Due { instance, field, known: Some(known), last_read_at: Some(last.seen_at) })
    }

    fn fall_back_on_last_reading(&mut self, due: &Due) {
        if let (Some(seen_at), Some(known)) = (due.last_read_at, &due.known)
            && !self.is_overtaken(due)
        {
            self.set_attribute(&due.instance, due.field, known.value.clone());
            self.estate.seen_at.insert((due.instance.clone(), due.field), seen_at);
        }
    }

    fn note_reading(&mut self, instance: Str, field: FieldId, items: Vec<Item>) {
        let Some(value) = value_in(items, field) else { return };
        self.set_attribute(&instance, field, value.clone());
        let reading = Reading::new(value, self.unchanged_since(&instance, field), self.now);
        self.readings.by_attribute.insert((instance, field), reading);
    }

    fn unchanged_since(&self, instance: &str, field: FieldId) -> Option<Str> {
        let fields = self.estate.get(ResourceKind::Instance, instance)?;
        ResourceKind::Instance.in_cloud(self.provider())?.unchanged_since(field, fields)
    }
}

/// The last value that an answer gives the field. An optional field that it leaves out is unset.
fn value_in(items: Vec<Item>, field: FieldId) -> Option<Value> {
    for item in items.into_iter().rev() {
        if let Item::Detail { entries, .. } = item
            && let Some(entry) = entries.into_iter().rfind(|entry| entry.path.field == field)
        {
            return Some(entry.value);
        }
    }
    field.optional.then_some(Value::None)
}
