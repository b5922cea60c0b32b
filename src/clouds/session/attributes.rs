//! Gives instances their attributes, which cost a call each to read.

use std::time::Duration;

use futures::{StreamExt, stream};
use tokio::time::{Instant, timeout_at};

use super::{IN_FLIGHT, Session};
use crate::clouds::{Item, Outcome, Question, Reading};
use crate::model::{
    Call, Entry, Evidence, FieldId, Known, Problem, Purpose, ResourceKind, Str, Time, Value, WantedAttribute, count,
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
            let message = format!(
                "scan.deadline came before {} could be read, a call each; scan again with the same --db, which goes on \
                 from here, or raise the deadline, or give --deep, which has none",
                count(due.len(), "per-instance attribute")
            );
            self.problems.errors.push(Problem::of(&self.estate.scope, message));
        }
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

    /// Returns what is due, unless the last reading cannot have changed. The instance is then given that.
    fn recall_reading(&mut self, WantedAttribute { instance, field, known }: WantedAttribute) -> Option<Due> {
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
        if let (Some(seen_at), Some(known)) = (due.last_read_at, &due.known) {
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
