//! Who did it: looks in the cloud's audit log for the calls behind findings, apart from any scan.
//!
//! 1. `sightings` tells from a finding's stored forms what happened, and which scan first saw each thing.
//! 2. `window` tells from the earlier scans how far back to look for each.
//! 3. `search` asks the log, and keeps the calls that fit, by the table of the resource's kind.

mod search;
mod sightings;
mod window;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures::future::join_all;
use tokio::sync::Mutex;

use super::now;
use super::scopes::LiveSource;
use crate::clouds::audit::Happened;
use crate::clouds::{Account, Failure};
use crate::model::{Cause, Finding, Scope, Time};
use crate::store::{DueLookup, Store};
use search::Search;
use sightings::Sighting;
use window::Window;

/// Of one finding. The newest are kept.
const MOST_CAUSES: usize = 100;
/// Events arrive late, and an older one that is there already may not be the cause. So the log is asked again when a
/// sighting is this many times as old as the retry interval.
const RETRIES_AT: [u32; 2] = [1, 4];

#[derive(Default)]
pub struct AuditLog {
    /// The account of each live scope of the last plan.
    accounts: Mutex<HashMap<Scope, Arc<dyn Account>>>,
    /// When each scope's log last could not be read.
    failed_at: Mutex<HashMap<Scope, Time>>,
}

enum Outcome {
    /// The finding has nothing that the log could explain.
    NotAsked,
    Answered,
    Failed(Failure),
}

impl AuditLog {
    pub async fn set_accounts(&self, clouds: &BTreeMap<Scope, LiveSource>) {
        let mut accounts = self.accounts.lock().await;
        accounts.clear();
        for (scope, cloud) in clouds {
            if let LiveSource::Live(account) = cloud {
                accounts.insert(scope.clone(), account.clone());
            }
        }
    }

    /// Looks up one due finding of each scope. Returns whether there was any.
    pub async fn look_up_causes(&self, store: &Store, retry: Duration) -> bool {
        let accounts = self.accounts.lock().await.clone();
        let lookups = accounts.iter().map(|(scope, account)| async move {
            self.look_up_next(store, scope, &**account, retry).await.unwrap_or_else(|error| {
                tracing::error!(%scope, "CloudTrail's answers cannot be stored: {error:#}");
                false
            })
        });
        join_all(lookups).await.contains(&true)
    }

    async fn look_up_next(&self, store: &Store, scope: &Scope, account: &dyn Account, retry: Duration) -> Result<bool> {
        if self.failed_at.lock().await.get(scope).is_some_and(|failed_at| now() < *failed_at + retry) {
            return Ok(false);
        }
        for lookup in store.due_lookups(scope, now()).await? {
            match look_up(&lookup, store, account, retry).await? {
                Outcome::NotAsked => {}
                Outcome::Answered => return Ok(true),
                Outcome::Failed(failure) => {
                    if self.failed_at.lock().await.insert(scope.clone(), now()).is_none() {
                        let warning = failure.message;
                        tracing::warn!(%scope, warning, "reports link to CloudTrail, and do not say who");
                    }
                    break;
                }
            }
        }
        Ok(false)
    }
}

/// Whether to ask who caused a finding that has just opened. Not every cloud's log is read.
pub fn needs_lookup(finding: &Finding) -> bool {
    let is_ignored = finding.reason.is_some();
    finding.has_a_cause() && !is_ignored && finding.subject.resource.scope.provider.has_audit_log()
}

async fn look_up(lookup: &DueLookup, store: &Store, account: &dyn Account, retry: Duration) -> Result<Outcome> {
    let asked_at = now();
    let forms = store.forms_of(lookup).await?;
    let mut causes = lookup.causes()?;
    let mut search = Search::new(account);
    let mut again = Vec::new();
    for sighting in sightings::of(&forms) {
        let retries = RETRIES_AT.map(|times| sighting.reported_at + retry * times);
        let has_had_last_try = retries.iter().all(|at| *at < lookup.due_at());
        if has_had_last_try {
            continue;
        }
        let Some(window) = Window::of(&sighting, store).await? else { continue };
        let found = match search.causes(&sighting, &window).await {
            Ok(found) => found,
            Err(failure) => return Ok(Outcome::Failed(failure)),
        };
        // A resource is launched or removed once, so no later event can be a better answer.
        let is_settled = !found.is_empty() && !matches!(sighting.what, Happened::Set { .. });
        if !is_settled {
            again.extend(retries.into_iter().filter(|at| *at > asked_at));
        }
        if !found.is_empty() {
            replace(&mut causes, &sighting, found);
        }
    }
    causes.sort_by_key(|cause| Reverse((cause.seen_at, cause.at)));
    causes.truncate(MOST_CAUSES);
    store.answer_lookup(lookup, forms.last().map(|form| form.from), &causes, again.into_iter().min()).await?;
    Ok(if search.has_asked() { Outcome::Answered } else { Outcome::NotAsked })
}

/// Puts `found` in place of what an earlier try gave for the sighting. A call that set several fields is one cause.
fn replace(causes: &mut Vec<Cause>, sighting: &Sighting, found: Vec<Cause>) {
    let seen_at = Some(sighting.seen_at);
    let field = sighting.field().map(str::to_owned);
    causes.retain_mut(|cause| {
        if cause.seen_at != seen_at {
            return true;
        }
        cause.fields.retain(|set| Some(set) != field.as_ref());
        !cause.fields.is_empty()
    });
    for call in found {
        match causes.iter_mut().find(|cause| cause.seen_at == seen_at && cause.is_same_call(&call)) {
            Some(known) => {
                known.fields.extend(field.clone());
                known.fields.sort();
            }
            None => causes.push(Cause { fields: Vec::from_iter(field.clone()), seen_at, ..call }),
        }
    }
}
