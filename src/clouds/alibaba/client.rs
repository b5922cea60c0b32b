//! One signed request, and what its failure means.

use std::collections::BTreeMap;
use std::time::Duration;

use reqwest::Url;
use tokio::sync::Mutex;

use super::credentials::{Keys, Provided};
use super::signature::{authorization, canonical_query, sha256};
use crate::clouds::Outcome;
use crate::clouds::api::Failure;
use crate::clouds::legacy::Call;
use crate::document::Node;
use crate::model::{Provider, Str};

/// How the codes start that say that a resource is not found, rather than a region, an action or a key.
const RESOURCES: [&str; 4] = ["InvalidInstance", "InvalidLaunchTemplate", "Stack", "Resource"];

#[derive(Clone, Copy, PartialEq)]
pub enum Service {
    Ecs,
    Ros,
    Sts,
}

/// Each is a URL in which `{region}` is filled in. One that is not given is Alibaba's public one.
#[derive(Clone, Default)]
pub struct Endpoints {
    pub ecs: Option<String>,
    pub ros: Option<String>,
    pub sts: Option<String>,
}

pub struct Transport {
    http: reqwest::Client,
    endpoints: Endpoints,
}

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
        service: Service,
        region: &Str,
        call: Call,
        parameters: &[(&str, &str)],
    ) -> Result<Node, Failure> {
        let keys = {
            let mut known = self.keys.lock().await;
            match known.as_ref().filter(|keys| keys.is_fresh()) {
                Some(keys) => keys.clone(),
                None => {
                    // A role that STS cannot find must not pass for the call's own resource being gone.
                    let issued = self.provided.keys(&self.transport).await.map_err(|failure| match failure.outcome {
                        Outcome::NotFound => Failure::lasting(failure.message),
                        _ => failure,
                    });
                    known.insert(issued?).clone()
                }
            }
        };
        self.transport.send(service, region, call.action(Provider::Alibaba), parameters, Some(&keys)).await
    }
}

impl Transport {
    /// Unsigned without `keys`.
    pub async fn send(
        &self,
        service: Service,
        region: &str,
        action: &str,
        parameters: &[(&str, &str)],
        keys: Option<&Keys>,
    ) -> Result<Node, Failure> {
        let (given, public, version, prefix) = match service {
            Service::Ecs => (&self.endpoints.ecs, "https://ecs.{region}.aliyuncs.com", "2014-05-26", "ecs"),
            Service::Ros => (&self.endpoints.ros, "https://ros.aliyuncs.com", "2019-09-10", "ros"),
            Service::Sts => (&self.endpoints.sts, "https://sts.aliyuncs.com", "2015-04-01", "sts"),
        };
        let endpoint = given.as_deref().unwrap_or(public).replace("{region}", region);
        let mut url =
            Url::parse(&if endpoint.contains("://") { endpoint.clone() } else { format!("https://{endpoint}") })
                .map_err(|error| Failure::lasting(format!("the {prefix} endpoint is not a URL: {error}")))?;
        let mut parameters = parameters.to_vec();
        if service != Service::Sts {
            parameters.push(("RegionId", region));
        }
        if keys.is_none() {
            // Headers name the action as part of a signature. Alibaba's SDKs name an unsigned one in the query.
            parameters.extend([("Action", action), ("Version", version)]);
        }
        let query = canonical_query(&parameters);
        url.set_query(Some(&query));
        let mut headers = BTreeMap::from([
            (
                "host",
                format!(
                    "{}{}",
                    url.host_str().unwrap_or_default(),
                    url.port().map_or(String::new(), |port| format!(":{port}"))
                ),
            ),
            ("x-acs-action", action.to_owned()),
            ("x-acs-version", version.to_owned()),
            ("x-acs-date", chrono::Utc::now().format("%FT%TZ").to_string()),
            ("x-acs-signature-nonce", format!("{:032x}", fastrand::u128(..))),
            ("x-acs-content-sha256", sha256("")),
        ]);
        if let Some(keys) = keys {
            headers.extend(keys.token.clone().map(|token| ("x-acs-security-token", token)));
            headers.insert("authorization", authorization(&keys.id, &keys.secret, &query, &headers));
        }
        let request =
            headers.iter().fold(self.http.post(url).header("accept", "application/json"), |request, (name, value)| {
                request.header(*name, value)
            });
        let lost = |why: String| Failure {
            outcome: Outcome::Error,
            transient: true,
            message: format!(
                "{action} got no whole answer: {why}; check the network, the region's name and the endpoint"
            ),
        };
        // The URL can hold an OIDC token.
        let root = |error: reqwest::Error| lost(anyhow::Error::from(error.without_url()).root_cause().to_string());
        let response = request.send().await.map_err(root)?;
        let status = response.status();
        match serde_json::from_slice::<Node>(&response.bytes().await.map_err(root)?) {
            Ok(body) if status.is_success() => Ok(body),
            Ok(body) => Err(refusal(&format!("{prefix}:{action}"), status.as_u16(), &body)),
            Err(_) => {
                Err(Failure { transient: !status.is_client_error(), ..lost(format!("HTTP {status}, and not JSON")) })
            }
        }
    }
}

/// The code decides: throttling comes with several statuses, and a 404 can be a bad key.
fn refusal(permission: &str, status: u16, body: &Node) -> Failure {
    let text = |upper, lower| body[upper].text().or(body[lower].text()).unwrap_or_default();
    let (code, action) = (text("Code", "code"), permission.rsplit(':').next().unwrap_or(permission));
    // A signature error quotes the request, token and all.
    let said = if code.contains("Signature") {
        "the signature was not accepted"
    } else {
        text("Message", "message").trim_end_matches('.')
    };
    let (outcome, transient, cure) = match code {
        _ if code.starts_with("Throttling") => {
            (Outcome::Throttled, true, "; scan less often, or lower scan.rate_share".to_owned())
        }
        _ if code.starts_with("Forbidden") || code == "NoPermission" => {
            (Outcome::Denied, false, format!("; allow {permission} in the RAM policy"))
        }
        _ if code.ends_with(".Expired") => {
            (Outcome::Error, false, "; the credentials have expired, or this machine's clock is wrong".to_owned())
        }
        _ if code.starts_with("InvalidAccessKey") || code == "SignatureDoesNotMatch" => {
            (Outcome::Error, false, "; check the credentials".to_owned())
        }
        _ if code.contains("NotFound") && RESOURCES.iter().any(|resource| code.starts_with(resource)) => {
            (Outcome::NotFound, false, String::new())
        }
        // A classic-network instance, which can have no role.
        "InvalidNetworkType.MismatchRamRole" => (Outcome::NotFound, false, String::new()),
        // What a dry run answers when the call is allowed.
        "DryRunOperation" => (Outcome::Ok, false, String::new()),
        _ => (Outcome::Error, status >= 500 || code == "SignatureNonceUsed", String::new()),
    };
    Failure { outcome, transient, message: format!("{action} failed with {code}: {said}{cure}") }
}
