//! What launches name (images, key pairs, subnets and security groups), and scheduled events.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::estate::{ACCOUNT, Estate, merged};

/// A time this many days before now, as EC2 gives an image's.
pub fn days_ago(days: i64) -> String {
    (chrono::Utc::now() - chrono::Duration::days(days)).format("%FT%T.000Z").to_string()
}

/// Adds the texts under any of these keys, at any depth.
fn gather<'a>(value: &'a Value, keys: &[&str], is_under_key: bool, found: &mut BTreeSet<&'a str>) {
    match value {
        Value::String(text) if is_under_key => found.extend(text.split(',').map(str::trim)),
        Value::Array(items) => {
            for item in items {
                gather(item, keys, is_under_key, found);
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                gather(member, keys, keys.contains(&key.as_str()), found);
            }
        }
        _ => {}
    }
}

impl Estate {
    /// What the templates, groups and fleets name under these keys, and has not been deleted.
    fn named(&self, keys: &[&str]) -> BTreeSet<&str> {
        let mut found = BTreeSet::new();
        let launchers = self.groups.values().chain(self.fleets.values()).chain(self.refreshes.values());
        for resource in self.versions.values().chain(self.launch_configurations.values()).chain(launchers) {
            gather(resource, keys, false, &mut found);
        }
        found.retain(|name| !self.deleted.contains(*name));
        found
    }

    pub fn image(&self, id: &str) -> Value {
        let plain = json!({
            "ImageId": id,
            "Name": id.replace("ami-", "base-"),
            "State": if self.deleted.contains(id) { "deregistered" } else { "available" },
            "OwnerId": ACCOUNT,
            "CreationDate": "2026-10-01T00:00:00.000Z",
        });
        merged(plain, self.images.get(id).cloned().unwrap_or(json!({})))
    }

    /// Those that are registered, disabled ones too.
    pub fn all_images(&self) -> Vec<Value> {
        let mut ids = self.named(&["ImageId"]);
        ids.extend(self.instances.values().filter_map(|instance| instance["ImageId"].as_str()));
        ids.extend(self.images.keys().chain(self.parameters.values()).map(String::as_str));
        ids.retain(|id| id.starts_with("ami-") && !self.deleted.contains(*id));
        ids.into_iter().map(|id| self.image(id)).collect()
    }

    pub fn key_pairs(&self) -> Vec<Value> {
        self.named(&["KeyName"]).into_iter().map(|name| json!({"KeyName": name, "KeyType": "ed25519"})).collect()
    }

    pub fn subnets(&self) -> Vec<Value> {
        let subnet = |id| json!({"SubnetId": id, "AvailabilityZone": "us-east-1a", "DefaultForAz": false});
        self.named(&["SubnetId", "VPCZoneIdentifier"]).into_iter().map(subnet).collect()
    }

    /// Those that were set, and those with no rules that a template names.
    pub fn all_security_groups(&self) -> Vec<Value> {
        let mut groups = Vec::from_iter(self.security_groups.values().cloned());
        for named in self.named(&["SecurityGroupIds", "SecurityGroups", "Groups"]) {
            let name = named.trim_start_matches("sg-");
            let id = format!("sg-{name}");
            if !self.security_groups.contains_key(&id) {
                groups.push(json!({"GroupId": id, "GroupName": name, "OwnerId": ACCOUNT}));
            }
        }
        groups
    }

    pub fn image_metadata(&self, instance: &Value) -> Value {
        let image = self.image(instance["ImageId"].as_str().unwrap());
        json!({"InstanceId": instance["InstanceId"], "ImageMetadata": image})
    }

    /// Only running instances have one.
    pub fn statuses(&self) -> Vec<Value> {
        let running = self.instances.iter().filter(|(_, instance)| instance["State"]["Name"] == "running");
        running.map(|(id, _)| json!({"InstanceId": id, "Events": self.events.get(id)})).collect()
    }

    pub fn schedule(&mut self, instance: &str, code: &str, description: &str) {
        let event = json!({"Code": code, "Description": description, "NotBefore": "2040-01-10T06:00:00.000Z"});
        self.events.entry(instance.into()).or_default().push(event);
    }

    /// Adds these answers to a folder for `--live`.
    pub fn record_look_ups(&self, folder: &Path) {
        let metadata = Value::from_iter(self.instances.values().map(|instance| self.image_metadata(instance)));
        for (key, items) in [
            ("Images", self.all_images().into()),
            ("InstanceImageMetadata", metadata),
            ("InstanceStatuses", self.statuses().into()),
            ("KeyPairs", self.key_pairs().into()),
            ("SecurityGroups", self.all_security_groups().into()),
            ("Subnets", self.subnets().into()),
        ] {
            std::fs::write(folder.join(format!("{key}.json")), json!({key: items}).to_string()).unwrap();
        }
    }
}
