//! The listings that a scan needs and the recordings lack.

use std::collections::BTreeSet;

use crate::model::{Call, Estate, Problem, Provider, ResourceKind};

/// An error for each listing that was not recorded, though the `declared` kinds cannot be judged without it. With
/// nothing declared, the instances are needed.
pub fn gaps(estate: &Estate, declared: impl IntoIterator<Item = ResourceKind>) -> Vec<Problem> {
    if !estate.recorded {
        return Vec::new();
    }
    let provider = estate.scope.provider;
    let mut needed: BTreeSet<ResourceKind> = BTreeSet::new();
    for kind in declared {
        if let Some(listed) = kind.in_cloud(provider) {
            needed.extend(listed.needs_recordings_of().unwrap_or(&[kind]));
        }
    }
    if needed.is_empty() {
        needed.insert(ResourceKind::Instance);
    }
    // With no template in the listing, there are no versions to record.
    if estate.unlisted(ResourceKind::Template).is_none() && estate.all(ResourceKind::Template).is_empty() {
        needed.remove(&ResourceKind::Version);
    }

    let mut errors = Vec::new();
    for call in needed.into_iter().filter_map(|kind| kind.listing(provider)) {
        if estate.unseen.contains_key(&call) && !estate.forgone.contains(&call) {
            errors.push(Problem::of(&estate.scope, how_to_record(provider, call)));
        }
    }
    errors
}

pub(super) fn how_to_record(provider: Provider, call: Call) -> String {
    let command = provider.cloud().recording_command(call);
    format!("no answer of {} was recorded; add what `{command}` prints", call.permission())
}
