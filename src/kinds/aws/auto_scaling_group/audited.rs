//! The calls that change an Auto Scaling group.

use super::AutoScalingGroup;
use crate::clouds::audit::Evidence::{GivesFieldAfter, Holds, ListsKey, Name};
use crate::clouds::audit::Leaves::{Set, Unset};
use crate::clouds::audit::{Audited, Write, Writer, removes, sets};
use crate::model::EVERY_FIELD;

const UPDATE: &str = "UpdateAutoScalingGroup";
/// A group has one of these, so giving one takes the others away.
const LAUNCHES_FROM: &[&str] = &["LaunchTemplate", "LaunchConfigurationName", "MixedInstancesPolicy"];
const TRAFFIC: &[&str] = &["LoadBalancerNames", "TargetGroupARNs", "TrafficSources"];

const WRITERS: &[Writer] = &[
    removes("DeleteAutoScalingGroup"),
    sets("CreateOrUpdateTags", &["Tags"], ListsKey("tags")).leaving(Set),
    sets("DeleteTags", &["Tags"], ListsKey("tags")).leaving(Unset),
    sets(UPDATE, &[EVERY_FIELD], GivesFieldAfter("")),
    sets(UPDATE, LAUNCHES_FROM, Holds { parameter: "launchTemplate", block: "LaunchTemplate" }).possibly(),
    sets(UPDATE, LAUNCHES_FROM, Holds { parameter: "launchConfigurationName", block: "LaunchConfigurationName" })
        .possibly(),
    sets(UPDATE, LAUNCHES_FROM, Holds { parameter: "mixedInstancesPolicy", block: "MixedInstancesPolicy" }).possibly(),
    sets(
        UPDATE,
        &["AvailabilityZones", "AvailabilityZoneIds"],
        Holds { parameter: "vpcZoneIdentifier", block: "VPCZoneIdentifier" },
    )
    .possibly(),
    sets("StartInstanceRefresh", LAUNCHES_FROM, Holds { parameter: "desiredConfiguration", block: "" }).possibly(),
    sets("SuspendProcesses", &["SuspendedProcesses"], Name).leaving(Set),
    sets("ResumeProcesses", &["SuspendedProcesses"], Name),
    sets("EnableMetricsCollection", &["EnabledMetrics"], Name).leaving(Set),
    sets("DisableMetricsCollection", &["EnabledMetrics"], Name),
    sets("AttachLoadBalancers", &["LoadBalancerNames", "TrafficSources"], Name).leaving(Set),
    sets("DetachLoadBalancers", &["LoadBalancerNames", "TrafficSources"], Name),
    sets("AttachLoadBalancerTargetGroups", &["TargetGroupARNs", "TrafficSources"], Name).leaving(Set),
    sets("DetachLoadBalancerTargetGroups", &["TargetGroupARNs", "TrafficSources"], Name),
    sets("AttachTrafficSources", TRAFFIC, Name).leaving(Set),
    sets("DetachTrafficSources", TRAFFIC, Name),
    sets("PutWarmPool", &["WarmPoolConfiguration"], Name).leaving(Set),
    sets("DeleteWarmPool", &["WarmPoolConfiguration"], Name).leaving(Unset),
];

impl Audited for AutoScalingGroup {
    fn writers(&self) -> &'static [Writer] {
        WRITERS
    }

    /// Another group's template or launch configuration can have this group's name.
    fn is_target(&self, write: &Write, id: &str) -> Option<bool> {
        let groups = [write.texts("autoScalingGroupName"), write.texts("tags.resourceId")].concat();
        if groups.is_empty() { None } else { Some(groups.contains(&id)) }
    }
}
