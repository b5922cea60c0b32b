//! A launch template's type in each format.

use compact_str::ToCompactString;

use super::LaunchTemplate;
use super::parts::{DATA, TEMPLATE, TEMPLATE_WITH_DATA};
use crate::document::{Str, Unknown};
use crate::formats::crossplane::referents::{INSTANCE_PROFILE, KEY, NETWORK_INTERFACE, SECURITY_GROUP, SUBNET};
use crate::formats::crossplane::{self, Naming, Reference};
use crate::formats::stacks::GetAtt;
use crate::formats::terraform::{LeftOut, Unwritten};
use crate::formats::{Declarable, DeclaredAs, Schema, cloudformation, terraform};
use crate::kinds::template::{CREATED, DEFAULT, LATEST, NAME};
use crate::model::{Identity, ResourceKind, Time, version_id};

impl Declarable for LaunchTemplate {
    fn declared_as(&self) -> &'static [DeclaredAs] {
        &TYPES
    }
}

static TYPES: [DeclaredAs; 4] = [
    DeclaredAs::Crossplane(crossplane::Type {
        // The annotation starts out as the object's own name, so the declared name is the surer one.
        identity: by_name,
        ..crossplane::Type::new(
            "ec2",
            "LaunchTemplate",
            "launchtemplates",
            Schema::new(&TEMPLATE, &["region", "launchTemplateData", "tagSpecifications.resourceType"])
                .with_nested("launchTemplateData", &DATA),
        )
    }),
    DeclaredAs::Upjet(crossplane::Type {
        references: &[
            Reference::one("subnetId", SUBNET),
            Reference::list("vpcSecurityGroupId", "vpcSecurityGroupIds", SECURITY_GROUP),
            Reference::list("securityGroup", "securityGroups", SECURITY_GROUP),
            Reference::list("securityGroupName", "securityGroupNames", SECURITY_GROUP),
            Reference::one("networkInterfaceId", NETWORK_INTERFACE),
            Reference::one("kmsKeyId", KEY),
            Reference::one("arn", INSTANCE_PROFILE),
            Reference::one("name", INSTANCE_PROFILE),
        ],
        identity: by_id_or_name,
        ..crossplane::Type::new(
            "ec2",
            "LaunchTemplate",
            "launchtemplates",
            Schema::new(&TEMPLATE_WITH_DATA, &["region", "updateDefaultVersion", "namePrefix", "tagsAll"]),
        )
    }),
    DeclaredAs::CloudFormation(cloudformation::Type {
        tagged_as: Some("launch-template"),
        attribute: cloudformation_attribute,
        ..cloudformation::Type::new(
            "AWS::EC2::LaunchTemplate",
            Schema::new(&TEMPLATE, &["LaunchTemplateData", "TagSpecifications.ResourceType"])
                .with_nested("LaunchTemplateData", &DATA),
        )
    }),
    DeclaredAs::Terraform(terraform::Type {
        left_out,
        contributors: &[terraform::Contributor {
            name: "aws_ec2_tag",
            target: "resource_id",
            read: |tag| terraform::contributed_tag(crate::kinds::template::TAGS, &tag["key"]),
        }],
        ..terraform::Type::new(
            "aws_launch_template",
            Schema::new(
                &TEMPLATE_WITH_DATA,
                &["id", "arn", "region", "latest_version", "name_prefix", "update_default_version"],
            ),
        )
    }),
];

/// A new version holds only what the code writes, and the few values that the provider carries over.
fn left_out(unwritten: &Unwritten) -> LeftOut {
    match unwritten.path.rsplit_once('.') {
        None if ["name", "default_version", "metadata_options"].contains(&unwritten.path) => LeftOut::Accepted,
        Some(("metadata_options", _))
        | Some(("instance_market_options.spot_options", "valid_until"))
        | Some((
            "block_device_mappings.ebs",
            "iops" | "throughput" | "volume_initialization_rate" | "volume_size" | "volume_type",
        )) => LeftOut::Accepted,
        _ => LeftOut::Cleared,
    }
}

fn by_name(naming: &Naming) -> Identity {
    match naming.fields.text(NAME).or(naming.external_name) {
        Some(name) => Identity::Name { name: name.into(), created: naming.external_name == Some(name) },
        None => crossplane::unnamed(" and no name"),
    }
}

fn by_id_or_name(naming: &Naming) -> Identity {
    match naming.external_name {
        Some(id) => Identity::Id(id.into()),
        None => by_name(naming),
    }
}

fn cloudformation_attribute(asked: &GetAtt) -> Option<Result<Str, Unknown>> {
    match asked.attribute {
        "LatestVersionNumber" => latest_version(asked),
        "DefaultVersionNumber" => Some(Ok(asked.live_number(ResourceKind::Template, DEFAULT)?.to_compact_string())),
        _ => None,
    }
}

/// The stack recorded a number when it was deployed, which is today's unless someone has added a version since.
fn latest_version(asked: &GetAtt) -> Option<Result<Str, Unknown>> {
    let id = asked.resource.physical_id.as_ref()?;
    let latest = asked.live_number(ResourceKind::Template, LATEST)?;
    let version = asked.live.estate.get(ResourceKind::Version, &version_id(id, latest));
    let created_at = version.and_then(|version| version.text(CREATED)?.parse::<Time>().ok());
    let deployed_at = asked.resource.changed_at.max(asked.live.stack.changed_at);
    if let (Some(created_at), Some(deployed_at)) = (created_at, deployed_at)
        && (created_at - deployed_at).num_seconds() > 5
    {
        return Some(Err(format!("a version of {id} was added after the stack was deployed").into()));
    }
    Some(Ok(latest.to_compact_string()))
}
