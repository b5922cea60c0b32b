//! What a session asks of a cloud, and how any call is made: paced, retried and counted.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use futures::future::BoxFuture;

use super::normalise::Item;
use super::{Meter, Outcome};
use crate::clouds::legacy::Call;
use crate::model::{Cause, Digester, Provider, Scope, Str, Time};

const ATTEMPTS: u32 = 6;
const FIRST_BACKOFF: Duration = Duration::from_millis(100);

pub type Answer = Result<Vec<Item>, Failure>;

/// One scope of one cloud.
pub trait Api: Send + Sync {
    fn caller(&self) -> &Caller;
    /// The calls that every scan starts with.
    fn listings(&self) -> &'static [Call];
    /// How many ids or names one call takes.
    fn batch(&self, call: Call) -> usize;
    /// Every page of a call. `about` is the instance, template, group or stack, or for instances the filter that
    /// `values` are for. With neither, it is the whole listing. A listing that is asked for again has as `values` the
    /// ids or names that it lacked.
    fn ask<'a>(&'a self, call: Call, about: Option<&'a str>, values: &'a [Str]) -> BoxFuture<'a, Answer>;
}

/// Credentials, and the account that they are for.
pub trait Account: Send + Sync {
    fn scope(&self, region: &Str) -> Scope;
    fn api(&self, region: &Str) -> Arc<dyn Api>;
    /// The regions that it has enabled, as `home` tells.
    fn regions<'a>(&'a self, home: &'a Str) -> BoxFuture<'a, Result<Vec<Str>, Failure>>;
    /// The calls that changed a resource up to a time, newest first, where the cloud's audit log is read.
    fn writes<'a>(
        &'a self,
        _region: &'a Str,
        _resource: &'a str,
        _until: Time,
    ) -> BoxFuture<'a, Result<Vec<Cause>, Failure>> {
        Box::pin(async { Ok(Vec::new()) })
    }
}

/// Why a call failed, whether to try again, and what the user can do about it.
#[derive(Clone, Debug)]
pub struct Failure {
    pub outcome: Outcome,
    pub transient: bool,
    pub message: String,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

impl Failure {
    pub fn lasting(message: String) -> Self {
        Self { outcome: Outcome::Error, transient: false, message }
    }

    /// For a question that a cloud has no call for. An empty answer would pass for a listing with nothing in it.
    pub fn unsupported(provider: Provider, call: Call) -> Self {
        Self::lasting(format!("fleetdrift cannot ask {provider} for {call} in this way; please report it as a bug"))
    }
}

/// For a list that cannot be empty, since the caller is in it. Taken at its word, it would leave nothing to scan.
pub fn some(call: Call, names: Vec<Str>) -> Result<Vec<Str>, Failure> {
    if names.is_empty() { Err(Failure::lasting(format!("{call} lists nothing"))) } else { Ok(names) }
}

pub struct Caller {
    pub scope: Scope,
    pub digester: Digester,
    meter: Arc<Meter>,
    calls: AtomicU64,
    first_pages_only: AtomicBool,
}

impl Caller {
    pub fn new(scope: Scope, meter: Arc<Meter>, digester: Digester) -> Self {
        Self { scope, digester, meter, calls: AtomicU64::new(0), first_pages_only: AtomicBool::new(false) }
    }

    /// For trying a call, with no use for all that it lists.
    pub fn read_first_pages_only(&self) {
        self.first_pages_only.store(true, Ordering::Relaxed);
    }

    /// The token of the page to ask for next, if any. `seen` are the listing's tokens so far. Only a missing token ends
    /// a listing: a page can be empty and still have one.
    pub fn next_page(
        &self,
        call: Call,
        token: Option<&str>,
        seen: &mut HashSet<String>,
    ) -> Result<Option<String>, Failure> {
        let token = token.filter(|token| !token.is_empty() && !self.first_pages_only.load(Ordering::Relaxed));
        if token.is_some_and(|token| !seen.insert(token.to_owned())) {
            let action = call.action(self.scope.provider);
            return Err(Failure::lasting(format!(
                "{action} gave the same page token twice, so its listing never ends"
            )));
        }
        Ok(token.map(str::to_owned))
    }

    pub fn calls(&self) -> u64 {
        self.calls.load(Ordering::Relaxed)
    }

    pub async fn call<T, F: Future<Output = Result<T, Failure>>>(
        &self,
        call: Call,
        send: impl Fn() -> F,
    ) -> Result<T, Failure> {
        let mut attempt = 1;
        loop {
            self.meter.admit(&self.scope, call).await;
            let result = send().await;
            self.calls.fetch_add(1, Ordering::Relaxed);
            self.meter.count(
                &self.scope,
                call,
                result.as_ref().map_or_else(|failure| failure.outcome, |_| Outcome::Ok),
            );
            match result {
                Err(failure) if failure.transient && attempt < ATTEMPTS => {
                    tracing::debug!(scope = %self.scope, attempt, "{}", failure.message);
                    let patience = match (failure.outcome, self.scope.provider) {
                        // Alibaba's limits are by the minute, so its waits must add up to about one.
                        (Outcome::Throttled, Provider::Alibaba) => 20,
                        (Outcome::Throttled, _) => 3,
                        _ => 1,
                    };
                    tokio::time::sleep(
                        (FIRST_BACKOFF * patience * (1 << attempt)).mul_f64(0.25 + fastrand::f64() / 2.0),
                    )
                    .await;
                    attempt += 1;
                }
                result => return result,
            }
        }
    }
}
