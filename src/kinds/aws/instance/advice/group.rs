//! Advice for members of an Auto Scaling group that need a stop or a replacement.

use std::collections::{HashMap, HashSet};

use serde_json::json;

use super::{Advice, Command, Member, field_names};
use crate::kinds::aws::auto_scaling_group as group;
use crate::kinds::aws::instance;
use crate::model::{Action, Estate, FindingKind, OwnerKind, ResourceKind, Value, version_id};

const A_STOP_WOULD_DO: &str = "no replacement is required: to keep an instance, skip this command, put it in \
                               Standby, and change it while stopped";

/// What an instance refresh would do to one group.
#[derive(Default)]
pub struct Roll<'a> {
    /// The members that need replacing.
    due: HashSet<&'a str>,
    /// Those of them that a stop would not fix.
    required: HashSet<&'a str>,
    /// Those that are outdated, and whose version or type is not the group's. A refresh that skips matching members
    /// takes these.
    mismatched: HashSet<&'a str>,
    /// The one refresh that the group's findings share. `None` if a refresh would do harm.
    refresh: Option<Skip>,
    /// The fields in which ignore rules accept a difference, on the members that the refresh replaces.
    ignored: super::IgnoredFields<'a>,
}

pub fn rolls<'a>(
    open: impl Iterator<Item = &'a Member<'a>>,
    ignored: &[Member<'a>],
    estate: &Estate,
) -> HashMap<&'a str, Roll<'a>> {
    let mut rolls: HashMap<&str, Roll> = HashMap::new();
    // A refresh drains no node, and spares no member that an ignore rule pins.
    let mut not_to_refresh = HashSet::new();
    for member in open.filter(|member| member.owner.kind == OwnerKind::Group) {
        let roll = rolls.entry(&member.owner.name).or_default();
        if member.is_kubernetes_node() {
            not_to_refresh.insert(member.owner.name.as_str());
        }
        if !member.needs_replacing() {
            continue;
        }
        roll.due.insert(member.id);
        if member.remedy() != Action::Restart {
            roll.required.insert(member.id);
        }
        if member.finding.kind == FindingKind::Outdated && is_mismatched(member, estate) {
            roll.mismatched.insert(member.id);
        }
    }
    for member in ignored.iter().filter(|member| member.remedy() != Action::InPlace) {
        let name = member.owner.name.as_str();
        if rolls.get(name).is_some_and(|roll| !roll.due.contains(member.id)) {
            not_to_refresh.insert(name);
        }
    }
    for (name, roll) in &mut rolls {
        if !not_to_refresh.contains(name) {
            roll.refresh = Some(what_to_skip(name, roll, estate));
        }
    }
    for member in ignored {
        if let Some(roll) = rolls.get_mut(member.owner.name.as_str())
            && (roll.refresh == Some(Skip::Nothing)
                || roll.mismatched.contains(member.id)
                || is_mismatched(member, estate))
        {
            roll.ignored.add(member);
        }
    }
    rolls
}

/// A refresh skips nothing only where each member needs replacing, and skipping would leave some behind.
fn what_to_skip(name: &str, roll: &Roll, estate: &Estate) -> Skip {
    let listed = estate.get(ResourceKind::Group, name).map_or(&[][..], |fields| fields.each(group::MEMBER_STATE));
    let has_everyone = |members: &HashSet<&str>| listed.iter().all(|state| members.contains(state.path.key.as_str()));
    if has_everyone(&roll.due) && !has_everyone(&roll.mismatched) { Skip::Nothing } else { Skip::Matching }
}

/// `SkipMatching` looks only at the template, its version and the type. It does not follow an image in SSM,
/// and is not for launch configurations.
fn is_mismatched(member: &Member, estate: &Estate) -> bool {
    let Some(lineage) = member.lineage else { return false };
    let today = estate.get(ResourceKind::Version, &version_id(&lineage.template_id, lineage.current_version));
    if today.is_some_and(|data| instance::observe::ssm_parameter(data.value(instance::IMAGE)).is_some()) {
        return false;
    }
    let is_on_today = lineage.launched_template_id.as_ref() == Some(&lineage.template_id)
        && lineage.launched_version == Some(lineage.current_version);
    let mut paths = member.finding.differences.iter().filter_map(|difference| difference.field.path());
    let has_dropped_type =
        member.finding.kind == FindingKind::Outdated && paths.any(|path| path.field == instance::TYPE);
    !is_on_today || has_dropped_type
}

pub fn advice(member: &Member, roll: &Roll, ignored: Option<&super::IgnoredFields>) -> Advice {
    if !roll.due.contains(member.id) {
        return Advice::instead(format!(
            "put it in Standby first, or its group will replace it; then stop it, change {}, start it, and take it out \
             of Standby",
            field_names(member)
        ));
    }
    if let Some(obstacle) = obstacle(member) {
        return Advice::instead(obstacle);
    }
    let in_service = member.launcher.each(group::MEMBER_STATE);
    let state = member.launcher.keyed_text(group::MEMBER_STATE, member.id);
    if let Some(skip) = roll.refresh
        && (roll.mismatched.contains(member.id) || skip == Skip::Nothing && state.is_some())
    {
        let advice = refresh(member, skip).also_changing(Some(&roll.ignored));
        return if roll.required.is_empty() { advice.after(A_STOP_WOULD_DO) } else { advice };
    }
    if state.is_none_or(|state| state.starts_with("Warmed")) {
        return Advice::instead(if member.launcher.is_true(group::WARM_POOL) {
            "it is in the warm pool, where Auto Scaling refuses to terminate one member; shrink the pool and grow it again"
        } else {
            "its group does not list it, so scan again before you act"
        });
    }
    let command = Command::autoscaling("terminate-instance-in-auto-scaling-group", member.region())
        .flag("no-should-decrement-desired-capacity")
        .option("instance-id", member.id);
    let meanwhile = if in_service.len() == 1 { "has no other member" } else { "is one short" };
    let advice = Advice::run(
        command,
        format!(
            "this terminates the instance, and deletes the volumes that go with it; the group {meanwhile} until it has \
             launched another, so take one at a time"
        ),
    )
    .also_changing(ignored);
    if roll.required.contains(member.id) { advice } else { advice.after(A_STOP_WOULD_DO) }
}

/// Why the group would not, or should not, replace this member now.
fn obstacle(member: &Member) -> Option<String> {
    let suspended = member.launcher.value(group::SUSPENDED).members();
    let blocking = ["Launch", "Terminate", "InstanceRefresh"];
    if let Some(process) = suspended.iter().find(|process| blocking.contains(&process.as_str())) {
        return Some(format!("its group has the {process} process suspended, so it cannot replace members now"));
    }
    let protection = member.launcher.entry(group::MEMBER_PROTECTED, member.id);
    if protection.is_some_and(|entry| entry.value == Value::Flag(true)) {
        return Some(
            "it is protected from scale-in: drain it, and remove the protection, before you replace it".into(),
        );
    }
    if member.launcher.keyed_text(group::MEMBER_STATE, member.id).is_some_and(|state| state.ends_with("Standby")) {
        return Some("it is in Standby, where someone may be working on it; return it to service first".into());
    }
    None
}

#[derive(Clone, Copy, PartialEq)]
enum Skip {
    Matching,
    Nothing,
}

fn refresh(member: &Member, skip: Skip) -> Advice {
    let mut preferences = json!({
        "SkipMatching": skip == Skip::Matching,
        // By default a refresh waits an hour for these, and then fails.
        "ScaleInProtectedInstances": "Ignore",
        "StandbyInstances": "Ignore",
    });
    let has_policy = member.launcher.whole_number(group::MIN_HEALTHY).is_some_and(|percent| percent > 0);
    let pace = if has_policy {
        "at the pace of the group's maintenance policy"
    } else {
        preferences["MinHealthyPercentage"] = json!(100);
        preferences["MaxHealthyPercentage"] = json!(110);
        "launching each new one first"
    };
    let replaced = match skip {
        Skip::Nothing => "every member",
        Skip::Matching => "each member that is on another version or type",
    };
    let command = Command::autoscaling("start-instance-refresh", member.region())
        .option("auto-scaling-group-name", &member.owner.name)
        .option("preferences", preferences);
    Advice::run(command, format!("this replaces {replaced}, {pace}, and deletes the volumes that go with the old ones"))
}
