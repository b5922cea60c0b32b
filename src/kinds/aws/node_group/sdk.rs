//! The SDK's types for node groups.

use aws_sdk_eks::operation as ops;
use aws_sdk_eks::types as eks;

use crate::clouds::aws::sdk::{enums, structs};

enums! {
    eks::AmiTypes, eks::CapacityTypes, eks::NodegroupIssueCode, eks::NodegroupStatus, eks::NodegroupUpdateStrategies,
    eks::TaintEffect, eks::WarmPoolState,
}

structs! {
    ops::describe_nodegroup::DescribeNodegroupOutput => { nodegroup = "nodegroup" }
    eks::Nodegroup => {
        cluster_name nodegroup_name version release_version launch_template ami_type capacity_type instance_types
        disk_size node_role subnets remote_access scaling_config update_config node_repair_config warm_pool_config
        labels taints tags status modified_at resources health
    }
    eks::LaunchTemplateSpecification => { id name version }
    eks::RemoteAccessConfig => { ec2_ssh_key source_security_groups }
    eks::NodegroupScalingConfig => { min_size max_size }
    eks::NodegroupUpdateConfig => { max_unavailable max_unavailable_percentage update_strategy }
    eks::NodeRepairConfig => {
        enabled max_unhealthy_node_threshold_count max_unhealthy_node_threshold_percentage
        max_parallel_nodes_repaired_count max_parallel_nodes_repaired_percentage
    }
    eks::WarmPoolConfig => { enabled min_size max_group_prepared_capacity pool_state reuse_on_scale_in }
    eks::Taint => { key value effect }
    eks::NodegroupResources => { auto_scaling_groups }
    eks::AutoScalingGroup => { name }
    eks::NodegroupHealth => { issues }
    eks::Issue => { code message resource_ids }
}
