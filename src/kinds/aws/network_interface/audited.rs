//! The calls that change a network interface.

use super::NetworkInterface;
use crate::clouds::audit::Evidence::{GivesFieldAfter, Holds, Name};
use crate::clouds::audit::Leaves::{Set, Unset};
use crate::clouds::audit::{Audited, Writer, removes, sets};
use crate::kinds::aws::tagging::{CREATE_TAGS, DELETE_TAGS};

const MODIFY: &str = "ModifyNetworkInterfaceAttribute";
const IPV4: &[&str] = &["PrivateIpAddresses", "SecondaryPrivateIpAddressCount", "Ipv4Prefixes", "Ipv4PrefixCount"];
const IPV6: &[&str] = &["Ipv6Addresses", "Ipv6AddressCount", "Ipv6Prefixes", "Ipv6PrefixCount"];
const NAMED_AS_ATTRIBUTES: &[&str] = &[
    "Description",
    "SourceDestCheck",
    "EnablePrimaryIpv6",
    "ConnectionTrackingSpecification",
    "Attachment.DeleteOnTermination",
    "Attachment.EnaQueueCount",
];

const WRITERS: &[Writer] = &[
    removes("DeleteNetworkInterface"),
    CREATE_TAGS,
    DELETE_TAGS,
    sets(MODIFY, NAMED_AS_ATTRIBUTES, GivesFieldAfter("")),
    sets(MODIFY, &["Groups"], Holds { parameter: "groupSet.groupId", block: "Groups" }),
    sets(MODIFY, &["Attachment.EnaSrdSpecification"], GivesFieldAfter("Attachment.")),
    sets("AttachNetworkInterface", &["Attachment"], Name).leaving(Set),
    sets("DetachNetworkInterface", &["Attachment"], Name).leaving(Unset),
    sets("AssignPrivateIpAddresses", IPV4, Name).possibly(),
    sets("UnassignPrivateIpAddresses", IPV4, Name).possibly(),
    sets("AssignIpv6Addresses", IPV6, Name).possibly(),
    sets("UnassignIpv6Addresses", IPV6, Name).possibly(),
];

impl Audited for NetworkInterface {
    fn writers(&self) -> &'static [Writer] {
        WRITERS
    }
}
