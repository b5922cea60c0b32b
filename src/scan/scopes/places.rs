//! The accounts and regions that the declarations and the settings ask for.

use std::collections::BTreeSet;

use crate::formats::Loaded;
use crate::model::{Place, Provider, Scope};
use crate::scan::{ALL_REGIONS, Region, Settings};

/// A place with no region stands for the provider's default one. `stored` holds the scopes of the last scan.
pub fn wanted(settings: &Settings, loaded: &Loaded, stored: &[Scope]) -> BTreeSet<Place> {
    let mut places = declared(loaded, stored);
    let mut providers: BTreeSet<Provider> = places.iter().map(|place| place.provider).collect();
    providers.extend(settings.targets.iter().map(|target| target.provider));
    if providers.is_empty() {
        providers.insert(Provider::default());
    }

    // For recordings, `all` means whichever regions were recorded, as no region at all does.
    let is_all_recorded = !settings.live.is_empty() && settings.regions.iter().any(|region| region.name == ALL_REGIONS);
    if !settings.regions.is_empty() && !is_all_recorded {
        return in_regions(&settings.regions, &providers, &places);
    }
    if places.is_empty() || !settings.stacks.is_empty() {
        places.extend(providers.iter().map(|provider| Place::region(*provider, None)));
    }
    places
}

fn declared(loaded: &Loaded, stored: &[Scope]) -> BTreeSet<Place> {
    let mut places: BTreeSet<Place> = loaded.declarations.iter().map(|one| one.place.clone()).collect();
    places.extend(loaded.templates.iter().map(|template| template.place().clone()));
    if loaded.is_blind() {
        // What cannot be read now may still be declared where it was.
        places.extend(stored.iter().map(Scope::place));
    }
    places
}

/// The regions that the user named take the place of those that the declarations name.
fn in_regions(regions: &[Region], providers: &BTreeSet<Provider>, declared: &BTreeSet<Place>) -> BTreeSet<Place> {
    let mut places = BTreeSet::new();
    for region in regions {
        let providers = match region.provider {
            Some(provider) => &BTreeSet::from([provider]),
            None => providers,
        };
        for &provider in providers {
            let place = Place::region(provider, Some(region.name.clone()));
            // A declaration's account still tells whose recordings these are.
            for other in declared.iter().filter(|other| other.provider == provider) {
                places.insert(Place { account: other.account.clone(), ..place.clone() });
            }
            places.insert(place);
        }
    }
    places
}
