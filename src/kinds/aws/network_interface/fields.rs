//! A network interface's fields. Those of its attachment are also spelt as the attachment's own type has them.

use super::DESCRIBE_INTERFACES;
use crate::model::Action::{self, Ignore, InPlace, MayReplace, Replace, Restart};
use crate::model::Kind::{self, *};
use crate::model::Seen::{self, In};
use crate::model::{DERIVED, FREE_TEXT, Field, Rows, SAME, Table, fact, field, ids};

pub const TABLE: Table = Table::named("network_interface");
pub(in crate::kinds) const ROWS: Rows = Rows::new("network_interface", FIELDS);

ids! { TABLE:
    PRIVATE_IP = "PrivateIpAddress",
    GROUPS = "Groups",
    ATTACHED_GROUP = "Groups[GroupId]",
    SOURCE_DEST_CHECK = "SourceDestCheck",
    PRIVATE_IPS = "PrivateIpAddresses[].PrivateIpAddress",
    SECONDARY_COUNT = "SecondaryPrivateIpAddressCount",
    IPV6_COUNT = "Ipv6AddressCount",
    IPV4_PREFIX_COUNT = "Ipv4PrefixCount",
    IPV6_PREFIX_COUNT = "Ipv6PrefixCount",
    PRIMARY_IPV6 = "EnablePrimaryIpv6",
    ATTACHMENT = "Attachment",
    TAGS = "Tags[Key].Value",
    VPC = "VpcId",
}

type Remedy = (Action, &'static str);

const fn listed(path: &'static str) -> Seen {
    In(DESCRIBE_INTERFACES, path)
}
const LISTED: Seen = listed(SAME);

const MODIFY: Remedy = (InPlace, "ModifyNetworkInterfaceAttribute changes it while attached");
const FIXED: Remedy = (Replace, "EC2 cannot change it on an existing interface");
const ADDRESSES: Remedy = (InPlace, "addresses can be assigned and unassigned while it is attached");
const REATTACH: Remedy = (InPlace, "detach it, which cuts its connections, and attach it again");

const fn fixed(name: &'static str, kind: Kind) -> Field {
    field(name, kind, LISTED, FIXED).cfn_applies(SAME, Replace)
}

const fn count(name: &'static str) -> Field {
    field(name, Number, listed(DERIVED), ADDRESSES).rotates().cfn(SAME)
}

const fn timeout(name: &'static str, path: &'static str) -> Field {
    field(name, Number, listed(path), MODIFY).cfn(SAME)
}

const FIELDS: &[Field] = &[
    fixed("SubnetId", Text).tf(SAME, Replace),
    fixed("PrivateIpAddress", Text).tf("private_ip", Ignore),
    fixed("InterfaceType", Word).tf(SAME, Replace),
    field("Description", Text, LISTED, MODIFY).is(FREE_TEXT).enforced().cfn(SAME).tf(SAME, InPlace),
    field("Groups", Set, listed("Groups[].GroupId"), MODIFY).cfn("GroupSet").tf("security_groups", InPlace),
    // One group, which a resource of its own attaches.
    field("Groups[GroupId]", Text, listed(DERIVED), MODIFY).optional(),
    field("SourceDestCheck", Flag, LISTED, MODIFY).cfn(SAME).tf(SAME, InPlace),
    field("PrivateIpAddresses[].PrivateIpAddress", Set, LISTED, ADDRESSES)
        .rotates()
        .cfn_applies(SAME, MayReplace)
        .tf("private_ips|private_ip_list", InPlace),
    count("SecondaryPrivateIpAddressCount").tf("private_ips_count", InPlace),
    field("Ipv6Addresses[].Ipv6Address", Set, LISTED, ADDRESSES)
        .rotates()
        .cfn(SAME)
        .tf("ipv6_addresses|ipv6_address_list", InPlace),
    count("Ipv6AddressCount").tf(SAME, InPlace),
    field("Ipv4Prefixes[].Ipv4Prefix", Set, LISTED, ADDRESSES).rotates().cfn(SAME).tf("ipv4_prefixes", InPlace),
    count("Ipv4PrefixCount").tf(SAME, InPlace),
    field("Ipv6Prefixes[].Ipv6Prefix", Set, LISTED, ADDRESSES).rotates().cfn(SAME).tf("ipv6_prefixes", InPlace),
    count("Ipv6PrefixCount").tf(SAME, InPlace),
    field("EnablePrimaryIpv6", Flag, listed(DERIVED), MODIFY).cfn_applies(SAME, MayReplace).tf(SAME, InPlace),
    timeout(
        "ConnectionTrackingSpecification.TcpEstablishedTimeout",
        "ConnectionTrackingConfiguration.TcpEstablishedTimeout",
    ),
    timeout("ConnectionTrackingSpecification.UdpStreamTimeout", "ConnectionTrackingConfiguration.UdpStreamTimeout"),
    timeout("ConnectionTrackingSpecification.UdpTimeout", "ConnectionTrackingConfiguration.UdpTimeout"),
    field(
        "PublicIpDnsHostnameTypeSpecification",
        Word,
        listed("PublicIpDnsNameOptions.DnsHostnameType"),
        (InPlace, "ModifyPublicIpDnsNameOptions changes it while attached"),
    )
    .cfn(SAME),
    // Its value is the instance. A tool that replaces the attachment keeps the interface.
    field(
        "Attachment",
        Text,
        listed("Attachment.InstanceId"),
        (InPlace, "AttachNetworkInterface attaches it to a running instance"),
    )
    .optional()
    .cfn_applies("InstanceId", InPlace)
    .tf("attachment.instance|instance_id", InPlace),
    field("Attachment.DeviceIndex", Number, LISTED, REATTACH)
        .literal()
        .cfn_applies("DeviceIndex", InPlace)
        .tf("attachment.device_index|device_index", InPlace),
    field("Attachment.NetworkCardIndex", Number, LISTED, REATTACH)
        .tf("attachment.network_card_index|network_card_index", InPlace),
    field("Attachment.DeleteOnTermination", Flag, LISTED, MODIFY).cfn("DeleteOnTermination"),
    field(
        "Attachment.EnaQueueCount",
        Number,
        LISTED,
        (Restart, "ModifyNetworkInterfaceAttribute changes it only on a stopped instance"),
    )
    .cfn("EnaQueueCount"),
    field("Attachment.EnaSrdSpecification.EnaSrdEnabled", Flag, LISTED, MODIFY)
        .optional()
        .cfn("EnaSrdSpecification.EnaSrdEnabled")
        .tf("ena_srd_specification.ena_srd_enabled", InPlace),
    field("Attachment.EnaSrdSpecification.EnaSrdUdpSpecification.EnaSrdUdpEnabled", Flag, LISTED, MODIFY)
        .optional()
        .cfn("EnaSrdSpecification.EnaSrdUdpSpecification.EnaSrdUdpEnabled")
        .tf("ena_srd_specification.ena_srd_udp_specification.ena_srd_udp_enabled", InPlace),
    field(
        "Tags[Key].Value",
        Tag,
        listed("TagSet[Key].Value"),
        (InPlace, "CreateTags and DeleteTags change it at any time"),
    )
    .optional()
    .cfn(SAME)
    .tf(SAME, InPlace),
    fact("VpcId", Text, LISTED),
];
