//! The SDK's types for what fleets and groups both have: templates, instance requirements, subnets and key pairs.

use aws_sdk_autoscaling::types as auto;
use aws_sdk_ec2::operation as ops;
use aws_sdk_ec2::types as ec2;

use crate::clouds::aws::sdk::{enums, pages, structs};

enums! {
    ec2::AcceleratorManufacturer, ec2::AcceleratorName, ec2::AcceleratorType, ec2::BareMetal, ec2::BurstablePerformance,
    ec2::CpuManufacturer, ec2::InstanceGeneration, ec2::LocalStorage, ec2::LocalStorageType,
    auto::AcceleratorManufacturer, auto::AcceleratorName, auto::AcceleratorType, auto::BareMetal,
    auto::BurstablePerformance, auto::CpuManufacturer, auto::InstanceGeneration, auto::LocalStorage,
    auto::LocalStorageType,
}

pages! {
    ops::describe_subnets::DescribeSubnetsOutput => subnets until next_token,
}

structs! {
    ec2::Subnet => { subnet_id }
    ops::describe_key_pairs::DescribeKeyPairsOutput => { key_pairs }
    ec2::KeyPairInfo => { key_name }
    ec2::VCpuCountRange, ec2::MemoryMiB, ec2::MemoryGiBPerVCpu, ec2::NetworkInterfaceCount, ec2::NetworkBandwidthGbps,
    ec2::TotalLocalStorageGb, ec2::BaselineEbsBandwidthMbps, ec2::AcceleratorCount, ec2::AcceleratorTotalMemoryMiB,
    auto::VCpuCountRequest, auto::MemoryMiBRequest, auto::MemoryGiBPerVCpuRequest, auto::NetworkInterfaceCountRequest,
    auto::NetworkBandwidthGbpsRequest, auto::TotalLocalStorageGbRequest, auto::BaselineEbsBandwidthMbpsRequest,
    auto::AcceleratorCountRequest, auto::AcceleratorTotalMemoryMiBRequest => { min max }
    ec2::BaselinePerformanceFactors, auto::BaselinePerformanceFactorsRequest => { cpu }
    ec2::CpuPerformanceFactor, auto::CpuPerformanceFactorRequest => { references }
    ec2::PerformanceFactorReference, auto::PerformanceFactorReferenceRequest => { instance_family }
    ec2::FleetLaunchTemplateConfig, ec2::LaunchTemplateAndOverridesResponse, auto::LaunchTemplate => {
        launch_template_specification overrides
    }
    ec2::FleetLaunchTemplateSpecification, auto::LaunchTemplateSpecification => {
        launch_template_id launch_template_name version
    }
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
