//! API-shaped JSON into the XML of AWS's two query protocols.

use std::fmt::Write;

use serde_json::Value;

/// EC2's element for a member, where it is not the member's name with a small first letter.
fn ec2_element(parent: &str, member: &str, is_list: bool) -> String {
    let irregular = match (parent, member) {
        ("", "Regions") => "regionInfo",
        ("Reservations", "Instances") => "instancesSet",
        ("Fleets", "Instances") => "fleetInstanceSet",
        ("Instances", "BlockDeviceMappings") => "blockDeviceMapping",
        ("Instances", "SecurityGroups") => "groupSet",
        ("Instances", "State") => "instanceState",
        ("Instances", "PublicIpAddress") => "ipAddress",
        ("Volumes" | "Attachments", "State") => "status",
        (_, "Ipv6Addresses") => "ipv6AddressesSet",
        (_, "PrivateIpAddresses") => "privateIpAddressesSet",
        (_, "Ipv4Prefixes") => "ipv4PrefixSet",
        (_, "Ipv6Prefixes") => "ipv6PrefixSet",
        (_, "LicenseSpecifications") => "licenseSet",
        _ => "",
    };
    let regular = member[..1].to_lowercase() + &member[1..];
    match irregular {
        "" if is_list
            && !["LaunchTemplates", "LaunchTemplateConfigs", "Overrides", "ProductCodes"].contains(&member) =>
        {
            format!("{}Set", regular.trim_end_matches('s'))
        }
        "" => regular,
        irregular => irregular.to_owned(),
    }
}

fn write(xml: &mut String, ec2: bool, member: &str, value: &Value) {
    let mut element = |name: &str, member: &str, value: &Value| {
        write!(xml, "<{name}>").unwrap();
        write(xml, ec2, member, value);
        write!(xml, "</{name}>").unwrap();
    };
    match value {
        Value::Object(members) => {
            for (name, value) in members.iter().filter(|(_, value)| !value.is_null()) {
                element(&if ec2 { ec2_element(member, name, value.is_array()) } else { name.clone() }, name, value);
            }
        }
        Value::Array(items) => {
            for item in items {
                let name = if member == "Groups" && item.is_string() { "groupId" } else { "item" };
                element(if ec2 { name } else { "member" }, member, item);
            }
        }
        Value::String(text) => xml.push_str(&text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")),
        other => xml.push_str(&other.to_string()),
    }
}

pub fn answer(ec2: bool, action: &str, body: &Value) -> String {
    let mut inner = String::new();
    write(&mut inner, ec2, "", body);
    let inner = if ec2 { inner } else { format!("<{action}Result>{inner}</{action}Result>") };
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<{action}Response>{inner}</{action}Response>\n")
}

pub fn error(ec2: bool, code: &str, message: &str) -> String {
    let error = format!("<Error><Code>{code}</Code><Message>{message}</Message></Error>");
    if ec2 {
        format!("<Response><Errors>{error}</Errors></Response>")
    } else {
        format!("<ErrorResponse>{error}</ErrorResponse>")
    }
}
