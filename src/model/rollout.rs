//! A group's replacement of its own members: how far it has come, and what went wrong.

use std::fmt;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::{Fields, Owner, Problem, Scope, Str, Time, words};

words! {
    RolloutState {
        UnderWay = "under_way",
        /// It is under way, and has launched nothing for too long.
        Stalled = "stalled",
        RollingBack = "rolling_back",
        RolledBack = "rolled_back",
        Failed = "failed",
        Cancelled = "cancelled",
    }
}

/// An instance refresh, or a node group's update, that is under way or did not succeed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Rollout {
    /// What the cloud calls it.
    #[serde(default = "instance_refresh")]
    pub what: Str,
    /// In the cloud's own word.
    pub status: Str,
    #[serde(default = "under_way")]
    pub state: RolloutState,
    pub percent: Option<u64>,
    /// What the cloud gives as the reason for its status.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Str>,
    /// When it began, or last launched an instance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub progressed_at: Option<Time>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<Time>,
    /// How long its own settings make it wait between two launches.
    #[serde(skip)]
    pub pause: TimeDelta,
    /// What the group will launch from when it has succeeded, if that is to change.
    #[serde(skip)]
    pub desired: Fields,
}

/// A rollout, and the group or node group whose it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct OwnersRollout {
    #[serde(flatten)]
    pub owner: Owner,
    #[serde(flatten)]
    pub rollout: Rollout,
}

impl OwnersRollout {
    /// What a report says of one that is in trouble, where no finding shows it.
    pub fn warning(&self, scope: &Scope) -> Problem {
        Problem::of(scope, format!("{} {}: its {}", self.owner.kind.noun(), self.owner.name, self.rollout))
    }
}

fn instance_refresh() -> Str {
    "instance refresh".into()
}

fn under_way() -> RolloutState {
    RolloutState::UnderWay
}

impl Rollout {
    /// An instance refresh that is under way.
    pub fn new(status: &str) -> Self {
        Self {
            what: instance_refresh(),
            status: status.into(),
            state: under_way(),
            percent: None,
            reason: None,
            progressed_at: None,
            ended_at: None,
            pause: TimeDelta::zero(),
            desired: Fields::default(),
        }
    }

    /// No other can be started while it is.
    pub fn is_running(&self) -> bool {
        matches!(self.state, RolloutState::UnderWay | RolloutState::Stalled | RolloutState::RollingBack)
            || self.status == "Cancelling"
    }

    /// Whether it has gone wrong. One that someone cancelled has not.
    pub fn is_in_trouble(&self) -> bool {
        !matches!(self.state, RolloutState::UnderWay | RolloutState::Cancelled)
    }
}

/// It follows "its", as in `its instance refresh failed on 2027-01-04 10:00 UTC, 40% done: the reason`.
impl fmt::Display for Rollout {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let shown = |time: Time| time.format("%F %R UTC");
        write!(formatter, "{} ", self.what)?;
        match (self.state, self.progressed_at) {
            (RolloutState::Stalled, Some(since)) => write!(formatter, "has launched nothing since {}", shown(since))?,
            (RolloutState::UnderWay | RolloutState::Stalled, _) => write!(formatter, "is {}", self.status)?,
            (RolloutState::RollingBack, _) => formatter.write_str("is being rolled back")?,
            (RolloutState::RolledBack, _) => formatter.write_str("was rolled back")?,
            (RolloutState::Failed, _) => formatter.write_str("failed")?,
            (RolloutState::Cancelled, _) => formatter.write_str("was cancelled")?,
        }
        if let Some(ended_at) = self.ended_at {
            write!(formatter, " on {}", shown(ended_at))?;
        }
        if let Some(percent) = self.percent {
            write!(formatter, ", {percent}% done")?;
        }
        match &self.reason {
            Some(reason) => write!(formatter, ": {reason}"),
            None => Ok(()),
        }
    }
}
