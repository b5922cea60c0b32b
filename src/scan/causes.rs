//! Who did it: looks in CloudTrail for the calls behind new findings, apart from any scan.

use std::time::Duration;

use anyhow::Result;

use super::{Scanner, now};
use crate::clouds::Account;
use crate::model::{Cause, Finding, FindingKind, Provider, Scope, split_version_id};
use crate::store::Store;

const MOST_CAUSES: usize = 3;
/// Calls that change no field that is compared.
const HARMLESS: [&str; 7] = ["Run", "Start", "Stop", "Reboot", "CreateImage", "CreateSnapshot", "SetDesiredCapacity"];

impl Scanner {
    /// Looks up one due finding of each scope. Returns whether there was any.
    pub async fn look_up_causes(&self) -> bool {
        let (Some(store), Some(retry)) = (&self.store, self.settings.cloudtrail_retry) else { return false };
        let accounts = self.accounts.lock().await.clone();
        let scopes = accounts.iter().map(|(scope, account)| async move {
            self.look_up(store, scope, &**account, retry).await.unwrap_or_else(|error| {
                tracing::error!(%scope, "CloudTrail's answers cannot be stored: {error:#}");
                false
            })
        });
        futures::future::join_all(scopes).await.contains(&true)
    }

    async fn look_up(&self, store: &Store, scope: &Scope, account: &dyn Account, retry: Duration) -> Result<bool> {
        if self.trail_failed_at.lock().await.get(scope).is_some_and(|failed| now() < *failed + retry) {
            return Ok(false);
        }
        let Some(lookup) = store.due_lookup(scope, now()).await? else { return Ok(false) };
        let (id, asked_at) = (lookup.finding.subject.resource.id.as_deref().unwrap_or_default(), now());
        let id = split_version_id(id).filter(|_| id.starts_with("lt-")).map_or(id, |(template, _)| template);
        match account.writes(&scope.region, id, lookup.opened_at).await {
            Ok(mut causes) => {
                causes.retain(|cause| explains(cause, &lookup.finding));
                causes.truncate(MOST_CAUSES);
                // Events arrive late, and an older one that is there already may not be the cause.
                let again = [1, 4].into_iter().map(|times| lookup.opened_at + retry * times).find(|at| *at > asked_at);
                store.answer_lookup(&lookup, &causes, again).await?;
                Ok(true)
            }
            Err(failure) => {
                if self.trail_failed_at.lock().await.insert(scope.clone(), now()).is_none() {
                    tracing::warn!(%scope, warning = failure.message, "reports link to CloudTrail, and do not say who");
                }
                Ok(false)
            }
        }
    }
}

fn explains(Cause { call, .. }: &Cause, finding: &Finding) -> bool {
    let is_tagging = call.ends_with("Tags");
    let removes = !is_tagging && ["Terminate", "Delete", "BidEvicted"].iter().any(|verb| call.starts_with(verb));
    match finding.kind {
        FindingKind::Missing => removes,
        _ if HARMLESS.iter().any(|start| call.starts_with(start)) => false,
        // A launch template's own data has tags too, which a new version changes.
        _ => finding
            .differences
            .iter()
            .any(|one| is_tagging == one.field.contains("Tags[") || call.contains("LaunchTemplate")),
    }
}

/// Whether to ask the audit log who caused a finding that has just opened. Only AWS's log is read.
pub fn needs_lookup(finding: &Finding) -> bool {
    let is_ignored = finding.reason.is_some();
    finding.has_a_cause() && !is_ignored && finding.subject.resource.scope.provider == Provider::Aws
}
