//! `[[target]]` tables.

use serde::Deserialize;

use super::config::{Account, Parsed};
use crate::clouds::aws::Role;
use crate::model::{Place, Provider, Str, is_account};
use crate::scan::{Accounts, Region, Target};

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(try_from = "Table")]
#[schemars(!try_from, with = "Table", inline)]
pub struct TargetTable(pub Target);

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Target")]
struct Table {
    provider: Option<Provider>,
    profile: Option<String>,
    /// An ARN, or with `accounts` or `organization` a name.
    role: Option<String>,
    external_id: Option<String>,
    accounts: Vec<Account>,
    organization: bool,
    regions: Vec<Parsed<Region>>,
    /// Accounts and regions to leave out.
    exclude: Vec<Excluded>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "give an account's id or a region's name")]
enum Excluded {
    Account(Account),
    Region(Parsed<Region>),
}

impl TryFrom<Table> for TargetTable {
    type Error = String;

    fn try_from(table: Table) -> Result<Self, String> {
        let Table { provider, profile, role, external_id, accounts, organization, regions, exclude } = table;
        let provider = provider.or(regions.iter().find_map(|region| region.0.provider)).unwrap_or(Provider::Aws);
        if let Some(Parsed(other)) = regions.iter().find(|region| region.0.provider.is_some_and(|its| its != provider))
        {
            return Err(format!(
                "{} is not a region of {provider}; give each provider a target of its own",
                other.name
            ));
        }
        let ids: Vec<Str> = accounts.into_iter().map(|account| account.0).collect();
        let accounts = match role.as_deref().map(str::trim) {
            None if organization || !ids.is_empty() || external_id.is_some() => {
                return Err("give the `role` to assume, such as role = \"fleetdrift\"".into());
            }
            None => Accounts::Own,
            Some(_) if provider == Provider::Alibaba => {
                return Err("on Alibaba Cloud, name a `profile` that assumes the role".into());
            }
            Some(role) => assuming(role, external_id, ids, organization)?,
        };
        let regions = regions.into_iter().map(|region| region.0.name).collect();
        let exclude = exclude.into_iter().map(|one| match one {
            Excluded::Account(account) => account.0,
            Excluded::Region(region) => region.0.name,
        });
        Ok(Self(Target { provider, profile, accounts, regions, exclude: exclude.collect() }))
    }
}

fn assuming(
    role: &str,
    external_id: Option<String>,
    mut ids: Vec<Str>,
    organization: bool,
) -> Result<Accounts, String> {
    let (account, name) = (Place::of_arn(role).account, role.split_once(":role/").map_or(role, |(_, name)| name));
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "+=,.@_-/".contains(c));
    if !is_name || (name != role && !account.as_deref().is_some_and(is_account)) {
        return Err(format!(
            "{role:?} is neither a role's name nor its ARN, such as arn:aws:iam::111122223333:role/fleetdrift"
        ));
    }
    let role = Role { name: name.into(), external_id };
    match (account, organization, ids.is_empty()) {
        (Some(account), false, true) => Ok(Accounts::Listed(role, vec![account])),
        (None, true, true) => Ok(Accounts::Organization(role)),
        (None, false, false) => {
            ids.sort();
            ids.dedup();
            Ok(Accounts::Listed(role, ids))
        }
        _ => {
            Err("say whose role it is in exactly one way: by its ARN, by `accounts`, or by organization = true".into())
        }
    }
}
