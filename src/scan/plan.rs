//! Plans a scan: reads the declarations, finds the scopes, and makes a job for each.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::placement::{Assignment, Placement, Search};
use super::scopes::{FoundScopes, LiveSource};
use super::specs::survey;
use super::{Scanner, cannot_write, now, offline};
use crate::formats::Loaded;
use crate::model::{Finding, Overview, Problems, Resolution, Scope, Time};
use crate::spec::Catalog;
use crate::store::{Limits, MaxSize, Store};

pub struct Plan {
    pub overview: Arc<Overview>,
    pub jobs: Vec<Job>,
    /// The findings of the scopes that this plan is the first to leave out.
    pub closed: Vec<(Finding, Resolution)>,
    pub(super) context: Arc<PlanContext>,
}

/// One scope's scan, ready to run.
pub struct Job {
    pub scope: Scope,
    pub(super) cloud: LiveSource,
    pub(super) context: Arc<PlanContext>,
    /// `None` in the scope's first scan of a plan.
    pub(super) assignment: Option<Assignment>,
}

/// What the jobs of one plan have in common.
pub(super) struct PlanContext {
    pub loaded: Loaded,
    pub catalog: Arc<Catalog>,
    pub placement: Placement,
    pub planned_at: Time,
    /// The scopes of this shard.
    pub scopes: HashSet<Scope>,
    /// The way to each scope that may have to be scanned again.
    for_second_scans: HashMap<Scope, LiveSource>,
}

impl PlanContext {
    pub fn second_scan(self: &Arc<Self>, scope: &Scope, assignment: Assignment) -> Option<Job> {
        let cloud = self.for_second_scans.get(scope)?.clone();
        Some(Job { scope: scope.clone(), cloud, context: self.clone(), assignment: Some(assignment) })
    }
}

/// A recording holds its whole estate, so only the clouds that the census could ask for again are kept.
fn for_second_scans(clouds: &BTreeMap<Scope, LiveSource>, search: &Search) -> HashMap<Scope, LiveSource> {
    let mut kept = HashMap::new();
    for (scope, cloud) in clouds {
        let may_need_confirming = matches!(cloud, LiveSource::Live(_)) && !search.makes_second_looks();
        if search.has_names() || may_need_confirming {
            kept.insert(scope.clone(), cloud.clone());
        }
    }
    kept
}

impl Scanner {
    pub async fn plan(&self) -> Plan {
        let planned_at = now();
        let store = self.store.as_deref();
        let mut loaded = self.sources.load(self.settings.connectivity(), store).await;
        let mut problems = loaded.problems.clone();

        let FoundScopes { clouds, elsewhere, map, targets } = self.scopes.find(&loaded, store, &mut problems).await;
        self.audit_log.set_accounts(&clouds).await;

        let mut of_specs = Problems::default();
        let specs = self.specs.load(store, &mut of_specs).await;
        if specs.catalog.describes_code() {
            let written = self.sources.written().await;
            of_specs.warnings.extend(offline::add_code(&mut loaded.declarations, &written, &specs.catalog));
        }
        let declarations = || loaded.declarations.iter().chain(&loaded.undeployed);
        let spec_survey = store.map(|_| survey(&specs.catalog, declarations(), &of_specs.warnings));
        problems.append(of_specs);
        problems.errors.extend(declarations().flat_map(|declaration| specs.catalog.unknown_properties(declaration)));
        problems.warnings.extend(specs.catalog.lapses(declarations()));

        let placement = Placement::new(&loaded, map, self.settings.shard);
        // A stack that is asked for by name declares something in whichever scope has it.
        if self.settings.stacks.is_empty() {
            problems.errors.extend(placement.mismatch.clone());
        }
        problems.not_compared.extend(placement.not_compared());

        let sources = loaded.blind_spots.iter().map(|(name, source)| (name.clone(), !source.broken && !source.empty));
        let mut overview = Overview {
            scopes: clouds.keys().cloned().collect(),
            elsewhere,
            targets,
            stacks: self.settings.stacks.iter().chain(&loaded.named_stacks).cloned().collect(),
            sources: sources.chain(specs.read_whole).collect(),
            unplaced: placement.unplaced(),
            problems,
            specs: specs.catalog.in_force(),
            offline: false,
            spec_survey,
        };

        let context = Arc::new(PlanContext {
            scopes: clouds.keys().cloned().collect(),
            for_second_scans: for_second_scans(&clouds, &placement.search),
            catalog: specs.catalog,
            loaded,
            placement,
            planned_at,
        });
        let closed = match store {
            Some(store) => self.store_plan(store, &mut overview, &context).await,
            None => Vec::new(),
        };
        let job = |(scope, cloud)| Job { scope, cloud, context: context.clone(), assignment: None };
        Plan { overview: Arc::new(overview), jobs: clouds.into_iter().map(job).collect(), closed, context }
    }

    /// Prunes the past, stores the overview, and closes the findings of scopes that are no longer scanned. Returns the
    /// findings that it closed, and adds its failures to the overview.
    async fn store_plan(
        &self,
        store: &Store,
        overview: &mut Overview,
        plan: &PlanContext,
    ) -> Vec<(Finding, Resolution)> {
        let retention = self.settings.retention;
        // First, since on a full disk nothing else can be written.
        let limits = Limits { retention, max_size: self.settings.max_db_size.unwrap_or(MaxSize::Unlimited) };
        let mut upkeep = store.keep_up(limits).await;
        overview.problems.warnings.append(&mut upkeep.warnings);
        overview.problems.errors.append(&mut upkeep.errors);
        if let Err(error) = store.commit_overview(overview, plan.planned_at).await {
            overview.problems.errors.push(cannot_write(&error));
        }
        let mut closed = Vec::new();
        // After any failure, a scope may be left out only because it could not be found.
        if plan.placement.map.has_every_scope && !plan.loaded.is_blind() && overview.problems.errors.is_empty() {
            match store.close_dropped(overview, plan.planned_at, retention).await {
                Ok(findings) => closed = findings,
                Err(error) => overview.problems.errors.push(cannot_write(&error)),
            }
        }
        closed
    }
}
