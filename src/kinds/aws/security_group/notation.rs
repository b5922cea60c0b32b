//! The keys under which EC2 and each declared type write a rule.

use super::rule::PeerType::{self, Group, Ipv4, Ipv6, PrefixList};

pub struct Notation {
    pub protocol: &'static str,
    pub from_port: &'static str,
    pub to_port: &'static str,
    pub description: &'static str,
    pub peers: &'static [Peers],
    /// A flag that makes the group its own peer.
    pub itself: Option<&'static str>,
    /// Keys that say nothing which is compared.
    pub passed_over: &'static [&'static str],
}

/// A key that holds one peer, or a list of them.
pub struct Peers {
    pub key: &'static str,
    pub of_type: PeerType,
    /// Where each peer is a map with a description of its own: the keys that can name it, the best one first.
    pub named_by: &'static [&'static str],
}

const fn plain(key: &'static str, of_type: PeerType) -> Peers {
    Peers { key, of_type, named_by: &[] }
}

const fn maps(key: &'static str, of_type: PeerType, named_by: &'static [&'static str]) -> Peers {
    Peers { key, of_type, named_by }
}

impl Notation {
    pub fn keys(&self) -> impl Iterator<Item = &'static str> {
        let own = [self.protocol, self.from_port, self.to_port, self.description].into_iter().chain(self.itself);
        own.chain(self.peers.iter().map(|peers| peers.key)).chain(self.passed_over.iter().copied())
    }
}

pub const EC2: Notation = Notation {
    protocol: "IpProtocol",
    from_port: "FromPort",
    to_port: "ToPort",
    description: "Description",
    peers: &[
        maps("IpRanges", Ipv4, &["CidrIp"]),
        maps("Ipv6Ranges", Ipv6, &["CidrIpv6"]),
        maps("PrefixListIds", PrefixList, &["PrefixListId"]),
        maps("UserIdGroupPairs", Group, &["GroupId", "GroupName"]),
    ],
    itself: None,
    passed_over: &[],
};

/// Inline and standalone rules alike.
pub const CLOUDFORMATION: Notation = Notation {
    peers: &[
        plain("CidrIp", Ipv4),
        plain("CidrIpv6", Ipv6),
        plain("SourcePrefixListId", PrefixList),
        plain("DestinationPrefixListId", PrefixList),
        plain("SourceSecurityGroupId", Group),
        plain("SourceSecurityGroupName", Group),
        plain("DestinationSecurityGroupId", Group),
    ],
    passed_over: &["SourceSecurityGroupOwnerId"],
    ..EC2
};

/// Inline rules, and `aws_security_group_rule`.
pub const TERRAFORM: Notation = Notation {
    protocol: "protocol",
    from_port: "from_port",
    to_port: "to_port",
    description: "description",
    peers: &[
        plain("cidr_blocks", Ipv4),
        plain("ipv6_cidr_blocks", Ipv6),
        plain("prefix_list_ids", PrefixList),
        plain("security_groups", Group),
        plain("source_security_group_id", Group),
    ],
    itself: Some("self"),
    passed_over: &[],
};

/// `aws_vpc_security_group_ingress_rule` and `aws_vpc_security_group_egress_rule`.
pub const TERRAFORM_VPC_RULE: Notation = Notation {
    protocol: "ip_protocol",
    peers: &[
        plain("cidr_ipv4", Ipv4),
        plain("cidr_ipv6", Ipv6),
        plain("prefix_list_id", PrefixList),
        plain("referenced_security_group_id", Group),
    ],
    itself: None,
    ..TERRAFORM
};

pub const PROVIDER_AWS_INLINE: Notation = Notation {
    protocol: "ipProtocol",
    from_port: "fromPort",
    to_port: "toPort",
    description: "description",
    peers: &[
        maps("ipRanges", Ipv4, &["cidrIp"]),
        maps("ipv6Ranges", Ipv6, &["cidrIPv6"]),
        maps("prefixListIds", PrefixList, &["prefixListId"]),
        maps("userIdGroupPairs", Group, &["groupId", "groupName"]),
    ],
    itself: None,
    passed_over: &[],
};

pub const PROVIDER_AWS_RULE: Notation = Notation {
    protocol: "protocol",
    peers: &[
        plain("cidrBlock", Ipv4),
        plain("ipv6cidrBlock", Ipv6),
        plain("prefixListId", PrefixList),
        plain("sourceSecurityGroupId", Group),
    ],
    ..PROVIDER_AWS_INLINE
};

pub const UPJET_RULE: Notation = Notation {
    peers: &[
        plain("cidrBlocks", Ipv4),
        plain("ipv6CidrBlocks", Ipv6),
        plain("prefixListIds", PrefixList),
        plain("sourceSecurityGroupId", Group),
    ],
    itself: Some("self"),
    ..PROVIDER_AWS_RULE
};

/// `SecurityGroupIngressRule` and `SecurityGroupEgressRule`.
pub const UPJET_VPC_RULE: Notation = Notation {
    peers: &[
        plain("cidrIpv4", Ipv4),
        plain("cidrIpv6", Ipv6),
        plain("prefixListId", PrefixList),
        plain("referencedSecurityGroupId", Group),
    ],
    ..PROVIDER_AWS_INLINE
};
