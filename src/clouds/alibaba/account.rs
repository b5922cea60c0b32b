//! One account: whose it is, and its regions.

use std::sync::Arc;

use futures::future::BoxFuture;

use super::client::{Client, Endpoint};
use super::credentials::{self, Provided};
use super::services::{ECS, STS};
use super::{AlibabaApi, Endpoints};
use crate::clouds::audit::{LogQuery, Write};
use crate::clouds::caller::Caller;
use crate::clouds::failure::non_empty;
use crate::clouds::{Access, Account, Api, Failure, Meter, Reached};
use crate::model::{Call, Digester, Provider, Scope, Str, UNKNOWN};

pub const GET_IDENTITY: Call = Call(&STS.support("GetCallerIdentity"));
pub const DESCRIBE_REGIONS: Call = Call(&ECS.support("DescribeRegions"));

/// A target has one account here: that of its credentials.
pub async fn reach(access: Access) -> Result<Reached, String> {
    let settings = &access.settings;
    let mut profile = access.profile.as_ref().or(settings.alibaba.profile.as_ref());
    if profile.is_none() && access.is_only_cloud {
        profile = settings.profile.as_ref();
    }
    let (provided, configured_region) = credentials::find(profile.map(String::as_str))?;
    let region = access.regions.default_region(configured_region, "cn-hangzhou", "ALIBABA_CLOUD_REGION_ID")?;
    let endpoints = settings.alibaba.endpoints();
    let account = AlibabaAccount::identify(provided, endpoints, &region, access.meter, access.digester).await;
    let account = account.map_err(|failure| failure.message)?;
    Ok(Reached { accounts: vec![Arc::new(account)], default_region: region.clone(), entry_region: region, error: None })
}

/// Credentials, and the account that they are for.
pub struct AlibabaAccount {
    id: Str,
    client: Arc<Client>,
    meter: Arc<Meter>,
    digester: Digester,
}

impl AlibabaAccount {
    /// Asks STS whose credentials these are.
    pub async fn identify(
        credentials: Provided,
        endpoints: Endpoints,
        region: &Str,
        meter: Arc<Meter>,
        digester: Digester,
    ) -> Result<Self, Failure> {
        let client = Arc::new(Client::new(credentials, endpoints)?);
        let unknown = Self { id: UNKNOWN.into(), client, meter, digester };
        let identity = unknown.clients(region).at(Endpoint::Sts).send(GET_IDENTITY, &[]).await?;
        let Some(id) = identity["AccountId"].word() else {
            return Err(Failure::lasting(format!("{GET_IDENTITY} named no account")));
        };
        let unknown_scope = unknown.scope(region);
        let known = Self { id: id.into(), ..unknown };
        known.meter.rename(&unknown_scope, &known.scope(region));
        Ok(known)
    }

    fn clients(&self, region: &Str) -> AlibabaApi {
        AlibabaApi::new(self.client.clone(), Caller::new(self.scope(region), self.meter.clone(), self.digester))
    }
}

impl Account for AlibabaAccount {
    fn scope(&self, region: &Str) -> Scope {
        Scope { provider: Provider::Alibaba, account: self.id.clone(), region: region.clone() }
    }

    fn api(&self, region: &Str) -> Arc<dyn Api> {
        Arc::new(self.clients(region))
    }

    fn regions<'a>(&'a self, region: &'a Str) -> BoxFuture<'a, Result<Vec<Str>, Failure>> {
        Box::pin(async move {
            let body = self.clients(region).ecs().send(DESCRIBE_REGIONS, &[]).await?;
            let names = body["Regions"]["Region"].items().iter().filter_map(|region| region["RegionId"].word());
            non_empty(DESCRIBE_REGIONS, names.map(Str::from).collect())
        })
    }

    /// ActionTrail is not read.
    fn writes<'a>(&'a self, _: &'a Str, _: LogQuery<'a>) -> BoxFuture<'a, Result<Vec<Write>, Failure>> {
        Box::pin(async { Ok(Vec::new()) })
    }
}
