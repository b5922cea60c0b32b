//! `backup`: a copy of the database.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use indicatif::HumanBytes;
use tokio::signal::unix::{SignalKind, signal};

use super::config::Config;
use super::{Exit, options, output};
use crate::report::style::{DIM, PLAIN};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    /// The file to write the copy to, which must not exist yet
    #[arg(value_name = "FILE")]
    to: PathBuf,
    #[command(flatten)]
    db: options::Db,
}

pub(super) async fn run(args: Args, config: Config) -> Result<Exit> {
    let db = args.db.path(&config);
    let store = Store::open_read_only(&db).await?;
    let from = db.display();
    let to = args.to.display();
    // Signals are caught so that the backup is dropped, which removes its partial file.
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let copied = tokio::select! {
        copied = store.backup(&args.to) => copied,
        _ = terminate.recv() => Err(anyhow!("stopped by SIGTERM")),
        _ = interrupt.recv() => Err(anyhow!("stopped by Ctrl-C")),
    };
    copied.with_context(|| format!("cannot copy {from} to {to}"))?;
    store.close().await;
    let size = HumanBytes(args.to.metadata()?.len());
    output::print(|pen| {
        pen.line(&[(PLAIN, &format_args!("Copied {from} to {to} ({size})."))])?;
        pen.line(&[(DIM, &format_args!("Read it with `fleetdrift report --db {to}`."))])
    })?;
    Ok(Exit::Clean)
}
