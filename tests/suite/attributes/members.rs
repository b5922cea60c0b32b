//! Members start with the attributes of their launch version.

use chrono::TimeDelta;
use serde_json::json;

use super::{MANY, PROTECTION, UNPACED, ids, scan};
use crate::support::binary::{Sandbox, findings};
use crate::support::cloud::{ALWAYS, Cloud, Fault};
use crate::support::estate::Estate;
use crate::support::generate;

fn group_launched(days_ago: i64) -> (Cloud, Sandbox) {
    let mut estate = Estate::default();
    estate.add_version("web", json!({PROTECTION: true, "UserData": "b25l"}));
    estate.add_group("web", json!({}));
    for id in ids() {
        estate.add_member(&id, "web", 1, json!({}));
        estate.set_age(&id, days_ago, days_ago);
    }
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    sandbox.write("c.toml", UNPACED);
    (cloud, sandbox)
}

#[test]
fn healthy_members_are_in_sync_and_only_the_changed_ones_are_read() {
    let (cloud, sandbox) = group_launched(30);
    let healthy = scan(&cloud, &sandbox, "", &[]);
    assert_eq!(healthy.report["summary"]["resources"]["in_sync"], MANY);
    assert_eq!((healthy.readings, healthy.pages_of_trail), (6, 1));

    cloud.edit(|estate| {
        estate.modify("i-001", PROTECTION, json!(false), TimeDelta::days(29));
        estate.modify("i-002", "UserData", json!("dHdv"), TimeDelta::days(3));
        estate.set_age("i-002", 30, 3);
        // Changed back, and only restarted.
        estate.modify("i-003", PROTECTION, json!(false), TimeDelta::days(9));
        estate.modify("i-003", PROTECTION, json!(true), TimeDelta::days(8));
        estate.set_age("i-004", 30, 3);
    });
    let changed = scan(&cloud, &sandbox, "", &["drift i-001 DisableApiTermination", "drift i-002 UserData"]);
    assert_eq!(changed.readings, 6 + 2);
}

#[test]
fn members_older_than_the_trail_are_read_but_for_the_user_data_of_those_that_never_stopped() {
    let (cloud, sandbox) = group_launched(200);
    cloud.edit(|estate| {
        estate.modify("i-001", PROTECTION, json!(false), TimeDelta::days(150));
        estate.modify("i-002", "UserData", json!("dHdv"), TimeDelta::days(150));
        estate.set_age("i-002", 200, 150);
    });
    let scanned = scan(&cloud, &sandbox, "", &["drift i-001 DisableApiTermination", "drift i-002 UserData"]);
    assert_eq!((scanned.readings, scanned.pages_of_trail), (MANY + 1 + 3, 0));
}

#[test]
fn an_attached_instance_may_have_been_launched_with_anything() {
    let (cloud, sandbox) = group_launched(30);
    cloud.edit(|estate| {
        estate.groups.get_mut("web").unwrap()["Instances"][5].as_object_mut().unwrap().remove("LaunchTemplate");
        estate.set_attribute("i-005", PROTECTION, json!(false));
    });
    assert_eq!(scan(&cloud, &sandbox, "", &["drift i-005 DisableApiTermination"]).readings, 6 + 2);
}

#[test]
fn every_page_of_the_trail_is_read_and_a_page_that_fails_proves_nothing() {
    let (cloud, sandbox) = group_launched(30);
    cloud.edit(|estate| {
        estate.modify("i-001", PROTECTION, json!(false), TimeDelta::days(20));
        for _ in 0..60 {
            estate.modify("i-002", "SourceDestCheck", json!(true), TimeDelta::days(2));
        }
    });
    let found = ["drift i-001 DisableApiTermination"];
    let whole = scan(&cloud, &sandbox, "--db fleetdrift.db", &found);
    assert_eq!((whole.readings, whole.pages_of_trail), (6 + 1, 2));
    assert_eq!(scan(&cloud, &sandbox, "--db fleetdrift.db", &found).pages_of_trail, 1);

    cloud.fail("LookupEvents", Fault::Denied, 1..ALWAYS.end);
    assert_eq!(scan(&cloud, &sandbox, "", &found).readings, MANY + 3);
}

#[test]
#[ignore = "slow in a debug build"]
fn among_ten_thousand_members_the_next_scan_finds_a_change_in_under_100_calls() {
    let planted = generate::group_members(100, 100, 9);
    let changed = planted.estate.instances.keys().nth(7777).unwrap().clone();
    let cloud = Cloud::start(planted.estate);
    let sandbox = Sandbox::with(&cloud.url);
    let first = sandbox.json("check --db fleetdrift.db", 1);
    assert_eq!(findings(&first), planted.findings);
    assert_eq!(first["summary"]["resources"]["in_sync"], 10_000 - planted.findings.len());
    assert!(cloud.take_calls().values().sum::<usize>() < 200);

    cloud.edit(|estate| estate.modify(&changed, PROTECTION, json!(true), TimeDelta::zero()));
    let next = sandbox.json("check --db fleetdrift.db", 1);
    assert_eq!(findings(&next)[0], format!("drift {changed} {PROTECTION}"));
    assert!(cloud.take_calls().values().sum::<usize>() < 100);
}

#[test]
fn the_daemon_finds_a_change_in_the_first_scan_after_its_event() {
    let (cloud, sandbox) = group_launched(200);
    let daemon = sandbox.serve("--config c.toml");
    assert_eq!(daemon.scan()["summary"]["resources"]["in_sync"], MANY);
    cloud.edit(|estate| estate.modify("i-077", PROTECTION, json!(false), TimeDelta::zero()));
    let report = daemon.scan();
    assert_eq!(findings(&report), ["drift i-077 DisableApiTermination"]);
    assert!(report["scopes"][0]["api_calls"].as_u64().unwrap() < 30, "{}", report["scopes"]);
}
