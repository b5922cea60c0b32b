//! The daemon: scans on a schedule, and serves the last results from memory.

mod access;
mod api;
mod http;
mod metrics;
mod openapi;
mod pages;
mod schedule;
mod server;
mod worker;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{mpsc, watch};
use tokio_cron_scheduler::JobScheduler;

use crate::model::Report;
use crate::report::Gates;
use crate::scan::{self, Scanner};
pub use access::Access;
pub use metrics::MetricSettings;
pub use openapi::openapi;
pub use schedule::Schedule;

pub struct Settings {
    pub listen: SocketAddr,
    pub schedule: Schedule,
    /// For the URLs of specifications.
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
#[derive(Default)]
struct Published {
    report: Report,
    metrics: String,
}

/// One slot each: requests that arrive while one waits are the same request.
struct Requests {
    scan: mpsc::Sender<()>,
    refresh: mpsc::Sender<()>,
}

/// Runs until SIGTERM or Ctrl-C. `listening` is told the address once it is bound.
pub async fn serve(
    scanner: Arc<Scanner>,
    settings: Settings,
    reload: Option<Reload<'_>>,
    listening: impl FnOnce(SocketAddr),
) -> Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let mut hangup = signal(SignalKind::hangup())?;
    let listen = settings.listen;
    let listener = std::net::TcpListener::bind(listen)
        .with_context(|| format!("cannot listen on {listen}; give another --listen"))?;
    let store = scanner.store.clone().context("the daemon needs a database")?;
    let stored = store.report(None).await.context("cannot read the database")?.unwrap_or_default();

    let metrics = metrics::of_report(&stored, &settings.metrics, false);
    let (publish, published) = watch::channel(Arc::new(Published { metrics, report: stored.clone() }));
    let ((scan, scans), (refresh, mut refreshes)) = (mpsc::channel(1), mpsc::channel(1));
    let requests = Requests { scan, refresh };
    requests.scan.try_send(())?;
    let mut schedulers = requests.schedule(&settings).await?;
    let address = listener.local_addr()?;
    tracing::info!(%address, schedule = %settings.schedule, "listening");
    if !listen.ip().is_loopback() && settings.access.token.is_none() {
        tracing::warn!("FLEETDRIFT_TOKEN is not set, so only /metrics, /healthz and /readyz answer");
    }
    listening(address);

    let (configure, current) = watch::channel(Current { scanner, settings: Arc::new(settings), refused: None });
    let routes =
        http::routes(http::Shared::new(address, published, current.clone(), requests.scan.clone(), store.clone()));
    let (drain, draining) = watch::channel(());
    let server = server::start(listener, routes, draining)?;
    let refresh_specs = async {
        while refreshes.recv().await.is_some() {
            let scanner = current.borrow().scanner.clone();
            if scanner.refresh_specs().await {
                requests.scan.try_send(()).ok();
            }
        }
    };
    let reloads = async {
        while let (Some(()), Some(reload)) = (hangup.recv().await, reload) {
            match requests.reload(reload, &configure, listen).await {
                Ok(new) => stop(std::mem::replace(&mut schedulers, new)).await,
                Err(error) => {
                    let error = format!("{error:#}");
                    tracing::error!(error, "the config is refused, and the old one stays");
                    configure.send_modify(|current| current.refused = Some(error));
                }
            }
        }
    };
    // Dropping the worker abandons its scans; one that is being stored rolls back whole.
    tokio::select! {
        () = worker::run(current.clone(), stored, scans, publish) => {}
        () = refresh_specs => {}
        () = reloads => {}
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    tracing::info!("stopping");
    drain.send_replace(());
    stop(schedulers).await;
    tokio::time::timeout(Duration::from_secs(2), server).await.ok();
    tokio::time::timeout(Duration::from_secs(5), store.close()).await.ok();
    Ok(())
}

impl Requests {
    async fn schedule(&self, settings: &Settings) -> Result<Vec<JobScheduler>> {
        let scans = settings.schedule.prepare(self.scan.clone()).await?;
        let schedulers = vec![scans, settings.spec_schedule.prepare(self.refresh.clone()).await?];
        for scheduler in &schedulers {
            scheduler.start().await?;
        }
        Ok(schedulers)
    }

    /// Changes nothing unless it succeeds. Scans that are under way end under the old settings.
    async fn reload(
        &self,
        reload: Reload<'_>,
        configure: &watch::Sender<Current>,
        listen: SocketAddr,
    ) -> Result<Vec<JobScheduler>> {
        let (of_scans, settings) = reload()?;
        anyhow::ensure!(settings.listen == listen, "a change to `listen` takes a restart");
        let schedulers = self.schedule(&settings).await?;
        let scanner = configure.borrow().scanner.reconfigured(of_scans);
        configure.send_replace(Current { scanner, settings: Arc::new(settings), refused: None });
        tracing::info!("config reloaded");
        self.scan.try_send(()).ok();
        Ok(schedulers)
    }
}

async fn stop(schedulers: Vec<JobScheduler>) {
    for mut scheduler in schedulers {
        scheduler.shutdown().await.ok();
    }
}
