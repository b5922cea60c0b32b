//! The types of a network interface and of its attachments in each format. provider-aws has none.

use super::parts::INTERFACE;
use super::{ATTACHED_GROUP, NetworkInterface, PRIVATE_IP, TAGS, VPC};
use crate::document::{Node, Str, Unknown};
use crate::formats::crossplane::referents::{INSTANCE, NETWORK_INTERFACE, SECURITY_GROUP, SUBNET};
use crate::formats::crossplane::{self, Reference};
use crate::formats::stacks::GetAtt;
use crate::formats::terraform::{LeftOut, Unwritten};
use crate::formats::{Declarable, DeclaredAs, Schema, cloudformation, terraform};
use crate::model::{Action, Path, ResourceKind, Value};
use crate::reader::Reader;

/// The value of a group that is attached.
pub(super) const ATTACHED: &str = "attached";

impl Declarable for NetworkInterface {
    fn declared_as(&self) -> &'static [DeclaredAs] {
        &TYPES
    }
}

static TYPES: [DeclaredAs; 8] = [
    DeclaredAs::Upjet(crossplane::Type {
        references: &[
            Reference::one("subnetId", SUBNET),
            Reference::list("securityGroup", "securityGroups", SECURITY_GROUP),
        ],
        is_optional_in_cluster: true,
        ..crossplane::Type::new(
            "ec2",
            "NetworkInterface",
            "networkinterfaces",
            Schema::new(&INTERFACE, &["region", "privateIpListEnabled", "ipv6AddressListEnabled", "tagsAll"]),
        )
    }),
    DeclaredAs::Upjet(crossplane::Type {
        references: &[Reference::one("networkInterfaceId", NETWORK_INTERFACE), Reference::one("instanceId", INSTANCE)],
        is_optional_in_cluster: true,
        ..crossplane::Type::new(
            "ec2",
            "NetworkInterfaceAttachment",
            "networkinterfaceattachments",
            Schema::new(&INTERFACE, &["region", "networkInterfaceId"]).adding_to(&["networkInterfaceId"]),
        )
    }),
    DeclaredAs::Upjet(crossplane::Type {
        references: &[
            Reference::one("networkInterfaceId", NETWORK_INTERFACE),
            Reference::one("securityGroupId", SECURITY_GROUP),
        ],
        is_optional_in_cluster: true,
        ..crossplane::Type::new(
            "ec2",
            "NetworkInterfaceSgAttachment",
            "networkinterfacesgattachments",
            Schema::new(&INTERFACE, &["region", "networkInterfaceId", "securityGroupId"])
                .adding_to(&["networkInterfaceId"])
                .with_reader(|body, reader| read_group(body, "securityGroupId", reader)),
        )
    }),
    DeclaredAs::CloudFormation(cloudformation::Type {
        attribute: cloudformation_attribute,
        ..cloudformation::Type::new(
            "AWS::EC2::NetworkInterface",
            Schema::new(&INTERFACE, &["PrivateIpAddresses.Primary"]),
        )
    }),
    DeclaredAs::CloudFormation(cloudformation::Type::new(
        "AWS::EC2::NetworkInterfaceAttachment",
        Schema::new(&INTERFACE, &["NetworkInterfaceId"]).adding_to(&["NetworkInterfaceId"]),
    )),
    DeclaredAs::Terraform(terraform::Type {
        contributors: &[terraform::Contributor {
            name: "aws_ec2_tag",
            target: "resource_id",
            read: |tag| terraform::contributed_tag(TAGS, &tag["key"]),
        }],
        left_out,
        normalise: normalise_terraform,
        ..terraform::Type::new("aws_network_interface", Schema::new(&INTERFACE, TERRAFORM_PASSES_OVER))
    }),
    DeclaredAs::Terraform(terraform::Type::new(
        "aws_network_interface_attachment",
        Schema::new(&INTERFACE, &["id", "region", "network_interface_id", "attachment_id", "status"])
            .adding_to(&["network_interface_id"]),
    )),
    DeclaredAs::Terraform(terraform::Type::new(
        "aws_network_interface_sg_attachment",
        Schema::new(&INTERFACE, &["id", "region", "timeouts", "network_interface_id", "security_group_id"])
            .adding_to(&["network_interface_id"])
            .with_reader(|body, reader| read_group(body, "security_group_id", reader)),
    )),
];

const TERRAFORM_PASSES_OVER: &[&str] = &[
    "id",
    "arn",
    "region",
    "mac_address",
    "outpost_arn",
    "owner_id",
    "private_dns_name",
    "private_ip_list_enabled",
    "ipv6_address_list_enabled",
    "attachment.attachment_id",
];

fn left_out(unwritten: &Unwritten) -> LeftOut {
    match unwritten.path {
        "description" => LeftOut::Cleared,
        "source_dest_check" => LeftOut::Default("true"),
        _ => LeftOut::Accepted,
    }
}

/// Each set of addresses has an ordered twin. Only one of the two is in use, and the other repeats what was seen.
fn normalise_terraform(attributes: &mut Node) {
    for (set, list) in [("private_ips", "private_ip_list"), ("ipv6_addresses", "ipv6_address_list")] {
        let uses_list = attributes[format!("{list}_enabled").as_str()].flag() == Some(true);
        attributes.take(if uses_list { set } else { list });
    }
}

fn read_group(body: &Node, key: &str, reader: &mut Reader) {
    if let Some(id) = reader.required_id(body, key, "Groups") {
        reader.add(Path::new(ATTACHED_GROUP, id), Value::Text(ATTACHED.into()), body[key].line, key, Action::InPlace);
    }
}

fn cloudformation_attribute(asked: &GetAtt) -> Option<Result<Str, Unknown>> {
    let field = match asked.attribute {
        "PrimaryPrivateIpAddress" => PRIVATE_IP,
        "VpcId" => VPC,
        _ => return None,
    };
    asked.live_text(ResourceKind::NetworkInterface, field).map(Ok)
}
