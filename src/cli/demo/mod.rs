//! `demo`: the real pipeline on an example estate that is built into the binary. It writes no file.

use std::net::SocketAddr;

use anyhow::Result;

use super::config::Config;
use super::{Exit, options, output, serve};
use crate::daemon;
use crate::files::Input;
use crate::formats::SourceInfo;
use crate::report::style::{BOLD, CYAN, PLAIN};
use crate::scan::{Origin, Scanner, Settings, Source, SpecSource};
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
        live: vec![embedded!("live.yaml")],
        ..options::ScanArgs::default().settings(config)?
    })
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
