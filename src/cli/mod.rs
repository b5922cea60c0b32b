//! The command line: one file a command.

mod backup;
mod check;
mod config;
mod config_file;
mod demo;
mod doctor;
mod filters;
mod generate;
mod history;
mod ignore;
mod ignore_rules;
mod inventory;
mod log;
mod options;
mod output;
mod preview;
mod report;
mod roots;
mod serve;
mod settings;
mod sources;
mod spec;
mod targets;
mod validate;
mod values;
mod versions;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::model::Problem;
use config::Config;
use config_file::ConfigFile;
use log::LogFormat;

const ABOUT: &str =
    "Finds what differs from what you declared, and whether fixing it means replacing the machine. Read-only.";
const AFTER_HELP: &str = "Start with `fleetdrift demo --once`.
Exit status: 0 clean, 1 findings, 2 something could not be read or checked.";

#[derive(Parser)]
#[command(version, about = ABOUT, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Read settings from this TOML file; flags and FLEETDRIFT_* variables override it, and demo ignores it
    /// [default: ./fleetdrift.toml, if it is there]
    #[arg(long, global = true, value_name = "FILE", env = "FLEETDRIFT_CONFIG", help_heading = "General")]
    config: Option<PathBuf>,
    /// Read no config file
    #[arg(long, global = true, help_heading = "General")]
    no_config: bool,
    /// The format of the log on standard error; set FLEETDRIFT_LOG=debug for more detail
    #[arg(
        long,
        global = true,
        value_enum,
        default_value = "text",
        env = "FLEETDRIFT_LOG_FORMAT",
        help_heading = "General"
    )]
    log_format: LogFormat,
}

#[derive(Subcommand)]
enum Command {
    /// Run the daemon on a built-in example estate, with no cloud account
    Demo(demo::Args),
    /// Scan once, and print the report
    Check(check::Args),
    /// Show which machines a plan, a template or a change to manifests would destroy, replace, roll or restart
    Preview(preview::Args),
    /// Scan at start and on a schedule, and serve metrics and reports
    Serve(serve::Args),
    /// Print the stored report, now or as it was
    Report(report::Args),
    /// List every instance with its type, template version and image, and the image's age
    Inventory(inventory::Args),
    /// Show one resource's changes and findings over time
    History(history::HistoryArgs),
    /// Show one resource's stored fields, now or as they were
    Show(history::ShowArgs),
    /// Show what changed in the live estate between two times
    Changes(history::ChangesArgs),
    /// Print ignore rules for the current findings
    Ignore(ignore::Args),
    /// Show a launch template's versions and who runs each, or the diff of two
    Versions(versions::Args),
    /// Read declarations with no cloud, and report mistakes with file and line
    Validate(validate::Args),
    /// Try each source and scope, and name each missing permission and what scans lose without it
    Doctor(doctor::Args),
    /// Copy the database, also while the daemon runs
    Backup(backup::Args),
    /// Diff versions of a resource specification, and find the declarations that a change touches
    #[command(subcommand)]
    Spec(spec::SpecCommand),
    /// Print completions, the man page, a JSON Schema or the API's description
    Generate {
        /// What to print
        what: generate::What,
    },
}

#[derive(Clone, Copy)]
enum Exit {
    Clean = 0,
    Findings = 1,
    Incomplete = 2,
}

impl Exit {
    /// For a command that has no findings to fail on.
    fn unless_failed(errors: &[Problem]) -> Self {
        if errors.is_empty() { Self::Clean } else { Self::Incomplete }
    }
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    log::start(cli.log_format, &cli.command);
    let exit = run_to_completion(cli).unwrap_or_else(|error| {
        output::print_error(&format_args!("{error:#}"));
        Exit::Incomplete
    });
    ExitCode::from(exit as u8)
}

fn run_to_completion(cli: Cli) -> Result<Exit> {
    let runtime = tokio::runtime::Runtime::new()?;
    let exit = runtime.block_on(run(cli));
    // An abandoned scan may still be parsing; nothing waits for its result.
    runtime.shutdown_background();
    exit
}

impl Cli {
    /// The config file to read. Tells the user when it is one that they did not name.
    fn config_file(&self) -> Option<ConfigFile> {
        if self.no_config || matches!(self.command, Command::Demo(_) | Command::Generate { .. }) {
            return None;
        }
        if let Some(path) = &self.config {
            return Some(ConfigFile::Named(path.clone()));
        }
        let found = ConfigFile::find()?;
        let note = "reading ./fleetdrift.toml; --no-config leaves it out";
        match self.log_format {
            LogFormat::Text => output::print_note(&note),
            LogFormat::Json => tracing::info!("{note}"),
        }
        Some(found)
    }
}

async fn run(cli: Cli) -> Result<Exit> {
    let file = cli.config_file();
    let config = || Config::load(file.as_ref());
    match cli.command {
        Command::Demo(args) => demo::run(args).await,
        Command::Check(args) => check::run(args, config()?).await,
        Command::Preview(args) => preview::run(args, config()?).await,
        Command::Serve(args) => serve::run(args, file.as_ref()).await,
        Command::Report(args) => report::run(args, config()?).await,
        Command::Inventory(args) => inventory::run(args, config()?).await,
        Command::History(args) => history::history(args, config()?).await,
        Command::Show(args) => history::show(args, config()?).await,
        Command::Changes(args) => history::changes(args, config()?).await,
        Command::Ignore(args) => ignore::run(args, config()?).await,
        Command::Doctor(args) => doctor::run(args, config()?).await,
        Command::Backup(args) => backup::run(args, config()?).await,
        Command::Generate { what } => generate::run(what),
        Command::Versions(args) => versions::run(args, config()?).await,
        Command::Validate(args) => validate::run(args, config()?).await,
        Command::Spec(command) => spec::run(command, config()?).await,
    }
}
