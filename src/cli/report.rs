//! `report`: the stored report, now or as it was.

use anyhow::{Context, Result};

use super::config::Config;
use super::{Exit, options, output};
use crate::model::{Time, inclusive};
use crate::report::style::DIM;
use crate::report::{Filter, ReportFormat};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    /// As it was then: RFC 3339, a date, or how long ago, such as 2h
    #[arg(long, value_name = "TIME", value_parser = options::time)]
    at: Option<Time>,
    #[command(flatten)]
    db: options::Db,
    #[command(flatten)]
    output: options::Output,
    #[command(flatten)]
    filter: Filter,
    /// A region
    #[arg(long, help_heading = "Filters")]
    region: Option<String>,
}

pub(super) async fn run(args: Args, mut config: Config) -> Result<Exit> {
    let sieve = Filter { region: args.region, ..args.filter }.parse().map_err(anyhow::Error::msg)?;
    let gates = args.output.gates(&config.gates());
    let db = args.db.path(&mut config);
    let store = Store::open_read_only(&db).await?;
    let report = store
        .report(args.at.map(inclusive))
        .await
        .with_context(|| format!("cannot read the database {}", db.display()))?;
    store.close().await;
    let before = args.at.map_or("yet".to_owned(), |at| format!("from before {}", at.format("%FT%TZ")));
    let report = report.with_context(|| format!("{} holds no scan {before}", db.display()))?;
    let report = sieve.apply(report).map_err(anyhow::Error::msg)?;
    if let Some(scanned) =
        report.scans().map(|scan| scan.finished_at).min().filter(|_| args.output.format == ReportFormat::Text)
    {
        output::print(|pen| {
            pen.line(&[(DIM, &format_args!("As scanned at {}", scanned.format("%F %T UTC")))])
                .and_then(|()| pen.blank())
        })?;
    }
    output::print_report(&report, &args.output, &gates)
}
