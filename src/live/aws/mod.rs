//! AWS, through its SDK. Only read calls are made, and SDK types go no further than this module.

mod api;
mod calls;
mod failure;
mod listing;
mod role;
mod shapes;
mod trail;

use std::sync::Arc;
use std::time::Duration;

use aws_config::identity::IdentityCache;
use aws_config::meta::credentials::CredentialsProviderChain;
use aws_config::profile::ProfileFileCredentialsProvider;
use aws_config::provider_config::ProviderConfig;
use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::provider::SharedCredentialsProvider;
use futures::future::BoxFuture;

use super::Meter;
use super::api::{Account as _, Caller, Failure};
use crate::model::{Cause, Digester, Place, Provider, Scope, Str, Time};
pub use failure::failure;
pub use role::Role;

/// Credentials, and the account that they are for.
#[derive(Clone)]
pub struct Account {
    pub id: Str,
    config: SdkConfig,
    meter: Arc<Meter>,
    digester: Digester,
}

/// Loads the SDK's settings afresh, so that rotated credential files are picked up. `region` saves it a search.
pub async fn settings(profile: Option<&str>, region: Option<&str>) -> SdkConfig {
    let timeouts = TimeoutConfig::builder()
        .connect_timeout(Duration::from_secs(5))
        .operation_attempt_timeout(Duration::from_secs(60));
    let mut loader = aws_config::defaults(BehaviorVersion::latest()).timeout_config(timeouts.build());
    if let Some(profile) = profile {
        loader = loader.profile_name(profile);
    }
    if let Some(region) = region {
        loader = loader.region(Region::new(region.to_owned()));
    }
    let config = loader.load().await;
    match profile {
        Some(profile) => config.to_builder().credentials_provider(of_profile(profile, &config).await).build(),
        None => config,
    }
}

/// A profile that is named comes before keys in the environment, as in the AWS CLI. The SDK has it the other way
/// round, and passes over one that does not exist, so that some other account would be scanned in its name.
async fn of_profile(name: &str, config: &SdkConfig) -> SharedCredentialsProvider {
    let within = ProviderConfig::without_region().with_region(config.region().cloned());
    let own = ProfileFileCredentialsProvider::builder().configure(&within).profile_name(name).build();
    let profiles = aws_config::profile::load(&Default::default(), &Default::default(), &Default::default(), None).await;
    let exists = name == "default" || profiles.is_ok_and(|profiles| profiles.get_profile(name).is_some());
    match config.credentials_provider().filter(|_| exists) {
        Some(usual) => {
            SharedCredentialsProvider::new(CredentialsProviderChain::first_try("profile", own).or_else("usual", usual))
        }
        None => SharedCredentialsProvider::new(own),
    }
}

impl Account {
    /// Whichever account these credentials are of.
    pub fn new(config: SdkConfig, meter: Arc<Meter>, digester: Digester) -> Self {
        Self { id: crate::model::UNKNOWN.into(), config, meter, digester }
    }

    /// Asks STS in `region` whose credentials these are.
    pub async fn identify(&self, region: &Str) -> Result<Self, Failure> {
        let known = Self { id: self.clients(region).identity().await?, ..self.clone() };
        self.meter.rename(&self.scope(region), &known.scope(region));
        Ok(known)
    }

    /// Another account, through a role of its own. STS in `region` is asked at the first call.
    pub fn assume(&self, role: &Role, id: &Str, region: &Str) -> Self {
        let other = Self { id: id.clone(), ..self.clone() };
        let credentials = SharedCredentialsProvider::new(role::Assumed::new(other.clients(region), role));
        // The SDK's cache would cut our retries short.
        let config =
            self.config.to_builder().credentials_provider(credentials).identity_cache(IdentityCache::no_cache());
        Self { config: config.build(), ..other }
    }

    /// The active accounts of its organization.
    pub async fn organization(&self, region: &Str) -> Result<Vec<Str>, Failure> {
        self.clients(region).accounts().await
    }

    fn clients(&self, region: &Str) -> api::Api {
        // Retries are ours, so that they are paced and counted too.
        let config =
            self.config.to_builder().region(Region::new(region.to_string())).retry_config(RetryConfig::disabled());
        api::Api::new(config.build(), Caller::new(self.scope(region), self.meter.clone(), self.digester))
    }
}

impl super::api::Account for Account {
    fn scope(&self, region: &Str) -> Scope {
        Place { provider: Provider::Aws, account: Some(self.id.clone()), region: Some(region.clone()) }.scope()
    }

    fn api(&self, region: &Str) -> Arc<dyn super::api::Api> {
        Arc::new(self.clients(region))
    }

    fn regions<'a>(&'a self, home: &'a Str) -> BoxFuture<'a, Result<Vec<Str>, Failure>> {
        Box::pin(async move { self.clients(home).regions().await })
    }

    fn writes<'a>(
        &'a self,
        region: &'a Str,
        resource: &'a str,
        until: Time,
    ) -> BoxFuture<'a, Result<Vec<Cause>, Failure>> {
        Box::pin(async move { self.clients(region).writes(resource, until).await })
    }
}
