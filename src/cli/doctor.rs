//! `doctor`: tries each scope and source, and looks at the database's room.

use std::path::Path;

use anyhow::Result;

use super::config::Config;
use super::options::TextOrJson;
use super::{Exit, options, output};
use crate::model::{DatabaseHealth, Health};
use crate::report::{doctor, write_json};
use crate::scan::Scanner;
use crate::store::{MaxSize, Store};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    db: options::Db,
    #[command(flatten)]
    output: options::SimpleOutput,
    #[command(flatten)]
    scan: options::ScanArgs,
}

pub(super) async fn run(args: Args, config: Config) -> Result<Exit> {
    let db = args.db.path(&config);
    let settings = args.scan.settings(config)?;
    let max_size = settings.max_db_size.unwrap_or(MaxSize::HalfOfVolume);
    let scanner = Scanner::new(settings, None);
    let meter = scanner.meter.clone();
    let mut diagnosis = output::with_progress(&meter, async move { scanner.diagnose().await }).await?;
    if db.exists() {
        diagnosis.database = Some(database_health(&db, max_size).await);
    }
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

async fn database_health(path: &Path, max_size: MaxSize) -> DatabaseHealth {
    let mut health = DatabaseHealth {
        path: path.display().to_string(),
        status: Health::Ok,
        size_bytes: None,
        max_size_bytes: None,
        disk_free_bytes: None,
        messages: Vec::new(),
    };
    match async { Store::open_read_only(path).await?.room(max_size).await }.await {
        Ok(room) => {
            health.size_bytes = Some(room.size);
            health.max_size_bytes = room.limit;
            health.disk_free_bytes = room.free();
            health.messages = room.warnings();
        }
        Err(error) => health.messages.push(format!("{error:#}")),
    }
    if !health.messages.is_empty() {
        health.status = Health::Limited;
    }
    health
}
