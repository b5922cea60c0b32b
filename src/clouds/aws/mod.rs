//! AWS, through its SDK. Only read calls are made, and SDK types go no further than this module.

mod api;
mod calls;
mod credentials;
mod entry;
mod failure;
mod listing;
mod role;
mod services;
mod settings;
mod shapes;
mod trail;

use std::sync::Arc;

use aws_config::identity::IdentityCache;
use aws_config::retry::RetryConfig;
use aws_config::{Region, SdkConfig};
use aws_credential_types::provider::SharedCredentialsProvider;
use futures::future::BoxFuture;

use super::Meter;
use super::api::{Account as _, Caller, Failure};
use crate::model::{Cause, Digester, Place, Provider, Scope, Str, Time};
pub use entry::entry_region;
pub use failure::failure;
pub use role::Role;
pub use services::*;
pub use settings::{Profile, configured_region, settings};

/// Credentials, and the account that they are for.
#[derive(Clone)]
pub struct Account {
    pub id: Str,
    config: SdkConfig,
    meter: Arc<Meter>,
    digester: Digester,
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
