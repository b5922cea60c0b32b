//! Reads the declarations, finds the scopes, and gives each declaration to its scope.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::census::Census;
use super::clouds::{Cloud, Survey};
use super::homes::{Home, Homes};
use super::roaming::{Assignment, Roaming, Sought};
use super::unplaced::passed_over;
use super::{Scanner, Shard, now};
use crate::compare::Claim;
use crate::formats::Loaded;
use crate::model::{
    Checked, Declaration, EVERY_FIELD, Finding, NotCompared, Overview, Problem, Resolution, Scope, Status, Time,
    Unverified,
};
use crate::spec::Catalog;

const ROAMING: &str =
    "it names no one scanned scope, so it must be looked for in each; give its source an account and a region";
const UNSCANNED: &str = "its account or region is not scanned";

pub struct Plan {
    pub overview: Arc<Overview>,
    pub jobs: Vec<Job>,
    pub(super) shared: Arc<Shared>,
}

/// One scope's scan, ready to run.
pub struct Job {
    pub scope: Scope,
    pub(super) cloud: Cloud,
    /// Those that can be in no other scope.
    pub(super) claims: Vec<Claim>,
    pub(super) shared: Arc<Shared>,
    /// `None` in the scope's first scan of a plan.
    pub(super) assignment: Option<Assignment>,
}

/// What the jobs of one plan have in common.
pub(super) struct Shared {
    pub loaded: Loaded,
    pub catalog: Arc<Catalog>,
    pub homes: Homes,
    pub roaming: Roaming,
    pub planned_at: Time,
    /// This shard's.
    pub scopes: HashSet<Scope>,
    pub has_every_scope: bool,
    /// The declarations whose account or region is not scanned.
    pub unscanned: Vec<Checked>,
    /// What it takes to scan each scope again; kept only if a name can call for that.
    again: HashMap<Scope, (Cloud, Vec<Claim>)>,
    /// The findings of the scopes that this plan is the first to leave out.
    closed: Vec<(Finding, Resolution)>,
}

impl Plan {
    /// Tells the census which scopes to wait for.
    pub fn announce(&self, census: &mut Census) {
        census.begin(self.shared.clone());
    }

    pub fn closed(&self) -> &[(Finding, Resolution)] {
        &self.shared.closed
    }
}

impl Shared {
    pub fn second_scan(self: &Arc<Self>, scope: &Scope, assignment: Assignment) -> Option<Job> {
        let (cloud, claims) = self.again.get(scope)?.clone();
        Some(Job { scope: scope.clone(), cloud, claims, shared: self.clone(), assignment: Some(assignment) })
    }
}

/// The declarations, by where they belong.
#[derive(Default)]
struct Placed {
    claims: HashMap<Scope, Vec<Claim>>,
    roaming: Roaming,
    /// Those of this shard's whose account or region is not scanned.
    unscanned: Vec<Checked>,
    not_compared: Vec<NotCompared>,
    error: Option<Problem>,
}

impl Scanner {
    pub async fn plan(&self) -> Plan {
        let (planned_at, loaded) = (now(), self.load(self.settings.live.is_empty()).await);
        let mut problems = loaded.problems.clone();
        let Survey { clouds, elsewhere, homes, targets, has_every_scope } = self.survey(&loaded, &mut problems).await;
        let (catalog, specs_whole) = self.library.catalog(self.store.as_deref(), &mut problems).await;
        let declarations = || loaded.declarations.iter().chain(&loaded.undeployed);
        problems.errors.extend(declarations().flat_map(|declaration| catalog.unknown_properties(declaration)));
        problems.warnings.extend(catalog.lapses(declarations()));
        let Placed { mut claims, roaming, unscanned, not_compared, error } =
            place(&loaded, &homes, self.settings.shard);
        if self.settings.stacks.is_empty() {
            problems.errors.extend(error);
        }
        problems.not_compared.extend(NotCompared::summed(not_compared));
        let roamers = roaming.all.iter().map(|roamer| unknown(&roamer.declaration, ROAMING));
        let unplaced = roamers.chain(unscanned.iter().cloned()).collect();

        let live = clouds.iter().filter_map(|(scope, cloud)| {
            if let Cloud::Live(account) = cloud { Some((scope.clone(), account.clone())) } else { None }
        });
        *self.accounts.lock().await = live.collect();
        let catalog = Arc::new(catalog);
        *self.catalog.lock().await = catalog.clone();
        let sources = loaded.blind_spots.iter().map(|(name, spots)| (name.clone(), !spots.broken && !spots.empty));

        let mut overview = Overview {
            scopes: clouds.iter().map(|(scope, _)| scope.clone()).collect(),
            elsewhere,
            targets,
            stacks: self.settings.stacks.iter().chain(&loaded.named_stacks).cloned().collect(),
            sources: sources.chain(specs_whole).collect(),
            unplaced,
            problems,
            specs: catalog.in_force(),
            offline: false,
        };
        if let Some(store) = &self.store
            && let Err(error) = store.commit_overview(&overview, planned_at).await
        {
            overview.problems.errors.push(Problem::new(format!("cannot write to the database: {error}")));
        }
        // After any failure, a scope may be left out only because it could not be found.
        let is_deliberate = has_every_scope && !loaded.is_blind() && overview.problems.errors.is_empty();
        let mut closed = Vec::new();
        if is_deliberate && let Some(store) = &self.store {
            match store.close_dropped(&overview, planned_at, self.settings.retention).await {
                Ok(findings) => closed = findings,
                Err(error) => {
                    overview.problems.errors.push(Problem::new(format!("cannot write to the database: {error}")))
                }
            }
        }
        if let (Some(store), Some(retention)) = (&self.store, self.settings.retention)
            && let Err(error) = store.prune(planned_at, retention).await
        {
            overview.problems.errors.push(Problem::new(format!("cannot prune the database: {error}")));
        }
        let mut again = HashMap::new();
        if roaming.has_names() {
            for (scope, cloud) in &clouds {
                again.insert(scope.clone(), (cloud.clone(), claims.get(scope).cloned().unwrap_or_default()));
            }
        }
        let scopes = overview.scopes.iter().cloned().collect();
        let shared = Arc::new(Shared {
            loaded,
            catalog,
            homes,
            roaming,
            planned_at,
            scopes,
            has_every_scope,
            unscanned,
            again,
            closed,
        });
        let job = |(scope, cloud)| Job {
            claims: claims.remove(&scope).unwrap_or_default(),
            scope,
            cloud,
            shared: shared.clone(),
            assignment: None,
        };
        Plan { overview: Arc::new(overview), jobs: clouds.into_iter().map(job).collect(), shared }
    }
}

fn place(loaded: &Loaded, homes: &Homes, shard: Shard) -> Placed {
    let (mut placed, mut known) = (Placed::default(), BTreeMap::new());
    let all = loaded.declarations.iter().map(|one| (one, true)).chain(loaded.undeployed.iter().map(|one| (one, false)));
    for (declaration, is_deployed) in all {
        let (home, is_ours) = known.entry(&declaration.place).or_insert_with(|| {
            let home = homes.of(&declaration.place);
            let is_ours = match &home {
                Home::Sure(scope) => shard.has(scope),
                Home::Among(scopes) => scopes.iter().any(|scope| shard.has(scope)),
                Home::Unscanned => shard.has(&declaration.place.scope()),
            };
            (home, is_ours)
        });
        match home {
            _ if !*is_ours => {}
            Home::Sure(scope) if is_deployed => {
                placed.claims.entry((*scope).clone()).or_default().push(Claim::sure(declaration.clone()));
            }
            Home::Sure(_) => {}
            Home::Among(_) if is_deployed => placed.roaming.add(declaration, Sought::of(declaration)),
            Home::Among(_) => placed.roaming.add(declaration, Sought::Stack),
            Home::Unscanned => {
                placed.unscanned.push(unknown(declaration, UNSCANNED));
                let place = declaration.place.scope().to_string().replace("/unknown", "/*");
                placed.not_compared.push(passed_over(declaration, &format!("it is in {place}, which is not scanned")));
            }
        }
    }
    if !known.is_empty() && !homes.scopes.is_empty() && known.values().all(|(home, _)| matches!(home, Home::Unscanned))
    {
        let list = |scopes: BTreeSet<String>| Vec::from_iter(scopes).join(", ");
        let declared = list(known.keys().map(|place| place.scope().to_string().replace("/unknown", "/*")).collect());
        let scanned = list(homes.scopes.iter().map(Scope::to_string).collect());
        placed.error = Some(Problem::new(format!(
            "nothing that is declared is in a scanned scope: the declarations are for {declared}, but the scan is of {scanned}; check --profile and --region"
        )));
    }
    placed
}

pub(super) fn unknown(declaration: &Declaration, reason: &str) -> Checked {
    Checked {
        subject: declaration.subject(),
        status: Status::Unknown,
        unverified: vec![Unverified { field: EVERY_FIELD.into(), reason: reason.into() }],
        note: None,
        launched_by: Vec::new(),
    }
}
