//! Which attributes say what is wanted. State is what was last seen, so it also holds outputs and derived values.

use crate::document::{Data, Node};
use crate::model::ResourceKind;

/// Outputs, what controllers move, and the provider's own settings.
pub fn passed_over(kind: ResourceKind) -> &'static [&'static str] {
    match kind {
        ResourceKind::Instance => &[
            "id",
            "arn",
            "region",
            "timeouts",
            "tags_all",
            "instance_state",
            "instance_lifecycle",
            "outpost_arn",
            "password_data",
            "get_password_data",
            "force_destroy",
            "primary_network_interface_id",
            "network_interface_id",
            "private_dns",
            "public_dns",
            "public_ip",
            "spot_instance_request_id",
            "user_data_replace_on_change",
            "root_block_device.volume_id",
            "ebs_block_device.volume_id",
            "root_block_device.device_name",
            "primary_network_interface.delete_on_termination",
        ],
        ResourceKind::Template | ResourceKind::Version => {
            &["id", "arn", "region", "latest_version", "name_prefix", "update_default_version"]
        }
        ResourceKind::Fleet => &[
            "id",
            "arn",
            "region",
            "timeouts",
            "fleet_instance_set",
            "fleet_state",
            "fulfilled_capacity",
            "fulfilled_on_demand_capacity",
            "terminate_instances",
        ],
        ResourceKind::Group | ResourceKind::InstanceGroup => &[
            "id",
            "arn",
            "region",
            "timeouts",
            "name_prefix",
            "desired_capacity",
            "predicted_capacity",
            "warm_pool_size",
            "force_delete",
            "force_delete_warm_pool",
            "ignore_failed_scaling_activities",
            "instance_refresh",
            "metrics_granularity",
            "min_elb_capacity",
            "wait_for_capacity_timeout",
            "wait_for_elb_capacity",
            "traffic_source.type",
        ],
    }
}

/// With the provider's default tags.
fn take_all_tags(block: &mut Node) {
    let mut all = block.take("tags_all");
    if let Data::Unknown(unknown) = &mut all.data {
        let own = &block["tags"];
        unknown.is_secret |= own.is_secret() || own.entries().iter().any(|(_, value)| value.is_secret());
    } else if all.entries().is_empty() {
        return;
    }
    block.set("tags", all);
}

fn is_empty_list(node: &Node) -> bool {
    matches!(&node.data, Data::List(items) if items.is_empty())
}

pub fn normalise(attributes: &mut Node, kind: ResourceKind) {
    take_all_tags(attributes);
    if kind == ResourceKind::Group && is_empty_list(&attributes["termination_policies"]) {
        attributes.set("termination_policies", Node::list(0, vec![Node::string(0, "Default")]));
    }
    if kind != ResourceKind::Instance {
        return;
    }
    // The count follows from the list.
    if !attributes["ipv6_addresses"].items().is_empty() {
        attributes.take("ipv6_address_count");
    }
    if !attributes["vpc_security_group_ids"].items().is_empty() {
        attributes.take("security_groups");
    }
    // Of the two ways to give user data, the one that is not used is written as empty.
    if attributes["user_data_base64"].word().is_some() {
        attributes.take("user_data");
    } else if !attributes["user_data"].is_null() {
        attributes.take("user_data_base64");
    }
    // A stopped instance had no public address to be seen with.
    if attributes["instance_state"].text().is_some_and(|state| state != "running") {
        attributes.take("associate_public_ip_address");
    }
    for key in ["root_block_device", "ebs_block_device"] {
        let mut devices = attributes.take(key);
        if let Data::List(devices) = &mut devices.data {
            devices.iter_mut().for_each(take_all_tags);
            // The IOPS of these types follow from the size.
            let derived = devices.iter_mut().filter(|device| {
                device["volume_type"].text().is_some_and(|kind| ["gp2", "standard", "st1", "sc1"].contains(&kind))
            });
            derived.for_each(|device| drop(device.take("iops")));
        }
        attributes.set(key, devices);
    }
}
