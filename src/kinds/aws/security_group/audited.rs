//! The calls that change a security group or its rules.

use super::SecurityGroup;
use super::rule::{self, PeerType, Rule};
use crate::clouds::audit::Evidence::Judged;
use crate::clouds::audit::Leaves::{Set, Unset};
use crate::clouds::audit::{Audited, Effect, Fit, Write, Writer, found_at, removes, sets};
use crate::document::Node;
use crate::kinds::aws::tagging::{CREATE_TAGS, DELETE_TAGS};
use crate::model::Str;

const WRITERS: &[Writer] = &[
    removes("DeleteSecurityGroup"),
    CREATE_TAGS,
    DELETE_TAGS,
    sets("AuthorizeSecurityGroupIngress", &["Ingress"], Judged(lists_rule)).leaving(Set),
    sets("AuthorizeSecurityGroupEgress", &["Egress"], Judged(lists_rule)).leaving(Set),
    sets("RevokeSecurityGroupIngress", &["Ingress"], Judged(lists_rule)).leaving(Unset),
    sets("RevokeSecurityGroupEgress", &["Egress"], Judged(lists_rule)).leaving(Unset),
    sets("UpdateSecurityGroupRuleDescriptionsIngress", &["Ingress.Description"], Judged(lists_rule)),
    sets("UpdateSecurityGroupRuleDescriptionsEgress", &["Egress.Description"], Judged(lists_rule)),
    sets("ModifySecurityGroupRules", &["Ingress", "Egress"], Judged(rewrites_rule)).also_by_name(),
];

/// Where a request, and a response, can have rules.
const IN_REQUEST: [&str; 2] = ["ipPermissions", "SecurityGroupRule.SecurityGroupRule"];
const IN_RESPONSE: [&str; 2] = ["securityGroupRuleSet", "revokedSecurityGroupRuleSet"];
/// Where a rule can have its peers.
const PEERS: [(&str, PeerType); 11] = [
    ("ipRanges.cidrIp", PeerType::Ipv4),
    ("cidrIp", PeerType::Ipv4),
    ("cidrIpv4", PeerType::Ipv4),
    ("ipv6Ranges.cidrIpv6", PeerType::Ipv6),
    ("cidrIpv6", PeerType::Ipv6),
    ("prefixListIds.prefixListId", PeerType::PrefixList),
    ("prefixListId", PeerType::PrefixList),
    ("groups.groupId", PeerType::Group),
    ("groups.groupName", PeerType::Group),
    ("referencedGroupId", PeerType::Group),
    ("referencedGroupInfo.groupId", PeerType::Group),
];

/// A call can give rules by their ids alone, which snapshots do not have.
fn lists_rule(write: &Write, effect: &Effect) -> Fit {
    let keys = rule_keys(write);
    if keys.is_empty() {
        return Fit::Possible;
    }
    keys.iter().any(|key| Some(key.as_str()) == effect.inner_key()).into()
}

/// The request has each rule as it is to be, and does not say what that takes the place of.
fn rewrites_rule(write: &Write, effect: &Effect) -> Fit {
    let is_gone = effect.live().is_null() && effect.field().ends_with(']');
    if is_gone { Fit::Possible } else { lists_rule(write, effect) }
}

fn rule_keys(write: &Write) -> Vec<Str> {
    // The oldest form of a request is itself one rule.
    let mut rules = vec![&write.request];
    rules.extend(IN_REQUEST.iter().flat_map(|path| found_at(&write.request, path)));
    rules.extend(IN_RESPONSE.iter().flat_map(|path| found_at(&write.response, path)));
    rules.into_iter().flat_map(keys_of).collect()
}

/// One for each peer.
fn keys_of(logged: &Node) -> Vec<Str> {
    let texts = |path: &str| found_at(logged, path).into_iter().filter_map(Node::text);
    let Some(protocol) = texts("ipProtocol").find_map(rule::protocol) else { return Vec::new() };
    let port = |name| texts(name).find_map(|text| text.parse().ok()).unwrap_or(-1);
    let ports = rule::ports(&protocol, port("fromPort"), port("toPort"));
    let ports = if rule::has_ports(&protocol) { Some(ports.as_str()) } else { None };
    let mut keys = Vec::new();
    for (path, peer_type) in PEERS {
        for peer in texts(path).filter_map(|peer| peer_type.normal_form(peer).ok()) {
            keys.push(Rule { protocol: &protocol, ports, peer: &peer }.key());
        }
    }
    keys
}

impl Audited for SecurityGroup {
    fn writers(&self) -> &'static [Writer] {
        WRITERS
    }

    /// A rule of another group can have this one as its peer.
    fn is_target(&self, write: &Write, id: &str) -> Option<bool> {
        write.texts("groupId").first().map(|group| *group == id)
    }
}
