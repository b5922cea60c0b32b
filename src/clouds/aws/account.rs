//! One account: whose it is, its regions, and the other accounts of its organization.

use std::sync::Arc;

use aws_config::identity::IdentityCache;
use aws_config::retry::RetryConfig;
use aws_config::{Region, SdkConfig};
use aws_credential_types::provider::SharedCredentialsProvider;
use aws_sdk_organizations::operation::list_accounts::ListAccountsOutput;
use futures::future::BoxFuture;

use super::role::Assumed;
use super::sdk::Paged;
use super::{AwsApi, EC2, ORGANIZATIONS, STS, trail};
use crate::clouds::audit::{LogQuery, Write};
use crate::clouds::caller::Caller;
use crate::clouds::failure::non_empty;
use crate::clouds::{Account, Api, Failure, Meter, Role};
use crate::model::{Call, Digester, Provider, Scope, Str, UNKNOWN};

pub const GET_IDENTITY: Call = Call(&STS.support("GetCallerIdentity"));
pub const DESCRIBE_REGIONS: Call = Call(&EC2.support("DescribeRegions"));
pub const LIST_ACCOUNTS: Call = Call(
    &ORGANIZATIONS
        .support("ListAccounts")
        .when_denied(", and call from the management account or a delegated administrator"),
);

/// An account that is closing, or not yet open, cannot be read. One in a state that is not listed here may be.
const UNREADABLE_STATES: [&str; 4] = ["SUSPENDED", "CLOSED", "PENDING_CLOSURE", "PENDING_ACTIVATION"];

/// Credentials, and the account that they are for.
#[derive(Clone)]
pub struct AwsAccount {
    pub id: Str,
    config: SdkConfig,
    meter: Arc<Meter>,
    digester: Digester,
}

impl AwsAccount {
    /// Whichever account these credentials are of.
    pub fn new(config: SdkConfig, meter: Arc<Meter>, digester: Digester) -> Self {
        Self { id: UNKNOWN.into(), config, meter, digester }
    }

    /// Asks STS in `region` whose credentials these are.
    pub async fn identify(&self, region: &Str) -> Result<Self, Failure> {
        let api = self.clients(region);
        let sts = aws_sdk_sts::Client::new(&api.config);
        let answer = api.call(GET_IDENTITY, || sts.get_caller_identity().send()).await?;
        let id = answer.account().ok_or_else(|| Failure::lasting(format!("{GET_IDENTITY} named no account")))?;
        let known = Self { id: id.into(), ..self.clone() };
        self.meter.rename(&self.scope(region), &known.scope(region));
        Ok(known)
    }

    /// Another account, through a role of its own. STS in `region` is asked at the first call.
    pub fn assume(&self, role: &Role, id: &Str, region: &Str) -> Self {
        let other = Self { id: id.clone(), ..self.clone() };
        let credentials = SharedCredentialsProvider::new(Assumed::new(other.clients(region), role));
        // The SDK's cache would cut our retries short.
        let config =
            self.config.to_builder().credentials_provider(credentials).identity_cache(IdentityCache::no_cache());
        Self { config: config.build(), ..other }
    }

    /// The active accounts of its organization.
    pub async fn organization(&self, region: &Str) -> Result<Vec<Str>, Failure> {
        let api = self.clients(region);
        let request = aws_sdk_organizations::Client::new(&api.config).list_accounts().max_results(20);
        let mut accounts = Vec::new();
        let take = |page: ListAccountsOutput| accounts.extend(page.accounts.unwrap_or_default());
        api.each_page(LIST_ACCOUNTS, None, |token| request.clone().set_next_token(token).send(), take).await?;
        accounts.retain(|account| account.state().is_none_or(|state| !UNREADABLE_STATES.contains(&state.as_str())));
        non_empty(LIST_ACCOUNTS, accounts.iter().filter_map(|account| account.id()).map(Str::from).collect())
    }

    fn clients(&self, region: &Str) -> AwsApi {
        // Retries are ours, so that they are paced and counted too.
        let config =
            self.config.to_builder().region(Region::new(region.to_string())).retry_config(RetryConfig::disabled());
        AwsApi::new(config.build(), Caller::new(self.scope(region), self.meter.clone(), self.digester))
    }
}

impl Account for AwsAccount {
    fn scope(&self, region: &Str) -> Scope {
        Scope { provider: Provider::Aws, account: self.id.clone(), region: region.clone() }
    }

    fn api(&self, region: &Str) -> Arc<dyn Api> {
        Arc::new(self.clients(region))
    }

    fn regions<'a>(&'a self, region: &'a Str) -> BoxFuture<'a, Result<Vec<Str>, Failure>> {
        Box::pin(async move {
            let api = self.clients(region);
            let answer = api.call(DESCRIBE_REGIONS, || api.ec2.describe_regions().send()).await?;
            let names = answer.regions().iter().filter_map(|region| region.region_name());
            non_empty(DESCRIBE_REGIONS, names.map(Str::from).collect())
        })
    }

    fn writes<'a>(&'a self, region: &'a Str, query: LogQuery<'a>) -> BoxFuture<'a, Result<Vec<Write>, Failure>> {
        Box::pin(async move { trail::writes(&self.clients(region), query).await })
    }
}

impl Paged for ListAccountsOutput {
    fn token(&self) -> Option<&str> {
        self.next_token()
    }
}
