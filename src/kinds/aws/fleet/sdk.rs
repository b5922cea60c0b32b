//! The SDK's types for fleets.

use aws_sdk_ec2::operation as ops;
use aws_sdk_ec2::types as ec2;

use crate::clouds::aws::sdk::{enums, pages, structs};

enums! {
    ec2::DefaultTargetCapacityType, ec2::FleetCapacityReservationUsageStrategy,
    ec2::FleetExcessCapacityTerminationPolicy, ec2::FleetOnDemandAllocationStrategy, ec2::FleetReplacementStrategy,
    ec2::FleetReservationType, ec2::FleetStateCode, ec2::FleetType, ec2::ReservedCapacityAllocationStrategy,
    ec2::ReservedCapacityFallbackMarketType, ec2::SpotAllocationStrategy, ec2::SpotInstanceInterruptionBehavior,
    ec2::TargetCapacityUnitType,
}

pages! {
    ops::describe_fleets::DescribeFleetsOutput => fleets until next_token,
}

structs! {
    ec2::FleetData => {
        fleet_id fleet_state r#type = "Type" launch_template_configs target_capacity_specification
        excess_capacity_termination_policy context replace_unhealthy_instances terminate_instances_with_expiration
        valid_from valid_until spot_options on_demand_options reserved_capacity_options tags instances
    }
    ec2::DescribeFleetsInstances => { launch_template_and_overrides }
    ec2::FleetLaunchTemplateOverrides => {
        instance_type image_id subnet_id availability_zone availability_zone_id max_price priority weighted_capacity
        placement instance_requirements block_device_mappings
    }
    ec2::PlacementResponse => { group_name }
    ec2::EbsBlockDeviceResponse => {
        volume_size volume_type iops throughput encrypted kms_key_id snapshot_id delete_on_termination
        multi_availability_zone_configuration
    }
    ec2::TargetCapacitySpecification => {
        total_target_capacity on_demand_target_capacity spot_target_capacity default_target_capacity_type
        target_capacity_unit_type
    }
    ec2::SpotOptions => {
        allocation_strategy instance_interruption_behavior instance_pools_to_use_count maintenance_strategies
        max_total_price min_target_capacity single_availability_zone single_instance_type
    }
    ec2::FleetSpotMaintenanceStrategies => { capacity_rebalance }
    ec2::FleetSpotCapacityRebalance => { replacement_strategy termination_delay }
    ec2::OnDemandOptions => {
        allocation_strategy capacity_reservation_options max_total_price min_target_capacity single_availability_zone
        single_instance_type
    }
    ec2::CapacityReservationOptions => { usage_strategy }
    ec2::ReservedCapacityOptions => { allocation_strategy reservation_types reserved_capacity_fallback_options }
    ec2::ReservedCapacityFallbackOptions => { market_types }
}
