//! `doctor`: tries each scope and source.

use anyhow::Result;

use super::config::Config;
use super::options::TextOrJson;
use super::{Exit, options, output};
use crate::model::Health;
use crate::report::{doctor, write_json};
use crate::scan::Scanner;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: options::SimpleOutput,
    #[command(flatten)]
    scan: options::ScanArgs,
}

pub(super) async fn run(args: Args, config: Config) -> Result<Exit> {
    let scanner = Scanner::new(args.scan.settings(config)?, None);
    let meter = scanner.meter.clone();
    let diagnosis = output::with_progress(&meter, async move { scanner.diagnose().await }).await?;
    output::print(|pen| match args.output.format {
        TextOrJson::Json => write_json(&diagnosis, pen.out),
        TextOrJson::Text => doctor::text(&diagnosis, pen),
    })?;
    Ok(match diagnosis.worst() {
        Health::Failed => Exit::Incomplete,
        Health::Limited => Exit::Findings,
        Health::Untried | Health::Ok => Exit::Clean,
    })
}
