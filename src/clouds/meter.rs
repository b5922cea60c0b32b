//! Paces and counts API calls, by scope and action. It outlives scans, as the account's rate limits do.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use crate::model::{Call, Purpose, Scope, words};

words! {
    Outcome {
        Ok = "ok",
        NotFound = "not_found",
        Throttled = "throttled",
        Denied = "denied",
        Error = "error",
    }
}

#[derive(Default)]
pub struct Meter {
    /// The part of each documented rate that may be used; 0 switches pacing off.
    share: Mutex<f64>,
    /// When each bucket will be full again.
    full_at: Mutex<HashMap<(Scope, Call), Instant>>,
    counts: Mutex<BTreeMap<(Scope, Call, Outcome), u64>>,
}

impl Meter {
    pub fn set_share(&self, share: f64) {
        *self.share.lock().expect("no holder panics") = share;
    }

    /// Waits until one more such call is within our share of the rate.
    pub async fn admit(&self, scope: &Scope, call: Call) {
        let wait = self.take_token(scope, call);
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
    }

    /// Returns how long it is until the token may be used.
    fn take_token(&self, scope: &Scope, call: Call) -> Duration {
        let mut share = *self.share.lock().expect("no holder panics");
        // An audit log has so few calls to give that they are always paced.
        if call.purpose == Purpose::AuditLog && !(0.01..1.0).contains(&share) {
            share = 1.0;
        }
        if share <= 0.0 {
            return Duration::ZERO;
        }
        let rate = call.service.rate;
        let refill_time = Duration::from_secs_f64(1.0 / (f64::from(rate.per_second) * share));
        let capacity = (f64::from(rate.burst) * share).max(1.0);

        let now = Instant::now();
        let mut buckets = self.full_at.lock().expect("no holder panics");
        let full_at = buckets.entry((scope.clone(), call)).or_insert(now);
        *full_at = now.max(*full_at) + refill_time;
        (*full_at - now).saturating_sub(refill_time.mul_f64(capacity))
    }

    pub fn count(&self, scope: &Scope, call: Call, outcome: Outcome) {
        *self.counts.lock().expect("no holder panics").entry((scope.clone(), call, outcome)).or_default() += 1;
    }

    /// Moves the calls made before an account was known to its scope.
    pub fn rename(&self, from: &Scope, to: &Scope) {
        let mut counts = self.counts.lock().expect("no holder panics");
        let moved: Vec<_> = counts.extract_if(.., |(scope, ..), _| scope == from).collect();
        for ((_, call, outcome), number) in moved {
            *counts.entry((to.clone(), call, outcome)).or_default() += number;
        }
    }

    pub fn counts(&self) -> BTreeMap<(Scope, Call, Outcome), u64> {
        self.counts.lock().expect("no holder panics").clone()
    }
}
