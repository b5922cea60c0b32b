//! The SDK's types as the AWS CLI would print them. The SDK has no serde support, so each is listed with the members
//! that the field tables use.

use std::sync::LazyLock;

use aws_sdk_autoscaling::operation as scaling;
use aws_sdk_autoscaling::types as auto;
use aws_sdk_cloudformation::operation as stacks;
use aws_sdk_cloudformation::types as cfn;
use aws_sdk_ec2::operation as ops;
use aws_sdk_ec2::primitives::{DateTime, DateTimeFormat};
use aws_sdk_ec2::types as ec2;
use compact_str::ToCompactString;

use crate::document::{Node, Str};
use crate::model::spelling::snake_to_pascal;

pub trait ToNode {
    fn to_node(&self) -> Node;
}

pub trait Page {
    fn token(&self) -> Option<&str>;
}

pub trait Listing: Page + Send + 'static {
    /// As answers of one item each, so that the whole page is never held in both forms.
    fn into_answers(self) -> impl Iterator<Item = Node>;
}

impl Page for aws_sdk_organizations::operation::list_accounts::ListAccountsOutput {
    fn token(&self) -> Option<&str> {
        self.next_token()
    }
}

impl<T: ToNode> ToNode for Option<T> {
    fn to_node(&self) -> Node {
        self.as_ref().map(T::to_node).unwrap_or_default()
    }
}

impl<T: ToNode> ToNode for Vec<T> {
    fn to_node(&self) -> Node {
        Node::list(0, self.iter().map(T::to_node).collect())
    }
}

impl ToNode for DateTime {
    fn to_node(&self) -> Node {
        self.fmt(DateTimeFormat::DateTime).ok().to_node()
    }
}

macro_rules! scalars {
    ($make:ident, $text:ident: $($type:ty),+ $(,)?) => {
        $(impl ToNode for $type {
            fn to_node(&self) -> Node {
                Node::$make(0, self.$text())
            }
        })+
    };
}

/// A member's name in the API is its name here in PascalCase, unless it is given.
macro_rules! name {
    ($member:ident $name:literal) => {
        Str::const_new($name)
    };
    ($member:ident) => {{
        static NAME: LazyLock<Str> = LazyLock::new(|| snake_to_pascal(stringify!($member)));
        Str::const_new(&NAME)
    }};
}

macro_rules! structs {
    ($($($type:ty),+ => $members:tt)+) => { $($(structs!(@one $type $members);)+)+ };
    (@one $type:ty { $($member:ident $(= $name:literal)?)+ }) => {
        impl ToNode for $type {
            #[allow(deprecated, reason = "old templates still hold withdrawn features")]
            fn to_node(&self) -> Node {
                let mut entries = Vec::with_capacity([$(stringify!($member)),+].len());
                $(
                    let value = self.$member.to_node();
                    if !value.is_null() {
                        entries.push((name!($member $($name)?), value));
                    }
                )+
                Node::map(0, entries)
            }
        }
    };
}

macro_rules! pages {
    ($($type:ty => $member:ident until $token:ident,)+) => {
        $(impl Listing for $type {
            fn into_answers(self) -> impl Iterator<Item = Node> {
                let answer = |item| Node::map(0, vec![(name!($member), Node::list(0, vec![ToNode::to_node(&item)]))]);
                self.$member.into_iter().flatten().map(answer)
            }
        }

        impl Page for $type {
            fn token(&self) -> Option<&str> {
                self.$token.as_deref()
            }
        })+
    };
}

scalars!(plain, to_compact_string: bool, i32, i64, f64);
scalars!(string, as_str: String, cfn::StackStatus, cfn::ResourceStatus,
    ec2::AcceleratorManufacturer, ec2::AcceleratorName, ec2::AcceleratorType, ec2::AmdSevSnpSpecification,
    ec2::ArchitectureValues, ec2::BareMetal, ec2::BurstablePerformance, ec2::CapacityReservationPreference,
    ec2::CpuManufacturer, ec2::DefaultTargetCapacityType, ec2::DeviceType, ec2::FleetCapacityReservationUsageStrategy,
    ec2::FleetExcessCapacityTerminationPolicy, ec2::FleetOnDemandAllocationStrategy, ec2::FleetReplacementStrategy,
    ec2::FleetReservationType, ec2::FleetStateCode, ec2::FleetType, ec2::HostnameType, ec2::HttpTokensState,
    ec2::InstanceAutoRecoveryState, ec2::InstanceBandwidthWeighting, ec2::InstanceGeneration,
    ec2::InstanceInterruptionBehavior, ec2::InstanceLifecycleType, ec2::InstanceMetadataEndpointState,
    ec2::InstanceMetadataProtocolState, ec2::InstanceMetadataTagsState, ec2::InstanceStateName, ec2::InstanceType,
    ec2::LaunchTemplateAutoRecoveryState, ec2::LaunchTemplateHttpTokensState,
    ec2::LaunchTemplateInstanceMetadataEndpointState, ec2::LaunchTemplateInstanceMetadataProtocolIpv6,
    ec2::LaunchTemplateInstanceMetadataTagsState, ec2::LocalStorage, ec2::LocalStorageType, ec2::MarketType,
    ec2::MonitoringState, ec2::MultiAzConfigurationType, ec2::NestedVirtualizationSpecification,
    ec2::ReservedCapacityAllocationStrategy, ec2::ReservedCapacityFallbackMarketType, ec2::ResourceType,
    ec2::ShutdownBehavior, ec2::SpotAllocationStrategy, ec2::SpotInstanceInterruptionBehavior, ec2::SpotInstanceType,
    ec2::TargetCapacityUnitType, ec2::Tenancy, ec2::VolumeType, auto::AcceleratorManufacturer, auto::AcceleratorName,
    auto::AcceleratorType, auto::BareMetal, auto::BurstablePerformance, auto::CapacityDistributionStrategy,
    auto::CapacityReservationPreference, auto::CpuManufacturer, auto::DeletionProtection,
    auto::ImpairedZoneHealthCheckBehavior, auto::InstanceGeneration, auto::InstanceRefreshStatus,
    auto::LifecycleState, auto::LocalStorage, auto::LocalStorageType, auto::RetentionAction, auto::TargetCapacityType,
    auto::WarmPoolState,
);

pages! {
    ops::describe_instances::DescribeInstancesOutput => reservations until next_token,
    ops::describe_volumes::DescribeVolumesOutput => volumes until next_token,
    ops::describe_instance_credit_specifications::DescribeInstanceCreditSpecificationsOutput => instance_credit_specifications until next_token,
    ops::describe_launch_templates::DescribeLaunchTemplatesOutput => launch_templates until next_token,
    ops::describe_launch_template_versions::DescribeLaunchTemplateVersionsOutput => launch_template_versions until next_token,
    ops::describe_fleets::DescribeFleetsOutput => fleets until next_token,
    scaling::describe_auto_scaling_groups::DescribeAutoScalingGroupsOutput => auto_scaling_groups until next_token,
    aws_sdk_kms::operation::list_aliases::ListAliasesOutput => aliases until next_marker,
    stacks::describe_stacks::DescribeStacksOutput => stacks until next_token,
    stacks::list_stack_resources::ListStackResourcesOutput => stack_resource_summaries until next_token,
    stacks::list_exports::ListExportsOutput => exports until next_token,
}

structs! {
    ec2::Reservation => { instances }
    ec2::Instance => {
        instance_id image_id instance_type key_name iam_instance_profile kernel_id ramdisk_id ebs_optimized monitoring
        source_dest_check metadata_options cpu_options hibernation_options enclave_options maintenance_options
        network_performance_options private_dns_name_options licenses placement capacity_reservation_specification
        instance_lifecycle subnet_id private_ip_address public_ip_address security_groups network_interfaces
        block_device_mappings tags state launch_time architecture root_device_name root_device_type vpc_id operator
        spot_instance_request_id
    }
    ec2::InstanceState => { name }
    ec2::Monitoring => { state }
    ec2::IamInstanceProfile => { arn }
    ec2::OperatorResponse, auto::Operator => { principal }
    ec2::Tag => { key value }
    ec2::GroupIdentifier => { group_id group_name }
    ec2::InstanceBlockDeviceMapping => { device_name ebs }
    ec2::EbsInstanceBlockDevice => { volume_id delete_on_termination ebs_card_index }
    ec2::InstanceNetworkInterface => {
        network_interface_id subnet_id private_ip_address private_ip_addresses groups interface_type description
        association attachment ipv6_addresses ipv4_prefixes ipv6_prefixes connection_tracking_configuration
    }
    ec2::InstanceNetworkInterfaceAssociation => { public_ip ip_owner_id }
    ec2::InstanceNetworkInterfaceAttachment => {
        device_index network_card_index delete_on_termination ena_srd_specification ena_queue_count attach_time
    }
    ec2::InstanceIpv6Address => { ipv6_address is_primary_ipv6 }
    ec2::Volume => { volume_id size volume_type iops throughput encrypted kms_key_id snapshot_id tags }
    ec2::InstanceCreditSpecification => { instance_id cpu_credits }
    ops::describe_instance_attribute::DescribeInstanceAttributeOutput => {
        instance_id user_data disable_api_termination disable_api_stop instance_initiated_shutdown_behavior
    }
    ec2::AttributeValue, ec2::AttributeBooleanValue => { value }

    // An instance's, and the same in launch template data.
    ec2::InstanceMetadataOptionsResponse, ec2::LaunchTemplateInstanceMetadataOptions => {
        http_tokens http_endpoint http_put_response_hop_limit http_protocol_ipv6 instance_metadata_tags
    }
    ec2::CpuOptions, ec2::LaunchTemplateCpuOptions => { core_count threads_per_core amd_sev_snp nested_virtualization }
    ec2::HibernationOptions, ec2::LaunchTemplateHibernationOptions => { configured }
    ec2::EnclaveOptions, ec2::LaunchTemplateEnclaveOptions, ec2::LaunchTemplatesMonitoring => { enabled }
    ec2::InstanceMaintenanceOptions, ec2::LaunchTemplateInstanceMaintenanceOptions => { auto_recovery }
    ec2::InstanceNetworkPerformanceOptions, ec2::LaunchTemplateNetworkPerformanceOptions => { bandwidth_weighting }
    ec2::PrivateDnsNameOptionsResponse, ec2::LaunchTemplatePrivateDnsNameOptions => {
        hostname_type enable_resource_name_dns_a_record enable_resource_name_dns_aaaa_record = "EnableResourceNameDnsAAAARecord"
    }
    ec2::LicenseConfiguration, ec2::LaunchTemplateLicenseConfiguration => { license_configuration_arn }
    ec2::Placement, ec2::LaunchTemplatePlacement => {
        availability_zone availability_zone_id tenancy group_name group_id partition_number host_id
        host_resource_group_arn affinity spread_domain
    }
    ec2::CapacityReservationSpecificationResponse, ec2::LaunchTemplateCapacityReservationSpecificationResponse,
    auto::CapacityReservationSpecification => { capacity_reservation_preference capacity_reservation_target }
    ec2::CapacityReservationTargetResponse => { capacity_reservation_id capacity_reservation_resource_group_arn }
    ec2::InstancePrivateIpAddress, ec2::PrivateIpAddressSpecification => { private_ip_address primary }
    ec2::InstanceIpv4Prefix, ec2::Ipv4PrefixSpecificationResponse => { ipv4_prefix }
    ec2::InstanceIpv6Prefix, ec2::Ipv6PrefixSpecificationResponse => { ipv6_prefix }
    ec2::InstanceAttachmentEnaSrdSpecification, ec2::LaunchTemplateEnaSrdSpecification => { ena_srd_enabled ena_srd_udp_specification }
    ec2::InstanceAttachmentEnaSrdUdpSpecification, ec2::LaunchTemplateEnaSrdUdpSpecification => { ena_srd_udp_enabled }
    ec2::ConnectionTrackingSpecificationResponse, ec2::ConnectionTrackingSpecification => { tcp_established_timeout udp_stream_timeout udp_timeout }

    ec2::LaunchTemplate => { launch_template_id launch_template_name default_version_number latest_version_number tags }
    ec2::LaunchTemplateVersion => { launch_template_id version_number version_description create_time created_by launch_template_data }
    ec2::ResponseLaunchTemplateData => {
        image_id instance_type key_name iam_instance_profile user_data disable_api_termination disable_api_stop
        instance_initiated_shutdown_behavior credit_specification kernel_id ram_disk_id ebs_optimized monitoring
        metadata_options cpu_options hibernation_options enclave_options maintenance_options network_performance_options
        private_dns_name_options license_specifications elastic_gpu_specifications elastic_inference_accelerators
        placement capacity_reservation_specification instance_market_options security_group_ids security_groups
        network_interfaces secondary_interfaces block_device_mappings tag_specifications instance_requirements
    }
    ec2::LaunchTemplateIamInstanceProfileSpecification => { arn name }
    ec2::CreditSpecification => { cpu_credits }
    ec2::ElasticGpuSpecificationResponse => { r#type = "Type" }
    ec2::LaunchTemplateElasticInferenceAcceleratorResponse => { r#type = "Type" count }
    ec2::LaunchTemplateInstanceMarketOptions => { market_type spot_options }
    ec2::LaunchTemplateSpotMarketOptions => { max_price spot_instance_type instance_interruption_behavior block_duration_minutes valid_until }
    ec2::LaunchTemplateInstanceNetworkInterfaceSpecification => {
        device_index network_card_index network_interface_id subnet_id private_ip_address private_ip_addresses groups
        interface_type description delete_on_termination associate_public_ip_address associate_carrier_ip_address
        secondary_private_ip_address_count ipv4_prefixes ipv4_prefix_count ipv6_addresses ipv6_address_count
        ipv6_prefixes ipv6_prefix_count primary_ipv6 ena_srd_specification ena_queue_count connection_tracking_specification
    }
    ec2::LaunchTemplateInstanceSecondaryInterfaceSpecification => { device_index }
    ec2::LaunchTemplateBlockDeviceMapping, ec2::BlockDeviceMappingResponse => { device_name ebs no_device virtual_name }
    ec2::LaunchTemplateEbsBlockDevice => {
        volume_size volume_type iops throughput encrypted kms_key_id snapshot_id delete_on_termination
        volume_initialization_rate ebs_card_index multi_availability_zone_configuration
    }
    ec2::MultiAvailabilityZoneVolumeConfiguration => { configuration_type }
    ec2::LaunchTemplateTagSpecification => { resource_type tags }

    ec2::VCpuCountRange, ec2::MemoryMiB, ec2::MemoryGiBPerVCpu, ec2::NetworkInterfaceCount, ec2::NetworkBandwidthGbps,
    ec2::TotalLocalStorageGb, ec2::BaselineEbsBandwidthMbps, ec2::AcceleratorCount, ec2::AcceleratorTotalMemoryMiB,
    auto::VCpuCountRequest, auto::MemoryMiBRequest, auto::MemoryGiBPerVCpuRequest, auto::NetworkInterfaceCountRequest,
    auto::NetworkBandwidthGbpsRequest, auto::TotalLocalStorageGbRequest, auto::BaselineEbsBandwidthMbpsRequest,
    auto::AcceleratorCountRequest, auto::AcceleratorTotalMemoryMiBRequest => { min max }
    ec2::BaselinePerformanceFactors, auto::BaselinePerformanceFactorsRequest => { cpu }
    ec2::CpuPerformanceFactor, auto::CpuPerformanceFactorRequest => { references }
    ec2::PerformanceFactorReference, auto::PerformanceFactorReferenceRequest => { instance_family }

    ec2::FleetData => {
        fleet_id fleet_state r#type = "Type" launch_template_configs target_capacity_specification
        excess_capacity_termination_policy context replace_unhealthy_instances terminate_instances_with_expiration
        valid_from valid_until spot_options on_demand_options reserved_capacity_options tags instances
    }
    ec2::DescribeFleetsInstances => { launch_template_and_overrides }
    ec2::FleetLaunchTemplateConfig, ec2::LaunchTemplateAndOverridesResponse, auto::LaunchTemplate => { launch_template_specification overrides }
    ec2::FleetLaunchTemplateSpecification, auto::LaunchTemplateSpecification => { launch_template_id launch_template_name version }
    ec2::FleetLaunchTemplateOverrides => {
        instance_type image_id subnet_id availability_zone availability_zone_id max_price priority weighted_capacity
        placement instance_requirements block_device_mappings
    }
    ec2::PlacementResponse => { group_name }
    ec2::EbsBlockDeviceResponse => {
        volume_size volume_type iops throughput encrypted kms_key_id snapshot_id delete_on_termination multi_availability_zone_configuration
    }
    ec2::TargetCapacitySpecification => {
        total_target_capacity on_demand_target_capacity spot_target_capacity default_target_capacity_type target_capacity_unit_type
    }
    ec2::SpotOptions => {
        allocation_strategy instance_interruption_behavior instance_pools_to_use_count maintenance_strategies
        max_total_price min_target_capacity single_availability_zone single_instance_type
    }
    ec2::FleetSpotMaintenanceStrategies => { capacity_rebalance }
    ec2::FleetSpotCapacityRebalance => { replacement_strategy termination_delay }
    ec2::OnDemandOptions => {
        allocation_strategy capacity_reservation_options max_total_price min_target_capacity single_availability_zone single_instance_type
    }
    ec2::CapacityReservationOptions => { usage_strategy }
    ec2::ReservedCapacityOptions => { allocation_strategy reservation_types reserved_capacity_fallback_options }
    ec2::ReservedCapacityFallbackOptions => { market_types }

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
    auto::LaunchTemplateOverrides => { instance_type image_id weighted_capacity launch_template_specification instance_requirements }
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
    auto::Instance => { instance_id instance_type lifecycle_state launch_template protected_from_scale_in }
    scaling::describe_instance_refreshes::DescribeInstanceRefreshesOutput => { instance_refreshes }
    auto::InstanceRefresh => { auto_scaling_group_name status percentage_complete desired_configuration }
    auto::DesiredConfiguration => { launch_template mixed_instances_policy }

    cfn::Stack => { stack_name stack_id stack_status parent_id creation_time last_updated_time parameters tags outputs }
    cfn::Parameter => { parameter_key parameter_value resolved_value }
    cfn::Tag => { key value }
    cfn::Output => { output_key output_value }
    cfn::StackResourceSummary => { logical_resource_id physical_resource_id resource_type resource_status last_updated_timestamp }
    cfn::Export => { name value }
    stacks::get_template::GetTemplateOutput => { template_body }

    aws_sdk_ssm::operation::get_parameters::GetParametersOutput => { parameters }
    aws_sdk_ssm::types::Parameter => { name arn = "ARN" selector value }
    aws_sdk_kms::types::AliasListEntry => { alias_name target_key_id }
}

/// EC2's and Auto Scaling's differ only in the members that are given here.
macro_rules! requirements {
    ($type:ty { $($own:ident)* }) => {
        structs!(@one $type {
            v_cpu_count memory_mib = "MemoryMiB" memory_gib_per_v_cpu = "MemoryGiBPerVCpu" network_interface_count
            network_bandwidth_gbps total_local_storage_gb = "TotalLocalStorageGB" baseline_ebs_bandwidth_mbps
            accelerator_count accelerator_total_memory_mib = "AcceleratorTotalMemoryMiB" accelerator_manufacturers
            accelerator_names accelerator_types allowed_instance_types excluded_instance_types cpu_manufacturers
            instance_generations local_storage_types baseline_performance_factors bare_metal burstable_performance
            local_storage require_hibernate_support on_demand_max_price_percentage_over_lowest_price
            spot_max_price_percentage_over_lowest_price max_spot_price_as_percentage_of_optimal_on_demand_price
            $($own)*
        });
    };
}

requirements!(ec2::InstanceRequirements { require_encryption_in_transit });
requirements!(auto::InstanceRequirements {});
