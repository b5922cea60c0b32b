//! Gathers each scope's search result, and draws the conclusions once every scope has reported.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use super::decide::{Evidence, decide};
use super::findings::{self, Settled};
use super::{Assignment, Index, SearchResult};
use crate::compare::Rules;
use crate::model::{Finding, Problem, Resolution, Scope, Time, Unplaced};
use crate::scan::plan::{Job, Plan, PlanContext};
use crate::scan::{cannot_write, now};
use crate::store::Store;

/// A census outlives a plan, so that a scope that is slower than the schedule still counts.
#[derive(Default)]
pub struct Census {
    plan: Option<Arc<PlanContext>>,
    results: BTreeMap<Scope, SearchResult>,
    /// The scopes that have yet to report before the next conclusion.
    awaited: HashSet<Scope>,
    /// Each scope is scanned again at most once a plan.
    rescanned: HashSet<Scope>,
    /// The instances that the last round found nowhere. Any later scan of a scope is a second look for them, even one
    /// of a newer plan, which takes the place of a second scan when the schedule is quicker than the scans.
    absent: Arc<BTreeSet<Index>>,
}

/// What came of a census.
pub struct Concluded {
    pub unplaced: Arc<Unplaced>,
    /// The second scans that put the decisions into effect, or confirm them.
    pub jobs: Vec<Job>,
    pub opened: Vec<Finding>,
    pub resolved: Vec<(Finding, Resolution)>,
}

impl Census {
    /// Starts to wait for the scopes of a new plan. A round that is under way goes on, or it might never end.
    pub fn begin(&mut self, plan: &Plan) {
        let digest = plan.context.placement.search.digest();
        if self.plan.as_ref().is_none_or(|old| old.placement.search.digest() != digest) {
            self.results.clear();
            self.absent = Arc::default();
        }
        let scopes = &plan.context.scopes;
        self.results.retain(|scope, _| scopes.contains(scope));

        let is_new_round = self.awaited.is_empty();
        let is_awaited =
            |scope: &&Scope| is_new_round || self.awaited.contains(*scope) || !self.results.contains_key(*scope);
        self.awaited = scopes.iter().filter(is_awaited).cloned().collect();
        self.rescanned.clear();
        self.plan = Some(plan.context.clone());
    }

    /// A result from an older plan counts only if that plan sought the same declarations.
    pub fn record(&mut self, scope: &Scope, result: SearchResult) {
        let Some(plan) = &self.plan else { return };
        let is_outdated = result.digest.is_some_and(|digest| digest != plan.placement.search.digest());
        if plan.scopes.contains(scope) && !is_outdated {
            self.results.insert(scope.clone(), SearchResult { absent_before: self.absent.clone(), ..result });
            self.awaited.remove(scope);
        }
    }

    /// `None` until every scope has reported.
    pub(in crate::scan) async fn conclude(&mut self, store: Option<&Store>, ignore: &Rules) -> Option<Concluded> {
        if !self.awaited.is_empty() {
            return None;
        }
        let plan = self.plan.clone()?;
        let at = now();
        let stored = match store {
            Some(store) => store.unplaced_findings().await,
            None => Ok(Vec::new()),
        };
        let before = stored.as_deref().unwrap_or_default();

        let decisions = decide(&Evidence {
            placement: &plan.placement,
            loaded: &plan.loaded,
            results: &self.results,
            unbound_before: findings::unbound_before(&plan.placement.search, before),
        });
        let mut outcome = findings::settle(&plan.placement, &plan.loaded, &decisions, before, ignore, at);
        self.absent = Arc::new(decisions.absent);
        let jobs = self.second_scans(&plan, decisions.rescans);

        if let Err(error) = stored {
            outcome.fail(Problem::new(format!("cannot read the database: {error}")));
        } else if let Some(store) = store {
            commit(store, &mut outcome, at).await;
        }
        let Settled { unplaced, opened, resolved } = outcome;
        Some(Concluded { unplaced: Arc::new(unplaced), jobs, opened, resolved })
    }

    fn second_scans(&mut self, plan: &Arc<PlanContext>, rescans: BTreeMap<Scope, Assignment>) -> Vec<Job> {
        let mut jobs = Vec::new();
        for (scope, assignment) in rescans {
            if !self.rescanned.contains(&scope)
                && let Some(job) = plan.second_scan(&scope, assignment)
            {
                jobs.push(job);
                self.rescanned.insert(scope.clone());
                self.awaited.insert(scope);
            }
        }
        jobs
    }
}

async fn commit(store: &Store, outcome: &mut Settled, at: Time) {
    if let Err(error) = store.commit_unplaced(&outcome.unplaced, &outcome.opened, &outcome.resolved, at).await {
        outcome.fail(cannot_write(&error));
    }
}
