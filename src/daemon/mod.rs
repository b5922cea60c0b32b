//! The daemon: scans on a schedule, and serves the last results from memory.

mod access;
mod api;
mod http;
mod metrics;
mod openapi;
mod pages;
mod schedule;
mod worker;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::sync::{mpsc, watch};

use crate::model::Report;
use crate::scan::Scanner;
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
}

/// A report and its metrics, which change together.
#[derive(Default)]
struct Published {
    report: Report,
    metrics: String,
}

/// Runs until SIGTERM or Ctrl-C. `listening` is told the address once it is bound.
pub async fn serve(scanner: Arc<Scanner>, settings: Settings, listening: impl FnOnce(SocketAddr)) -> Result<()> {
    let Settings { listen, schedule, spec_schedule, metrics, access } = settings;
    let stop = stop_signal()?;
    let listener = tokio::net::TcpListener::bind(listen)
        .await
        .with_context(|| format!("cannot listen on {listen}; give another --listen"))?;
    let store = scanner.store.as_ref().context("the daemon needs a database")?;
    let stored = store.report(None).await.context("cannot read the database")?.unwrap_or_default();

    let (publish, published) =
        watch::channel(Arc::new(Published { metrics: metrics::of_report(&stored, &metrics), report: stored.clone() }));
    // One slot: requests that arrive while one waits are the same request.
    let (request_scan, requests) = mpsc::channel(1);
    request_scan.try_send(())?;
    let (request_refresh, mut refreshes) = mpsc::channel(1);
    let schedulers = [schedule.start(request_scan.clone()).await?, spec_schedule.start(request_refresh).await?];
    let refresh_specs = async {
        while refreshes.recv().await.is_some() {
            if scanner.refresh_specs().await {
                request_scan.try_send(()).ok();
            }
        }
    };
    let address = listener.local_addr()?;
    tracing::info!(%address, %schedule, "listening");
    if !listen.ip().is_loopback() && access.token.is_none() {
        tracing::warn!("FLEETDRIFT_TOKEN is not set, so only /metrics, /healthz and /readyz answer");
    }
    listening(address);

    let url = access
        .external_url
        .as_ref()
        .map_or(format!("http://{address}"), |url| url.as_str().trim_end_matches('/').into());
    let routes = http::routes(http::Shared {
        url,
        published,
        request_scan: request_scan.clone(),
        scanner: scanner.clone(),
        access,
        public: !listen.ip().is_loopback(),
    });
    let (drain, drained) = tokio::sync::oneshot::channel();
    let server = tokio::spawn(
        axum::serve(listener, routes).with_graceful_shutdown(async { drained.await.unwrap_or(()) }).into_future(),
    );
    // Dropping the worker abandons its scans; one that is being stored rolls back whole.
    tokio::select! {
            () = worker::run(scanner.clone(), stored, requests, publish, metrics) => {}
            () = refresh_specs => {}
    () = stop => tracing::info!("stopping"),
        }
    drain.send(()).ok();
    for mut scheduler in schedulers {
        scheduler.shutdown().await.ok();
    }
    tokio::time::timeout(Duration::from_secs(2), server).await.ok();
    tokio::time::timeout(Duration::from_secs(5), store.close()).await.ok();
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { tokio::signal::ctrl_c().await.unwrap_or(()) })
}
