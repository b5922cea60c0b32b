//! Options that several commands share.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, anyhow, bail};
use clap::builder::{BoolishValueParser, PossibleValue};

use super::config::Config;
use crate::exclude::Exclusion;
use crate::files::Input;
use crate::model::{GivenTime, MaxAge, Problem, Time};
use crate::report::{Gate, Gates, ReportFormat};
use crate::scan::{Region, Shard, SpecSource, now};

const DB_VARIABLE: &str = "FLEETDRIFT_DB";

#[derive(Clone, clap::Args)]
pub struct Db {
    /// The database of scans [default: fleetdrift.db]
    #[arg(long, value_name = "FILE", env = DB_VARIABLE)]
    db: Option<PathBuf>,
}

impl Db {
    /// For a command whose own `--db` also chooses to read a database, which the variable must not do.
    pub fn or_variable(flag: Option<PathBuf>) -> Self {
        Self { db: flag.or(std::env::var_os(DB_VARIABLE).map(PathBuf::from)) }
    }

    pub fn path(self, config: &Config) -> PathBuf {
        self.db.or(config.db.clone()).unwrap_or("fleetdrift.db".into())
    }
}

/// Where live state comes from.
#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Live state")]
pub struct CloudArgs {
    /// Scan this region, or `all` for every enabled one; repeatable
    /// [default: the regions that the declarations name, else the profile's region]
    #[arg(long = "region", value_name = "REGION", env = "FLEETDRIFT_REGION", value_delimiter = ',')]
    pub regions: Vec<Region>,
    /// The AWS profile to use, or the Alibaba Cloud one if only that is scanned
    #[arg(long, env = "FLEETDRIFT_PROFILE")]
    pub profile: Option<String>,
    /// Read saved output of the `aws` or `aliyun` CLI from this file or folder, and call no cloud; repeatable
    #[arg(long, value_name = "PATH", env = "FLEETDRIFT_LIVE")]
    pub live: Vec<PathBuf>,
    /// Split the accounts and regions into N parts, and scan only part I, counting from 0
    #[arg(long, value_name = "I/N", env = "FLEETDRIFT_SHARD")]
    pub shard: Option<Shard>,
}

impl CloudArgs {
    /// With a database nothing is scanned, so `--region` narrows the stored report instead.
    pub fn region_filter(&self) -> Result<Option<String>> {
        match self.regions.as_slice() {
            [] => Ok(None),
            [only] => Ok(Some(only.name.to_string())),
            _ => bail!("with --db, give one --region"),
        }
    }
}

#[derive(Clone, Default, clap::Args)]
pub struct Exclude {
    /// Leave files or folders out of the sources, written as in .gitignore; repeatable, and adds to the config's
    #[arg(long = "exclude", value_name = "GLOB", env = "FLEETDRIFT_EXCLUDE", value_delimiter = ',')]
    pub exclusions: Vec<Exclusion>,
}

/// What a scan compares.
#[derive(Clone, Default, clap::Args)]
pub struct ScanArgs {
    /// Declarations: files, folders, - for standard input, s3://BUCKET/KEY* or k8s://[CONTEXT]
    /// [default: the config's sources]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub exclude: Exclude,
    /// Compare this CloudFormation or ROS stack with the file TEMPLATE, or else with its deployed template. Without
    /// TEMPLATE, NAME can be a pattern such as web-*; repeatable
    #[arg(long = "stack", value_name = "NAME[=TEMPLATE]", env = "FLEETDRIFT_STACK")]
    pub stacks: Vec<String>,
    /// Take update rules from this specification: a file, folder or URL. Repeat it, oldest first, to get a spec_change
    /// finding for what changed from the first version to the last [default: the built-in rules]
    #[arg(long = "spec", value_name = "PATH", env = "FLEETDRIFT_SPEC")]
    pub specs: Vec<String>,
    /// Raise an old_image finding for each instance whose image is older than this, such as 90d
    #[arg(long, value_name = "AGE", env = "FLEETDRIFT_MAX_IMAGE_AGE")]
    pub max_image_age: Option<MaxAge>,
    #[command(flatten)]
    pub cloud: CloudArgs,
    /// Read user data and protection from every instance, a call each, and take nothing as proved by CloudTrail. There
    /// is then no deadline
    #[arg(long, env = "FLEETDRIFT_DEEP", value_parser = BoolishValueParser::new())]
    pub deep: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// The format to print the report in
    #[arg(long, default_value = "text", env = "FLEETDRIFT_FORMAT", value_enum)]
    pub format: ReportFormat,
    /// List everything that the text and Markdown reports would only count
    #[arg(long)]
    pub all: bool,
    /// Exit with status 1 on any of these: kinds of finding, replacement, unverified, or none
    /// [default: drift,missing,unbound,outdated,cannot_launch,old_image; for spec impact, spec_change; for demo, none]
    #[arg(long, value_name = "KINDS", env = "FLEETDRIFT_FAIL_ON", value_delimiter = ',')]
    fail_on: Option<Vec<Gate>>,
}

impl clap::ValueEnum for ReportFormat {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.as_str()))
    }
}

impl Output {
    pub(super) fn gates(&self, by_default: &[Gate]) -> Gates {
        Gates(self.fail_on.clone().unwrap_or(by_default.into()))
    }
}

/// For the commands that print something other than a report.
#[derive(clap::Args)]
pub struct SimpleOutput {
    /// The format to print in
    #[arg(long, value_enum, default_value = "text")]
    pub format: TextOrJson,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

pub fn time(text: &str) -> Result<GivenTime, String> {
    GivenTime::parse(text, now())
}

pub fn as_of(text: &str) -> Result<Time, String> {
    time(text).map(GivenTime::as_of)
}

pub fn is_url(path: impl AsRef<Path>) -> bool {
    path.as_ref().to_string_lossy().contains("://")
}

pub fn input(path: &Path) -> Result<Input> {
    // Standard input can be read only once, and a reload of the config asks for it again.
    static STDIN: OnceLock<Result<Input, Problem>> = OnceLock::new();
    let read = || Input::argument(path);
    let input = if path == Path::new("-") { STDIN.get_or_init(read).clone() } else { read() };
    input.map_err(|problem| anyhow!("{problem}"))
}

pub fn spec_source(argument: &str) -> Result<SpecSource> {
    if argument.starts_with("http://") || argument.starts_with("https://") {
        let url = argument.parse().map_err(|error| anyhow!("a specification's URL is not valid: {error}"))?;
        Ok(SpecSource::Url(url))
    } else {
        Ok(SpecSource::Files(input(Path::new(argument))?))
    }
}
