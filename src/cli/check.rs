//! `check`: one scan, and its report.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::config::Config;
use super::{Exit, options, output};
use crate::report::{Filter, ReportFormat};
use crate::scan::{Scanner, Settings};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    /// Also store the scan here, so that findings keep their age
    #[arg(long, value_name = "FILE")]
    db: Option<PathBuf>,
    #[command(flatten)]
    scan: options::Scan,
    #[command(flatten)]
    output: options::Output,
    /// Print a diff of user data that differs, secrets and all
    #[arg(long)]
    show_user_data: bool,
    #[command(flatten)]
    filter: Filter,
}

pub(super) async fn run(args: Args, config: Config) -> Result<Exit> {
    ensure!(
        !args.show_user_data || args.output.format == ReportFormat::Text,
        "--show-user-data works only with --format text"
    );
    let sieve = args.filter.parse().map_err(anyhow::Error::msg)?;
    let gates = args.output.gates(&config.gates());
    let settings = Settings { keep_user_data: args.show_user_data, ..args.scan.settings(config)? };
    let store = match &args.db {
        Some(path) => Some(Store::open(path).await?),
        None => None,
    };
    let scanner = Scanner::new(settings, store);
    let report = output::with_progress(&scanner.meter, scanner.clone().scan()).await??;
    if let Some(store) = &scanner.store {
        store.close().await;
    }
    let report = sieve.apply(report).map_err(anyhow::Error::msg)?;
    output::print_report(&report, &args.output, &gates)
}
