//! Fetches the states that root modules keep in their backends.

mod allowed;
mod bucket;
mod hcp;
mod http;
mod token;
mod web;

use std::time::Duration;

use futures::future::join_all;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::clouds::CloudSettings;
use crate::formats::{RemoteBackend, StateAnswer, StateRequest};
pub use allowed::Allowed;
use bucket::Buckets;
use web::Web;

const ROOTS_AT_ONCE: usize = 16;

/// What the operator has settled for every backend.
pub struct Access<'a> {
    pub clouds: &'a CloudSettings,
    pub allowed: &'a Allowed,
    /// Where to ask first for a bucket whose backend names no region.
    pub region: Option<&'a str>,
    /// How long one root's states may take.
    pub deadline: Duration,
}

/// One answer for each request, in their order.
pub async fn fetch(requests: &[StateRequest], access: &Access<'_>) -> Vec<StateAnswer> {
    let backends = Backends { access, buckets: Buckets::new(access), web: Web::default() };
    let slots = Semaphore::new(ROOTS_AT_ONCE);
    join_all(requests.iter().map(|request| backends.fetch_in_turn(request, &slots))).await
}

struct Backends<'a> {
    access: &'a Access<'a>,
    buckets: Buckets<'a>,
    web: Web,
}

impl Backends<'_> {
    async fn fetch_in_turn(&self, request: &StateRequest, slots: &Semaphore) -> StateAnswer {
        let _slot = slots.acquire().await;
        match timeout(self.access.deadline, self.fetch(request)).await {
            Ok(answer) => answer.unwrap_or_else(StateAnswer::failed),
            Err(_) => StateAnswer::failed("it did not answer within scan.deadline"),
        }
    }

    async fn fetch(&self, request: &StateRequest) -> Result<StateAnswer, String> {
        match &request.backend {
            RemoteBackend::S3(backend) => self.buckets.fetch(backend, request).await,
            RemoteBackend::Http(backend) => http::fetch(backend, request, &self.web, self.access.allowed).await,
            RemoteBackend::Hcp(backend) => hcp::fetch(backend, request, &self.web, self.access.allowed).await,
        }
    }
}

/// An environment variable that is set and not empty.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
