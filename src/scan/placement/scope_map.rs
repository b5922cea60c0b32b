//! Which scopes there are, and which of them a declaration can be in.

use std::collections::BTreeSet;

use crate::model::{Place, Provider, Scope};

#[derive(Default)]
pub struct ScopeMap {
    /// Every scope that was found, in this shard or another.
    pub scopes: Vec<Scope>,
    /// The providers of which more than one account is scanned, or meant to be.
    pub multi_account: BTreeSet<Provider>,
    /// An account may have other regions than those that were found for it.
    pub may_lack_regions: bool,
    /// No target and no recording failed, so there is no scope but these.
    pub has_every_scope: bool,
}

pub enum Location<'a> {
    One(&'a Scope),
    /// One of these, or an account that is not scanned. Only what the scopes hold can tell.
    OneOf(Vec<&'a Scope>),
    Unscanned,
}

impl ScopeMap {
    pub fn locate(&self, place: &Place) -> Location<'_> {
        let scopes: Vec<&Scope> = self.scopes.iter().filter(|scope| place.admits(scope)).collect();
        let account_is_open = place.account.is_none() && self.multi_account.contains(&place.provider);
        let region_is_open = place.region.is_none() && self.may_lack_regions;
        match scopes[..] {
            [] => Location::Unscanned,
            [only] if !account_is_open && !region_is_open => Location::One(only),
            _ => Location::OneOf(scopes),
        }
    }

    /// Whether what is declared for `place` can only be in `scope`.
    pub fn is_only_scope(&self, place: &Place, scope: &Scope) -> bool {
        matches!(self.locate(place), Location::One(only) if only == scope)
    }
}
