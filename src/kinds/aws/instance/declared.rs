//! An instance's type in each format.

use super::left_out::{drop_unused_credits, left_out};
use super::parts::INSTANCE;
use super::{Instance, LAUNCH_TAGS, PRIVATE_IP, TAGS, VPC, ZONE};
use crate::document::{Data, Node, Str, Unknown};
use crate::formats::crossplane::referents::{KEY, NETWORK_INTERFACE, SECURITY_GROUP, SUBNET};
use crate::formats::crossplane::{self, Naming, Reference};
use crate::formats::stacks::GetAtt;
use crate::formats::terraform::{self, Attributes, OwnerType, Sibling};
use crate::formats::{Declarable, DeclaredAs, Schema, cloudformation};
use crate::kinds::aws::volume;
use crate::model::{Declaration, Identity, KEY_SEPARATOR, Policy, ResourceKind};

impl Declarable for Instance {
    fn declared_as(&self) -> &'static [DeclaredAs] {
        &TYPES
    }
}

static TYPES: [DeclaredAs; 6] = [
    DeclaredAs::Crossplane(crossplane::Type {
        references: &[
            Reference::one("subnetId", SUBNET),
            Reference::list("securityGroup", "securityGroupIds", SECURITY_GROUP),
            Reference::one("kmsKeyId", KEY),
        ],
        identity: crossplane_identity,
        is_read_early: true,
        ..crossplane::Type::new("ec2", "Instance", "instances", Schema::new(&INSTANCE, &["region"]))
    }),
    DeclaredAs::Upjet(crossplane::Type {
        references: &[
            Reference::one("subnetId", SUBNET),
            Reference::list("vpcSecurityGroupId", "vpcSecurityGroupIds", SECURITY_GROUP),
            Reference::list("securityGroup", "securityGroups", SECURITY_GROUP),
            Reference::one("networkInterfaceId", NETWORK_INTERFACE),
            Reference::one("kmsKeyId", KEY),
        ],
        identity: crossplane_identity,
        amend: amend_upjet,
        is_read_early: true,
        ..crossplane::Type::new("ec2", "Instance", "instances", Schema::new(&INSTANCE, UPJET_PASSES_OVER))
    }),
    DeclaredAs::CloudFormation(cloudformation::Type {
        stack_tags: Some(TAGS),
        attribute: cloudformation_attribute,
        ..cloudformation::Type::new("AWS::EC2::Instance", Schema::new(&INSTANCE, &[]))
    }),
    DeclaredAs::Terraform(terraform::Type {
        siblings: &[Sibling {
            name: "aws_network_interface_sg_attachment",
            its_attribute: "network_interface_id",
            our_attribute: "primary_network_interface_id",
            apply: add_attached_groups,
        }],
        left_out,
        seen_apart: per_instance_attributes,
        normalise: normalise_terraform,
        set_policy: set_terraform_policy,
        owner_types: &[
            OwnerType {
                name: "aws_spot_instance_request",
                id_attribute: "spot_instance_id",
                // A request that Terraform did not wait for has no instance in the state, and is found by its own id.
                set_policy: |attributes, policy| policy.spot_request = attributes.known("id").map(Str::from),
            },
            OwnerType { name: "awscc_ec2_instance", id_attribute: "id", set_policy: |_, _| {} },
        ],
        contributors: &[terraform::Contributor {
            name: "aws_ec2_tag",
            target: "resource_id",
            read: |tag| terraform::contributed_tag(super::TAGS, &tag["key"]),
        }],
        ..terraform::Type::new("aws_instance", Schema::new(&INSTANCE, TERRAFORM_PASSES_OVER))
    }),
    DeclaredAs::Upjet(crossplane::Type {
        references: &[Reference::one("instanceId", crossplane::referents::INSTANCE)],
        is_optional_in_cluster: true,
        ..crossplane::Type::new(
            "ec2",
            "InstanceState",
            "instancestates",
            Schema::new(&INSTANCE, &["region", "instanceId", "force"]).adding_to(&["instanceId"]),
        )
    }),
    DeclaredAs::Terraform(terraform::Type::new(
        "aws_ec2_instance_state",
        Schema::new(&INSTANCE, &["id", "region", "timeouts", "instance_id", "force"]).adding_to(&["instance_id"]),
    )),
];

const UPJET_PASSES_OVER: &[&str] = &[
    "region",
    "forceDestroy",
    "getPasswordData",
    "userDataReplaceOnChange",
    "tagsAll",
    "rootBlockDevice.tagsAll",
    "ebsBlockDevice.tagsAll",
];

const TERRAFORM_PASSES_OVER: &[&str] = &[
    "id",
    "arn",
    "region",
    "timeouts",
    "instance_state",
    "instance_lifecycle",
    "outpost_arn",
    "password_data",
    "get_password_data",
    "force_destroy",
    "primary_network_interface_id",
    "network_interface_id",
    "private_dns",
    "public_dns",
    "public_ip",
    "spot_instance_request_id",
    "user_data_replace_on_change",
    "root_block_device.device_name",
    "root_block_device.volume_id",
    "ebs_block_device.volume_id",
    "primary_network_interface.delete_on_termination",
];

/// By its id, or else by its `Name` tag.
fn crossplane_identity(naming: &Naming) -> Identity {
    if let Some(id) = naming.external_name {
        return Identity::Id(id.into());
    }
    let given_at_launch = || naming.fields.keyed_text(LAUNCH_TAGS, &format!("instance{KEY_SEPARATOR}Name"));
    match naming.fields.keyed_text(TAGS, "Name").or_else(given_at_launch) {
        Some(name) => Identity::NameTag(name.into()),
        None => crossplane::unnamed(" and no Name tag"),
    }
}

fn amend_upjet(for_provider: &Node, declaration: &mut Declaration) {
    declaration.policy.user_data_replaces = for_provider["userDataReplaceOnChange"].flag() == Some(true);
}

fn cloudformation_attribute(asked: &GetAtt) -> Option<Result<Str, Unknown>> {
    let field = match asked.attribute {
        "PrivateIp" => PRIVATE_IP,
        "AvailabilityZone" => ZONE,
        "VpcId" => VPC,
        _ => return None,
    };
    asked.live_text(ResourceKind::Instance, field).map(Ok)
}

fn set_terraform_policy(attributes: &Attributes, policy: &mut Policy) {
    const CHANGED_BY_A_CNI: [&str; 3] = ["secondary_private_ips", "ipv6_addresses", "ipv6_address_count"];
    policy.user_data_replaces = attributes.current["user_data_replace_on_change"].flag() == Some(true);
    policy.on_change.lifts_protection = attributes.current["force_destroy"].flag() == Some(true);
    let writes_root_volume = attributes.is_written("root_block_device") || attributes.is_written("volume_tags");
    policy.extra_root_volume_tags_drift = writes_root_volume && !attributes.is_written("launch_template");
    policy.echoes_addresses = policy.last_seen || CHANGED_BY_A_CNI.iter().all(|name| attributes.is_unchanged(name));
    for device in attributes.current["ebs_block_device"].items() {
        if let (Some(name), Some(id)) = (device["device_name"].word(), device["volume_id"].word()) {
            policy.seen_volumes.push((name.into(), id.into()));
        }
    }
}

fn per_instance_attributes(seen: &Node) -> Vec<(Str, Node)> {
    const FLAGS: [&str; 3] = ["disable_api_stop", "disable_api_termination", "instance_initiated_shutdown_behavior"];
    const USER_DATA: [&str; 2] = ["user_data_base64", "user_data"];
    let has = |name: &&str| seen[*name].word().is_some();
    let user_data = USER_DATA.into_iter().find(has);
    let names = FLAGS.into_iter().filter(has).chain(user_data);
    let mut attributes = Vec::from_iter(names.map(|name| (name.into(), seen[name].clone())));
    let is_unknown = USER_DATA.iter().any(|name| matches!(seen[*name].data, Data::Unknown(_)));
    if user_data.is_none() && !is_unknown && seen.get("user_data").is_some() {
        attributes.push(("user_data".into(), Node::string(0, "")));
    }
    attributes
}

fn add_attached_groups(attributes: &mut Node, attachments: &[Node]) {
    let mut groups = attributes["vpc_security_group_ids"].items().to_vec();
    if !groups.is_empty() {
        groups.extend(attachments.iter().map(|attachment| attachment["security_group_id"].clone()));
        attributes.set("vpc_security_group_ids", Node::list(0, groups));
    }
}

/// Drops the attributes that only follow from others.
fn normalise_terraform(attributes: &mut Node) {
    drop_unused_credits(attributes);
    if !attributes["ipv6_addresses"].items().is_empty() {
        attributes.take("ipv6_address_count");
    }
    if !attributes["vpc_security_group_ids"].items().is_empty() {
        attributes.take("security_groups");
    }
    // Of the two ways to give user data, the one that is not used is written as empty.
    if attributes["user_data_base64"].word().is_some() {
        attributes.take("user_data");
    } else if !attributes["user_data"].is_null() {
        attributes.take("user_data_base64");
    }
    // A stopped instance had no public address to be seen with.
    if attributes["instance_state"].text().is_some_and(|state| state != "running") {
        attributes.take("associate_public_ip_address");
    }
    for key in ["root_block_device", "ebs_block_device"] {
        let mut devices = attributes.take(key);
        if let Data::List(devices) = &mut devices.data {
            for device in devices {
                normalise_terraform_device(device);
            }
        }
        attributes.set(key, devices);
    }
}

fn normalise_terraform_device(device: &mut Node) {
    terraform::use_all_tags(device);
    if device["volume_type"].text().is_some_and(volume::has_fixed_iops) {
        device.take("iops");
    }
}
