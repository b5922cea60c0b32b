//! `doctor`: tries each source and each scope, and says what each failure costs.

use std::collections::HashMap;

use futures::future::join_all;

use super::plan::{Job, Plan};
use super::scopes::Cloud;
use super::{Scanner, now, overdue};
use crate::clouds::legacy::Call;
use crate::clouds::{Tried, probe, recorded};
use crate::model::{Check, Diagnosis, Health, Problem, Provider, SCHEMA, ScopeHealth, Seen, SourceHealth, count};

const UNREAD: &str = "nothing in this scope is checked";

impl Scanner {
    pub async fn diagnose(&self) -> Diagnosis {
        let Plan { overview, jobs, context, .. } = self.plan().await;
        let loaded = &context.loaded;
        let mut counts: HashMap<&str, usize> = loaded.blind_spots.keys().map(|name| (name.as_str(), 0)).collect();
        let declarations = loaded.declarations.iter().chain(&loaded.undeployed);
        declarations.for_each(|one| *counts.entry(&one.at.source).or_default() += 1);
        let sources = overview.sources.iter().map(|(name, whole)| SourceHealth {
            name: name.clone(),
            status: if *whole { Health::Ok } else { Health::Failed },
            declarations: counts.get(name.as_str()).copied(),
        });
        let mut problems = overview.problems.clone();
        let mut reasons: Vec<_> = overview.unplaced.iter().collect();
        reasons.sort_by_key(|one| &one.unverified[0].reason);
        for same in reasons.chunk_by(|a, b| a.unverified == b.unverified) {
            let (first, reason) = (same[0].subject.declared.as_ref(), &same[0].unverified[0].reason);
            let first = first.map_or("", |at| &at.address);
            problems.warnings.push(Problem::new(format!(
                "{} may be left unknown, such as {first}: {reason}",
                count(same.len(), "declaration")
            )));
        }
        let scopes = join_all(jobs.iter().map(|job| self.examine(job))).await;
        Diagnosis { schema: SCHEMA, sources: sources.collect(), scopes, problems }
    }

    async fn examine(&self, job: &Job) -> ScopeHealth {
        let whole =
            |why| vec![Check { permission: None, status: Health::Failed, message: Some(why), cost: Some(UNREAD) }];
        let checks = match &job.cloud {
            Cloud::Recorded(recording) => {
                let loaded = &job.context.loaded;
                let declared = loaded.declarations.iter().chain(&loaded.undeployed);
                let kinds = declared.filter(|one| one.place.admits(&job.scope)).map(|one| one.kind);
                let errors = [recording.errors.clone(), recorded::gaps(&recording.estate, kinds)].concat();
                let failed = |error: &Problem| Check {
                    permission: None,
                    status: Health::Failed,
                    message: Some(error.to_string()),
                    cost: Some("what the recordings lack is not checked"),
                };
                errors.iter().map(failed).collect()
            }
            Cloud::Unreachable(why) => whole(why.clone()),
            Cloud::Live(account) => {
                let _slot = self.limit.acquire(&job.scope).await;
                let has_stacks = self.settings.has_stacks(&job.context.loaded);
                let wanted = |call| match call {
                    Call::Stacks | Call::StackResources | Call::Exports => has_stacks,
                    Call::StackTemplate => !self.settings.stacks.is_empty(),
                    Call::Events => self.settings.cloudtrail_retry.is_some(),
                    _ => true,
                };
                let tried =
                    tokio::time::timeout(self.settings.deadline, probe(&**account, &job.scope.region, wanted, now()));
                match tried.await {
                    Err(_) => whole(overdue(self.settings.deadline)),
                    Ok(Err(failure)) => whole(failure.message),
                    Ok(Ok(tried)) => tried.iter().map(|(call, tried)| self.check(job, *call, tried)).collect(),
                }
            }
        };
        let status = checks.iter().map(|check| check.status).filter(|status| *status != Health::Untried).min();
        ScopeHealth { scope: job.scope.clone(), status: status.unwrap_or(Health::Ok), checks }
    }

    fn check(&self, job: &Job, call: Call, tried: &Tried) -> Check {
        let (status, message) = match tried {
            Tried::Allowed => (Health::Ok, None),
            Tried::NothingToAskOf(noun) => (Health::Untried, Some(format!("no {noun} was listed to try it on"))),
            Tried::Failed(failure) => {
                (if self.needs(job, call) { Health::Failed } else { Health::Limited }, Some(failure.message.clone()))
            }
        };
        let cost = (status < Health::Untried).then(|| cost(call, job.scope.provider));
        Check { permission: Some(call.permission(job.scope.provider)), status, message, cost }
    }

    /// Whether a scan is incomplete without it. The calls for single instances are made only for what is declared.
    fn needs(&self, job: &Job, call: Call) -> bool {
        let loaded = &job.context.loaded;
        let declared = loaded.declarations.iter().chain(&loaded.undeployed).filter(|one| one.place.admits(&job.scope));
        let mut fields = declared.flat_map(|one| one.fields.entries()).map(|entry| entry.path.field.seen);
        match call {
            Call::Attribute | Call::Credits | Call::Roles => {
                self.settings.deep
                    || fields.any(|seen| matches!(seen, Seen::In(of, _) if of == call.of(job.scope.provider)))
            }
            _ => !call.is_optional(),
        }
    }
}

fn cost(call: Call, provider: Provider) -> &'static str {
    match call {
        Call::Instances => "no instance is checked",
        Call::Volumes => "the size, type, encryption and tags of disks are not checked",
        Call::Interfaces => "secondary network interfaces are not checked",
        Call::Templates | Call::Versions => "launch templates are not checked, and no outdated instance is found",
        Call::Fleets => "fleets and their members are not checked",
        Call::Groups => "Auto Scaling groups and their members are not checked",
        Call::Attribute if provider == Provider::Alibaba => "user data is not checked",
        Call::Attribute => "user data, termination and stop protection, and shutdown behaviour are not checked",
        Call::Credits => "CPU credits are not checked",
        Call::Roles => "RAM roles are not checked",
        Call::Stacks | Call::StackResources => "no template is checked, as its stack cannot be found",
        Call::StackTemplate => "stacks that are given with no template are not checked",
        Call::Refreshes => "an outdated member does not show that an instance refresh is under way",
        Call::Parameters => "an image that is named by an SSM parameter is unverified",
        Call::Aliases => "a KMS key that is named by its alias is unverified",
        Call::Exports => "a value from Fn::ImportValue is unverified",
        Call::Events => "findings do not say who made the change",
        _ => UNREAD,
    }
}
