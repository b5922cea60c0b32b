//! AWS, through its SDK. Only read calls are made, and SDK types go no further than this module.

mod api;
mod calls;
mod failure;

mod shapes;
mod trail;

use std::sync::Arc;
use std::time::Duration;

use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use futures::future::BoxFuture;

use super::Meter;
use super::api::{Caller, Failure};
use crate::model::{Cause, Digester, Place, Provider, Scope, Str, Time};
pub use failure::failure;

/// Credentials, and the account that they are for.
pub struct Account {
    id: Str,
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
    loader.load().await
}

impl Account {
    /// Asks STS in `region` whose credentials these are.
    pub async fn identify(
        config: SdkConfig,
        region: &Str,
        meter: Arc<Meter>,
        digester: Digester,
    ) -> Result<Self, Failure> {
        use super::api::Account;
        let mut account = Self { id: crate::model::UNKNOWN.into(), config, meter, digester };
        let unknown = account.scope(region);
        account.id = account.clients(region).identity().await?;
        account.meter.rename(&unknown, &account.scope(region));
        Ok(account)
    }

    fn clients(&self, region: &Str) -> api::Api {
        // Retries are ours, so that they are paced and counted too.
        let config =
            self.config.to_builder().region(Region::new(region.to_string())).retry_config(RetryConfig::disabled());
        api::Api::new(
            config.build(),
            Caller::new(super::api::Account::scope(self, region), self.meter.clone(), self.digester),
        )
    }
}

impl super::api::Account for Account {
    fn scope(&self, region: &Str) -> Scope {
        Place { provider: Provider::Aws, account: Some(self.id.clone()), region: Some(region.clone()) }.scope()
    }

    fn api(&self, region: &Str) -> Arc<dyn super::api::Api> {
        Arc::new(self.clients(region))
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
