//! `serve`: the daemon.

use std::env::VarError;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};

use super::config::Config;
use super::config_file::ConfigFile;
use super::values::{Address, Parsed};
use super::{Exit, options};
use crate::daemon::{self, Access, MetricSettings, Schedule};
use crate::files::Input;
use crate::report::Gates;
use crate::scan::{self, Origin, Scanner};
use crate::store::{MaxSize, Store};

const DEFAULT_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 9753);
const DEFAULT_SCHEDULE: Schedule = Schedule::Every(Duration::from_mins(5));
const DEFAULT_SPEC_SCHEDULE: Schedule = Schedule::Every(Duration::from_hours(6));
const DEFAULT_RETENTION: Duration = Duration::from_hours(90 * 24);
/// How long a scan waits for the last few targets to answer, before it starts without them.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, clap::Args)]
pub struct Args {
    #[command(flatten)]
    db: options::Db,
    #[command(flatten)]
    daemon: DaemonArgs,
    #[command(flatten)]
    scan: options::ScanArgs,
}

#[derive(Clone, clap::Args)]
pub struct DaemonArgs {
    /// Serve on this address and port; unless it is loopback, set FLEETDRIFT_TOKEN to open the pages and the API
    /// [default: 127.0.0.1:9753]
    #[arg(long, value_name = "ADDR", env = "FLEETDRIFT_LISTEN")]
    listen: Option<Address>,
    /// How often to scan: a duration such as 30s, or a cron expression of five or six fields, in UTC [default: 5m]
    #[arg(long, env = "FLEETDRIFT_SCHEDULE")]
    schedule: Option<Schedule>,
    /// How often to ask each --spec URL for a new version [default: 6h]
    #[arg(long, value_name = "SCHEDULE", env = "FLEETDRIFT_SPEC_SCHEDULE")]
    spec_schedule: Option<Schedule>,
}

/// What the flags and the config file say together.
struct Setup {
    db: PathBuf,
    scan: scan::Settings,
    daemon: daemon::Settings,
}

pub(super) async fn run(args: Args, config_file: Option<&ConfigFile>) -> Result<Exit> {
    let setup = Setup::read(args.clone(), config_file)?;
    // On a first start, a path that is not there is a typo. After a restart it may be a volume that is still to come.
    if !setup.db.exists() {
        setup.check_paths()?;
    }
    let db = setup.db;
    let reload = || {
        if let Some(file) = config_file {
            refuse_if_empty(file)?;
        }
        let new = Setup::read(args.clone(), config_file)?;
        new.check_paths()?;
        ensure!(new.db == db, "a change to `db` takes a restart");
        Ok((new.scan, new.daemon))
    };
    let scanner = Scanner::new(setup.scan, Some(Store::open(&db).await?));
    daemon::serve(scanner, setup.daemon, Some(&reload), |_| ()).await?;
    Ok(Exit::Clean)
}

/// An empty file is a valid config, and reloading it would drop every source and rule.
fn refuse_if_empty(file: &ConfigFile) -> Result<()> {
    if std::fs::read(file.path()).is_ok_and(|text| text.trim_ascii().is_empty()) {
        bail!("{} is empty, as if half-written; reload again once it has been saved", file.path().display());
    }
    Ok(())
}

impl Setup {
    fn read(args: Args, config_file: Option<&ConfigFile>) -> Result<Self> {
        let mut config = Config::load(config_file)?;
        let daemon = args.daemon.settings(&mut config)?;
        let db = args.db.path(&config);
        let mut scan = args.scan.settings(config)?;
        scan.patience = Some(PATIENCE);
        scan.retention.get_or_insert(DEFAULT_RETENTION);
        scan.max_db_size.get_or_insert(MaxSize::HalfOfVolume);
        Ok(Self { db, scan, daemon })
    }

    fn check_paths(&self) -> Result<()> {
        for source in &self.scan.sources {
            if let Origin::Files(input) = &source.origin {
                check_exists(input)?;
            }
        }
        self.scan.live.iter().try_for_each(check_exists)
    }
}

fn check_exists(input: &Input) -> Result<()> {
    if let Input::Path(path) = input {
        ensure!(path.exists(), "{} does not exist; check the path", input.name());
    }
    Ok(())
}

impl DaemonArgs {
    /// Takes the daemon's own settings out of the config.
    pub fn settings(self, config: &mut Config) -> Result<daemon::Settings> {
        let access = access(config)?;
        let listen = flag_or_file(self.listen, &mut config.listen);
        let max_series = config.metrics.max_series.unwrap_or(MetricSettings::DEFAULT_MAX_SERIES);
        let metrics = MetricSettings::new(max_series, &config.metrics.tag_labels)
            .map_err(|why| anyhow!("metrics.tag_labels: {why}"))?;
        Ok(daemon::Settings {
            gates: Gates(config.gates()),
            listen: listen.map_or(DEFAULT_ADDRESS, |address| address.socket),
            schedule: flag_or_file(self.schedule, &mut config.schedule).unwrap_or(DEFAULT_SCHEDULE),
            spec_schedule: flag_or_file(self.spec_schedule, &mut config.spec_schedule).unwrap_or(DEFAULT_SPEC_SCHEDULE),
            metrics,
            access,
        })
    }
}

fn flag_or_file<T>(flag: Option<T>, in_file: &mut Option<Parsed<T>>) -> Option<T> {
    flag.or(in_file.take().map(Parsed::into_inner))
}

fn access(config: &mut Config) -> Result<Access> {
    let token = token()?;
    let external_url = config.external_url.take().map(Parsed::into_inner);
    if external_url.as_ref().is_some_and(|url| url.password().is_some()) {
        bail!("external_url must hold no password, since /metrics shows it to anyone");
    }
    Ok(Access { token, allowed_hosts: std::mem::take(&mut config.allowed_hosts), external_url })
}

fn token() -> Result<Option<String>> {
    match std::env::var("FLEETDRIFT_TOKEN") {
        Ok(token) if token.trim().is_empty() => Ok(None),
        Ok(token) => Ok(Some(token.trim().to_owned())),
        Err(VarError::NotPresent) => Ok(None),
        Err(VarError::NotUnicode(_)) => bail!("FLEETDRIFT_TOKEN is not text; make one with `openssl rand -hex 32`"),
    }
}
