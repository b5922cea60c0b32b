//! `history` and `changes`: the stored past, of one resource or of all.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};

use super::config::Config;
use super::options::TextOrJson;
use super::{Exit, options, output};
use crate::model::{Event, SCHEMA, Subject, Time, inclusive, some_of};
use crate::report::events::{self, Events};
use crate::report::style::DIM;
use crate::report::write_json;
use crate::scan::now;
use crate::store::Store;

#[derive(clap::Args)]
pub struct HistoryArgs {
    /// A resource's id, its name, or its declaration's address
    id: String,
    #[command(flatten)]
    db: options::Db,
    #[command(flatten)]
    output: options::SimpleOutput,
}

#[derive(clap::Args)]
pub struct ChangesArgs {
    /// Show changes since this time: RFC 3339, a date, or how long ago, such as 2h
    #[arg(long, value_name = "TIME", value_parser = options::time)]
    from: Time,
    /// Show changes up to this time [default: now]
    #[arg(long, value_name = "TIME", value_parser = options::time)]
    to: Option<Time>,
    #[command(flatten)]
    db: options::Db,
    #[command(flatten)]
    output: options::SimpleOutput,
}

pub(super) async fn history(args: HistoryArgs, config: Config) -> Result<Exit> {
    let store = Store::open_read_only(&args.db.path(&config)).await?;
    if let Some(forgotten) = store.forgotten().await? {
        output::print_warning(&forgotten);
    }
    let mut events = store.history(&args.id).await?;
    if events.is_empty() {
        let id = id_of(&args.id, &store).await?;
        events = store.history(&id).await?;
    }
    store.close().await;
    print(events, args.output.format, "Nothing is on record.")
}

/// The id of the one resource that has this name or address, or else once had it.
async fn id_of(name: &str, store: &Store) -> Result<String> {
    let report = store.report(None).await?.unwrap_or_default();
    let mut ids: BTreeSet<String> = BTreeSet::new();
    for checked in report.resources() {
        if is_named(&checked.subject, name) {
            ids.insert(checked.subject.handle().into());
        }
    }
    if ids.is_empty() {
        ids.extend(store.once_named(name).await?);
    }
    if ids.len() > 1 {
        bail!("several resources are named {name:?}; give one of {}", some_of(ids, 10));
    }
    ids.pop_first().with_context(|| {
        format!("no stored resource has the id, name or address {name:?}; `fleetdrift report --all` lists them")
    })
}

fn is_named(subject: &Subject, name: &str) -> bool {
    subject.resource.name.as_deref() == Some(name)
        || subject.declared.as_ref().is_some_and(|declared| declared.address == name)
}

pub(super) async fn changes(args: ChangesArgs, config: Config) -> Result<Exit> {
    let store = Store::open_read_only(&args.db.path(&config)).await?;
    let to = args.to.map_or_else(now, inclusive);
    let events = store.changes(args.from, to).await?.map_err(anyhow::Error::msg)?;
    store.close().await;
    print(events, args.output.format, "The scans between those times saw no change.")
}

fn print(events: Vec<Event>, format: TextOrJson, text_if_none: &str) -> Result<Exit> {
    output::print(|pen| {
        if format == TextOrJson::Json {
            write_json(&Events { schema: SCHEMA, events }, pen.out)
        } else if events.is_empty() {
            pen.line(&[(DIM, &text_if_none)])
        } else {
            events::text(&events, pen)
        }
    })?;
    Ok(Exit::Clean)
}
