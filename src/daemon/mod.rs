//! The daemon: scans on a schedule, and serves the last results from memory.

mod access;
mod api;
mod client;
mod control;
mod guard;
mod history;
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

use anyhow::{Context, Result, anyhow};
use axum::body::Bytes;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};

use crate::model::Report;
use crate::report::Gates;
use crate::scan::{self, Scanner};
use crate::store::{Store, Whereabouts};
pub use access::Access;
use control::Control;
pub use metrics::MetricSettings;
pub use openapi::openapi;
pub use schedule::Schedule;
use worker::Worker;

/// How long a daemon that is stopping waits for the answers that are under way, and then for the database.
const TIME_TO_DRAIN: Duration = Duration::from_secs(2);
const TIME_TO_CLOSE: Duration = Duration::from_secs(5);
/// How often the database's files are looked for, and how often a failure to write them again is retried.
const PLACE_CHECK: Duration = Duration::from_secs(1);
const RESCUE_RETRY: Duration = Duration::from_secs(30);

const OVERWRITTEN: &str = "something was written over the database while it was in use, so fleetdrift stops before it \
                           damages that; start it again to use what is in the file now";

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
    let mut report = store.report(None).await.context("cannot read the database")?.unwrap_or_default();
    store.add_rosters(&mut report, None).await.context("cannot read the database")?;
    let metrics = metrics::of_report(&report, &settings.metrics, None);
    let (publisher, published) = watch::channel(Arc::new(Published { report, metrics: metrics.into(), round: 0 }));

    let settings = Arc::new(settings);
    let (current_sender, current) = watch::channel(Current { scanner, settings: settings.clone(), refused: None });
    let (request_scan, scan_requests) = mpsc::channel(1);
    let (request_spec_refresh, spec_refresh_requests) = mpsc::channel(1);
    let control = Control { request_scan: request_scan.clone(), request_spec_refresh, current: current_sender };
    request_scan.try_send(())?;
    // A task of its own, since it must not be cancelled.
    let overwritten = tokio::spawn(keep_in_place(store.clone()));

    log_listening(address, &settings);
    listening(address);
    let routes = http::routes(http::AppState::new(address, published, current.clone(), request_scan, store.clone()));
    let (drain, draining) = watch::channel(());
    let server = server::start(listener, routes, draining)?;

    // Dropping the worker abandons its scans; one that is being stored rolls back whole.
    let mut outcome = Ok(());
    tokio::select! {
        () = Worker::new(current, scan_requests, publisher).run() => {}
        () = control.refresh_specs(spec_refresh_requests) => {}
        () = control.reload_on(hangup, reload) => {}
        error = control.follow_schedules() => outcome = Err(error.context("the schedule has stopped")),
        _ = overwritten => outcome = Err(anyhow!(OVERWRITTEN)),
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    tracing::info!("stopping");
    drain.send_replace(());
    timeout(TIME_TO_DRAIN, server).await.ok();
    if store.keep_in_place().await == Whereabouts::OnlyOpen {
        outcome = Err(anyhow!("the database's files were deleted and could not be written again, so it is lost"));
    }
    timeout(TIME_TO_CLOSE, store.close()).await.ok();
    outcome
}

/// The sooner a deleted database is written again, the less can happen to the only copy. Ends if it is overwritten.
async fn keep_in_place(store: Arc<Store>) {
    loop {
        match store.keep_in_place().await {
            Whereabouts::Safe => sleep(PLACE_CHECK).await,
            Whereabouts::OnlyOpen => sleep(RESCUE_RETRY).await,
            Whereabouts::Overwritten => return,
        }
    }
}

fn log_listening(address: SocketAddr, settings: &Settings) {
    tracing::info!(%address, schedule = %settings.schedule, "listening");
    if !address.ip().is_loopback() && settings.access.token.is_none() {
        tracing::warn!("FLEETDRIFT_TOKEN is not set, so only /metrics, /healthz and /readyz answer");
    }
}
