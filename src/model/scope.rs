//! One provider, account and region: the unit that is scanned, stored and published.

use std::fmt;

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

impl Scope {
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
        Self::region(Provider::Aws, None)
    }
}

impl Place {
    pub fn region(provider: Provider, region: Option<Str>) -> Self {
        Self { provider, account: None, region }
    }

    pub fn of_arn(arn: &str) -> Self {
        let part = |at| arn.strip_prefix("arn:")?.split(':').nth(at).filter(|part| !part.is_empty()).map(Str::from);
        Self { provider: Provider::Aws, region: part(2), account: part(3) }
    }

    /// `us-east-1` from `us-east-1a`, and `us-west-2` from the Local Zone `us-west-2-lax-1a`.
    pub fn of_zone(zone: &str) -> Self {
        let end = zone.find(|c: char| c.is_ascii_digit());
        Self::region(Provider::Aws, end.map(|end| zone[..=end].into()))
    }

    /// Fills what this leaves open from `other`.
    pub fn or(self, other: &Self) -> Self {
        Self {
            provider: self.provider,
            account: self.account.or_else(|| other.account.clone()),
            region: self.region.or_else(|| other.region.clone()),
        }
    }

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

/// Whether only Alibaba names a region so: `cn-hangzhou`, or `cn-beijing-finance-1`.
pub fn is_alibaba_region(name: &str) -> bool {
    name.strip_prefix("cn-").is_some_and(|rest| {
        !rest.is_empty()
            && !rest.starts_with("north")
            && rest.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    })
}

/// AWS's have 12 digits, and Alibaba's 16.
pub fn is_account(id: &str) -> bool {
    [12, 16].contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_digit())
}
