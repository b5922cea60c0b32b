//! What a plan would change, in the names that fleetdrift gives to resources and fields.
//!
//! It shares no code or table with the product.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::repository::Repository;
use super::{Difference, MISSING};

const KINDS: [&str; 8] = [
    "aws_autoscaling_group",
    "aws_default_security_group",
    "aws_ebs_volume",
    "aws_eip",
    "aws_instance",
    "aws_launch_template",
    "aws_network_interface",
    "aws_security_group",
];
const NOT_OURS: [&str; 5] =
    ["aws_ec2_managed_prefix_list", "aws_iam_instance_profile", "aws_lb_target_group", "aws_subnet", "aws_vpc"];

/// The arguments whose field is not their name in camel case.
const FIELDS: [(&str, &str); 8] = [
    ("instance", "Association"),
    ("network_interface", "Association"),
    ("protect_from_scale_in", "NewInstancesProtectedFromScaleIn"),
    ("security_groups", "Groups"),
    ("target_group_arns", "TargetGroupARNs"),
    ("type", "VolumeType"),
    ("user_data_base64", "UserData"),
    ("vpc_security_group_ids", "SecurityGroupIds"),
];

pub fn is_kind(resource_type: &str) -> bool {
    KINDS.contains(&resource_type)
}

/// For one of a plan's `resource_changes`, which `name` names.
pub fn differences(planned: &Value, name: String, repository: &Repository) -> Vec<Difference> {
    let resource_type = planned["type"].as_str().unwrap();
    let change = &planned["change"];
    let action = &change["actions"][0];
    if action == "no-op" || action == "read" || NOT_OURS.contains(&resource_type) {
        return Vec::new();
    }
    let (id, fields) = if !is_kind(resource_type) {
        added_to_another(resource_type, &change["before"], &change["after"])
    } else if change["before"].is_null() {
        return vec![Difference { resource: name, field: MISSING.into() }];
    } else {
        (&change["before"]["id"], changed_fields(change))
    };
    // With no id, it follows from the loss of a resource that the plan makes anew.
    let Some(id) = id.as_str() else { return Vec::new() };
    fields.into_iter().map(|field| Difference { resource: repository.name_of_id(id), field }).collect()
}

/// The id of the resource that a rule or an attachment belongs to, and the fields that it changes there.
fn added_to_another<'a>(resource_type: &str, before: &Value, after: &'a Value) -> (&'a Value, Vec<String>) {
    let attachment = |id: &str, field: String| match after["instance_id"] {
        Value::Null => (&Value::Null, Vec::new()),
        _ => (&after[id], vec![field]),
    };
    // A rule's own tags are no field of its group.
    let rule = |direction| {
        let group = &after["security_group_id"];
        (group, changed_rules(&rules(direction, before, group), &rules(direction, after, group)))
    };
    match resource_type {
        "aws_ec2_instance_state" => attachment("instance_id", "State".into()),
        "aws_eip_association" => attachment("allocation_id", "Association".into()),
        "aws_network_interface_attachment" => attachment("network_interface_id", "Attachment".into()),
        "aws_volume_attachment" => attachment("volume_id", format!("Attachments[{}]", text(&after["instance_id"]))),
        "aws_security_group_rule" => rule(text(&after["type"])),
        "aws_vpc_security_group_egress_rule" => rule("egress"),
        "aws_vpc_security_group_ingress_rule" => rule("ingress"),
        _ => panic!("the test does not know {resource_type}"),
    }
}

fn changed_fields(change: &Value) -> Vec<String> {
    let mut fields = Vec::new();
    for argument in changed_keys(&change["before"], &change["after"]) {
        if change["after_unknown"][argument] == true {
            continue;
        }
        let before = &change["before"][argument];
        let after = &change["after"][argument];
        match argument {
            // `tags_all` has them too.
            "tags" => {}
            "tags_all" => fields.extend(changed_tags(before, after)),
            "tag" => fields.extend(changed_tags(&by_key(before), &by_key(after))),
            "ingress" | "egress" => {
                let all_rules = |blocks: &Value| {
                    let blocks = blocks.as_array().unwrap().iter();
                    blocks.flat_map(|block| rules(argument, block, &change["before"]["id"])).collect()
                };
                fields.extend(changed_rules(&all_rules(before), &all_rules(after)));
            }
            "metadata_options" => {
                let options = changed_keys(&before[0], &after[0]).into_iter();
                fields.extend(options.map(|option| format!("MetadataOptions.{}", camel_case(option))));
            }
            "root_block_device" => fields.extend(changed_in_device(&before[0], &after[0])),
            _ => match FIELDS.iter().find(|(irregular, _)| *irregular == argument) {
                Some((_, field)) => fields.push((*field).into()),
                None => fields.push(camel_case(argument)),
            },
        }
    }
    fields
}

/// The keys of two objects whose values differ.
fn changed_keys<'a>(before: &'a Value, after: &'a Value) -> BTreeSet<&'a str> {
    let keys = [before, after].into_iter().filter_map(Value::as_object).flat_map(|object| object.keys());
    let differs = |key: &&str| before[key] != after[key] && !(is_none(&before[key]) && is_none(&after[key]));
    keys.map(String::as_str).filter(differs).collect()
}

/// The provider has several ways to write it, and a block can hold nothing else.
fn is_none(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(is_none),
        Value::Object(members) => members.values().all(is_none),
        _ => value.is_null() || value == "",
    }
}

fn changed_in_device(before: &Value, after: &Value) -> Vec<String> {
    let mut fields = changed_tags(&before["tags"], &after["tags"]);
    for argument in changed_keys(before, after) {
        if argument != "tags" && argument != "tags_all" {
            fields.push(format!("Ebs.{}", camel_case(argument)));
        }
    }
    fields.iter().map(|field| format!("BlockDeviceMappings[{}].{field}", text(&before["device_name"]))).collect()
}

fn changed_tags(before: &Value, after: &Value) -> Vec<String> {
    changed_keys(before, after).into_iter().map(|key| format!("Tags[{key}]")).collect()
}

/// A group's `tag` blocks.
fn by_key(blocks: &Value) -> Value {
    blocks.as_array().unwrap().iter().map(|block| (text(&block["key"]), block.clone())).collect()
}

/// Descriptions, by the rule's field.
type Rules = BTreeMap<String, String>;

/// One for each peer of an inline block or a standalone rule.
fn rules(direction: &str, rule: &Value, own_group: &Value) -> Rules {
    let protocol = text(rule.get("protocol").unwrap_or(&rule["ip_protocol"]));
    let protocol = if protocol == "6" { "tcp" } else { protocol };
    let traffic = match (protocol, &rule["from_port"], &rule["to_port"]) {
        ("-1" | "all", _, _) => "all".into(),
        (_, from, to) if from == to || to == -1 => format!("{protocol} {from}"),
        (_, from, to) => format!("{protocol} {from}-{to}"),
    };
    let mut peers = vec![&rule["cidr_ipv4"], &rule["cidr_ipv6"], &rule["referenced_security_group_id"]];
    for list in ["cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "security_groups"] {
        peers.extend(rule[list].as_array().into_iter().flatten());
    }
    if rule["self"] == true {
        peers.push(own_group);
    }
    let field = |peer: &str| format!("{}[{traffic} {peer}]", camel_case(direction));
    peers.into_iter().filter_map(Value::as_str).map(|peer| (field(peer), text(&rule["description"]).into())).collect()
}

fn changed_rules(before: &Rules, after: &Rules) -> Vec<String> {
    let mut fields = Vec::from_iter(before.keys().filter(|field| !after.contains_key(*field)).cloned());
    for (field, description) in after {
        match before.get(field) {
            None => fields.push(field.clone()),
            Some(live) if live != description => fields.push(format!("{field}.Description")),
            Some(_) => {}
        }
    }
    fields
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn camel_case(snake_case: &str) -> String {
    snake_case.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}
