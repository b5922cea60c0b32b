//! Finds the scopes to scan, and the way to each one's live state.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::future::join_all;
use tokio::task::block_in_place;

use super::Scanner;
use crate::declared::Loaded;
use crate::live::{Account, alibaba, aws, recorded};
use crate::model::{Estate, Place, Problem, Problems, Provider, Scope, Str, UNKNOWN};

pub enum Cloud {
    Live(Arc<dyn Account>),
    Recorded(Box<Estate>),
    /// For this reason.
    Unreachable(String),
}

/// A region as the user names it: `us-east-1`, or with its provider, `alibaba/us-east-1`.
#[derive(Clone)]
pub struct Region {
    pub provider: Option<Provider>,
    pub name: Str,
}

impl Scanner {
    pub(super) async fn clouds(&self, loaded: &Loaded, problems: &mut Problems) -> Vec<(Scope, Cloud)> {
        let stored = match &self.store {
            Some(store) => store.scopes().await.unwrap_or_default(),
            None => Vec::new(),
        };
        let places = self.places(loaded, &stored);
        if !self.settings.live.is_empty() {
            let recorded = self.recorded(&places, &stored, problems);
            let unreadable = |scope| (scope, Cloud::Unreachable("the recordings could not be read".into()));
            return if recorded.is_empty() { stored.into_iter().map(unreadable).collect() } else { recorded };
        }
        let providers: BTreeSet<Provider> = places.iter().map(|place| place.provider).collect();
        let of = |provider| Vec::from_iter(places.iter().filter(move |place| place.provider == provider));
        let found =
            join_all(providers.iter().map(|provider| self.live(*provider, of(*provider), providers.len() == 1))).await;
        let mut clouds = Vec::new();
        for (provider, found) in providers.into_iter().zip(found) {
            let why = match found {
                Ok(more) => {
                    clouds.extend(more);
                    continue;
                }
                Err(why) => why,
            };
            // Without knowing whose estate it is, the scopes of the last scan are the ones that have failed.
            let mut scopes: BTreeSet<Scope> =
                stored.iter().filter(|scope| scope.provider == provider).cloned().collect();
            if scopes.is_empty() {
                scopes.extend(
                    of(provider)
                        .into_iter()
                        .filter(|place| place.region.is_some())
                        .map(|place| Place { account: None, ..place.clone() }.scope()),
                );
            }
            problems.errors.extend(scopes.is_empty().then(|| Problem::new(&why)));
            clouds.extend(scopes.into_iter().map(|scope| (scope, Cloud::Unreachable(why.clone()))));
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
            places.extend(stored.iter().map(|scope| Place::region(scope.provider, Some(scope.region.clone()))));
        }
        let regions = &self.settings.regions;
        let mut providers: BTreeSet<Provider> = places.iter().map(|place| place.provider).collect();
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

    fn recorded(&self, places: &BTreeSet<Place>, stored: &[Scope], problems: &mut Problems) -> Vec<(Scope, Cloud)> {
        let (mut estates, errors) =
            block_in_place(|| recorded::load(&self.settings.live, places, &self.options.digester));
        problems.errors.extend(errors);
        // Recordings that no longer name their account are still of the one that was scanned.
        for scope in estates.iter_mut().map(|estate| &mut estate.scope).filter(|scope| scope.account == UNKNOWN) {
            let place = Place::region(scope.provider, Some(scope.region.clone()).filter(|region| region != UNKNOWN));
            if let [only] = Vec::from_iter(stored.iter().filter(|known| place.admits(known)))[..] {
                *scope = only.clone();
            }
        }
        let (regions, all) =
            (&self.settings.regions, Vec::from_iter(estates.iter().map(|estate| estate.scope.to_string())).join(", "));
        estates.retain(|estate| regions.is_empty() || regions.iter().any(|region| region.name == estate.scope.region));
        if estates.is_empty() && !all.is_empty() {
            problems.errors.push(Problem::new(format!("the recordings are of {all}, which --region leaves out")));
        }
        estates.into_iter().map(|estate| (estate.scope.clone(), Cloud::Recorded(Box::new(estate)))).collect()
    }

    /// Either a provider's scopes, or why there are none. `alone` says that no other provider is scanned.
    async fn live(&self, provider: Provider, places: Vec<&Place>, alone: bool) -> Result<Vec<(Scope, Cloud)>, String> {
        let (settings, meter, digester) = (&self.settings, self.meter.clone(), self.options.digester);
        let (named, wants_default) =
            (places.iter().find_map(|place| place.region.clone()), places.iter().any(|place| place.region.is_none()));
        let first = |default: &Option<Str>, variable| {
            default.clone().or(named.clone()).ok_or(format!("no region is known; give --region, or set {variable}"))
        };
        let (account, first): (Arc<dyn Account>, Str) = match provider {
            Provider::Aws => {
                let config =
                    aws::settings(settings.profile.as_deref(), named.as_deref().filter(|_| !wants_default)).await;
                let first = first(&config.region().map(|region| region.as_ref().into()), "AWS_REGION")?;
                (
                    Arc::new(
                        aws::Account::identify(config, &first, meter, digester)
                            .await
                            .map_err(|failure| failure.message)?,
                    ),
                    first,
                )
            }
            Provider::Alibaba => {
                let (credentials, default) = alibaba::credentials::find(
                    settings.alibaba_profile.as_deref().or(settings.profile.as_deref().filter(|_| alone)),
                )?;
                let first = first(&default.filter(|_| wants_default), "ALIBABA_CLOUD_REGION_ID")?;
                let account = alibaba::Account::identify(
                    credentials,
                    settings.alibaba_endpoints.clone(),
                    &first,
                    meter,
                    digester,
                )
                .await;
                (Arc::new(account.map_err(|failure| failure.message)?), first)
            }
        };
        let id = account.scope(&first).account;
        let ours = places.iter().filter(|place| place.account.as_ref().is_none_or(|account| *account == id));
        let mut regions: BTreeSet<Str> = ours.map(|place| place.region.clone().unwrap_or(first.clone())).collect();
        if regions.is_empty() {
            regions.insert(first);
        }
        Ok(regions.iter().map(|region| (account.scope(region), Cloud::Live(account.clone()))).collect())
    }
}
