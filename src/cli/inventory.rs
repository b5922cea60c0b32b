//! `inventory`: every instance with what it runs, from a scan or from the database.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::config::Config;
use super::filters::Filters;
use super::report::stored_report;
use super::{Exit, options, output};
use crate::model::{MaxAge, Report, Time};
use crate::report::inventory::{self, Inventory, InventoryFilter};
use crate::report::write_json;
use crate::scan::{Scanner, Settings, now};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    /// List the last scan that this database holds, and read no cloud
    #[arg(long, value_name = "FILE")]
    db: Option<PathBuf>,
    /// List what the database held at this time: as reports print it, RFC 3339, a date, or how long ago, such as 2h
    #[arg(long, value_name = "TIME", value_parser = options::as_of)]
    at: Option<Time>,
    /// The format to print in
    #[arg(long, value_enum, default_value = "text")]
    format: InventoryFormat,
    #[command(flatten)]
    scan: options::ScanArgs,
    #[command(flatten)]
    filters: Filters,
    /// Only instances that run the image with this id or name
    #[arg(long, value_name = "ID", help_heading = "Filters")]
    image: Option<String>,
    /// Only instances whose image is older than this, such as 90d
    #[arg(long, value_name = "AGE", help_heading = "Filters")]
    older_than: Option<MaxAge>,
    /// Only instances of this type, such as m5.*
    #[arg(long = "type", value_name = "TYPE", help_heading = "Filters")]
    instance_type: Option<String>,
    /// Only instances that were launched from the template with this name or id, or from this version of it
    #[arg(long, value_name = "NAME[:VERSION]", help_heading = "Filters")]
    template: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum InventoryFormat {
    Text,
    Json,
    Csv,
}

pub(super) async fn run(args: Args, config: Config) -> Result<Exit> {
    let Args { db, at, format, scan, filters, image, older_than, instance_type, template } = args;
    let own_filter = InventoryFilter { image, instance_type, template, older_than };
    own_filter.check().map_err(|why| anyhow::anyhow!("--{why}"))?;
    let is_stored = db.is_some() || at.is_some();
    let filter = filters.parse(if is_stored { scan.cloud.region_filter()? } else { None })?;
    let report = if is_stored {
        let names_input = !scan.paths.is_empty() || !scan.stacks.is_empty() || !scan.cloud.live.is_empty();
        ensure!(!names_input, "--db and --at list a stored scan, so give no PATH, --stack or --live with them");
        stored(options::Db::or_variable(db).path(&config), at).await?
    } else {
        let scanner = Scanner::new(Settings { keep_roster: true, ..scan.settings(config)? }, None);
        output::with_progress(&scanner.meter, scanner.clone().scan()).await??
    };

    let at = at.unwrap_or(now()).min(now());
    let inventory = Inventory::of(&report, &filter, &own_filter, at).map_err(anyhow::Error::msg)?;
    output::print(|pen| match format {
        InventoryFormat::Text => {
            if is_stored {
                super::report::print_scan_time(&report, pen)?;
            }
            inventory::text::render(&inventory, pen)
        }
        InventoryFormat::Json => write_json(&inventory, pen.out),
        InventoryFormat::Csv => inventory::csv::render(&inventory, pen.out),
    })?;
    match format {
        InventoryFormat::Json => output::repeat_problems(&inventory.errors, inventory.warnings.iter()),
        InventoryFormat::Text | InventoryFormat::Csv => {
            output::print_problems(&inventory.errors, inventory.warnings.iter());
        }
    }
    Ok(Exit::unless_failed(&inventory.errors))
}

async fn stored(path: PathBuf, at: Option<Time>) -> Result<Report> {
    let store = Store::open_read_only(&path).await?;
    let mut report = stored_report(&store, &path, at).await?;
    store.add_rosters(&mut report, at).await?;
    store.close().await;
    Ok(report)
}
