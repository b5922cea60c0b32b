//! Cloud Custodian beside `check`. It reads no declarations, so it is handed each resource's expected fields as one
//! line of a file, which it looks up in a set.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::Value;

use crate::measure::{Measured, check, install, peer, print_ratio};
use crate::scans::start;
use crate::support::binary::Sandbox;
use crate::support::generate::Planted;
use crate::support::machine::{Disk, Machine, machines};

pub const ARGUMENTS: &str = "run --cache-period 0 --region us-east-1 -s out policies.yml";

const POLICIES: &str = r#"
policies:
  - name: instances
    resource: aws.ec2
    filters:
      - type: value
        key: >-
          join('|', [InstanceId, ImageId, InstanceType, KeyName, SubnetId, MetadataOptions.HttpTokens,
          join(',', sort(SecurityGroups[].GroupId)), join(',', sort(Tags[].join('=', [Key, Value])))])
        op: not-in
        value_from: {url: "file:instances.txt", format: txt}
  - name: volumes
    resource: aws.ebs
    filters:
      - type: value
        key: "join('|', [Attachments[0].InstanceId, Attachments[0].Device, to_string(Size), VolumeType])"
        op: not-in
        value_from: {url: "file:volumes.txt", format: txt}
"#;

#[derive(PartialEq)]
enum Network {
    Near,
    /// With latency and rate limits.
    Distant,
}

pub fn near(seed: u64) {
    compare(1000, seed, Network::Near);
    compare(10_000, seed, Network::Near);
}

pub fn distant(seed: u64) {
    compare(10_000, seed, Network::Distant);
}

/// The program, unless it cannot be installed.
pub fn installed() -> Option<PathBuf> {
    let steps =
        |folder: &str| vec![format!("python3 -m venv {folder}"), format!("{folder}/bin/pip install -q c7n==0.9.53")];
    Some(install("custodian", steps)?.join("bin/custodian"))
}

/// The id of each resource that a policy matched. `id_pointer` is where a resource has it.
pub fn matched(sandbox: &Sandbox, policy: &str, id_pointer: &str) -> BTreeSet<String> {
    let found: Vec<Value> = serde_json::from_str(&sandbox.read(&format!("out/{policy}/resources.json"))).unwrap();
    found.iter().map(|resource| resource.pointer(id_pointer).unwrap().as_str().unwrap().to_owned()).collect()
}

fn expected(machine: &Machine) -> String {
    let Machine { id, image, kind, subnet, tokens, .. } = machine;
    let sorted = |parts: BTreeSet<String>| Vec::from_iter(parts).join(",");
    let tags = sorted(machine.tags.iter().map(|(key, value)| format!("{key}={value}")).collect());
    format!("{id}|{image}|{kind}|ops|{subnet}|{tokens}|{}|{tags}\n", sorted(machine.groups.iter().cloned().collect()))
}

fn compare(count: usize, seed: u64, network: Network) {
    let Some(custodian) = installed() else { return };
    let machines = machines(count, seed);
    let (cloud, sandbox, planted) = start(Planted::of(&machines));
    let mut label = format!("{count} instances");
    if network == Network::Distant {
        label += " with latency";
        cloud.behave_as_if_distant();
    }
    let ours = check(&format!("{label}, fleetdrift"), &sandbox, &cloud, "check all.yaml", &planted);

    write_policies(&machines, &sandbox);
    let theirs = peer(&format!("{label}, Cloud Custodian"), &sandbox, &cloud, &custodian, ARGUMENTS);
    assert_found_the_drift(&theirs, &sandbox, &machines);
    print_ratio("Cloud Custodian takes", &theirs, &ours);
}

fn write_policies(machines: &[Machine], sandbox: &Sandbox) {
    let mut volumes = String::new();
    for machine in machines {
        for Disk { device, size, kind, .. } in &machine.disks {
            volumes += &format!("{}|{device}|{size}|{kind}\n", machine.id);
        }
    }
    sandbox.write("instances.txt", String::from_iter(machines.iter().map(expected)));
    sandbox.write("volumes.txt", volumes);
    sandbox.write("policies.yml", POLICIES);
}

/// The policies `instances` and `volumes` must name just the machines that have drifted.
pub fn assert_found_the_drift(measured: &Measured, sandbox: &Sandbox, machines: &[Machine]) {
    assert_eq!(measured.run.code, 0, "{}", measured.run.stderr);
    let mut ids = matched(sandbox, "instances", "/InstanceId");
    ids.extend(matched(sandbox, "volumes", "/Attachments/0/InstanceId"));
    let drifted = machines.iter().filter(|machine| machine.drift.is_some());
    assert_eq!(ids, drifted.map(|machine| machine.id.clone()).collect());
}
