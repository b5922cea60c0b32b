//! Seeded estates with planted drift, and the findings that they must give.

use serde_json::json;

use super::estate::Estate;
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
            if is_outdated {
                findings.push(format!("outdated {id} ImageId"));
            }
        }
    }
    findings.sort();
    Planted { estate, manifests: String::new(), state: String::new(), findings }
}
