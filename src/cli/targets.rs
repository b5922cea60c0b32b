//! `[[target]]` tables.

use serde::Deserialize;

use super::values::{AccountId, Parsed};
use crate::clouds::Role;
use crate::model::{Place, Provider, Str, is_account};
use crate::scan::{Accounts, Region, Target};

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(try_from = "TargetTable")]
#[schemars(!try_from, with = "TargetTable", inline)]
pub struct ParsedTarget(pub Target);

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Target")]
struct TargetTable {
    provider: Option<Provider>,
    profile: Option<String>,
    /// The role to assume: its ARN, or its name together with `accounts` or `organization`.
    role: Option<String>,
    external_id: Option<String>,
    accounts: Vec<AccountId>,
    organization: bool,
    regions: Vec<Parsed<Region>>,
    /// Accounts and regions to leave out.
    exclude: Vec<Excluded>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "give an account's id or a region's name")]
enum Excluded {
    Account(AccountId),
    Region(Parsed<Region>),
}

impl TryFrom<TargetTable> for ParsedTarget {
    type Error = String;

    fn try_from(table: TargetTable) -> Result<Self, String> {
        let provider = table.provider()?;
        let accounts = table.accounts(provider)?;
        Ok(Self(Target {
            provider,
            profile: table.profile,
            accounts,
            regions: table.regions.into_iter().map(|Parsed(region)| region.name).collect(),
            exclude: table.exclude.into_iter().map(Excluded::into_name).collect(),
        }))
    }
}

impl Excluded {
    fn into_name(self) -> Str {
        match self {
            Self::Account(account) => account.id,
            Self::Region(Parsed(region)) => region.name,
        }
    }
}

impl TargetTable {
    /// The provider that the table names, or else the one that its regions are of.
    fn provider(&self) -> Result<Provider, String> {
        let of_regions = self.regions.iter().find_map(|Parsed(region)| region.provider);
        let provider = self.provider.or(of_regions).unwrap_or_default();
        for Parsed(region) in &self.regions {
            if region.provider.is_some_and(|its_own| its_own != provider) {
                let name = &region.name;
                return Err(format!("{name} is not a region of {provider}; give each provider a target of its own"));
            }
        }
        Ok(provider)
    }

    fn accounts(&self, provider: Provider) -> Result<Accounts, String> {
        let Some(role) = &self.role else {
            if self.organization || !self.accounts.is_empty() || self.external_id.is_some() {
                return Err("give the `role` to assume, such as role = \"fleetdrift\"".into());
            }
            return Ok(Accounts::Own);
        };
        if !provider.cloud().assumes_roles() {
            return Err(format!("on {}, name a `profile` that assumes the role", provider.cloud().title()));
        }
        let (name, account_in_arn) = role_name_and_account(role.trim())?;
        let role = Role { name: name.into(), external_id: self.external_id.clone() };
        let mut ids: Vec<Str> = self.accounts.iter().map(|account| account.id.clone()).collect();
        ids.sort();
        ids.dedup();

        let ways_given = [account_in_arn.is_some(), !ids.is_empty(), self.organization];
        if ways_given.into_iter().filter(|is_given| *is_given).count() != 1 {
            let ways = "write `role` as an ARN, list `accounts`, or set organization = true";
            return Err(format!("say which accounts have the role in exactly one way: {ways}"));
        }
        if self.organization {
            return Ok(Accounts::Organization(role));
        }
        ids.extend(account_in_arn);
        Ok(Accounts::Listed(role, ids))
    }
}

/// `role` is a name, or an ARN, which has an account too.
fn role_name_and_account(role: &str) -> Result<(&str, Option<Str>), String> {
    let account = Place::of_arn(role).account;
    let name = role.split_once(":role/").map_or(role, |(_, name)| name);
    let is_arn = name != role;
    let is_allowed = |character: char| character.is_ascii_alphanumeric() || "+=,.@_-/".contains(character);
    let is_valid_name = !name.is_empty() && name.chars().all(is_allowed);
    let lacks_account = is_arn && !account.as_deref().is_some_and(is_account);
    if !is_valid_name || lacks_account {
        let example = "arn:aws:iam::111122223333:role/fleetdrift";
        return Err(format!("{role:?} is neither a role's name nor its ARN, such as {example}"));
    }
    Ok((name, account))
}
