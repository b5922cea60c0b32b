//! `backup`: a copy of the database.

use std::path::PathBuf;

use anyhow::Result;

use super::config::Config;
use super::{Exit, options};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    /// The copy, which must not exist yet
    #[arg(value_name = "FILE")]
    to: PathBuf,
    #[command(flatten)]
    db: options::Db,
}

pub(super) async fn run(args: Args, mut config: Config) -> Result<Exit> {
    Store::open_read_only(&args.db.path(&mut config)).await?.backup(&args.to).await?;
    Ok(Exit::Clean)
}
