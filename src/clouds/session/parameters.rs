//! Resolves the parameters that name images.

use super::Session;
use crate::clouds::{Outcome, Question};
use crate::model::{Problem, Purpose, Str, Value, some_of};

impl Session {
    /// One name that the policy does not allow denies its whole batch, so a denied batch is asked for name by name.
    pub(super) async fn resolve_parameters(&mut self, names: &[Str]) {
        let Some(call) = self.provider().call_for(Purpose::Parameters) else { return };
        let mut batches: Vec<&[Str]> = names.chunks(call.batch).rev().collect();
        let mut denied = Vec::new();
        let mut first_denial = None;
        while let Some(batch) = batches.pop() {
            let denial = match self.api.ask(call, Question::for_ids(batch)).await {
                Ok(items) => {
                    self.assembly.add(&mut self.estate, items);
                    continue;
                }
                Err(failure) if failure.outcome == Outcome::Denied => failure,
                Err(failure) => {
                    self.fail(call, failure);
                    break;
                }
            };
            if let [name] = batch {
                let reason = format!("{name} cannot be resolved: {denial}");
                self.estate.resolved.insert(name.clone(), Value::unknown(reason));
                denied.push(name);
                first_denial.get_or_insert(denial);
            } else {
                batches.extend(batch.chunks(1).rev());
            }
        }
        if let Some(denial) = first_denial {
            let message = format!("{} cannot be resolved: {denial}", some_of(denied, 3));
            self.problems.warnings.push(Problem::of(&self.estate.scope, message));
        }
    }
}
