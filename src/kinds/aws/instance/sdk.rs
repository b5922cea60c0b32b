//! The SDK's types for instances. A type of launch template data is here too if it has the same members.

use aws_sdk_autoscaling::types as auto;
use aws_sdk_ec2::operation as ops;
use aws_sdk_ec2::types as ec2;

use crate::clouds::aws::sdk::{enums, pages, structs};

enums! {
    ec2::AmdSevSnpSpecification, ec2::ArchitectureValues, ec2::CapacityReservationPreference, ec2::DeviceType,
    ec2::EventCode,
    ec2::HostnameType, ec2::HttpTokensState, ec2::InstanceAutoRecoveryState, ec2::InstanceBandwidthWeighting,
    ec2::InstanceLifecycleType, ec2::InstanceMetadataEndpointState, ec2::InstanceMetadataProtocolState,
    ec2::InstanceMetadataTagsState, ec2::InstanceStateName, ec2::InstanceType, ec2::MonitoringState,
    ec2::NestedVirtualizationSpecification, ec2::Tenancy,
}

pages! {
    ops::describe_instance_status::DescribeInstanceStatusOutput => instance_statuses until next_token,
    ops::describe_instances::DescribeInstancesOutput => reservations until next_token,
    ops::describe_instance_credit_specifications::DescribeInstanceCreditSpecificationsOutput
        => instance_credit_specifications until next_token,
    aws_sdk_kms::operation::list_aliases::ListAliasesOutput => aliases until next_marker,
}

structs! {
    ec2::InstanceStatus => { instance_id events }
    ec2::InstanceStatusEvent => { code description not_before }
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
    ec2::InstanceCreditSpecification => { instance_id cpu_credits }
    ops::describe_instance_attribute::DescribeInstanceAttributeOutput => {
        instance_id user_data disable_api_termination disable_api_stop instance_initiated_shutdown_behavior
    }
    ec2::AttributeValue, ec2::AttributeBooleanValue => { value }
    ec2::InstanceMetadataOptionsResponse, ec2::LaunchTemplateInstanceMetadataOptions => {
        http_tokens http_endpoint http_put_response_hop_limit http_protocol_ipv6 instance_metadata_tags
    }
    ec2::CpuOptions, ec2::LaunchTemplateCpuOptions => { core_count threads_per_core amd_sev_snp nested_virtualization }
    ec2::HibernationOptions, ec2::LaunchTemplateHibernationOptions => { configured }
    ec2::EnclaveOptions, ec2::LaunchTemplateEnclaveOptions, ec2::LaunchTemplatesMonitoring => { enabled }
    ec2::InstanceMaintenanceOptions, ec2::LaunchTemplateInstanceMaintenanceOptions => { auto_recovery }
    ec2::InstanceNetworkPerformanceOptions, ec2::LaunchTemplateNetworkPerformanceOptions => { bandwidth_weighting }
    ec2::PrivateDnsNameOptionsResponse, ec2::LaunchTemplatePrivateDnsNameOptions => {
        hostname_type enable_resource_name_dns_a_record
        enable_resource_name_dns_aaaa_record = "EnableResourceNameDnsAAAARecord"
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
    ec2::InstanceAttachmentEnaSrdSpecification, ec2::LaunchTemplateEnaSrdSpecification => {
        ena_srd_enabled ena_srd_udp_specification
    }
    ec2::InstanceAttachmentEnaSrdUdpSpecification, ec2::LaunchTemplateEnaSrdUdpSpecification => { ena_srd_udp_enabled }
    ec2::ConnectionTrackingSpecificationResponse, ec2::ConnectionTrackingSpecification => {
        tcp_established_timeout udp_stream_timeout udp_timeout
    }
    aws_sdk_ssm::operation::get_parameters::GetParametersOutput => { parameters invalid_parameters }
    aws_sdk_ssm::types::Parameter => { name arn = "ARN" selector value }
    aws_sdk_kms::types::AliasListEntry => { alias_name target_key_id }
}
