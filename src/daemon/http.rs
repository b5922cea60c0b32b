//! The HTTP routes, and what their handlers share.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{Form, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use tokio::sync::{Semaphore, mpsc, watch};

use super::pages::{self, html};
use super::refusal::ErrorPage;
use super::{Current, Published, api, metrics, openapi};
use crate::report::pages::{Notice, NoticeBody};
use crate::store::Store;

const CONTENT_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'none'";

/// Reports and pages that are being made at once. Each can take as much memory as the estate does.
const ANSWERS_AT_ONCE: usize = 8;

pub struct AppState {
    address: SocketAddr,
    published: watch::Receiver<Arc<Published>>,
    current: watch::Receiver<Current>,
    request_scan: mpsc::Sender<()>,
    pub store: Arc<Store>,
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
        Self { address, published, current, request_scan, store, answering: Semaphore::new(ANSWERS_AT_ONCE) }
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

pub fn routes(state: AppState) -> Router {
    let state = Arc::new(state);
    Router::new()
        .route("/", get(pages::overview))
        .route("/findings", get(pages::findings))
        .route("/resource", get(pages::resource))
        .route("/templates", get(pages::templates))
        .route("/specs", get(pages::specs))
        .route("/runbook", get(|| async { html(&Notice::runbook()) }))
        .route("/scan", post(pages::scan))
        .route("/api/v1/report", get(api::report))
        .route("/api/v1/resources/{*id}", get(api::resource))
        .route("/api/v1/changes", get(api::changes))
        .route("/api/v1/scans", post(api::scan))
        .route("/api/v1/openapi.json", get(|| async { Json(openapi()) }))
        .route_layer(middleware::from_fn_with_state(state.clone(), guard))
        // The routes from here on take no token.
        .route("/sign-in", post(sign_in))
        .route("/metrics", get(scrape))
        .route("/healthz", get(|| async { "ok\n" }))
        .route("/readyz", get(ready))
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

async fn guard(State(app): App, request: Request, next: Next) -> Response {
    let checked = app.current().settings.access.check(app.address.ip(), request.method(), request.headers());
    let Err(refusal) = checked else {
        let _slot = app.answering.acquire().await;
        return next.run(request).await;
    };
    let target = request.uri().path_and_query().map_or("", |target| target.as_str());
    if target.starts_with("/api/") {
        refusal.into_response()
    } else if refusal.status == StatusCode::UNAUTHORIZED {
        ask_for_token(target, "Give the daemon's FLEETDRIFT_TOKEN.")
    } else {
        ErrorPage::from(refusal).into_response()
    }
}

fn ask_for_token(next: &str, why: &str) -> Response {
    let page = html(&Notice { title: "Sign in", body: NoticeBody::SignIn(next, why) });
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], page).into_response()
}

#[derive(Deserialize)]
struct SignIn {
    token: String,
    next: String,
}

async fn sign_in(State(app): App, Form(SignIn { token, next }): Form<SignIn>) -> Response {
    let Some(cookie) = app.current().settings.access.sign_in(&token) else {
        return ask_for_token(&next, "That is not the token.");
    };
    // Only to a page of our own: after `./`, nothing can name another host.
    let page = next.trim_start_matches('/');
    let page = if page.bytes().all(|byte| byte.is_ascii_graphic()) && page != "scan" { page } else { "" };
    ([(header::SET_COOKIE, cookie)], Redirect::to(&format!("./{page}"))).into_response()
}

async fn scrape(State(app): App) -> impl IntoResponse {
    let Current { scanner, settings, .. } = app.current();
    let url = settings.access.external_url.as_ref().map_or(format!("http://{}", app.address), ToString::to_string);
    let body = metrics::of_process(&scanner.meter, url.trim_end_matches('/')) + &app.latest().metrics;
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], body)
}

async fn ready(State(app): App) -> impl IntoResponse {
    let report = &app.latest().report;
    if report.is_idle() || report.scans().any(|scan| scan.observed) {
        (StatusCode::OK, "ready\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "no scan has seen the estate yet\n")
    }
}
