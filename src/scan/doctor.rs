//! `doctor`: tries each source and each scope, and says what each failure costs.

use std::collections::{BTreeSet, HashMap};

use futures::future::join_all;

use super::plan::{Job, Plan};
use super::scopes::LiveSource;
use super::{Scanner, now, overdue};
use crate::clouds::recorded::{self, Recording};
use crate::clouds::{Account, Tried, probe};
use crate::formats::Loaded;
use crate::model::{
    Call, Check, Declaration, Diagnosis, Health, Overview, Problem, Purpose, ResourceKind, SCHEMA, ScopeHealth,
    SourceHealth, count,
};

impl Scanner {
    pub async fn diagnose(&self) -> Diagnosis {
        let Plan { overview, jobs, context, .. } = self.plan().await;
        let sources = source_health(&overview, &context.loaded);
        let scopes = join_all(jobs.iter().map(|job| self.examine(job))).await;
        let mut problems = overview.problems.clone();
        problems.warnings.extend(unplaced_warnings(&overview));
        Diagnosis { schema: SCHEMA, sources, scopes, database: None, problems }
    }

    async fn examine(&self, job: &Job) -> ScopeHealth {
        let checks = match &job.cloud {
            LiveSource::Recorded(recording) => check_recording(job, recording),
            LiveSource::Unreachable(why) => vec![unreadable_scope(why.clone())],
            LiveSource::Live(account) => self.try_calls(job, account.as_ref()).await,
        };
        let worst = checks.iter().map(|check| check.status).filter(|status| *status != Health::Untried).min();
        ScopeHealth { scope: job.scope.clone(), status: worst.unwrap_or(Health::Ok), checks }
    }

    async fn try_calls(&self, job: &Job, account: &dyn Account) -> Vec<Check> {
        let _slot = self.limit.acquire(&job.scope).await;
        let probing = probe(account, &job.scope.region, |call| self.may_make(job, call), now());
        match tokio::time::timeout(self.settings.deadline, probing).await {
            Ok(Ok(results)) => results.into_iter().map(|(call, tried)| self.check(job, call, tried)).collect(),
            Ok(Err(failure)) => vec![unreadable_scope(failure.message)],
            Err(_) => vec![unreadable_scope(overdue(self.settings.deadline))],
        }
    }

    /// Whether a scan with these settings and declarations could make this call.
    fn may_make(&self, job: &Job, call: Call) -> bool {
        match call.purpose {
            Purpose::ListingOnDemand if call.serves_inspections => true,
            // What a deployed stack declares is not known until its template has been read.
            Purpose::ListingOnDemand if !self.settings.stacks.is_empty() => true,
            Purpose::ListingOnDemand => declared_in(job).any(|one| one.kind.listing(job.scope.provider) == Some(call)),
            Purpose::Stacks | Purpose::StackResources | Purpose::Exports => {
                self.settings.has_stacks(&job.context.loaded)
            }
            Purpose::StackTemplate => !self.settings.stacks.is_empty(),
            Purpose::AuditLog => self.settings.cloudtrail_retry.is_some(),
            _ => true,
        }
    }

    fn check(&self, job: &Job, call: Call, tried: Tried) -> Check {
        let permission = Some(call.permission());
        match tried {
            Tried::Allowed => Check { permission, status: Health::Ok, message: None, cost: None },
            Tried::NothingToAskOf(noun) => {
                let message = Some(format!("no {noun} was listed to try it on"));
                Check { permission, status: Health::Untried, message, cost: None }
            }
            Tried::Failed(failure) => {
                let is_required = self.is_required(job, call) && !failure.forgoes(call);
                let status = if is_required { Health::Failed } else { Health::Limited };
                Check { permission, status, message: Some(failure.message), cost: Some(call.loss) }
            }
        }
    }

    /// Whether a scan is incomplete without it. A launch template can ask for any attribute of its members.
    fn is_required(&self, job: &Job, call: Call) -> bool {
        if call.purpose != Purpose::Batch {
            return !call.is_optional;
        }
        let mut declared_fields = declared_in(job).flat_map(|one| one.fields.entries()).map(|entry| entry.path.field);
        self.settings.deep || declared_fields.any(|field| field.seen.call() == Some(call))
    }
}

fn source_health(overview: &Overview, loaded: &Loaded) -> Vec<SourceHealth> {
    let mut counts: HashMap<&str, usize> = loaded.blind_spots.keys().map(|name| (name.as_str(), 0)).collect();
    for declaration in loaded.declarations.iter().chain(&loaded.undeployed) {
        *counts.entry(&declaration.at.source).or_default() += 1;
    }
    let mut sources = Vec::new();
    for (name, is_whole) in &overview.sources {
        sources.push(SourceHealth {
            name: name.clone(),
            status: if *is_whole { Health::Ok } else { Health::Failed },
            declarations: counts.get(name.as_str()).copied(),
        });
    }
    sources
}

/// A warning for each reason why some declarations are not known to be of one scope.
fn unplaced_warnings(overview: &Overview) -> Vec<Problem> {
    let mut unplaced: Vec<_> = overview.unplaced.iter().collect();
    unplaced.sort_by_key(|one| &one.unverified[0].reason);
    let mut warnings = Vec::new();
    for alike in unplaced.chunk_by(|one, next| one.unverified == next.unverified) {
        let declarations = count(alike.len(), "declaration");
        let example = alike[0].subject.declared.as_ref().map_or("", |at| &at.address);
        let reason = &alike[0].unverified[0].reason;
        warnings.push(Problem::new(format!(
            "{declarations} will be looked for in every scope, and unbound if found in none, \
             such as {example}: {reason}"
        )));
    }
    warnings
}

/// The declarations that can be of the job's scope.
fn declared_in(job: &Job) -> impl Iterator<Item = &Declaration> {
    let loaded = &job.context.loaded;
    let declarations = loaded.declarations.iter().chain(&loaded.undeployed).map(|one| one.as_ref());
    declarations.filter(|one| one.place.admits(&job.scope))
}

fn check_recording(job: &Job, recording: &Recording) -> Vec<Check> {
    let estate = &recording.estate;
    let kinds: BTreeSet<ResourceKind> = declared_in(job).map(|one| one.kind).collect();
    let gaps = recorded::gaps(estate, kinds.iter().copied());
    let failed = |error: &Problem| Check {
        permission: None,
        status: Health::Failed,
        message: Some(error.to_string()),
        cost: Some("what the recordings lack is not checked"),
    };
    let mut checks: Vec<Check> = recording.errors.iter().chain(&gaps).map(failed).collect();
    for kind in kinds.into_iter().filter(|kind| estate.is_forgone(*kind)) {
        let listing = kind.listing(job.scope.provider);
        checks.push(Check {
            permission: listing.map(|call| call.permission()),
            status: Health::Limited,
            message: estate.unlisted(kind).map(ToString::to_string),
            cost: listing.map(|call| call.loss),
        });
    }
    checks
}

fn unreadable_scope(why: String) -> Check {
    Check {
        permission: None,
        status: Health::Failed,
        message: Some(why),
        cost: Some("nothing in this scope is checked"),
    }
}
