//! Stands before the pages and the API, and acts on the pages' forms: signing in, signing out and Scan now.
//!
//! Each form posts to the URL of the page that shows it, and is answered with a redirect to that page. A browser keeps
//! a URL's `#section` to itself, and carries it through both.

use askama::Template;
use axum::extract::{Form, FromRequest, Request, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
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
const SECONDS_BETWEEN_RELOADS: u16 = 2;

tokio::task_local! {
    static CONTROLS: Controls;
}

/// A page, with the controls that suit the request which is being answered.
pub fn html(page: &impl Template) -> Html<String> {
    let controls = CONTROLS.try_with(|controls| *controls).unwrap_or_default();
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

    let is_scanning = is_page && awaits_requested_scan(app, request.uri());
    let controls = Controls { is_scanning, can_sign_out: access.token.is_some() };
    let mut response = CONTROLS.scope(controls, next.run(request)).await;
    if is_scanning {
        response.headers_mut().insert(header::REFRESH, SECONDS_BETWEEN_RELOADS.into());
    }
    Ok(response)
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

/// The redirect is relative, so it names no host and holds wherever a proxy mounts the pages.
fn back_to(uri: &Uri, scan_requested_at: Option<Time>) -> Redirect {
    let pairs = uri.query().unwrap_or_default().split('&');
    let is_kept = |pair: &&str| !pair.is_empty() && pair.split('=').next() != Some(SCAN);
    let mut pairs: Vec<String> = pairs.filter(is_kept).map(str::to_owned).collect();
    if let Some(time) = scan_requested_at {
        pairs.push(format!("{SCAN}={}", time.format("%FT%T%.3fZ")));
    }
    let page = uri.path().rsplit('/').next().unwrap_or_default();
    if pairs.is_empty() {
        return Redirect::to(&format!("./{page}"));
    }
    Redirect::to(&format!("./{page}?{}", pairs.join("&")))
}

/// Whether Scan now was pressed on this page, and some scope has not been scanned since.
fn awaits_requested_scan(app: &AppState, uri: &Uri) -> bool {
    let Ok(Some(requested_at)) = Parameters::parse(uri, &[SCAN]).and_then(|mut given| given.time(SCAN)) else {
        return false;
    };
    let report = &app.latest().report;
    requested_at <= now() && (report.is_awaited() || report.scans().any(|scan| scan.started_at < requested_at))
}
