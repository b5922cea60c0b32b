//! A loopback web server that gives set answers, and notes who asked for what.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use percent_encoding::percent_decode_str;

use super::cloud::RUNTIME;

#[derive(Clone)]
pub enum Page {
    /// It has an ETag, and is not sent to whoever has that.
    Text(String),
    Redirect(String),
    Status(u16),
    /// HTTP 429 the first time.
    Throttled(String),
}

#[derive(Debug)]
pub struct Visit {
    /// Decoded, with its query.
    pub path: String,
    /// Empty if there was none.
    pub authorization: String,
    pub status: u16,
}

#[derive(Default)]
struct Content {
    pages: HashMap<String, Page>,
    visits: Vec<Visit>,
}

#[derive(Clone)]
pub struct Site {
    pub host: String,
    pub url: String,
    content: Arc<Mutex<Content>>,
}

impl Site {
    pub fn start() -> Self {
        let listener = RUNTIME.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let host = listener.local_addr().unwrap().to_string();
        let site = Self { url: format!("http://{host}"), host, content: Arc::default() };
        let routes = axum::Router::new().fallback(axum::routing::get(serve));
        RUNTIME.spawn(axum::serve(listener, routes.with_state(site.clone())).into_future());
        site
    }

    /// A path with no query also answers for any query that has no page of its own.
    pub fn set(&self, path: &str, page: Page) -> &Self {
        self.content.lock().unwrap().pages.insert(path.into(), page);
        self
    }

    pub fn text(&self, path: &str, text: impl ToString) -> &Self {
        self.set(path, Page::Text(text.to_string()))
    }

    /// Those since this was last asked.
    pub fn take_visits(&self) -> Vec<Visit> {
        std::mem::take(&mut self.content.lock().unwrap().visits)
    }
}

async fn serve(State(site): State<Site>, uri: Uri, headers: HeaderMap) -> Response {
    let header = |name| headers.get(name).map_or("", |value| value.to_str().unwrap());
    let path = percent_decode_str(&uri.to_string()).decode_utf8().unwrap().into_owned();
    let mut content = site.content.lock().unwrap();
    let key = if content.pages.contains_key(&path) { &path } else { path.split('?').next().unwrap() };
    let response = match content.pages.get(key).cloned().unwrap_or(Page::Status(404)) {
        Page::Text(text) => {
            let etag = format!("\"{}\"", blake3::hash(text.as_bytes()));
            if header("if-none-match") == etag {
                StatusCode::NOT_MODIFIED.into_response()
            } else {
                ([("etag", etag)], text).into_response()
            }
        }
        Page::Redirect(location) => (StatusCode::TEMPORARY_REDIRECT, [("location", location)]).into_response(),
        Page::Status(status) => StatusCode::from_u16(status).unwrap().into_response(),
        Page::Throttled(text) => {
            content.pages.insert(key.into(), Page::Text(text));
            (StatusCode::TOO_MANY_REQUESTS, [("x-ratelimit-reset", "0.01")]).into_response()
        }
    };
    let status = response.status().as_u16();
    content.visits.push(Visit { path, authorization: header("authorization").into(), status });
    response
}
