//! The part of a session that reads per-instance attributes, which cost a call each.

use futures::{StreamExt, stream};

use super::{IN_FLIGHT, Session};
use crate::clouds::legacy::Call;
use crate::clouds::normalise::Item;
use crate::clouds::{Outcome, Reading};
use crate::model::{Entry, FieldId, Need, ResourceKind, Str, Time, Value};

impl Session {
    /// Reads those never seen first, then the oldest, within the budget. The rest keep their last reading.
    pub(super) async fn attributes(&mut self, needs: &[Need]) {
        let mut due = Vec::new();
        for need in needs {
            let Need::Attribute(id, field) = need else { continue };
            let Some(instance) = self.estate.all_mut(ResourceKind::Instance).get_mut(id) else { continue };
            let (key, last) = ((id.clone(), *field), self.memory.readings.remove(&(id.clone(), *field)));
            let holds = last.as_ref().is_some_and(|last| last.still_holds(*field, instance));
            instance.extend(last.as_ref().map(|last| Entry::new(*field, last.value.clone())));
            if !holds {
                due.push((last.as_ref().map(|last| last.seen_at), key.clone()));
                self.estate.seen_at.extend(last.as_ref().map(|last| (key.clone(), last.seen_at)));
            }
            self.readings.extend(last.map(|last| (key, last)));
        }
        due.sort();
        let over_budget = self.budget.is_some_and(|budget| due.len() > budget);
        if let Some(budget) = &mut self.budget {
            due.truncate(*budget);
            *budget -= due.len();
        }
        if due.len() > 100 {
            tracing::info!(scope = %self.estate.scope, "reading {} per-instance attributes, a call each", due.len());
        }
        let api = self.api.clone();
        let ask = |(_, key): (Option<Time>, (Str, FieldId))| {
            let api = api.clone();
            async move { (api.ask(Call::Attribute, Some(&key.0), &[key.1.name.into()]).await, key) }
        };
        let mut answers = stream::iter(due).map(ask).buffer_unordered(IN_FLIGHT);
        while let Some((answer, key)) = answers.next().await {
            match answer {
                Err(failure) if failure.outcome == Outcome::NotFound => {}
                Err(failure) => return self.fail(Call::Attribute, failure),
                Ok(items) => self.note_reading(key, items),
            }
        }
        if over_budget {
            self.estate.unseen.insert(Call::Attribute.of(self.estate.scope.provider), crate::model::OVER_BUDGET.into());
        }
    }

    fn note_reading(&mut self, key: (Str, FieldId), items: Vec<Item>) {
        let Some(instance) = self.estate.all_mut(ResourceKind::Instance).get_mut(&key.0) else { return };
        let mut entries = items
            .into_iter()
            .flat_map(|item| if let Item::Detail(_, _, entries) = item { entries } else { Vec::new() });
        let value = entries.rfind(|entry| entry.path.field == key.1).map(|entry| entry.value);
        if let Some(value) = value.or(key.1.optional.then_some(Value::None)) {
            instance.insert(Entry::new(key.1, value.clone()));
            self.readings.insert(key.clone(), Reading::new(value, instance, self.now));
            self.estate.seen_at.remove(&key);
        }
    }
}
