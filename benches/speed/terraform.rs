//! Terraform's `plan -refresh-only` beside `check`. It cannot be told to read fewer fields, so fleetdrift is timed on
//! the manifests, and again on the state that Terraform wrote.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::measure::{check, install, measure, print_calls, print_ratio};
use crate::scans::start;
use crate::support::binary::Run;
use crate::support::estate::Estate;
use crate::support::generate::Planted;
use crate::support::machine::machines;
use crate::support::services::Request;

/// The calls that the provider makes for each instance.
fn further(estate: &Estate, request: &Request) -> Option<Value> {
    let ids = |name: &'static str| (1..).map_while(move |number| request.get(&format!("{name}.{number}")));
    Some(match request.action.as_str() {
        "DescribeInstances" => {
            json!({"Reservations": [Estate::reservation(&estate.instances[request.get("InstanceId.1")?])]})
        }
        "DescribeVolumes" if request.get("VolumeId.1").is_some() => {
            json!({"Volumes": Value::from_iter(ids("VolumeId").map(|id| estate.volumes[id].clone()))})
        }
        "DescribeTags" => {
            let values = ["Filter.1.Value.1", "Filter.2.Value.1"].map(|name| request.get(name).unwrap_or_default());
            let tags = values.iter().find_map(|id| estate.instances.get(*id)?["Tags"].as_array());
            let is_wanted = |tag: &&Value| values[1].is_empty() || values.iter().any(|key| tag["Key"] == *key);
            json!({"Tags": Value::from_iter(tags.into_iter().flatten().filter(is_wanted).cloned())})
        }
        "DescribeInstanceTypes" => {
            let name = request.get("InstanceType.1")?;
            json!({"InstanceTypes": [{"InstanceType": name, "BurstablePerformanceSupported": name.starts_with('t')}]})
        }
        "DescribeVpcs" => json!({"Vpcs": [{"VpcId": request.get("VpcId.1")?, "IsDefault": false}]}),
        "DescribeInstanceAttribute" if request.get("Attribute")? == "instanceInitiatedShutdownBehavior" => {
            json!({"InstanceId": request.get("InstanceId")?, "InstanceInitiatedShutdownBehavior": {"Value": "stop"}})
        }
        _ => return None,
    })
}

pub fn run(seed: u64) {
    let packages = "terraform=1.15.5 terraform-provider-aws=6.46.0";
    let steps = |folder: &str| {
        vec![format!("test -x {folder}/bin/terraform || micromamba create -q -y -p {folder} -c conda-forge {packages}")]
    };
    let Some(tools) = install("terraform", steps) else { return };
    let machines = machines(1000, seed);
    let (cloud, sandbox, planted) = start(Planted::of(&machines));
    cloud.also_answer(further);
    let ours = check("1000 instances, fleetdrift", &sandbox, &cloud, "check all.yaml", &planted);

    let each = Value::from_iter(
        machines
            .iter()
            .map(|one| (one.name.clone(), json!({"image": one.image, "kind": one.kind, "tags": one.tag_map()}))),
    );
    let configuration = json!({
        "provider": {"aws": {"skip_metadata_api_check": true, "endpoints": {"ec2": cloud.url, "sts": cloud.url, "iam": cloud.url}}},
        // In `for_each` itself, it would be searched for references once for each instance.
        "locals": {"machines": each},
        "resource": {"aws_instance": {"node": {"for_each": "${local.machines}", "ami": "${each.value.image}", "instance_type": "${each.value.kind}", "tags": "${each.value.tags}"}}},
    });
    sandbox.write("main.tf.json", configuration.to_string()).write("terraform.tfstate", sandbox.read("all.tfstate"));
    let program = tools.join("bin/terraform");
    let terraform = |arguments: &[&str]| {
        let run = Run::of(sandbox.program(program.to_str().unwrap()).args(arguments));
        assert_eq!(run.code, 0, "{}", run.stderr);
    };
    // It fills in its state from the estate as it was declared, and then the estate drifts.
    cloud.edit(|estate| machines.iter().for_each(|machine| machine.launch_in(estate)));
    terraform(&["init", "-plugin-dir", tools.join("plugins").to_str().unwrap()]);
    (0..2).for_each(|_| terraform(&["apply", "-refresh-only", "-auto-approve"]));
    cloud.edit(|estate| machines.iter().for_each(|machine| machine.drifted().launch_in(estate)));

    let theirs =
        measure("1000 instances, Terraform", &sandbox, program.to_str().unwrap(), "plan -refresh-only -json", || {
            drop(cloud.take_calls())
        });
    print_calls(&cloud);
    let lines = theirs.run.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let found = lines
        .filter(|line| line["type"] == "resource_drift")
        .map(|line| line["change"]["resource"]["resource_key"].as_str().unwrap().to_owned());
    assert_eq!(
        BTreeSet::from_iter(found),
        machines.into_iter().filter_map(|one| one.drift.map(|_| one.name)).collect()
    );
    print_ratio("Terraform takes", &theirs, &ours);
    let deep = check(
        "1000 instances, fleetdrift on that state, --deep, unpaced",
        &sandbox,
        &cloud,
        "check terraform.tfstate --deep --config unpaced.toml",
        &planted,
    );
    print_ratio("Terraform takes", &theirs, &deep);
}
