//! Instances' ages, and changes to their attributes as CloudTrail logs them.

use chrono::{SecondsFormat, TimeDelta, Utc};
use serde_json::{Value, json};

use super::estate::Estate;
use super::trail::Logged;

impl Estate {
    /// It was first launched this many days ago, and last started this many.
    pub fn set_age(&mut self, id: &str, first_launched: i64, last_started: i64) {
        let now = Utc::now();
        let days_ago = |days| json!((now - TimeDelta::days(days)).to_rfc3339_opts(SecondsFormat::Secs, true));
        let instance = self.instances.get_mut(id).unwrap();
        instance["NetworkInterfaces"][0]["Attachment"]["AttachTime"] = days_ago(first_launched);
        instance["LaunchTime"] = days_ago(last_started);
    }

    /// Changes an attribute, as of this long ago.
    pub fn modify(&mut self, id: &str, attribute: &str, value: Value, ago: TimeDelta) {
        let name = attribute[..1].to_lowercase() + &attribute[1..];
        let given = if attribute == "UserData" { json!("<sensitiveDataRemoved>") } else { json!({"value": value}) };
        let call = Logged::call("ModifyInstanceAttribute", "alice", json!({"instanceId": id, name: given}));
        self.trail.push(call.on(&[id]).at(Utc::now() - ago));
        self.set_attribute(id, attribute, value);
    }
}
