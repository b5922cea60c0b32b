//! Asks which groups are replacing their instances.

use std::collections::HashSet;

use futures::{StreamExt, stream};

use super::{IN_FLIGHT, Session};
use crate::clouds::Question;
use crate::model::{Purpose, Str};

/// It takes a call a group, so a scan that is not deep asks only about the likeliest this many.
const GROUPS_A_SCAN: usize = 30;

impl Session {
    pub(super) async fn read_rollouts(&mut self, mut groups: Vec<Str>) {
        let Some(call) = self.provider().call_for(Purpose::Rollout) else { return };
        let mut asked = HashSet::new();
        groups.retain(|group| asked.insert(group.clone()));
        if !self.limits.deep {
            groups.truncate(GROUPS_A_SCAN);
        }
        let mut groups = groups.into_iter();
        // One goes first, so that a denial costs one call.
        let Some(first) = groups.next() else { return };
        if !self.ask(call, Question::about(&first)).await {
            return;
        }
        let api = self.api.clone();
        let ask = |group: Str| {
            let api = api.clone();
            async move { api.ask(call, Question::about(&group)).await }
        };
        let mut answers = stream::iter(groups).map(ask).buffer_unordered(IN_FLIGHT);
        while let Some(answer) = answers.next().await {
            self.take(call, answer);
        }
    }
}
