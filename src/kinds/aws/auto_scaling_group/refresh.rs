//! A group's newest instance refresh: how it is read, when it is asked for, and whether it still bears on the group.

use chrono::TimeDelta;

use super::parts::GROUP;
use super::{DESCRIBE_GROUPS, LAUNCH_CONFIGURATION, MEMBER_STATE};
use crate::clouds::Item;
use crate::compare::lineage::Launcher;
use crate::compare::{Context, find_template, find_version};
use crate::document::Node;
use crate::kinds::aws::instance;
use crate::kinds::template;
use crate::model::{Estate, Fields, LATEST_ALIAS, ResourceKind, Rollout, RolloutState, Str, Time};
use crate::reader::Reader;

/// A group that keeps to an older version for longer than this after a new one was made is taken to mean to.
const MAY_BE_TRIED_FOR: TimeDelta = TimeDelta::days(7);

/// Nothing, for one that has succeeded.
pub fn read_refresh(refresh: &Node, reader: &mut Reader) -> Vec<Item> {
    let Some(group) = refresh["AutoScalingGroupName"].word() else { return Vec::new() };
    let status = refresh["Status"].text().unwrap_or_default();
    let state = match status {
        "Pending" | "InProgress" | "Baking" => RolloutState::UnderWay,
        "RollbackInProgress" => RolloutState::RollingBack,
        "RollbackSuccessful" => RolloutState::RolledBack,
        "Failed" | "RollbackFailed" => RolloutState::Failed,
        "Cancelling" | "Cancelled" => RolloutState::Cancelled,
        _ => return vec![Item::Rollout { group: group.into(), rollout: None }],
    };
    let time = |key: &str| refresh[key].word().and_then(|time| time.parse().ok());
    let reason = refresh["RollbackDetails"]["RollbackReason"].word().or(refresh["StatusReason"].word());
    let mut rollout = Rollout {
        state,
        percent: number(&refresh["PercentageComplete"]).map(u64::from),
        reason: reason.map(Str::from),
        progressed_at: time("StartTime"),
        ended_at: time("EndTime"),
        pause: pause(status, &refresh["Preferences"]),
        ..Rollout::new(status)
    };
    if state == RolloutState::UnderWay {
        // The desired configuration is spelled as a group is in its listing.
        let mut as_group = Reader::answer(DESCRIBE_GROUPS, reader.digester);
        rollout.desired = as_group.read(&GROUP, &refresh["DesiredConfiguration"]).take_entries().into();
    }
    vec![Item::Rollout { group: group.into(), rollout: Some(Box::new(rollout)) }]
}

fn number(node: &Node) -> Option<u32> {
    node.text()?.parse().ok()
}

fn pause(status: &str, preferences: &Node) -> TimeDelta {
    let seconds = |key: &str, default| TimeDelta::seconds(number(&preferences[key]).unwrap_or(default).into());
    let mut pause = seconds("InstanceWarmup", 0);
    if !preferences["CheckpointPercentages"].items().is_empty() {
        pause += seconds("CheckpointDelay", 3600);
    }
    if status == "Baking" {
        pause += seconds("BakeTime", 0);
    }
    pause
}

/// The instances that the group lists.
pub fn members<'a>(estate: &'a Estate, group: &'a Fields) -> impl Iterator<Item = &'a Fields> {
    group.each(MEMBER_STATE).iter().filter_map(|state| estate.get(ResourceKind::Instance, &state.path.key))
}

pub fn last_launch(estate: &Estate, group: &Fields) -> Option<Time> {
    members(estate, group).filter_map(|member| member.text(instance::LAUNCH_TIME)?.parse().ok()).max()
}

/// `None` also for one that ended before what the group launches today was made.
pub fn rollout(estate: &Estate, launcher: &Launcher) -> Option<Rollout> {
    let mut rollout = estate.rollouts.get(launcher.name)?.clone();
    if let Some(ended_at) = rollout.ended_at {
        rollout.progressed_at = None;
        return (made_at(estate, launcher) <= Some(ended_at)).then_some(rollout);
    }
    if rollout.progressed_at.is_some() {
        rollout.progressed_at = rollout.progressed_at.max(last_launch(estate, launcher.fields));
    }
    Some(rollout)
}

fn created_at(data: &Fields) -> Option<Time> {
    data.text(template::CREATED)?.parse().ok()
}

/// When the newest of the versions, or the configuration, that the group launches was made.
fn made_at(estate: &Estate, launcher: &Launcher) -> Option<Time> {
    if let Some(name) = launcher.fields.text(LAUNCH_CONFIGURATION) {
        return created_at(estate.launch_configurations.get(name)?);
    }
    let version = |(id_or_name, version)| find_version(estate, find_template(estate, id_or_name)?.0, version);
    launcher.templates().into_iter().filter_map(version).filter_map(|(_, data)| created_at(data)).max()
}

/// A rollback leaves no member outdated. Its only trace is a group that keeps to an older version than a recent one.
pub fn may_have_rolled_back(context: &Context, launcher: &Launcher) -> bool {
    launcher.options.iter().any(|option| {
        let id = context.template_id(option.template.id_or_name);
        let Some((latest, data)) = id.and_then(|id| find_version(context.estate, id, LATEST_ALIAS)) else {
            return false;
        };
        let is_recent = created_at(data).is_some_and(|then| context.circumstances.now - then < MAY_BE_TRIED_FOR);
        is_recent && option.template.version.parse().is_ok_and(|pinned: u64| pinned < latest)
    })
}
