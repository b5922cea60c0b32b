//! Paces and counts API calls, by scope and action. It outlives scans, as the account's rate limits do.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use crate::clouds::legacy::Call;
use crate::model::{Scope, words};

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

/// Burst, and refill a second. EC2, SSM and CloudTrail document theirs; the others get a cautious guess.
fn limit(call: Call) -> (f64, f64) {
    match call {
        Call::Parameters => (40.0, 40.0),
        Call::Events => (1.0, 2.0),
        Call::Accounts => (40.0, 4.0),
        Call::Groups | Call::Refreshes | Call::Stacks | Call::StackResources | Call::StackTemplate | Call::Exports => {
            (60.0, 10.0)
        }
        _ => (100.0, 20.0),
    }
}

impl Meter {
    pub fn set_share(&self, share: f64) {
        *self.share.lock().expect("no holder panics") = share;
    }

    /// Waits until one more such call is within our share of the rate.
    pub async fn admit(&self, scope: &Scope, call: Call) {
        let share = *self.share.lock().expect("no holder panics");
        // CloudTrail has so few calls to give that they are always paced.
        let share = if call == Call::Events && !(0.01..1.0).contains(&share) { 1.0 } else { share };
        if share <= 0.0 {
            return;
        }
        let (burst, refill) = limit(call);
        let (each, now) = (Duration::from_secs_f64(1.0 / (refill * share)), Instant::now());
        let wait = {
            let mut buckets = self.full_at.lock().expect("no holder panics");
            let full_at = buckets.entry((scope.clone(), call)).or_insert(now);
            *full_at = now.max(*full_at) + each;
            (*full_at - now).saturating_sub(each.mul_f64((burst * share).max(1.0)))
        };
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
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

    pub fn counts(&self) -> BTreeMap<(Scope, crate::model::Call, Outcome), u64> {
        let counts = self.counts.lock().expect("no holder panics");
        counts
            .iter()
            .map(|((scope, call, outcome), n)| ((scope.clone(), call.of(scope.provider), *outcome), *n))
            .collect()
    }
}
