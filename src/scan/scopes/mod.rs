//! Finds the scopes to scan, and the way to each one's live state.

mod failed;
mod places;
mod recordings;
mod shard;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tokio::sync::Notify;
use tokio::task::block_in_place;

use super::placement::ScopeMap;
use super::targets::Discovery;
use super::{Settings, Target};
use crate::clouds::recorded::{self, Recording};
use crate::clouds::{Account, Meter};
use crate::formats::Loaded;
use crate::model::{Digester, Overview, Place, Problem, Problems, Provider, Scope, Str};
use crate::store::Store;
use failed::{Credentials, failed_scopes};
pub use shard::Shard;

/// The way to a scope's live state.
#[derive(Clone)]
pub enum LiveSource {
    Live(Arc<dyn Account>),
    Recorded(Box<Recording>),
    /// There is none, for this reason.
    Unreachable(String),
}

#[derive(Default)]
pub struct FoundScopes {
    /// The scopes of this shard.
    pub clouds: BTreeMap<Scope, LiveSource>,
    /// The scopes of other shards.
    pub elsewhere: Vec<Scope>,
    pub map: ScopeMap,
    /// The accounts of each target, by the target's name.
    pub targets: BTreeMap<String, Vec<Str>>,
}

pub struct ScopeFinder {
    settings: Arc<Settings>,
    digester: Digester,
    discovery: Discovery,
    /// Told when a target that the last plan went without has answered.
    late: Arc<Notify>,
}

impl ScopeFinder {
    pub fn new(settings: Arc<Settings>, meter: Arc<Meter>, digester: Digester) -> Self {
        let late = Arc::new(Notify::new());
        Self { discovery: Discovery::new(&settings, meter, digester, late.clone()), settings, digester, late }
    }

    pub async fn late_answer(&self) {
        self.late.notified().await;
    }

    pub async fn find(&self, loaded: &Loaded, store: Option<&Store>, problems: &mut Problems) -> FoundScopes {
        let last = match store {
            Some(store) => store.overview().await.unwrap_or_default(),
            None => Overview::default(),
        };
        let stored = [last.scopes, last.elsewhere].concat();
        let places = places::wanted(&self.settings, loaded, &stored);

        let errors_before = problems.errors.len();
        let mut found = if self.settings.live.is_empty() {
            self.find_live(&places, &stored, &last.targets, problems).await
        } else {
            self.find_recorded(&places, &stored, problems)
        };
        let any_failed = problems.errors.len() > errors_before || found.clouds.values().any(LiveSource::is_unreachable);
        found.map.has_every_scope = !any_failed && !found.map.may_lack_regions;
        found.map.scopes = found.clouds.keys().cloned().collect();
        found.keep_shard(self.settings.shard);
        found
    }

    async fn find_live(
        &self,
        places: &BTreeSet<Place>,
        stored: &[Scope],
        last_targets: &BTreeMap<String, Vec<Str>>,
        problems: &mut Problems,
    ) -> FoundScopes {
        let discovered = self.discovery.find(places, last_targets, problems).await;
        let mut clouds = BTreeMap::new();
        for (scope, account) in discovered.scopes {
            clouds.insert(scope, LiveSource::Live(account));
        }
        for (place, reason) in discovered.failures {
            let credentials =
                if self.discovery.has_targets(place.provider) { Credentials::OfTarget } else { Credentials::Usual };
            let mut failed = failed_scopes(&place, credentials, places, stored);
            failed.retain(|scope| !clouds.contains_key(scope));
            if failed.is_empty() {
                problems.errors.push(Problem::new(&reason));
            }
            for scope in failed {
                clouds.insert(scope, LiveSource::Unreachable(reason.clone()));
            }
        }
        if clouds.is_empty() && problems.errors.is_empty() {
            problems.errors.push(Problem::new("the targets exclude everything, so there is nothing to scan"));
        }
        let map = ScopeMap {
            multi_account: multi_account(&self.settings.targets),
            may_lack_regions: discovered.may_lack_regions,
            ..ScopeMap::default()
        };
        FoundScopes { clouds, map, targets: discovered.targets, elsewhere: Vec::new() }
    }

    fn find_recorded(&self, places: &BTreeSet<Place>, stored: &[Scope], problems: &mut Problems) -> FoundScopes {
        let loaded = block_in_place(|| recorded::load(&self.settings.live, places, &self.digester));
        let clouds = recordings::scopes(loaded, &self.settings.regions, places, stored, problems);
        let map = ScopeMap { multi_account: recordings::multi_account(clouds.keys()), ..ScopeMap::default() };
        FoundScopes { clouds, map, ..FoundScopes::default() }
    }
}

/// This goes by the settings alone, so that a target that fails moves no declaration.
fn multi_account(targets: &[Target]) -> BTreeSet<Provider> {
    let mut providers = BTreeSet::new();
    for target in targets {
        let target_count = targets.iter().filter(|other| other.provider == target.provider).count();
        if target_count > 1 || target.has_several_accounts() {
            providers.insert(target.provider);
        }
    }
    providers
}

impl FoundScopes {
    fn keep_shard(&mut self, shard: Shard) {
        for (scope, cloud) in std::mem::take(&mut self.clouds) {
            // Each shard fails on its own, so each reports a failure whose account or region is not known.
            if shard.has(&scope) || (scope.is_vague() && cloud.is_unreachable()) {
                self.clouds.insert(scope, cloud);
            } else {
                self.elsewhere.push(scope);
            }
        }
    }
}

impl LiveSource {
    fn is_unreachable(&self) -> bool {
        matches!(self, Self::Unreachable(_))
    }
}
