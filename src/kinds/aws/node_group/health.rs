//! Whether a node group can launch nodes, and how its update is going.

use super::{GROUPS, INSTANCE_TYPES, ISSUE_RESOURCES, ISSUES, MODIFIED_AT, NODE_ROLE, SOURCE, STATUS, SUBNETS};
use crate::compare::{Inspection, Target};
use crate::kinds::aws::launcher::{Fault, NextLaunch};
use crate::kinds::aws::{auto_scaling_group as group, instance};
use crate::model::{Action, Estate, FieldId, Fields, Path, ResourceKind, Rollout, RolloutState, some_of};

/// The health issues which say that something is gone: each one's code, the field that names it, and what it takes.
const GONE: [(&str, FieldId, &str); 9] = [
    ("AmiIdNotFound", instance::IMAGE, "an image that is available"),
    ("AutoScalingGroupNotFound", GROUPS, "an Auto Scaling group that exists"),
    ("Ec2InstanceTypeDoesNotExist", INSTANCE_TYPES, "an instance type that exists"),
    ("Ec2LaunchTemplateNotFound", instance::TEMPLATE_ID, "a launch template that exists"),
    ("Ec2SecurityGroupNotFound", instance::GROUP_IDS, "a security group that exists"),
    ("Ec2SubnetNotFound", SUBNETS, "a subnet that exists"),
    ("IamInstanceProfileNotFound", instance::PROFILE, "an instance profile that exists"),
    ("IamNodeRoleNotFound", NODE_ROLE, "a role that exists"),
    ("SourceEc2LaunchTemplateNotFound", instance::TEMPLATE_ID, "a launch template that exists"),
];

/// The health issues that an update leaves when it fails.
const OF_FAILED_UPDATES: [&str; 3] = ["NodeCreationFailure", "NodeTerminationFailure", "PodEvictionFailure"];

/// It answers for its Auto Scaling groups too, since nobody but EKS should edit those.
pub fn inspect(target: &Target, inspection: &mut Inspection) {
    let live = target.live;
    if matches!(live.text(STATUS), Some("DELETING" | "DELETE_FAILED")) {
        return;
    }
    let mut launch = NextLaunch::of(target);
    launch.check_subnets(SUBNETS);
    // Nodes launch from EKS's copy, so the template that it was made from matters only until there is one.
    if let Some(source) = SOURCE.known(live).filter(|_| live.value(GROUPS).members().is_empty()) {
        launch.check_template(source, Fields::EMPTY);
    }
    for name in live.value(GROUPS).members() {
        match target.context.launchers.named(ResourceKind::Group, name) {
            Some(launcher) => launch.check_options(launcher),
            None => launch.cannot_tell(),
        }
    }
    for (code, field, wanted) in GONE {
        let Some(message) = live.keyed_text(ISSUES, code) else { continue };
        let resources = live.at_or_unset(&Path::new(ISSUE_RESOURCES, code)).members();
        launch.add(Fault {
            field,
            name: if resources.is_empty() { code.into() } else { some_of(resources, 3).into() },
            wanted,
            why: format!("EKS reports {code}: {message}"),
            remedy: Action::Replace,
            second_look: None,
        });
    }
    launch.finish(inspection);
}

pub fn rollout(estate: &Estate, live: &Fields) -> Option<Rollout> {
    let status = live.text(STATUS)?;
    let reason = OF_FAILED_UPDATES.iter().find_map(|code| Some(format!("{code}: {}", live.keyed_text(ISSUES, code)?)));
    let groups: Vec<&Fields> =
        live.value(GROUPS).members().iter().filter_map(|name| estate.get(ResourceKind::Group, name)).collect();
    let percent = percent_replaced(&groups);
    let state = match status {
        "UPDATING" => RolloutState::UnderWay,
        "CREATE_FAILED" => RolloutState::Failed,
        // With all its nodes on one version, the issue is not an update's.
        "DEGRADED" | "ACTIVE" if reason.is_some() && percent.is_some_and(|percent| percent < 100) => {
            RolloutState::Failed
        }
        _ => return None,
    };
    let launches = groups.iter().filter_map(|fields| group::last_launch(estate, fields));
    let started_at = live.text(MODIFIED_AT).and_then(|time| time.parse().ok());
    Some(Rollout {
        what: if status == "CREATE_FAILED" { "creation" } else { "update" }.into(),
        state,
        percent,
        reason: reason.map(Into::into),
        progressed_at: started_at.map(|started_at| launches.fold(started_at, Ord::max)),
        ..Rollout::new(status)
    })
}

/// The share of the nodes that are on the version of EKS's copy which their group launches.
fn percent_replaced(groups: &[&Fields]) -> Option<u64> {
    let mut nodes = 0;
    let mut replaced: u64 = 0;
    for fields in groups {
        let wanted = fields.text(group::TEMPLATE_VERSION).or(fields.text(group::MIXED_VERSION))?;
        for version in fields.each(group::MEMBER_VERSION) {
            nodes += 1;
            replaced += u64::from(version.value.text() == Some(wanted));
        }
    }
    (100 * replaced).checked_div(nodes)
}
