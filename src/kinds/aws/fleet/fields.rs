//! An EC2 Fleet's fields.

use super::DESCRIBE_FLEETS;
use crate::model::Action::{self, Ignore, InPlace, Replace};
use crate::model::Kind::{self, *};
use crate::model::Seen::{self, In, Never};
use crate::model::{DERIVED, Field, Rows, SAME, Table, fact, field, ids};

pub const TABLE: Table = Table::named("fleet");
pub(in crate::kinds) const ROWS: Rows = Rows::new("fleet", FIELDS);

ids! { TABLE:
    TYPE = "Type",
    CONFIGS = "LaunchTemplateConfigs",
    TAGS = "Tags[Key].Value",
    TARGET_CAPACITY = "TargetCapacitySpecification.TotalTargetCapacity",
    VALID_UNTIL = "ValidUntil",
    STATE = "FleetState",
    MEMBERS = "Members",
}

const LISTED: Seen = In(DESCRIBE_FLEETS, SAME);
const MODIFY: (Action, &str) = (InPlace, "ModifyFleet changes it");
const FIXED: (Action, &str) = (Replace, "EC2 cannot change it on an existing fleet");

const fn fixed(name: &'static str, kind: Kind) -> Field {
    field(name, kind, LISTED, FIXED).tf(SAME, Replace)
}

/// Terraform plans an update for it, and then does not send it.
const fn never_sent(name: &'static str, kind: Kind) -> Field {
    field(name, kind, LISTED, FIXED).tf(SAME, Ignore)
}

const FIELDS: &[Field] = &[
    fixed("Type", Word),
    field("LaunchTemplateConfigs", Records, LISTED, MODIFY).tf("launch_template_config", InPlace),
    field("TargetCapacitySpecification.TotalTargetCapacity", Number, LISTED, MODIFY).literal().tf(SAME, InPlace),
    field("TargetCapacitySpecification.OnDemandTargetCapacity", Number, LISTED, MODIFY).tf(SAME, Replace),
    field("TargetCapacitySpecification.SpotTargetCapacity", Number, LISTED, MODIFY).tf(SAME, Replace),
    fixed("TargetCapacitySpecification.DefaultTargetCapacityType", Word),
    fixed("TargetCapacitySpecification.TargetCapacityUnitType", Word),
    field("ExcessCapacityTerminationPolicy", Word, LISTED, MODIFY).tf(SAME, InPlace),
    field("Context", Text, LISTED, MODIFY).optional().tf(SAME, InPlace),
    fixed("ReplaceUnhealthyInstances", Flag),
    fixed("TerminateInstancesWithExpiration", Flag),
    fixed("ValidFrom", Time),
    fixed("ValidUntil", Time),
    fixed("SpotOptions.AllocationStrategy", Word),
    fixed("SpotOptions.InstanceInterruptionBehavior", Word),
    fixed("SpotOptions.InstancePoolsToUseCount", Number),
    fixed("SpotOptions.MaintenanceStrategies.CapacityRebalance.ReplacementStrategy", Word).optional(),
    never_sent("SpotOptions.MaintenanceStrategies.CapacityRebalance.TerminationDelay", Number).optional(),
    fixed("SpotOptions.MaxTotalPrice", Number).optional(),
    fixed("SpotOptions.MinTargetCapacity", Number),
    fixed("SpotOptions.SingleAvailabilityZone", Flag),
    fixed("SpotOptions.SingleInstanceType", Flag),
    fixed("OnDemandOptions.AllocationStrategy", Word),
    never_sent("OnDemandOptions.CapacityReservationOptions.UsageStrategy", Word),
    never_sent("OnDemandOptions.MaxTotalPrice", Number).optional(),
    never_sent("OnDemandOptions.MinTargetCapacity", Number),
    never_sent("OnDemandOptions.SingleAvailabilityZone", Flag),
    never_sent("OnDemandOptions.SingleInstanceType", Flag),
    fixed("ReservedCapacityOptions.AllocationStrategy", Word),
    fixed("ReservedCapacityOptions.ReservationTypes", Set),
    fixed("ReservedCapacityOptions.ReservedCapacityFallbackOptions.MarketTypes", Set),
    field(
        "ReservedCapacityOptions.CapacityReservationTarget",
        Marker,
        Never("DescribeFleets does not return it"),
        FIXED,
    ),
    field("Tags[Key].Value", Tag, LISTED, (InPlace, "CreateTags and DeleteTags change it at any time"))
        .optional()
        .cfn("TagSpecifications[].Tags[Key].Value")
        .tf(SAME, InPlace),
    fact("FleetState", Text, LISTED),
    fact("Members", Set, In(DESCRIBE_FLEETS, DERIVED)),
];
