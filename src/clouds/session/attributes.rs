//! Reads per-instance attributes, which cost a call each.

use futures::{StreamExt, stream};

use super::{IN_FLIGHT, Session};
use crate::clouds::{Item, Outcome, Question, Reading};
use crate::model::{Entry, FieldId, Purpose, ResourceKind, Str, Time, Value};

const OVER_BUDGET: &str = "run with --deep or raise scan.attribute_budget to check it; it costs one API call for each \
                           instance, and this scan has used up its budget";

/// Reading more than this many takes long enough to be worth a line in the log.
const MANY: usize = 100;

/// An attribute that is to be read. Those never seen sort first, and then the oldest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Due {
    last_seen_at: Option<Time>,
    instance: Str,
    field: FieldId,
}

impl Session {
    /// Reads as many as the budget allows. The rest keep their last reading.
    pub(super) async fn read_attributes(&mut self, wanted: Vec<(Str, FieldId)>) {
        let Some(call) = self.provider().call_for(Purpose::Attribute) else { return };
        let mut due = Vec::new();
        for (instance, field) in wanted {
            due.extend(self.recall_reading(instance, field));
        }
        due.sort();
        let is_over_budget = self.budget.is_some_and(|budget| due.len() > budget);
        if let Some(budget) = &mut self.budget {
            due.truncate(*budget);
            *budget -= due.len();
        }
        if due.len() > MANY {
            tracing::info!(scope = %self.estate.scope, "reading {} per-instance attributes, a call each", due.len());
        }

        let api = self.api.clone();
        let ask = |due: Due| {
            let api = api.clone();
            async move {
                let answer = api.ask(call, Question { field: Some(due.field), ..Question::about(&due.instance) }).await;
                (due, answer)
            }
        };
        let mut answers = stream::iter(due).map(ask).buffer_unordered(IN_FLIGHT);
        while let Some((due, answer)) = answers.next().await {
            match answer {
                Ok(items) => self.note_reading(due.instance, due.field, items),
                Err(failure) if failure.outcome == Outcome::NotFound => {}
                Err(failure) => return self.fail(call, failure),
            }
        }
        if is_over_budget {
            self.estate.unseen.insert(call, OVER_BUDGET.into());
        }
    }

    /// Gives the instance its last reading, if there is one. Returns what is due, unless that reading still holds.
    fn recall_reading(&mut self, instance: Str, field: FieldId) -> Option<Due> {
        let unchanged_since = self.unchanged_since(&instance, field);
        let fields = self.estate.all_mut(ResourceKind::Instance).get_mut(&instance)?;
        let key = (instance.clone(), field);
        let Some(last) = self.memory.readings.remove(&key) else {
            return Some(Due { last_seen_at: None, instance, field });
        };
        fields.extend([Entry::new(field, last.value.clone())]);
        let still_holds = last.still_holds(unchanged_since);
        let seen_at = last.seen_at;
        self.readings.insert(key.clone(), last);
        if still_holds {
            return None;
        }
        self.estate.seen_at.insert(key, seen_at);
        Some(Due { last_seen_at: Some(seen_at), instance, field })
    }

    fn note_reading(&mut self, instance: Str, field: FieldId, items: Vec<Item>) {
        let Some(value) = value_in(items, field) else { return };
        let unchanged_since = self.unchanged_since(&instance, field);
        let Some(fields) = self.estate.all_mut(ResourceKind::Instance).get_mut(&instance) else { return };
        fields.insert(Entry::new(field, value.clone()));
        let key = (instance, field);
        self.estate.seen_at.remove(&key);
        self.readings.insert(key, Reading::new(value, unchanged_since, self.now));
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
