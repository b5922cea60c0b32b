//! An Elastic IP address's fields. Those of its association are also spelt as the association's own type has them.

use super::DESCRIBE_ADDRESSES;
use crate::model::Action::{self, Ignore, InPlace, Replace};
use crate::model::Kind::*;
use crate::model::Seen::{self, In, Never};
use crate::model::{DERIVED, Field, Rows, SAME, Table, field, ids};

pub const TABLE: Table = Table::named("address");
pub(in crate::kinds) const ROWS: Rows = Rows::new("address", FIELDS);

ids! { TABLE:
    PUBLIC_IP = "PublicIp",
    ASSOCIATION = "Association",
    INTERFACE = "Association.NetworkInterfaceId",
    PRIVATE_IP = "Association.PrivateIpAddress",
    TAGS = "Tags[Key].Value",
}

type Remedy = (Action, &'static str);

const fn listed(path: &'static str) -> Seen {
    In(DESCRIBE_ADDRESSES, path)
}
const LISTED: Seen = listed(SAME);

const FIXED: Remedy = (Replace, "EC2 cannot change it on an allocated address");
const ASSOCIATE: Remedy = (InPlace, "AssociateAddress associates it, in place of the public address that is there now");

const FIELDS: &[Field] = &[
    field("PublicIp", Text, LISTED, FIXED)
        .xp("address", Ignore)
        .cfn_applies("Address|TransferAddress", Replace)
        .tf("address", Replace),
    field("NetworkBorderGroup", Text, LISTED, FIXED).xp(SAME, Ignore).cfn_applies(SAME, Replace).tf(SAME, Replace),
    field("PublicIpv4Pool", Text, LISTED, FIXED).xp(SAME, Ignore).cfn_applies(SAME, InPlace).tf(SAME, Replace),
    field("CustomerOwnedIpv4Pool", Text, LISTED, FIXED).optional().xp("customerOwnedIPv4Pool", Ignore).tf(SAME, Ignore),
    field("IpamPoolId", Text, Never("DescribeAddresses does not return it"), FIXED)
        .cfn_applies(SAME, Replace)
        .tf(SAME, Replace),
    // Its value is the instance, or the interface where that is on none. A tool that replaces the association keeps
    // the address.
    field("Association", Text, listed(DERIVED), ASSOCIATE)
        .optional()
        .cfn_applies("InstanceId", InPlace)
        .tf("instance|instance_id", InPlace),
    field("Association.NetworkInterfaceId", Text, listed("NetworkInterfaceId"), ASSOCIATE)
        .optional()
        .cfn_applies("NetworkInterfaceId", InPlace)
        .tf("network_interface|network_interface_id", InPlace),
    field("Association.PrivateIpAddress", Text, listed("PrivateIpAddress"), ASSOCIATE)
        .cfn_applies("PrivateIpAddress", InPlace)
        .tf("associate_with_private_ip|private_ip_address", InPlace),
    field("Tags[Key].Value", Tag, LISTED, (InPlace, "CreateTags and DeleteTags change it at any time"))
        .optional()
        .xp(SAME, InPlace)
        .cfn(SAME)
        .tf(SAME, InPlace),
];
