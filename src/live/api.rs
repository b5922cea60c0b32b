//! What a session asks of a cloud, and how any call is made: paced, retried and counted.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures::future::BoxFuture;

use super::normalise::Item;
use super::{Meter, Outcome};
use crate::model::{Call, Cause, Digester, Scope, Str, Time};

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
    /// `values` are for. With neither, it is the whole listing.
    fn ask<'a>(&'a self, call: Call, about: Option<&'a str>, values: &'a [Str]) -> BoxFuture<'a, Answer>;
}

/// Credentials, and the account that they are for.
pub trait Account: Send + Sync {
    fn scope(&self, region: &Str) -> Scope;
    fn api(&self, region: &Str) -> Arc<dyn Api>;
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
#[derive(Debug)]
pub struct Failure {
    pub outcome: Outcome,
    pub transient: bool,
    pub message: String,
}

impl Failure {
    pub fn lasting(message: String) -> Self {
        Self { outcome: Outcome::Error, transient: false, message }
    }

    pub fn endless(action: &str) -> Self {
        Self::lasting(format!("{action} gave the same page token twice, so its listing never ends"))
    }
}

pub struct Caller {
    pub scope: Scope,
    pub digester: Digester,
    meter: Arc<Meter>,
    calls: AtomicU64,
}

impl Caller {
    pub fn new(scope: Scope, meter: Arc<Meter>, digester: Digester) -> Self {
        Self { scope, digester, meter, calls: AtomicU64::new(0) }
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
                        (Outcome::Throttled, crate::model::Provider::Alibaba) => 20,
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
