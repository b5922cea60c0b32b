//! `history` and `changes`: the stored past, of one resource or of all.

use anyhow::{Context, Result, bail, ensure};

use super::config::Config;
use super::{Exit, options, output};
use crate::model::{Event, Report, Time};
use crate::report::events::{self, Events};
use crate::report::style::{DIM, some_of};
use crate::report::{Format, write_json};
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
    #[arg(long, default_value = "text", value_parser = options::one_of(&[Format::Text, Format::Json], Format::as_str))]
    format: Format,
}

pub(super) async fn history(History { id, common }: History, mut config: Config) -> Result<Exit> {
    let store = Store::open_read_only(&common.db.path(&mut config)).await?;
    let mut events = store.history(&id).await?;
    if events.is_empty() {
        events = store.history(&id_of(&id, &store.report(None).await?.unwrap_or_default())?).await?;
    }
    store.close().await;
    print(events, common.format, "Nothing is on record.")
}

fn id_of(name: &str, report: &Report) -> Result<String> {
    let subjects = report.resources().into_iter().map(|checked| &checked.subject);
    let named = subjects.filter(|one| {
        one.resource.name.as_deref() == Some(name) || one.declared.as_ref().is_some_and(|at| at.address == name)
    });
    match Vec::from_iter(named.map(|one| one.handle().to_string()).collect::<std::collections::BTreeSet<_>>())
        .as_mut_slice()
    {
        [] => bail!("no stored resource has the id, name or address {name:?}; `fleetdrift report --all` lists them"),
        [only] => Ok(std::mem::take(only)),
        several => bail!("several resources are named {name:?}; give one of {}", some_of(several, 10)),
    }
}

pub(super) async fn changes(Changes { from, to, common }: Changes, mut config: Config) -> Result<Exit> {
    let (db, to) = (common.db.path(&mut config), to.unwrap_or_else(now));
    ensure!(from <= to, "--from must be before --to, which is now unless it is given");
    let store = Store::open_read_only(&db).await?;
    let (first, last) = store.scanned().await?.with_context(|| format!("{} holds no scan yet", db.display()))?;
    ensure!(
        from < last && to >= first,
        "no scan ended between those times; those stored are from {} to {}",
        first.format("%FT%TZ"),
        last.format("%FT%TZ")
    );
    let events = store.changes(from, to).await?;
    store.close().await;
    print(
        events,
        common.format,
        &format!("No change was seen from {} to {}.", from.max(first).format("%FT%TZ"), to.min(last).format("%FT%TZ")),
    )
}

fn print(events: Vec<Event>, format: Format, if_none: &str) -> Result<Exit> {
    output::print(|pen| match format {
        Format::Json => write_json(&Events { schema: 1, events }, pen.out),
        _ if events.is_empty() => pen.line(&[(DIM, &if_none)]),
        _ => events::text(pen, &events),
    })?;
    Ok(Exit::Clean)
}
