//! `demo`: the real pipeline on an example estate that is built into the binary. It writes no file.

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
    daemon: serve::Daemon,
    #[command(flatten)]
    output: options::Output,
}

macro_rules! file {
    ($name:literal) => {
        Input::Bytes($name.into(), include_bytes!($name)[..].into())
    };
}

pub(super) async fn run(args: Args) -> Result<Exit> {
    let mut config: Config = toml::from_str(include_str!("fleetdrift.toml"))?;
    let daemon = args.daemon.settings(&mut config)?;
    let source = |name: &str, input| Source {
        info: SourceInfo { name: name.into(), ..SourceInfo::default() }.into(),
        origin: Origin::Files(input),
        exclusions: Vec::new(),
    };
    let settings = Settings {
        sources: vec![
            source("platform", file!("crossplane.yaml")),
            source("render", file!("render.yaml")),
            source("search", file!("search.yaml")),
            source("network", file!("network.tfstate")),
        ],
        specs: [file!("ec2fleet-1.0.json"), file!("ec2fleet-2.0.json")].map(SpecSource::Files).into(),
        live: vec![file!("live.yaml")],
        ..options::Scan::default().settings(config)?
    };
    let scanner = Scanner::new(settings, Some(Store::in_memory().await?));
    let exit = output::print_report(&scanner.clone().scan().await?, &args.output, &args.output.gates(&[]))?;
    if args.once {
        return Ok(exit);
    }
    let invite = |address| {
        output::print(|pen| {
            pen.blank()?;
            pen.line(&[(BOLD, &"The daemon is serving this example estate. Stop it with Ctrl-C.")])?;
            ["", "metrics", "api/v1/report"]
                .iter()
                .try_for_each(|path| pen.line(&[(PLAIN, &"  "), (CYAN, &format_args!("http://{address}/{path}"))]))
        })
        .ok();
    };
    daemon::serve(scanner, daemon, None, invite).await?;
    Ok(Exit::Clean)
}
