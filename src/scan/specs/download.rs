//! Fetches a specification from a URL.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use reqwest::header::{ETAG, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED};
use reqwest::{Response, StatusCode, Url};

use crate::files::Input;
use crate::scan::now;
use crate::spec::{Spec, read};
use crate::store::SpecVersion;

pub struct Download {
    pub spec: Spec,
    pub about: SpecVersion,
    pub body: Arc<[u8]>,
}

/// The URL without its password and query, which may hold a signature. It is stored and shown under this name.
pub fn name(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

/// Reads stored or downloaded bytes, under the version and date that they were given.
pub fn parse(about: &SpecVersion, body: Arc<[u8]>) -> Result<Spec> {
    let specs = tokio::task::block_in_place(|| read::versions(&Input::Bytes(about.url.as_str().into(), body)));
    let spec = specs.map_err(|problem| problem.message).and_then(read::only_one).map_err(|why| anyhow!(why))?;
    let version = if about.version.is_empty() { spec.version } else { about.version.clone() };
    Ok(Spec { version, date: spec.date.or(about.date.clone()), ..spec })
}

/// `None` if the URL still serves the `known` version.
pub async fn fetch(url: &Url, known: Option<&SpecVersion>) -> Result<Option<Download>> {
    let response = request(url, known).await?;
    if response.status() == StatusCode::NOT_MODIFIED && known.is_some() {
        return Ok(None);
    }
    ensure!(response.status().is_success(), "cannot be fetched: HTTP {}", response.status());

    let mut about = describe(url, &response);
    let body: Arc<[u8]> = read_body(response).await?.into();
    let mut spec = parse(&about, body.clone())?;
    if !spec.version.starts_with(|c: char| c.is_ascii_digit()) || !spec.complete {
        spec.version = made_up_version(&spec, &body);
    }
    about.version = spec.version.clone();
    Ok(Some(Download { spec, about, body }))
}

async fn request(url: &Url, known: Option<&SpecVersion>) -> Result<Response> {
    let client = reqwest::Client::builder()
        .user_agent(concat!("fleetdrift/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(10))
        .timeout(Duration::from_secs(120))
        .build()?;
    let mut request = client.get(url.clone());
    if let Some(etag) = known.and_then(|known| known.etag.as_ref()) {
        request = request.header(IF_NONE_MATCH, etag);
    }
    if let Some(last_modified) = known.and_then(|known| known.last_modified.as_ref()) {
        request = request.header(IF_MODIFIED_SINCE, last_modified);
    }
    request.send().await.map_err(reqwest::Error::without_url).context("cannot be fetched")
}

/// What the headers say. The version is in the body.
fn describe(url: &Url, response: &Response) -> SpecVersion {
    let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok()).map(str::to_owned);
    let last_modified = header(LAST_MODIFIED);
    let modified_at = last_modified.as_deref().and_then(|time| chrono::DateTime::parse_from_rfc2822(time).ok());
    SpecVersion {
        id: 0,
        url: name(url),
        version: String::new(),
        date: modified_at.map(|time| time.format("%F").to_string()),
        accepted: false,
        etag: header(ETAG),
        last_modified,
    }
}

async fn read_body(mut response: Response) -> Result<Vec<u8>> {
    let announced = response.content_length().unwrap_or(0);
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url).context("was cut short")? {
        let size = body.len() + chunk.len();
        ensure!(announced.max(size as u64) <= read::MAX_MIB << 20, "is larger than the limit of {} MiB", read::MAX_MIB);
        // Left to itself, the vector could grow to twice the limit.
        body.reserve_exact(size.next_power_of_two() - body.len());
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// A specification that has no version of its own is named for its day and content, as its URL stays the same.
fn made_up_version(spec: &Spec, body: &[u8]) -> String {
    let day = spec.date.clone().unwrap_or_else(|| now().format("%F").to_string());
    format!("{day}@{}", &blake3::hash(body).to_hex()[..7])
}

pub fn is_made_up(version: &str) -> bool {
    version.contains('@')
}
