//! Asks for many ids at once, where one that does not exist fails the whole call.

use super::Session;
use crate::clouds::{Api, Failure, Item, Outcome, Question};
use crate::model::{Call, Str};

/// Finding the ids that spoil a batch takes further calls; past this many, the rest wait for the next scan.
const MOST_EXTRA_CALLS: usize = 40;

#[derive(Default)]
pub struct Batched {
    pub items: Vec<Item>,
    /// The ids that were either found, or found not to exist.
    pub settled: Vec<Str>,
}

/// Asks for the question's ids. A batch that fails with "not found" is halved until the absent ids are known.
pub async fn ask_in_batches(api: &dyn Api, call: Call, question: Question<'_>) -> Result<Batched, Failure> {
    let mut batched = Batched::default();
    let mut batches: Vec<&[Str]> = question.ids.chunks(call.batch).collect();
    for _ in 0..batches.len() + MOST_EXTRA_CALLS {
        let Some(ids) = batches.pop() else { break };
        match api.ask(call, Question { ids, ..question }).await {
            Ok(items) => {
                batched.items.extend(items);
                batched.settled.extend_from_slice(ids);
            }
            Err(failure) if failure.outcome != Outcome::NotFound => return Err(failure),
            Err(_) => match ids {
                [absent] => batched.settled.push(absent.clone()),
                _ => batches.extend(ids.chunks(ids.len().div_ceil(2))),
            },
        }
    }
    Ok(batched)
}

impl Session {
    pub(super) async fn read_in_batches(&mut self, call: Call, ids: &[Str]) {
        let answer = ask_in_batches(self.api.as_ref(), call, Question::for_ids(ids)).await;
        self.take(call, answer.map(|batched| batched.items));
    }
}
