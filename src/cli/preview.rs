//! `preview`: what a proposed change would do to the machines.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, ensure};
use clap::builder::PossibleValue;

use super::config::Config;
use super::options::{CloudArgs, Exclude, ScanArgs};
use super::values::Parsed;
use super::{Exit, output, sources};
use crate::model::Effect;
use crate::report::RenderOptions;
use crate::report::preview::PreviewFormat;
use crate::scan::{Scanner, Shard};

/// Attributes only add cautions to a preview, so it does not wait for all of them.
const ATTRIBUTE_BUDGET: usize = 400;

#[derive(clap::Args)]
pub struct Args {
    /// What is proposed: a Terraform plan as JSON, templates, a cdk.out folder or manifests; files, folders, or - for
    /// standard input [default: the config's sources]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The manifests as they were, or the templates of stacks whose deployed ones cannot be read; repeatable
    #[arg(long, value_name = "PATH")]
    base: Vec<PathBuf>,
    #[command(flatten)]
    exclude: Exclude,
    /// Preview the file TEMPLATE as the next template of this CloudFormation or ROS stack; repeatable
    #[arg(long = "stack", value_name = "NAME=TEMPLATE")]
    stacks: Vec<String>,
    /// Take update rules from this specification: a file, folder or URL [default: the built-in rules]
    #[arg(long = "spec", value_name = "PATH", env = "FLEETDRIFT_SPEC")]
    specs: Vec<String>,
    /// Read termination protection and user data, which take an API call each, with no limit on calls
    #[arg(long)]
    deep: bool,
    #[command(flatten)]
    cloud: CloudArgs,
    /// The format to print the preview in
    #[arg(long, default_value = "text", value_enum, help_heading = "Output")]
    format: PreviewFormat,
    /// List everything that the text and Markdown previews would only count
    #[arg(long, help_heading = "Output")]
    all: bool,
    /// Exit with status 1 on any of these effects: destroy, replace, may_replace, roll, leave_outdated, restart,
    /// update, create, no_effect; or none
    #[arg(
        long,
        value_name = "EFFECTS",
        value_delimiter = ',',
        default_value = "destroy,replace,may_replace",
        help_heading = "Output"
    )]
    fail_on: Vec<Gate>,
}

impl clap::ValueEnum for PreviewFormat {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.as_str()))
    }
}

/// One word of `--fail-on`: an effect, or none.
#[derive(Clone)]
struct Gate(Option<Effect>);

impl FromStr for Gate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim() {
            "none" => Ok(Self(None)),
            word => word.parse().map(|effect| Self(Some(effect))).map_err(|not_one| format!("{not_one}, none")),
        }
    }
}

pub(super) async fn run(args: Args, config: Config) -> Result<Exit> {
    let names_templates = args.stacks.iter().all(|stack| stack.contains('='));
    ensure!(names_templates, "a preview needs the template that is proposed for a stack, as in --stack web=web.yaml");
    ensure!(args.cloud.shard.is_none(), "a preview covers every scope that the change touches, so it takes no --shard");
    let former = ScanArgs { paths: args.base, exclude: args.exclude.clone(), ..ScanArgs::default() };
    let exclusions = Vec::from_iter(config.exclude.iter().map(|Parsed(exclusion)| exclusion.clone()));
    let base = sources::choose(&former, Vec::new(), Vec::new(), &exclusions)?;
    let Args { paths, exclude, stacks, specs, cloud, deep, .. } = args;
    let mut settings = ScanArgs { max_image_age: None, paths, exclude, stacks, specs, cloud, deep }.settings(config)?;
    settings.attribute_budget.get_or_insert(ATTRIBUTE_BUDGET);
    ensure!(!settings.sources.is_empty(), "give a PATH to preview, such as a Terraform plan as JSON");
    settings.previews = true;
    settings.stacks.clear();
    settings.shard = Shard::ONLY;

    let scanner = Scanner::new(settings, None);
    let preview = output::with_progress(&scanner.meter, scanner.clone().preview(base.sources)).await?;
    let failing: Vec<Effect> = args.fail_on.iter().filter_map(|Gate(effect)| *effect).collect();
    output::print(|pen| {
        args.format.render(&preview, RenderOptions { colour: pen.colour, all: args.all }, &failing, pen)
    })?;
    let problems = &preview.problems;
    output::repeat_problems(&problems.errors, problems.warnings.iter());
    if !problems.errors.is_empty() {
        Ok(Exit::Incomplete)
    } else if preview.changes.iter().any(|change| failing.contains(&change.effect)) {
        Ok(Exit::Findings)
    } else {
        Ok(Exit::Clean)
    }
}
