//! Asks again for the resources that a listing lacked, before any is called missing.

use super::Session;
use super::batches::ask_in_batches;
use crate::clouds::memory::lost;
use crate::clouds::{Failure, Question, SecondLook};
use crate::model::{Call, Need, ResourceKind, Str};

impl Session {
    pub(super) async fn look_again(&mut self, kind: ResourceKind, ids: &[Str]) {
        let Some(listed) = kind.in_cloud(self.provider()) else { return };
        let call = listed.listing();
        match listed.second_look() {
            SecondLook::Filter => {
                for batch in ids.chunks(call.batch) {
                    self.list_again(kind, call, batch).await;
                }
            }
            SecondLook::ListAgain => self.list_again(kind, call, ids).await,
            SecondLook::ByIds => self.ask_by_ids(kind, call, ids).await,
            // Left unanswered in silence, these resources would be unknown for ever.
            SecondLook::OwnNeed => self.fail(call, Failure::unsupported(call)),
        }
    }

    pub(super) async fn look_for_name_tags(&mut self, names: &[Str]) {
        let Some(call) = ResourceKind::Instance.listing(self.provider()) else { return };
        for name_tags in names.chunks(call.batch) {
            if self.estate.unlisted(ResourceKind::Instance).is_some() {
                return;
            }
            if self.ask(call, Question { name_tags, ..Question::default() }).await {
                self.estate.answered.extend(name_tags.iter().cloned().map(Need::Named));
            }
        }
    }

    async fn list_again(&mut self, kind: ResourceKind, call: Call, ids: &[Str]) {
        if self.estate.unlisted(kind).is_some() {
            return;
        }
        if self.ask(call, Question::for_ids(ids)).await {
            self.estate.answered.extend(ids.iter().map(|id| Need::Again(kind, id.clone())));
        }
    }

    async fn ask_by_ids(&mut self, kind: ResourceKind, call: Call, ids: &[Str]) {
        if self.estate.unlisted(kind).is_some() {
            return;
        }
        let batched = match ask_in_batches(self.api.as_ref(), call, Question::for_ids(ids)).await {
            Ok(batched) => batched,
            Err(failure) => return self.fail(call, failure),
        };
        self.assembly.add(&mut self.estate, batched.items);
        for id in batched.settled {
            self.estate.all_mut(kind).entry(id.clone()).or_insert_with(lost);
            self.estate.answered.insert(Need::Again(kind, id));
        }
    }
}
