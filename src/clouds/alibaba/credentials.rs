//! Where keys come from, in the order of Alibaba's SDKs: the environment, OIDC, the CLI's profile, the instance role.

use std::path::PathBuf;
use std::time::Duration;

use chrono::{TimeDelta, Utc};

use super::client::{Endpoint, Transport};
use super::profiles::Profiles;
use crate::clouds::Failure;
use crate::document::Node;
use crate::model::{Str, Time};

const METADATA: &str = "http://100.100.100.200";
const NONE_FOUND: &str = "no Alibaba Cloud credentials were found; \
                          set ALIBABA_CLOUD_ACCESS_KEY_ID and ALIBABA_CLOUD_ACCESS_KEY_SECRET, \
                          or run `aliyun configure`";

#[derive(Clone)]
pub struct Keys {
    pub id: String,
    pub secret: String,
    pub token: Option<String>,
    /// When to get new ones.
    stale_at: Option<Time>,
}

impl Keys {
    /// Keys that cannot be renewed.
    pub(super) fn fixed(id: String, secret: String, token: Option<String>) -> Self {
        Self { id, secret, token, stale_at: None }
    }

    /// Keys that were just issued. They are renewed five minutes early, but never in the first half of their life.
    fn temporary(answer: &Node) -> Result<Self, Failure> {
        let text = |key| match answer[key].word() {
            Some(text) => Ok(text.to_owned()),
            None => Err(Failure::lasting(format!("the credentials that were issued have no {key}"))),
        };
        let stale_at = text("Expiration")?.parse::<Time>().ok().map(|expires| {
            let half_life = (expires - Utc::now()) / 2;
            expires - half_life.min(TimeDelta::minutes(5))
        });
        Ok(Self {
            id: text("AccessKeyId")?,
            secret: text("AccessKeySecret")?,
            token: Some(text("SecurityToken")?),
            stale_at,
        })
    }

    pub fn is_fresh(&self) -> bool {
        self.stale_at.is_none_or(|stale_at| Utc::now() < stale_at)
    }
}

/// A way to get keys.
#[derive(Clone)]
pub enum Provided {
    Keys(Keys),
    Role { arn: String, session: String, external_id: Option<String>, source: Box<Provided> },
    Oidc { arn: String, session: String, provider: String, token_file: PathBuf },
    InstanceRole { metadata: String, name: Option<String> },
}

/// The way to get keys, and the region that the environment or the profile names. A named profile comes first.
pub fn find(named_profile: Option<&str>) -> Result<(Provided, Option<Str>), String> {
    // A broken file of profiles matters only if the keys have to come from it.
    let loaded = Profiles::load();
    let profiles = loaded.as_ref().ok();
    let of_environment = variable("PROFILE");
    let profile = named_profile.or(of_environment.as_deref()).or(profiles.and_then(Profiles::current));
    let profile_region = profiles.zip(profile).and_then(|(profiles, name)| profiles.region(name));
    let region = variable("REGION_ID").as_deref().or(profile_region).map(Str::from);

    if named_profile.is_none()
        && let Some(provided) = keys_in_environment().or_else(oidc_in_environment)
    {
        return Ok((provided, region));
    }
    let profiles = loaded.as_ref().map_err(String::clone)?;
    let provided = match profile {
        Some(name) => profiles.credentials(name)?,
        None => instance_role(variable("ECS_METADATA"))?,
    };
    Ok((provided, region))
}

fn keys_in_environment() -> Option<Provided> {
    let keys = Keys::fixed(variable("ACCESS_KEY_ID")?, variable("ACCESS_KEY_SECRET")?, variable("SECURITY_TOKEN"));
    Some(Provided::Keys(keys))
}

fn oidc_in_environment() -> Option<Provided> {
    Some(Provided::Oidc {
        arn: variable("ROLE_ARN")?,
        session: session_name(variable("ROLE_SESSION_NAME")),
        provider: variable("OIDC_PROVIDER_ARN")?,
        token_file: variable("OIDC_TOKEN_FILE")?.into(),
    })
}

pub(super) fn instance_role(name: Option<String>) -> Result<Provided, String> {
    if is_true("ECS_METADATA_DISABLED") {
        Err(NONE_FOUND.into())
    } else {
        Ok(Provided::InstanceRole { metadata: METADATA.into(), name })
    }
}

/// The environment's `ALIBABA_CLOUD_<name>`, unless it is empty.
pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(format!("ALIBABA_CLOUD_{name}")).ok().filter(|value| !value.is_empty())
}

pub(super) fn is_true(variable_name: &str) -> bool {
    variable(variable_name).is_some_and(|value| value.eq_ignore_ascii_case("true"))
}

pub(super) fn session_name(given: Option<String>) -> String {
    given.unwrap_or("fleetdrift".into())
}

impl Provided {
    pub(super) async fn keys(&self, transport: &Transport) -> Result<Keys, Failure> {
        let answer = match self {
            Self::Keys(keys) => return Ok(keys.clone()),
            Self::InstanceRole { metadata, name } => return instance_role_keys(metadata, name.as_deref()).await,
            Self::Role { arn, session, external_id, source } => {
                let source_keys = Box::pin(source.keys(transport)).await?;
                let mut parameters = vec![("RoleArn", arn.as_str()), ("RoleSessionName", session)];
                if let Some(external_id) = external_id {
                    parameters.push(("ExternalId", external_id));
                }
                transport.send(Endpoint::Sts, "", "AssumeRole", &parameters, Some(&source_keys)).await?
            }
            Self::Oidc { arn, session, provider, token_file } => {
                // The cluster rotates the token, so it is read each time.
                let token = std::fs::read_to_string(token_file)
                    .map_err(|error| Failure::lasting(format!("{} cannot be read: {error}", token_file.display())))?;
                let now = Utc::now().format("%FT%TZ").to_string();
                let parameters = [
                    ("RoleArn", arn.as_str()),
                    ("RoleSessionName", session),
                    ("OIDCProviderArn", provider),
                    ("OIDCToken", token.trim()),
                    ("Timestamp", &now),
                    ("Format", "JSON"),
                ];
                transport.send(Endpoint::Sts, "", "AssumeRoleWithOIDC", &parameters, None).await?
            }
        };
        Keys::temporary(&answer["Credentials"])
    }
}

async fn instance_role_keys(metadata: &str, role: Option<&str>) -> Result<Keys, Failure> {
    match ask_metadata_service(metadata, role).await {
        Ok(body) => Keys::temporary(&serde_json::from_str(&body).unwrap_or_default()),
        Err(_) => Err(Failure::lasting(format!("{NONE_FOUND}; nor does this machine have an instance role"))),
    }
}

/// With no `role`, it asks for the role's name first.
async fn ask_metadata_service(metadata: &str, role: Option<&str>) -> reqwest::Result<String> {
    let http = reqwest::Client::builder().no_proxy().timeout(Duration::from_secs(2)).build()?;
    let token_request =
        http.put(format!("{metadata}/latest/api/token")).header("x-aliyun-ecs-metadata-token-ttl-seconds", "60");
    let token = text_of(token_request).await?;
    let get = |role: &str| {
        let url = format!("{metadata}/latest/meta-data/ram/security-credentials/{role}");
        text_of(http.get(url).header("x-aliyun-ecs-metadata-token", &token))
    };
    let role = match role {
        Some(role) => role.to_owned(),
        None => get("").await?,
    };
    get(role.trim()).await
}

async fn text_of(request: reqwest::RequestBuilder) -> reqwest::Result<String> {
    request.send().await?.error_for_status()?.text().await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_go_stale_before_they_expire() {
        for (life, margin) in [(60, 5..=5), (6, 2..=3)] {
            let expires = Utc::now() + TimeDelta::minutes(life);
            let issued = serde_json::json!({
                "AccessKeyId": "a", "AccessKeySecret": "b", "SecurityToken": "c", "Expiration": expires
            });
            let keys = Keys::temporary(&serde_json::from_str(&issued.to_string()).unwrap()).unwrap();
            assert!(keys.is_fresh() && margin.contains(&(expires - keys.stale_at.unwrap()).num_minutes()));
        }
    }
}
