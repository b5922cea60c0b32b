//! Terraform's `plan -refresh-only` beside `check` of the state that it wrote, both under EC2's limits.

use std::collections::BTreeSet;
use std::path::PathBuf;

use chrono::TimeDelta;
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

/// A thousand protected instances with user data, all older than the trail. Besides the usual drift, twenty have had an
/// attribute changed, and the trail has 130 other calls of the same name.
pub fn run(seed: u64) {
    let Some(terraform) = Installed::new() else { return };
    let machines = machines(1000, seed);
    let (cloud, sandbox, mut planted) = start(Planted::of(&machines));
    cloud.edit(|estate| {
        for machine in &machines {
            estate.set_attribute(&machine.id, "DisableApiTermination", json!(true));
            estate.set_attribute(&machine.id, "UserData", json!("IyEvYmluL3NoCnNlcnZlCg=="));
        }
    });
    terraform.adopt(&machines, &cloud, &sandbox);

    let mut random = fastrand::Rng::with_seed(seed);
    let mut named = drifted(&machines);
    let changes = [
        ("DisableApiTermination", json!(false)),
        ("DisableApiStop", json!(true)),
        ("InstanceInitiatedShutdownBehavior", json!("terminate")),
        ("UserData", json!("ZWNobyBvaw==")),
    ];
    cloud.edit(|estate| {
        age(&machines, estate, &mut random);
        let changed = random.choose_multiple(machines.iter().filter(|machine| machine.drift.is_none()), 20);
        for (machine, (attribute, value)) in changed.into_iter().zip(changes.iter().cycle()) {
            estate.modify(&machine.id, attribute, value.clone(), TimeDelta::minutes(random.i64(20..10_000)));
            if *attribute == "UserData" {
                estate.set_age(&machine.id, 400, 1);
            }
            planted.push(format!("drift {} {attribute}", machine.id));
            named.insert(machine.name.clone());
        }
    });
    planted.sort();

    cloud.behave_as_if_distant();
    let ours = check("1000 instances, limits, fleetdrift", &sandbox, &cloud, "check terraform.tfstate", &planted);
    let program = terraform.program();
    let theirs = peer("1000 instances, limits, Terraform", &sandbox, &cloud, &program, "plan -refresh-only -json");
    assert_eq!(named_in_plan(&theirs.run.stdout, "resource_drift"), named);
    print_ratio("Terraform takes", &theirs, &ours);
}

/// Makes every machine older than the trail, restarts half, and logs 130 calls that changed nothing that is compared.
pub fn age(machines: &[Machine], estate: &mut Estate, random: &mut fastrand::Rng) {
    for machine in machines {
        let launched = random.i64(100..900);
        let started = if random.bool() { launched } else { random.i64(1..launched) };
        estate.set_age(&machine.id, launched, started);
    }
    for machine in random.choose_multiple(machines, 130) {
        estate.modify(&machine.id, "SourceDestCheck", json!(true), TimeDelta::days(random.i64(1..89)));
    }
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
