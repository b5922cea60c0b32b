//! Stands before the pages and the API, and acts on the pages' forms: signing in, signing out and Scan now.
//!
//! Each form posts to the URL of the page that shows it, and is answered with a redirect to that page. A browser keeps
//! a URL's `#section` to itself, and carries it through both.

use askama::Template;
use axum::extract::{Form, FromRequest, Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use serde::Deserialize;

use super::access::{Access, is_token};
use super::http::{App, AppState, is_for_api};
use super::parameters::Parameters;
use super::refusal::Refusal;
use super::sessions::Sessions;
use crate::model::Time;
use crate::report::pages::{Controls, Notice};
use crate::scan::now;

/// The parameter that holds the time at which Scan now was pressed.
const SCAN: &str = "scan";
/// The parameter that makes each reload's URL another.
const RELOAD: &str = "reload";
/// After a longer wait, Chromium would add each reload to the history that Back goes through.
const SECONDS_BETWEEN_RELOADS: u16 = 1;

tokio::task_local! {
    static CONTROLS: Controls;
}

/// A page, with the controls that suit the request which is being answered.
pub fn html(page: &impl Template) -> Html<String> {
    let controls = CONTROLS.try_with(Controls::clone).unwrap_or_default();
    Html(controls.render_around(page))
}

#[derive(Deserialize)]
struct Submitted {
    token: Option<String>,
    action: Option<Action>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Action {
    Scan,
    SignOut,
}

pub async fn guard(State(app): App, request: Request, next: Next) -> Response {
    let uri = request.uri().clone();
    match answer(&app, request, next).await {
        Ok(response) => response,
        Err(refusal) if refusal.status == StatusCode::UNAUTHORIZED && !is_for_api(&uri) => {
            ask_for_token("Give the daemon's FLEETDRIFT_TOKEN.")
        }
        Err(refusal) => refusal.answer_to(&uri),
    }
}

async fn answer(app: &AppState, request: Request, next: Next) -> Result<Response, Refusal> {
    let settings = app.current().settings;
    let access = &settings.access;
    if !request.method().is_safe() {
        access.check_origin(request.headers())?;
    }
    let is_page = !is_for_api(request.uri());
    if is_page && request.method() == Method::POST {
        return submit(app, access, request).await;
    }
    access.check(app.address.ip(), &app.sessions, request.headers())?;
    if !is_page {
        return Ok(next.run(request).await);
    }

    let is_scanning = awaits_requested_scan(app, request.uri());
    let refresh = refresh(request.uri());
    let cookie = changing_cookie(access.is_https(request.headers()));
    let controls = Controls { is_scanning, can_sign_out: access.token.is_some(), refresh: refresh.clone() };
    let mut response = CONTROLS.scope(controls, next.run(request)).await;
    if is_scanning && let Ok(refresh) = HeaderValue::try_from(refresh) {
        response.headers_mut().insert(header::REFRESH, refresh);
    }
    Ok(([(header::SET_COOKIE, cookie)], response).into_response())
}

/// A refresh to the page's own URL would only jump to its `#section`, so this one's query is another each time. The
/// section is then lost, but for the one that the query tells.
fn refresh(uri: &Uri) -> String {
    let link = link_to(uri, &[RELOAD], Some(format!("{RELOAD}={}", now().timestamp_millis())));
    let asks_for_the_past = Parameters::parse(uri, &["at"]).is_ok_and(|mut given| given.take("at").is_some());
    let section = if asks_for_the_past { "#as-it-was" } else { "" };
    format!("{SECONDS_BETWEEN_RELOADS}; url={link}{section}")
}

/// In spite of `no-store`, Chromium's Back restores a page with what was last typed into its form, unless a cookie has
/// changed since. Nothing reads this one.
fn changing_cookie(is_https: bool) -> String {
    let secure = if is_https { "; Secure" } else { "" };
    format!("fleetdrift_page={}; HttpOnly; SameSite=Strict{secure}", now().timestamp_millis())
}

async fn submit(app: &AppState, access: &Access, request: Request) -> Result<Response, Refusal> {
    let uri = request.uri().clone();
    let headers = request.headers().clone();
    let Form(form) = Form::<Submitted>::from_request(request, &())
        .await
        .map_err(|rejection| Refusal::new(rejection.status(), rejection.body_text()))?;
    match (form.action, form.token, &access.token) {
        (Some(Action::Scan), ..) => {
            access.check(app.address.ip(), &app.sessions, &headers)?;
            let requested_at = now();
            app.request_scan();
            Ok(back_to(&uri, Some(requested_at)).into_response())
        }
        (Some(Action::SignOut), _, Some(token)) => {
            let cookie = app.sessions.end(token, &headers, now(), access.is_https(&headers));
            Ok(([(header::SET_COOKIE, cookie)], back_to(&uri, None)).into_response())
        }
        (None, Some(given), Some(token)) => Ok(sign_in(&given, token, access, &headers, &uri)),
        // With no token, there is nothing to sign in to or out of.
        (Some(Action::SignOut), _, None) | (None, Some(_), None) => Ok(back_to(&uri, None).into_response()),
        (None, None, _) => Err(Refusal::bad_request("the form has neither a token nor an action")),
    }
}

fn sign_in(given: &str, token: &str, access: &Access, headers: &HeaderMap, uri: &Uri) -> Response {
    if !is_token(given, token) {
        return ask_for_token("That is not the token.");
    }
    let cookie = Sessions::begin(token, now(), access.is_https(headers));
    ([(header::SET_COOKIE, cookie)], back_to(uri, None)).into_response()
}

fn ask_for_token(why: &str) -> Response {
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], html(&Notice::sign_in(why))).into_response()
}

fn back_to(uri: &Uri, scan_requested_at: Option<Time>) -> Redirect {
    let scan = scan_requested_at.map(|time| format!("{SCAN}={}", time.format("%FT%T%.3fZ")));
    Redirect::to(&link_to(uri, &[SCAN, RELOAD], scan))
}

/// The link is relative, so it names no host and holds wherever a proxy mounts the pages.
fn link_to(uri: &Uri, dropped_names: &[&str], added_pair: Option<String>) -> String {
    let pairs = uri.query().unwrap_or_default().split('&');
    let is_kept =
        |pair: &&str| !pair.is_empty() && !dropped_names.contains(&pair.split('=').next().unwrap_or_default());
    let pairs = Vec::from_iter(pairs.filter(is_kept).chain(added_pair.as_deref()));
    let page = uri.path().rsplit('/').next().unwrap_or_default();
    if pairs.is_empty() { format!("./{page}") } else { format!("./{page}?{}", pairs.join("&")) }
}

/// Whether Scan now was pressed on this page, and some scope has not been scanned since.
fn awaits_requested_scan(app: &AppState, uri: &Uri) -> bool {
    let Ok(Some(requested_at)) = Parameters::parse(uri, &[SCAN]).and_then(|mut given| given.time(SCAN)) else {
        return false;
    };
    let report = &app.latest().report;
    requested_at <= now() && (report.is_awaited() || report.scans().any(|scan| scan.started_at < requested_at))
}
