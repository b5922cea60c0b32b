//! The part of a session that resolves the SSM parameters which name images.

use super::Session;
use crate::clouds::Outcome;
use crate::clouds::legacy::Call;
use crate::model::{Problem, Str, Value, some_of};

impl Session {
    /// One name that the policy does not allow denies its whole batch, so a denied batch is asked for name by name.
    pub(super) async fn parameters(&mut self, names: &[Str]) {
        let mut batches: Vec<&[Str]> = names.chunks(self.api.batch(Call::Parameters)).rev().collect();
        let mut denied = Vec::new();
        let mut first_denial = None;
        while let Some(batch) = batches.pop() {
            match (self.api.ask(Call::Parameters, None, batch).await, batch) {
                (Err(failure), [name]) if failure.outcome == Outcome::Denied => {
                    let reason = format!("{name} cannot be resolved: {failure}");
                    self.estate.resolved.insert(name.clone(), Value::unknown(reason));
                    denied.push(name);
                    first_denial.get_or_insert(failure);
                }
                (Err(failure), _) if failure.outcome == Outcome::Denied => batches.extend(batch.chunks(1).rev()),
                (answer, _) => {
                    if !self.take(Call::Parameters, answer) {
                        break;
                    }
                }
            }
        }
        if let Some(failure) = first_denial {
            let message = format!("{} cannot be resolved: {failure}", some_of(denied, 3));
            self.problems.warnings.push(Problem::of(&self.estate.scope, message));
        }
    }
}
