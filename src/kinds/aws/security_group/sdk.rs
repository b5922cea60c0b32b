//! The SDK's types for security groups.

use aws_sdk_ec2::operation as ops;
use aws_sdk_ec2::types as ec2;

use crate::clouds::aws::sdk::{pages, structs};

pages! {
    ops::describe_security_groups::DescribeSecurityGroupsOutput => security_groups until next_token,
}

structs! {
    ec2::SecurityGroup => { group_id group_name description vpc_id owner_id tags ip_permissions ip_permissions_egress }
    ec2::IpPermission => { ip_protocol from_port to_port ip_ranges ipv6_ranges prefix_list_ids user_id_group_pairs }
    ec2::IpRange => { cidr_ip description }
    ec2::Ipv6Range => { cidr_ipv6 description }
    ec2::PrefixListId => { prefix_list_id description }
    ec2::UserIdGroupPair => { group_id group_name user_id description }
}
