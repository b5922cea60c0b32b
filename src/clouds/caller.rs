//! How any call is made: paced, retried and counted.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use super::{Failure, Meter, Operation, Outcome};
use crate::model::{Call, Digester, Scope};

const ATTEMPTS: u32 = 6;
const FIRST_BACKOFF: Duration = Duration::from_millis(100);

/// Makes the calls to one scope.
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

    /// For trying calls, with no use for all that they list.
    pub fn read_first_pages_only(&self) {
        self.first_pages_only.store(true, Ordering::Relaxed);
    }

    /// How many requests it has sent, retries included.
    pub fn calls(&self) -> u64 {
        self.calls.load(Ordering::Relaxed)
    }

    /// The operation that reads this call's answers.
    pub fn operation(&self, call: Call) -> Result<&'static Operation, Failure> {
        self.scope.provider.operation(call).ok_or_else(|| Failure::unsupported(call))
    }

    /// The token of the page to ask for next, if any. `seen` are the listing's tokens so far. Only a missing token ends
    /// a listing: a page can be empty and still have one.
    pub fn next_page(
        &self,
        call: Call,
        token: Option<&str>,
        seen: &mut HashSet<String>,
    ) -> Result<Option<String>, Failure> {
        let token = token.unwrap_or_default();
        if token.is_empty() || self.first_pages_only.load(Ordering::Relaxed) {
            return Ok(None);
        }
        if !seen.insert(token.to_owned()) {
            return Err(Failure::lasting(format!("{call} gave the same page token twice, so its listing never ends")));
        }
        Ok(Some(token.to_owned()))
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
            let outcome = result.as_ref().map_or_else(|failure| failure.outcome, |_| Outcome::Ok);
            self.calls.fetch_add(1, Ordering::Relaxed);
            self.meter.count(&self.scope, call, outcome);
            match result {
                Err(failure) if failure.transient && attempt < ATTEMPTS => {
                    tracing::debug!(scope = %self.scope, attempt, "{}", failure.message);
                    tokio::time::sleep(self.backoff(outcome, attempt)).await;
                    attempt += 1;
                }
                result => return result,
            }
        }
    }

    fn backoff(&self, outcome: Outcome, attempt: u32) -> Duration {
        let patience =
            if outcome == Outcome::Throttled { self.scope.provider.cloud().throttling_patience() } else { 1 };
        let jitter = 0.25 + fastrand::f64() / 2.0;
        (FIRST_BACKOFF * patience * 2_u32.pow(attempt)).mul_f64(jitter)
    }
}
