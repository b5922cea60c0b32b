//! Looks up what inspections ask for, in batches that are sent side by side.

use std::collections::BTreeMap;

use futures::{StreamExt, stream};

use super::{IN_FLIGHT, Session};
use crate::clouds::Question;
use crate::model::{Call, Need, Str};

/// One request, and the needs that it answers.
struct Batch {
    call: Call,
    needs: Vec<Need>,
}

impl Session {
    pub(super) async fn look_up(&mut self, wanted: BTreeMap<Call, Vec<Need>>) {
        let mut batches = Vec::new();
        for (call, needs) in wanted {
            batches.extend(needs.chunks(call.batch).map(|needs| Batch { call, needs: needs.to_vec() }));
        }
        let api = self.api.clone();
        let ask = |batch: Batch| {
            let api = api.clone();
            async move {
                let ids: Vec<Str> = batch.needs.iter().filter_map(id_in).collect();
                let answer = api.ask(batch.call, Question::for_ids(&ids)).await;
                (batch, answer)
            }
        };
        let mut answers = stream::iter(batches).map(ask).buffer_unordered(IN_FLIGHT);
        while let Some((batch, answer)) = answers.next().await {
            if self.take(batch.call, answer) {
                self.estate.answered.extend(batch.needs);
            }
        }
    }
}

fn id_in(need: &Need) -> Option<Str> {
    match need {
        Need::LookUp(_, id) | Need::LookUpAgain(_, id) => Some(id.clone()),
        _ => None,
    }
}
