//! Why a request is not answered, as JSON for the API and as a page for a browser.

use axum::Json;
use axum::http::{Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

use super::guard::html;
use super::http::is_for_api;
use super::openapi;
use crate::model::nearest;
use crate::report::pages::Notice;
use crate::store::{Forgotten, Unanswerable};

/// An error, sent as `{"error": "…"}`.
pub struct Refusal {
    pub status: StatusCode,
    message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    /// As JSON or as a page, whichever was asked for.
    pub fn answer_to(self, uri: &Uri) -> Response {
        if is_for_api(uri) { self.into_response() } else { ErrorPage(self).into_response() }
    }
}

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        let status = if error.is::<Forgotten>() {
            StatusCode::NOT_FOUND
        } else if error.is::<Unanswerable>() {
            StatusCode::BAD_REQUEST
        } else {
            StatusCode::INTERNAL_SERVER_ERROR
        };
        Self::new(status, format!("{error:#}"))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let body = Json(serde_json::json!({"error": self.message}));
        if self.status == StatusCode::UNAUTHORIZED {
            (self.status, [(header::WWW_AUTHENTICATE, "Bearer")], body).into_response()
        } else {
            (self.status, body).into_response()
        }
    }
}

pub struct ErrorPage(Refusal);

impl<T: Into<Refusal>> From<T> for ErrorPage {
    fn from(refusal: T) -> Self {
        Self(refusal.into())
    }
}

impl IntoResponse for ErrorPage {
    fn into_response(self) -> Response {
        let Self(Refusal { status, message }) = self;
        let title = status.canonical_reason().unwrap_or_default();
        (status, html(&Notice::refusal(title, &message))).into_response()
    }
}

pub async fn no_such_path(uri: Uri) -> Response {
    let path = uri.path();
    if !is_for_api(&uri) {
        return (StatusCode::NOT_FOUND, html(&Notice::no_such_page(path, uri.query()))).into_response();
    }
    let description = openapi();
    let routes = description["paths"].as_object().into_iter().flatten().map(|(route, _)| route.as_str());
    let hint = nearest(path, routes).map(|route| format!("the nearest is {route}, and ")).unwrap_or_default();
    Refusal::not_found(format!("{path} is no route; {hint}/api/v1/openapi.json describes them all")).into_response()
}

pub async fn wrong_method(method: Method, uri: Uri) -> Response {
    let message = format!("{} does not take {method}; the Allow header says what it takes", uri.path());
    Refusal::new(StatusCode::METHOD_NOT_ALLOWED, message).answer_to(&uri)
}
