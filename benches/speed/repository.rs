//! A repository of 50 roots with 20 instances each: reading it, `check`, and `terraform plan` on a sample of its roots.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::{Value, json};

use crate::measure::{FLEETDRIFT, check, measure, peer};
use crate::scans::start;
use crate::support::binary::Sandbox;
use crate::support::estate::{REGION, merged};
use crate::support::generate::Planted;
use crate::support::machine::{Disk, Machine, machines, resource_in_state, state_of};
use crate::terraform::{Installed, age, drifted, named_in_plan};

const ROOTS: usize = 50;
const MACHINES_IN_A_ROOT: usize = 20;
/// A plan takes seconds, however small its root is.
const PLANNED_ROOTS: usize = 5;

const MODULE: &str = r#"variable "name" { type = string }
variable "tags" { type = map(string) }

variable "machine" {
  type = object({
    image  = string
    type   = string
    subnet = string
    groups = list(string)
    tokens = optional(string, "required")
    disks  = list(object({ device = string, size = number, type = string }))
  })
}

resource "aws_instance" "this" {
  ami                    = var.machine.image
  instance_type          = var.machine.type
  key_name               = "ops"
  subnet_id              = var.machine.subnet
  vpc_security_group_ids = var.machine.groups
  tags                   = merge(var.tags, { Name = var.name })

  metadata_options {
    http_tokens = var.machine.tokens
  }
  root_block_device {
    volume_size = var.machine.disks[0].size
    volume_type = var.machine.disks[0].type
  }
  dynamic "ebs_block_device" {
    for_each = slice(var.machine.disks, 1, length(var.machine.disks))
    content {
      device_name = ebs_block_device.value.device
      snapshot_id = "snap-00000001"
      volume_size = ebs_block_device.value.size
      volume_type = ebs_block_device.value.type
    }
  }
  lifecycle {
    ignore_changes = [tags["LastPatched"]]
  }
}
"#;

pub fn run(seed: u64) {
    let Some(terraform) = Installed::new() else { return };
    let mut machines = machines(ROOTS * MACHINES_IN_A_ROOT, seed);
    for machine in &mut machines {
        machine.tags.push(("ManagedBy".into(), "terraform".into()));
    }
    let (cloud, sandbox, planted) = start(Planted::of(&machines));
    // So that the states are as large as real ones, Terraform writes each instance's.
    terraform.adopt(&machines, &cloud, &sandbox);
    write_repository(&machines, &sandbox);
    cloud.edit(|estate| age(&machines, estate, &mut fastrand::Rng::with_seed(seed)));
    cloud.behave_as_if_distant();

    let label = format!("{ROOTS} roots, {} instances", machines.len());
    let read = measure(&format!("{label}, validate"), &sandbox, FLEETDRIFT, "validate repository", || ());
    assert!(read.run.stdout.contains(&format!("{} resources, 0 errors", machines.len())), "{:?}", read.run);
    let ours = check(&format!("{label}, limits, check"), &sandbox, &cloud, "check repository", &planted).time;

    let mut planning = Duration::ZERO;
    for (number, machines) in machines.chunks(MACHINES_IN_A_ROOT).enumerate().take(PLANNED_ROOTS) {
        terraform.init(&sandbox, &root_folder(number));
        let arguments = format!("-chdir={} plan -json", root_folder(number));
        let plan = peer(&format!("root {number}, Terraform"), &sandbox, &cloud, &terraform.program(), &arguments);
        assert_eq!(plan.run.code, 0, "{}", plan.run.stdout);
        assert_eq!(named_in_plan(&plan.run.stdout, "planned_change"), drifted(machines));
        planning += plan.time;
    }
    let all_plans = planning.mul_f64(ROOTS as f64 / PLANNED_ROOTS as f64);
    println!("  {ROOTS} plans would take {all_plans:.0?}: {:.0}x the check", all_plans.div_duration_f64(ours));
}

fn root_folder(number: usize) -> String {
    format!("repository/roots/team-{number}")
}

/// Shares out the sandbox's own state among the roots.
fn write_repository(machines: &[Machine], sandbox: &Sandbox) {
    let whole: Value = serde_json::from_str(&sandbox.read("terraform.tfstate")).unwrap();
    // What an apply of these roots would write, and a refresh does not.
    let as_applied = json!({"force_destroy": false, "user_data_replace_on_change": false, "tags": {"ManagedBy": null}});
    let mut by_name = HashMap::new();
    for instance in whole["resources"][0]["instances"].as_array().unwrap() {
        let attributes = merged(instance["attributes"].clone(), as_applied.clone());
        let unkeyed = json!({"schema_version": instance["schema_version"], "attributes": attributes});
        by_name.insert(instance["index_key"].as_str().unwrap(), unkeyed);
    }
    sandbox.write("repository/modules/machine/main.tf", MODULE);
    for (number, machines) in machines.chunks(MACHINES_IN_A_ROOT).enumerate() {
        let mut resources = Vec::new();
        for Machine { name, .. } in machines {
            let mut resource = resource_in_state("aws_instance", "this", vec![by_name[name.as_str()].clone()]);
            resource["module"] = json!(format!("module.machine[\"{name}\"]"));
            resources.push(resource);
        }
        sandbox.write_in_place(&format!("{}/terraform.tfstate", root_folder(number)), state_of(resources));
        sandbox.write(&format!("{}/main.tf", root_folder(number)), root_module(machines));
    }
}

fn root_module(machines: &[Machine]) -> String {
    let settings = String::from_iter(machines.iter().map(settings));
    format!(
        r#"provider "aws" {{
  region                  = "{REGION}"
  skip_metadata_api_check = true

  default_tags {{
    tags = {{ ManagedBy = "terraform" }}
  }}
  ignore_tags {{
    key_prefixes = ["cost:"]
  }}
}}

locals {{
  machines = {{
{settings}  }}
}}

module "machine" {{
  source   = "../../modules/machine"
  for_each = local.machines

  name    = each.key
  machine = {{ for key, value in each.value : key => value if key != "tags" }}
  tags    = each.value.tags
}}
"#
    )
}

fn settings(machine: &Machine) -> String {
    let Machine { name, image, kind, subnet, groups, tokens, .. } = machine;
    let disk = |Disk { device, size, kind, .. }: &Disk| {
        format!(r#"{{ device = "{device}", size = {size}, type = "{kind}" }}"#)
    };
    let disks = Vec::from_iter(machine.disks.iter().map(disk)).join(", ");
    let own_tags = machine.tags.iter().filter(|(key, _)| key != "Name" && key != "ManagedBy");
    let tags = Vec::from_iter(own_tags.map(|(key, value)| format!("{key} = \"{value}\""))).join(", ");
    format!(
        r#"    {name} = {{
      image  = "{image}"
      type   = "{kind}"
      subnet = "{subnet}"
      groups = {groups:?}
      tokens = "{tokens}"
      disks  = [{disks}]
      tags   = {{ {tags} }}
    }}
"#
    )
}
