//! `ignore`: rules that silence today's findings, to adopt fleetdrift on an estate that has already drifted.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use chrono::NaiveDate;

use super::config::Config;
use super::{Exit, options, output};
use crate::compare::{Rule, silence};
use crate::model::FindingKind;
use crate::report::{Filter, rules};
use crate::scan::{Scanner, now};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    /// Take the findings from this database [default: scan now, as check does]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["paths", "stacks", "live"])]
    db: Option<PathBuf>,
    /// Why they are accepted
    #[arg(long, default_value = "was so when fleetdrift was adopted")]
    reason: String,
    /// The last day on which the rules hold, such as 2027-06-30
    #[arg(long, value_name = "DATE")]
    until: Option<NaiveDate>,
    #[command(flatten)]
    scan: options::Scan,
    #[command(flatten)]
    filter: Filter,
}

pub(super) async fn run(args: Args, config: Config) -> Result<Exit> {
    ensure!(!args.reason.trim().is_empty(), "an ignore rule needs a --reason");
    ensure!(
        args.until.is_none_or(|until| until >= now().date_naive()),
        "--until is in the past, so the rules would hold for nothing"
    );
    let region = match &args.scan.cloud.regions[..] {
        [only] if args.db.is_some() => Some(only.name.to_string()),
        [_, _, ..] if args.db.is_some() => bail!("with --db, give one --region"),
        _ => None,
    };
    let sieve = Filter { region, ..args.filter.clone() }.parse().map_err(anyhow::Error::msg)?;
    let known_rules: Vec<Rule> = config.ignore.iter().map(|rule| rule.0.clone()).collect();
    let report = match &args.db {
        Some(db) => Store::open_read_only(db).await?.report(None).await?.context("the database holds no scan yet")?,
        None => {
            let scanner = Scanner::new(args.scan.settings(config)?, None);
            output::with_progress(&scanner.meter, scanner.clone().scan()).await??
        }
    };
    let report = sieve.apply(report).map_err(anyhow::Error::msg)?;
    // An unmanaged instance fails nothing by default, so it gets a rule only when that is asked for.
    let wants_unmanaged = args.filter.kind.is_some_and(|kinds| kinds.contains(FindingKind::Unmanaged.as_str()));
    let findings =
        report.findings().into_iter().filter(|finding| wants_unmanaged || finding.kind != FindingKind::Unmanaged);
    let mut lines = Vec::new();
    for finding in findings {
        // A stored finding may be older than the rules that silence it.
        if let (Some(open), _) = silence(finding.clone(), &known_rules, now().date_naive()) {
            lines.extend(rules::silencing(&open, &args.reason, args.until));
        }
    }
    if !lines.is_empty() {
        // The file that these are appended to may not end in a newline.
        lines.insert(0, String::new());
    }
    output::print(|pen| lines.iter().try_for_each(|line| writeln!(pen.out, "{line}")))?;
    output::complain_of(false, &report.errors(), report.warnings());
    Ok(if report.errors().is_empty() { Exit::Clean } else { Exit::Incomplete })
}
