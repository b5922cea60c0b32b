//! Which scope each declaration belongs to.

use std::collections::BTreeSet;

use crate::model::{Place, Provider, Scope};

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
    /// One of these, or an account that is not scanned. Only what the scopes hold can tell.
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
