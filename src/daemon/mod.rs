//! The daemon: scans on a schedule, and serves the last results from memory.

mod access;
mod api;
mod client;
mod guard;
mod http;
mod log;
mod metrics;
mod openapi;
mod pages;
mod parameters;
mod refusal;
mod room;
mod schedule;
mod server;
mod sessions;
mod streams;
mod worker;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::body::Bytes;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;
use tokio_cron_scheduler::JobScheduler;

use crate::model::Report;
use crate::report::Gates;
use crate::scan::{self, Scanner};
pub use access::Access;
pub use metrics::MetricSettings;
pub use openapi::openapi;
pub use schedule::Schedule;
use worker::Worker;

/// How long a daemon that is stopping waits for the answers that are under way, and then for the database.
const TIME_TO_DRAIN: Duration = Duration::from_secs(2);
const TIME_TO_CLOSE: Duration = Duration::from_secs(5);

pub struct Settings {
    pub listen: SocketAddr,
    pub schedule: Schedule,
    /// When the URLs of specifications are asked for a new version.
    pub spec_schedule: Schedule,
    pub metrics: MetricSettings,
    pub access: Access,
    /// What fails in the JUnit and SARIF reports.
    pub gates: Gates,
}

/// Reads the settings again.
pub type Reload<'a> = &'a dyn Fn() -> Result<(scan::Settings, Settings)>;

/// The settings in force.
#[derive(Clone)]
struct Current {
    scanner: Arc<Scanner>,
    settings: Arc<Settings>,
    /// Why the last reload was refused.
    refused: Option<String>,
}

/// A report and its metrics, which change together.
struct Published {
    report: Report,
    metrics: Bytes,
    /// How many rounds of scans have begun.
    round: u64,
}

/// Acts on the schedules and on SIGHUP, by asking for scans and by changing the settings in force.
struct Control {
    /// Each of these channels has one slot: requests that arrive while one waits are the same request.
    request_scan: mpsc::Sender<()>,
    request_spec_refresh: mpsc::Sender<()>,
    current: watch::Sender<Current>,
}

/// Runs until SIGTERM or Ctrl-C. `listening` is told the address once it is bound.
pub async fn serve(
    scanner: Arc<Scanner>,
    settings: Settings,
    reload: Option<Reload<'_>>,
    listening: impl FnOnce(SocketAddr),
) -> Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let hangup = signal(SignalKind::hangup())?;
    let listener = std::net::TcpListener::bind(settings.listen)
        .with_context(|| format!("cannot listen on {}; give another --listen", settings.listen))?;
    let address = listener.local_addr()?;

    // The stored report is served until the first scan has ended.
    let store = scanner.store.clone().context("the daemon needs a database")?;
    let report = store.report(None).await.context("cannot read the database")?.unwrap_or_default();
    let metrics = metrics::of_report(&report, &settings.metrics, None);
    let (publisher, published) = watch::channel(Arc::new(Published { report, metrics: metrics.into(), round: 0 }));

    let settings = Arc::new(settings);
    let (current_sender, current) = watch::channel(Current { scanner, settings: settings.clone(), refused: None });
    let (request_scan, scan_requests) = mpsc::channel(1);
    let (request_spec_refresh, spec_refresh_requests) = mpsc::channel(1);
    let control = Control { request_scan: request_scan.clone(), request_spec_refresh, current: current_sender };
    request_scan.try_send(())?;
    let mut schedulers = control.start_schedulers(&settings).await?;

    log_listening(address, &settings);
    listening(address);
    let routes = http::routes(http::AppState::new(address, published, current.clone(), request_scan, store.clone()));
    let (drain, draining) = watch::channel(());
    let server = server::start(listener, routes, draining)?;

    // Dropping the worker abandons its scans; one that is being stored rolls back whole.
    tokio::select! {
        () = Worker::new(current, scan_requests, publisher).run() => {}
        () = control.refresh_specs(spec_refresh_requests) => {}
        () = control.reload_on(hangup, reload, &mut schedulers) => {}
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    tracing::info!("stopping");
    drain.send_replace(());
    stop(schedulers).await;
    timeout(TIME_TO_DRAIN, server).await.ok();
    timeout(TIME_TO_CLOSE, store.close()).await.ok();
    Ok(())
}

fn log_listening(address: SocketAddr, settings: &Settings) {
    tracing::info!(%address, schedule = %settings.schedule, "listening");
    if !address.ip().is_loopback() && settings.access.token.is_none() {
        tracing::warn!("FLEETDRIFT_TOKEN is not set, so only /metrics, /healthz and /readyz answer");
    }
}

impl Control {
    async fn start_schedulers(&self, settings: &Settings) -> Result<Vec<JobScheduler>> {
        let schedulers = vec![
            settings.schedule.prepare(self.request_scan.clone()).await?,
            settings.spec_schedule.prepare(self.request_spec_refresh.clone()).await?,
        ];
        for scheduler in &schedulers {
            scheduler.start().await?;
        }
        Ok(schedulers)
    }

    async fn refresh_specs(&self, mut requests: mpsc::Receiver<()>) {
        while requests.recv().await.is_some() {
            let scanner = self.current.borrow().scanner.clone();
            if scanner.refresh_specs().await {
                self.request_scan.try_send(()).ok();
            }
        }
    }

    /// With nothing to reload, it returns at the first SIGHUP, which then stops the daemon.
    async fn reload_on(&self, mut hangup: Signal, reload: Option<Reload<'_>>, schedulers: &mut Vec<JobScheduler>) {
        while hangup.recv().await.is_some() {
            let Some(reload) = reload else { return };
            match self.reload(reload).await {
                Ok(new) => stop(std::mem::replace(schedulers, new)).await,
                Err(error) => {
                    let error = format!("{error:#}");
                    tracing::error!(error, "the config is refused, and the old one stays");
                    self.current.send_modify(|current| current.refused = Some(error));
                }
            }
        }
    }

    /// Changes nothing unless it succeeds. Scans that are under way end under the old settings.
    async fn reload(&self, reload: Reload<'_>) -> Result<Vec<JobScheduler>> {
        let (scan_settings, settings) = reload()?;
        let old = self.current.borrow().clone();
        anyhow::ensure!(settings.listen == old.settings.listen, "a change to `listen` takes a restart");
        let schedulers = self.start_schedulers(&settings).await?;
        let scanner = old.scanner.reconfigured(scan_settings);
        self.current.send_replace(Current { scanner, settings: Arc::new(settings), refused: None });
        tracing::info!("config reloaded");
        self.request_scan.try_send(()).ok();
        Ok(schedulers)
    }
}

async fn stop(schedulers: Vec<JobScheduler>) {
    for mut scheduler in schedulers {
        scheduler.shutdown().await.ok();
    }
}
