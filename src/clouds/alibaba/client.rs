//! One signed request.

use std::collections::BTreeMap;
use std::time::Duration;

use reqwest::Url;
use tokio::sync::Mutex;

use super::credentials::{Keys, Provided};
use super::failure::{no_answer, refusal};
use super::services::{ECS, ROS, STS};
use super::signature::{authorization, canonical_query, sha256};
use super::{Endpoints, Parameters};
use crate::clouds::{Failure, Outcome};
use crate::document::Node;
use crate::model::{Call, Service};

#[derive(Clone, Copy, PartialEq)]
pub enum Endpoint {
    Ecs,
    Ros,
    Sts,
}

impl Endpoint {
    fn service(self) -> Service {
        match self {
            Self::Ecs => ECS,
            Self::Ros => ROS,
            Self::Sts => STS,
        }
    }

    fn api_version(self) -> &'static str {
        match self {
            Self::Ecs => "2014-05-26",
            Self::Ros => "2019-09-10",
            Self::Sts => "2015-04-01",
        }
    }

    fn url(self, given: &Endpoints, region: &str) -> Result<Url, Failure> {
        let pattern = match self {
            Self::Ecs => given.ecs.as_deref().unwrap_or("https://ecs.{region}.aliyuncs.com"),
            Self::Ros => given.ros.as_deref().unwrap_or("https://ros.aliyuncs.com"),
            Self::Sts => given.sts.as_deref().unwrap_or("https://sts.aliyuncs.com"),
        };
        let mut url = pattern.replace("{region}", region);
        if !url.contains("://") {
            url.insert_str(0, "https://");
        }
        let service = self.service().prefix;
        Url::parse(&url).map_err(|error| Failure::lasting(format!("the {service} endpoint is not a URL: {error}")))
    }
}

/// Sends with one account's keys, and renews them.
pub struct Client {
    transport: Transport,
    provided: Provided,
    keys: Mutex<Option<Keys>>,
}

impl Client {
    pub fn new(provided: Provided, endpoints: Endpoints) -> Result<Self, Failure> {
        let http =
            reqwest::Client::builder().connect_timeout(Duration::from_secs(5)).timeout(Duration::from_secs(60)).build();
        let http = http.map_err(|error| Failure::lasting(format!("no HTTP client: {error}")))?;
        Ok(Self { transport: Transport { http, endpoints }, provided, keys: Mutex::default() })
    }

    pub async fn send(
        &self,
        endpoint: Endpoint,
        region: &str,
        call: Call,
        parameters: Parameters<'_>,
    ) -> Result<Node, Failure> {
        let keys = self.fresh_keys().await?;
        self.transport.send(endpoint, region, call.action, parameters, Some(&keys)).await
    }

    async fn fresh_keys(&self) -> Result<Keys, Failure> {
        let mut known = self.keys.lock().await;
        if let Some(keys) = known.as_ref()
            && keys.is_fresh()
        {
            return Ok(keys.clone());
        }
        match self.provided.keys(&self.transport).await {
            Ok(keys) => Ok(known.insert(keys).clone()),
            // A role that STS cannot find must not pass for the call's own resource being gone.
            Err(failure) if failure.outcome == Outcome::NotFound => Err(Failure::lasting(failure.message)),
            Err(failure) => Err(failure),
        }
    }
}

pub struct Transport {
    http: reqwest::Client,
    endpoints: Endpoints,
}

impl Transport {
    /// Without `keys`, the request is not signed.
    pub async fn send(
        &self,
        endpoint: Endpoint,
        region: &str,
        action: &str,
        parameters: Parameters<'_>,
        keys: Option<&Keys>,
    ) -> Result<Node, Failure> {
        let mut parameters = parameters.to_vec();
        if endpoint != Endpoint::Sts {
            parameters.push(("RegionId", region));
        }
        if keys.is_none() {
            // Headers name the action as part of a signature. Alibaba's SDKs name an unsigned one in the query.
            parameters.extend([("Action", action), ("Version", endpoint.api_version())]);
        }
        let query = canonical_query(&parameters);
        let mut url = endpoint.url(&self.endpoints, region)?;
        url.set_query(Some(&query));

        let mut headers = headers(&url, action, endpoint.api_version());
        if let Some(keys) = keys {
            if let Some(token) = &keys.token {
                headers.insert("x-acs-security-token", token.clone());
            }
            headers.insert("authorization", authorization(&keys.id, &keys.secret, &query, &headers));
        }
        let mut request = self.http.post(url).header("accept", "application/json");
        for (name, value) in headers {
            request = request.header(name, value);
        }
        answer_to(request, endpoint, action).await
    }
}

fn headers(url: &Url, action: &str, api_version: &str) -> BTreeMap<&'static str, String> {
    let mut host = url.host_str().unwrap_or_default().to_owned();
    if let Some(port) = url.port() {
        host = format!("{host}:{port}");
    }
    BTreeMap::from([
        ("host", host),
        ("x-acs-action", action.to_owned()),
        ("x-acs-version", api_version.to_owned()),
        ("x-acs-date", chrono::Utc::now().format("%FT%TZ").to_string()),
        ("x-acs-signature-nonce", format!("{:032x}", fastrand::u128(..))),
        ("x-acs-content-sha256", sha256("")),
    ])
}

async fn answer_to(request: reqwest::RequestBuilder, endpoint: Endpoint, action: &str) -> Result<Node, Failure> {
    let unanswered = |error: reqwest::Error| {
        // The URL can hold an OIDC token.
        let error = anyhow::Error::from(error.without_url());
        no_answer(action, &error.root_cause().to_string())
    };
    let response = request.send().await.map_err(unanswered)?;
    let status = response.status();
    let bytes = response.bytes().await.map_err(unanswered)?;
    match serde_json::from_slice::<Node>(&bytes) {
        Ok(body) if status.is_success() => Ok(body),
        Ok(body) => Err(refusal(endpoint.service().prefix, action, status.as_u16(), &body)),
        Err(_) => {
            let failure = no_answer(action, &format!("HTTP {status}, and not JSON"));
            Err(Failure { transient: !status.is_client_error(), ..failure })
        }
    }
}
