//! Reads the launch template versions that the listings do not give.

use std::collections::BTreeMap;

use futures::{StreamExt, stream};

use super::batches::{Batched, ask_in_batches};
use super::{IN_FLIGHT, Session};
use crate::clouds::memory::lost;
use crate::clouds::versions::mark_deleted;
use crate::clouds::{Api, Failure, Item, Outcome, Question};
use crate::model::{Call, Need, ResourceKind, Str, split_version_id, version_id};

/// What was read of one template.
enum Versions {
    All(Vec<Item>),
    Numbered(Batched),
}

impl Session {
    /// `wanted` has version numbers by template. No numbers stands for the whole history.
    pub(super) async fn read_versions(&mut self, wanted: BTreeMap<Str, Vec<Str>>) {
        let Some(call) = ResourceKind::Version.listing(self.provider()) else { return };
        if self.estate.unlisted(ResourceKind::Version).is_some() {
            return;
        }
        let api = self.api.clone();
        let ask = |(template, numbers): (Str, Vec<Str>)| {
            let api = api.clone();
            async move {
                let answer = ask_for_versions(api.as_ref(), call, &template, &numbers).await;
                (template, answer)
            }
        };
        let mut answers = stream::iter(wanted).map(ask).buffer_unordered(IN_FLIGHT);
        while let Some((template, answer)) = answers.next().await {
            match answer {
                Ok(Versions::All(items)) => self.add_history(template, items),
                Ok(Versions::Numbered(batched)) => self.add_numbered(&template, batched),
                // The template was deleted after it was listed.
                Err(failure) if failure.outcome == Outcome::NotFound => {}
                Err(failure) => return self.fail(call, failure),
            }
        }
    }

    /// A remembered version that the history lacks is left marked as deleted.
    fn add_history(&mut self, template: Str, items: Vec<Item>) {
        for (id, fields) in self.estate.all_mut(ResourceKind::Version) {
            if split_version_id(id).is_some_and(|(its_template, _)| its_template == template) {
                mark_deleted(fields);
            }
        }
        self.assembly.add(&mut self.estate, items);
        self.estate.answered.insert(Need::History(template));
    }

    /// A number that was settled and not found is left marked as deleted, or as lost if it was never read.
    fn add_numbered(&mut self, template: &str, batched: Batched) {
        for number in batched.settled.iter().filter_map(|number| number.parse().ok()) {
            let version = self.estate.all_mut(ResourceKind::Version).entry(version_id(template, number));
            mark_deleted(version.or_insert_with(lost));
            self.estate.answered.insert(Need::Version(template.into(), number));
        }
        self.assembly.add(&mut self.estate, batched.items);
    }
}

async fn ask_for_versions(api: &dyn Api, call: Call, template: &str, numbers: &[Str]) -> Result<Versions, Failure> {
    let question = Question { ids: numbers, ..Question::about(template) };
    if numbers.is_empty() {
        api.ask(call, question).await.map(Versions::All)
    } else {
        ask_in_batches(api, call, question).await.map(Versions::Numbered)
    }
}
