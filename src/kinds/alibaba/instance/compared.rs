//! How an ECS instance is compared, and what it takes to change it.

use std::borrow::Cow;

use super::expected::expected;
use super::*;
use crate::compare::preview::Protection;
use crate::compare::{
    Compared, Comparison, IMAGE_AGE, Inspection, Machine, Mismatch, Remedy, Target, UNREPORTED, VerdictBuilder,
};
use crate::kinds::aws::instance::{STATE, final_state, why_too_new};
use crate::kinds::owners;
use crate::model::{
    Action, Declaration, Effect, Estate, Fields, FindingKind, Need, Owner, OwnerKind, Path, Purpose, Seen, Str, Value,
};

const STACK_TAGS: [&str; 2] = ["acs:ros:stackName", "acs:ros:stackId"];

impl Compared for Instance {
    fn compare_declared<'a>(&self, target: &Target<'a>, declaration: &'a Declaration, verdict: &mut VerdictBuilder) {
        if let Some(reason) = why_too_new(target) {
            return verdict.postpone(reason);
        }
        let expected = expected(target, declaration, verdict);
        Comparison::of(target).run(&expected, verdict);
    }

    fn inspect(&self, target: &Target, inspection: &mut Inspection) {
        if target.context.circumstances.max_image_age.is_some() && final_state(target.live).is_none() {
            inspection.unverified(IMAGE_AGE, "fleetdrift does not read ECS images");
        }
    }

    fn machine<'f>(&self, live: &'f Fields) -> Option<Machine<'f>> {
        Some(Machine { image: live.text(IMAGE), instance_type: live.text(TYPE), state: live.text(STATE) })
    }

    fn compare_undeclared(&self, target: &Target, declarations: &[&Declaration]) -> Option<VerdictBuilder> {
        if !declarations.is_empty() || final_state(target.live).is_some() {
            return None;
        }
        let mut verdict = VerdictBuilder::new(target);
        verdict.subject.owner = owner(target.live);
        if let Some(reason) = why_too_new(target) {
            verdict.postpone(reason);
        } else if verdict.subject.owner.is_none() && has_unread_members(target.context.estate) {
            verdict.unknown("it may be in a ROS stack whose members could not be read");
        } else {
            owners::judge_by_ownership(target, &mut verdict);
        }
        Some(verdict)
    }

    fn observe<'a>(&self, target: &Target<'a>, path: &Path, needs: &mut Vec<Need>) -> Cow<'a, Value> {
        let call = match path.field.seen {
            Seen::Never(reason) => return Cow::Owned(Value::unknown(reason)),
            Seen::In(call, _) => call,
        };
        if call == DESCRIBE_ROLES {
            needs.push(Need::Batch(call, target.id.clone()));
        } else if call.is_per_resource() {
            needs.push(Need::attribute(&target.id, path.field));
        }
        if let Some(value) = target.live.at(path) {
            return Cow::Borrowed(value);
        }
        let why_unread = target.context.estate.unseen.get(&call);
        let was_read = if call == DESCRIBE_DISKS {
            target.live.entry(SYSTEM_SIZE, "").is_some()
        } else {
            !call.is_per_resource() && why_unread.is_none()
        };
        if was_read && path.field.optional {
            return Cow::Owned(Value::None);
        }
        Cow::Owned(Value::unknown(why_unread.cloned().unwrap_or(UNREPORTED.into())))
    }

    fn remedy(&self, _target: &Target, mismatch: &Mismatch) -> Remedy {
        match mismatch.path.field {
            SYSTEM_SIZE if mismatch.shrinks() => Remedy::new(Action::Reimage, "a system disk cannot shrink"),
            DISK_SIZE if mismatch.shrinks() => Remedy::new(
                Action::InPlace,
                "a disk cannot shrink, but a smaller one can be attached and the data copied",
            ),
            USER_DATA if mismatch.kind == FindingKind::Outdated => {
                Remedy::new(Action::Reimage, "user data runs only at first boot")
            }
            field => Remedy::of(field),
        }
    }

    fn final_state<'f>(&self, live: &'f Fields) -> Option<&'f str> {
        final_state(live)
    }

    /// ROS replaces no instance: it gives it a new system disk, which protection does not prevent.
    fn protection(&self, effect: Effect) -> Option<Protection> {
        (effect == Effect::Destroy).then_some(Protection { name: "deletion protection", field: DELETION_PROTECTION })
    }

    fn losses(&self, target: &Target, effect: Effect, _successor: Option<&Declaration>) -> Vec<Str> {
        let live = target.live;
        let mut lost = Vec::new();
        let keeps_system_disk = effect == Effect::Destroy && *live.value(SYSTEM_DELETED_WITH) == Value::Flag(false);
        if effect.removes() && !keeps_system_disk {
            lost.push("system disk".into());
        }
        if effect == Effect::Destroy {
            let deleted = live.value(DISKS).records().iter().filter(|disk| disk.is_true(DISK_DELETED_WITH));
            lost.extend(deleted.map(|_| Str::from("data disk")));
        }
        lost
    }

    fn id_prefix(&self) -> Option<&'static str> {
        Some("i-")
    }
}

fn owner(live: &Fields) -> Option<Owner> {
    if let Some(controller) = owners::controller(live) {
        return Some(controller);
    }
    let stack = STACK_TAGS.into_iter().find_map(|key| live.tag(key))?;
    Some(Owner { name: stack.into(), kind: OwnerKind::Stack })
}

/// No tag is sure to mark a stack's instances, so while a list of members is unread, any instance could be on it.
fn has_unread_members(estate: &Estate) -> bool {
    let has_failed = |purpose| !estate.recorded && estate.unanswered(purpose).is_some();
    has_failed(Purpose::Stacks) || has_failed(Purpose::StackResources) || estate.has_unread_members
}
