//! Functions of IP networks.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use super::super::Value;
use super::super::stop::{Outcome, error, unsure};
use super::{Call, Function, MANY, function};

pub const FUNCTIONS: &[Function] = &[
    function("cidrhost", 2..=2, cidrhost),
    function("cidrnetmask", 1..=1, cidrnetmask),
    function("cidrsubnet", 3..=3, cidrsubnet),
    function("cidrsubnets", 1..=MANY, cidrsubnets),
];

fn network(call: &Call) -> Outcome<IpNet> {
    let text = call.text(0)?;
    let is_like_network =
        text.contains('/') && text.chars().all(|sign| sign.is_ascii_hexdigit() || ".:/".contains(sign));
    match text.parse::<IpNet>() {
        Ok(network) if network.prefix_len() > 0 || network.addr().is_ipv4() => Ok(network.trunc()),
        _ if is_like_network => unsure("this network"),
        _ => error("a network in CIDR notation is required"),
    }
}

/// How many addresses a prefix of this length holds.
fn size(network: IpNet, prefix_length: u8) -> u128 {
    1 << (network.max_prefix_len() - prefix_length)
}

/// The address so far into the network.
fn address(network: IpNet, offset: u128) -> Outcome<IpAddr> {
    if offset >= size(network, network.prefix_len()) {
        return error("the network is too small");
    }
    match network.network() {
        IpAddr::V4(first) => Ok(Ipv4Addr::from_bits(first.to_bits() + offset as u32).into()),
        IpAddr::V6(first) => match Ipv6Addr::from_bits(first.to_bits() + offset) {
            address if address.to_ipv4_mapped().is_some() => unsure("an IPv4 address within IPv6"),
            address => Ok(address.into()),
        },
    }
}

/// The network's prefix length, extended by so many bits.
fn extended(network: IpNet, bits: i64) -> Outcome<u8> {
    if !(0..=32).contains(&bits) {
        return unsure("a prefix that is extended by this many bits");
    }
    let length = network.prefix_len() + bits as u8;
    if length > network.max_prefix_len() { error("the network is too small") } else { Ok(length) }
}

fn cidrhost(call: &Call) -> Outcome {
    let network = network(call)?;
    let host = call.whole(1)?;
    let from_start = if host < 0 { size(network, network.prefix_len()) } else { 0 };
    Ok(address(network, from_start.checked_add_signed(host.into()).unwrap_or(u128::MAX))?.to_string().into())
}

fn cidrnetmask(call: &Call) -> Outcome {
    match network(call)? {
        IpNet::V4(network) => Ok(network.netmask().to_string().into()),
        IpNet::V6(_) => error("cidrnetmask() needs an IPv4 network"),
    }
}

fn cidrsubnet(call: &Call) -> Outcome {
    let network = network(call)?;
    let length = extended(network, call.whole(1)?)?;
    let Ok(number) = u128::try_from(call.whole(2)?) else { return unsure("a negative subnet") };
    Ok(format!("{}/{length}", address(network, number.saturating_mul(size(network, length)))?).into())
}

fn cidrsubnets(call: &Call) -> Outcome {
    let network = network(call)?;
    let mut subnets = Vec::new();
    let mut used: u128 = 0;
    for index in call.indexes().skip(1) {
        let bits = call.whole(index)?;
        if bits < 1 {
            return error("cidrsubnets() must extend the prefix");
        }
        let length = extended(network, bits)?;
        let offset = used.next_multiple_of(size(network, length));
        subnets.push(Value::from(format!("{}/{length}", address(network, offset)?)));
        used = offset + size(network, length);
    }
    Ok(Value::list(subnets))
}
