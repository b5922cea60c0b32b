//! What every cloud's instances have in common when no declaration, group or fleet says what they should be.

use compact_str::format_compact;

use super::controllers;
use crate::compare::{Target, VerdictBuilder};
use crate::model::{Fields, Owner, OwnerKind};

/// The controller whose tag the instance has.
pub fn controller(live: &Fields) -> Option<Owner> {
    for mark in controllers::LAUNCHED_BY {
        if let Some(name) = live.tag(mark.tag) {
            return Some(Owner { name: format_compact!("{}/{name}", mark.controller), kind: OwnerKind::Controller });
        }
    }
    None
}

/// Passes over an instance that a stack or a controller owns, and raises one that nothing does.
pub fn judge_by_ownership(target: &Target, verdict: &mut VerdictBuilder) {
    match verdict.subject.owner.clone() {
        Some(Owner { name, kind: OwnerKind::Stack }) => {
            verdict.pass_over(format!("stack {name} owns it, and no template that was given declares it"));
        }
        Some(Owner { name, .. }) => verdict.pass_over(format!("{name} launches and replaces it")),
        None if target.context.circumstances.sources_broken => {
            verdict
                .unknown("it may be declared in a file that has errors, or in a chart or overlay that is not rendered");
        }
        None => verdict.unmanaged("no declaration, stack, group, fleet or controller owns it".into()),
    }
}
