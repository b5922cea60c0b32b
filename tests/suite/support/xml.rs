//! API-shaped JSON into the XML of AWS's two query protocols.

use serde_json::Value;

/// EC2 has a variant of the query protocol to itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    Ec2,
    Query,
}

/// EC2's element for a member is mostly the member's name with a small first letter, and ends in `Set` for a list.
fn ec2_element(parent: &str, member: &str, value: &Value) -> String {
    let irregular = match (parent, member) {
        ("", "Regions") => "regionInfo",
        ("", "Images") => "imagesSet",
        ("", "InstanceStatuses") => "instanceStatusSet",
        ("", "KeyPairs") => "keySet",
        ("Images" | "ImageMetadata", "State") => "imageState",
        ("Images" | "ImageMetadata", "OwnerId") => "imageOwnerId",
        ("InstanceStatuses", "Events") => "eventsSet",
        ("", "SecurityGroups") => "securityGroupInfo",
        ("SecurityGroups", "Description") => "groupDescription",
        (_, "IpPermissions") => "ipPermissions",
        (_, "IpPermissionsEgress") => "ipPermissionsEgress",
        (_, "IpRanges") => "ipRanges",
        (_, "Ipv6Ranges") => "ipv6Ranges",
        (_, "PrefixListIds") => "prefixListIds",
        (_, "UserIdGroupPairs") => "groups",
        ("", "Addresses") => "addressesSet",
        (_, "TagSet") => "tagSet",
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
    let is_list_without_set =
        ["LaunchTemplates", "LaunchTemplateConfigs", "Overrides", "ProductCodes"].contains(&member);
    if !irregular.is_empty() {
        irregular.to_owned()
    } else if value.is_array() && !is_list_without_set {
        format!("{}Set", regular.trim_end_matches('s'))
    } else {
        regular
    }
}

impl Protocol {
    pub fn answer(self, action: &str, body: &Value) -> String {
        let mut inner = String::new();
        self.write_value(&mut inner, "", body);
        if self == Self::Query {
            inner = format!("<{action}Result>{inner}</{action}Result>");
        }
        format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<{action}Response>{inner}</{action}Response>\n")
    }

    pub fn error(self, code: &str, message: &str) -> String {
        let error = format!("<Error><Code>{code}</Code><Message>{message}</Message></Error>");
        match self {
            Self::Ec2 => format!("<Response><Errors>{error}</Errors></Response>"),
            Self::Query => format!("<ErrorResponse>{error}</ErrorResponse>"),
        }
    }

    /// `member` is the JSON key that holds the value.
    fn write_value(self, xml: &mut String, member: &str, value: &Value) {
        match value {
            Value::Object(members) => {
                for (name, value) in members.iter().filter(|(_, value)| !value.is_null()) {
                    let element = match self {
                        Self::Ec2 => ec2_element(member, name, value),
                        Self::Query => name.clone(),
                    };
                    self.write_element(xml, &element, name, value);
                }
            }
            Value::Array(items) => {
                for item in items {
                    let element = match self {
                        Self::Ec2 if member == "Groups" && item.is_string() => "groupId",
                        Self::Ec2 => "item",
                        Self::Query => "member",
                    };
                    self.write_element(xml, element, member, item);
                }
            }
            Value::String(text) => xml.push_str(&text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")),
            other => xml.push_str(&other.to_string()),
        }
    }

    fn write_element(self, xml: &mut String, element: &str, member: &str, value: &Value) {
        xml.extend(["<", element, ">"]);
        self.write_value(xml, member, value);
        xml.extend(["</", element, ">"]);
    }
}
