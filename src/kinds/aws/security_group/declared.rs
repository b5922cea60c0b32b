//! A security group's types in each format, and those of its standalone rules.

use super::keys::{self, Keys};
use super::notation::{self, Notation};
use super::parts::{GROUP, STANDALONE_RULE};
use super::rule::{DIRECTIONS, Direction, INBOUND, OUTBOUND};
use super::written::Written;
use super::{SecurityGroup, TAGS, inline};
use crate::document::{Data, Node};
use crate::formats::crossplane::referents::{IdSource, Referent, SECURITY_GROUP};
use crate::formats::crossplane::{self, Naming, Reference};
use crate::formats::terraform::{LeftOut, Unwritten};
use crate::formats::{Declarable, DeclaredAs, Schema, cloudformation, terraform};
use crate::model::{EVERY_FIELD, Gap, Identity};
use crate::reader::{InvalidValue, Reader};

impl Declarable for SecurityGroup {
    fn declared_as(&self) -> &'static [DeclaredAs] {
        &TYPES
    }
}

static TYPES: [DeclaredAs; 14] = [
    DeclaredAs::Crossplane(crossplane::Type {
        references: &[Reference::one("vpcId", VPC), Reference::one("groupId", SECURITY_GROUP)],
        amend: inline::amend_provider_aws,
        ..crossplane_group(
            Schema::new(&GROUP, &["region", "ingress", "egress", "ignoreIngress", "ignoreEgress"])
                .with_reader(inline::read_provider_aws),
        )
    }),
    DeclaredAs::Crossplane(crossplane_rule(
        "SecurityGroupRule",
        "securitygrouprules",
        keys::PROVIDER_AWS_RULE,
        |body, reader| {
            read_typed_rule(&notation::PROVIDER_AWS_RULE, body, "securityGroupId", reader);
        },
    )),
    DeclaredAs::Upjet(crossplane::Type {
        references: &[Reference::one("vpcId", VPC)],
        ..crossplane_group(Schema::new(&GROUP, &["region", "namePrefix", "revokeRulesOnDelete", "tagsAll"]))
    }),
    DeclaredAs::Upjet(crossplane::Type {
        references: UPJET_RULE_REFERENCES,
        ..crossplane_rule("SecurityGroupRule", "securitygrouprules", keys::UPJET_RULE, |body, reader| {
            read_typed_rule(&notation::UPJET_RULE, body, "securityGroupId", reader);
        })
    }),
    DeclaredAs::Upjet(crossplane_rule(
        "SecurityGroupIngressRule",
        "securitygroupingressrules",
        keys::UPJET_VPC_RULE,
        |body, reader| read_rule(&notation::UPJET_VPC_RULE, INBOUND, body, "securityGroupId", reader),
    )),
    DeclaredAs::Upjet(crossplane_rule(
        "SecurityGroupEgressRule",
        "securitygroupegressrules",
        keys::UPJET_VPC_RULE,
        |body, reader| read_rule(&notation::UPJET_VPC_RULE, OUTBOUND, body, "securityGroupId", reader),
    )),
    DeclaredAs::CloudFormation(cloudformation::Type::new(
        "AWS::EC2::SecurityGroup",
        Schema::new(&GROUP, &["SecurityGroupIngress", "SecurityGroupEgress"]).with_reader(inline::read_cloudformation),
    )),
    cloudformation_rule("AWS::EC2::SecurityGroupIngress", |body, reader| {
        read_rule(&notation::CLOUDFORMATION, INBOUND, body, "GroupId", reader);
    }),
    cloudformation_rule("AWS::EC2::SecurityGroupEgress", |body, reader| {
        read_rule(&notation::CLOUDFORMATION, OUTBOUND, body, "GroupId", reader);
    }),
    DeclaredAs::Terraform(terraform::Type { left_out: left_out_of_group, ..terraform_group("aws_security_group") }),
    DeclaredAs::Terraform(terraform_group("aws_default_security_group")),
    terraform_rule("aws_security_group_rule", keys::TERRAFORM_RULE, |body, reader| {
        read_typed_rule(&notation::TERRAFORM, body, "security_group_id", reader);
    }),
    terraform_rule("aws_vpc_security_group_ingress_rule", keys::TERRAFORM_VPC_RULE, |body, reader| {
        read_rule(&notation::TERRAFORM_VPC_RULE, INBOUND, body, "security_group_id", reader);
    }),
    terraform_rule("aws_vpc_security_group_egress_rule", keys::TERRAFORM_VPC_RULE, |body, reader| {
        read_rule(&notation::TERRAFORM_VPC_RULE, OUTBOUND, body, "security_group_id", reader);
    }),
];

const VPC: Referent = Referent::new("VPC", IdSource::ExternalNameStarting("vpc-"));
const PREFIX_LIST: Referent = Referent::new("ManagedPrefixList", IdSource::ExternalNameStarting("pl-"));

const RULE_REFERENCES: &[Reference] = &[
    Reference::one("securityGroupId", SECURITY_GROUP),
    Reference::one("sourceSecurityGroupId", SECURITY_GROUP),
    Reference::one("referencedSecurityGroupId", SECURITY_GROUP),
    Reference::one("prefixListId", PREFIX_LIST),
];

/// It takes a list of prefix lists.
const UPJET_RULE_REFERENCES: &[Reference] = &[
    Reference::one("securityGroupId", SECURITY_GROUP),
    Reference::one("sourceSecurityGroupId", SECURITY_GROUP),
    Reference::list("prefixListId", "prefixListIds", PREFIX_LIST),
];

type ReadRule = fn(&Node, &mut Reader);

const fn crossplane_group(schema: Schema) -> crossplane::Type {
    crossplane::Type {
        identity: by_group_id,
        is_optional_in_cluster: true,
        ..crossplane::Type::new("ec2", "SecurityGroup", "securitygroups", schema)
    }
}

/// Until the group is created, its annotation may just repeat the object's name. Another VPC may have a group of that
/// name, so it is not looked for.
fn by_group_id(naming: &Naming) -> Identity {
    match naming.external_name {
        Some(id) if id.starts_with("sg-") => Identity::Id(id.into()),
        _ => crossplane::unnamed(" with the group's id"),
    }
}

const fn crossplane_rule(kind: &'static str, plural: &'static str, keys: Keys, read: ReadRule) -> crossplane::Type {
    let schema = Schema::new(&STANDALONE_RULE, keys).adding_to(&["securityGroupId"]).with_reader(read);
    crossplane::Type {
        references: RULE_REFERENCES,
        is_read_early: true,
        is_optional_in_cluster: true,
        ..crossplane::Type::new("ec2", kind, plural, schema)
    }
}

const fn cloudformation_rule(name: &'static str, read: ReadRule) -> DeclaredAs {
    let schema = Schema::new(&STANDALONE_RULE, keys::CLOUDFORMATION_RULE).adding_to(&["GroupId", "GroupName"]);
    DeclaredAs::CloudFormation(cloudformation::Type::new(name, schema.with_reader(read)))
}

const fn terraform_group(name: &'static str) -> terraform::Type {
    terraform::Type {
        merges_itself: &["ingress", "egress"],
        merge: inline::merge_terraform,
        set_policy: inline::set_terraform_policy,
        contributors: &[terraform::Contributor {
            name: "aws_ec2_tag",
            target: "resource_id",
            read: |tag| terraform::contributed_tag(TAGS, &tag["key"]),
        }],
        ..terraform::Type::new(name, Schema::new(&GROUP, keys::TERRAFORM_GROUP).with_reader(inline::read_terraform))
    }
}

fn left_out_of_group(unwritten: &Unwritten) -> LeftOut {
    if unwritten.path == "description" { LeftOut::Default("Managed by Terraform") } else { LeftOut::Stands }
}

/// A rule has only the peers and the description that its code gives it.
fn left_out_of_rule(unwritten: &Unwritten) -> LeftOut {
    let mut peers = notation::TERRAFORM.peers.iter().chain(notation::TERRAFORM_VPC_RULE.peers);
    if ["description", "self"].contains(&unwritten.path) || peers.any(|peers| peers.key == unwritten.path) {
        LeftOut::Cleared
    } else {
        LeftOut::Stands
    }
}

const fn terraform_rule(name: &'static str, keys: Keys, read: ReadRule) -> DeclaredAs {
    let schema = Schema::new(&STANDALONE_RULE, keys).adding_to(&["security_group_id"]).with_reader(read);
    DeclaredAs::Terraform(terraform::Type { left_out: left_out_of_rule, ..terraform::Type::new(name, schema) })
}

/// `group_key` is where it names its group.
fn read_rule(notation: &Notation, direction: &Direction, body: &Node, group_key: &str, reader: &mut Reader) {
    if !body.entries().is_empty() {
        let mut written = Written::default();
        written.read(notation, body, &body[group_key]);
        written.declare(direction, None, reader);
    }
}

/// For a rule that gives its direction as its `type`.
fn read_typed_rule(notation: &Notation, body: &Node, group_key: &str, reader: &mut Reader) {
    if body.entries().is_empty() {
        return;
    }
    let written = &body["type"];
    if let Some(direction) = DIRECTIONS.into_iter().find(|direction| written.text() == Some(direction.word)) {
        return read_rule(notation, direction, body, group_key, reader);
    }
    let reason = match &written.data {
        Data::Unknown(why) => why.clone(),
        Data::Null => "it has no type".into(),
        _ => {
            let message = "type must be ingress or egress";
            reader.invalid_values.push(InvalidValue { line: written.line, message: message.into() });
            message.into()
        }
    };
    reader.gaps.push(Gap { field: EVERY_FIELD.into(), reason, meant: None });
}
