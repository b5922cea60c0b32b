//! The SDK's types for launch template versions and their data.

use aws_sdk_ec2::operation as ops;
use aws_sdk_ec2::types as ec2;

use crate::clouds::aws::sdk::{enums, pages, structs};

enums! {
    ec2::InstanceInterruptionBehavior, ec2::LaunchTemplateAutoRecoveryState, ec2::LaunchTemplateHttpTokensState,
    ec2::LaunchTemplateInstanceMetadataEndpointState, ec2::LaunchTemplateInstanceMetadataProtocolIpv6,
    ec2::LaunchTemplateInstanceMetadataTagsState, ec2::MarketType, ec2::MultiAzConfigurationType, ec2::ResourceType,
    ec2::ShutdownBehavior, ec2::SpotInstanceType,
}

pages! {
    ops::describe_launch_template_versions::DescribeLaunchTemplateVersionsOutput
        => launch_template_versions until next_token,
}

structs! {
    ec2::LaunchTemplateVersion => {
        launch_template_id version_number version_description create_time created_by launch_template_data
    }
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
    ec2::LaunchTemplateSpotMarketOptions => {
        max_price spot_instance_type instance_interruption_behavior block_duration_minutes valid_until
    }
    ec2::LaunchTemplateInstanceNetworkInterfaceSpecification => {
        device_index network_card_index network_interface_id subnet_id private_ip_address private_ip_addresses groups
        interface_type description delete_on_termination associate_public_ip_address associate_carrier_ip_address
        secondary_private_ip_address_count ipv4_prefixes ipv4_prefix_count ipv6_addresses ipv6_address_count
        ipv6_prefixes ipv6_prefix_count primary_ipv6 ena_srd_specification ena_queue_count
        connection_tracking_specification
    }
    ec2::LaunchTemplateInstanceSecondaryInterfaceSpecification => { device_index }
    ec2::LaunchTemplateBlockDeviceMapping, ec2::BlockDeviceMappingResponse => { device_name ebs no_device virtual_name }
    ec2::LaunchTemplateEbsBlockDevice => {
        volume_size volume_type iops throughput encrypted kms_key_id snapshot_id delete_on_termination
        volume_initialization_rate ebs_card_index multi_availability_zone_configuration
    }
    ec2::MultiAvailabilityZoneVolumeConfiguration => { configuration_type }
    ec2::LaunchTemplateTagSpecification => { resource_type tags }
}
