//! Which scope each declaration belongs to.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use crate::drift::Claim;
use crate::model::table::template;
use crate::model::{Declaration, Estate, Place, Provider, ResourceKind, Scope, Str};

/// Every scope, those of other shards too.
#[derive(Default)]
pub struct Homes {
    pub scopes: Vec<Scope>,
    /// The providers of which more than one account is scanned, or meant to be.
    pub of_many: BTreeSet<Provider>,
    /// An account may have other regions than those that were found for it.
    pub is_in_doubt: bool,
}

pub enum Home<'a> {
    Sure(&'a Scope),
    /// One of these, or an account that is not scanned. Only an exact id or a stack can tell.
    Among(Vec<&'a Scope>),
    Unscanned,
}

impl Homes {
    pub fn of(&self, place: &Place) -> Home<'_> {
        let scopes: Vec<&Scope> = self.scopes.iter().filter(|scope| place.admits(scope)).collect();

        let is_vague = (place.account.is_none() && self.of_many.contains(&place.provider))
            || (place.region.is_none() && self.is_in_doubt);
        match scopes[..] {
            [] => Home::Unscanned,
            [only] if !is_vague => Home::Sure(only),
            _ => Home::Among(scopes),
        }
    }
}

/// The declarations that have an id and no sure home, by that id.
#[derive(Default)]
pub struct Roaming(HashMap<Str, Vec<Arc<Declaration>>>);

impl Roaming {
    pub fn add(&mut self, declaration: &Arc<Declaration>) {
        if let Some(id) = declaration.identity.id() {
            self.0.entry(id.clone()).or_default().push(declaration.clone());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those whose resource is in this estate, or was. From then on the scope is their own, so that their findings
    /// outlast a failed listing, and they go missing here and nowhere else.
    pub fn claims(&self, estate: &Estate, stored: &[Claim], once_here: &[(ResourceKind, Str)]) -> Vec<Claim> {
        if self.is_empty() {
            return Vec::new();
        }
        let listed = ResourceKind::ALL.iter().flat_map(|kind| estate.all(*kind).keys().map(|id| (*kind, id)));
        let found = stored
            .iter()
            .filter(|claim| claim.found)
            .filter_map(|claim| Some((claim.declaration.kind, claim.declaration.identity.id()?)));
        let is_lost =
            |(kind, id): &(ResourceKind, &Str)| estate.get(*kind, id).is_some_and(|live| live.is_true(template::LOST));
        let mut seen = HashSet::new();
        let ids = listed
            .filter(|one| !is_lost(one))
            .chain(found)
            .chain(once_here.iter().map(|(kind, id)| (*kind, id)))
            .filter(|one| seen.insert(*one));
        let declarations =
            ids.flat_map(|(kind, id)| self.0.get(id).into_iter().flatten().filter(move |one| one.kind == kind));
        let declarations = declarations.filter(|declaration| declaration.place.admits(&estate.scope));
        declarations.map(|declaration| Claim { declaration: declaration.clone(), sure: false, found: true }).collect()
    }
}
