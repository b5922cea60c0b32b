//! The SDK's types for Auto Scaling groups, their instance refreshes and their launch configurations.

use aws_sdk_autoscaling::operation as scaling;
use aws_sdk_autoscaling::types as auto;

use crate::clouds::aws::sdk::{enums, pages, structs};

enums! {
    auto::CapacityDistributionStrategy, auto::CapacityReservationPreference, auto::DeletionProtection,
    auto::ImpairedZoneHealthCheckBehavior, auto::InstanceRefreshStatus, auto::LifecycleState, auto::RetentionAction,
    auto::TargetCapacityType, auto::WarmPoolState, auto::InstanceMetadataEndpointState,
    auto::InstanceMetadataHttpTokensState,
}

pages! {
    scaling::describe_auto_scaling_groups::DescribeAutoScalingGroupsOutput => auto_scaling_groups until next_token,
    scaling::describe_launch_configurations::DescribeLaunchConfigurationsOutput
        => launch_configurations until next_token,
}

structs! {
    auto::AutoScalingGroup => {
        auto_scaling_group_name min_size max_size desired_capacity_type launch_configuration_name launch_template
        mixed_instances_policy vpc_zone_identifier = "VPCZoneIdentifier" availability_zones availability_zone_ids
        availability_zone_distribution availability_zone_impairment_policy placement_group default_cooldown
        default_instance_warmup health_check_type health_check_grace_period max_instance_lifetime capacity_rebalance
        new_instances_protected_from_scale_in termination_policies service_linked_role_arn = "ServiceLinkedRoleARN"
        context deletion_protection instance_maintenance_policy instance_lifecycle_policy
        capacity_reservation_specification load_balancer_names target_group_arns = "TargetGroupARNs" traffic_sources
        enabled_metrics suspended_processes tags warm_pool_configuration status instances operator
    }
    auto::MixedInstancesPolicy => { launch_template instances_distribution }
    auto::LaunchTemplateOverrides => {
        instance_type image_id weighted_capacity launch_template_specification instance_requirements
    }
    auto::InstancesDistribution => {
        on_demand_allocation_strategy on_demand_base_capacity on_demand_percentage_above_base_capacity
        spot_allocation_strategy spot_instance_pools spot_max_price distribution_segments
    }
    auto::DistributionSegment => { target_capacity_types }
    auto::AvailabilityZoneDistribution => { capacity_distribution_strategy }
    auto::AvailabilityZoneImpairmentPolicy => { zonal_shift_enabled impaired_zone_health_check_behavior }
    auto::InstanceMaintenancePolicy => { min_healthy_percentage max_healthy_percentage }
    auto::InstanceLifecyclePolicy => { retention_triggers }
    auto::RetentionTriggers => { terminate_hook_abandon }
    auto::CapacityReservationTarget => { capacity_reservation_ids capacity_reservation_resource_group_arns }
    auto::TrafficSourceIdentifier => { identifier }
    auto::EnabledMetric => { metric }
    auto::SuspendedProcess => { process_name }
    auto::TagDescription => { key value propagate_at_launch }
    auto::WarmPoolConfiguration => { pool_state min_size max_group_prepared_capacity instance_reuse_policy }
    auto::InstanceReusePolicy => { reuse_on_scale_in }
    auto::Instance => {
        instance_id instance_type lifecycle_state launch_configuration_name launch_template protected_from_scale_in
    }
    scaling::describe_instance_refreshes::DescribeInstanceRefreshesOutput => { instance_refreshes }
    auto::InstanceRefresh => {
        auto_scaling_group_name status status_reason percentage_complete start_time end_time preferences
        desired_configuration rollback_details
    }
    auto::RefreshPreferences => { instance_warmup checkpoint_percentages checkpoint_delay bake_time }
    auto::RollbackDetails => { rollback_reason }
    auto::LaunchConfiguration => {
        launch_configuration_name created_time image_id instance_type key_name kernel_id ramdisk_id user_data
        security_groups block_device_mappings instance_monitoring iam_instance_profile ebs_optimized spot_price
        associate_public_ip_address placement_tenancy metadata_options
    }
    auto::BlockDeviceMapping => { device_name virtual_name no_device ebs }
    auto::Ebs => { snapshot_id volume_size volume_type delete_on_termination iops encrypted throughput }
    auto::InstanceMonitoring => { enabled }
    auto::InstanceMetadataOptions => { http_tokens http_put_response_hop_limit http_endpoint }
    auto::DesiredConfiguration => { launch_template mixed_instances_policy }
}
