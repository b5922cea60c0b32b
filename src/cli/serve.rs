//! `serve`: the daemon.

use std::env::VarError;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};

use super::config::{Address, Config, Parsed};
use super::config_file::ConfigFile;
use super::{Exit, options};
use crate::daemon::{self, Access, MetricSettings, Schedule};
use crate::files::Input;
use crate::report::Gates;
use crate::scan::{self, Origin, Scanner};
use crate::store::Store;

const RETENTION: Duration = Duration::from_hours(90 * 24);
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, clap::Args)]
pub struct Args {
    #[command(flatten)]
    db: options::Db,
    #[command(flatten)]
    daemon: Daemon,
    #[command(flatten)]
    scan: options::Scan,
}

#[derive(Clone, clap::Args)]
pub struct Daemon {
    /// Beyond loopback, reports need FLEETDRIFT_TOKEN [default: 127.0.0.1:9753]
    #[arg(long, value_name = "ADDR", env = "FLEETDRIFT_LISTEN")]
    listen: Option<Address>,
    /// A duration such as 30s, or cron of five or six fields, in UTC [default: 5m]
    #[arg(long, env = "FLEETDRIFT_SCHEDULE")]
    schedule: Option<Schedule>,
    /// How often to ask each --spec URL for a new version [default: 6h]
    #[arg(long, value_name = "SCHEDULE", env = "FLEETDRIFT_SPEC_SCHEDULE")]
    spec_schedule: Option<Schedule>,
}

impl Daemon {
    pub fn settings(self, config: &mut Config) -> Result<daemon::Settings> {
        let max_series = config.metrics.max_series.unwrap_or(MetricSettings::DEFAULT_MAX_SERIES);
        let token = match std::env::var("FLEETDRIFT_TOKEN") {
            Ok(token) if token.trim().is_empty() => None,
            Ok(token) => Some(token.trim().to_owned()),
            Err(VarError::NotPresent) => None,
            Err(VarError::NotUnicode(_)) => bail!("FLEETDRIFT_TOKEN is not text; make one with `openssl rand -hex 32`"),
        };
        ensure!(
            config.external_url.as_ref().is_none_or(|url| url.0.password().is_none()),
            "external_url must hold no password, since /metrics shows it to anyone"
        );
        let schedule = |flag: Option<Schedule>, file: Option<Parsed<Schedule>>, minutes| {
            flag.or(file.map(|file| file.0)).unwrap_or(Schedule::Every(Duration::from_mins(minutes)))
        };
        Ok(daemon::Settings {
            gates: Gates(config.gates()),
            listen: self
                .listen
                .or(config.listen.take().map(|listen| listen.0))
                .map_or(SocketAddr::from((Ipv4Addr::LOCALHOST, 9753)), |listen| listen.0),
            schedule: schedule(self.schedule, config.schedule.take(), 5),
            spec_schedule: schedule(self.spec_schedule, config.spec_schedule.take(), 6 * 60),
            metrics: MetricSettings::new(max_series, &config.metrics.tag_labels)
                .map_err(|why| anyhow!("metrics.tag_labels: {why}"))?,
            access: Access {
                token,
                allowed_hosts: std::mem::take(&mut config.allowed_hosts),
                external_url: config.external_url.take().map(|url| url.0),
            },
        })
    }
}

impl Args {
    /// The database, and all other settings. `strict` says, given the database, whether each path must be there.
    fn settings(
        self,
        config: Option<&ConfigFile>,
        strict: impl Fn(&Path) -> bool,
    ) -> Result<(PathBuf, scan::Settings, daemon::Settings)> {
        let mut config = Config::load(config)?;
        let (daemon, db) = (self.daemon.settings(&mut config)?, self.db.path(&mut config));
        let mut settings = scan::Settings { patience: Some(PATIENCE), ..self.scan.settings(config)? };
        settings.retention.get_or_insert(RETENTION);
        let files = settings
            .sources
            .iter()
            .filter_map(|source| if let Origin::Files(input) = &source.origin { Some(input) } else { None });
        for input in files.chain(&settings.live).filter(|_| strict(&db)) {
            ensure!(
                !matches!(input, Input::Path(path) if !path.exists()),
                "{} does not exist; check the path",
                input.name()
            );
        }
        Ok((db, settings, daemon))
    }
}

pub(super) async fn run(args: Args, config: Option<&ConfigFile>) -> Result<Exit> {
    // With no earlier scan to stand on, a path that is not there is a slip rather than a passing fault.
    let (db, settings, daemon) = args.clone().settings(config, |db| !db.exists())?;
    let reload = || {
        if let Some(path) = config
            .map(ConfigFile::path)
            .filter(|path| std::fs::read(path).is_ok_and(|text| text.trim_ascii().is_empty()))
        {
            bail!("{} is empty, as if half-written", path.display());
        }
        let (new_db, settings, daemon) = args.clone().settings(config, |_| true)?;
        ensure!(new_db == db, "a change to `db` takes a restart");
        Ok((settings, daemon))
    };
    daemon::serve(Scanner::new(settings, Some(Store::open(&db).await?)), daemon, Some(&reload), |_| ()).await?;
    Ok(Exit::Clean)
}
