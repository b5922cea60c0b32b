//! A node group's type in each format. An autoscaler moves the desired size, so each passes over it.

use super::parts::NODE_GROUP;
use super::{NodeGroup, SOURCE, id};
use crate::formats::crossplane::referents::{IdSource, Referent, SECURITY_GROUP, SUBNET};
use crate::formats::crossplane::{self, Naming, Reference};
use crate::formats::manager::Manager;
use crate::formats::terraform::{self, LeftOut, Unwritten};
use crate::formats::{Declarable, DeclaredAs, Schema, cloudformation};
use crate::model::{Format, Identity, ResourceKind};

impl Declarable for NodeGroup {
    fn declared_as(&self) -> &'static [DeclaredAs] {
        &TYPES
    }

    fn managers(&self) -> &'static [Manager] {
        &MANAGERS
    }
}

const IN_CLOUDFORMATION: &str = "AWS::EKS::Nodegroup";
const IN_TERRAFORM: &str = "aws_eks_node_group";

static TYPES: [DeclaredAs; 4] = [
    DeclaredAs::Crossplane(crossplane::Type {
        references: &[
            Reference::one("clusterName", CLUSTER),
            Reference::one("nodeRole", ROLE),
            Reference::list("subnet", "subnets", SUBNET),
            Reference::list("sourceSecurityGroup", "sourceSecurityGroups", SECURITY_GROUP),
            Reference::one("name", Referent::new("LaunchTemplate", IdSource::Property("launchTemplateName"))),
            Reference::one("version", Referent::new("LaunchTemplateVersion", IdSource::Status)),
        ],
        ..crossplane_type(&["region", "scalingConfig.desiredSize", "updateConfig.force"])
    }),
    DeclaredAs::Upjet(crossplane::Type {
        references: &[
            Reference::one("clusterName", CLUSTER),
            Reference::one("nodeRoleArn", ROLE),
            Reference::list("subnetId", "subnetIds", SUBNET),
            Reference::list("sourceSecurityGroupId", "sourceSecurityGroupIds", SECURITY_GROUP),
            Reference::one("version", Referent::new("Cluster", IdSource::Status)),
        ],
        ..crossplane_type(&["region", "scalingConfig.desiredSize", "forceUpdateVersion", "tagsAll"])
    }),
    DeclaredAs::CloudFormation(cloudformation::Type::new(
        IN_CLOUDFORMATION,
        Schema::new(&NODE_GROUP, &["ScalingConfig.DesiredSize", "ForceUpdateEnabled"]),
    )),
    DeclaredAs::Terraform(terraform::Type {
        live_id: id::normalised,
        left_out,
        ..terraform::Type::new(IN_TERRAFORM, Schema::new(&NODE_GROUP, TERRAFORM_PASSES_OVER))
    }),
];

static MANAGERS: [Manager; 2] =
    [manager(IN_TERRAFORM, Format::Terraform), manager(IN_CLOUDFORMATION, Format::CloudFormation)];

const CLUSTER: Referent = Referent::new("Cluster", IdSource::ExternalOrObjectName);
const ROLE: Referent = Referent::new("Role", IdSource::Status);

const TERRAFORM_PASSES_OVER: &[&str] = &[
    "id",
    "arn",
    "region",
    "timeouts",
    "status",
    "resources",
    "node_group_name_prefix",
    "force_update_version",
    "scaling_config.desired_size",
];

const fn manager(type_name: &'static str, format: Format) -> Manager {
    Manager { type_name, format, part: &NODE_GROUP, runs: ResourceKind::Group, tags: id::tags, template: SOURCE }
}

const fn crossplane_type(passed_over: &'static [&'static str]) -> crossplane::Type {
    crossplane::Type {
        identity,
        is_optional_in_cluster: true,
        ..crossplane::Type::new("eks", "NodeGroup", "nodegroups", Schema::new(&NODE_GROUP, passed_over))
    }
}

/// Both providers name the node group after the object, unless its annotation says otherwise.
fn identity(naming: &Naming) -> Identity {
    let name = naming.external_name.unwrap_or(naming.object_name);
    match (id::split(name), naming.for_provider["clusterName"].word()) {
        (Some(_), _) => Identity::Id(id::normalised(name)),
        (None, Some(cluster)) => Identity::Id(id::join(cluster.trim(), name)),
        (None, None) => Identity::None(
            "its clusterName is not known; also give its Cluster's manifest, or the cluster's copy of it".into(),
        ),
    }
}

fn left_out(unwritten: &Unwritten) -> LeftOut {
    match unwritten.path {
        "labels" | "taint" | "taint.value" => LeftOut::Cleared,
        _ => LeftOut::Accepted,
    }
}
