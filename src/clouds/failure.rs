//! Why a call failed.

use super::Outcome;
use crate::model::{Call, Str};

/// Why a call failed, whether to try again, and what the user can do about it.
#[derive(Clone, Debug)]
pub struct Failure {
    pub outcome: Outcome,
    pub transient: bool,
    pub message: String,
}

impl Failure {
    /// Trying again will not help.
    pub fn lasting(message: String) -> Self {
        Self { outcome: Outcome::Error, transient: false, message }
    }

    /// Trying again may help.
    pub fn passing(message: String) -> Self {
        Self { outcome: Outcome::Error, transient: true, message }
    }

    pub fn throttled(message: &str) -> Self {
        let message = format!("{message}; scan less often, or lower scan.rate_share");
        Self { outcome: Outcome::Throttled, transient: true, message }
    }

    pub fn expired(message: &str) -> Self {
        Self::lasting(format!("{message}; the credentials have expired, or this machine's clock is wrong"))
    }

    pub fn denied(message: String) -> Self {
        Self { outcome: Outcome::Denied, transient: false, message }
    }

    pub fn not_found(message: String) -> Self {
        Self { outcome: Outcome::NotFound, transient: false, message }
    }

    /// Whether it only shows that the policy leaves out a call that a scan is whole without, as an older policy does.
    pub fn forgoes(&self, call: Call) -> bool {
        self.outcome == Outcome::Denied && call.can_be_forgone()
    }

    /// For a question that a cloud has no call for. An empty answer would pass for a listing with nothing in it.
    pub fn unsupported(call: Call) -> Self {
        Self::lasting(format!("fleetdrift cannot ask this cloud for {call} in this way; please report it as a bug"))
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

/// For a list of accounts or regions, which must hold the caller's own. An empty one would leave nothing to scan.
pub fn non_empty(call: Call, names: Vec<Str>) -> Result<Vec<Str>, Failure> {
    if names.is_empty() { Err(Failure::lasting(format!("{call} lists nothing"))) } else { Ok(names) }
}
