//! A fleet's type in each format. provider-aws has none.

use super::Fleet;
use super::parts::FLEET;
use crate::formats::crossplane::referents::{IdSource, Referent, SUBNET};
use crate::formats::crossplane::{self, Reference};
use crate::formats::{Declarable, DeclaredAs, Schema, cloudformation, terraform};

impl Declarable for Fleet {
    fn declared_as(&self) -> &'static [DeclaredAs] {
        &TYPES
    }
}

static TYPES: [DeclaredAs; 3] = [
    DeclaredAs::Upjet(crossplane::Type {
        references: &[
            Reference::one("subnetId", SUBNET),
            Reference::one("launchTemplateId", Referent::new("LaunchTemplate", IdSource::ExternalName)),
            // It stands for the template's latest version.
            Reference::one("version", Referent::new("LaunchTemplate", IdSource::Status)),
        ],
        amend: |for_provider, declaration| {
            declaration.policy.on_change.leaves_members = for_provider["terminateInstances"].flag() != Some(true);
        },
        ..crossplane::Type::new("ec2", "Fleet", "fleets", Schema::new(&FLEET, UPJET_PASSES_OVER))
    }),
    DeclaredAs::CloudFormation(cloudformation::Type {
        tagged_as: Some("fleet"),
        ..cloudformation::Type::new("AWS::EC2::EC2Fleet", Schema::new(&FLEET, &["TagSpecifications.ResourceType"]))
    }),
    DeclaredAs::Terraform(terraform::Type {
        contributors: &[terraform::Contributor {
            name: "aws_ec2_tag",
            target: "resource_id",
            read: |tag| terraform::contributed_tag(super::TAGS, &tag["key"]),
        }],
        set_policy: |attributes, policy| {
            policy.on_change.leaves_members = attributes.current["terminate_instances"].flag() != Some(true);
        },
        ..terraform::Type::new("aws_ec2_fleet", Schema::new(&FLEET, TERRAFORM_PASSES_OVER))
    }),
];

const UPJET_PASSES_OVER: &[&str] = &[
    "region",
    "terminateInstances",
    "fleetState",
    "fleetInstanceSet",
    "fulfilledCapacity",
    "fulfilledOnDemandCapacity",
    "tagsAll",
];

const TERRAFORM_PASSES_OVER: &[&str] = &[
    "id",
    "arn",
    "region",
    "timeouts",
    "fleet_instance_set",
    "fleet_state",
    "fulfilled_capacity",
    "fulfilled_on_demand_capacity",
    "terminate_instances",
];
