//! One provider, account and region: the unit that is scanned, stored and published.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Provider, Str};

/// Stands for an account or region that nothing names.
pub const UNKNOWN: &str = "unknown";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Scope {
    pub provider: Provider,
    pub account: Str,
    pub region: Str,
}

/// As much of a scope as a declaration or a recording gives away.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub provider: Provider,
    pub account: Option<Str>,
    pub region: Option<Str>,
}

impl fmt::Display for Scope {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}/{}", self.provider, self.account, self.region)
    }
}

impl FromStr for Scope {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let [provider, account, region] = text.split('/').collect::<Vec<_>>()[..] else {
            return Err(format!("{text:?} is not a scope; give provider/account/region"));
        };
        Ok(Self { provider: provider.parse()?, account: account.into(), region: region.into() })
    }
}

impl Scope {
    /// Whether its account or its region is not known.
    pub fn is_vague(&self) -> bool {
        self.account == UNKNOWN || self.region == UNKNOWN
    }

    /// As much of it as is known.
    pub fn place(&self) -> Place {
        let known = |part: &Str| Some(part.clone()).filter(|part| part != UNKNOWN);
        Place { provider: self.provider, account: known(&self.account), region: known(&self.region) }
    }
}

impl Default for Place {
    fn default() -> Self {
        Self::region(Provider::default(), None)
    }
}

impl Place {
    pub fn region(provider: Provider, region: Option<Str>) -> Self {
        Self { provider, account: None, region }
    }

    /// Fills what this leaves open from `other`.
    pub fn or(self, other: &Self) -> Self {
        Self {
            provider: self.provider,
            account: self.account.or_else(|| other.account.clone()),
            region: self.region.or_else(|| other.region.clone()),
        }
    }

    /// Whether nothing that is known of either says that they differ.
    pub fn admits(&self, scope: &Scope) -> bool {
        let fits = |part: &Option<Str>, known: &Str| known == UNKNOWN || part.as_ref().is_none_or(|part| part == known);
        self.provider == scope.provider && fits(&self.account, &scope.account) && fits(&self.region, &scope.region)
    }

    pub fn scope(&self) -> Scope {
        let part = |part: &Option<Str>| part.clone().unwrap_or(UNKNOWN.into());
        Scope { provider: self.provider, account: part(&self.account), region: part(&self.region) }
    }
}

/// Whether this has the form of a region's name. A zone's, such as `us-east-1a`, does not.
pub fn is_region(name: &str) -> bool {
    name.rsplit_once('-').is_some_and(|(area, number)| {
        area.contains('-')
            && area.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
            && number.parse::<u8>().is_ok()
    })
}

/// Whether this has the form of an account's id in some cloud.
pub fn is_account(id: &str) -> bool {
    let has_its_length = |provider: &Provider| provider.cloud().account_id_digits() == id.len();
    Provider::ALL.iter().any(has_its_length) && id.bytes().all(|byte| byte.is_ascii_digit())
}
