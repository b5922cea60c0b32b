//! The config file's tables, and how it is read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde::Deserialize;

use super::config_file::ConfigFile;
use super::ignore_rules::IgnoreRule;
use super::options::is_url;
use super::roots::{BackendConfig, TerraformTable, VarFiles};
use super::targets::ParsedTarget;
use super::values::{AccountId, Address, Parsed, Share};
use crate::clouds::AlibabaSettings;
use crate::daemon::Schedule;
use crate::document;
use crate::exclude::Exclusion;
use crate::files::Input;
use crate::model::{FindingKind, MaxAge, Problem, Str};
use crate::report::Gate;
use crate::scan::{Region, Shard};
use crate::store::MaxSize;

const FAIL_ON_BY_DEFAULT: [FindingKind; 6] = [
    FindingKind::Drift,
    FindingKind::Missing,
    FindingKind::Unbound,
    FindingKind::Outdated,
    FindingKind::CannotLaunch,
    FindingKind::OldImage,
];

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub db: Option<PathBuf>,
    /// How long the past is kept.
    pub retention: Option<Parsed<humantime::Duration>>,
    /// The size, such as 2GiB, at which the oldest history is pruned; or "unlimited". The daemon's default is half of the
    /// database's volume.
    pub max_db_size: Option<Parsed<MaxSize>>,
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
    pub targets: Vec<ParsedTarget>,
    pub shard: Option<Parsed<Shard>>,
    pub live: Vec<PathBuf>,
    pub fail_on: Option<Vec<Parsed<Gate>>>,
    pub scan: ScanTable,
    pub images: ImagesTable,
    pub metrics: MetricsTable,
    pub crossplane: CrossplaneTable,
    pub terraform: TerraformTable,
    pub alibaba: AlibabaSettings,
    pub cloudtrail: CloudTrailTable,
    #[serde(rename = "source")]
    pub sources: Vec<SourceTable>,
    /// Files and folders to leave out of every source, written as in .gitignore.
    pub exclude: Vec<Parsed<Exclusion>>,
    pub ignore: Vec<IgnoreRule>,
}

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Scan")]
pub struct ScanTable {
    pub deep: bool,
    pub attribute_budget: Option<usize>,
    pub concurrency: Option<std::num::NonZeroU16>,
    pub rate_share: Option<Share>,
    pub deadline: Option<Parsed<humantime::Duration>>,
}

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Images")]
pub struct ImagesTable {
    /// An instance whose image is older than this is an old_image finding.
    pub max_age: Option<Parsed<MaxAge>>,
}

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Metrics")]
pub struct MetricsTable {
    pub max_series: Option<usize>,
    pub tag_labels: Vec<String>,
}

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Crossplane")]
pub struct CrossplaneTable {
    pub provider_configs: BTreeMap<Str, AccountId>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Source")]
pub struct SourceTable {
    pub name: Option<Str>,
    pub path: PathBuf,
    pub stack: Option<Str>,
    pub account: Option<AccountId>,
    pub region: Option<Parsed<Region>>,
    /// Files and folders to leave out, written as in .gitignore.
    #[serde(default)]
    pub exclude: Vec<Parsed<Exclusion>>,
    /// The Terraform workspaces to read, by name or pattern. Default: all.
    #[serde(default)]
    pub workspaces: Vec<String>,
    /// Files of variables, as for -var-file: a list, or a table of lists by workspace.
    pub var_files: Option<VarFiles>,
    /// What completes a backend, as for -backend-config: a list of files and KEY=VALUE, or a table of values.
    pub backend_config: Option<BackendConfig>,
    #[serde(skip)]
    pub config_folder: PathBuf,
}

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "CloudTrail")]
pub struct CloudTrailTable {
    pub enabled: Option<bool>,
    /// How long after a finding opens to look again; the last look is at four times this.
    pub retry: Option<Parsed<humantime::Duration>>,
}

impl Config {
    pub fn load(file: Option<&ConfigFile>) -> Result<Self> {
        let Some(file) = file else { return Ok(Self::default()) };
        let mut config = Self::read(file.path()).map_err(|problem| anyhow!("{problem}"))?;
        file.check_trust(&config)?;
        config.resolve_paths(file.path().parent().unwrap_or(Path::new("")));
        Ok(config)
    }

    fn read(path: &Path) -> Result<Self, Problem> {
        let input = Input::Path(path.into());
        let bytes = input.read()?;
        let text = document::decode(&bytes);
        toml::from_str(&text).map_err(|error| {
            let line = error.span().map_or(0, |span| line_at(&text, span.start));
            Problem::at(&input.name(), line, error.message().trim().replace('\n', "; "))
        })
    }

    /// Makes relative paths and patterns start from the config file's own folder.
    fn resolve_paths(&mut self, folder: &Path) {
        for source in &mut self.sources {
            if !is_url(&source.path) {
                source.path = folder.join(&source.path);
            }
            source.config_folder = folder.into();
            for Parsed(exclusion) in &mut source.exclude {
                exclusion.base = folder.into();
            }
        }
        for Parsed(exclusion) in &mut self.exclude {
            exclusion.base = folder.into();
        }
        for path in self.db.iter_mut().chain(&mut self.live) {
            *path = folder.join(&*path);
        }
        for spec in &mut self.specs {
            if !is_url(&*spec) {
                *spec = folder.join(&*spec).to_string_lossy().into_owned();
            }
        }
    }

    /// What fails a report, unless a flag says otherwise.
    pub fn gates(&self) -> Vec<Gate> {
        match &self.fail_on {
            Some(gates) => gates.iter().map(|Parsed(gate)| *gate).collect(),
            None => FAIL_ON_BY_DEFAULT.map(Gate::Kind).into(),
        }
    }
}

/// Counts from 1.
fn line_at(text: &str, offset: usize) -> u32 {
    let line_breaks = text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
    line_breaks as u32 + 1
}
