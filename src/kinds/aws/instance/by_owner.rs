//! Finds who owns an instance whose declarations, if it has any, name no launch template.

use super::{OPERATOR, TEMPLATE_ID, TEMPLATE_NAME, final_state, karpenter, member, why_too_new};
use crate::compare::{Target, VerdictBuilder};
use crate::kinds::aws::fleet;
use crate::kinds::owners;
use crate::model::{Declaration, Need, Owner, OwnerKind, ResourceKind, STACK_TAG};

pub const GROUP_TAG: &str = "aws:autoscaling:groupName";

pub fn compare(target: &Target, declarations: &[&Declaration]) -> Option<VerdictBuilder> {
    if final_state(target.live).is_some() || declarations.iter().any(|declaration| names_a_template(declaration)) {
        return None;
    }
    let owner = owner(target);
    let launcher = owner.as_ref().and_then(|owner| Some((owner.kind.resource_kind()?, owner.name.clone())));
    let too_new = why_too_new(target);
    let is_declared = declarations.iter().any(|declaration| !declaration.policy.contributes);
    if is_declared && (launcher.is_none() || too_new.is_some()) {
        return None;
    }
    let mut verdict = VerdictBuilder::new(target);
    verdict.subject.owner = owner;
    match (too_new, launcher) {
        (Some(reason), _) => verdict.postpone(reason),
        (None, Some((kind, name))) => compare_with_launcher(target, kind, &name, &mut verdict),
        (None, None) => match karpenter::claim(target) {
            Some(claim) => karpenter::compare(claim, &mut verdict),
            None => {
                owners::judge_by_ownership(target, &mut verdict);
                // Its cluster may only be out of reach.
                verdict.may_expect_more_in(karpenter::NODE_CLAIM);
            }
        },
    }
    Some(verdict)
}

fn names_a_template(declaration: &Declaration) -> bool {
    let has = |field| declaration.fields.entry(field, "").is_some();
    declaration.policy.owns_only.is_none() && (has(TEMPLATE_ID) || has(TEMPLATE_NAME))
}

fn compare_with_launcher(target: &Target, kind: ResourceKind, name: &str, verdict: &mut VerdictBuilder) {
    if let Some(launcher) = target.context.launchers.named(kind, name) {
        return member::compare(target, launcher, verdict);
    }
    let estate = target.context.estate;
    if estate.get(kind, name).is_none() {
        verdict.needs.push(Need::Again(kind, name.into()));
    }
    match estate.unlisted(kind) {
        Some(reason) => verdict.postpone(reason.clone()),
        None => verdict.postpone(format!("its {} {name} was not found", kind.noun())),
    }
}

/// Who launched it, whoever declares it.
pub fn owner(target: &Target) -> Option<Owner> {
    let live = target.live;
    let listed_by = |kind| target.context.launchers.listing(kind, &target.id).map(|launcher| launcher.name);
    if let Some(group) = live.tag(GROUP_TAG).or_else(|| listed_by(ResourceKind::Group)) {
        return Some(Owner { name: group.into(), kind: OwnerKind::Group });
    }
    if let Some(controller) = owners::controller(live).or_else(|| karpenter::claim(target).map(karpenter::owner)) {
        return Some(controller);
    }
    if let Some(service) = live.text(OPERATOR) {
        return Some(Owner { name: service.into(), kind: OwnerKind::Controller });
    }
    // Groups and controllers launch through fleets of their own, so the fleet's tag says least.
    if let Some(id) = live.tag(fleet::MEMBER_TAG).or_else(|| listed_by(ResourceKind::Fleet))
        && !target.context.estate.get(ResourceKind::Fleet, id).is_some_and(fleet::has_left_its_instances)
    {
        return Some(Owner { name: id.into(), kind: OwnerKind::Fleet });
    }
    Some(Owner { name: live.tag(STACK_TAG)?.into(), kind: OwnerKind::Stack })
}
