//! `history`, `show` and `changes`: the stored past, of one resource or of all.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use tokio::task::block_in_place;

use super::config::Config;
use super::filters::Filters;
use super::options::TextOrJson;
use super::{Exit, options, output};
use crate::model::{Event, GivenTime, Report, Subject, Time, some_of};
use crate::report::show::{Shown, not_yet_stored};
use crate::report::style::DIM;
use crate::report::{changes, events, write_json};
use crate::scan::now;
use crate::store::{Span, Store};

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
pub struct ShowArgs {
    /// A resource's id, its name, or its declaration's address
    id: String,
    /// Show it as it was at this time: as reports print it, RFC 3339, a date, or how long ago, such as 2h
    #[arg(long, value_name = "TIME", value_parser = options::as_of)]
    at: Option<Time>,
    #[command(flatten)]
    db: options::Db,
    #[command(flatten)]
    output: options::SimpleOutput,
}

#[derive(clap::Args)]
pub struct ChangesArgs {
    /// Show changes since this time: as reports print it, RFC 3339, a date, or how long ago, such as 2h
    #[arg(long, value_name = "TIME", value_parser = options::time)]
    from: GivenTime,
    /// Show changes up to this time; a date includes its day [default: now]
    #[arg(long, value_name = "TIME", value_parser = options::time)]
    to: Option<GivenTime>,
    #[command(flatten)]
    db: options::Db,
    #[command(flatten)]
    output: options::SimpleOutput,
    #[command(flatten)]
    filters: Filters,
    /// Only this region
    #[arg(long, help_heading = "Filters")]
    region: Option<String>,
}

pub(super) async fn history(args: HistoryArgs, config: Config) -> Result<Exit> {
    let store = Store::open_read_only(&args.db.path(&config)).await?;
    if let Some(forgotten) = store.forgotten().await? {
        output::print_warning(&forgotten);
    }
    let id = id_of(&args.id, None, &store).await?;
    block_in_place(|| print(store.events(Span::of_resource(&id)), args.output.format, "Nothing is on record."))?;
    store.close().await;
    Ok(Exit::Clean)
}

pub(super) async fn show(args: ShowArgs, config: Config) -> Result<Exit> {
    let store = Store::open_read_only(&args.db.path(&config)).await?;
    let id = id_of(&args.id, args.at, &store).await?;
    let resources = store.stored_resources(&id, args.at).await?;
    store.close().await;
    if resources.is_empty() {
        bail!(not_yet_stored(&args.id, args.at));
    }
    let shown = Shown::new(resources, args.at);
    output::print(|pen| match args.output.format {
        TextOrJson::Json => write_json(&shown, pen.out),
        TextOrJson::Text => shown.text(pen),
    })?;
    Ok(Exit::Clean)
}

/// The id of the one resource that had this id, name or address at `at`, or else has it now, or else once had it.
async fn id_of(name: &str, at: Option<Time>, store: &Store) -> Result<String> {
    if store.has_past(name).await? {
        return Ok(name.into());
    }
    let mut ids = named_in(store.report(at).await?, name);
    if ids.is_empty() && at.is_some() {
        ids = named_in(store.report(None).await?, name);
    }
    if ids.is_empty() {
        ids = store.templates_named(name, at).await?;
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

fn named_in(report: Option<Report>, name: &str) -> BTreeSet<String> {
    let is_named = |subject: &&Subject| {
        subject.resource.name.as_deref() == Some(name)
            || subject.declared.as_ref().is_some_and(|declared| declared.address == name)
    };
    let report = report.unwrap_or_default();
    let subjects = report.resources().into_iter().map(|checked| &checked.subject);
    subjects.filter(is_named).map(|subject| subject.handle().into()).collect()
}

pub(super) async fn changes(args: ChangesArgs, config: Config) -> Result<Exit> {
    let filter = args.filters.parse(args.region)?;
    let store = Store::open_read_only(&args.db.path(&config)).await?;
    let period = store.period(args.from.start, args.to.map_or_else(now, GivenTime::end)).await?;
    let (report, text_if_none) = if filter.admits_all() {
        (None, "The scans between those times saw no change.")
    } else {
        (store.report(None).await?, "The scans between those times saw no change that the filters admit.")
    };
    let mut report = report.unwrap_or_default();
    if filter.needs_rosters() {
        store.add_rosters(&mut report, None).await?;
    }
    block_in_place(|| print(changes::admitted(&store, period, &filter, &report)?, args.output.format, text_if_none))?;
    store.close().await;
    Ok(Exit::Clean)
}

fn print(all: impl Iterator<Item = Result<Event>>, format: TextOrJson, text_if_none: &str) -> Result<()> {
    let mut all = all.peekable();
    output::print(|pen| {
        if format == TextOrJson::Json {
            events::json(all, pen.out)
        } else if all.peek().is_none() {
            pen.line(&[(DIM, &text_if_none)])
        } else {
            events::text(all, pen)
        }
    })
}
