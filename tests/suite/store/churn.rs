//! Groups whose members come and go: what that costs, and that the past reads as it was.

use serde_json::{Value, json};

use super::retention::age;
use super::{DB, bodies, sql};
use crate::check::one_instance;
use crate::support::binary::{Sandbox, findings};
use crate::support::churn::Churn;
use crate::support::estate::{Estate, tags};

const CHECK: &str = "check --live live --db fleetdrift.db";

#[test]
fn a_replaced_member_with_a_finding_costs_under_a_kilobyte_and_each_scan_reads_as_it_was() {
    let sandbox = Sandbox::offline();
    let mut estate = Estate::default();
    let mut churn = Churn::start(&mut estate, 2, 100, 1, 7);
    let scan = |estate: &Estate| {
        estate.record(&sandbox.path("live"));
        sandbox.json(CHECK, 1)
    };
    // Pages are too coarse a measure for so few members.
    let used = || sql(&sandbox, "SELECT sum(pgsize - unused) FROM dbstat").unwrap();
    let mut reports = vec![scan(&estate)];
    let before = used();
    for _ in 0..10 {
        churn.replace(&mut estate, 10);
        reports.push(scan(&estate));
    }
    let each = (used() - before) / 100;
    assert!(each < 1000, "{each} bytes");
    assert_eq!(findings(&reports[10]).len(), 200);
    for report in reports.iter().step_by(3) {
        assert!(sandbox.json(&format!("report --at {}", report["finished_at"].as_str().unwrap()), 1) == *report);
    }
}

#[test]
fn a_groups_history_names_the_members_that_came_went_and_changed() {
    let sandbox = Sandbox::offline();
    let mut estate = Estate::default();
    let mut churn = Churn::start(&mut estate, 1, 12, 2, 1);
    let group = churn.members[0].1.clone();
    estate.record(&sandbox.path("live"));
    sandbox.json(CHECK, 0);
    let before = churn.members.clone();
    churn.replace(&mut estate, 1);
    let came = &churn.members[0].0;
    let (went, _) = before.iter().find(|member| !churn.members.contains(member)).unwrap();
    let listed = &mut estate.groups.get_mut(&group).unwrap()["Instances"][0];
    listed["LifecycleState"] = json!("Standby");
    let resting = listed["InstanceId"].as_str().unwrap().to_owned();
    estate.record(&sandbox.path("live"));
    sandbox.json(CHECK, 0);

    let history = sandbox.json(&format!("history {group}"), 0);
    let changes = history["events"][1]["changes"].as_array().unwrap();
    let state_of = |id: &str| {
        let change = changes.iter().find(|change| change["field"] == format!("Instances[{id}].LifecycleState"));
        change.map(|change| json!([change["from"], change["to"]]))
    };
    assert_eq!(state_of(came), Some(json!([Value::Null, "InService"])));
    assert_eq!(state_of(went), Some(json!(["InService", Value::Null])));
    assert_eq!(state_of(&resting), Some(json!(["InService", "Standby"])));
    assert_eq!(changes.len(), 5 + 5 + 1, "{changes:?}");
}

/// The first instance's first snapshot is the base of all the others.
fn scrubs_a_secret_from_a_base(is_pruned_first: bool) {
    let (cloud, sandbox) = one_instance();
    let set_token = |token| cloud.edit(|estate| estate.change("i-a", json!({"Tags": tags(&[("Token", token)])})));
    cloud.edit(|estate| estate.launch("i-b", json!({"Tags": tags(&[("Token", "plain")])})));
    for token in ["first-MARKER", "second-MARKER-2"] {
        set_token(token);
        sandbox.json("check --db fleetdrift.db", 0);
    }
    if is_pruned_first {
        age(&sandbox, 10);
        sandbox.write("c.toml", "retention = '5d'").json("check --db fleetdrift.db --config c.toml", 0);
        assert!(!bodies(&sandbox, "TRUE").concat().contains("first-MARKER"));
    }
    assert!(sandbox.read(DB).contains("first-MARKER"));
    let neighbour = bodies(&sandbox, "series = 'instance' AND key = 'i-b'");

    let template = "Parameters: {P: {Type: String, NoEcho: true}}\nResources:\n  Box:\n    Type: AWS::EC2::Instance\n    \
                    Properties: {Tags: [{Key: Token, Value: !Ref P}]}";
    cloud.edit(|estate| estate.add_stack("box", template, &[("Box", "EC2::Instance", "i-a")], json!({})));
    for _ in 0..2 {
        sandbox.write("box.yaml", template).json("check box.yaml --db fleetdrift.db", 0);
    }
    assert!(!sandbox.read(DB).contains("MARKER") && !bodies(&sandbox, "TRUE").concat().contains("MARKER"));
    assert_eq!(bodies(&sandbox, "series = 'instance' AND key = 'i-b'"), neighbour);
}

#[test]
fn a_secret_is_scrubbed_from_a_base_and_its_neighbours_stay_as_they_were() {
    scrubs_a_secret_from_a_base(false);
}

#[test]
fn a_secret_is_scrubbed_from_a_base_that_has_outlived_its_record() {
    scrubs_a_secret_from_a_base(true);
}
