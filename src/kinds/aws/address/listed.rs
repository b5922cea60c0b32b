//! The call that reads Elastic IP addresses. It has no pages.

use futures::FutureExt;

use super::parts::ADDRESS;
use super::{ASSOCIATION, Address};
use crate::clouds::aws::{AwsApi, EC2, place_of_zone};
use crate::clouds::{Answer, Item, Listed, Operation, Page, SecondLook, Trial, as_list};
use crate::document::Node;
use crate::model::{Call, Entry, Purpose, ResourceKind, Value};
use crate::reader::Reader;

pub const DESCRIBE_ADDRESSES: Call = Call(&EC2.call(
    "DescribeAddresses",
    Purpose::ListingOnDemand,
    "Elastic IP addresses and their associations are not compared",
));

const OPERATIONS: &[Operation] = &[Operation {
    call: DESCRIBE_ADDRESSES,
    send: Some(|api, _| list_addresses(api.clients()).boxed()),
    entries: |body| as_list(&body["Addresses"]),
    read: read_address,
    place: |address| place_of_zone(&address["NetworkBorderGroup"]),
    page: Page::only,
    trial: Trial::Whole,
}];

impl Listed for Address {
    fn listing(&self) -> Call {
        DESCRIBE_ADDRESSES
    }

    fn operations(&self) -> &'static [Operation] {
        OPERATIONS
    }

    /// A declaration can give the public IP in place of the id, and no one filter takes both.
    fn second_look(&self) -> SecondLook {
        SecondLook::ListAgain
    }

    fn stores_undeclared(&self) -> bool {
        false
    }
}

async fn list_addresses(api: &AwsApi) -> Answer {
    api.single(DESCRIBE_ADDRESSES, || api.ec2.describe_addresses().send()).await
}

fn read_address(address: &Node, reader: &mut Reader) -> Vec<Item> {
    let mut entries = reader.read(&ADDRESS, address).take_entries();
    if let Some(holder) = address["InstanceId"].word().or(address["NetworkInterfaceId"].word()) {
        entries.push(Entry::new(ASSOCIATION, Value::Text(holder.into())));
    }
    vec![Item::resource(ResourceKind::Address, address, "AllocationId", entries)]
}
