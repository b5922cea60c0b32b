//! Advice for an instance that is retiring, or that runs an old image.

use crate::compare::Blocked;
use crate::kinds::aws::command::Command;
use crate::kinds::aws::fleet;
use crate::kinds::aws::instance::OPERATOR;
use crate::kinds::{controllers, owners};
use crate::model::{
    Advice, Estate, Fields, Finding, FindingKind, GROUP_TAG, Owner, OwnerKind, Replacement, ResourceKind,
};

pub fn advise(open: &mut [Finding], ignored: &[Finding], estate: &Estate) {
    let blocked = Blocked::of(open, ignored, estate);
    let all: Vec<Option<Advice>> = open.iter().map(|finding| advice(finding, &blocked, estate)).collect();
    for (finding, advice) in open.iter_mut().zip(all) {
        finding.advice.extend(advice);
    }
}

pub fn why_not_to_replace(owner: &Owner, blocked: &Blocked) -> Option<String> {
    if !blocked.has(owner.kind.resource_kind()?, &owner.name) {
        return None;
    }
    Some(format!("do not stop or replace it yet: {} cannot launch another, so mend that first", owner.name))
}

fn advice(finding: &Finding, blocked: &Blocked, estate: &Estate) -> Option<Advice> {
    if finding.stale || !matches!(finding.kind, FindingKind::Retiring | FindingKind::OldImage) {
        return None;
    }
    let id = finding.subject.resource.id.as_deref()?;
    let live = estate.get(ResourceKind::Instance, id)?;
    let launcher = launcher(finding, live);
    if let Some(warning) = launcher.as_ref().and_then(|owner| why_not_to_replace(owner, blocked)) {
        return Some(Advice::instead(warning));
    }
    let mut advice = match (finding.kind, launcher) {
        (FindingKind::OldImage, Some(Owner { name, .. })) => {
            Advice::instead(format!("see that {name} launches a newer image before you replace it"))
        }
        (FindingKind::OldImage, None) => Advice::instead("save its data, and replace it with one from a newer image"),
        (_, Some(Owner { name, .. })) => {
            Advice::instead(format!("{name} launched it, and may terminate it if it stops; replace it before then"))
        }
        (_, None) if finding.replacement == Replacement::Required => {
            Advice::instead("save its data, and launch another in its place before then")
        }
        (_, None) => stop_and_start(id, &estate.scope.region),
    };
    if live.tags().iter().any(|tag| controllers::marks_kubernetes_node(&tag.path.key)) {
        advice.warning = format!("it is a Kubernetes node, so cordon and drain it first; {}", advice.warning);
    }
    Some(advice)
}

/// What would launch another in its place. A member that is also declared has its source as its owner.
fn launcher(finding: &Finding, live: &Fields) -> Option<Owner> {
    match &finding.subject.owner {
        Some(owner) if !matches!(owner.kind, OwnerKind::Source | OwnerKind::Stack) => return Some(owner.clone()),
        _ if finding.subject.declared.is_none() => return None,
        _ => {}
    }
    let named = |name: Option<&str>, kind| name.map(|name| Owner { name: name.into(), kind });
    named(live.tag(GROUP_TAG), OwnerKind::Group)
        .or_else(|| owners::controller(live))
        .or_else(|| named(live.text(OPERATOR), OwnerKind::Controller))
        .or_else(|| named(live.tag(fleet::MEMBER_TAG), OwnerKind::Fleet))
}

fn stop_and_start(id: &str, region: &str) -> Advice {
    let stop = Command::ec2("stop-instances", region).option("instance-ids", id);
    let wait = Command::ec2_wait("instance-stopped", region).option("instance-ids", id);
    let start = Command::ec2("start-instances", region).option("instance-ids", id);
    Advice::run(
        format!("{stop} && {wait} && {start}"),
        "it is down meanwhile, loses what is on its instance store, and gets another public address unless it has an \
         Elastic IP; a reboot does not move it",
    )
}
