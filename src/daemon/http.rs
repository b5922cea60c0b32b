//! The HTTP routes, and what their handlers share.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{Form, Query, Request, State};
use axum::http::{StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use tokio::sync::{Semaphore, mpsc, watch};

use super::pages::{self, Trouble, html};
use super::{Current, Published, api, metrics, openapi};
use crate::model::{Time, parse_time};
use crate::report::Filter;
use crate::report::pages::{Notice, NoticeBody};
use crate::scan::now;
use crate::store::{Forgotten, Store};

const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'none'";

/// Reports and pages that are being made at once. Each can take as much memory as the estate does.
const ANSWERS_AT_ONCE: usize = 8;

pub struct Shared {
    address: SocketAddr,
    published: watch::Receiver<Arc<Published>>,
    current: watch::Receiver<Current>,
    pub request_scan: mpsc::Sender<()>,
    pub store: Arc<Store>,
    answering: Semaphore,
}

pub type App = State<Arc<Shared>>;

impl Shared {
    pub(super) fn new(
        address: SocketAddr,
        published: watch::Receiver<Arc<Published>>,
        current: watch::Receiver<Current>,
        request_scan: mpsc::Sender<()>,
        store: Arc<Store>,
    ) -> Self {
        Self { address, published, current, request_scan, store, answering: Semaphore::new(ANSWERS_AT_ONCE) }
    }

    pub(super) fn latest(&self) -> Arc<Published> {
        self.published.borrow().clone()
    }

    pub(super) fn current(&self) -> Current {
        self.current.borrow().clone()
    }
}

/// An error, sent as `{"error": "…"}`.
pub struct Refusal(pub StatusCode, pub String);

impl Refusal {
    pub fn bad(why: String) -> Self {
        Self(StatusCode::BAD_REQUEST, why)
    }
}

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        let status = if error.is::<Forgotten>() { StatusCode::NOT_FOUND } else { StatusCode::INTERNAL_SERVER_ERROR };
        Self(status, format!("{error:#}"))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let challenge = (self.0 == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (self.0, challenge, Json(serde_json::json!({"error": self.1}))).into_response()
    }
}

/// A request's query. An empty parameter, as a form sends it, is an absent one.
pub struct Parameters(BTreeMap<String, String>);

impl Parameters {
    pub fn of(uri: &Uri, own: &[&str], with_filter: bool) -> Result<Self, Refusal> {
        let Query(pairs) =
            Query::<Vec<(String, String)>>::try_from_uri(uri).map_err(|error| Refusal::bad(error.body_text()))?;
        let filters = Filter::default().parts().map(|(name, _)| name);
        let (accepted, mut given) = ([own, if with_filter { &filters } else { &[] }].concat(), BTreeMap::new());
        for (name, value) in pairs.into_iter().filter(|(_, value)| !value.is_empty()) {
            if !accepted.contains(&name.as_str()) || given.insert(name.clone(), value).is_some() {
                return Err(Refusal::bad(format!(
                    "{name:?} is unknown or repeated; give at most one each of {}",
                    accepted.join(", ")
                )));
            }
        }
        Ok(Self(given))
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        self.0.remove(name)
    }

    pub fn time(&mut self, name: &str) -> Result<Option<Time>, Refusal> {
        self.take(name).map(|text| parse_time(&text, now())).transpose().map_err(Refusal::bad)
    }

    pub fn filter(&mut self) -> Filter {
        let [kind, replacement, account, region, source, owner, tag] =
            Filter::default().parts().map(|(name, _)| self.take(name));
        Filter { kind, replacement, account, region, source, owner, tag }
    }
}

pub fn routes(shared: Shared) -> Router {
    let shared = Arc::new(shared);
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
        .route_layer(middleware::from_fn_with_state(shared.clone(), guard))
        .route("/sign-in", post(sign_in))
        .route("/metrics", get(scrape))
        .route("/healthz", get(|| async { "ok\n" }))
        .route("/readyz", get(ready))
        .layer(middleware::map_response(|response: Response| async {
            (
                [
                    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
                    (header::CONTENT_SECURITY_POLICY, POLICY),
                    (header::CACHE_CONTROL, "no-store"),
                ],
                response,
            )
        }))
        .with_state(shared)
}

async fn guard(State(app): App, request: Request, next: Next) -> Response {
    let public = !app.address.ip().is_loopback();
    let Err((status, why)) = app.current().settings.access.check(public, request.method(), request.headers()) else {
        let _turn = app.answering.acquire().await;
        return next.run(request).await;
    };
    let target = request.uri().path_and_query().map_or("", |target| target.as_str());
    match status {
        _ if target.starts_with("/api/") => Refusal(status, why.into()).into_response(),
        StatusCode::UNAUTHORIZED => ask_for_token(target, "Give the daemon's FLEETDRIFT_TOKEN."),
        _ => Trouble::from(Refusal(status, why.into())).into_response(),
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
    (
        [(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")],
        metrics::of_process(&scanner.meter, url.trim_end_matches('/')) + &app.latest().metrics,
    )
}

async fn ready(State(app): App) -> impl IntoResponse {
    let report = &app.latest().report;
    match report.is_idle() || report.scans().any(|scan| scan.observed) {
        true => (StatusCode::OK, "ready\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "no scan has seen the estate yet\n"),
    }
}
