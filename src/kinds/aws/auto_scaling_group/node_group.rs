//! EKS node groups. Each runs an Auto Scaling group, and tags it and its members with its own name and its cluster's.

use crate::document::Str;
use crate::formats::manager::Manager;

pub static NODE_GROUPS: [Manager; 2] = [
    Manager {
        type_name: "aws_eks_node_group",
        tags,
        replaced_by: &[],
        rolled_by: &["version", "release_version", "launch_template.version"],
        template: &["launch_template.id", "launch_template.name"],
        template_version: "launch_template.version",
    },
    Manager {
        type_name: "AWS::EKS::Nodegroup",
        tags,
        replaced_by: &[
            "AmiType",
            "CapacityType",
            "ClusterName",
            "DiskSize",
            "InstanceTypes",
            "NodeRole",
            "NodegroupName",
            "RemoteAccess",
            "Subnets",
        ],
        rolled_by: &["Version", "ReleaseVersion", "LaunchTemplate.Id", "LaunchTemplate.Name", "LaunchTemplate.Version"],
        template: &["LaunchTemplate.Id", "LaunchTemplate.Name"],
        template_version: "LaunchTemplate.Version",
    },
];

/// Terraform's id is `CLUSTER:NAME`, and CloudFormation's `CLUSTER/NAME`.
fn tags(id: &str) -> Vec<(Str, Str)> {
    match id.split_once([':', '/']) {
        Some((cluster, name)) => {
            vec![("eks:cluster-name".into(), cluster.into()), ("eks:nodegroup-name".into(), name.into())]
        }
        None => Vec::new(),
    }
}
