//! Seeded edits are previewed and then applied for real, with Terraform against moto. What was previewed as destroyed
//! or replaced must be just what is gone afterwards, going by moto's listings and the new state and not by the plan.
//!
//! A seed takes about a minute. `SEEDS=1,2,3` runs others than the first.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use serde_json::{Value, json};

use super::effects;
use crate::support::binary::Sandbox;
use crate::support::moto::Moto;
use crate::support::terraform::{NEWEST_PROVIDER, Terraform, provider_block};

const REGION: &str = "ca-central-1";

const CODE: &str = r#"
variable "subnets" { type = map(string) }
variable "pets" { type = any }
variable "groups" { type = any }
variable "volumes" { type = any }
variable "firewalls" { type = any }

resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_subnet" "all" {
  for_each          = var.subnets
  vpc_id            = aws_vpc.main.id
  cidr_block        = each.value
  availability_zone = "ca-central-1a"
}
resource "terraform_data" "release" {
  for_each = var.pets
  input    = each.value.release
}
resource "aws_instance" "pet" {
  for_each                    = var.pets
  ami                         = "ami-1e749f67"
  instance_type               = each.value.type
  subnet_id                   = aws_subnet.all[each.value.subnet].id
  user_data                   = "echo ${each.value.script}"
  user_data_replace_on_change = true
  tags                        = { Name = each.key, team = each.value.team }
  lifecycle { replace_triggered_by = [terraform_data.release[each.key]] }
}
resource "aws_launch_template" "all" {
  for_each      = var.groups
  name          = each.value.template
  image_id      = "ami-1e749f67"
  instance_type = each.value.type
}
resource "aws_autoscaling_group" "all" {
  for_each                  = var.groups
  name                      = each.value.name
  min_size                  = 2
  max_size                  = 2
  vpc_zone_identifier       = [aws_subnet.all["still"].id]
  force_delete              = true
  wait_for_capacity_timeout = "0"
  launch_template {
    id      = aws_launch_template.all[each.key].id
    version = "$Latest"
  }
}
resource "aws_ebs_volume" "all" {
  for_each          = var.volumes
  availability_zone = each.value.zone
  size              = each.value.size
}
resource "aws_security_group" "all" {
  for_each    = var.firewalls
  vpc_id      = aws_vpc.main.id
  name        = each.key
  description = each.value.description
  tags        = { team = each.value.team }
}
"#;

/// The entries of one variable: what each starts as, and the edits that are dealt out among them.
struct Family {
    variable: &'static str,
    start: fn(&str) -> Value,
    /// An attribute and its next value, or a word that [`edit`] knows.
    edits: &'static [(&'static str, &'static str)],
}

const FAMILIES: [Family; 4] = [
    Family {
        variable: "pets",
        start: |_| json!({"type": "m5.large", "subnet": "still", "script": "1", "team": "a", "release": "1"}),
        edits: &[
            ("type", "m5.xlarge"),
            ("subnet", "other"),
            ("script", "2"),
            ("team", "b"),
            ("release", "2"),
            REMOVE,
            RENAME,
        ],
    },
    Family {
        variable: "groups",
        start: |key| json!({"name": key, "template": key, "type": "m5.large"}),
        edits: &[("name", "NEXT"), ("type", "c5.large"), REMOVE],
    },
    Family {
        variable: "volumes",
        start: |_| json!({"zone": "ca-central-1a", "size": "10"}),
        edits: &[("zone", "ca-central-1b"), ("size", "20"), REMOVE],
    },
    Family {
        variable: "firewalls",
        start: |_| json!({"description": "first", "team": "a"}),
        edits: &[("description", "second"), ("team", "b"), REMOVE],
    },
];

const REMOVE: (&str, &str) = ("", "remove");
const RENAME: (&str, &str) = ("", "rename");

fn edit(entries: &mut Value, key: &str, edit: (&str, &str)) {
    let entries = entries.as_object_mut().unwrap();
    match edit {
        REMOVE => drop(entries.remove(key)),
        RENAME => {
            if let Some(entry) = entries.remove(key) {
                entries.insert(format!("{key}-renamed"), entry);
            }
        }
        (attribute, value) => {
            if let Some(entry) = entries.get_mut(key) {
                entry[attribute] = json!(value.replace("NEXT", &format!("{key}-next")));
            }
        }
    }
}

/// The variables as they are first applied, and as they are edited. Each edit is made at least once.
fn variables(seed: u64) -> (Value, Value) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut before = json!({"subnets": {"still": "10.0.0.0/24", "other": "10.0.1.0/24", "moving": "10.0.2.0/24"}});
    let mut after = json!({"subnets": {"still": "10.0.0.0/24", "other": "10.0.1.0/24", "moving": "10.0.3.0/24"}});
    for Family { variable, start, edits } in FAMILIES {
        let mut keys = Vec::from_iter((0..edits.len() + 2).map(|number| format!("{variable}-{number}")));
        before[variable] = keys.iter().map(|key| (key.clone(), start(key))).collect();
        random.shuffle(&mut keys);
        if variable == "pets" {
            // Nothing of this one is edited, but its subnet is replaced.
            before[variable][keys.pop().unwrap()]["subnet"] = json!("moving");
        }
        after[variable] = before[variable].clone();
        for (key, first) in keys.iter().zip(edits) {
            edit(&mut after[variable], key, *first);
        }
        edit(&mut after[variable], random.choice(&keys).unwrap(), *random.choice(edits).unwrap());
    }
    (before, after)
}

/// The id of everything in moto that is of our kinds, and each member's group.
fn live(moto: &Moto) -> BTreeMap<String, Option<String>> {
    let all = |name: &str, xml: &str| -> Vec<String> {
        Regex::new(&format!("<{name}>([^<]+)<")).unwrap().captures_iter(xml).map(|found| found[1].to_owned()).collect()
    };
    let running = "DescribeInstances Filter.1.Name=instance-state-name Filter.1.Value.1=running";
    let mut live = BTreeMap::new();
    for (call, name) in [
        (running, "instanceId"),
        ("DescribeLaunchTemplates", "launchTemplateId"),
        ("DescribeSecurityGroups", "groupId"),
        ("DescribeVolumes", "volumeId"),
        ("autoscaling:DescribeAutoScalingGroups", "AutoScalingGroupName"),
    ] {
        live.extend(all(name, &moto.call(call)).into_iter().map(|id| (id, None)));
    }
    for group in all("AutoScalingGroupName", &moto.call("autoscaling:DescribeAutoScalingGroups")) {
        let answer =
            moto.call(&format!("autoscaling:DescribeAutoScalingGroups AutoScalingGroupNames.member.1={group}"));
        live.extend(all("InstanceId", &answer).into_iter().map(|id| (id, Some(group.clone()))));
    }
    live
}

/// Each address in the state, by its resource's id.
fn addresses(sandbox: &Sandbox) -> BTreeMap<String, String> {
    let state: Value = serde_json::from_str(&sandbox.read("infra/terraform.tfstate")).unwrap();
    let mut all = BTreeMap::new();
    for resource in state["resources"].as_array().unwrap() {
        for one in resource["instances"].as_array().unwrap() {
            let id = one["attributes"]["id"].as_str().unwrap().to_owned();
            all.insert(id, format!("{}.{}[{}]", resource["type"], resource["name"], one["index_key"]));
        }
    }
    all
}

#[test]
#[ignore = "needs moto and Terraform"]
fn what_is_previewed_as_destroyed_or_replaced_is_what_terraform_then_takes_away() {
    for seed in std::env::var("SEEDS").unwrap_or("0".into()).split(',') {
        hold(seed.parse().expect("SEEDS has numbers and commas"));
    }
}

fn hold(seed: u64) {
    let moto = Moto::start(REGION);
    let sandbox = Sandbox::with(&moto.url);
    let (first, edited) = variables(seed);
    sandbox.write("infra/main.tf", provider_block(&sandbox, REGION, "") + CODE);
    sandbox.write("infra/terraform.tfvars.json", first.to_string());
    let terraform = Terraform::init(&sandbox, "infra", NEWEST_PROVIDER);
    terraform.apply(&["-parallelism=40"]);
    let (live_before, declared_before) = (live(&moto), addresses(&sandbox));

    sandbox.write("infra/terraform.tfvars.json", edited.to_string());
    sandbox.write("infra/plan.json", terraform.plan(&[]).to_string());
    let preview = sandbox.json("preview infra", 1);
    terraform.apply(&["-parallelism=40", terraform.plan_file().to_str().unwrap()]);

    let live_after = live(&moto);
    let declared_after: BTreeSet<String> = addresses(&sandbox).into_values().collect();
    let mut done = Vec::new();
    let mut gone_with_them = BTreeSet::new();
    for (id, group) in live_before.iter().filter(|(id, _)| !live_after.contains_key(*id)) {
        match declared_before.get(group.as_ref().unwrap_or(id)) {
            Some(address) if declared_after.contains(address) => done.push(format!("{id} replace")),
            Some(_) => done.push(format!("{id} destroy")),
            None => drop(gone_with_them.insert(id.as_str())),
        }
    }
    let mut foreseen = effects(&preview);
    foreseen.retain(|line| ["destroy", "replace"].iter().any(|effect| line.ends_with(effect)));
    println!("seed {seed}: {} of {} resources were destroyed or replaced", done.len(), live_before.len());
    assert_eq!(foreseen, done, "seed {seed}");
    assert!(done.iter().filter(|line| line.starts_with("i-")).count() >= 8, "seed {seed}: {done:?}");

    let changes = preview["changes"].as_array().unwrap().iter();
    let lost = changes.flat_map(|change| change["loses"].as_array().unwrap()).filter_map(Value::as_str);
    let undeclared_volumes = lost.filter(|id| id.starts_with("vol-") && !declared_before.contains_key(*id));
    assert_eq!(BTreeSet::from_iter(undeclared_volumes), gone_with_them, "seed {seed}");
}
