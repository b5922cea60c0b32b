//! Terraform's `plan -refresh-only` beside `check`. It cannot be told to read fewer fields, so fleetdrift is timed on
//! the manifests, and again on the state that Terraform wrote.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::measure::{check, install, peer, print_ratio};
use crate::scans::start;
use crate::support::binary::{Run, Sandbox};
use crate::support::cloud::Cloud;
use crate::support::estate::Estate;
use crate::support::generate::Planted;
use crate::support::machine::{Machine, machines, state};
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
        _ => return None,
    })
}

/// Terraform and its AWS provider, as conda-forge has them.
pub struct Installed {
    folder: PathBuf,
}

impl Installed {
    pub fn new() -> Option<Self> {
        let packages = "terraform=1.15.5 terraform-provider-aws=6.46.0";
        let steps = |folder: &str| {
            let create = format!("micromamba create -q -y -p {folder} -c conda-forge {packages}");
            vec![format!("test -x {folder}/bin/terraform || {create}")]
        };
        install("terraform", steps).map(|folder| Self { folder })
    }

    pub fn program(&self) -> PathBuf {
        self.folder.join("bin/terraform")
    }

    fn run(&self, sandbox: &Sandbox, root: &str, arguments: &[&str]) {
        let mut command = sandbox.program(self.program().to_str().unwrap());
        let run = Run::of(command.current_dir(sandbox.path(root)).args(arguments));
        assert_eq!(run.code, 0, "{}", run.stderr);
    }

    pub fn init(&self, sandbox: &Sandbox, root: &str) {
        self.run(sandbox, root, &["init", "-plugin-dir", self.folder.join("plugins").to_str().unwrap()]);
    }

    /// Makes the sandbox a root that declares the machines. Terraform fills in `terraform.tfstate` from the estate
    /// as it was declared, and then the estate drifts.
    pub fn adopt(&self, machines: &[Machine], cloud: &Cloud, sandbox: &Sandbox) {
        cloud.also_answer(further);
        sandbox.write("main.tf.json", configuration(machines, &cloud.url).to_string());
        sandbox.write("terraform.tfstate", state(machines));
        for machine in machines {
            cloud.edit(|estate| machine.launch_in(estate));
        }
        self.init(sandbox, ".");
        for _ in 0..2 {
            self.run(sandbox, ".", &["apply", "-refresh-only", "-auto-approve"]);
        }
        for machine in machines {
            cloud.edit(|estate| machine.drifted().launch_in(estate));
        }
    }
}

pub fn run(seed: u64) {
    let Some(terraform) = Installed::new() else { return };
    let machines = machines(1000, seed);
    let (cloud, sandbox, planted) = start(Planted::of(&machines));
    let ours = check("1000 instances, fleetdrift", &sandbox, &cloud, "check all.yaml", &planted);

    terraform.adopt(&machines, &cloud, &sandbox);
    let program = terraform.program();
    let theirs = peer("1000 instances, Terraform", &sandbox, &cloud, &program, "plan -refresh-only -json");
    assert_eq!(named_in_plan(&theirs.run.stdout, "resource_drift"), drifted(&machines));
    print_ratio("Terraform takes", &theirs, &ours);
    let label = "1000 instances, fleetdrift on that state, --deep, unpaced";
    let deep = check(label, &sandbox, &cloud, "check terraform.tfstate --deep --config unpaced.toml", &planted);
    print_ratio("Terraform takes", &theirs, &deep);
}

fn configuration(machines: &[Machine], url: &str) -> Value {
    let mut by_name = json!({});
    for machine in machines {
        by_name[&machine.name] = json!({"image": machine.image, "kind": machine.kind, "tags": machine.tag_map()});
    }
    let node = json!({
        "for_each": "${local.machines}",
        "ami": "${each.value.image}",
        "instance_type": "${each.value.kind}",
        "tags": "${each.value.tags}",
    });
    json!({
        "provider": {"aws": {"skip_metadata_api_check": true, "endpoints": {"ec2": url, "sts": url, "iam": url}}},
        // Written in `for_each` itself, the map would be searched for references once for each instance.
        "locals": {"machines": by_name},
        "resource": {"aws_instance": {"node": node}},
    })
}

/// The machines that `plan -json` names in messages of this type. A machine's name is the key in its address.
pub fn named_in_plan(json_lines: &str, message_type: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for line in json_lines.lines() {
        let message: Value = serde_json::from_str(line).unwrap();
        if message["type"] == message_type {
            let address = message["change"]["resource"]["addr"].as_str().unwrap();
            names.insert(address.split('"').nth(1).unwrap().to_owned());
        }
    }
    names
}

pub fn drifted(machines: &[Machine]) -> BTreeSet<String> {
    machines.iter().filter(|machine| machine.drift.is_some()).map(|machine| machine.name.clone()).collect()
}
