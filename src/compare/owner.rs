//! Who owns an instance that nothing declares.

use compact_str::format_compact;

use super::launchers::Launchers;
use crate::kinds::aws::instance::OPERATOR;
use crate::model::{Fields, Owner, OwnerKind, Str, controllers};

const STACK_TAGS: [&str; 3] = ["aws:cloudformation:stack-name", "acs:ros:stackName", "acs:ros:stackId"];

pub fn of(id: &str, live: &Fields, launchers: &Launchers) -> Option<Owner> {
    let listed_by = |kind| match launchers.listing(id) {
        Some((listed_kind, name)) if listed_kind == kind => Some(name),
        _ => None,
    };
    if let Some(group) = live.tag("aws:autoscaling:groupName").or(listed_by(OwnerKind::Group)) {
        return Some(Owner { name: group.into(), kind: OwnerKind::Group });
    }
    if let Some(name) = controller(live) {
        return Some(Owner { name, kind: OwnerKind::Controller });
    }
    // Groups and controllers launch through fleets of their own, so the fleet's tag says least.
    if let Some(fleet) = live.tag("aws:ec2:fleet-id").or(listed_by(OwnerKind::Fleet))
        && !launchers.has_let_go(fleet)
    {
        return Some(Owner { name: fleet.into(), kind: OwnerKind::Fleet });
    }
    let stack = STACK_TAGS.into_iter().find_map(|key| live.tag(key))?;
    Some(Owner { name: stack.into(), kind: OwnerKind::Stack })
}

fn controller(live: &Fields) -> Option<Str> {
    for mark in controllers::LAUNCHED_BY {
        if let Some(name) = live.tag(mark.tag) {
            return Some(format_compact!("{}/{name}", mark.controller));
        }
    }
    live.text(OPERATOR).map(Str::from)
}
