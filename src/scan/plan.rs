//! Reads the declarations, finds the scopes, and gives each declaration to its scope.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::clouds::Cloud;
use super::{Scanner, now};
use crate::declared::Loaded;
use crate::drift::Claim;

use crate::model::{Checked, Declaration, EVERY_FIELD, Overview, Problem, Scope, Status, Time, Unverified};
use crate::spec::Catalog;

pub struct Plan {
    pub overview: Arc<Overview>,
    pub jobs: Vec<Job>,
}

/// One scope's scan, ready to run.
pub struct Job {
    pub scope: Scope,
    pub(super) cloud: Cloud,
    pub(super) claims: Vec<Claim>,
    pub(super) loaded: Arc<Loaded>,
    pub(super) catalog: Arc<Catalog>,
    /// All that are scanned.
    pub(super) scopes: Arc<[Scope]>,
    pub(super) planned_at: Time,
}

impl Scanner {
    pub async fn plan(&self) -> Plan {
        let (planned_at, loaded) = (now(), self.load(self.settings.live.is_empty()).await);
        let mut problems = loaded.problems.clone();
        let clouds = self.clouds(&loaded, &mut problems).await;
        let (catalog, specs_whole) = self.library.catalog(self.store.as_ref(), &mut problems).await;
        problems.errors.extend(
            loaded
                .declarations
                .iter()
                .chain(&loaded.undeployed)
                .flat_map(|declaration| catalog.violations(declaration, true)),
        );
        let (loaded, catalog) = (Arc::new(loaded), Arc::new(catalog));
        let scopes: Arc<[Scope]> = clouds.iter().map(|(scope, _)| scope.clone()).collect();
        let job = |(scope, cloud)| Job {
            scope,
            cloud,
            claims: Vec::new(),
            loaded: loaded.clone(),
            catalog: catalog.clone(),
            scopes: scopes.clone(),
            planned_at,
        };
        let mut jobs: Vec<Job> = clouds.into_iter().map(job).collect();

        let (mut unplaced, mut homeless) = (Vec::new(), 0);
        for declaration in &loaded.declarations {
            let homes: Vec<&mut Job> = jobs.iter_mut().filter(|job| declaration.place.admits(&job.scope)).collect();
            let sure = homes.len() == 1;
            if !sure {
                homeless += usize::from(homes.is_empty());
                unplaced.push(unknown(declaration, homes.is_empty()));
            }
            homes.into_iter().for_each(|job| job.claims.push(Claim { declaration: declaration.clone(), sure }));
        }
        for declaration in
            loaded.undeployed.iter().filter(|one| scopes.iter().filter(|scope| one.place.admits(scope)).count() != 1)
        {
            let unscanned = !scopes.iter().any(|scope| declaration.place.admits(scope));
            homeless += usize::from(unscanned);
            unplaced.push(unknown(declaration, unscanned));
        }
        if homeless > 0
            && homeless == loaded.declarations.len() + loaded.undeployed.len()
            && self.settings.stacks.is_empty()
            && !scopes.is_empty()
        {
            let list = |scopes: BTreeSet<String>| Vec::from_iter(scopes).join(", ");
            let declared = list(
                unplaced.iter().map(|one| one.subject.resource.scope.to_string().replace("/unknown", "/*")).collect(),
            );
            let scanned = list(scopes.iter().map(Scope::to_string).collect());
            problems.errors.push(Problem::new(format!("nothing that is declared is in a scanned scope: the declarations are for {declared}, but the scan is of {scanned}; check --profile and --region")));
        }
        let live = jobs.iter().filter_map(|job| {
            if let Cloud::Live(account) = &job.cloud { Some((job.scope.clone(), account.clone())) } else { None }
        });
        *self.accounts.lock().await = live.collect();
        *self.catalog.lock().await = catalog.clone();
        problems.warnings.extend(catalog.lapses(loaded.declarations.iter().chain(&loaded.undeployed)));
        let sources = loaded
            .blind_spots
            .iter()
            .map(|(name, spots)| (name.clone(), !spots.broken && !spots.empty))
            .chain(specs_whole)
            .collect();
        let mut overview = Overview {
            scopes: scopes.to_vec(),
            stacks: self.settings.stacks.iter().chain(&loaded.named_stacks).cloned().collect(),
            sources,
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
        Plan { overview: Arc::new(overview), jobs }
    }
}

fn unknown(declaration: &Declaration, unscanned: bool) -> Checked {
    let reason = match unscanned {
        true => "its account or region is not scanned",
        false => "it could be in several of the scanned scopes, and no exact id or stack places it in one",
    };
    Checked {
        subject: declaration.subject(),
        status: Status::Unknown,
        unverified: vec![Unverified { field: EVERY_FIELD.into(), reason: reason.into() }],
        note: None,
    }
}
