//! The call that reads network interfaces.

use futures::FutureExt;

use super::parts::INTERFACE;
use super::*;
use crate::clouds::aws::{AwsApi, EC2, place_of_zone};
use crate::clouds::{Answer, Item, Listed, Operation, Page, Question, Trial, as_list};
use crate::document::Node;
use crate::model::{Call, Entry, Purpose, ResourceKind, Value};
use crate::reader::Reader;

pub const DESCRIBE_INTERFACES: Call = Call(
    &EC2.call(
        "DescribeNetworkInterfaces",
        Purpose::ListingOnDemand,
        "network interfaces and their attachments are not compared",
    )
    .in_batches_of(200),
);

const OPERATIONS: &[Operation] = &[Operation {
    call: DESCRIBE_INTERFACES,
    send: Some(|api, question| list_interfaces(api.clients(), question).boxed()),
    // An instance has a list of this name too, with only its own.
    entries: |body| if body.get("InstanceId").is_some() { None } else { as_list(&body["NetworkInterfaces"]) },
    read: read_interface,
    // In a shared subnet, its owner can be another account than the one that listed it.
    place: |interface| place_of_zone(&interface["AvailabilityZone"]),
    page: Page::by_token,
    trial: Trial::Whole,
}];

impl Listed for NetworkInterface {
    fn listing(&self) -> Call {
        DESCRIBE_INTERFACES
    }

    fn operations(&self) -> &'static [Operation] {
        OPERATIONS
    }

    fn stores_undeclared(&self) -> bool {
        false
    }
}

async fn list_interfaces(api: &AwsApi, question: Question<'_>) -> Answer {
    let request = api.ec2.describe_network_interfaces().max_results(1000);
    let send = |filters, token| request.clone().set_filters(filters).set_next_token(token).send();
    api.all_or_by_ids(DESCRIBE_INTERFACES, "network-interface-id", question.ids, send).await
}

fn read_interface(interface: &Node, reader: &mut Reader) -> Vec<Item> {
    let mut entries = reader.read(&INTERFACE, interface).take_entries();
    let ipv6 = interface["Ipv6Addresses"].items();
    let counts = [
        (SECONDARY_COUNT, interface["PrivateIpAddresses"].items().len().saturating_sub(1)),
        (IPV6_COUNT, ipv6.len()),
        (IPV4_PREFIX_COUNT, interface["Ipv4Prefixes"].items().len()),
        (IPV6_PREFIX_COUNT, interface["Ipv6Prefixes"].items().len()),
    ];
    for (field, count) in counts {
        if count > 0 {
            entries.push(Entry::new(field, Value::Number(count as f64)));
        }
    }
    let has_primary = ipv6.iter().any(|address| address["IsPrimaryIpv6"].flag() == Some(true));
    entries.push(Entry::new(PRIMARY_IPV6, Value::Flag(has_primary)));
    vec![Item::resource(ResourceKind::NetworkInterface, interface, "NetworkInterfaceId", entries)]
}
