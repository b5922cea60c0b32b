//! Options that several commands share, and how they combine with the config file.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::config::Config;
use super::sources::{self, Listed};
use crate::clouds::alibaba::Endpoints;
use crate::compare::Rule;
use crate::exclude::Exclusion;
use crate::files::Input;
use crate::model::{Place, Problem, Time, parse_time};
use crate::report::{Gate, Gates, ReportFormat};
use crate::scan::{Region, Settings, Shard, SpecSource, now};

#[derive(Clone, clap::Args)]
pub struct Db {
    /// [default: fleetdrift.db]
    #[arg(long, value_name = "FILE", env = "FLEETDRIFT_DB")]
    db: Option<PathBuf>,
}

impl Db {
    pub fn path(self, config: &mut Config) -> PathBuf {
        self.db.or(config.db.take()).unwrap_or("fleetdrift.db".into())
    }
}

/// Where live state comes from.
#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Live state")]
pub struct Cloud {
    /// Repeatable; `all` is every enabled one [default: the regions that the declarations name, else the SDK's own]
    #[arg(long = "region", value_name = "REGION", env = "FLEETDRIFT_REGION", value_delimiter = ',')]
    pub regions: Vec<Region>,
    /// The AWS profile to use, or the Alibaba Cloud one if only that is scanned
    #[arg(long, env = "FLEETDRIFT_PROFILE")]
    profile: Option<String>,
    /// Recorded answers of the `aws` or `aliyun` CLI, in place of the cloud; repeatable
    #[arg(long, value_name = "PATH", env = "FLEETDRIFT_LIVE")]
    live: Vec<PathBuf>,
    /// Scan only this part of the scopes; I counts from 0
    #[arg(long, value_name = "I/N", env = "FLEETDRIFT_SHARD")]
    shard: Option<Shard>,
}

#[derive(Clone, Default, clap::Args)]
pub struct Exclude {
    /// Leave files or folders out of the sources, written as in .gitignore; repeatable, and adds to the config's
    #[arg(long = "exclude", value_name = "GLOB", env = "FLEETDRIFT_EXCLUDE", value_delimiter = ',')]
    exclusions: Vec<Exclusion>,
}

/// What a scan compares.
#[derive(Clone, Default, clap::Args)]
pub struct Scan {
    /// Declarations: files, folders, - for standard input, s3://BUCKET/KEY* or k8s://[CONTEXT]
    /// [default: the config's sources]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub exclude: Exclude,
    /// A CloudFormation or ROS stack and its template; without one, its deployed template, and NAME can be a
    /// pattern; repeatable
    #[arg(long = "stack", value_name = "NAME[=TEMPLATE]", env = "FLEETDRIFT_STACK")]
    pub stacks: Vec<String>,
    /// A specification's file, folder or URL; repeatable, oldest first. The last of a family is in force, and the first
    /// is the baseline for spec_change [default: the built-in rules]
    #[arg(long = "spec", value_name = "PATH", env = "FLEETDRIFT_SPEC")]
    pub specs: Vec<String>,
    #[command(flatten)]
    pub cloud: Cloud,
    /// Read every declared per-instance attribute, and members' too, however many calls it takes
    #[arg(long, env = "FLEETDRIFT_DEEP", value_parser = clap::builder::BoolishValueParser::new())]
    pub deep: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// Of the report on standard output
    #[arg(long, default_value = "text", env = "FLEETDRIFT_FORMAT", value_parser = one_of(ReportFormat::ALL, ReportFormat::as_str))]
    pub format: ReportFormat,
    /// List what the text and Markdown reports otherwise fold to a count
    #[arg(long)]
    pub all: bool,
    /// What makes the exit status 1: finding kinds, replacement, unverified, or none
    /// [default: drift,missing,unbound,outdated; for spec impact, spec_change; for demo, none]
    #[arg(long, value_name = "KINDS", env = "FLEETDRIFT_FAIL_ON", value_delimiter = ',')]
    fail_on: Option<Vec<Gate>>,
}

#[derive(clap::Args)]
pub struct TextOrJson {
    /// Of standard output
    #[arg(long, default_value = "text", value_parser = one_of(&[ReportFormat::Text, ReportFormat::Json], ReportFormat::as_str))]
    format: ReportFormat,
}

impl TextOrJson {
    pub fn is_json(&self) -> bool {
        self.format == ReportFormat::Json
    }
}

/// Parses one of a closed set of words, and lists them in the help.
pub fn one_of<T: FromStr<Err = String> + Copy + Send + Sync + 'static>(
    all: &[T],
    word: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().copied().map(word)).try_map(|word| word.parse())
}

impl Output {
    pub(super) fn gates(&self, by_default: &[Gate]) -> Gates {
        Gates(self.fail_on.clone().unwrap_or(by_default.into()))
    }
}

impl Scan {
    pub fn settings(self, config: Config) -> Result<Settings> {
        let (Self { paths, exclude, stacks, specs, cloud, deep }, defaults) = (self, Settings::default());
        fn either<T>(flags: Vec<T>, file: impl IntoIterator<Item = T>) -> Vec<T> {
            if flags.is_empty() { file.into_iter().collect() } else { flags }
        }
        let given = !paths.is_empty() || !stacks.is_empty();
        let mut stacks = stacks
            .iter()
            .map(|stack| stack.split_once('=').map_or((stack.as_str(), None), |(name, file)| (name, Some(file))))
            .collect::<Vec<_>>();
        let with_file = stacks.extract_if(.., |(_, file)| file.is_some());
        let mut listed = Vec::from_iter(with_file.map(|(name, file)| Listed {
            name: Some(name.into()),
            stack: Some(name.into()),
            ..Listed::at(file.unwrap_or_default().into())
        }));
        listed.extend(paths.into_iter().map(Listed::at));
        if !given {
            listed.extend(config.sources.into_iter().map(|source| Listed {
                name: source.name.or(source.stack.clone()),
                place: Place {
                    account: source.account.map(|id| id.0),
                    region: source.region.map(|region| region.0.name).filter(|name| name != crate::scan::ALL_REGIONS),
                    ..Place::default()
                },
                path: source.path,
                stack: source.stack,
                exclusions: source.exclude.into_iter().map(|exclusion| exclusion.0).collect(),
            }));
        }
        // The last pattern that matches decides, so the more particular ones come later.
        for source in &mut listed {
            source.exclusions.splice(..0, config.exclude.iter().map(|exclusion| exclusion.0.clone()));
            source.exclusions.extend(exclude.exclusions.iter().cloned());
        }
        let mut targets = Vec::from_iter(config.targets.into_iter().map(|table| table.0));
        targets.iter_mut().filter(|_| !cloud.regions.is_empty()).for_each(|target| target.regions.clear());
        let endpoint = |own| std::env::var("ALIBABA_CLOUD_ENDPOINT").ok().filter(|url| !url.is_empty()).or(own);
        Ok(Settings {
            sources: sources::named(listed)?,
            stacks: if given { stacks.into_iter().map(|(name, _)| name.into()).collect() } else { config.stacks },
            live: either(cloud.live, config.live).iter().map(|path| input(path)).collect::<Result<_>>()?,
            regions: either(cloud.regions, config.regions.into_iter().map(|region| region.0)),
            targets,
            shard: cloud.shard.or(config.shard.map(|shard| shard.0)).unwrap_or(defaults.shard),
            concurrency: config.scan.concurrency.map_or(defaults.concurrency, |scopes| scopes.get().into()),
            profile: cloud.profile.or(config.profile),
            alibaba_profile: config.alibaba.profile,
            alibaba_endpoints: Endpoints {
                ecs: endpoint(config.alibaba.ecs_endpoint),
                ros: endpoint(config.alibaba.ros_endpoint),
                sts: endpoint(config.alibaba.sts_endpoint),
            },
            provider_configs: config
                .crossplane
                .provider_configs
                .into_iter()
                .map(|(name, account)| (name, account.0))
                .collect(),
            specs: either(specs, config.specs).iter().map(|spec| spec_source(spec)).collect::<Result<_>>()?,
            ignore: config.ignore.into_iter().zip(1..).map(|(rule, number)| Rule { number, ..rule.0 }).collect(),
            cloudtrail_retry: config
                .cloudtrail
                .retry
                .map(|retry| retry.0.into())
                .or(defaults.cloudtrail_retry)
                .filter(|_| config.cloudtrail.enabled != Some(false)),
            retention: config.retention.map(|retention| retention.0.into()),
            deep: deep || config.scan.deep,
            attribute_budget: config.scan.attribute_budget.unwrap_or(defaults.attribute_budget),
            rate_share: config.scan.rate_share.map_or(defaults.rate_share, |share| share.0),
            deadline: config.scan.deadline.map_or(defaults.deadline, |deadline| deadline.0.into()),
            ..defaults
        })
    }
}

pub fn time(text: &str) -> Result<Time, String> {
    parse_time(text, now())
}

pub fn input(path: &Path) -> Result<Input> {
    // It can be read only once, and a reload asks again.
    static STDIN: OnceLock<Result<Input, Problem>> = OnceLock::new();
    let read = || Input::argument(path);
    if path == Path::new("-") { STDIN.get_or_init(read).clone() } else { read() }
        .map_err(|problem| anyhow!("{problem}"))
}

pub fn spec_source(argument: &str) -> Result<SpecSource> {
    match argument.split_once("://") {
        Some(("http" | "https", _)) => Ok(SpecSource::Url(
            argument.parse().map_err(|error| anyhow!("a specification's URL is not valid: {error}"))?,
        )),
        _ => Ok(SpecSource::Files(input(Path::new(argument))?)),
    }
}
