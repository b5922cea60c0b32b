//! The part of a session that reads stacks.

use futures::{StreamExt, stream};

use super::{IN_FLIGHT, Session};
use crate::clouds::legacy::Call;
use crate::clouds::normalise::Item;
use crate::clouds::{Outcome, stacks};
use crate::model::Need;

impl Session {
    pub(super) async fn stacks(&mut self, needs: &[Need]) {
        if needs.contains(&Need::Stacks) && self.ask(Call::Stacks, None, &[]).await {
            self.estate.answered.insert(Need::Stacks);
            // Parameters, resources and templates change only with an update.
            for stack in self.estate.stacks.values_mut().filter(|stack| !stack.is_busy()) {
                if let Some(known) = self.memory.stacks.remove(&stack.name).filter(|known| {
                    (&known.id, &known.status, known.changed_at) == (&stack.id, &stack.status, stack.changed_at)
                }) {
                    *stack = known;
                }
            }
            stacks::index_groups(&mut self.estate);
        }
        if needs.contains(&Need::Exports) {
            self.ask(Call::Exports, None, &[]).await;
        }
        let wanted = needs.iter().filter_map(|need| match need {
            Need::StackResources(name) => Some((Call::StackResources, name.clone())),
            Need::StackTemplate(name) => Some((Call::StackTemplate, name.clone())),
            _ => None,
        });
        // By id, which still answers for a stack that was deleted a moment ago.
        let wanted: Vec<_> =
            wanted.filter_map(|(call, name)| Some((call, self.estate.stacks.get(&name)?.id.clone(), name))).collect();
        let api = self.api.clone();
        let ask = |(call, id, name): (Call, crate::model::Str, _)| {
            let api = api.clone();
            async move { (call, name, api.ask(call, Some(&id), &[]).await) }
        };
        let mut answers = stream::iter(wanted).map(ask).buffer_unordered(IN_FLIGHT);
        while let Some((call, name, answer)) = answers.next().await {
            match answer {
                Ok(items) => {
                    if let Some(stack) = self.estate.stacks.get_mut(&name).filter(|_| call == Call::StackResources) {
                        stack.resources = Some(Default::default());
                    }
                    let items = items
                        .into_iter()
                        .filter_map(|item| if let Item::Stack(item) = item { Some(item) } else { None });
                    stacks::add(&mut self.estate, items.collect(), Some(&name));
                }
                // A policy can allow some stacks and not others; any other failure would only repeat.
                Err(failure) if failure.outcome == Outcome::Denied => self.fail(call, failure),
                Err(failure) => return self.fail(call, failure),
            }
        }
    }
}
