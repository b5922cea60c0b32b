//! The AWS provider's real schemas, and Terraform's own word on which lines an upgrade breaks.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::hits;
use crate::shared::sandbox;
use crate::spec::mirrored;
use crate::support::terraform::Terraform;

const OLD: &str = "data/specs/terraform/aws-5.100.0.json.gz";
const NEW: &str = "data/specs/terraform/aws-6.46.0.json.gz";

/// Terraform reports only a block's first kind of mistake, so each has one.
const VALID_IN_5: &str = r#"
resource "aws_instance" "cores" {
  ami            = "ami-1"
  instance_type  = "t3.small"
  cpu_core_count = 2
}
resource "aws_instance" "fine" {
  ami           = "ami-1"
  instance_type = "t3.small"
  cpu_options {
    core_count = 2
  }
}
resource "aws_instance" "ignoring" {
  ami           = "ami-1"
  instance_type = "t3.small"
  lifecycle {
    ignore_changes = [cpu_threads_per_core]
  }
}
resource "aws_launch_template" "gpu" {
  elastic_gpu_specifications {
    type = "eg1.medium"
  }
}
resource "aws_eip" "old" {
  vpc = true
}
resource "aws_simpledb_domain" "old" {
  name = "old"
}
output "cores" {
  value = aws_instance.fine.cpu_core_count
}
"#;

#[test]
#[ignore = "needs ../shared"]
fn the_diff_of_two_real_versions_mirrors_and_real_code_is_valid_in_its_own() {
    let sandbox = sandbox();
    let [forth, back] = [[OLD, NEW], [NEW, OLD]].map(|[a, b]| sandbox.json(&format!("spec diff {a} {b}"), 1));
    // Only a removal says that something can still be read.
    let plain =
        |diff: &Value| serde_json::from_str(&diff.to_string().replace(r#","still_readable":true"#, "")).unwrap();
    assert!(mirrored(&plain(&forth), true) == mirrored(&plain(&back), false));
    let code = "data/terraform-repo/acme/terraform";
    assert_eq!(sandbox.json(&format!("validate {code} --spec {NEW}"), 0)["errors"], json!([]));
}

#[test]
#[ignore = "needs ../shared and Terraform"]
fn impact_names_the_lines_that_terraform_rejects_after_the_upgrade() {
    let sandbox = sandbox();
    sandbox.write("infra/main.tf", VALID_IN_5);
    let ours = hits(&sandbox.json(&format!("spec impact {OLD} {NEW} infra"), 1));
    let ours = BTreeSet::from_iter(ours.iter().map(|hit| hit.split(' ').next().unwrap().to_owned()));

    // Terraform passes over what depends on a mistake, so it is asked again with each rejected line taken out.
    let terraform = Terraform::init(&sandbox, "infra", 6);
    let mut lines = Vec::from_iter(VALID_IN_5.lines());
    let mut theirs = BTreeSet::new();
    loop {
        let answer: Value = serde_json::from_str(&terraform.run(&["validate", "-json"]).stdout).unwrap();
        let diagnostics = answer["diagnostics"].as_array().unwrap().iter();
        let errors = diagnostics.filter(|diagnostic| diagnostic["severity"] == "error");
        let rejected = Vec::from_iter(errors.map(|error| error["range"]["start"]["line"].as_u64().unwrap() as usize));
        if rejected.is_empty() {
            break;
        }
        for number in rejected {
            assert!(theirs.insert(format!("infra/main.tf:{number}")), "{answer:#}");
            take_out(&mut lines, number - 1);
        }
        sandbox.write("infra/main.tf", lines.join("\n") + "\n");
    }
    assert_eq!(ours, theirs);
    assert_eq!(theirs.len(), 6);
}

/// Blanks an argument or a block of three lines. An output keeps a value.
fn take_out(lines: &mut [&str], position: usize) {
    if lines[position].ends_with('{') {
        lines[position..position + 3].fill("");
    } else {
        lines[position] = if lines[position].contains("value =") { "value = 1" } else { "" };
    }
}
