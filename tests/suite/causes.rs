//! Who did it, and since when: how far back the daemon looks, and when it asks.

mod calls;

use chrono::{Duration, Utc};
use serde_json::{Value, json};

use crate::check::one_instance;
use crate::store::sql;
use crate::support::binary::{Daemon, Sandbox, eventually, findings, manifest};
use crate::support::cloud::{ALWAYS, Cloud, Fault};
use crate::support::estate::tags;
use crate::support::trail::Logged;

const CONFIG: &str = "[scan]\nrate_share = 0";

fn serve(sandbox: &Sandbox, declarations: &str) -> Daemon {
    let daemon = sandbox.write("c.toml", CONFIG).serve(&format!("{declarations} --config c.toml"));
    daemon.scan();
    daemon
}

fn declare(sandbox: &Sandbox, properties: &str) {
    sandbox.write("web.yaml", manifest("Instance", "web", "i-a", properties));
}

/// Once every look-up that is due has been made, each cause of an open finding as `id field user`, sorted.
fn blamed(sandbox: &Sandbox) -> Vec<String> {
    let due = || format!("SELECT count(*) FROM findings WHERE look_up_at <= {}", Utc::now().timestamp_millis());
    eventually("the look-ups end", || (sql(sandbox, &due()) == Some(0)).then_some(()));
    blamed_in(&serde_json::from_str(&sandbox.run("report --format json").stdout).unwrap())
}

fn blamed_in(report: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for finding in report["findings"].as_array().unwrap() {
        let id = finding["resource"]["id"].as_str().unwrap();
        for cause in report["causes"][finding["id"].as_str().unwrap()].as_array().into_iter().flatten() {
            let user = cause["who"].as_str().unwrap().rsplit('/').next().unwrap();
            let mut fields = cause["fields"].as_array().unwrap().clone();
            if fields.is_empty() {
                fields.push(finding["kind"].clone());
            }
            lines.extend(fields.iter().map(|field| format!("{id} {} {user}", field.as_str().unwrap())));
        }
    }
    lines.sort();
    lines
}

fn modify(user: &str, attribute: &str, value: Value) -> Logged {
    let parameters = json!({"instanceId": "i-a", attribute: {"value": value}, "clientToken": "hunter2"});
    Logged::call("ModifyInstanceAttribute", user, parameters).on(&["i-a"])
}

fn tag(user: &str, id: &str, key: &str, value: &str) -> Logged {
    let parameters =
        json!({"resourcesSet": {"items": [{"resourceId": id}]}, "tagSet": {"items": [{"key": key, "value": value}]}});
    Logged::call("CreateTags", user, parameters).on(&[id])
}

fn days_ago(days: i64, call: Logged) -> Logged {
    call.at(Utc::now() - Duration::days(days))
}

fn change(cloud: &Cloud, patch: Value, calls: impl IntoIterator<Item = Logged>) {
    cloud.edit(|estate| {
        estate.change("i-a", patch);
        estate.trail.extend(calls);
    });
}

fn since(report: &Value, field: &str) -> Value {
    let differences = report["findings"][0]["differences"].as_array().unwrap();
    differences.iter().find(|difference| difference["field"] == field).unwrap()["since"].clone()
}

#[test]
fn each_difference_has_its_own_since_and_author_and_an_unchanged_scan_stores_neither_again() {
    let (cloud, sandbox) = one_instance();
    change(&cloud, json!({"Tags": tags(&[("team", "core")])}), []);
    declare(&sandbox, "instanceType: t3.small, tags: [{key: team, value: core}]");
    let daemon = serve(&sandbox, "web.yaml");
    change(&cloud, json!({"InstanceType": "t3.large"}), [modify("alice", "instanceType", json!("t3.large"))]);
    let first = daemon.scan();
    assert_eq!(blamed(&sandbox), ["i-a InstanceType alice"]);

    change(&cloud, json!({"Tags": tags(&[("team", "data")])}), [tag("bob", "i-a", "team", "data")]);
    let second = daemon.scan();
    assert_eq!(blamed(&sandbox), ["i-a InstanceType alice", "i-a Tags[team] bob"]);
    assert_eq!(since(&second, "InstanceType"), first["findings"][0]["since"]);
    assert!(since(&second, "Tags[team]").as_str() > first["finished_at"].as_str());
    let text = sandbox.run("report").stdout;
    assert!(text.lines().any(|line| line.contains("Tags[team]") && line.contains("since 20")), "{text}");
    let events = sandbox.json("history i-a", 0)["events"].take();
    let revised = events.as_array().unwrap().iter().find(|event| event["event"] == "revised").unwrap();
    assert_eq!(revised["causes"][0]["fields"], json!(["Tags[team]"]));
    let then = sandbox.json(&format!("report --at {}", first["finished_at"].as_str().unwrap()), 1);
    assert_eq!(blamed_in(&then), ["i-a InstanceType alice"]);

    let records = sql(&sandbox, "SELECT count(*) FROM records");
    cloud.take_calls();
    assert_eq!(daemon.scan()["findings"], second["findings"]);
    assert_eq!(sql(&sandbox, "SELECT count(*) FROM records"), records);
    assert_eq!((blamed(&sandbox).len(), cloud.take_calls().get("LookupEvents")), (2, None));

    // Once a field has been equal again, its old author is not behind its next difference.
    change(&cloud, json!({"InstanceType": "t3.small"}), []);
    daemon.scan();
    change(&cloud, json!({"InstanceType": "t3.nano"}), []);
    let last = daemon.scan();
    assert_eq!(blamed(&sandbox), ["i-a Tags[team] bob"]);
    assert_eq!(since(&last, "Tags[team]"), since(&second, "Tags[team]"));
    assert!(since(&last, "InstanceType").as_str() > second["finished_at"].as_str());
    daemon.terminate();
    assert!(!sandbox.read("fleetdrift.db").contains("hunter2"));
}

#[test]
fn a_first_scan_names_the_last_call_that_set_the_live_value_and_who_launched_a_stray() {
    let (cloud, sandbox) = one_instance();
    let calls = [
        days_ago(80, modify("early", "instanceType", json!("t3.large"))),
        days_ago(40, modify("alice", "instanceType", json!("t3.large"))),
        days_ago(30, modify("refused", "instanceType", json!("t3.large")).with(json!({"errorCode": "Client.Denied"}))),
        days_ago(20, modify("bystander", "disableApiStop", json!(true))),
        days_ago(9, Logged::call("RunInstances", "carol", json!({})).on(&["i-stray"])),
        days_ago(8, tag("bystander", "i-stray", "team", "core")),
    ];
    change(&cloud, json!({"InstanceType": "t3.large"}), calls);
    cloud.edit(|estate| {
        for (id, age) in [("i-stray", 9), ("i-ancient", 400)] {
            estate.launch(id, json!({}));
            let launched = json!((Utc::now() - Duration::days(age)).format("%FT%TZ").to_string());
            estate.instances.get_mut(id).unwrap()["NetworkInterfaces"][0]["Attachment"]["AttachTime"] = launched;
        }
        let read = Logged::call("DescribeInstanceAttribute", "reader", json!({})).on(&["i-a"]);
        estate.trail.extend(vec![days_ago(1, read); 60]);
    });
    declare(&sandbox, "instanceType: t3.small, keyName: other");
    let _daemon = serve(&sandbox, "web.yaml");
    assert_eq!(blamed(&sandbox), ["i-a InstanceType alice", "i-stray unmanaged carol"]);
    assert_eq!(cloud.take_calls()["LookupEvents"], 3, "two pages for one, and none for what is older than the log");
    assert!(sandbox.run("report --all").stdout.contains("user/carol called RunInstances"));
}

#[test]
fn nobody_is_named_for_a_changed_declaration_or_by_a_call_from_before_the_field_was_last_equal() {
    let (cloud, sandbox) = one_instance();
    let old_calls = [
        days_ago(3, modify("early", "instanceType", json!("t3.large"))),
        days_ago(3, modify("early", "disableApiTermination", json!(true))),
        days_ago(3, modify("early", "instanceInitiatedShutdownBehavior", json!("stop"))),
    ];
    change(&cloud, json!({"Tags": tags(&[("team", "core")])}), old_calls);
    cloud.edit(|estate| estate.set_attribute("i-a", "InstanceInitiatedShutdownBehavior", json!("stop")));
    let unchanged = "instanceType: t3.small, disableAPITermination: false";
    declare(&sandbox, &format!("{unchanged}, tags: [{{key: team, value: core}}]"));
    let daemon = serve(&sandbox, "web.yaml");

    change(&cloud, json!({"InstanceType": "t3.large"}), [tag("tagger", "i-a", "team", "core")]);
    cloud.edit(|estate| estate.set_attribute("i-a", "DisableApiTermination", json!(true)));
    let edited = "instanceInitiatedShutdownBehavior: terminate, tags: [{key: team, value: data}]";
    declare(&sandbox, &format!("{unchanged}, {edited}"));
    let fields = "DisableApiTermination,InstanceInitiatedShutdownBehavior,InstanceType,Tags[team]";
    assert_eq!(findings(&daemon.scan()), [format!("drift i-a {fields}")]);
    assert_eq!(blamed(&sandbox), [""; 0]);
    assert!(sandbox.run("report").stdout.contains("cloudtrailv2"));
}

#[test]
fn a_call_is_found_though_scans_that_did_not_read_its_field_came_after_it() {
    let (cloud, sandbox) = one_instance();
    declare(&sandbox, "instanceType: t3.small, disableAPITermination: false");
    let daemon = serve(&sandbox, "web.yaml");
    let calls =
        [modify("alice", "instanceType", json!("t3.large")), modify("bob", "disableApiTermination", json!(true))];
    change(&cloud, json!({"InstanceType": "t3.large"}), calls);
    cloud.edit(|estate| estate.set_attribute("i-a", "DisableApiTermination", json!(true)));
    // The log's times are whole seconds.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    for denied in ["DescribeInstances", "DescribeInstanceAttribute"] {
        cloud.fail(denied, Fault::Denied, ALWAYS);
        daemon.scan();
        daemon.scan();
        cloud.heal();
    }
    daemon.scan();
    assert_eq!(blamed(&sandbox), ["i-a DisableApiTermination bob", "i-a InstanceType alice"]);
}

#[test]
fn an_event_that_arrives_late_is_found_stored_and_shown() {
    let (cloud, sandbox) = one_instance();
    declare(&sandbox, "instanceType: t3.large");
    let daemon = sandbox.write("c.toml", "[cloudtrail]\nretry = '5s'").serve("web.yaml --config c.toml");
    eventually("the first look", || cloud.take_calls().get("LookupEvents").copied());
    change(&cloud, json!({}), [days_ago(1, modify("alice", "instanceType", json!("t3.small")))]);
    let said = "user/alice called ModifyInstanceAttribute at ";
    eventually("the cause is shown", || daemon.get("/resource?id=i-a").1.contains(said).then_some(()));
    daemon.terminate();
    for text in [sandbox.run("report").stdout, sandbox.run("history i-a").stdout] {
        assert!(text.contains(said) && text.contains("UTC from 192.0.2.7, for InstanceType"), "{text}");
        assert!(!text.contains("cloudtrailv2"), "{text}");
    }
}

#[test]
fn what_an_older_release_stored_blames_nobody_for_an_open_finding_and_is_replaced() {
    let (cloud, sandbox) = one_instance();
    declare(&sandbox, "instanceType: t3.large");
    sandbox.json("check web.yaml --db fleetdrift.db", 1);
    let loose = r#"[{"at":"2026-12-01T00:00:00Z","who":"bystander","call":"AssociateAddress","from":null}]"#;
    sql(&sandbox, &format!("UPDATE findings SET causes = '{loose}'"));
    for command in ["report", "history i-a"] {
        assert!(!sandbox.run(command).stdout.contains("bystander"));
    }
    change(&cloud, json!({}), [days_ago(1, modify("alice", "instanceType", json!("t3.small")))]);
    let _daemon = serve(&sandbox, "web.yaml");
    assert_eq!(blamed(&sandbox), ["i-a InstanceType alice"]);
}

#[test]
fn a_trail_that_is_denied_or_hangs_spoils_no_scan_and_leaves_a_link() {
    for fault in [Fault::Denied, Fault::Slow(std::time::Duration::from_secs(600))] {
        let (cloud, sandbox) = one_instance();
        cloud.fail("LookupEvents", fault, ALWAYS);
        let daemon =
            sandbox.write("web.yaml", manifest("Instance", "web", "i-a", "instanceType: t3.large")).serve("web.yaml");
        eventually("the look", || cloud.take_calls().get("LookupEvents").copied());
        assert_eq!(daemon.scan()["complete"], true);
        assert!(sandbox.run("report").stdout.contains("cloudtrailv2/home?region=us-east-1#/events?ResourceName=i-a"));
        assert_eq!(cloud.take_calls().get("LookupEvents"), None);
    }
}

#[test]
fn only_the_author_of_the_value_that_is_live_is_named() {
    let (cloud, sandbox) = one_instance();
    let retag =
        |team, env, calls: Vec<Logged>| change(&cloud, json!({"Tags": tags(&[("team", team), ("env", env)])}), calls);
    retag("a", "a", vec![]);
    declare(&sandbox, "tags: [{key: team, value: a}, {key: env, value: a}]");
    let daemon = serve(&sandbox, "web.yaml");
    let both = json!({"tagSet": {"items": [{"key": "team", "value": "b"}, {"key": "env", "value": "b"}]}});
    retag("b", "b", vec![Logged::call("CreateTags", "bob", both).on(&["i-a"])]);
    daemon.scan();
    assert_eq!(blamed(&sandbox), ["i-a Tags[env] bob", "i-a Tags[team] bob"]);
    assert!(!sandbox.run("report").stdout.contains("cloudtrailv2"));

    retag("c", "b", vec![]);
    daemon.scan();
    assert_eq!(blamed(&sandbox), ["i-a Tags[env] bob"]);
    assert!(sandbox.run("report").stdout.contains("cloudtrailv2"));

    retag("d", "b", vec![tag("dan", "i-a", "team", "d")]);
    daemon.scan();
    daemon.scan();
    assert_eq!(blamed(&sandbox), ["i-a Tags[env] bob", "i-a Tags[team] dan"]);
    assert!(sandbox.run("history i-a").stdout.contains("for Tags[env], Tags[team]"));
}
