//! Alibaba Cloud's ECS and ROS, over their signed HTTP API. Only read calls are made.

mod calls;
mod client;
pub mod credentials;
pub(super) mod normalise;
mod services;
pub mod signature;

use std::sync::Arc;

use futures::future::BoxFuture;

use super::Meter;
use super::api::{self, Caller, Failure};
use crate::clouds::legacy::Call;
use crate::model::{Digester, Place, Provider, Scope, Str, UNKNOWN};
pub use client::Endpoints;
use client::{Client, Service};
use credentials::Provided;
pub use services::*;

pub struct Account {
    id: Str,
    client: Arc<Client>,
    meter: Arc<Meter>,
    digester: Digester,
}

impl Account {
    /// Asks STS whose credentials these are.
    pub async fn identify(
        credentials: Provided,
        endpoints: Endpoints,
        region: &Str,
        meter: Arc<Meter>,
        digester: Digester,
    ) -> Result<Self, Failure> {
        use api::Account;
        let mut account =
            Self { id: UNKNOWN.into(), client: Arc::new(Client::new(credentials, endpoints)?), meter, digester };
        let unknown = account.scope(region);
        let caller = Caller::new(unknown.clone(), account.meter.clone(), digester);
        let identity =
            caller.call(Call::Identity, || account.client.send(Service::Sts, region, Call::Identity, &[])).await?;
        account.id = identity["AccountId"]
            .word()
            .ok_or_else(|| Failure::lasting("GetCallerIdentity named no account".into()))?
            .into();
        account.meter.rename(&unknown, &account.scope(region));
        Ok(account)
    }

    fn calls(&self, region: &Str) -> calls::Api {
        let caller = Caller::new(api::Account::scope(self, region), self.meter.clone(), self.digester);
        calls::Api { client: self.client.clone(), caller }
    }
}

impl api::Account for Account {
    fn scope(&self, region: &Str) -> Scope {
        Place { provider: Provider::Alibaba, account: Some(self.id.clone()), region: Some(region.clone()) }.scope()
    }

    fn api(&self, region: &Str) -> Arc<dyn api::Api> {
        Arc::new(self.calls(region))
    }

    fn regions<'a>(&'a self, home: &'a Str) -> BoxFuture<'a, Result<Vec<Str>, Failure>> {
        Box::pin(async move { self.calls(home).regions().await })
    }
}
