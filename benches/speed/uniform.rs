//! Instances that are all declared alike, which is Cloud Custodian's best case: the expected values are typed into its
//! policies. fleetdrift still reads a declaration for each instance.

use serde_json::{Value, json};

use crate::custodian::{ARGUMENTS, assert_found_the_drift, installed};
use crate::measure::{check, measure, peer, print_ratio};
use crate::scans::start;
use crate::support::generate::Planted;
use crate::support::machine::{Machine, uniform_machines};

const COUNT: usize = 10_000;
/// As Custodian runs by default: it also writes what it has read to a cache.
const WITH_CACHE: &str = "run --cache custodian.cache --region us-east-1 -s out policies.yml";

pub fn run(seed: u64) {
    let Some(custodian) = installed() else { return };
    let machines = uniform_machines(COUNT, seed);
    let (cloud, sandbox, planted) = start(Planted::of(&machines));
    let label = |what: &str| format!("{COUNT} uniform instances, {what}");
    let of_manifests = check(&label("fleetdrift, manifests"), &sandbox, &cloud, "check all.yaml", &planted);
    let of_state = check(&label("fleetdrift, Terraform state"), &sandbox, &cloud, "check all.tfstate", &planted);

    sandbox.write("policies.yml", policies(&machines[0]).to_string());
    let without_cache = peer(&label("Cloud Custodian, cache off"), &sandbox, &cloud, &custodian, ARGUMENTS);
    assert_found_the_drift(&without_cache, &sandbox, &machines);
    print_ratio("to manifests", &without_cache, &of_manifests);
    print_ratio("to the state", &without_cache, &of_state);

    // A run that found the last one's cache would not read the cloud.
    let empty_cache = || drop(std::fs::remove_file(sandbox.path("custodian.cache")));
    let program = custodian.to_str().unwrap();
    let by_default = measure(&label("Cloud Custodian, default settings"), &sandbox, program, WITH_CACHE, empty_cache);
    assert_found_the_drift(&by_default, &sandbox, &machines);
    print_ratio("to manifests", &by_default, &of_manifests);
    print_ratio("to the state", &by_default, &of_state);
}

/// Each field that the manifests declare, as a plain value filter.
fn policies(machine: &Machine) -> Value {
    let differs = |key: &str, value: Value| json!({"type": "value", "key": key, "op": "ne", "value": value});
    let mut of_instances = vec![
        differs("ImageId", json!(machine.image)),
        differs("InstanceType", json!(machine.kind)),
        differs("KeyName", json!("ops")),
        differs("SubnetId", json!(machine.subnet)),
        differs("MetadataOptions.HttpTokens", json!(machine.tokens)),
        differs("SecurityGroups[].GroupId", json!(machine.groups)),
    ];
    for (key, value) in &machine.tags {
        of_instances.push(differs(&format!("tag:{key}"), json!(value)));
    }
    let disk = &machine.disks[0];
    let of_volumes = [differs("Size", json!(disk.size)), differs("VolumeType", json!(disk.kind))];
    json!({"policies": [
        {"name": "instances", "resource": "aws.ec2", "filters": [{"or": of_instances}]},
        {"name": "volumes", "resource": "aws.ebs", "filters": [{"or": of_volumes}]},
    ]})
}
