//! Where an instance is in its life. An ECS instance's state is stored in EC2's words, so this serves both.

use super::{FIRST_LAUNCH_TIME, LAUNCH_TIME, STATE};
use crate::compare::Target;
use crate::model::{Fields, Time};

/// Tags, attachments and listings catch up with a new instance in this time.
const FIRST_MINUTES: i64 = 5;

pub fn final_state(live: &Fields) -> Option<&str> {
    live.text(STATE).filter(|state| matches!(*state, "terminated" | "shutting-down"))
}

pub fn is_stopped(live: &Fields) -> bool {
    live.text(STATE) == Some("stopped")
}

pub fn first_launched_at(live: &Fields) -> Option<Time> {
    live.text(FIRST_LAUNCH_TIME)?.parse().ok()
}

/// When it last started.
pub fn launched_at(live: &Fields) -> Option<Time> {
    live.text(LAUNCH_TIME)?.parse().ok()
}

/// Why an instance cannot be judged yet.
pub fn why_too_new(target: &Target) -> Option<String> {
    let live = target.live;
    if live.text(STATE) == Some("pending") {
        return Some("it is starting".into());
    }
    let is_recent = |time: Option<Time>| {
        time.is_some_and(|time| (target.context.circumstances.now - time).num_minutes().abs() < FIRST_MINUTES)
    };
    // An old instance that was stopped and started has a new launch time, but has had its tags all along.
    let may_be_first_start = live.text(FIRST_LAUNCH_TIME).is_none() || live.tags().is_empty();
    if is_recent(first_launched_at(live)) || (may_be_first_start && is_recent(launched_at(live))) {
        return Some(format!("it was launched less than {FIRST_MINUTES} minutes ago"));
    }
    None
}
