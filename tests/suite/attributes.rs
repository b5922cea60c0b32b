//! Per-instance attributes: each is read, or shown by CloudTrail to be unchanged, or the scan is incomplete.

mod members;
mod states;

use std::time::Duration;

use chrono::{TimeDelta, Utc};
use serde_json::{Value, json};

use crate::support::binary::{Sandbox, findings, manifest, unverified};
use crate::support::cloud::{ALWAYS, Cloud, Fault};
use crate::support::estate::Estate;
use crate::support::trail::Logged;

/// More than are always read.
const MANY: usize = 120;
const PROTECTION: &str = "DisableApiTermination";
const UNPACED: &str = "[scan]\nrate_share = 0\n";

fn ids() -> impl Iterator<Item = String> {
    (0..MANY).map(|number| format!("i-{number:03}"))
}

struct Scanned {
    report: Value,
    readings: usize,
    pages_of_trail: usize,
}

/// Each finding must be among `found`, and nothing may be unverified.
fn scan(cloud: &Cloud, sandbox: &Sandbox, arguments: &str, found: &[&str]) -> Scanned {
    cloud.take_calls();
    let report = sandbox.json(&format!("check --config c.toml {arguments}"), i32::from(!found.is_empty()));
    assert_eq!(findings(&report), found);
    assert_eq!(unverified(&report), [""; 0]);
    let calls = cloud.take_calls();
    let made = |action| calls.get(action).copied().unwrap_or(0);
    Scanned { report, readings: made("DescribeInstanceAttribute"), pages_of_trail: made("LookupEvents") }
}

/// Manifests say what is wanted and not what was seen, so only a reading can start a proof.
fn protected_by_manifests() -> (Cloud, Sandbox) {
    let mut estate = Estate::default();
    for id in ids() {
        estate.launch(&id, json!({}));
        estate.set_attribute(&id, PROTECTION, json!(true));
    }
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    let manifests = ids().map(|id| manifest("Instance", &id, &id, "disableAPITermination: true"));
    sandbox.write("all.yaml", String::from_iter(manifests)).write("c.toml", UNPACED);
    (cloud, sandbox)
}

const STORED: &str = "all.yaml --db fleetdrift.db";

#[test]
fn what_nothing_proves_is_all_read_and_then_followed_by_its_events() {
    let (cloud, sandbox) = protected_by_manifests();
    cloud.edit(|estate| estate.set_attribute("i-119", PROTECTION, json!(false)));
    let first = scan(&cloud, &sandbox, STORED, &["drift i-119 DisableApiTermination"]);
    assert_eq!((first.readings, first.pages_of_trail), (MANY, 0));
    assert!(first.report["scopes"][0]["attributes_as_of"].is_null());

    cloud.edit(|estate| {
        estate.modify("i-119", PROTECTION, json!(true), TimeDelta::zero());
        estate.modify("i-007", PROTECTION, json!(false), TimeDelta::zero());
    });
    let second = scan(&cloud, &sandbox, STORED, &["drift i-007 DisableApiTermination"]);
    assert_eq!((second.readings, second.pages_of_trail), (2 + 3, 1));
    let as_of: chrono::DateTime<Utc> =
        second.report["scopes"][0]["attributes_as_of"].as_str().unwrap().parse().unwrap();
    assert!(as_of <= Utc::now() - TimeDelta::minutes(15) && as_of > Utc::now() - TimeDelta::hours(1));
    assert!(sandbox.run("report").stdout.contains(&format!("as of {}", as_of.format("%F %R UTC"))));

    // A repair shows before its event has arrived.
    cloud.edit(|estate| estate.set_attribute("i-007", PROTECTION, json!(true)));
    assert!(scan(&cloud, &sandbox, STORED, &[]).readings < 10);
    assert_eq!(scan(&cloud, &sandbox, &format!("{STORED} --deep"), &[]).readings, MANY);
}

#[test]
fn every_form_of_the_call_is_understood_or_ends_the_proof() {
    let call = |parameters| Logged::call("ModifyInstanceAttribute", "alice", parameters);
    let switched_off = json!({"instanceId": "i-007", "disableApiTermination": {"value": false}});
    let forms = [
        (call(json!({"instanceId": "i-007", "attribute": "disableApiTermination", "value": "false"})), 4),
        (call(json!({"instanceId": "i-007"})), 4),
        (call(switched_off.clone()).with(json!({"errorCode": "Server.InternalError"})), 4),
        (call(json!({"omitted": true})), MANY),
    ];
    for (logged, readings) in forms {
        let (cloud, sandbox) = protected_by_manifests();
        scan(&cloud, &sandbox, STORED, &[]);
        cloud.edit(|estate| {
            estate.set_attribute("i-007", PROTECTION, json!(false));
            estate.trail.push(logged);
            estate.trail.push(call(json!({"instanceId": "i-008", "sourceDestCheck": {"value": true}})));
            let dry_run = json!({"errorCode": "Client.DryRunOperation", "requestParameters": {"instanceId": "i-009"}});
            estate.trail.push(call(switched_off.clone()).with(dry_run));
            estate.trail.push(call(json!(null)).with(json!({"errorCode": "Client.UnauthorizedOperation"})));
        });
        assert_eq!(scan(&cloud, &sandbox, STORED, &["drift i-007 DisableApiTermination"]).readings, readings);
    }
}

#[test]
fn without_cloudtrail_all_is_read() {
    let (cloud, sandbox) = protected_by_manifests();
    scan(&cloud, &sandbox, STORED, &[]);
    assert_eq!(scan(&cloud, &sandbox, STORED, &[]).pages_of_trail, 1);
    cloud.fail("LookupEvents", Fault::Denied, ALWAYS);
    cloud.edit(|estate| estate.set_attribute("i-007", PROTECTION, json!(false)));
    let denied = scan(&cloud, &sandbox, STORED, &["drift i-007 DisableApiTermination"]);
    assert_eq!(denied.readings, MANY);
    assert!(denied.report["warnings"].to_string().contains("cloudtrail:LookupEvents"), "{}", denied.report["warnings"]);

    sandbox.write("c.toml", format!("{UNPACED}[cloudtrail]\nenabled = false"));
    let switched_off = scan(&cloud, &sandbox, STORED, &["drift i-007 DisableApiTermination"]);
    assert_eq!((switched_off.readings, switched_off.pages_of_trail), (MANY, 0));
}

#[test]
fn a_trail_that_a_reading_contradicts_is_not_believed() {
    let (cloud, sandbox) = protected_by_manifests();
    scan(&cloud, &sandbox, STORED, &[]);
    cloud.edit(|estate| estate.attributes.clear());
    let found = Vec::from_iter(ids().map(|id| format!("drift {id} {PROTECTION}")));
    let scanned = scan(&cloud, &sandbox, STORED, &Vec::from_iter(found.iter().map(String::as_str)));
    assert_eq!(scanned.readings, MANY);
    assert!(scanned.report["warnings"].to_string().contains("with no event in CloudTrail"));
}

#[test]
fn a_scan_that_runs_out_of_time_is_incomplete_and_the_next_goes_on_from_there() {
    let (cloud, sandbox) = protected_by_manifests();
    cloud.edit(|estate| estate.change("i-119", json!({"KeyName": "other"})));
    sandbox.write("all.yaml", sandbox.read("all.yaml").replace("disableAPI", "keyName: ops, disableAPI"));
    cloud.fail("DescribeInstanceAttribute", Fault::Slow(Duration::from_secs(600)), 110..usize::MAX);
    sandbox.write("c.toml", format!("{UNPACED}deadline = '20s'"));
    let report = sandbox.json(&format!("check --config c.toml {STORED}"), 2);
    assert!(report["errors"][0]["message"].as_str().unwrap().contains("before 10 per-instance attributes"), "{report}");
    assert_eq!(findings(&report), ["drift i-119 KeyName"]);
    assert_eq!(unverified(&report).len(), 10);

    cloud.heal();
    assert_eq!(scan(&cloud, &sandbox, STORED, &["drift i-119 KeyName"]).readings, 10 + 3);
}

#[test]
fn a_budget_goes_to_what_has_changed_and_passes_no_reading_that_an_event_has_overtaken() {
    let (cloud, sandbox) = protected_by_manifests();
    scan(&cloud, &sandbox, STORED, &[]);
    cloud.edit(|estate| {
        for id in ["i-007", "i-008"] {
            estate.modify(id, PROTECTION, json!(false), TimeDelta::zero());
        }
    });
    sandbox.write("c.toml", format!("{UNPACED}attribute_budget = 1"));
    let report = sandbox.json(&format!("check --config c.toml {STORED}"), 1);
    assert_eq!((findings(&report).len(), unverified(&report).len()), (1, 1));
}
