//! What a cloud is told of a target, and the accounts that it finds for it.

use std::sync::Arc;

use super::{Account, CloudSettings, Meter};
use crate::model::{Digester, Str};

/// The accounts of a target.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Accounts {
    /// The one that the credentials are of.
    Own,
    Listed(Role, Vec<Str>),
    Organization(Role),
}

/// A role to assume in each account.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Role {
    /// With its path, if it has one.
    pub name: String,
    pub external_id: Option<String>,
}

/// All that a cloud needs to reach one target.
pub struct Access {
    /// The target's own profile, which comes before any in `settings`.
    pub profile: Option<String>,
    pub accounts: Accounts,
    /// The target's accounts at the last scan.
    pub last_accounts: Vec<Str>,
    pub regions: WantedRegions,
    /// No other cloud is scanned.
    pub is_only_cloud: bool,
    pub settings: CloudSettings,
    pub meter: Arc<Meter>,
    pub digester: Digester,
}

/// The regions that are wanted of a target.
pub struct WantedRegions {
    /// Those that are wanted by name and not excluded.
    pub named: Vec<Str>,
    /// Some declaration names no region.
    pub wants_default: bool,
    /// Each one that an account has enabled is wanted.
    pub wants_all: bool,
    /// No more than one is wanted.
    pub is_single: bool,
    pub excluded: Vec<Str>,
}

/// The accounts that a target's credentials reach.
#[derive(Clone)]
pub struct Reached {
    pub accounts: Vec<Arc<dyn Account>>,
    /// The region for declarations that name none.
    pub default_region: Str,
    /// The region in which to ask about a whole account.
    pub entry_region: Str,
    /// Why there may be more accounts than these.
    pub error: Option<String>,
}

impl WantedRegions {
    /// A named region that can serve as the default one, since nothing asks for the configured default.
    pub fn given(&self) -> Option<Str> {
        if self.wants_default { None } else { self.named.first().cloned() }
    }

    /// The region for declarations that name none. `configured` is that of the environment or the profile, `usual` is
    /// one that every account has, and `variable` is the environment variable that sets a region.
    pub fn default_region(&self, configured: Option<Str>, usual: &str, variable: &str) -> Result<Str, String> {
        let mut candidates = Vec::from_iter(self.given().or(configured));
        candidates.extend(self.named.first().cloned());
        if self.wants_all {
            candidates.push(usual.into());
        }
        let chosen = candidates.into_iter().find(|region| !self.excluded.contains(region));
        let qualifier = if self.excluded.is_empty() { "" } else { " that is not excluded" };
        chosen.ok_or_else(|| format!("no region is known{qualifier}; give --region, or set {variable}"))
    }
}

impl Reached {
    pub fn ids(&self) -> Vec<Str> {
        self.accounts.iter().map(|account| account.scope(&self.default_region).account).collect()
    }
}
