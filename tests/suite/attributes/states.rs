//! A state proves what it saw, if it is known to be younger than the trail.

use std::time::{Duration, SystemTime};

use chrono::TimeDelta;
use serde_json::json;

use super::{MANY, PROTECTION, UNPACED, ids, scan};
use crate::support::binary::{Sandbox, findings};
use crate::support::cloud::Cloud;
use crate::support::estate::{ACCOUNT, Estate, REGION};
use crate::support::machine::{resource_in_state, state_of};
use crate::support::trail::Logged;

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
    sandbox.write_in_place("terraform.tfstate", state).write("c.toml", UNPACED);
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
    sandbox.write("pulled.tfstate", &state).write("clone/terraform.tfstate", &state);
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

const STORED: &str = "terraform.tfstate --db fleetdrift.db";

fn set_in_state(sandbox: &Sandbox, index: usize, name: &str, value: serde_json::Value) {
    let mut state: serde_json::Value = serde_json::from_str(&sandbox.read("terraform.tfstate")).unwrap();
    state["resources"][0]["instances"][index]["attributes"][name] = value;
    sandbox.write_in_place("terraform.tfstate", state.to_string());
}

#[test]
fn a_state_takes_the_whole_trail() {
    let (cloud, sandbox) = old_instances();
    cloud.edit(|estate| {
        estate.modify("i-001", PROTECTION, json!(false), TimeDelta::days(10));
        let unreadable = Logged::call("ModifyInstanceAttribute", "alice", json!(null));
        estate.trail.push(unreadable.at(chrono::Utc::now() - TimeDelta::days(2)));
    });
    assert_eq!(scan(&cloud, &sandbox, "terraform.tfstate", &["drift i-001 DisableApiTermination"]).readings, ALL_FOUR);
}

#[test]
fn what_a_failed_apply_left_in_the_state_is_read() {
    let (cloud, sandbox) = old_instances();
    cloud.edit(|estate| estate.set_age("i-002", 400, 400));
    scan(&cloud, &sandbox, STORED, &[]);

    set_in_state(&sandbox, 1, "disable_api_stop", json!(true));
    let parameters = json!({"instanceId": "i-001", "disableApiStop": {"value": true}});
    let refused = Logged::call("ModifyInstanceAttribute", "ci", parameters);
    cloud.edit(|estate| estate.trail.push(refused.with(json!({"errorCode": "Client.UnauthorizedOperation"}))));
    scan(&cloud, &sandbox, "terraform.tfstate", &["drift i-001 DisableApiStop"]);

    // The stop was refused, so the call that sets user data was never made.
    set_in_state(&sandbox, 2, "user_data", json!("two"));
    for _ in 0..2 {
        scan(&cloud, &sandbox, STORED, &["drift i-001 DisableApiStop", "drift i-002 UserData"]);
    }
}

#[test]
fn an_apply_raises_no_alarm_before_its_event_arrives() {
    let (cloud, sandbox) = old_instances();
    scan(&cloud, &sandbox, &format!("{STORED} --deep"), &[]);
    set_in_state(&sandbox, 1, "disable_api_termination", json!(false));
    cloud.edit(|estate| estate.set_attribute("i-001", PROTECTION, json!(false)));
    assert!(scan(&cloud, &sandbox, STORED, &[]).readings <= 1 + TESTED);
}

#[test]
fn a_reading_outlasts_a_scan_that_did_not_want_it() {
    let (cloud, sandbox) = old_instances();
    cloud.edit(|estate| estate.modify("i-001", PROTECTION, json!(false), TimeDelta::days(100)));
    let found = ["drift i-001 DisableApiTermination"];
    scan(&cloud, &sandbox, &format!("{STORED} --deep"), &found);
    cloud.edit(|estate| estate.change("i-001", json!({"State": {"Name": "pending"}})));
    sandbox.run(&format!("check --config c.toml {STORED}"));
    cloud.edit(|estate| estate.change("i-001", json!({"State": {"Name": "running"}})));
    scan(&cloud, &sandbox, STORED, &found);
}
