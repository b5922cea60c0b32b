//! The HTTP routes, and what their handlers share.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::{StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use tokio::sync::{Semaphore, mpsc, watch};

use super::guard::{guard, html};
use super::refusal::{no_such_path, wrong_method};
use super::sessions::Sessions;
use super::streams::Streams;
use super::{Current, Published, api, history, metrics, openapi, pages};
use crate::report::pages::{InventoryView, Notice};
use crate::store::Store;

const CONTENT_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'none'";

/// Pages, and other answers that are made whole, that are being made at once.
const ANSWERS_AT_ONCE: usize = 8;

pub struct AppState {
    pub address: SocketAddr,
    pub sessions: Sessions,
    published: watch::Receiver<Arc<Published>>,
    current: watch::Receiver<Current>,
    request_scan: mpsc::Sender<()>,
    pub store: Arc<Store>,
    pub streams: Streams,
    answering: Semaphore,
}

pub type App = State<Arc<AppState>>;

impl AppState {
    pub(super) fn new(
        address: SocketAddr,
        published: watch::Receiver<Arc<Published>>,
        current: watch::Receiver<Current>,
        request_scan: mpsc::Sender<()>,
        store: Arc<Store>,
    ) -> Self {
        let streams = Streams::new(published.clone());
        Self {
            address,
            sessions: Sessions::default(),
            published,
            current,
            request_scan,
            store,
            streams,
            answering: Semaphore::new(ANSWERS_AT_ONCE),
        }
    }

    /// A request that is already waiting stands for this one too.
    pub fn request_scan(&self) {
        self.request_scan.try_send(()).ok();
    }

    pub(super) fn latest(&self) -> Arc<Published> {
        self.published.borrow().clone()
    }

    pub(super) fn current(&self) -> Current {
        self.current.borrow().clone()
    }
}

/// Whether a program asks, and so is answered in JSON.
pub fn is_for_api(uri: &Uri) -> bool {
    uri.path().split('/').nth(1) == Some("api")
}

pub fn routes(state: AppState) -> Router {
    let state = Arc::new(state);
    Router::new()
        .route("/", get(pages::overview))
        .route("/findings", get(pages::findings))
        .route("/inventory", get(|app: App, uri: Uri| pages::inventory(app, uri, InventoryView::Instances)))
        .route("/images", get(|app: App, uri: Uri| pages::inventory(app, uri, InventoryView::Images)))
        .route("/resources", get(|app: App, uri: Uri| pages::inventory(app, uri, InventoryView::Resources)))
        .route("/resource", get(pages::resource))
        .route("/templates", get(pages::templates))
        .route("/specs", get(pages::specs))
        .route("/runbook", get(|| async { html(&Notice::runbook()) }))
        .route("/sign-in", get(|| async { Redirect::to("./") }))
        .route("/api/v1/snapshots/{*id}", get(history::snapshot))
        .route("/api/v1/scans", post(api::scan))
        .route("/api/v1/openapi.json", get(|| async { Json(openapi()) }))
        .method_not_allowed_fallback(wrong_method)
        .route_layer(middleware::from_fn_with_state(state.clone(), take_turn))
        // Those that stream take their turns in `Streams`.
        .route("/api/v1/report", get(api::report))
        .route("/api/v1/resources/{*id}", get(history::resource))
        .route("/api/v1/changes", get(history::changes))
        .route_layer(middleware::from_fn_with_state(state.clone(), guard))
        // The routes from here on take no token.
        .route("/metrics", get(scrape))
        .route("/healthz", get(|| async { "ok\n" }))
        .route("/readyz", get(ready))
        .fallback(no_such_path)
        .layer(middleware::map_response(add_security_headers))
        .with_state(state)
}

async fn add_security_headers(response: Response) -> impl IntoResponse {
    let headers = [
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, response)
}

async fn take_turn(State(app): App, request: Request, next: Next) -> Response {
    let _slot = app.answering.acquire().await;
    next.run(request).await
}

async fn scrape(State(app): App) -> impl IntoResponse {
    let Current { scanner, settings, .. } = app.current();
    let url = settings.access.external_url.as_ref().map_or(format!("http://{}", app.address), ToString::to_string);
    let of_process = Bytes::from(metrics::of_process(&scanner.meter, &app.store.status(), url.trim_end_matches('/')));
    // Every reader is sent the one copy of the report's metrics.
    let parts = [of_process, app.latest().metrics.clone()];
    let length: usize = parts.iter().map(Bytes::len).sum();
    let media_type = "text/plain; version=0.0.4; charset=utf-8".to_owned();
    let headers = [(header::CONTENT_TYPE, media_type), (header::CONTENT_LENGTH, length.to_string())];
    (headers, Body::from_stream(futures::stream::iter(parts.map(Ok::<_, Infallible>))))
}

async fn ready(State(app): App) -> impl IntoResponse {
    let report = &app.latest().report;
    if report.is_idle() || report.scans().any(|scan| scan.observed) {
        (StatusCode::OK, "ready\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "no scan has seen the estate yet\n")
    }
}
