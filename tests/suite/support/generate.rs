//! Seeded estates with planted drift, and the findings that they must give.

use serde_json::json;

use super::estate::{Estate, template_id};
use super::launches::days_ago;
use super::machine::{Machine, machines, state};

pub struct Planted {
    pub estate: Estate,
    pub manifests: String,
    /// The same declarations, as Terraform's state.
    pub state: String,
    /// As `binary::findings` lists them.
    pub findings: Vec<String>,
}

/// Declared instances, of which about one in fifty has drifted in one field.
pub fn declared_instances(count: usize, seed: u64) -> Planted {
    Planted::of(&machines(count, seed))
}

impl Planted {
    pub fn of(machines: &[Machine]) -> Self {
        let mut estate = Estate::default();
        let mut findings = Vec::new();
        for machine in machines {
            machine.drifted().launch_in(&mut estate);
            if let Some(field) = machine.drift {
                findings.push(format!("drift {} {field}", machine.id));
            }
        }
        findings.sort();
        Self { estate, manifests: machines.iter().map(Machine::manifest).collect(), state: state(machines), findings }
    }
}

/// Groups on version 3 of their own templates, each with some members left on version 2.
pub fn group_members(groups: usize, members: usize, seed: u64) -> Planted {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut estate = Estate::default();
    let mut findings = Vec::new();
    for name in (0..groups).map(|number| format!("group{number}")) {
        for version in 1..=3 {
            let data = json!({
                "ImageId": format!("ami-0000000{version}"),
                "UserData": "ZWNobyBvaw==",
                "DisableApiTermination": false,
                "KeyName": "ops",
            });
            estate.add_version(&name, data);
        }
        estate.add_group(&name, json!({}));
        for number in 0..members {
            let id = format!("i-{:017x}", random.u64(..));
            let is_outdated = number == 0 || random.u8(..10) == 0;
            let version = if is_outdated { 2 } else { 3 };
            estate.add_member(&id, &name, version, json!({"ImageId": format!("ami-0000000{version}")}));
            let age = random.i64(1..60);
            estate.set_age(&id, age, age);
            if is_outdated {
                findings.push(format!("outdated {id} ImageId"));
            }
        }
    }
    findings.sort();
    Planted { estate, manifests: String::new(), state: String::new(), findings }
}

/// Groups that each have their own template, image, key pair, security group and subnet. About one in five runs an
/// image that is over 90 days old, and one in ten cannot launch, for one reason after another.
pub fn launching_groups(groups: usize, members: usize, seed: u64) -> Planted {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut estate = Estate::default();
    let mut findings = Vec::new();
    for number in 0..groups {
        let name = format!("group{number}");
        let [image, key, group, subnet] = ["ami", "key", "sg", "subnet"].map(|kind| format!("{kind}-{number:08x}"));
        for _ in 1..=3 {
            estate.add_version(&name, json!({"ImageId": image, "KeyName": key, "SecurityGroupIds": [group]}));
        }
        estate.add_group(&name, json!({"VPCZoneIdentifier": subnet, "LoadBalancerNames": []}));
        let fault = if number % 10 == 0 { Some(number / 10 % 6) } else { None };
        // Cloud Custodian calls any image old that is deregistered or disabled, so those are.
        let is_old = matches!(fault, Some(0 | 4)) || random.u8(..5) == 0;
        let age = if is_old { random.i64(91..900) } else { random.i64(0..90) };
        estate.images.insert(image.clone(), json!({"CreationDate": days_ago(age)}));
        for _ in 0..members {
            let id = format!("i-{:017x}", random.u64(..));
            let groups = json!([{"GroupId": group, "GroupName": name}]);
            let patch = json!({"ImageId": image, "KeyName": key, "SubnetId": subnet, "SecurityGroups": groups});
            estate.add_member(&id, &name, 3, patch);
            if is_old {
                findings.push(format!("old_image {id} ImageId"));
            }
        }
        let (field, deleted) = match fault {
            None => continue,
            Some(0) => ("ImageId", Some(image)),
            Some(1) => ("KeyName", Some(key)),
            Some(2) => ("SecurityGroupIds", Some(group)),
            Some(3) => ("VPCZoneIdentifier", Some(subnet)),
            Some(4) => {
                estate.images.get_mut(&image).unwrap()["State"] = json!("disabled");
                ("ImageId", None)
            }
            Some(_) => {
                estate.groups.get_mut(&name).unwrap()["LaunchTemplate"]["Version"] = json!("2");
                estate.versions.remove(&(template_id(&name), 2));
                ("LaunchTemplate.Version", None)
            }
        };
        estate.deleted.extend(deleted);
        findings.push(format!("cannot_launch {name} {field}"));
    }
    findings.sort();
    Planted { estate, manifests: String::new(), state: String::new(), findings }
}
