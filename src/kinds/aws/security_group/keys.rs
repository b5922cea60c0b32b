//! The keys of each declared type that no row of the group's table spells: outputs, settings, and the parts of rules.

pub type Keys = &'static [&'static str];

pub const TERRAFORM_GROUP: Keys = &[
    "id",
    "arn",
    "region",
    "timeouts",
    "owner_id",
    "name_prefix",
    "revoke_rules_on_delete",
    "ingress",
    "egress",
    super::inline::LAST_SEEN,
];

pub const TERRAFORM_RULE: Keys = &[
    "id",
    "region",
    "timeouts",
    "security_group_id",
    "security_group_rule_id",
    "type",
    "protocol",
    "from_port",
    "to_port",
    "description",
    "cidr_blocks",
    "ipv6_cidr_blocks",
    "prefix_list_ids",
    "source_security_group_id",
    "self",
];

pub const TERRAFORM_VPC_RULE: Keys = &[
    "id",
    "arn",
    "region",
    "security_group_id",
    "security_group_rule_id",
    "tags",
    "tags_all",
    "ip_protocol",
    "from_port",
    "to_port",
    "description",
    "cidr_ipv4",
    "cidr_ipv6",
    "prefix_list_id",
    "referenced_security_group_id",
];

pub const CLOUDFORMATION_RULE: Keys = &[
    "GroupId",
    "GroupName",
    "IpProtocol",
    "FromPort",
    "ToPort",
    "Description",
    "CidrIp",
    "CidrIpv6",
    "SourcePrefixListId",
    "SourceSecurityGroupId",
    "SourceSecurityGroupName",
    "SourceSecurityGroupOwnerId",
    "DestinationPrefixListId",
    "DestinationSecurityGroupId",
];

pub const PROVIDER_AWS_RULE: Keys = &[
    "region",
    "securityGroupId",
    "type",
    "protocol",
    "fromPort",
    "toPort",
    "description",
    "cidrBlock",
    "ipv6cidrBlock",
    "prefixListId",
    "sourceSecurityGroupId",
];

pub const UPJET_RULE: Keys = &[
    "region",
    "securityGroupId",
    "type",
    "protocol",
    "fromPort",
    "toPort",
    "description",
    "cidrBlocks",
    "ipv6CidrBlocks",
    "prefixListIds",
    "sourceSecurityGroupId",
    "self",
];

pub const UPJET_VPC_RULE: Keys = &[
    "region",
    "securityGroupId",
    "tags",
    "tagsAll",
    "ipProtocol",
    "fromPort",
    "toPort",
    "description",
    "cidrIpv4",
    "cidrIpv6",
    "prefixListId",
    "referencedSecurityGroupId",
];
