//! Who owns an instance that nothing declares.

use compact_str::format_compact;

use super::launchers::Launchers;
use crate::model::table::instance::OPERATOR;
use crate::model::{Fields, Owner, OwnerKind};

/// The tag that a controller leaves, and what to call that controller. The first that an instance has decides.
const CONTROLLERS: [(&str, &str); 14] = [
    ("karpenter.sh/nodepool", "karpenter"),
    ("karpenter.sh/provisioner-name", "karpenter"),
    ("eks:kubernetes-node-pool-name", "eks"),
    ("eks:nodegroup-name", "eks"),
    ("aws:eks:cluster-name", "eks"),
    ("eks:cluster-name", "eks"),
    ("aws:elasticmapreduce:job-flow-id", "emr"),
    ("aws:batch:compute-environment", "batch"),
    ("AWSBatchServiceTag", "batch"),
    ("aws:ec2spot:fleet-request-id", "spot-fleet"),
    ("aws:ec2:managed-launch", "aws"),
    ("acs:autoscaling:scalingGroupId", "ess"),
    ("ack.aliyun.com", "ack"),
    ("acs:ecs:autoProvisioningGroupId", "auto-provisioning"),
];

pub fn of(id: &str, live: &Fields, launchers: &Launchers) -> Option<Owner> {
    let tag = |key| live.tag(key);
    let owner = |kind, name: Option<&str>| name.map(|name| Owner { name: name.into(), kind });
    let listed_by = |kind| launchers.listing(id).filter(|owner| owner.0 == kind).map(|owner| owner.1);
    let controller = || {
        let tagged =
            CONTROLLERS.iter().find_map(|(key, controller)| Some(format_compact!("{controller}/{}", tag(key)?)));
        owner(OwnerKind::Controller, tagged.as_deref().or(live.text(OPERATOR)))
    };
    // Groups and controllers launch through fleets of their own, so the fleet's tag says least.
    owner(OwnerKind::Group, tag("aws:autoscaling:groupName").or(listed_by(OwnerKind::Group)))
        .or_else(controller)
        .or_else(|| owner(OwnerKind::Fleet, tag("aws:ec2:fleet-id").or(listed_by(OwnerKind::Fleet))))
        .or_else(|| {
            owner(
                OwnerKind::Stack,
                ["aws:cloudformation:stack-name", "acs:ros:stackName", "acs:ros:stackId"].into_iter().find_map(tag),
            )
        })
}
