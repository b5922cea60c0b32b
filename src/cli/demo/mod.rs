//! `demo`: the real pipeline on an example estate that is built into the binary. It writes no file.

use std::net::SocketAddr;

use anyhow::Result;
use chrono::{NaiveTime, TimeDelta};
use serde_json::json;

use super::config::Config;
use super::{Exit, options, output, serve};
use crate::daemon;
use crate::files::Input;
use crate::formats::SourceInfo;
use crate::report::style::{BOLD, CYAN, PLAIN};
use crate::scan::{Origin, Scanner, Settings, Source, SpecSource, now};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    /// Print the report and exit
    #[arg(long)]
    once: bool,
    #[command(flatten)]
    daemon: serve::DaemonArgs,
    #[command(flatten)]
    output: options::Output,
}

/// A file of this folder, built into the binary.
macro_rules! embedded {
    ($name:literal) => {
        Input::Bytes($name.into(), include_bytes!($name)[..].into())
    };
}

pub(super) async fn run(args: Args) -> Result<Exit> {
    let mut config: Config = toml::from_str(include_str!("fleetdrift.toml"))?;
    let daemon = args.daemon.settings(&mut config)?;
    let scanner = Scanner::new(scan_settings(config)?, Some(Store::in_memory().await?));
    let report = scanner.clone().scan().await?;
    let exit = output::print_report(&report, &args.output, &args.output.gates(&[]))?;
    if args.once {
        return Ok(exit);
    }
    daemon::serve(scanner, daemon, None, print_links).await?;
    Ok(Exit::Clean)
}

fn scan_settings(config: Config) -> Result<Settings> {
    Ok(Settings {
        sources: vec![
            source("platform", embedded!("crossplane.yaml")),
            source("render", embedded!("render.yaml")),
            source("search", embedded!("search.yaml")),
            source("network", embedded!("network.tfstate")),
        ],
        specs: [embedded!("ec2fleet-1.0.json"), embedded!("ec2fleet-2.0.json")].map(SpecSource::Files).into(),
        live: vec![embedded!("live.yaml"), dated_answers()],
        ..options::ScanArgs::default().settings(config)?
    })
}

/// The answers whose dates must keep their distance from today.
fn dated_answers() -> Input {
    let today = now().date_naive().and_time(NaiveTime::MIN).and_utc();
    let image = |id, name, state, age_in_days| json!({"ImageId": id, "Name": name, "State": state, "CreationDate": today - TimeDelta::days(age_in_days)});
    let retirement = json!({
        "Code": "instance-retirement",
        "Description": "The instance is running on degraded hardware",
        "NotBefore": today + TimeDelta::days(12),
    });
    let refresh = json!({
        "AutoScalingGroupName": "batch",
        "Status": "InProgress",
        "StatusReason": "Waiting for a new instance, whose launch keeps failing",
        "PercentageComplete": 25,
        "StartTime": today - TimeDelta::hours(3),
    });
    let drifted = json!({
        "type": "Drifted",
        "status": "True",
        "reason": "AMIDrift",
        "lastTransitionTime": today - TimeDelta::days(2),
    });
    let node_claim = json!({
        "apiVersion": "karpenter.sh/v1",
        "kind": "NodeClaim",
        "status": {"providerID": "aws:///eu-west-1a/i-05eb61837c5df90ab", "conditions": [drifted]},
    });
    let answers = json!({
        "Images": [
            image("ami-0b7e41d09c6a2f835", "base-41", "available", 64),
            image("ami-0c93f52e1ad7b4068", "base-43", "available", 6),
            image("ami-0d18a6c3f72e95b40", "node-17", "available", 412),
            image("ami-0e29b7d4083fa6c51", "batch-9", "disabled", 230),
        ],
        "InstanceRefreshes": [refresh],
        "items": [node_claim],
        "InstanceStatuses": [{"InstanceId": "i-0c63e90bf4d571823", "Events": [retirement]}],
    });
    Input::Bytes("dated.json".into(), answers.to_string().as_bytes().into())
}

fn source(name: &str, input: Input) -> Source {
    let info = SourceInfo { name: name.into(), ..SourceInfo::default() };
    Source { info: info.into(), origin: Origin::Files(input), exclusions: Vec::new() }
}

fn print_links(address: SocketAddr) {
    let printed = output::print(|pen| {
        pen.blank()?;
        pen.line(&[(BOLD, &"The daemon is serving this example estate. Stop it with Ctrl-C.")])?;
        for path in ["", "metrics", "api/v1/report"] {
            pen.line(&[(PLAIN, &"  "), (CYAN, &format_args!("http://{address}/{path}"))])?;
        }
        Ok(())
    });
    // The daemon serves on, even if nothing reads its output.
    printed.ok();
}
