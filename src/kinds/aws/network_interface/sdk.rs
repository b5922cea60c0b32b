//! The SDK's types for network interfaces.

use aws_sdk_ec2::operation as ops;
use aws_sdk_ec2::types as ec2;

use crate::clouds::aws::sdk::{enums, pages, structs};

enums!(ec2::NetworkInterfaceType);

pages! {
    ops::describe_network_interfaces::DescribeNetworkInterfacesOutput => network_interfaces until next_token,
}

structs! {
    ec2::NetworkInterface => {
        network_interface_id subnet_id vpc_id private_ip_address interface_type description groups source_dest_check
        private_ip_addresses ipv6_addresses ipv4_prefixes ipv6_prefixes connection_tracking_configuration
        public_ip_dns_name_options attachment tag_set
    }
    ec2::NetworkInterfaceAttachment => {
        instance_id device_index network_card_index delete_on_termination ena_queue_count ena_srd_specification
    }
    ec2::NetworkInterfacePrivateIpAddress => { private_ip_address primary }
    ec2::NetworkInterfaceIpv6Address => { ipv6_address is_primary_ipv6 }
    ec2::Ipv4PrefixSpecification => { ipv4_prefix }
    ec2::Ipv6PrefixSpecification => { ipv6_prefix }
    ec2::ConnectionTrackingConfiguration => { tcp_established_timeout udp_stream_timeout udp_timeout }
    ec2::PublicIpDnsNameOptions => { dns_hostname_type }
    ec2::AttachmentEnaSrdSpecification => { ena_srd_enabled ena_srd_udp_specification }
    ec2::AttachmentEnaSrdUdpSpecification => { ena_srd_udp_enabled }
}
