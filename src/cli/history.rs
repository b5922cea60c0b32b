//! `history` and `changes`: the stored past, of one resource or of all.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::config::Config;
use super::{Exit, options, output};
use crate::model::{Event, SCHEMA, Time, inclusive, some_of};
use crate::report::events::{self, Events};
use crate::report::style::DIM;
use crate::report::write_json;
use crate::scan::now;
use crate::store::Store;

#[derive(clap::Args)]
pub struct History {
    /// A resource's id, its name, or its declaration's address
    id: String,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub struct Changes {
    /// RFC 3339, a date, or how long ago, such as 2h
    #[arg(long, value_name = "TIME", value_parser = options::time)]
    from: Time,
    /// [default: now]
    #[arg(long, value_name = "TIME", value_parser = options::time)]
    to: Option<Time>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct Common {
    #[command(flatten)]
    db: options::Db,
    #[command(flatten)]
    format: options::TextOrJson,
}

pub(super) async fn history(History { id, common }: History, mut config: Config) -> Result<Exit> {
    let store = Store::open_read_only(&common.db.path(&mut config)).await?;
    if let Some(forgotten) = store.forgotten().await? {
        output::complain("warning", &forgotten);
    }
    let mut events = store.history(&id).await?;
    if events.is_empty() {
        events = store.history(&id_of(&id, &store).await?).await?;
    }
    store.close().await;
    print(events, common.format, "Nothing is on record.")
}

async fn id_of(name: &str, store: &Store) -> Result<String> {
    let report = store.report(None).await?.unwrap_or_default();
    let subjects = report.resources().into_iter().map(|checked| &checked.subject);
    let named = subjects.filter(|one| {
        one.resource.name.as_deref() == Some(name) || one.declared.as_ref().is_some_and(|at| at.address == name)
    });
    let mut ids: BTreeSet<String> = named.map(|one| one.handle().into()).collect();
    if ids.is_empty() {
        ids.extend(store.once_named(name).await?);
    }
    match Vec::from_iter(ids).as_mut_slice() {
        [] => bail!("no stored resource has the id, name or address {name:?}; `fleetdrift report --all` lists them"),
        [only] => Ok(std::mem::take(only)),
        several => bail!("several resources are named {name:?}; give one of {}", some_of(several, 10)),
    }
}

pub(super) async fn changes(Changes { from, to, common }: Changes, mut config: Config) -> Result<Exit> {
    let store = Store::open_read_only(&common.db.path(&mut config)).await?;
    let events = store.changes(from, to.map_or_else(now, inclusive)).await?.map_err(anyhow::Error::msg)?;
    store.close().await;
    print(events, common.format, "The scans between those times saw no change.")
}

fn print(events: Vec<Event>, format: options::TextOrJson, if_none: &str) -> Result<Exit> {
    output::print(|pen| match format.is_json() {
        true => write_json(&Events { schema: SCHEMA, events }, pen.out),
        _ if events.is_empty() => pen.line(&[(DIM, &if_none)]),
        _ => events::text(pen, &events),
    })?;
    Ok(Exit::Clean)
}
