//! A state proves what it saw, if it is known to be younger than the trail.

use std::time::{Duration, SystemTime};

use chrono::TimeDelta;
use serde_json::json;

use super::{MANY, PROTECTION, UNPACED, ids, scan};
use crate::support::binary::{Sandbox, findings};
use crate::support::cloud::Cloud;
use crate::support::estate::{ACCOUNT, Estate, REGION};
use crate::support::machine::{resource_in_state, state_of};

const ALL_FOUR: usize = 4 * MANY;
const TESTED: usize = 4 * 3;

/// Instances that are older than the trail, and have been restarted, with their state in `terraform.tfstate`.
fn old_instances() -> (Cloud, Sandbox) {
    let mut estate = Estate::default();
    let mut in_state = Vec::new();
    for id in ids() {
        estate.launch(&id, json!({}));
        estate.set_age(&id, 400, 300);
        estate.set_attribute(&id, PROTECTION, json!(true));
        estate.set_attribute(&id, "UserData", json!("b25l"));
        let attributes = json!({
            "id": id,
            "arn": format!("arn:aws:ec2:{REGION}:{ACCOUNT}:instance/{id}"),
            "disable_api_termination": true,
            "disable_api_stop": false,
            "instance_initiated_shutdown_behavior": "stop",
            // The SHA-1 of "one", as providers before version 6 keep it.
            "user_data": "fe05bcdcdc4928012781a5f1a2a77cbb5398e106",
            "user_data_base64": null,
        });
        in_state.push(json!({"index_key": id, "attributes": attributes}));
    }
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    let state = state_of(vec![resource_in_state("aws_instance", "node", in_state)]);
    sandbox.write("terraform.tfstate", state).write("c.toml", UNPACED);
    (cloud, sandbox)
}

#[test]
fn a_young_state_and_the_trail_prove_all_but_what_changed() {
    let (cloud, sandbox) = old_instances();
    cloud.edit(|estate| {
        estate.modify("i-001", PROTECTION, json!(false), TimeDelta::minutes(20));
        // Before the state was written, by an apply that need not have looked at it.
        estate.modify("i-002", "DisableApiStop", json!(true), TimeDelta::days(80));
        estate.modify("i-003", "InstanceInitiatedShutdownBehavior", json!("terminate"), TimeDelta::days(1));
        estate.modify("i-004", "UserData", json!("dHdv"), TimeDelta::days(1));
    });
    let found = [
        "drift i-001 DisableApiTermination",
        "drift i-002 DisableApiStop",
        "drift i-003 InstanceInitiatedShutdownBehavior",
        "drift i-004 UserData",
    ];
    let scanned = scan(&cloud, &sandbox, "terraform.tfstate", &found);
    assert_eq!((scanned.readings, scanned.pages_of_trail), (4 + TESTED, 1));
}

#[test]
fn a_state_that_may_be_older_than_the_trail_proves_nothing() {
    let (cloud, sandbox) = old_instances();
    cloud.edit(|estate| estate.modify("i-001", PROTECTION, json!(false), TimeDelta::days(100)));
    let state = sandbox.read("terraform.tfstate");
    sandbox.write("pulled.tfstate", &state).write("clone/terraform.tfstate", &state).write("clone/.git/HEAD", "");
    let file = std::fs::File::options().write(true).open(sandbox.path("terraform.tfstate")).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_hours(24 * 120)).unwrap();
    // The loopback S3 dates every object in 2020.
    cloud.edit(|estate| drop(estate.objects.insert("/states/terraform.tfstate".into(), state.into())));

    let found = ["drift i-001 DisableApiTermination"];
    for source in ["terraform.tfstate", "pulled.tfstate", "clone/terraform.tfstate", "s3://states/terraform.tfstate"] {
        assert_eq!(scan(&cloud, &sandbox, source, &found).readings, ALL_FOUR, "{source}");
    }
}

#[test]
fn a_copy_is_as_young_as_its_newest_instance() {
    let (cloud, sandbox) = old_instances();
    cloud.edit(|estate| estate.set_age("i-050", 10, 10));
    sandbox.write("pulled.tfstate", sandbox.read("terraform.tfstate"));
    assert_eq!(scan(&cloud, &sandbox, "pulled.tfstate", &[]).readings, TESTED);
}

#[test]
fn what_the_state_saw_is_proved_and_not_what_the_code_wants() {
    let (cloud, sandbox) = old_instances();
    let names = json!(Vec::from_iter(ids()));
    let node =
        format!("for_each = toset({names})\n disable_api_termination = each.key != \"i-009\"\n user_data = \"one\"");
    sandbox.write("main.tf", format!("resource \"aws_instance\" \"node\" {{\n{node}\n}}"));
    let report = sandbox.json("check . --config c.toml", 1);
    assert_eq!(findings(&report), ["drift i-009 DisableApiTermination"]);
    assert_eq!(cloud.take_calls()["DescribeInstanceAttribute"], 6);
}
