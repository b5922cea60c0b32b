//! Reads the declarations, finds the scopes, and gives each declaration to its scope.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::clouds::{Cloud, Survey};
use super::homes::{Home, Homes, Roaming};
use super::{Scanner, Shard, now};
use crate::declared::Loaded;
use crate::drift::Claim;
use crate::model::{Checked, Declaration, EVERY_FIELD, Overview, Problem, Scope, Status, Time, Unverified};
use crate::spec::Catalog;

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
}

/// What the jobs of one plan have in common.
pub(super) struct Shared {
    pub loaded: Loaded,
    pub catalog: Arc<Catalog>,
    pub homes: Homes,
    pub roaming: Roaming,
    pub planned_at: Time,
}

/// The declarations, by where they belong.
#[derive(Default)]
struct Placed {
    claims: HashMap<Scope, Vec<Claim>>,
    roaming: Roaming,
    /// Those of this shard's that no one scope is sure to hold.
    unplaced: Vec<Checked>,
    error: Option<Problem>,
}

impl Scanner {
    pub async fn plan(&self) -> Plan {
        let (planned_at, loaded) = (now(), self.load(self.settings.live.is_empty()).await);
        let mut problems = loaded.problems.clone();
        let Survey { clouds, elsewhere, homes, targets } = self.survey(&loaded, &mut problems).await;
        let (catalog, specs_whole) = self.library.catalog(self.store.as_deref(), &mut problems).await;
        let declarations = || loaded.declarations.iter().chain(&loaded.undeployed);
        problems.errors.extend(declarations().flat_map(|declaration| catalog.violations(declaration, true)));
        problems.warnings.extend(catalog.lapses(declarations()));
        let Placed { mut claims, roaming, unplaced, error } = place(&loaded, &homes, self.settings.shard);
        problems.errors.extend(error.filter(|_| self.settings.stacks.is_empty()));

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
        if let (Some(store), Some(retention)) = (&self.store, self.settings.retention)
            && let Err(error) = store.prune(planned_at, retention).await
        {
            overview.problems.errors.push(Problem::new(format!("cannot prune the database: {error}")));
        }
        let shared = Arc::new(Shared { loaded, catalog, homes, roaming, planned_at });
        let job = |(scope, cloud)| Job {
            claims: claims.remove(&scope).unwrap_or_default(),
            scope,
            cloud,
            shared: shared.clone(),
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
            Home::Among(_) => {
                placed.unplaced.push(unknown(
                    declaration,
                    "it names no one scanned scope, and no exact id or stack places it in one; give its source an account and a region",
                ));
                if is_deployed {
                    placed.roaming.add(declaration);
                }
            }
            Home::Unscanned => placed.unplaced.push(unknown(declaration, "its account or region is not scanned")),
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

fn unknown(declaration: &Declaration, reason: &str) -> Checked {
    Checked {
        subject: declaration.subject(),
        status: Status::Unknown,
        unverified: vec![Unverified { field: EVERY_FIELD.into(), reason: reason.into() }],
        note: None,
        launched_by: Vec::new(),
    }
}
