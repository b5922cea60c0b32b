//! An Auto Scaling group's fields.

use super::DESCRIBE_GROUPS;
use crate::model::Action::{self, Ignore, InPlace, Replace};
use crate::model::Kind::{self, *};
use crate::model::Seen::{self, In, Never};
use crate::model::{FREE_TEXT, Field, Format, OF_MEMBER, Rows, SAME, Table, fact, field, ids};

pub const TABLE: Table = Table::named("group");
pub(in crate::kinds) const ROWS: Rows = Rows::new("group", FIELDS);

ids! { TABLE:
    TEMPLATE_ID = "LaunchTemplate.LaunchTemplateId",
    TEMPLATE_NAME = "LaunchTemplate.LaunchTemplateName",
    TEMPLATE_VERSION = "LaunchTemplate.Version",
    MIXED_ID = "MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification.LaunchTemplateId",
    MIXED_NAME = "MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification.LaunchTemplateName",
    MIXED_VERSION = "MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification.Version",
    OVERRIDES = "MixedInstancesPolicy.LaunchTemplate.Overrides",
    LAUNCH_CONFIGURATION = "LaunchConfigurationName",
    SUBNETS = "VPCZoneIdentifier",
    ZONES = "AvailabilityZones",
    PLACEMENT_GROUP = "PlacementGroup",
    TAGS = "Tags[Key].Value",
    PROPAGATES = "Tags[Key].PropagateAtLaunch",
    DELETION_PROTECTION = "DeletionProtection",
    STATUS = "Status",
    OPERATOR = "Operator",
    ON_DEMAND_STRATEGY = "MixedInstancesPolicy.InstancesDistribution.OnDemandAllocationStrategy",
    SPOT_STRATEGY = "MixedInstancesPolicy.InstancesDistribution.SpotAllocationStrategy",
    RESERVATION_PREFERENCE = "CapacityReservationSpecification.CapacityReservationPreference",
    MIN_HEALTHY = "InstanceMaintenancePolicy.MinHealthyPercentage",
    LOAD_BALANCERS = "LoadBalancerNames",
    TARGET_GROUPS = "TargetGroupARNs",
    TRAFFIC_SOURCES = "TrafficSources[].Identifier",
    SUSPENDED = "SuspendedProcesses[].ProcessName",
    WARM_POOL = "WarmPoolConfiguration",
    MEMBER_PROTECTED = "Instances[InstanceId].ProtectedFromScaleIn",
    MEMBER_STATE = "Instances[InstanceId].LifecycleState",
    MEMBER_TYPE = "Instances[InstanceId].InstanceType",
    MEMBER_CONFIGURATION = "Instances[InstanceId].LaunchConfigurationName",
    MEMBER_TEMPLATE = "Instances[InstanceId].LaunchTemplate.LaunchTemplateId",
    MEMBER_VERSION = "Instances[InstanceId].LaunchTemplate.Version",
}

const fn listed(path: &'static str) -> Seen {
    In(DESCRIBE_GROUPS, path)
}
const LISTED: Seen = listed(SAME);
const UPDATE: (Action, &str) = (InPlace, "UpdateAutoScalingGroup changes it");
const ATTACH: (Action, &str) = (InPlace, "it can be attached and detached at any time");
const TAGGING: (Action, &str) = (InPlace, "CreateOrUpdateTags and DeleteTags change it at any time");
const WARM: (Action, &str) = (InPlace, "PutWarmPool and DeleteWarmPool change it");
const OWN_CALL: Seen = Never("it takes a call of its own for each group");

const fn row(name: &'static str, kind: Kind) -> Field {
    field(name, kind, LISTED, UPDATE)
}

/// provider-aws applies a change only if its controller both looks for it and sends it with UpdateAutoScalingGroup.
const FIELDS: &[Field] = &[
    field("AutoScalingGroupName", Text, LISTED, (Replace, "a group cannot be renamed")).tf("name", Replace),
    row("MinSize", Number).literal().xp(SAME, InPlace),
    row("MaxSize", Number).literal().xp(SAME, InPlace),
    row("DesiredCapacityType", Word).xp(SAME, InPlace),
    row("LaunchConfigurationName", Text).optional().tf("launch_configuration", InPlace).xp(SAME, Ignore),
    row("LaunchTemplate.LaunchTemplateId", Text)
        .optional()
        .tf("launch_template.id", InPlace)
        .xp("launchTemplate.launchTemplateID", InPlace),
    row("LaunchTemplate.LaunchTemplateName", Text).optional().tf("launch_template.name", InPlace).xp(SAME, InPlace),
    row("LaunchTemplate.Version", Text).optional().xp(SAME, InPlace),
    row("MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification.LaunchTemplateId", Text)
        .optional()
        .xp("mixedInstancesPolicy.launchTemplate.launchTemplateSpecification.launchTemplateID", InPlace),
    row("MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification.LaunchTemplateName", Text)
        .optional()
        .xp(SAME, InPlace),
    row("MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification.Version", Text).optional().xp(SAME, InPlace),
    row("MixedInstancesPolicy.LaunchTemplate.Overrides", Records)
        .enforced()
        .ordered()
        .tf("mixed_instances_policy.launch_template.override", InPlace)
        .xp(SAME, InPlace),
    row("MixedInstancesPolicy.InstancesDistribution.OnDemandAllocationStrategy", Word).xp(SAME, InPlace),
    row("MixedInstancesPolicy.InstancesDistribution.OnDemandBaseCapacity", Number).literal().xp(SAME, InPlace),
    row("MixedInstancesPolicy.InstancesDistribution.OnDemandPercentageAboveBaseCapacity", Number)
        .literal()
        .xp(SAME, InPlace),
    row("MixedInstancesPolicy.InstancesDistribution.SpotAllocationStrategy", Word).xp(SAME, InPlace),
    row("MixedInstancesPolicy.InstancesDistribution.SpotInstancePools", Number).xp(SAME, InPlace),
    row("MixedInstancesPolicy.InstancesDistribution.SpotMaxPrice", Number).optional().xp(SAME, InPlace),
    row("MixedInstancesPolicy.InstancesDistribution.DistributionSegments[].TargetCapacityTypes", Set),
    row("VPCZoneIdentifier", Set).optional().xp("vpcZoneIdentifier", InPlace),
    row("AvailabilityZones", Set).xp(SAME, InPlace),
    row("AvailabilityZoneIds", Set),
    row("AvailabilityZoneDistribution.CapacityDistributionStrategy", Word),
    row("AvailabilityZoneImpairmentPolicy.ZonalShiftEnabled", Flag),
    row("AvailabilityZoneImpairmentPolicy.ImpairedZoneHealthCheckBehavior", Word),
    row("PlacementGroup", Text).is(FREE_TEXT).enforced().xp(SAME, InPlace),
    row("DefaultCooldown", Number).literal().cfn("Cooldown").xp(SAME, InPlace),
    row("DefaultInstanceWarmup", Number).enforced().xp(SAME, InPlace),
    row("HealthCheckType", Word).xp(SAME, InPlace),
    row("HealthCheckGracePeriod", Number).literal().xp(SAME, InPlace),
    row("MaxInstanceLifetime", Number).enforced().xp(SAME, InPlace),
    row("CapacityRebalance", Flag).optional().xp(SAME, InPlace),
    row("NewInstancesProtectedFromScaleIn", Flag).tf("protect_from_scale_in", InPlace).xp(SAME, InPlace),
    row("TerminationPolicies", Sequence).xp(SAME, InPlace),
    row("ServiceLinkedRoleARN", Text).xp(SAME, Ignore),
    row("Context", Text).is(FREE_TEXT).optional().xp(SAME, Ignore),
    row("DeletionProtection", Word),
    row("InstanceMaintenancePolicy.MinHealthyPercentage", Number).literal().enforced(),
    row("InstanceMaintenancePolicy.MaxHealthyPercentage", Number).enforced(),
    row("InstanceLifecyclePolicy.RetentionTriggers.TerminateHookAbandon", Word),
    row("CapacityReservationSpecification.CapacityReservationPreference", Word),
    row("CapacityReservationSpecification.CapacityReservationTarget.CapacityReservationIds", Set).optional(),
    row("CapacityReservationSpecification.CapacityReservationTarget.CapacityReservationResourceGroupArns", Set)
        .optional(),
    field("LoadBalancerNames", Set, LISTED, ATTACH).attachable().tf("load_balancers", InPlace).xp(SAME, Ignore),
    field("TargetGroupARNs", Set, LISTED, ATTACH).attachable().xp(SAME, Ignore),
    field("TrafficSources[].Identifier", Set, LISTED, ATTACH).attachable().tf("traffic_source[].identifier", InPlace),
    field("EnabledMetrics[].Metric", Set, LISTED, (InPlace, "EnableMetricsCollection changes it"))
        .enforced()
        .cfn("MetricsCollection[].Metrics")
        .tf("enabled_metrics", InPlace),
    field("SuspendedProcesses[].ProcessName", Set, LISTED, (InPlace, "SuspendProcesses and ResumeProcesses change it"))
        .enforced()
        .tf("suspended_processes", InPlace),
    field("Tags[Key].Value", Tag, LISTED, TAGGING)
        .optional()
        .tf("tag[key].value|tags[key].value", InPlace)
        .xp(SAME, Ignore),
    field("Tags[Key].PropagateAtLaunch", Flag, LISTED, TAGGING)
        .optional()
        .tf("tag[key].propagate_at_launch|tags[key].propagate_at_launch", InPlace)
        // In upjet's first version a tag is a free map, which keeps Terraform's keys.
        .spelt(Format::Upjet, "tags[key].propagate_at_launch", Some(InPlace))
        .xp(SAME, Ignore),
    field("InstanceId", Text, Never("it only seeds the group's first launch configuration"), UPDATE)
        .xp("instanceID", Ignore),
    field("SkipZonalShiftValidation", Flag, Never("it applies to the request, not to the group"), UPDATE),
    field("LifecycleHookSpecificationList", Marker, OWN_CALL, UPDATE)
        .tf("initial_lifecycle_hook", Replace)
        .xp(SAME, Ignore),
    field("NotificationConfigurations", Marker, OWN_CALL, UPDATE)
        .cfn("NotificationConfigurations|NotificationConfiguration"),
    field("WarmPoolConfiguration", Marker, LISTED, WARM).enforced().tf("warm_pool", InPlace),
    field("WarmPoolConfiguration.MinSize", Number, LISTED, WARM).optional().literal().tf("warm_pool.min_size", InPlace),
    field("WarmPoolConfiguration.MaxGroupPreparedCapacity", Number, LISTED, WARM)
        .optional()
        .literal()
        .tf("warm_pool.max_group_prepared_capacity", InPlace),
    field("WarmPoolConfiguration.PoolState", Word, LISTED, WARM).tf("warm_pool.pool_state", InPlace),
    field("WarmPoolConfiguration.InstanceReusePolicy.ReuseOnScaleIn", Flag, LISTED, WARM)
        .optional()
        .tf("warm_pool.instance_reuse_policy.reuse_on_scale_in", InPlace),
    fact("Status", Text, LISTED),
    fact("Operator", Text, listed("Operator.Principal")),
    fact("Instances[InstanceId].ProtectedFromScaleIn", Flag, LISTED).is(OF_MEMBER),
    fact("Instances[InstanceId].LifecycleState", Text, LISTED).is(OF_MEMBER),
    fact("Instances[InstanceId].InstanceType", Text, LISTED).is(OF_MEMBER),
    fact("Instances[InstanceId].LaunchConfigurationName", Text, LISTED).is(OF_MEMBER),
    fact("Instances[InstanceId].LaunchTemplate.LaunchTemplateId", Text, LISTED).is(OF_MEMBER),
    fact("Instances[InstanceId].LaunchTemplate.Version", Text, LISTED).is(OF_MEMBER),
];
