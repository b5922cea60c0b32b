//! `report`: the stored report, now or as it was.

use std::io;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::config::Config;
use super::filters::Filters;
use super::{Exit, options, output};
use crate::model::{Report, Time};
use crate::report::ReportFormat;
use crate::report::style::{DIM, Pen};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    /// Print the report as it was at this time: as reports print it, RFC 3339, a date, or how long ago, such as 2h
    #[arg(long, value_name = "TIME", value_parser = options::as_of)]
    at: Option<Time>,
    #[command(flatten)]
    db: options::Db,
    #[command(flatten)]
    output: options::Output,
    #[command(flatten)]
    filters: Filters,
    /// Only this region
    #[arg(long, help_heading = "Filters")]
    region: Option<String>,
}

pub(super) async fn run(args: Args, config: Config) -> Result<Exit> {
    let filter = args.filters.parse(args.region)?;
    let gates = args.output.gates(&config.gates());
    let path = args.db.path(&config);
    let store = Store::open_read_only(&path).await?;
    let mut report = stored_report(&store, &path, args.at).await?;
    if filter.needs_rosters() {
        store.add_rosters(&mut report, args.at).await?;
    }
    store.close().await;
    let report = filter.apply(report).map_err(anyhow::Error::msg)?;
    if args.output.format == ReportFormat::Text {
        output::print(|pen| print_scan_time(&report, pen))?;
    }
    output::print_report(&report, &args.output, &gates)
}

/// Says how old a stored report is.
pub(super) fn print_scan_time(report: &Report, pen: &mut Pen) -> io::Result<()> {
    let Some(oldest_scan) = report.scans().map(|scan| scan.finished_at).min() else { return Ok(()) };
    pen.line(&[(DIM, &format_args!("As scanned at {}", oldest_scan.format("%F %T UTC")))])?;
    pen.blank()
}

/// `path` is the store's, for messages.
pub(super) async fn stored_report(store: &Store, path: &Path, at: Option<Time>) -> Result<Report> {
    let db = path.display();
    let report = store.report(at).await.with_context(|| format!("cannot read the database {db}"))?;
    match (report, at) {
        (Some(report), _) => Ok(report),
        (None, Some(at)) => bail!("{db} holds no scan from before {}; give a later --at", at.format("%FT%TZ")),
        (None, None) => {
            bail!("{db} holds no scan yet; wait for the daemon's first, or run `fleetdrift check --db {db}`")
        }
    }
}
