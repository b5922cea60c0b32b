//! The scopes of a scan of recordings.

use std::collections::{BTreeMap, BTreeSet};

use super::LiveSource;
use crate::clouds::recorded::Recordings;
use crate::model::{Place, Problem, Problems, Provider, Scope, UNKNOWN};
use crate::scan::{ALL_REGIONS, Region};

/// `wanted` holds the places that this scan is for, and `stored` the scopes of the last scan.
pub fn scopes(
    loaded: Recordings,
    regions: &[Region],
    wanted: &BTreeSet<Place>,
    stored: &[Scope],
    problems: &mut Problems,
) -> BTreeMap<Scope, LiveSource> {
    let Recordings { scopes: mut recordings, unplaced: unreadable } = loaded;
    for recording in &mut recordings {
        recall_account(&mut recording.estate.scope, stored);
    }
    let recorded = Vec::from_iter(recordings.iter().map(|recording| recording.estate.scope.clone()));
    recordings.retain(|recording| is_selected(&recording.estate.scope, regions));

    let mut failed = Vec::new();
    if recordings.is_empty() {
        failed = stored.to_vec();
        if !recorded.is_empty() {
            let names = Vec::from_iter(recorded.iter().map(Scope::to_string)).join(", ");
            problems.errors.push(Problem::new(format!("the recordings are of {names}, which --region leaves out")));
        } else if stored.is_empty() {
            failed.extend(wanted.iter().map(|place| Place::region(place.provider, place.region.clone()).scope()));
        }
        problems.errors.extend(unreadable);
    } else if !unreadable.is_empty() {
        // What could not be read may be all that there was of a scope.
        failed.extend(stored.iter().filter(|scope| !scope.is_vague() && !recorded.contains(scope)).cloned());
    }

    let mut clouds = BTreeMap::new();
    for scope in failed {
        clouds.insert(scope, LiveSource::Unreachable("the recordings could not be read".into()));
    }
    for recording in recordings {
        clouds.insert(recording.estate.scope.clone(), LiveSource::Recorded(Box::new(recording)));
    }
    clouds
}

/// Recordings that no longer name their account are still of the one that was scanned.
fn recall_account(scope: &mut Scope, stored: &[Scope]) {
    if scope.account != UNKNOWN {
        return;
    }
    let place = scope.place();
    if let [only] = Vec::from_iter(stored.iter().filter(|known| place.admits(known)))[..] {
        *scope = only.clone();
    }
}

fn is_selected(scope: &Scope, regions: &[Region]) -> bool {
    regions.is_empty() || regions.iter().any(|region| region.name == ALL_REGIONS || region.name == scope.region)
}

/// The providers of which the scopes have more than one account.
pub fn multi_account<'a>(scopes: impl Iterator<Item = &'a Scope>) -> BTreeSet<Provider> {
    let mut accounts: BTreeMap<Provider, BTreeSet<&str>> = BTreeMap::new();
    for scope in scopes {
        accounts.entry(scope.provider).or_default().insert(&scope.account);
    }
    accounts.retain(|_, accounts| accounts.len() > 1);
    accounts.into_keys().collect()
}
