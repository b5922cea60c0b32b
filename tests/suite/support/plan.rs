//! Plans as `terraform show -json` prints them.

use serde_json::{Map, Value, json};

use super::estate::{ACCOUNT, REGION, merged, template_id};

/// In a patch, stands for a value that is known only after the apply.
pub const UNKNOWN: &str = "(known after apply)";

#[derive(Default)]
pub struct Plan {
    changes: Vec<Value>,
    drift: Vec<Value>,
    planned: Vec<Value>,
    prior: Vec<Value>,
}

/// The attributes of what [`Estate::launch`](super::estate::Estate::launch) makes.
pub fn instance(id: &str, patch: Value) -> Value {
    let arn = format!("arn:aws:ec2:{REGION}:{ACCOUNT}:instance/{id}");
    merged(json!({"id": id, "arn": arn, "ami": "ami-00000001", "instance_type": "t3.small"}), patch)
}

/// A template at its first version.
pub fn template(name: &str, patch: Value) -> Value {
    let id = template_id(name);
    let plain = json!({
        "id": id, "arn": format!("arn:aws:ec2:{REGION}:{ACCOUNT}:launch-template/{id}"), "name": name,
        "image_id": "ami-00000001", "instance_type": "t3.small", "default_version": 1, "latest_version": 1,
    });
    merged(plain, patch)
}

/// A group on this version of the template of the same name.
pub fn group(name: &str, version: &str, patch: Value) -> Value {
    let arn = format!("arn:aws:autoscaling:{REGION}:{ACCOUNT}:autoScalingGroup:0:autoScalingGroupName/{name}");
    let plain = json!({"id": name, "arn": arn, "name": name, "min_size": 0, "max_size": 400});
    merged(merged(plain, launching(name, version)), patch)
}

pub fn launching(template: &str, version: &str) -> Value {
    json!({"launch_template": [{"id": template_id(template), "name": template, "version": version}]})
}

/// Takes each [`UNKNOWN`] out of the values, and returns the marks for them.
fn take_unknown(values: &mut Value) -> Value {
    match values {
        Value::Object(entries) => {
            let marks: Map<String, Value> =
                entries.iter_mut().map(|(key, value)| (key.clone(), take_unknown(value))).collect();
            entries.retain(|key, _| marks[key] != true);
            marks.into_iter().filter(|(_, mark)| *mark != false).collect()
        }
        Value::Array(items) => items.iter_mut().map(take_unknown).collect(),
        _ => json!(*values == UNKNOWN),
    }
}

fn resource(address: &str, rest: Value) -> Value {
    let (resource_type, name) = address.split_once('.').unwrap();
    let mut resource = json!({"address": address, "mode": "managed", "type": resource_type, "name": name});
    resource.as_object_mut().unwrap().extend(rest.as_object().unwrap().clone());
    resource
}

impl Plan {
    /// Returns the entry of `resource_changes`, for a test to add to.
    pub fn add(&mut self, address: &str, actions: &[&str], before: Value, mut after: Value) -> &mut Value {
        let unknown = take_unknown(&mut after);
        for (list, values) in [(&mut self.prior, &before), (&mut self.planned, &after)] {
            if !values.is_null() {
                list.push(resource(address, json!({"values": values})));
            }
        }
        let change = json!({"actions": actions, "before": before, "after": after, "after_unknown": unknown});
        self.changes.push(resource(address, json!({"change": change})));
        self.changes.last_mut().unwrap()
    }

    pub fn keep(&mut self, address: &str, values: Value) {
        self.add(address, &["no-op"], values.clone(), values);
    }

    pub fn update(&mut self, address: &str, before: Value, patch: Value) -> &mut Value {
        self.add(address, &["update"], before.clone(), merged(before, patch))
    }

    /// Each attribute of the patch forces it.
    pub fn replace(&mut self, address: &str, before: Value, patch: Value) -> &mut Value {
        let paths = Value::from_iter(patch.as_object().unwrap().keys().map(|key| json!([key])));
        let after = merged(merged(before.clone(), patch), json!({"id": UNKNOWN, "arn": UNKNOWN}));
        let listed = self.add(address, &["delete", "create"], before, after);
        listed["change"]["replace_paths"] = paths;
        listed
    }

    pub fn destroy(&mut self, address: &str, before: Value) -> &mut Value {
        self.add(address, &["delete"], before, Value::Null)
    }

    /// Notes that the refresh found something else than the last apply left.
    pub fn drifted(&mut self, address: &str, applied: Value, found: Value) {
        let change = json!({"actions": ["update"], "before": applied, "after": found});
        self.drift.push(resource(address, json!({"change": change})));
    }

    pub fn json(&self) -> String {
        let plan = json!({
            "format_version": "1.2",
            "terraform_version": "1.9.0",
            "planned_values": {"root_module": {"resources": self.planned}},
            "resource_changes": self.changes,
            "resource_drift": self.drift,
            "prior_state": {"format_version": "1.0", "values": {"root_module": {"resources": self.prior}}},
        });
        format!("{plan:#}")
    }
}
