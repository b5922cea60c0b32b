//! Tells a scan what a state or a launch says of an instance's attributes, so that it need not read them all.

use chrono::TimeDelta;

use super::state::{first_launched_at, launched_at};
use super::{HIDDEN_IN_INSTANT_FLEETS, STATE, USER_DATA};
use crate::compare::Target;
use crate::compare::lineage::{Launch, Launcher};
use crate::kinds::aws::auto_scaling_group as group;
use crate::model::{Declaration, Evidence, FieldId, Fields, Known, Need, ResourceKind, Statement, Time, Value};

/// The primary interface is attached within this time of the first launch. A stop and a start take longer.
const SAME_LAUNCH: TimeDelta = TimeDelta::seconds(10);

/// A launch template that a declaration names tells nothing, since the request to launch can override it.
pub fn offer_from_declaration(target: &Target, declaration: &Declaration, needs: &mut [Need]) {
    for need in needs.iter_mut() {
        if let Need::Attribute(wanted) = need {
            let path = wanted.field.into();
            let in_state = declaration.sighting.as_ref().and_then(|sighting| sighting.values.at(&path));
            wanted.statement = Some(Statement::new(declaration.fields.at(&path), in_state));
        }
    }
    let Some(sighting) = &declaration.sighting else { return };
    let Some(at) = sighting.written_at.max(target.context.newest_launch_beside(declaration)) else { return };
    offer(target.live, at, Evidence::State, needs, |field| sighting.values.at(&field.into()));
}

pub fn offer_from_launch(target: &Target, launcher: &Launcher, launch: &Launch, needs: &mut [Need]) {
    let Some(at) = first_launched_at(target.live) else { return };
    // A group lists neither for an instance that was launched apart, and attached.
    let lists = |field| launcher.fields.keyed_text(field, &target.id).is_some();
    if launcher.kind == ResourceKind::Group && !lists(group::MEMBER_VERSION) && !lists(group::MEMBER_CONFIGURATION) {
        return;
    }
    offer(target.live, at, Evidence::Exact, needs, |field| {
        let may_be_overridden = launcher.is_spent && field.has(HIDDEN_IN_INSTANT_FLEETS);
        if may_be_overridden { None } else { launch.value_at(&field.into()) }
    });
}

fn offer<'v>(
    live: &Fields,
    at: Time,
    evidence: Evidence,
    needs: &mut [Need],
    value_of: impl Fn(FieldId) -> Option<&'v Value>,
) {
    for need in needs {
        if let Need::Attribute(wanted) = need
            && let Some(value) = value_of(wanted.field)
        {
            let is_lasting = wanted.field == USER_DATA && has_never_stopped(live);
            let evidence = if is_lasting { Evidence::Lasting } else { evidence };
            wanted.known = Some(Known { value: value.clone(), at, evidence });
        }
    }
}

/// User data can be changed only while an instance is stopped, and each start gives it a new launch time.
fn has_never_stopped(live: &Fields) -> bool {
    let (Some(first), Some(latest)) = (first_launched_at(live), launched_at(live)) else { return false };
    live.text(STATE) == Some("running") && (latest - first).abs() <= SAME_LAUNCH
}
