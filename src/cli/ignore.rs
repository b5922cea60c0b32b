//! `ignore`: rules that silence today's findings, to adopt fleetdrift on an estate that has already drifted.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use chrono::NaiveDate;

use super::config::Config;
use super::filters::Filters;
use super::ignore_rules::IgnoreRule;
use super::{Exit, options, output};
use crate::compare::{Rules, silence};
use crate::model::{FindingKind, Report};
use crate::report::{ParsedFilter, rules};
use crate::scan::{Scanner, Settings, now};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    /// Take the findings from this database [default: scan now, as check does]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["paths", "stacks", "live"])]
    db: Option<PathBuf>,
    /// The reason to write in each rule, which reports show beside what it silences
    #[arg(long, default_value = "was so when fleetdrift was adopted")]
    reason: String,
    /// The last day on which the rules hold, such as 2027-06-30
    #[arg(long, value_name = "DATE")]
    until: Option<NaiveDate>,
    #[command(flatten)]
    scan: options::ScanArgs,
    #[command(flatten)]
    filters: Filters,
}

pub(super) async fn run(args: Args, config: Config) -> Result<Exit> {
    let today = now().date_naive();
    ensure!(!args.reason.trim().is_empty(), "an ignore rule needs a --reason");
    if args.until.is_some_and(|until| until < today) {
        bail!("--until is in the past, so the rules would silence nothing; give today's date or a later one");
    }
    let region = if args.db.is_some() { args.scan.cloud.region_filter()? } else { None };
    let filter = args.filters.parse(region)?;
    let known_rules: Rules = config.ignore.iter().map(|IgnoreRule(rule)| rule.clone()).collect();
    let report = match &args.db {
        Some(db) => stored_report(db, &filter).await?,
        None => {
            let scanner =
                Scanner::new(Settings { keep_roster: filter.needs_rosters(), ..args.scan.settings(config)? }, None);
            output::with_progress(&scanner.meter, scanner.clone().scan()).await??
        }
    };
    let report = filter.apply(report).map_err(anyhow::Error::msg)?;

    let mut lines = Vec::new();
    for finding in report.findings() {
        // An unmanaged instance fails nothing by default, so it gets a rule only when that is asked for.
        if finding.kind == FindingKind::Unmanaged && !filter.names_kind(FindingKind::Unmanaged) {
            continue;
        }
        // A stored finding may be older than the rules that silence it.
        if let (Some(open), _) = silence(finding.clone(), &known_rules, today) {
            lines.extend(rules::silencing(&open, &args.reason, args.until));
        }
    }
    if !lines.is_empty() {
        // The file that these are appended to may not end in a newline, so they start with one.
        output::print(|pen| writeln!(pen.out, "\n{}", lines.join("\n")))?;
    }
    let errors = report.errors();
    output::print_problems(&errors, report.warnings());
    Ok(Exit::unless_failed(&errors))
}

async fn stored_report(db: &Path, filter: &ParsedFilter) -> Result<Report> {
    let store = Store::open_read_only(db).await?;
    let mut report = store.report(None).await?.context("the database holds no scan yet; leave out --db to scan now")?;
    if filter.needs_rosters() {
        store.add_rosters(&mut report, None).await?;
    }
    Ok(report)
}
