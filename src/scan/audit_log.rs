//! Who did it: looks in the cloud's audit log for the calls behind new findings, apart from any scan.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures::future::join_all;
use tokio::sync::Mutex;

use super::now;
use super::scopes::LiveSource;
use crate::clouds::Account;
use crate::model::{Cause, Finding, FindingKind, Purpose, Resource, ResourceKind, Scope, Time, split_version_id};
use crate::store::Store;

const MOST_CAUSES: usize = 3;
/// Events arrive late, and an older one that is there already may not be the cause. So the log is asked again when a
/// finding is this many times as old as the retry interval.
const RETRIES_AT: [u32; 2] = [1, 4];
/// The names of calls that change no compared field start with one of these.
const HARMLESS: [&str; 7] = ["Run", "Start", "Stop", "Reboot", "CreateImage", "CreateSnapshot", "SetDesiredCapacity"];
const REMOVING: [&str; 3] = ["Terminate", "Delete", "BidEvicted"];

#[derive(Default)]
pub struct AuditLog {
    /// The account of each live scope of the last plan.
    accounts: Mutex<HashMap<Scope, Arc<dyn Account>>>,
    /// When each scope's log last could not be read.
    failed_at: Mutex<HashMap<Scope, Time>>,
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
            self.look_up(store, scope, &**account, retry).await.unwrap_or_else(|error| {
                tracing::error!(%scope, "CloudTrail's answers cannot be stored: {error:#}");
                false
            })
        });
        join_all(lookups).await.contains(&true)
    }

    async fn look_up(&self, store: &Store, scope: &Scope, account: &dyn Account, retry: Duration) -> Result<bool> {
        if self.failed_at.lock().await.get(scope).is_some_and(|failed_at| now() < *failed_at + retry) {
            return Ok(false);
        }
        let Some(lookup) = store.due_lookup(scope, now()).await? else { return Ok(false) };
        let asked_at = now();
        let id = logged_id(&lookup.finding.subject.resource);
        match account.writes(&scope.region, id, lookup.opened_at).await {
            Ok(mut causes) => {
                causes.retain(|cause| explains(cause, &lookup.finding));
                causes.truncate(MOST_CAUSES);
                let retries = RETRIES_AT.map(|times| lookup.opened_at + retry * times);
                let next_at = retries.into_iter().find(|at| *at > asked_at);
                store.answer_lookup(&lookup, &causes, next_at).await?;
                Ok(true)
            }
            Err(failure) => {
                let failed_before = self.failed_at.lock().await.insert(scope.clone(), now());
                if failed_before.is_none() {
                    tracing::warn!(%scope, warning = failure.message, "reports link to CloudTrail, and do not say who");
                }
                Ok(false)
            }
        }
    }
}

/// Whether to ask who caused a finding that has just opened. Not every cloud's log is read.
pub fn needs_lookup(finding: &Finding) -> bool {
    let is_ignored = finding.reason.is_some();
    let has_log = finding.subject.resource.scope.provider.calls().iter().any(|call| call.purpose == Purpose::AuditLog);
    finding.has_a_cause() && !is_ignored && has_log
}

/// The log has a version's events under the id of its template.
fn logged_id(resource: &Resource) -> &str {
    let id = resource.id.as_deref().unwrap_or_default();
    if resource.kind == ResourceKind::Version
        && let Some((template, _)) = split_version_id(id)
    {
        return template;
    }
    id
}

fn explains(cause: &Cause, finding: &Finding) -> bool {
    let call = &cause.call;
    let is_tagging = call.ends_with("Tags");
    if finding.kind == FindingKind::Missing {
        return !is_tagging && REMOVING.iter().any(|start| call.starts_with(start));
    }
    if HARMLESS.iter().any(|start| call.starts_with(start)) {
        return false;
    }
    // A launch template's data has tags too, so a new version can explain a difference of either sort.
    let changes_template = call.contains("LaunchTemplate");
    finding.differences.iter().any(|difference| changes_template || is_tagging == difference.field.tag_key().is_some())
}
