//! One rule with one peer, in the one spelling that every other is turned into: `tcp 8000-8100 sg-0abc`.

use std::fmt;

use compact_str::{ToCompactString, format_compact};
use ipnet::IpNet;

use super::fields::*;
use crate::model::{FieldId, Path, Str};

/// The value of a rule that is there.
pub const ALLOWED: &str = "allowed";
/// Stands for a protocol or for ports that are not known.
pub const UNKNOWN: &str = "?";
pub const EVERY_PROTOCOL: &str = "all";
/// The rules that EC2 gives a new group. It has the second only in a VPC with IPv6.
pub const DEFAULT_EGRESS: [&str; 2] = ["all 0.0.0.0/0", "all ::/0"];

const EVERY_ICMP_TYPE: &str = "any";
const LAST_PORT: i32 = 65535;

/// The fields and words of the rules in one direction.
#[derive(PartialEq, Eq, Hash)]
pub struct Direction {
    /// As fields start.
    pub name: &'static str,
    /// As the AWS CLI, Terraform and Crossplane write it.
    pub word: &'static str,
    pub rule: FieldId,
    pub description: FieldId,
    pub added_by: FieldId,
    pub peer_account: FieldId,
}

pub const INBOUND: &Direction = &Direction {
    name: "Ingress",
    word: "ingress",
    rule: INGRESS,
    description: INGRESS_DESCRIPTION,
    added_by: INGRESS_ADDED_BY,
    peer_account: INGRESS_PEER_ACCOUNT,
};

pub const OUTBOUND: &Direction = &Direction {
    name: "Egress",
    word: "egress",
    rule: EGRESS,
    description: EGRESS_DESCRIPTION,
    added_by: EGRESS_ADDED_BY,
    peer_account: EGRESS_PEER_ACCOUNT,
};

pub const DIRECTIONS: [&Direction; 2] = [INBOUND, OUTBOUND];

impl Direction {
    /// `None` for a path that is not a rule itself.
    pub fn of_rule(path: &Path) -> Option<&'static Self> {
        DIRECTIONS.into_iter().find(|direction| direction.rule == path.field)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum PeerType {
    Ipv4,
    Ipv6,
    PrefixList,
    Group,
}

impl PeerType {
    const ALL: [Self; 4] = [Self::Ipv4, Self::Ipv6, Self::PrefixList, Self::Group];

    /// What stands for a peer of this type that is not known. No name or id can have a `?`.
    pub fn unknown(self) -> &'static str {
        match self {
            Self::Ipv4 => "IPv4?",
            Self::Ipv6 => "IPv6?",
            Self::PrefixList => "pl-?",
            Self::Group => "sg-?",
        }
    }

    /// The error says what it should have been.
    pub fn normal_form(self, peer: &str) -> Result<Str, &'static str> {
        match self {
            Self::Ipv4 | Self::Ipv6 => match peer.parse::<IpNet>() {
                // EC2 clears the host's bits.
                Ok(network) => Ok(network.trunc().to_compact_string()),
                Err(_) if self == Self::Ipv4 => Err("a range such as 10.0.0.0/8"),
                Err(_) => Err("a range such as 2001:db8::/32"),
            },
            Self::PrefixList => Ok(peer.into()),
            // Terraform writes another account's group as ACCOUNT/ID.
            Self::Group => Ok(peer.find("/sg-").map_or(peer, |slash| &peer[slash + 1..]).into()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule<'a> {
    pub protocol: &'a str,
    /// `None` for a protocol that has none.
    pub ports: Option<&'a str>,
    /// A range, the id of a prefix list, or the id or name of a group.
    pub peer: &'a str,
}

impl fmt::Display for Rule<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.ports {
            Some(ports) => write!(formatter, "{} {ports} {}", self.protocol, self.peer),
            None => write!(formatter, "{} {}", self.protocol, self.peer),
        }
    }
}

impl<'a> Rule<'a> {
    /// Takes apart what [`Self::key`] gave.
    pub fn of_key(key: &'a str) -> Self {
        let (protocol, rest) = key.split_once(' ').unwrap_or((key, ""));
        match rest.split_once(' ') {
            Some((ports, peer)) if has_ports(protocol) => Self { protocol, ports: Some(ports), peer },
            _ => Self { protocol, ports: None, peer: rest },
        }
    }

    pub fn key(self) -> Str {
        self.to_compact_string()
    }

    pub fn peer_type(self) -> PeerType {
        if let Some(unknown) = PeerType::ALL.into_iter().find(|one| one.unknown() == self.peer) {
            return unknown;
        }
        match self.peer.parse() {
            Ok(IpNet::V4(_)) => PeerType::Ipv4,
            Ok(IpNet::V6(_)) => PeerType::Ipv6,
            Err(_) if self.peer.starts_with("pl-") => PeerType::PrefixList,
            Err(_) => PeerType::Group,
        }
    }

    /// Whether its peer is a group that it gives by name.
    pub fn names_its_peer(self) -> bool {
        !self.peer.starts_with("sg-") && self.peer_type() == PeerType::Group
    }

    /// Half of all IPv4 addresses counts too, and so does the block that every public IPv6 address is in.
    pub fn has_the_world_as_peer(self) -> bool {
        match self.peer.parse() {
            Ok(IpNet::V4(network)) => network.prefix_len() <= 1,
            Ok(IpNet::V6(network)) => network.prefix_len() <= 3,
            Err(_) => false,
        }
    }

    /// The keys that it would be declared under if some part of it were not known.
    pub fn partly_unknown_keys(self) -> Vec<Str> {
        let mut traffics = vec![Self { protocol: UNKNOWN, ports: None, ..self }];
        if self.ports.is_some() {
            traffics.push(Self { ports: Some(UNKNOWN), ..self });
        }
        let peer = self.peer_type().unknown();
        let mut keys = vec![Self { peer, ..self }.key()];
        for rule in traffics {
            keys.extend([rule.key(), Self { peer, ..rule }.key()]);
        }
        keys
    }

    /// Whether some packet could be let through by both, whatever their peers.
    pub fn may_share_traffic_with(self, other: Self) -> bool {
        if self.protocol != other.protocol {
            return self.protocol == EVERY_PROTOCOL || other.protocol == EVERY_PROTOCOL;
        }
        match (self.port_numbers(), other.port_numbers()) {
            (Some((from, to)), Some((other_from, other_to))) if !is_icmp(self.protocol) => {
                from <= other_to && other_from <= to
            }
            _ => true,
        }
    }

    /// Its `FromPort` and `ToPort`, as EC2 takes them.
    pub fn port_numbers(self) -> Option<(i32, i32)> {
        let ports = self.ports?;
        if ports == EVERY_ICMP_TYPE {
            return Some((-1, -1));
        }
        let (from, to) = match ports.split_once(['-', ':']) {
            Some(both) => both,
            None if is_icmp(self.protocol) => (ports, "-1"),
            None => (ports, ports),
        };
        Some((from.parse().ok()?, to.parse().ok()?))
    }
}

/// `None` for text that is no protocol.
pub fn protocol(written: &str) -> Option<Str> {
    let written = written.to_lowercase();
    let name = match written.parse::<i16>() {
        Ok(-1) => EVERY_PROTOCOL,
        Ok(1) => "icmp",
        Ok(6) => "tcp",
        Ok(17) => "udp",
        Ok(58) => "icmpv6",
        Ok(number @ 0..=255) => return Some(number.to_compact_string()),
        Err(_) if written == EVERY_PROTOCOL || has_ports(&written) => &written,
        _ => return None,
    };
    Some(name.into())
}

/// EC2 drops the ports of any other protocol.
pub fn has_ports(protocol: &str) -> bool {
    matches!(protocol, "tcp" | "udp") || is_icmp(protocol)
}

pub fn is_icmp(protocol: &str) -> bool {
    matches!(protocol, "icmp" | "icmpv6")
}

/// `22` or `8000-8100`. For ICMP they are a type and a code: `any`, `8` or `3:4`. A negative number means any.
pub fn ports(protocol: &str, from: i32, to: i32) -> Str {
    if is_icmp(protocol) {
        return match (from, to) {
            (..0, _) => EVERY_ICMP_TYPE.into(),
            (_, ..0) => from.to_compact_string(),
            _ => format_compact!("{from}:{to}"),
        };
    }
    let from = from.max(0);
    let to = if to < 0 { LAST_PORT } else { to };
    if from == to { from.to_compact_string() } else { format_compact!("{from}-{to}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_gives_back_its_parts_and_its_port_numbers() {
        for (written, from, to, key) in [
            ("6", 22, 22, "tcp 22 a name"),
            ("UDP", 0, 65535, "udp 0-65535 a name"),
            ("1", -1, -1, "icmp any a name"),
            ("icmp", 8, -1, "icmp 8 a name"),
            ("icmp", 0, 0, "icmp 0:0 a name"),
            ("58", 252, 86, "icmpv6 252:86 a name"),
        ] {
            let protocol = protocol(written).unwrap();
            let ports = ports(&protocol, from, to);
            let rule = Rule { protocol: &protocol, ports: Some(&ports), peer: "a name" };
            assert_eq!(rule.key(), key);
            assert_eq!(Rule::of_key(key), rule);
            assert_eq!(rule.port_numbers(), Some((from, to)));
        }
        assert_eq!(Rule::of_key("50 1 name"), Rule { protocol: "50", ports: None, peer: "1 name" });
    }

    #[test]
    fn what_is_no_protocol_is_refused() {
        assert_eq!(["tpc", "256", "-2", ""].map(protocol), [None, None, None, None]);
    }
}
