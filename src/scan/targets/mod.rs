//! Targets: which accounts to scan, with which credentials, and in which regions.

mod discovery;

use std::collections::BTreeSet;

pub use crate::clouds::Accounts;
use crate::clouds::WantedRegions;
use crate::model::{Place, Provider, Str, some_of};
pub use discovery::Discovery;

/// In place of a region's name: each one that the account has enabled.
pub const ALL_REGIONS: &str = "all";

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Target {
    pub provider: Provider,
    pub profile: Option<String>,
    pub accounts: Accounts,
    /// Empty for those of the other settings, or of the declarations.
    pub regions: Vec<Str>,
    /// Accounts and regions.
    pub exclude: Vec<Str>,
}

impl Target {
    /// The account of a cloud's usual credentials.
    pub fn own(provider: Provider) -> Self {
        Self { provider, profile: None, accounts: Accounts::Own, regions: Vec::new(), exclude: Vec::new() }
    }

    /// An organization counts as several, whatever it holds today.
    pub fn has_several_accounts(&self) -> bool {
        match &self.accounts {
            Accounts::Own => false,
            Accounts::Listed(_, accounts) => accounts.len() > 1,
            Accounts::Organization(_) => true,
        }
    }

    fn is_organization(&self) -> bool {
        matches!(self.accounts, Accounts::Organization(_))
    }

    /// What its accounts are stored under. If this text changes, an upgrade forgets them.
    fn stored_key(&self) -> String {
        let mut credentials = match &self.profile {
            Some(name) => format!("the profile {name}"),
            None => "the usual credentials".to_owned(),
        };
        if self.provider != Provider::default() {
            credentials = format!("{credentials} of {}", self.provider.cloud().title());
        }
        match &self.accounts {
            Accounts::Own => credentials,
            Accounts::Listed(role, ids) => format!("the role {} in {}, from {credentials}", role.name, some_of(ids, 1)),
            Accounts::Organization(_) => format!("the organization of {credentials}"),
        }
    }

    /// What messages call it. The stored key happens to read well; to reword the messages, change only this.
    fn name(&self) -> String {
        self.stored_key()
    }

    /// The regions that are wanted of one account, or with `None` of any. A `None` among them is the default region.
    fn regions_of<'a>(&'a self, places: &'a BTreeSet<Place>, account: Option<&Str>) -> BTreeSet<Option<&'a Str>> {
        if !self.regions.is_empty() {
            return self.regions.iter().map(Some).collect();
        }
        let mut regions = BTreeSet::new();
        for place in places {
            let is_of_another_account = place.account.as_ref().zip(account).is_some_and(|(its, ours)| its != ours);
            if place.provider == self.provider && !is_of_another_account {
                regions.insert(place.region.as_ref());
            }
        }
        regions
    }

    fn wanted_regions(&self, places: &BTreeSet<Place>) -> WantedRegions {
        let regions = self.regions_of(places, None);
        let mut named: Vec<Str> = regions.iter().flatten().copied().cloned().collect();
        let wants_all = named.iter().any(|region| region == ALL_REGIONS);
        named.retain(|region| region != ALL_REGIONS && !self.exclude.contains(region));
        WantedRegions {
            named,
            wants_default: regions.contains(&None),
            wants_all,
            is_single: regions.len() <= 1 && !wants_all,
            excluded: self.exclude.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clouds::Role;

    #[test]
    fn stored_keys_are_those_that_earlier_versions_wrote() {
        let role = Role { name: "audit".into(), external_id: None };
        let listed = Accounts::Listed(role.clone(), vec!["111122223333".into(), "444455556666".into()]);
        let cases = [
            ("aws", None, Accounts::Own, "the usual credentials"),
            ("alibaba", Some("prod"), Accounts::Own, "the profile prod of Alibaba Cloud"),
            ("aws", Some("prod"), listed, "the role audit in 111122223333 and 1 more, from the profile prod"),
            ("aws", None, Accounts::Organization(role), "the organization of the usual credentials"),
        ];
        for (provider, profile, accounts, key) in cases {
            let own = Target::own(provider.parse().unwrap());
            assert_eq!(Target { profile: profile.map(String::from), accounts, ..own }.stored_key(), key);
        }
    }
}
