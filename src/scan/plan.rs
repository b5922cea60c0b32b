//! Reads the declarations, finds the scopes, and gives each declaration to its scope.

use std::collections::BTreeSet;
use std::sync::Arc;

use tokio::task::block_in_place;

use super::{Scanner, now};
use crate::declared::Loaded;
use crate::drift::Claim;
use crate::live::aws::{self, Account};
use crate::live::recorded;
use crate::model::{
    Checked, Declaration, EVERY_FIELD, Estate, Overview, Place, Problem, Problems, Scope, Status, Str, Time, Unverified,
};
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

pub(super) enum Cloud {
    Aws(Arc<Account>),
    Recorded(Box<Estate>),
    /// For this reason.
    Unreachable(String),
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
        let today = planned_at.date_naive();
        for (rule, until) in self
            .settings
            .ignore
            .iter()
            .filter(|rule| rule.has_expired(today))
            .filter_map(|rule| Some((rule, rule.until?)))
        {
            problems.warnings.push(Problem::new(format!(
                "the ignore rule {:?} expired on {until}; renew or remove it",
                rule.reason
            )));
        }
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
        Plan { overview: Arc::new(overview), jobs }
    }

    /// The scopes to scan, each with the way to its live state.
    pub(super) async fn clouds(&self, loaded: &Loaded, problems: &mut Problems) -> Vec<(Scope, Cloud)> {
        let (settings, blind) = (&self.settings, loaded.is_blind());
        let stored = match &self.store {
            Some(store) => store.scopes().await.unwrap_or_default(),
            None => Vec::new(),
        };
        let mut places: BTreeSet<Place> =
            loaded.declarations.iter().map(|declaration| declaration.place.clone()).collect();
        places.extend(loaded.templates.iter().map(|template| template.place().clone()));
        places.extend((!settings.stacks.is_empty()).then(Place::default));
        if blind {
            // What cannot be read now may still be declared where it was.
            places.extend(stored.iter().map(|scope| Place { account: None, region: Some(scope.region.clone()) }));
        }
        if !settings.regions.is_empty() {
            let accounts = places.iter().map(|place| Place { account: place.account.clone(), region: None });
            places = settings
                .regions
                .iter()
                .map(|region| Place { account: None, region: Some(region.clone()) })
                .chain(accounts)
                .collect();
        }
        let (clouds, failure) = match settings.live.is_empty() {
            true => self.aws(&places).await,
            false => {
                let (mut estates, errors) =
                    block_in_place(|| recorded::load(&settings.live, &places, &self.options.digester));
                problems.errors.extend(errors);
                let recorded = Vec::from_iter(estates.iter().map(|estate| estate.scope.to_string())).join(", ");
                estates.retain(|estate| settings.regions.is_empty() || settings.regions.contains(&estate.scope.region));
                if estates.is_empty() && !recorded.is_empty() {
                    problems
                        .errors
                        .push(Problem::new(format!("the recordings are of {recorded}, which --region leaves out")));
                }
                let clouds =
                    estates.into_iter().map(|estate| (estate.scope.clone(), Cloud::Recorded(Box::new(estate))));
                (clouds.collect(), "the recordings could not be read".to_owned())
            }
        };
        if !clouds.is_empty() {
            return clouds;
        }
        // Without knowing whose estate it is, the scopes of the last scan are the ones that have failed.
        let named = places.iter().filter(|place| place.region.is_some() && settings.live.is_empty());
        let scopes = if stored.is_empty() {
            named.map(|place| Place { account: None, ..place.clone() }.scope()).collect()
        } else {
            BTreeSet::from_iter(stored)
        };
        if scopes.is_empty() && settings.live.is_empty() {
            problems.errors.push(Problem::new(&failure));
        }
        scopes.into_iter().map(|scope| (scope, Cloud::Unreachable(failure.clone()))).collect()
    }

    /// Either the scopes, or why there are none.
    async fn aws(&self, places: &BTreeSet<Place>) -> (Vec<(Scope, Cloud)>, String) {
        let named = places.iter().find_map(|place| place.region.clone());
        let wants_default =
            self.settings.regions.is_empty() && (named.is_none() || places.iter().any(|place| place.region.is_none()));
        let config = aws::settings(self.settings.profile.as_deref(), named.as_deref().filter(|_| !wants_default)).await;
        let default = config.region().map(|region| Str::from(region.as_ref())).filter(|_| wants_default);
        let Some(first) = default.clone().or(named) else {
            return (Vec::new(), "no region is known; give --region, or set AWS_REGION".to_owned());
        };
        let account = match Account::identify(config, &first, self.meter.clone(), self.options.digester).await {
            Ok(account) => Arc::new(account),
            Err(problem) => return (Vec::new(), problem.message),
        };
        let ours = places.iter().filter(|place| place.account.as_ref().is_none_or(|id| *id == account.id));
        let mut regions: BTreeSet<Str> = ours.filter_map(|place| place.region.clone()).chain(default).collect();
        if regions.is_empty() {
            regions.insert(first);
        }
        (regions.iter().map(|region| (account.scope(region), Cloud::Aws(account.clone()))).collect(), String::new())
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
