//! Reads stacks, their resources, their templates and their exports.

use futures::{StreamExt, stream};

use super::wanted::WantedOfStacks;
use super::{IN_FLIGHT, Session};
use crate::clouds::{Item, Outcome, Question, stacks};
use crate::model::{Call, Need, Purpose, Str};

/// A call about one stack.
struct StackQuestion {
    call: Call,
    name: Str,
    /// Unlike its name, its id still answers for a stack that was deleted a moment ago.
    id: Str,
}

impl Session {
    pub(super) async fn read_stacks(&mut self, wanted: WantedOfStacks) {
        if wanted.listing && self.ask_for(Purpose::Stacks).await {
            self.estate.answered.insert(Need::Stacks);
            self.recall_unchanged_stacks();
        }
        if wanted.exports {
            self.ask_for(Purpose::Exports).await;
        }
        let mut questions = Vec::new();
        for (purpose, name) in wanted.details {
            if let Some(call) = self.provider().call_for(purpose)
                && let Some(stack) = self.estate.stacks.get(&name)
            {
                questions.push(StackQuestion { call, name, id: stack.id.clone() });
            }
        }
        self.ask_about_stacks(questions).await;
    }

    /// A stack's parameters, resources and template change only with an update.
    fn recall_unchanged_stacks(&mut self) {
        for stack in self.estate.stacks.values_mut().filter(|stack| !stack.is_busy()) {
            let Some(known) = self.memory.stacks.remove(&stack.name) else { continue };
            if known.id == stack.id && known.status == stack.status && known.changed_at == stack.changed_at {
                *stack = known;
            }
        }
        stacks::index_resources(&mut self.estate);
    }

    async fn ask_about_stacks(&mut self, questions: Vec<StackQuestion>) {
        let api = self.api.clone();
        let ask = |question: StackQuestion| {
            let api = api.clone();
            async move {
                let answer = api.ask(question.call, Question::about(&question.id)).await;
                (question, answer)
            }
        };
        let mut answers = stream::iter(questions).map(ask).buffer_unordered(IN_FLIGHT);
        while let Some((question, answer)) = answers.next().await {
            match answer {
                Ok(items) => self.add_to_stack(&question, items),
                // A policy can allow some stacks and not others; any other failure would only repeat.
                Err(failure) if failure.outcome == Outcome::Denied => self.fail(question.call, failure),
                Err(failure) => return self.fail(question.call, failure),
            }
        }
    }

    fn add_to_stack(&mut self, question: &StackQuestion, items: Vec<Item>) {
        // Its resources have been read, even if it has none.
        if question.call.purpose == Purpose::StackResources
            && let Some(stack) = self.estate.stacks.get_mut(&question.name)
        {
            stack.resources = Some(Default::default());
        }
        let mut of_stack = Vec::new();
        for item in items {
            if let Item::Stack(item) = item {
                of_stack.push(*item);
            }
        }
        stacks::add(&mut self.estate, of_stack, Some(&question.name));
    }
}
