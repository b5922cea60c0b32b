//! Security groups as the AWS CLI prints them, from rules that are written on one line.

use serde_json::{Value, json};

use super::estate::{ACCOUNT, Estate, merged};

/// Each rule is a protocol, its ports unless it has none, a peer and perhaps a description: `tcp 22 10.0.0.0/8 ssh`,
/// `icmp 8:-1 sg-a` or `all 999988887777/sg-b`. As in EC2, peers that share their traffic are under one permission.
pub fn permissions(rules: &[impl AsRef<str>]) -> Value {
    let mut all: Vec<Value> = Vec::new();
    for rule in rules {
        let mut words = rule.as_ref().split(' ');
        let protocol = words.next().unwrap();
        let mut traffic = json!({"IpProtocol": if protocol == "all" { "-1" } else { protocol }});
        if ["tcp", "udp", "icmp", "icmpv6"].contains(&protocol) {
            let ports: Vec<i32> = words.next().unwrap().split(':').map(|port| port.parse().unwrap()).collect();
            traffic["FromPort"] = json!(ports.first());
            traffic["ToPort"] = json!(ports.last());
        }
        let (list, mut item) = peer(words.next().unwrap());
        let description = Vec::from_iter(words).join(" ");
        if !description.is_empty() {
            item["Description"] = json!(description);
        }
        let is_same = |other: &Value| ["IpProtocol", "FromPort", "ToPort"].iter().all(|key| other[key] == traffic[key]);
        let position = all.iter().position(is_same).unwrap_or(all.len());
        if position == all.len() {
            let lists = json!({"IpRanges": [], "Ipv6Ranges": [], "PrefixListIds": [], "UserIdGroupPairs": []});
            all.push(merged(traffic, lists));
        }
        all[position][list].as_array_mut().unwrap().push(item);
    }
    all.into()
}

/// The list that it belongs in, and its item there.
fn peer(text: &str) -> (&'static str, Value) {
    if text.contains("sg-") {
        let (account, id) = text.split_once('/').unwrap_or((ACCOUNT, text));
        ("UserIdGroupPairs", json!({"GroupId": id, "UserId": account}))
    } else if text.starts_with("pl-") {
        ("PrefixListIds", json!({"PrefixListId": text}))
    } else if text.contains(':') {
        ("Ipv6Ranges", json!({"CidrIpv6": text}))
    } else {
        ("IpRanges", json!({"CidrIp": text}))
    }
}

impl Estate {
    /// Adds or replaces a group that has these rules in, and none out. Its name is its id without `sg-`.
    pub fn set_security_group(&mut self, id: &str, ingress: &[impl AsRef<str>]) {
        let group = json!({
            "GroupId": id,
            "GroupName": id.trim_start_matches("sg-"),
            "Description": "Managed by Terraform",
            "OwnerId": ACCOUNT,
            "VpcId": "vpc-0000000a",
            "IpPermissions": permissions(ingress),
            "IpPermissionsEgress": [],
        });
        self.security_groups.insert(id.into(), group);
    }
}
