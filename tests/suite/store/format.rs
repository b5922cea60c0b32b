//! A database of format 1, as the release that had only that format wrote it.

use serde_json::{Value, json};

use super::{DB, column, happenings, sql};
use crate::support::binary::{Sandbox, findings, manifest};
use crate::support::cloud::Cloud;
use crate::support::estate::Estate;

const OPEN: [&str; 3] = ["drift i-a KeyName,UserData", "missing i-gone", "outdated i-member ImageId"];
const CHECK: &str = "check web.yaml --config c.toml --db fleetdrift.db";

pub fn restore(sandbox: &Sandbox) {
    column::<String>(sandbox, include_str!("../../data/format-1.sql"));
}

/// What its last scan saw. Before that, `i-gone` was there and had drifted, and version 2 could still be read.
fn world() -> (Cloud, Sandbox) {
    let mut estate = Estate::default();
    estate.launch("i-a", json!({}));
    estate.set_attribute("i-a", "UserData", json!("ZWNobyBsaXZl"));
    for image in ["ami-00000001", "ami-00000002", "ami-00000003"] {
        estate.add_version("pool", json!({"ImageId": image}));
    }
    estate.add_group("pool", json!({}));
    estate.add_member("i-member", "pool", 2, json!({"ImageId": "ami-00000002"}));
    estate.versions.remove(&("lt-pool".into(), 2));
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    let web = manifest("Instance", "web", "i-a", "keyName: new, userData: ZWNobyBvaw==, subnetId: subnet-other");
    sandbox.write("web.yaml", web + &manifest("Instance", "gone", "i-gone", "keyName: new"));
    sandbox.write("c.toml", "[[ignore]]\nfield = 'SubnetId'\nreason = 'moved'");
    (cloud, sandbox)
}

#[track_caller]
fn is_whole(sandbox: &Sandbox, db: &str) -> Value {
    let report = sandbox.json(&format!("report --db {db}"), 1);
    assert_eq!(findings(&report), OPEN);
    assert_eq!((report["resources"].as_array().unwrap().len(), &report["ignored"][0]["reason"]), (3, &json!("moved")));
    assert_eq!(report["causes"], json!({}), "what it stored was found by a looser rule");
    for (id, life) in [
        ("i-a", &["first_seen", "opened"][..]),
        ("i-gone", &["first_seen", "opened", "gone", "opened", "resolved"]),
        ("i-member", &["first_seen", "opened"]),
        ("lt-pool", &["first_seen"; 4]),
        ("pool", &["first_seen"]),
    ] {
        assert_eq!(happenings(&sandbox.json(&format!("history {id} --db {db}"), 0)), life, "{id}");
    }
    report
}

#[test]
fn it_is_read_and_copied_as_it_is() {
    let sandbox = Sandbox::offline();
    restore(&sandbox);
    let before = sandbox.read(DB);
    assert_eq!(sandbox.run("backup copy.db").code, 0);
    assert_eq!(is_whole(&sandbox, DB), is_whole(&sandbox, "copy.db"));
    assert!(happenings(&sandbox.json("changes --from 2020-01-01 --to 2100-01-01", 0)).contains(&"gone"));
    assert!(sandbox.read(DB) == before);
}

#[test]
fn a_scan_migrates_it_and_opens_and_resolves_nothing() {
    let (cloud, sandbox) = world();
    restore(&sandbox);
    let lives = || column::<String>(&sandbox, "SELECT json_array(finding_id, opened_at, resolved_at) FROM findings");
    let (stored, before) = (is_whole(&sandbox, DB), lives());
    // The stored declarations stand in for a file that cannot be read.
    let declarations = sandbox.read("web.yaml");
    assert_eq!(findings(&sandbox.write("web.yaml", "{").json(CHECK, 2)), OPEN);
    let scanned = sandbox.write("web.yaml", declarations).json(CHECK, 1);
    assert_eq!(sql(&sandbox, "SELECT count(*) FROM findings WHERE look_up_at = opened_at AND causes IS NULL"), Some(2));
    assert_eq!(scanned["findings"][1]["differences"][0]["since"], stored["findings"][1]["since"]);
    // Advice is worked out afresh at each scan, and a difference had no time of its own.
    let without_advice = |report: &serde_json::Value| {
        let mut findings = report["findings"].as_array().unwrap().clone();
        for lineage in findings.iter_mut().filter_map(|finding| finding.get_mut("lineage")?.as_object_mut()) {
            lineage.retain(|key, _| key != "command" && key != "warning");
        }
        for difference in findings.iter_mut().flat_map(|finding| finding["differences"].as_array_mut().unwrap()) {
            difference.as_object_mut().unwrap().remove("since");
        }
        findings
    };
    assert_eq!((without_advice(&scanned), lives()), (without_advice(&stored), before));
    assert_eq!(
        cloud.take_calls().get("DescribeInstanceAttribute"),
        Some(&1),
        "a newer normaliser reads the user data again"
    );
    assert_eq!(is_whole(&sandbox, DB), scanned);
    assert_eq!(sandbox.json(&format!("report --at {}", stored["finished_at"].as_str().unwrap()), 1), stored);
    assert!(sql(&sandbox, "SELECT max(version) FROM _sqlx_migrations") > Some(1));
}
