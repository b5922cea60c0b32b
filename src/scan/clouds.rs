//! Finds the scopes to scan, and the way to each one's live state.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tokio::task::block_in_place;

use super::Scanner;
use super::homes::Homes;
use super::targets::{ALL_REGIONS, Found};
use crate::clouds::Account;
use crate::clouds::recorded::{self, Recording, Recordings};
use crate::formats::Loaded;
use crate::model::{Overview, Place, Problem, Problems, Provider, Scope, Str, UNKNOWN};

#[derive(Clone)]
pub enum Cloud {
    Live(Arc<dyn Account>),
    Recorded(Box<Recording>),
    /// For this reason.
    Unreachable(String),
}

/// A region as the user names it: `us-east-1`, `all`, or with its provider, `alibaba/us-east-1`.
#[derive(Clone)]
pub struct Region {
    pub provider: Option<Provider>,
    pub name: Str,
}

/// The scopes that there are.
pub struct Survey {
    /// This shard's.
    pub clouds: Vec<(Scope, Cloud)>,
    pub elsewhere: Vec<Scope>,
    pub homes: Homes,
    pub targets: BTreeMap<String, Vec<Str>>,
    /// No target and no recording failed, so there is no scope but these.
    pub has_every_scope: bool,
}

impl Scanner {
    pub(super) async fn survey(&self, loaded: &Loaded, problems: &mut Problems) -> Survey {
        let last = match &self.store {
            Some(store) => store.overview().await.unwrap_or_default(),
            None => Overview::default(),
        };
        let stored = [last.scopes, last.elsewhere].concat();
        let (places, mut homes, mut targets) = (self.places(loaded, &stored), Homes::default(), BTreeMap::new());
        let errors_before = problems.errors.len();
        let clouds = if self.settings.live.is_empty() {
            // By the settings alone, so that a target that fails moves no declaration.
            let mut seen = BTreeSet::new();
            let more =
                self.settings.targets.iter().filter(|target| !seen.insert(target.provider) || target.is_of_many());
            homes.of_many = more.map(|target| target.provider).collect();
            let mut found = self.discovery.find(&places, &last.targets, problems).await;
            (targets, homes.is_in_doubt) = (std::mem::take(&mut found.targets), found.is_in_doubt);
            self.with_failures(found, &places, &stored, problems)
        } else {
            let recorded = self.recorded(&places, &stored, problems);
            let accounts: BTreeSet<_> = recorded.keys().map(|scope| (scope.provider, &scope.account)).collect();
            let mut seen = BTreeSet::new();
            homes.of_many = accounts.iter().map(|(provider, _)| *provider).filter(|one| !seen.insert(*one)).collect();
            recorded
        };
        let has_every_scope = problems.errors.len() == errors_before
            && !clouds.values().any(|cloud| matches!(cloud, Cloud::Unreachable(_)))
            && !homes.is_in_doubt;
        homes.scopes = clouds.keys().cloned().collect();
        // Each shard fails on its own, so each reports a failure that has no whole scope.
        let (clouds, elsewhere): (Vec<_>, Vec<_>) = clouds.into_iter().partition(|(scope, cloud)| {
            self.settings.shard.has(scope) || (scope.is_vague() && matches!(cloud, Cloud::Unreachable(_)))
        });
        Survey {
            clouds,
            elsewhere: elsewhere.into_iter().map(|(scope, _)| scope).collect(),
            homes,
            targets,
            has_every_scope,
        }
    }

    /// Where something could not be found, the scopes of the last scan are the ones that have failed.
    fn with_failures(
        &self,
        found: Found,
        places: &BTreeSet<Place>,
        stored: &[Scope],
        problems: &mut Problems,
    ) -> BTreeMap<Scope, Cloud> {
        let mut clouds = BTreeMap::from_iter(found.scopes.into_iter().map(|(scope, one)| (scope, Cloud::Live(one))));
        for (place, why) in found.failures {
            let is_only_target = !self.discovery.has_targets(place.provider);
            let known = stored.iter().filter(|scope| !scope.is_vague() && place.admits(scope));
            let mut lost = Vec::from_iter(known.filter(|_| is_only_target || place.account.is_some()).cloned());
            if lost.is_empty() && is_only_target {
                let regions =
                    places.iter().filter(|one| one.provider == place.provider).filter_map(|one| one.region.clone());
                let regions = regions.filter(|region| region != ALL_REGIONS);
                lost.extend(regions.map(|region| Place { region: Some(region), ..place.clone() }.scope()));
            }
            lost.extend((lost.is_empty() && place.account.is_some()).then(|| place.scope()));
            lost.retain(|scope| !clouds.contains_key(scope));
            problems.errors.extend(lost.is_empty().then(|| Problem::new(&why)));
            clouds.extend(lost.into_iter().map(|scope| (scope, Cloud::Unreachable(why.clone()))));
        }
        if clouds.is_empty() && problems.errors.is_empty() {
            problems.errors.push(Problem::new("the targets exclude everything, so there is nothing to scan"));
        }
        clouds
    }

    /// What the declarations and options name. A place with no region stands for the provider's default one.
    fn places(&self, loaded: &Loaded, stored: &[Scope]) -> BTreeSet<Place> {
        let declared = loaded
            .declarations
            .iter()
            .map(|one| &one.place)
            .chain(loaded.templates.iter().map(|template| template.place()));
        let mut places: BTreeSet<Place> = declared.cloned().collect();
        if loaded.is_blind() {
            // What cannot be read now may still be declared where it was.
            places.extend(stored.iter().map(Scope::place));
        }
        // Recordings are of the regions that they are of.
        let is_all = |region: &Region| region.name == ALL_REGIONS && !self.settings.live.is_empty();
        let regions = if self.settings.regions.iter().any(is_all) { &[] } else { &self.settings.regions[..] };
        let mut providers: BTreeSet<Provider> = places.iter().map(|place| place.provider).collect();
        providers.extend(self.settings.targets.iter().map(|target| target.provider));
        if providers.is_empty() {
            providers.insert(Provider::Aws);
        }
        if regions.is_empty() {
            let wants_default = places.is_empty() || !self.settings.stacks.is_empty();
            places.extend(providers.iter().filter(|_| wants_default).map(|provider| Place::region(*provider, None)));
            return places;
        }
        let named = regions.iter().flat_map(|region| {
            let of = providers.iter().copied().filter(|_| region.provider.is_none()).chain(region.provider);
            of.map(|provider| Place::region(provider, Some(region.name.clone())))
        });
        let named: BTreeSet<Place> = named.collect();
        // A declaration's account still tells whose recordings these are.
        let with_account = |place: &Place| {
            Vec::from_iter(
                places
                    .iter()
                    .filter(|one| one.provider == place.provider && one.account.is_some())
                    .map(|one| place.clone().or(one)),
            )
        };
        named.iter().flat_map(with_account).chain(named.iter().cloned()).collect()
    }

    fn recorded(&self, places: &BTreeSet<Place>, stored: &[Scope], problems: &mut Problems) -> BTreeMap<Scope, Cloud> {
        let Recordings { scopes: mut recordings, unplaced } =
            block_in_place(|| recorded::load(&self.settings.live, places, &self.options.digester));
        // Recordings that no longer name their account are still of the one that was scanned.
        for scope in recordings.iter_mut().map(|one| &mut one.estate.scope).filter(|scope| scope.account == UNKNOWN) {
            let place = scope.place();
            if let [only] = Vec::from_iter(stored.iter().filter(|known| place.admits(known)))[..] {
                *scope = only.clone();
            }
        }
        let (regions, all) = (
            &self.settings.regions,
            Vec::from_iter(recordings.iter().map(|one| one.estate.scope.to_string())).join(", "),
        );
        let shown: BTreeSet<Scope> = recordings.iter().map(|one| one.estate.scope.clone()).collect();
        recordings.retain(|Recording { estate, .. }| {
            regions.is_empty()
                || regions.iter().any(|region| [ALL_REGIONS, &estate.scope.region].contains(&&*region.name))
        });
        if recordings.is_empty() && !all.is_empty() {
            problems.errors.push(Problem::new(format!("the recordings are of {all}, which --region leaves out")));
        }
        // What could not be read may be all that there was of a scope.
        let mut lost = BTreeSet::new();
        if recordings.is_empty() {
            lost.extend(stored.iter().cloned());
            if shown.is_empty() && stored.is_empty() {
                lost.extend(places.iter().map(|place| Place::region(place.provider, place.region.clone()).scope()));
            }
            problems.errors.extend(unplaced);
        } else if !unplaced.is_empty() {
            lost.extend(stored.iter().filter(|scope| !scope.is_vague() && !shown.contains(scope)).cloned());
        }
        let lost = lost.into_iter().map(|scope| (scope, Cloud::Unreachable("the recordings could not be read".into())));
        let read = recordings.into_iter().map(|one| (one.estate.scope.clone(), Cloud::Recorded(Box::new(one))));
        lost.chain(read).collect()
    }
}
