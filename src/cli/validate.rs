//! `validate`: reads declarations with no cloud.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::config::Config;
use super::options::{ScanArgs, TextOrJson};
use super::{Exit, options, output};
use crate::model::SCHEMA;
use crate::report::validation::{self, DeclaredResource, Validation};
use crate::report::write_json;
use crate::scan::Scanner;

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, or - for standard input [default: the config's sources]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    exclude: options::Exclude,
    #[command(flatten)]
    output: options::SimpleOutput,
    /// Also check the declarations against this specification: a file, folder or URL; repeatable
    #[arg(long = "spec", value_name = "PATH", env = "FLEETDRIFT_SPEC")]
    specs: Vec<String>,
}

pub(super) async fn run(args: Args, config: Config) -> Result<Exit> {
    let scan = ScanArgs { paths: args.paths, exclude: args.exclude, specs: args.specs, ..ScanArgs::default() };
    let settings = scan.settings(config)?;
    ensure!(!settings.sources.is_empty(), "give a PATH to validate, or a --config that has sources");
    let (declarations, problems) = Scanner::new(settings, None).validate().await;
    let resources = declarations
        .iter()
        .map(|declaration| DeclaredResource { at: &declaration.at, type_name: &declaration.type_name })
        .collect();
    let validation = Validation { schema: SCHEMA, resources, problems: &problems };
    output::print(|pen| match args.output.format {
        TextOrJson::Text => validation::text(&validation, pen),
        TextOrJson::Json => write_json(&validation, pen.out),
    })?;
    output::repeat_problems(&problems.errors, problems.warnings.iter());
    Ok(Exit::unless_failed(&problems.errors))
}
