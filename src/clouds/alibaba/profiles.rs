//! The profiles of the `aliyun` CLI, in `~/.aliyun/config.json`.

use super::credentials::{Keys, Provided, instance_role, is_true, session_name};
use crate::document::{self, Node};

/// Profiles can name each other; a longer chain is a loop.
const LONGEST_CHAIN: usize = 8;

#[derive(Default)]
pub struct Profiles {
    config: Node,
}

impl Profiles {
    /// There are none if there is no such file, or if the environment switches it off.
    pub fn load() -> Result<Self, String> {
        let Some(file) = std::env::home_dir().map(|home| home.join(".aliyun/config.json")) else {
            return Ok(Self::default());
        };
        if !file.exists() || is_true("CLI_PROFILE_DISABLED") {
            return Ok(Self::default());
        }
        let bytes = std::fs::read(&file).map_err(|error| format!("{} cannot be read: {error}", file.display()))?;
        let config = serde_json::from_str(&document::decode(&bytes))
            .map_err(|error| format!("{} cannot be parsed: {error}", file.display()))?;
        Ok(Self { config })
    }

    /// The name of the one that the CLI uses.
    pub fn current(&self) -> Option<&str> {
        self.config["current"].word()
    }

    pub fn region(&self, name: &str) -> Option<&str> {
        self.named(name)?.node["region_id"].word()
    }

    pub fn credentials(&self, name: &str) -> Result<Provided, String> {
        self.credentials_within(name, LONGEST_CHAIN)
    }

    fn named<'a>(&'a self, name: &str) -> Option<AliyunProfile<'a>> {
        let node = self.config["profiles"].items().iter().find(|profile| profile["name"].text() == Some(name))?;
        Some(AliyunProfile { node })
    }

    fn credentials_within(&self, name: &str, links_left: usize) -> Result<Provided, String> {
        let unusable =
            || format!("~/.aliyun/config.json has no usable profile {name}; run `aliyun configure --profile {name}`");
        if links_left == 0 {
            return Err(unusable());
        }
        let profile = self.named(name).ok_or_else(unusable)?;
        match profile.node["mode"].word().unwrap_or("AK") {
            "AK" => profile.keys(None),
            "StsToken" => profile.keys(Some(profile.required("sts_token")?)),
            "RamRoleArn" => profile.role(profile.keys(None)?),
            "ChainableRamRoleArn" => {
                profile.role(self.credentials_within(&profile.required("source_profile")?, links_left - 1)?)
            }
            "EcsRamRole" => instance_role(profile.optional("ram_role_name")),
            "OIDC" => profile.oidc(),
            mode => Err(format!(
                "the Alibaba Cloud profile {name} has the mode {mode}, which fleetdrift does not support; \
                 use keys, a role or OIDC"
            )),
        }
    }
}

struct AliyunProfile<'a> {
    node: &'a Node,
}

impl AliyunProfile<'_> {
    fn optional(&self, key: &str) -> Option<String> {
        self.node[key].word().map(str::to_owned)
    }

    fn required(&self, key: &str) -> Result<String, String> {
        let name = self.node["name"].text().unwrap_or_default();
        self.optional(key).ok_or_else(|| format!("the Alibaba Cloud profile {name} has no {key}"))
    }

    fn keys(&self, token: Option<String>) -> Result<Provided, String> {
        Ok(Provided::Keys(Keys::fixed(self.required("access_key_id")?, self.required("access_key_secret")?, token)))
    }

    fn role(&self, source: Provided) -> Result<Provided, String> {
        Ok(Provided::Role {
            arn: self.required("ram_role_arn")?,
            session: session_name(self.optional("ram_session_name")),
            external_id: self.optional("external_id"),
            source: Box::new(source),
        })
    }

    fn oidc(&self) -> Result<Provided, String> {
        Ok(Provided::Oidc {
            arn: self.required("ram_role_arn")?,
            session: session_name(self.optional("ram_session_name")),
            provider: self.required("oidc_provider_arn")?,
            token_file: self.required("oidc_token_file")?.into(),
        })
    }
}
