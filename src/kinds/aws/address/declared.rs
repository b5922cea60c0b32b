//! The types of an address and of its association in each format. provider-aws has no association.
//!
//! Each passes over the domain, since every address is now of a VPC, whatever was asked for.

use super::parts::ADDRESS;
use super::{Address, PUBLIC_IP, TAGS};
use crate::document::{Str, Unknown};
use crate::formats::crossplane::referents::{INSTANCE, IdSource, NETWORK_INTERFACE, Referent};
use crate::formats::crossplane::{self, Reference};
use crate::formats::stacks::GetAtt;
use crate::formats::terraform::LeftOut;
use crate::formats::{Declarable, DeclaredAs, Schema, cloudformation, terraform};
use crate::model::ResourceKind;

impl Declarable for Address {
    fn declared_as(&self) -> &'static [DeclaredAs] {
        &TYPES
    }
}

static TYPES: [DeclaredAs; 7] = [
    DeclaredAs::Crossplane(crossplane::Type {
        is_optional_in_cluster: true,
        ..crossplane::Type::new("ec2", "Address", "addresses", Schema::new(&ADDRESS, &["region", "domain"]))
    }),
    DeclaredAs::Upjet(crossplane::Type {
        references: &[Reference::one("instance", INSTANCE), Reference::one("networkInterface", NETWORK_INTERFACE)],
        is_optional_in_cluster: true,
        ..crossplane::Type::new("ec2", "EIP", "eips", Schema::new(&ADDRESS, &["region", "domain", "vpc", "tagsAll"]))
    }),
    DeclaredAs::Upjet(crossplane::Type {
        references: &[
            Reference::one("allocationId", Referent::new("EIP", IdSource::ExternalNameStarting("eipalloc-"))),
            Reference::one("instanceId", INSTANCE),
            Reference::one("networkInterfaceId", NETWORK_INTERFACE),
        ],
        is_optional_in_cluster: true,
        ..crossplane::Type::new(
            "ec2",
            "EIPAssociation",
            "eipassociations",
            Schema::new(&ADDRESS, &["region", "allocationId", "publicIp", "allowReassociation"])
                .adding_to(&["allocationId", "publicIp"]),
        )
    }),
    DeclaredAs::CloudFormation(cloudformation::Type {
        attribute: cloudformation_attribute,
        ..cloudformation::Type::new("AWS::EC2::EIP", Schema::new(&ADDRESS, &["Domain"]))
    }),
    DeclaredAs::CloudFormation(cloudformation::Type::new(
        "AWS::EC2::EIPAssociation",
        Schema::new(&ADDRESS, &["AllocationId", "EIP"]).adding_to(&["AllocationId", "EIP"]),
    )),
    DeclaredAs::Terraform(terraform::Type {
        contributors: &[terraform::Contributor {
            name: "aws_ec2_tag",
            target: "resource_id",
            read: |tag| terraform::contributed_tag(TAGS, &tag["key"]),
        }],
        left_out: |_| LeftOut::Accepted,
        ..terraform::Type::new("aws_eip", Schema::new(&ADDRESS, TERRAFORM_PASSES_OVER))
    }),
    DeclaredAs::Terraform(terraform::Type {
        left_out: |_| LeftOut::Accepted,
        ..terraform::Type::new(
            "aws_eip_association",
            Schema::new(&ADDRESS, &["id", "region", "allocation_id", "public_ip", "allow_reassociation"])
                .adding_to(&["allocation_id", "public_ip"]),
        )
    }),
];

const TERRAFORM_PASSES_OVER: &[&str] = &[
    "id",
    "arn",
    "region",
    "timeouts",
    "domain",
    "vpc",
    "allocation_id",
    "association_id",
    "carrier_ip",
    "customer_owned_ip",
    "private_dns",
    "private_ip",
    "ptr_record",
    "public_dns",
    "public_ip",
];

/// An address's physical id is its public IP.
fn cloudformation_attribute(asked: &GetAtt) -> Option<Result<Str, Unknown>> {
    let public_ip = asked.resource.physical_id.as_ref()?;
    match asked.attribute {
        "PublicIp" => Some(Ok(public_ip.clone())),
        "AllocationId" => {
            let estate = asked.live.estate;
            if let Some(reason) = estate.unlisted(ResourceKind::Address) {
                return Some(Err(reason.to_string().into()));
            }
            let mut addresses = estate.all(ResourceKind::Address).iter();
            let (id, _) = addresses.find(|(_, live)| live.text(PUBLIC_IP) == Some(public_ip))?;
            Some(Ok(id.clone()))
        }
        _ => None,
    }
}
