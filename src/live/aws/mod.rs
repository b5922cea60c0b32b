//! AWS, through its SDK. Only read calls are made, and SDK types go no further than this module.

mod api;
mod calls;
mod failure;
mod session;
mod shapes;
mod stacks;

use std::sync::Arc;
use std::time::Duration;

use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};

use super::Meter;
use crate::model::{Digester, Place, Problem, Scope, Str};
pub use failure::Failure;
pub use session::Session;

/// Credentials, and the account that they are for.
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
    loader.load().await
}

impl Account {
    /// Asks STS in `region` whose credentials these are.
    pub async fn identify(
        config: SdkConfig,
        region: &Str,
        meter: Arc<Meter>,
        digester: Digester,
    ) -> Result<Self, Problem> {
        let mut account = Self { id: crate::model::UNKNOWN.into(), config, meter, digester };
        let unknown = account.scope(region);
        account.id = account.api(region).identity().await.map_err(|failure| Problem::of(&unknown, failure.message))?;
        account.meter.rename(&unknown, &account.scope(region));
        Ok(account)
    }

    pub fn scope(&self, region: &Str) -> Scope {
        Place { account: Some(self.id.clone()), region: Some(region.clone()) }.scope()
    }

    fn api(&self, region: &Str) -> Arc<api::Api> {
        // Retries are ours, so that they are paced and counted too.
        let config =
            self.config.to_builder().region(Region::new(region.to_string())).retry_config(RetryConfig::disabled());
        Arc::new(api::Api::new(config.build(), self.scope(region), self.meter.clone(), self.digester))
    }
}
