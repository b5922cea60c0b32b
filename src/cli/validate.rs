//! `validate`: reads declarations with no cloud.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::config::Config;
use super::{Exit, options, output};
use crate::model::{Declared, NotCompared, Problem, Problems, SCHEMA, count};
use crate::report::style::{BOLD, DIM, GREEN, PLAIN, Pen, RED, YELLOW};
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
    format: options::TextOrJson,
    /// Also hold them against this specification's file, folder or URL; repeatable
    #[arg(long = "spec", value_name = "PATH", env = "FLEETDRIFT_SPEC")]
    specs: Vec<String>,
}

#[derive(Serialize)]
struct Validation<'a> {
    schema: u32,
    resources: Vec<Listed<'a>>,
    #[serde(flatten)]
    problems: &'a Problems,
}

#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    at: &'a Declared,
    #[serde(rename = "type")]
    type_name: &'a str,
}

pub(super) async fn run(args: Args, config: Config) -> Result<Exit> {
    let scan = options::Scan { paths: args.paths, exclude: args.exclude, specs: args.specs, ..Default::default() };
    let settings = scan.settings(config)?;
    ensure!(!settings.sources.is_empty(), "give a PATH to validate, or a --config that has sources");
    let (declarations, problems) = Scanner::new(settings, None).validate().await;
    let resources = declarations.iter().map(|one| Listed { at: &one.at, type_name: &one.type_name }).collect();
    let validation = Validation { schema: SCHEMA, resources, problems: &problems };
    output::print(|pen| if args.format.is_json() { write_json(&validation, pen.out) } else { text(&validation, pen) })?;
    output::complain_of(!args.format.is_json(), &problems.errors, problems.warnings.iter());
    Ok(if problems.errors.is_empty() { Exit::Clean } else { Exit::Incomplete })
}

fn text(Validation { resources, problems, .. }: &Validation, pen: &mut Pen) -> std::io::Result<()> {
    for Listed { at, type_name } in resources {
        let place = if at.line == 0 { at.file.to_string() } else { format!("{}:{}", at.file, at.line) };
        pen.line(&[(PLAIN, &place), (PLAIN, &"  "), (BOLD, &at.address), (DIM, &"  "), (DIM, type_name)])?;
    }
    for NotCompared { what, count, reason, .. } in &problems.not_compared {
        pen.line(&[(DIM, &format_args!("not compared: {what} ({count}): {reason}"))])?;
    }
    let mut list = |style: anstyle::Style, level: &str, problems: &[Problem]| {
        problems.iter().try_for_each(|problem| pen.line(&[(style.bold(), &level), (PLAIN, problem)]))
    };
    list(YELLOW, "warning: ", &problems.warnings)?;
    list(RED, "error: ", &problems.errors)?;
    let counts = [
        count(resources.len(), "resource"),
        count(problems.errors.len(), "error"),
        count(problems.warnings.len(), "warning"),
    ];
    pen.line(&[(if problems.errors.is_empty() { GREEN } else { RED }.bold(), &counts.join(", "))])
}
