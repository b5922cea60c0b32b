//! The SDK's types for addresses.

use aws_sdk_ec2::operation as ops;
use aws_sdk_ec2::types as ec2;

use crate::clouds::aws::sdk::structs;

structs! {
    ops::describe_addresses::DescribeAddressesOutput => { addresses }
    ec2::Address => {
        allocation_id public_ip network_border_group public_ipv4_pool customer_owned_ipv4_pool instance_id
        network_interface_id private_ip_address tags
    }
}
