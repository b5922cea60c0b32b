//! Loads a target's credentials, and finds its accounts.

use std::sync::Arc;

use super::entry::entry_region;
use super::settings::configured_region;
use super::{AwsAccount, Profile, settings};
use crate::clouds::{Access, Account, Accounts, Failure, Reached};
use crate::model::Str;

pub async fn reach(access: Access) -> Result<Reached, String> {
    let wanted = &access.regions;
    let profile = match &access.profile {
        Some(own) => Some(Profile::Only(own.clone())),
        None => access.settings.profile.clone().map(Profile::First),
    };
    let mut known_entry = None;
    if wanted.given().is_some() {
        let configured = configured_region(profile.as_ref()).await;
        known_entry = entry_region(&wanted.named, configured.as_deref(), &wanted.excluded);
    }
    let config = settings(profile, known_entry.as_deref()).await;
    let configured = config.region().map(|region| region.as_ref().into());
    let default_region = wanted.default_region(configured, "us-east-1", "AWS_REGION")?;
    let entry_region = choose_entry(&access, known_entry, &default_region);

    let own = AwsAccount::new(config, access.meter.clone(), access.digester);
    let found = find_accounts(own, &access, &entry_region).await.map_err(|failure| failure.message)?;
    let accounts = found.accounts.into_iter().map(|account| Arc::new(account) as Arc<dyn Account>).collect();
    Ok(Reached { accounts, default_region, entry_region, error: found.error })
}

fn choose_entry(access: &Access, known_entry: Option<Str>, default_region: &Str) -> Str {
    let wanted = &access.regions;
    // If its one region refuses the account, there is nothing to scan anyway; and it may be the only one in reach.
    if access.accounts == Accounts::Own && wanted.is_single {
        return default_region.clone();
    }
    let mut scanned = wanted.named.clone();
    scanned.push(default_region.clone());
    let entry = known_entry.or_else(|| entry_region(&scanned, Some(default_region), &wanted.excluded));
    entry.unwrap_or_else(|| default_region.clone())
}

struct FoundAccounts {
    accounts: Vec<AwsAccount>,
    /// Why there may be more.
    error: Option<String>,
}

async fn find_accounts(own: AwsAccount, access: &Access, region: &Str) -> Result<FoundAccounts, Failure> {
    let mut error = None;
    let accounts = match &access.accounts {
        Accounts::Own => vec![own.identify(region).await?],
        Accounts::Listed(role, ids) => ids.iter().map(|id| own.assume(role, id, region)).collect(),
        Accounts::Organization(role) => {
            let own = own.identify(region).await?;
            let ids = match own.organization(region).await {
                Ok(ids) => ids,
                Err(failure) if access.last_accounts.is_empty() => return Err(failure),
                Err(failure) => {
                    error = Some(format!("only the accounts of the last scan are scanned: {failure}"));
                    access.last_accounts.clone()
                }
            };
            // A StackSet does not reach the management account, so the caller's own needs no role.
            ids.iter().map(|id| if *id == own.id { own.clone() } else { own.assume(role, id, region) }).collect()
        }
    };
    Ok(FoundAccounts { accounts, error })
}
