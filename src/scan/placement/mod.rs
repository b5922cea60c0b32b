//! Placement: which scope each declaration belongs to.
//!
//! Most declarations name their account and region, or there is only one to choose from. The rest are *sought*:
//!
//! 1. Each scope's scan looks for them by id, name or stack (`search`).
//! 2. The `census` gathers the results until every scope has reported.
//! 3. `decide` says where each one is, and which scopes must be scanned again to put that into effect.
//! 4. One that is nowhere, or in several scopes, gets an `unbound` finding (`findings`).

mod census;
mod decide;
mod findings;
mod scope_map;
mod search;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::Shard;
use crate::compare::Claim;
use crate::formats::Loaded;
use crate::model::{Checked, Declaration, EVERY_FIELD, NotCompared, Place, Problem, Scope, Status, Unverified};
pub use census::{Census, Concluded};
use scope_map::Location;
pub use scope_map::ScopeMap;
use search::SearchKey;
pub use search::{Assignment, Index, ResourceId, Search, SearchResult};

const SOUGHT: &str =
    "it names no one scanned scope, so it must be looked for in each; give its source an account and a region";
const UNSCANNED: &str = "its account or region is not scanned";

/// This shard's declarations, by where they belong.
#[derive(Default)]
pub struct Placement {
    pub map: ScopeMap,
    /// The declarations that can be in only one scope.
    claims: HashMap<Scope, Vec<Claim>>,
    /// The declarations that could be in several.
    pub search: Search,
    /// The declarations whose account or region is not scanned.
    unscanned: Vec<Arc<Declaration>>,
    /// Set if no declaration at all is in a scanned scope, which is more likely a mistake than an intention.
    pub mismatch: Option<Problem>,
}

impl Placement {
    pub fn new(loaded: &Loaded, map: ScopeMap, shard: Shard) -> Self {
        let mut placement = Self::default();
        let mut locations = BTreeMap::new();
        let mut in_this_shard = BTreeSet::new();
        for declaration in loaded.declarations.iter().chain(&loaded.undeployed) {
            let place = &declaration.place;
            if !locations.contains_key(place) {
                let location = map.locate(place);
                if concerns(shard, place, &location) {
                    in_this_shard.insert(place);
                }
                locations.insert(place, location);
            }
        }
        let is_ours = |declaration: &&Arc<Declaration>| in_this_shard.contains(&declaration.place);

        for declaration in loaded.declarations.iter().filter(is_ours) {
            match locations[&declaration.place] {
                Location::One(scope) => {
                    placement.claims.entry(scope.clone()).or_default().push(Claim::sure(declaration.clone()));
                }
                Location::OneOf(_) => placement.search.add(declaration, SearchKey::of(declaration)),
                Location::Unscanned => placement.unscanned.push(declaration.clone()),
            }
        }
        for declaration in loaded.undeployed.iter().filter(is_ours) {
            match locations[&declaration.place] {
                // The scope's scan makes the claims of a template, once it has read the template's stack.
                Location::One(_) => {}
                Location::OneOf(_) => placement.search.add(declaration, SearchKey::Stack),
                Location::Unscanned => placement.unscanned.push(declaration.clone()),
            }
        }
        placement.mismatch = mismatch(&locations, &map.scopes);
        placement.map = map;
        placement
    }

    pub fn claims(&self, scope: &Scope) -> &[Claim] {
        self.claims.get(scope).map_or(&[], Vec::as_slice)
    }

    /// A report's line for each declaration that no scope is sure to hold, until the census knows better.
    pub fn unplaced(&self) -> Vec<Checked> {
        let sought = self.search.all.iter().map(|sought| unknown(&sought.declaration, SOUGHT));
        sought.chain(self.unscanned_resources()).collect()
    }

    fn unscanned_resources(&self) -> impl Iterator<Item = Checked> {
        self.unscanned.iter().map(|declaration| unknown(declaration, UNSCANNED))
    }

    pub fn not_compared(&self) -> Vec<NotCompared> {
        NotCompared::summed(self.unscanned.iter().map(|declaration| {
            let reason = format!("it is in {}, which is not scanned", pattern(&declaration.place));
            passed_over(declaration, &reason)
        }))
    }
}

fn concerns(shard: Shard, place: &Place, location: &Location) -> bool {
    match location {
        Location::One(scope) => shard.has(scope),
        Location::OneOf(scopes) => scopes.iter().any(|scope| shard.has(scope)),
        Location::Unscanned => shard.has(&place.scope()),
    }
}

fn mismatch(locations: &BTreeMap<&Place, Location>, scanned: &[Scope]) -> Option<Problem> {
    let any_is_scanned = locations.values().any(|location| !matches!(location, Location::Unscanned));
    if any_is_scanned || locations.is_empty() || scanned.is_empty() {
        return None;
    }
    let list = |names: BTreeSet<String>| Vec::from_iter(names).join(", ");
    let declared = list(locations.keys().map(|place| pattern(place)).collect());
    let scanned = list(scanned.iter().map(Scope::to_string).collect());
    Some(Problem::new(format!(
        "nothing that is declared is in a scanned scope: the declarations are for {declared}, \
         but the scan is of {scanned}; check --profile and --region"
    )))
}

/// Such as `aws/*/eu-west-1`.
fn pattern(place: &Place) -> String {
    let account = place.account.as_deref().unwrap_or("*");
    let region = place.region.as_deref().unwrap_or("*");
    format!("{}/{account}/{region}", place.provider)
}

fn unknown(declaration: &Declaration, reason: &str) -> Checked {
    Checked {
        subject: declaration.subject(),
        status: Status::Unknown,
        stale: false,
        unverified: vec![Unverified { field: EVERY_FIELD.into(), reason: reason.into() }],
        note: None,
        launched_by: Vec::new(),
        declared_tags: declaration.fields.tag_texts().collect(),
    }
}

fn passed_over(declaration: &Declaration, reason: &str) -> NotCompared {
    NotCompared {
        source: declaration.at.source.clone(),
        what: declaration.type_name.to_string(),
        count: 1,
        can_be_rendered: false,
        reason: reason.into(),
    }
}
