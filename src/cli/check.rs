//! `check`: one scan, and its report.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::config::Config;
use super::filters::Filters;
use super::{Exit, options, output};
use crate::report::ReportFormat;
use crate::scan::Scanner;
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    /// Also store the scan in this database, so that later runs know since when each finding is open
    #[arg(long, value_name = "FILE")]
    db: Option<PathBuf>,
    #[command(flatten)]
    scan: options::ScanArgs,
    #[command(flatten)]
    output: options::Output,
    /// Print a diff of user data that differs, including any secrets in it
    #[arg(long)]
    show_user_data: bool,
    #[command(flatten)]
    filters: Filters,
}

pub(super) async fn run(args: Args, config: Config) -> Result<Exit> {
    if args.show_user_data {
        ensure!(args.output.format == ReportFormat::Text, "--show-user-data works only with --format text");
    }
    let filter = args.filters.parse(None)?;
    let gates = args.output.gates(&config.gates());
    let mut settings = args.scan.settings(config)?;
    settings.keep_user_data = args.show_user_data;
    settings.keep_roster = filter.needs_rosters();
    let store = match &args.db {
        Some(path) => Some(Store::open(path).await?),
        None => None,
    };
    let scanner = Scanner::new(settings, store);
    let report = output::with_progress(&scanner.meter, scanner.clone().scan()).await??;
    if let Some(store) = &scanner.store {
        store.close().await;
    }
    let report = filter.apply(report).map_err(anyhow::Error::msg)?;
    output::print_report(&report, &args.output, &gates)
}
