//! The stored past.

mod changes;
mod show;

use serde_json::{Value, json};

use crate::check::one_instance;
use crate::support::binary::{findings, manifest};
use crate::support::cloud::Fault;

fn told(events: &Value) -> Vec<String> {
    let line = |event: &Value| {
        let changes = event["changes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| format!(" {}:{}>{}", one["field"], one["from"], one["to"]));
        format!("{} {}{}", event["resource"]["id"], event["event"], String::from_iter(changes)).replace('"', "")
    };
    events["events"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn drift_that_came_and_went_stays_on_record_and_lost_sight_is_no_change() {
    let (cloud, sandbox) = one_instance();
    let daemon =
        sandbox.write("web.yaml", manifest("Instance", "web", "i-a", "instanceType: t3.small")).serve("web.yaml");
    let scan = || {
        daemon.scan();
        std::thread::sleep(std::time::Duration::from_millis(5));
        chrono::Utc::now().format("%FT%T%.3fZ").to_string()
    };
    let before = scan();
    cloud.edit(|estate| estate.change("i-a", json!({"InstanceType": "t3.large"})));
    let during = scan();
    cloud.fail("DescribeInstances", Fault::Denied, 0..usize::MAX);
    scan();
    cloud.heal();
    cloud.edit(|estate| estate.change("i-a", json!({"InstanceType": "t3.small"})));
    let after = scan();
    cloud.edit(|estate| estate.add_version("pool", json!({})));
    scan();
    cloud.edit(|estate| drop(estate.instances.remove("i-a")));
    scan();

    let life = [
        "i-a first_seen",
        "i-a changed InstanceType:t3.small>t3.large",
        "i-a opened",
        "i-a changed InstanceType:t3.large>t3.small",
        "i-a resolved",
        "i-a gone",
        "i-a opened",
    ];
    assert_eq!(told(&sandbox.json("history i-a", 0)), life);
    assert_eq!(told(&sandbox.json("history Instance/web", 0)), life);
    assert_eq!(told(&serde_json::from_str(&daemon.get("/api/v1/resources/i-a").1).unwrap()), life);
    assert_eq!(told(&sandbox.json(&format!("changes --from {before} --to {after}"), 0)), life[1..5]);
    assert_eq!(told(&sandbox.json(&format!("changes --from 1h --to {during}"), 0)), life[1..3]);
    let later = told(&serde_json::from_str(&daemon.get(&format!("/api/v1/changes?from={after}")).1).unwrap());
    assert_eq!(later, ["lt-pool appeared", "lt-pool:1 appeared", "i-a gone", "i-a opened"]);
    assert_eq!(findings(&sandbox.json(&format!("report --at {during}"), 1)), ["drift i-a InstanceType"]);
    assert!(sandbox.run("history i-a").stdout.contains("InstanceType: t3.small → t3.large"));

    sandbox.run("history i-").refused(&["no stored resource"]);
    sandbox.run("changes --from 1h --to 2h").refused(&["before its end"]);
    sandbox.run("changes --from 3h --to 2h").refused(&["no scan ended"]);
    assert_eq!(
        ["resources/i-z", "changes", "changes?from=3h&to=2h"].map(|path| daemon.get(&format!("/api/v1/{path}")).0),
        [404, 400, 400]
    );
}

#[test]
fn a_finding_that_gets_worse_is_revised_at_a_time_that_report_accepts_and_a_name_outlasts_its_instance() {
    let (cloud, sandbox) = one_instance();
    let check = "check web.yaml --db fleetdrift.db";
    cloud.edit(|estate| estate.change("i-a", json!({"Tags": [{"Key": "Name", "Value": "shop"}]})));
    sandbox
        .write("web.yaml", manifest("Instance", "web", "i-a", "instanceType: t3.large, keyName: ops"))
        .json(check, 1);
    cloud.edit(|estate| estate.change("i-a", json!({"KeyName": "other"})));
    sandbox.json(check, 1);
    let text = sandbox.run("changes --from 1h").stdout;
    let line =
        text.lines().find(|line| line.contains("drift revised") && line.contains("replacement required")).expect(&text);
    assert_eq!(findings(&sandbox.json(&format!("report --at {}", &line[..20]), 1)), ["drift i-a InstanceType,KeyName"]);
    cloud.edit(|estate| drop(estate.instances.remove("i-a")));
    sandbox.json(check, 1);
    assert!(told(&sandbox.json("history shop", 0)).contains(&"i-a revised".into()));
}

#[test]
fn a_finding_is_revised_when_any_of_its_fields_is_another_and_not_when_only_a_value_is() {
    let (cloud, sandbox) = one_instance();
    let declared = Vec::from_iter(["a", "b", "c", "d", "e", "f"].map(|key| format!("{{key: {key}, value: ok}}")));
    sandbox.write("web.yaml", manifest("Instance", "web", "i-a", &format!("tags: [{}]", declared.join(", "))));
    let revisions_with = |wrong_keys: &str, wrong_value: &str| {
        let tag = |key: char| json!({"Key": key, "Value": if wrong_keys.contains(key) { wrong_value } else { "ok" }});
        cloud.edit(|estate| estate.change("i-a", json!({"Tags": Vec::from_iter("abcdef".chars().map(tag))})));
        sandbox.json("check web.yaml --db fleetdrift.db", 1);
        told(&sandbox.json("history i-a", 0)).iter().filter(|event| *event == "i-a revised").count()
    };
    assert_eq!(revisions_with("abcde", "wrong"), 0);
    assert_eq!(revisions_with("abcde", "worse"), 0);
    assert_eq!(revisions_with("abcdf", "worse"), 1);
}
