//! Where keys come from, in the order of Alibaba's SDKs: the environment, OIDC, the CLI's profile, the instance role.

use std::path::PathBuf;
use std::time::Duration;

use chrono::Utc;

use super::client::{Service, Transport};
use crate::clouds::api::Failure;
use crate::document::{self, Node};
use crate::model::{Str, Time};

const METADATA: &str = "http://100.100.100.200";
/// Profiles can name each other; a longer chain is a loop.
const LONGEST_CHAIN: usize = 8;

#[derive(Clone)]
pub struct Keys {
    pub id: String,
    pub secret: String,
    pub token: Option<String>,
    /// When to get new ones.
    stale_at: Option<Time>,
}

/// A way to get keys.
#[derive(Clone)]
pub enum Provided {
    Keys(Keys),
    Role { arn: String, session: String, external_id: Option<String>, source: Box<Provided> },
    Oidc { arn: String, session: String, provider: String, token_file: PathBuf },
    InstanceRole { metadata: String, name: Option<String> },
}

fn variable(name: &str) -> Option<String> {
    std::env::var(format!("ALIBABA_CLOUD_{name}")).ok().filter(|value| !value.is_empty())
}

fn is_set(name: &str) -> bool {
    variable(name).is_some_and(|value| value.eq_ignore_ascii_case("true"))
}

fn session(name: Option<String>) -> String {
    name.unwrap_or("fleetdrift".into())
}

impl Keys {
    pub fn is_fresh(&self) -> bool {
        self.stale_at.is_none_or(|stale_at| Utc::now() < stale_at)
    }

    /// They are renewed five minutes early, but never in the first half of their life.
    fn temporary(answer: &Node) -> Result<Self, Failure> {
        let text = |key| {
            answer[key]
                .word()
                .map(str::to_owned)
                .ok_or_else(|| Failure::lasting(format!("the credentials that were issued have no {key}")))
        };
        let expires = text("Expiration")?.parse::<Time>().ok();
        let stale_at = expires.map(|expires| expires - ((expires - Utc::now()) / 2).min(chrono::Duration::minutes(5)));
        Ok(Self {
            id: text("AccessKeyId")?,
            secret: text("AccessKeySecret")?,
            token: Some(text("SecurityToken")?),
            stale_at,
        })
    }
}

/// The way to get keys, and the region that the environment or the profile names. A named profile comes first.
pub fn find(profile: Option<&str>) -> Result<(Provided, Option<Str>), String> {
    let file = std::env::home_dir()
        .map(|home| home.join(".aliyun/config.json"))
        .filter(|file| file.exists() && !is_set("CLI_PROFILE_DISABLED"));
    let read = |file: PathBuf| {
        let bytes = std::fs::read(&file).map_err(|error| format!("{} cannot be read: {error}", file.display()))?;
        serde_json::from_str::<Node>(&document::decode(&bytes))
            .map_err(|error| format!("{} cannot be parsed: {error}", file.display()))
    };
    // A broken file matters only if the keys have to come from it.
    let (config, broken) = match file.map(read).transpose() {
        Ok(config) => (config.unwrap_or_default(), None),
        Err(why) => (Node::default(), Some(why)),
    };
    let chosen = profile.map(str::to_owned).or(variable("PROFILE")).or(config["current"].word().map(str::to_owned));
    let in_profile = chosen.as_ref().and_then(|name| named(&config, name)?["region_id"].word());
    let region = variable("REGION_ID").map(Str::from).or(in_profile.map(Str::from));
    let from_keys = || {
        Some(Provided::Keys(Keys {
            id: variable("ACCESS_KEY_ID")?,
            secret: variable("ACCESS_KEY_SECRET")?,
            token: variable("SECURITY_TOKEN"),
            stale_at: None,
        }))
    };
    let from_oidc = || {
        let (arn, provider, token_file) =
            (variable("ROLE_ARN")?, variable("OIDC_PROVIDER_ARN")?, variable("OIDC_TOKEN_FILE")?.into());
        Some(Provided::Oidc { arn, provider, token_file, session: session(variable("ROLE_SESSION_NAME")) })
    };
    let provided = match (from_keys().or_else(from_oidc).filter(|_| profile.is_none()), broken, chosen) {
        (Some(provided), ..) => provided,
        (None, Some(why), _) => return Err(why),
        (None, None, Some(name)) => of_profile(&config, &name, 0)?,
        (None, None, None) => instance_role(variable("ECS_METADATA"))?,
    };
    Ok((provided, region))
}

fn named<'a>(config: &'a Node, name: &str) -> Option<&'a Node> {
    config["profiles"].items().iter().find(|profile| profile["name"].text() == Some(name))
}

const NONE_FOUND: &str = "no Alibaba Cloud credentials were found; set ALIBABA_CLOUD_ACCESS_KEY_ID and ALIBABA_CLOUD_ACCESS_KEY_SECRET, or run `aliyun configure`";

fn instance_role(name: Option<String>) -> Result<Provided, String> {
    if is_set("ECS_METADATA_DISABLED") {
        Err(NONE_FOUND.into())
    } else {
        Ok(Provided::InstanceRole { metadata: METADATA.into(), name })
    }
}

fn of_profile(config: &Node, name: &str, depth: usize) -> Result<Provided, String> {
    let profile = named(config, name).filter(|_| depth < LONGEST_CHAIN).ok_or_else(|| {
        format!("~/.aliyun/config.json has no usable profile {name}; run `aliyun configure --profile {name}`")
    })?;
    let optional = |key| profile[key].word().map(str::to_owned);
    let text = |key| optional(key).ok_or_else(|| format!("the Alibaba Cloud profile {name} has no {key}"));
    let keys = |token| {
        Ok::<_, String>(Provided::Keys(Keys {
            id: text("access_key_id")?,
            secret: text("access_key_secret")?,
            token,
            stale_at: None,
        }))
    };
    let role = |source| {
        Ok(Provided::Role {
            arn: text("ram_role_arn")?,
            session: session(optional("ram_session_name")),
            external_id: optional("external_id"),
            source: Box::new(source),
        })
    };
    match profile["mode"].word().unwrap_or("AK") {
        "AK" => keys(None),
        "StsToken" => keys(Some(text("sts_token")?)),
        "RamRoleArn" => role(keys(None)?),
        "ChainableRamRoleArn" => role(of_profile(config, &text("source_profile")?, depth + 1)?),
        "EcsRamRole" => instance_role(optional("ram_role_name")),
        "OIDC" => Ok(Provided::Oidc {
            arn: text("ram_role_arn")?,
            session: session(optional("ram_session_name")),
            provider: text("oidc_provider_arn")?,
            token_file: text("oidc_token_file")?.into(),
        }),
        mode => Err(format!(
            "the Alibaba Cloud profile {name} has the mode {mode}, which fleetdrift does not support; use keys, a role or OIDC"
        )),
    }
}

impl Provided {
    pub(super) async fn keys(&self, transport: &Transport) -> Result<Keys, Failure> {
        let answer = match self {
            Self::Keys(keys) => return Ok(keys.clone()),
            Self::InstanceRole { metadata, name } => return from_metadata(metadata, name.as_deref()).await,
            Self::Role { arn, session, external_id, source } => {
                let parameters = Vec::from_iter(
                    [("RoleArn", &**arn), ("RoleSessionName", session)]
                        .into_iter()
                        .chain(external_id.as_deref().map(|id| ("ExternalId", id))),
                );
                transport
                    .send(Service::Sts, "", "AssumeRole", &parameters, Some(&Box::pin(source.keys(transport)).await?))
                    .await?
            }
            Self::Oidc { arn, session, provider, token_file } => {
                // Read each time, since the cluster rotates it.
                let token = std::fs::read_to_string(token_file)
                    .map_err(|error| Failure::lasting(format!("{} cannot be read: {error}", token_file.display())))?;
                let now = Utc::now().format("%FT%TZ").to_string();
                let parameters = [
                    ("RoleArn", &**arn),
                    ("RoleSessionName", session),
                    ("OIDCProviderArn", provider),
                    ("OIDCToken", token.trim()),
                    ("Timestamp", &now),
                    ("Format", "JSON"),
                ];
                transport.send(Service::Sts, "", "AssumeRoleWithOIDC", &parameters, None).await?
            }
        };
        Keys::temporary(&answer["Credentials"])
    }
}

async fn from_metadata(metadata: &str, name: Option<&str>) -> Result<Keys, Failure> {
    let fetch = async {
        let http = reqwest::Client::builder().no_proxy().timeout(Duration::from_secs(2)).build()?;
        let text = |request: reqwest::RequestBuilder| async { request.send().await?.error_for_status()?.text().await };
        let token = text(
            http.put(format!("{metadata}/latest/api/token")).header("x-aliyun-ecs-metadata-token-ttl-seconds", "60"),
        )
        .await?;
        let get = |role: &str| {
            text(
                http.get(format!("{metadata}/latest/meta-data/ram/security-credentials/{role}"))
                    .header("x-aliyun-ecs-metadata-token", &token),
            )
        };
        let role = match name {
            Some(name) => name.to_owned(),
            None => get("").await?,
        };
        get(role.trim()).await
    };
    let body = fetch
        .await
        .map_err(|_| Failure::lasting(format!("{NONE_FOUND}; nor does this machine have an instance role")))?;
    Keys::temporary(&serde_json::from_str(&body).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;

    use super::*;

    #[test]
    fn keys_go_stale_before_they_expire() {
        for (life, margin) in [(60, 5..=5), (6, 2..=3)] {
            let expires = Utc::now() + TimeDelta::minutes(life);
            let issued = serde_json::json!({"AccessKeyId": "a", "AccessKeySecret": "b", "SecurityToken": "c", "Expiration": expires});
            let keys = Keys::temporary(&serde_json::from_str(&issued.to_string()).unwrap()).unwrap();
            assert!(keys.is_fresh() && margin.contains(&(expires - keys.stale_at.unwrap()).num_minutes()));
        }
    }
}
