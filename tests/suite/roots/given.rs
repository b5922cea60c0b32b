//! States and plans that are given beside the code.

use serde_json::json;

use super::{CODE, estate_with, has, owners, state_of, with_backend};
use crate::check::one_instance;

const PARTIAL: &str = "backend \"s3\" {}";

#[test]
fn a_state_goes_with_the_root_that_has_its_addresses_and_a_tie_is_reported() {
    let (cloud, sandbox) = estate_with(&["i-b"]);
    sandbox
        .write("repo/app/main.tf", with_backend(PARTIAL))
        .write("repo/db/main.tf", with_backend(PARTIAL).replace("\"web\"", "\"db\""))
        .write("repo/examples/basic/main.tf", CODE)
        .write("pulled/one.tfstate", state_of("i-a"))
        .write("pulled/two.tfstate", state_of("i-b").replace("\"web\"", "\"db\""));
    let report = sandbox.json("check repo pulled", 1);
    assert_eq!(owners(&report), ["drift i-a app", "drift i-b db"]);
    assert_eq!(report["findings"][0]["declared"]["source"], "pulled");
    assert!(report["findings"][0]["declared"]["workspace"].is_null());

    cloud.edit(|estate| estate.launch("i-c", json!({})));
    let report = sandbox.write("pulled/three.tfstate", state_of("i-c")).json("check repo pulled", 1);
    assert_eq!(owners(&report), ["drift i-a app/one", "drift i-b db", "drift i-c app/three"]);

    let report = sandbox.write("repo/copy/main.tf", CODE).json("check repo pulled", 2);
    has(&report, "warnings", &["pulled/one.tfstate", "repo/app", "repo/copy", "equally well"]);
    assert_eq!(owners(&report), ["drift i-b db"]);
}

#[test]
fn a_state_that_is_named_alone_is_read_without_the_code_beside_it() {
    let (_cloud, sandbox) = one_instance();
    sandbox.write("app/main.tf", CODE).write("app/terraform.tfstate", state_of("i-a"));
    sandbox.json("check app/terraform.tfstate", 0);
    for paths in ["app app/terraform.tfstate", "app/terraform.tfstate app"] {
        let report = sandbox.json(&format!("check {paths}"), 1);
        assert_eq!(owners(&report), ["drift i-a app"]);
        assert_eq!(report["warnings"], json!([]));
    }
}

#[test]
fn a_plan_that_is_named_takes_the_place_of_its_state() {
    let (_cloud, sandbox) = one_instance();
    let values = json!({"id": "i-a", "instance_type": "m5.large"});
    let resource = json!({"mode": "managed", "type": "aws_instance", "name": "web", "values": values});
    let plan = json!({"format_version": "1.2", "planned_values": {"root_module": {"resources": [resource]}}});
    sandbox
        .write("app/main.tf", CODE)
        .write("app/terraform.tfstate", state_of("i-a"))
        .write("plan.json", plan.to_string());
    let report = sandbox.json("check app plan.json", 1);
    assert_eq!(owners(&report), ["drift i-a app"]);
    assert_eq!(report["findings"][0]["declared"]["state"], "plan.json");
}

#[test]
fn a_stray_state_is_not_taken_for_that_of_a_root_that_has_its_own() {
    let (_cloud, sandbox) = estate_with(&["i-b"]);
    sandbox
        .write("repo/app/main.tf", CODE)
        .write("repo/app/terraform.tfstate", state_of("i-a"))
        .write("repo/legacy/terraform.tfstate", state_of("i-b"));
    assert_eq!(owners(&sandbox.json("check repo", 1)), ["drift i-a app"]);
}
