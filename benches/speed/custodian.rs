//! Cloud Custodian beside `check`. It reads no declarations, so it is handed each resource's expected fields as one
//! line of a file, which it looks up in a set.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::measure::{check, install, measure, print_calls, print_ratio};
use crate::scans::start;
use crate::support::generate::Planted;
use crate::support::machine::{Machine, machines};

const POLICIES: &str = r#"
policies:
  - name: instances
    resource: aws.ec2
    filters:
      - type: value
        key: "join('|', [InstanceId, ImageId, InstanceType, KeyName, SubnetId, MetadataOptions.HttpTokens, join(',', sort(SecurityGroups[].GroupId)), join(',', sort(Tags[].join('=', [Key, Value])))])"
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

pub fn near(seed: u64) {
    compare(1000, seed, false);
    compare(10_000, seed, false);
}

pub fn distant(seed: u64) {
    compare(10_000, seed, true);
}

fn expected(machine: &Machine) -> String {
    let Machine { id, image, kind, subnet, tokens, .. } = machine;
    let sorted = |parts: BTreeSet<String>| Vec::from_iter(parts).join(",");
    let tags = sorted(machine.tags.iter().map(|(key, value)| format!("{key}={value}")).collect());
    format!("{id}|{image}|{kind}|ops|{subnet}|{tokens}|{}|{tags}\n", sorted(machine.groups.iter().cloned().collect()))
}

fn compare(count: usize, seed: u64, is_distant: bool) {
    let steps =
        |folder: &str| vec![format!("python3 -m venv {folder}"), format!("{folder}/bin/pip install -q c7n==0.9.53")];
    let Some(tools) = install("custodian", steps) else { return };
    let machines = machines(count, seed);
    let (cloud, sandbox, planted) = start(Planted::of(&machines));
    let label = format!("{count} instances{}", if is_distant { " with latency" } else { "" });
    if is_distant {
        cloud.behave_as_if_distant();
    }
    let ours = check(&format!("{label}, fleetdrift"), &sandbox, &cloud, "check all.yaml", &planted);

    let disks = machines.iter().flat_map(|one| {
        one.disks.iter().map(|disk| format!("{}|{}|{}|{}\n", one.id, disk.device, disk.size, disk.kind))
    });
    sandbox
        .write("instances.txt", String::from_iter(machines.iter().map(expected)))
        .write("volumes.txt", String::from_iter(disks));
    sandbox.write("policies.yml", POLICIES);
    let (program, arguments) =
        (tools.join("bin/custodian"), "run --cache-period 0 --region us-east-1 -s out policies.yml");
    let theirs = measure(&format!("{label}, Cloud Custodian"), &sandbox, program.to_str().unwrap(), arguments, || {
        drop(cloud.take_calls())
    });
    print_calls(&cloud);
    assert_eq!(theirs.run.code, 0, "{}", theirs.run.stderr);
    let found = [("instances", "/InstanceId"), ("volumes", "/Attachments/0/InstanceId")].into_iter().flat_map(
        |(policy, id)| {
            let found: Vec<Value> =
                serde_json::from_str(&sandbox.read(&format!("out/{policy}/resources.json"))).unwrap();
            found.into_iter().map(move |one| one.pointer(id).unwrap().as_str().unwrap().to_owned())
        },
    );
    assert_eq!(BTreeSet::from_iter(found), machines.into_iter().filter_map(|one| one.drift.map(|_| one.id)).collect());
    print_ratio("Cloud Custodian takes", &theirs, &ours);
}
