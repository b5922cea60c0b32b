//! Asks the audit log for the calls that could be behind a sighting, and keeps those that fit.

use std::cmp::Reverse;
use std::collections::hash_map::{Entry, HashMap};

use super::sightings::Sighting;
use super::window::Window;
use crate::clouds::audit::{Effect, Fit, LogKey, LogQuery, Write};
use crate::clouds::{Account, Failure};
use crate::model::{Cause, Str, Time};

/// Of one sighting.
const MOST_CAUSES: usize = 3;

/// The look-ups for one finding. Its fields share the answers.
pub struct Search<'a> {
    account: &'a dyn Account,
    answers: HashMap<Asked, Vec<Write>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Asked {
    by: LogKey,
    from: Option<Time>,
    until: Time,
}

impl<'a> Search<'a> {
    pub fn new(account: &'a dyn Account) -> Self {
        Self { account, answers: HashMap::new() }
    }

    pub fn has_asked(&self) -> bool {
        !self.answers.is_empty()
    }

    /// Newest first.
    pub async fn causes(&mut self, sighting: &Sighting<'_>, window: &Window) -> Result<Vec<Cause>, Failure> {
        let resource = &sighting.subject.resource;
        let (Some(id), Some(kind)) = (&resource.id, resource.kind.in_cloud(resource.scope.provider)) else {
            return Ok(Vec::new());
        };
        let effect = Effect { id, what: &sighting.what, snapshots: [&window.after, &window.before] };
        let service = kind.listing().service.prefix;
        let mut fitting = Vec::new();
        for writer in kind.writers().iter().filter(|writer| writer.could_have(&effect)) {
            for target in writer.targets(&effect) {
                for by in writer.log_keys(&target) {
                    let is_filed_under_target = matches!(by, LogKey::Resource(_));
                    let asked = Asked { by, from: window.from, until: sighting.seen_at };
                    for write in self.writes(asked, &resource.scope.region).await? {
                        let is_on_target = match kind.is_target(write, &target) {
                            Some(is_target) => is_target,
                            None => is_filed_under_target || write.mentions(&target),
                        };
                        if is_on_target && write.service == service {
                            fitting.push((writer.fit(write, &effect), write.cause.clone()));
                        }
                    }
                }
            }
        }
        Ok(best(fitting, window))
    }

    async fn writes(&mut self, asked: Asked, region: &Str) -> Result<&[Write], Failure> {
        match self.answers.entry(asked.clone()) {
            Entry::Occupied(known) => Ok(known.into_mut()),
            Entry::Vacant(unknown) => {
                let query = LogQuery { by: &asked.by, from: asked.from, until: asked.until };
                Ok(unknown.insert(self.account.writes(region, query).await?))
            }
        }
    }
}

/// Between two scans, each call that fits best had a part. Over a longer time, only the last that surely fits did.
fn best(mut fitting: Vec<(Fit, Cause)>, window: &Window) -> Vec<Cause> {
    let is_any_sure = fitting.iter().any(|(fit, _)| *fit == Fit::Sure);
    let wanted = if window.is_exact && !is_any_sure { Fit::Possible } else { Fit::Sure };
    fitting.sort_by_key(|(_, cause)| Reverse(cause.at));
    let mut causes: Vec<Cause> = Vec::new();
    for (fit, cause) in fitting {
        if fit == wanted && !causes.iter().any(|known| known.is_same_call(&cause)) {
            causes.push(cause);
        }
    }
    causes.truncate(if window.is_exact { MOST_CAUSES } else { 1 });
    causes
}
