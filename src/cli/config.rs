//! The config file. Values are checked as they are parsed, so that each error has its line.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, anyhow};
use serde::{Deserialize, Deserializer};

use super::config_file::ConfigFile;
use super::ignore_rules::IgnoreRule;
use super::targets::TargetTable;
use crate::daemon::Schedule;
use crate::document;
use crate::exclude::Exclusion;
use crate::files::Input;
use crate::model::{FindingKind, Problem, Provider, Str, is_account, is_alibaba_region, is_region};
use crate::report::Gate;
use crate::scan::{ALL_REGIONS, Region, Shard};

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub db: Option<PathBuf>,
    /// How long the past is kept.
    pub retention: Option<Parsed<humantime::Duration>>,
    pub listen: Option<Parsed<Address>>,
    pub allowed_hosts: Vec<String>,
    pub external_url: Option<Parsed<reqwest::Url>>,
    pub schedule: Option<Parsed<Schedule>>,
    pub spec_schedule: Option<Parsed<Schedule>>,
    pub specs: Vec<String>,
    pub stacks: Vec<Str>,
    pub regions: Vec<Parsed<Region>>,
    pub profile: Option<String>,
    #[serde(rename = "target")]
    pub targets: Vec<TargetTable>,
    pub shard: Option<Parsed<Shard>>,
    pub live: Vec<PathBuf>,
    pub fail_on: Option<Vec<Parsed<Gate>>>,
    pub scan: Scan,
    pub metrics: Metrics,
    pub crossplane: Crossplane,
    pub alibaba: Alibaba,
    pub cloudtrail: CloudTrail,
    #[serde(rename = "source")]
    pub sources: Vec<Source>,
    /// Files and folders to leave out of every source, written as in .gitignore.
    pub exclude: Vec<Parsed<Exclusion>>,
    pub ignore: Vec<IgnoreRule>,
}

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Scan {
    pub deep: bool,
    pub attribute_budget: Option<usize>,
    pub concurrency: Option<std::num::NonZeroU16>,
    pub rate_share: Option<Share>,
    pub deadline: Option<Parsed<humantime::Duration>>,
}

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Metrics {
    pub max_series: Option<usize>,
    pub tag_labels: Vec<String>,
}

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Crossplane {
    pub provider_configs: BTreeMap<Str, Account>,
}

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Alibaba {
    pub profile: Option<String>,
    pub ecs_endpoint: Option<String>,
    pub ros_endpoint: Option<String>,
    pub sts_endpoint: Option<String>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub name: Option<Str>,
    pub path: PathBuf,
    pub stack: Option<Str>,
    pub account: Option<Account>,
    pub region: Option<Parsed<Region>>,
    /// Files and folders to leave out, written as in .gitignore.
    #[serde(default)]
    pub exclude: Vec<Parsed<Exclusion>>,
}

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CloudTrail {
    pub enabled: Option<bool>,
    /// How long after a finding opens to look again; the last look is at four times this.
    pub retry: Option<Parsed<humantime::Duration>>,
}

impl Config {
    /// Relative paths in it start from its own folder.
    pub fn load(file: Option<&ConfigFile>) -> Result<Self> {
        let Some(file) = file else { return Ok(Self::default()) };
        let path = file.path();
        let (input, folder) = (Input::Path(path.into()), path.parent().unwrap_or(Path::new("")));
        let refuse = |problem: Problem| anyhow!("{problem}");
        let bytes = input.read().map_err(refuse)?;
        let text = document::decode(&bytes);
        let mut config: Self = toml::from_str(&text).map_err(|error| {
            let line =
                error.span().map_or(0, |span| 1 + text.bytes().take(span.start).filter(|byte| *byte == b'\n').count());
            refuse(Problem::at(&input.name(), line as u32, error.message().trim().replace('\n', "; ")))
        })?;
        file.vet(&config)?;
        let of_sources = config.sources.iter_mut().flat_map(|source| &mut source.exclude);
        for Parsed(exclusion) in config.exclude.iter_mut().chain(of_sources) {
            exclusion.base = folder.into();
        }
        let sources = config
            .sources
            .iter_mut()
            .map(|source| &mut source.path)
            .filter(|path| !path.to_string_lossy().contains("://"));
        for path in sources.chain(&mut config.db).chain(&mut config.live) {
            *path = folder.join(&*path);
        }
        for spec in config.specs.iter_mut().filter(|spec| !spec.contains("://")) {
            *spec = folder.join(&*spec).to_string_lossy().into_owned();
        }
        Ok(config)
    }

    /// What fails a report, unless a flag says otherwise.
    pub fn gates(&self) -> Vec<Gate> {
        let by_default = [FindingKind::Drift, FindingKind::Missing, FindingKind::Unbound, FindingKind::Outdated];
        self.fail_on
            .as_ref()
            .map_or(by_default.map(Gate::Kind).into(), |gates| gates.iter().map(|gate| gate.0).collect())
    }
}

/// A string in the file that parses as its flag does.
#[derive(schemars::JsonSchema)]
#[schemars(with = "String", inline, bound = "", rename = "Parsed", description = "")]
pub struct Parsed<T>(pub T);

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Self).map_err(serde::de::Error::custom)
    }
}

impl FromStr for Region {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (provider, name) =
            text.trim().split_once('/').map_or((None, text.trim()), |(provider, name)| (Some(provider), name));
        let provider = provider.map(str::parse).transpose()?.or(is_alibaba_region(name).then_some(Provider::Alibaba));
        match name == ALL_REGIONS || is_region(name) || is_alibaba_region(name) {
            true => Ok(Self { provider, name: name.into() }),
            false => Err(format!(
                "{text:?} is not the name of a region, such as us-east-1, cn-hangzhou, alibaba/ap-southeast-1 or all"
            )),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Address(pub SocketAddr);

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = text.to_socket_addrs().ok().and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
        found
            .map(Self)
            .ok_or_else(|| format!("{text:?} is not an address and port, such as 127.0.0.1:9753 or 0.0.0.0:9753"))
    }
}

/// An account's id, with or without quotes, and with or without the console's hyphens.
#[derive(Deserialize, schemars::JsonSchema)]
#[serde(try_from = "toml::Value")]
#[schemars(!try_from, with = "serde_json::Value")]
pub struct Account(pub Str);

impl TryFrom<toml::Value> for Account {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let id = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().replace('-', ""));
        if is_account(&id) {
            Ok(Self(id.into()))
        } else {
            Err(format!("{value} is not an account's id of 12 digits, or 16 on Alibaba Cloud"))
        }
    }
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(try_from = "f64")]
pub struct Share(pub f64);

impl TryFrom<f64> for Share {
    type Error = &'static str;

    fn try_from(share: f64) -> Result<Self, Self::Error> {
        if share == 0.0 || (0.01..=100.0).contains(&share) {
            Ok(Self(share))
        } else {
            Err("give a share from 0.01 to 100, or 0 for no pacing")
        }
    }
}
