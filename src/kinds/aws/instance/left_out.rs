//! What Terraform's provider does about each argument of an `aws_instance` that the code leaves out.

use crate::document::Node;
use crate::formats::terraform::{LeftOut, Unwritten};

pub fn left_out(unwritten: &Unwritten) -> LeftOut {
    let is_written = |argument| unwritten.is_written(argument);
    match unwritten.path {
        // Each takes a call for each instance.
        "disable_api_stop" | "disable_api_termination" | "instance_initiated_shutdown_behavior" => LeftOut::NotCompared,
        "credit_specification" | "user_data_base64" => LeftOut::NotCompared,
        "user_data" => user_data(unwritten),
        "source_dest_check" if !is_written("network_interface") && !is_written("primary_network_interface") => {
            LeftOut::Default("true")
        }
        "vpc_security_group_ids" if is_written("security_groups") => {
            let names = unwritten.code["security_groups"].items();
            let are_known = !names.is_empty() && names.iter().all(|name| name.word().is_some());
            if are_known { LeftOut::NotCompared } else { LeftOut::Stands }
        }
        "ipv6_addresses" if unwritten.code["ipv6_address_count"].word().is_some() => LeftOut::NotCompared,
        "metadata_options.http_endpoint" => LeftOut::Default("enabled"),
        "metadata_options.http_protocol_ipv6" => LeftOut::Default("disabled"),
        "root_block_device.delete_on_termination" | "ebs_block_device.delete_on_termination" => {
            LeftOut::Default("true")
        }
        "launch_template.version" => LeftOut::Default("$Default"),
        "root_block_device.tags" | "ebs_block_device.tags" => LeftOut::Cleared,
        "hibernation" | "launch_template" | "volume_tags" => LeftOut::Stands,
        _ => LeftOut::Accepted,
    }
}

/// From version 6, which gave every resource a `region`, the provider takes away user data that the code lacks.
fn user_data(unwritten: &Unwritten) -> LeftOut {
    let comes_from_elsewhere = unwritten.is_written("user_data_base64") || unwritten.is_written("launch_template");
    if comes_from_elsewhere || unwritten.state.get("region").is_none() {
        return LeftOut::NotCompared;
    }
    LeftOut::Default("")
}

/// The provider passes over a credit option for a type that has none.
pub fn drop_unused_credits(attributes: &mut Node) {
    if attributes["instance_type"].word().is_some_and(|name| !name.starts_with('t') || name.starts_with("trn")) {
        attributes.take("credit_specification");
    }
}
