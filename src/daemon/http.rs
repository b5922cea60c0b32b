//! The HTTP routes.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Query, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde::Deserialize;
use tokio::sync::{mpsc, watch};

use super::{Access, Published, metrics};
use crate::model::parse_time;
use crate::report::{Format, Look};
use crate::scan::{Scanner, now};

pub struct Shared {
    pub published: watch::Receiver<Arc<Published>>,
    pub request_scan: mpsc::Sender<()>,
    pub scanner: Arc<Scanner>,
    pub access: Access,
    pub public: bool,
    /// Of the pages, with no slash at its end.
    pub url: String,
}

type App = State<Arc<Shared>>;

/// An error, sent as `{"error": "…"}`.
struct Refusal(StatusCode, String);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let challenge = (self.0 == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (self.0, challenge, axum::Json(serde_json::json!({"error": self.1}))).into_response()
    }
}

pub fn routes(shared: Shared) -> Router {
    let shared = Arc::new(shared);
    Router::new()
        .route("/", get(|app| report(app, Query(Wanted { format: Some("text".into()), at: None }))))
        .route("/api/v1/report", get(report))
        .route("/api/v1/scans", post(scan))
        .route_layer(middleware::from_fn_with_state(shared.clone(), guard))
        .route("/metrics", get(scrape))
        .route("/healthz", get(|| async { "ok\n" }))
        .route("/readyz", get(ready))
        .with_state(shared)
}

async fn guard(State(app): App, request: Request, next: Next) -> Result<impl IntoResponse, Refusal> {
    app.access
        .check(app.public, request.method(), request.headers())
        .map_err(|(status, why)| Refusal(status, why.into()))?;
    Ok(([(header::X_CONTENT_TYPE_OPTIONS, "nosniff")], next.run(request).await))
}

async fn scrape(State(app): App) -> impl IntoResponse {
    let published = app.published.borrow().clone();
    (
        [(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")],
        metrics::of_process(&app.scanner.meter, &app.url) + &published.metrics,
    )
}

async fn ready(State(app): App) -> impl IntoResponse {
    match app.published.borrow().report.scans().any(|scan| scan.observed) {
        true => (StatusCode::OK, "ready\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "no scan has seen the estate yet\n"),
    }
}

async fn scan(State(app): App) -> impl IntoResponse {
    app.request_scan.try_send(()).ok();
    (StatusCode::ACCEPTED, axum::Json(serde_json::json!({"status": "requested"})))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Wanted {
    format: Option<String>,
    at: Option<String>,
}

async fn report(State(app): App, Query(wanted): Query<Wanted>) -> Result<Response, Refusal> {
    let bad = |why: String| Refusal(StatusCode::BAD_REQUEST, why);
    let failed = |why: String| Refusal(StatusCode::INTERNAL_SERVER_ERROR, why);
    let format = wanted.format.map_or(Ok(Format::Json), |format| format.parse()).map_err(bad)?;
    let report = match (wanted.at, &app.scanner.store) {
        (Some(at), Some(store)) => {
            let stored = store
                .report(Some(parse_time(&at, now()).map_err(bad)?))
                .await
                .map_err(|error| failed(format!("{error:#}")))?;
            stored.ok_or_else(|| Refusal(StatusCode::NOT_FOUND, format!("no scan is stored from before {at}")))?
        }
        _ => app.published.borrow().report.clone(),
    };
    if report.scopes.is_empty() && report.overview.problems.errors.is_empty() {
        return Err(Refusal(StatusCode::SERVICE_UNAVAILABLE, "the first scan has not finished".into()));
    }
    let mut body = Vec::new();
    tokio::task::block_in_place(|| format.render(&report, Look::default(), &mut body))
        .map_err(|error| failed(error.to_string()))?;
    Ok(([(header::CONTENT_TYPE, format.media_type())], body).into_response())
}
