//! Terragrunt's units.

use super::s3::put;
use super::variables::{CODE, expected};
use super::{estate_with, has, owners, state_of};
use crate::check::one_instance;
use crate::support::binary::{Sandbox, findings};
use crate::support::estate::tags;

const REMOTE_STATE: &str = r#"
locals {
  env = read_terragrunt_config(find_in_parent_folders("env.hcl")).locals
}
remote_state {
  backend = "s3"
  config = {
    bucket         = local.env.bucket
    key            = "${path_relative_to_include()}/terraform.tfstate"
    dynamodb_table = get_env("LOCKS", "locks")
  }
}
inputs = { size = "m5.large" }
"#;

const GENERATED: &str = r#"
generate "backend" {
  path     = "backend.tf"
  contents = <<EOF
terraform {
  backend "s3" {
    bucket = "states"
    key    = "${path_relative_to_include()}/terraform.tfstate"
  }
}
EOF
}
generate "provider" {
  path     = "provider.tf"
  contents = <<EOF
provider "aws" {
  region = "us-east-1"
  ignore_tags { keys = ["Backup"] }
}
EOF
}
"#;

fn unit(more: &str) -> String {
    format!(
        "include \"root\" {{ path = find_in_parent_folders(\"root.hcl\") }}\n\
         terraform {{ source = \"../../modules//pet\" }}\n{more}"
    )
}

fn repository(sandbox: &Sandbox, root: &str) {
    sandbox
        .write("repo/root.hcl", root)
        .write("repo/env.hcl", "locals { bucket = \"states\" }")
        .write("repo/modules/pet/main.tf", format!("terraform {{\n backend \"s3\" {{}}\n}}\n{CODE}"))
        .write("repo/prod/web/terragrunt.hcl", unit(""));
}

#[test]
fn units_take_their_backend_and_inputs_from_what_they_include() {
    let (cloud, sandbox) = estate_with(&["i-b"]);
    put(&cloud, "prod/web/terraform.tfstate", &state_of("i-a"));
    put(&cloud, "dev/web/terraform.tfstate", &state_of("i-b"));
    repository(&sandbox, REMOTE_STATE);
    let run = |more: &str| sandbox.write("repo/dev/web/terragrunt.hcl", unit(more)).json("check repo", 1);
    assert_eq!(owners(&run("")), ["drift i-a prod/web", "drift i-b dev/web"]);
    assert_eq!(expected(&run("inputs = { size = \"c5.large\" }")), ["i-a m5.large", "i-b c5.large"]);
    for unsettled in [
        "inputs = { size = dependency.base.outputs.size }",
        "inputs = dependency.base.outputs",
        "inputs = { size = run_cmd(\"touch\", \"ran\") }",
        "inputs = { size = get_env(\"SIZE\", \"c5.large\") }",
    ] {
        assert_eq!(expected(&run(unsettled)), ["i-a m5.large"], "{unsettled}");
    }
    assert!(!sandbox.path("ran").exists() && !sandbox.path("repo/dev/web/ran").exists());
}

#[test]
fn arguments_for_terraform_win_over_inputs() {
    let (cloud, sandbox) = one_instance();
    put(&cloud, "prod/web/terraform.tfstate", &state_of("i-a"));
    sandbox.write("repo/common.tfvars", "size = \"c5.large\"");
    let cases: [(&str, &[&str]); 2] = [
        ("required_var_files = [\"${get_parent_terragrunt_dir()}/common.tfvars\"]", &["i-a c5.large"]),
        ("arguments = [\"-var\", \"size=t3.small\"]", &[]),
    ];
    for (arguments, wanted) in cases {
        repository(&sandbox, &format!("{REMOTE_STATE}terraform {{\nextra_arguments \"vars\" {{\n{arguments}\n}}\n}}"));
        assert_eq!(expected(&sandbox.json("check repo --fail-on none", 0)), wanted);
    }
}

#[test]
fn a_backend_and_a_provider_can_be_generated() {
    let (cloud, sandbox) = one_instance();
    let state = state_of("i-a").replace("\"id\"", "\"tags\": {}, \"tags_all\": {}, \"id\"");
    put(&cloud, "prod/web/terraform.tfstate", &state);
    cloud.edit(|estate| estate.change("i-a", serde_json::json!({"Tags": tags(&[("Backup", "daily")])})));
    repository(&sandbox, GENERATED);
    has(&sandbox.json("check repo", 0), "ignored", &["Tags[Backup]", "repo/root.hcl:18"]);
    sandbox.write("repo/prod/web/terragrunt.hcl", unit("").replace("../../modules", "tfr:///acme/pets/aws"));
    has(&sandbox.json("check repo", 0), "ignored", &["Tags[Backup]"]);
    repository(&sandbox, &GENERATED.replace("us-east-1", "${get_env(\"REGION\")}"));
    sandbox.json("check repo", 0);
    repository(&sandbox, &GENERATED.replace("Backup", "Other"));
    assert_eq!(findings(&sandbox.json("check repo", 1)), ["drift i-a Tags[Backup]"]);
}

#[test]
fn a_backend_that_takes_more_than_files_is_an_error_and_a_remote_source_leaves_the_state() {
    let (cloud, sandbox) = one_instance();
    put(&cloud, "prod/web/terraform.tfstate", &state_of("i-a").replace("t3.small", "c5.large"));
    repository(&sandbox, &REMOTE_STATE.replace("local.env.bucket", "\"states-${get_aws_account_id()}\""));
    let report = sandbox.json("check repo", 2);
    has(&report, "errors", &["repo/prod/web", "bucket cannot be worked out", "backend_config"]);
    assert_eq!(report["errors"].as_array().unwrap().len(), 1);

    sandbox.write("fleetdrift.toml", "[[source]]\npath = 'repo'\nbackend_config = ['bucket=states']");
    sandbox.write("repo/prod/web/terragrunt.hcl", unit("").replace("../../modules", "git::ssh://example.invalid/m"));
    let report = sandbox.json("check", 1);
    assert_eq!(expected(&report), ["i-a c5.large"]);
    has(&report, "not_compared", &["repo/prod/web", "only its state is compared"]);
}

#[test]
fn files_that_read_each_other_end_in_an_error() {
    let (_cloud, sandbox) = one_instance();
    repository(&sandbox, REMOTE_STATE);
    sandbox.write("repo/env.hcl", "locals { bucket = read_terragrunt_config(\"env.hcl\").locals.bucket }");
    has(&sandbox.json("check repo", 2), "errors", &["env.hcl reads itself"]);
    sandbox.write("repo/root.hcl", "\nremote_state { = }");
    has(&sandbox.json("check repo", 2), "errors", &["repo/root.hcl", "\"line\":2"]);
}
