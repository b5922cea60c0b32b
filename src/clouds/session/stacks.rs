//! Reads stacks, their resources, their templates and their exports.

use std::collections::BTreeMap;
use std::pin::pin;

use futures::{StreamExt, stream};
use tokio::time::timeout_at;

use super::wanted::{WantedOfStack, WantedOfStacks};
use super::{IN_FLIGHT, Session};
use crate::clouds::stacks::{self, StackItem};
use crate::clouds::{Answer, Api, Failure, Item, Outcome, Question};
use crate::model::{Call, Need, Purpose, Str, count};

impl Session {
    pub(super) async fn read_stacks(&mut self, wanted: WantedOfStacks) {
        if wanted.listing && self.ask_for(Purpose::Stacks).await {
            self.estate.answered.insert(Need::Stacks);
            self.recall_unchanged_stacks();
            stacks::index_resources(&mut self.estate);
        }
        if wanted.exports {
            self.ask_for(Purpose::Exports).await;
        }
        if !wanted.details.is_empty() {
            self.read_details(wanted.details).await;
            stacks::index_resources(&mut self.estate);
        }
    }

    /// Also forgets the stacks that have changed, or are gone.
    fn recall_unchanged_stacks(&mut self) {
        let mut known = self.memory.stacks.lock().expect("no holder panics");
        known.retain(|name, known| match self.estate.stacks.get_mut(name) {
            Some(listed) if listed.is_unchanged_since(known) => {
                *listed = known.clone();
                true
            }
            _ => false,
        });
    }

    async fn read_details(&mut self, wanted: BTreeMap<Str, WantedOfStack>) {
        let mut readings = Vec::new();
        for (name, wanted) in &wanted {
            if let Some(stack) = self.estate.stacks.get(name) {
                // Unlike its name, its id still answers for a stack that was deleted a moment ago.
                readings.push((name.clone(), stack.id.clone(), *wanted));
            }
        }
        let mut stacks_left = readings.len();
        let api = self.api.clone();
        let read = |(name, id, wanted): (Str, Str, WantedOfStack)| {
            let api = api.clone();
            async move { (name, ask_about_stack(api.as_ref(), &id, wanted).await) }
        };
        let mut answered = pin!(stream::iter(readings).map(read).buffer_unordered(IN_FLIGHT));
        loop {
            let next = match self.limits.read_until {
                Some(instant) => timeout_at(instant, answered.next()).await,
                None => Ok(answered.next().await),
            };
            let Ok(next) = next else { return self.run_out_of_time(stacks_left, &wanted) };
            let Some((name, answers)) = next else { return };
            stacks_left -= 1;
            for (call, answer) in answers {
                if call.purpose == Purpose::StackTemplate {
                    self.asked.insert(Need::StackTemplate(name.clone()));
                }
                match answer {
                    Ok(items) => self.add_to_stack(&name, call, items),
                    // A policy can allow some stacks and not others; any other failure would only repeat.
                    Err(failure) if failure.outcome == Outcome::Denied => self.fail(call, failure),
                    Err(failure) => return self.fail(call, failure),
                }
            }
        }
    }

    /// What has been read is judged, and the scan is incomplete.
    fn run_out_of_time(&mut self, stacks_left: usize, wanted: &BTreeMap<Str, WantedOfStack>) {
        let lacks_resources = wanted.values().any(|wanted| wanted.resources);
        let purpose = if lacks_resources { Purpose::StackResources } else { Purpose::StackTemplate };
        let Some(call) = self.provider().call_for(purpose) else { return };
        let message = format!(
            "{} could not be read within scan.deadline; a daemon goes on with them in its next scan. \
             For one check, raise scan.deadline, or name fewer stacks with --stack",
            count(stacks_left, "stack")
        );
        self.fail(call, Failure::lasting(message));
        self.asked.extend(self.estate.stacks.keys().cloned().map(Need::StackTemplate));
    }

    fn add_to_stack(&mut self, name: &Str, call: Call, items: Vec<Item>) {
        // Its resources have been read, even if it has none.
        if call.purpose == Purpose::StackResources
            && let Some(stack) = self.estate.stacks.get_mut(name)
        {
            stack.resources = Some(Default::default());
        }
        let mut of_stack = Vec::new();
        for item in items {
            if let Item::Stack(item) = item {
                of_stack.push(*item);
            }
        }
        stacks::add(&mut self.estate, of_stack, Some(name));
        if let Some(stack) = self.estate.stacks.get(name) {
            self.memory.stacks.lock().expect("no holder panics").insert(name.clone(), stack.clone());
        }
    }
}

/// Each call has a rate of its own, so one stack's template is read while the next one's resources are.
async fn ask_about_stack(api: &dyn Api, id: &Str, wanted: WantedOfStack) -> Vec<(Call, Answer)> {
    let provider = api.caller().scope.provider;
    let mut answers = Vec::new();
    let mut wants_template = wanted.template;
    if wanted.resources
        && let Some(call) = provider.call_for(Purpose::StackResources)
    {
        let answer = api.ask(call, Question::about(id)).await;
        wants_template |= answer.iter().flatten().any(|item| has_one_of_types(item, wanted.template_for_types));
        answers.push((call, answer));
    }
    if wants_template && let Some(call) = provider.call_for(Purpose::StackTemplate) {
        answers.push((call, api.ask(call, Question::about(id)).await));
    }
    answers
}

fn has_one_of_types(item: &Item, types: &[&str]) -> bool {
    let Item::Stack(item) = item else { return false };
    matches!(&**item, StackItem::Resource { resource, .. } if types.contains(&resource.type_name.as_str()))
}
