//! Fetches a specification from a URL.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use reqwest::header::{ETAG, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED};
use reqwest::{StatusCode, Url};

use crate::files::Input;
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

/// `None` if it is still the `known` one.
pub async fn fetch(url: &Url, known: Option<&SpecVersion>) -> Result<Option<Download>> {
    let agent = concat!("fleetdrift/", env!("CARGO_PKG_VERSION"));
    let client = reqwest::Client::builder()
        .user_agent(agent)
        .connect_timeout(Duration::from_secs(10))
        .timeout(Duration::from_secs(120))
        .build()?;
    let mut request = client.get(url.clone());
    for (header, value) in
        known.iter().flat_map(|known| [(IF_NONE_MATCH, &known.etag), (IF_MODIFIED_SINCE, &known.last_modified)])
    {
        request = value.iter().fold(request, |request, value| request.header(header.clone(), value));
    }
    let mut response = request.send().await.map_err(reqwest::Error::without_url).context("cannot be fetched")?;
    if response.status() == StatusCode::NOT_MODIFIED && known.is_some() {
        return Ok(None);
    }
    ensure!(response.status().is_success(), "cannot be fetched: HTTP {}", response.status());
    let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok()).map(str::to_owned);
    let (etag, last_modified, claimed) = (header(ETAG), header(LAST_MODIFIED), response.content_length().unwrap_or(0));
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url).context("was cut short")? {
        let size = body.len() + chunk.len();
        ensure!(claimed.max(size as u64) <= read::MAX_MIB << 20, "is larger than the limit of {} MiB", read::MAX_MIB);
        // Left to itself, it could grow to twice the limit.
        body.reserve_exact(size.next_power_of_two() - body.len());
        body.extend_from_slice(&chunk);
    }
    let date = last_modified
        .as_deref()
        .and_then(|time| chrono::DateTime::parse_from_rfc2822(time).ok())
        .map(|time| time.format("%F").to_string());
    let mut about =
        SpecVersion { id: 0, url: name(url), version: String::new(), date, accepted: false, etag, last_modified };
    let body: Arc<[u8]> = body.into();
    let mut spec = parse(&about, body.clone())?;
    if !spec.version.starts_with(|c: char| c.is_ascii_digit()) || !spec.complete {
        // What has no version of its own is named for its day and content, as the URL stays the same.
        let day = spec.date.clone().unwrap_or_else(|| super::now().format("%F").to_string());
        spec.version = format!("{day}@{}", &blake3::hash(&body).to_hex()[..7]);
    }
    about.version = spec.version.clone();
    Ok(Some(Download { spec, about, body }))
}
