//! The daemon: its schedule, routes, metrics and logs, and what survives a restart.

use std::time::Duration;

use serde_json::json;

use crate::check::one_instance;
use crate::support::binary::{Sandbox, eventually, findings, manifest};
use crate::support::cloud::{Cloud, Fault};
use crate::support::estate::{Estate, tags};

#[test]
fn a_finding_opens_keeps_its_age_across_a_restart_and_resolves() {
    let (cloud, sandbox) = one_instance();
    let daemon =
        sandbox.write("infra/web.yaml", manifest("Instance", "web", "i-a", "imageId: ami-00000001")).serve("infra");
    daemon.scan();
    let scope = [("provider", "aws"), ("account", "111122223333"), ("region", "us-east-1")];
    assert_eq!((daemon.metric("findings", &scope), daemon.metric("scan_success", &scope)), (Some(0.0), Some(1.0)));

    cloud.edit(|estate| estate.change("i-a", json!({"ImageId": "ami-2"})));
    let opened = daemon.scan();
    let labels = [
        ("kind", "drift"),
        ("resource_kind", "instance"),
        ("resource_id", "i-a"),
        ("source", "infra"),
        ("address", "Instance/web"),
        ("owner", "infra"),
    ];
    let since = daemon.metric("finding_since_timestamp_seconds", &labels).unwrap();
    assert_eq!(daemon.metric("replacement_needed", &[&labels[..], &[("reason", "required")]].concat()), Some(1.0));
    assert_eq!(daemon.metric("differences", &[("field", "ImageId"), ("remedy", "replace")]), Some(1.0));
    assert_eq!(daemon.metric("resources", &[("status", "drifted")]), Some(1.0));
    assert_eq!(daemon.events("finding opened")[0]["resource"], "i-a");
    assert_eq!(sandbox.json("report", 1), opened, "the stored report is the served one, also while the daemon runs");
    assert!(daemon.terminate().success());

    cloud.fail("DescribeInstances", Fault::Slow(Duration::from_secs(3600)), 0..1);
    let daemon = sandbox.serve("infra");
    assert_eq!(
        (daemon.get("/readyz").0, daemon.metric("finding_since_timestamp_seconds", &labels)),
        (200, Some(since))
    );
    assert!(daemon.terminate().success(), "a scan in flight does not hold up a stop");

    cloud.heal();
    let daemon = sandbox.serve("infra");
    assert_eq!(daemon.scan()["findings"], opened["findings"]);
    cloud.edit(|estate| estate.change("i-a", json!({"ImageId": "ami-00000001"})));
    daemon.scan();
    assert_eq!(
        (
            daemon.metric("replacement_needed", &[]),
            daemon.metric("owner_findings", &[]),
            daemon.metric("findings", &[])
        ),
        (None, None, Some(0.0))
    );
    assert_eq!(
        (daemon.events("finding opened").len(), &daemon.events("finding resolved")[0]["resolution"]),
        (0, &json!("equal"))
    );
}

#[test]
fn it_scans_on_schedule_but_never_twice_at_once_and_a_scrape_calls_nothing() {
    let (cloud, sandbox) = one_instance();
    cloud.fail("DescribeInstances", Fault::Slow(Duration::from_millis(1600)), 0..2);
    let mut command = sandbox.command("serve --listen 127.0.0.1:0 --schedule");
    command.arg("* * * * * *");
    let daemon = sandbox.start(command);
    assert_eq!([daemon.get("/healthz").0, daemon.get("/readyz").0, daemon.get("/api/v1/report").0], [200, 503, 503]);
    eventually("three scans", || (daemon.events("scan finished").len() >= 3).then_some(()));
    assert_eq!(cloud.most_at_once("DescribeInstances"), 1);
    assert!(daemon.terminate().success());

    let daemon = sandbox.serve("");
    eventually("the first scan", || daemon.events("scan finished").pop());
    cloud.take_calls();
    assert_eq!(daemon.metric("api_requests_total", &[("action", "DescribeInstances"), ("outcome", "ok")]), Some(1.0));
    assert!(cloud.take_calls().is_empty());
}

#[test]
fn a_slow_scope_holds_back_no_other() {
    let (cloud, sandbox) = one_instance();
    cloud.fail("us-west-2", Fault::Slow(Duration::from_secs(3600)), 0..usize::MAX);
    let daemon =
        sandbox.start(sandbox.command("serve --listen 127.0.0.1:0 --schedule 1s --region us-east-1,us-west-2"));
    eventually("two scans of the quick scope", || (daemon.events("scan finished").len() >= 2).then_some(()));
    assert_eq!(daemon.metric("findings", &[("region", "us-east-1"), ("kind", "unmanaged")]), Some(1.0));
    assert!(daemon.get("/api/v1/report").1.contains("\"complete\": false"));
}

#[test]
fn a_scope_that_was_never_seen_exports_failure_and_no_zeros() {
    let (cloud, sandbox) = one_instance();
    cloud.fail("DescribeInstances", Fault::Denied, 0..usize::MAX);
    let daemon = sandbox.serve("");
    assert_eq!(daemon.scan()["complete"], false);
    assert_eq!(
        (daemon.metric("scan_success", &[]), daemon.metric("findings", &[]), daemon.get("/readyz").0),
        (Some(0.0), None, 503)
    );
}

#[test]
fn a_broken_source_keeps_its_last_good_content_across_a_restart() {
    let (cloud, sandbox) = one_instance();
    let good = manifest("Instance", "web", "i-a", "keyName: ops");
    sandbox.write("infra/web.yaml", &good).json("check infra --db fleetdrift.db", 0);
    cloud.edit(|estate| estate.change("i-a", json!({"KeyName": "new"})));
    let daemon = sandbox.write("infra/web.yaml", good + "  : [").serve("infra");
    assert_eq!(findings(&daemon.scan()), ["drift i-a KeyName"]);
    assert_eq!(daemon.metric("source_success", &[("source", "infra")]), Some(0.0));

    sandbox.write("infra/web.yaml", "# nothing any more\n");
    assert_eq!(findings(&daemon.scan()), ["unmanaged i-a"]);
    assert_eq!(daemon.events("finding resolved")[0]["resolution"], "undeclared");
}

#[test]
fn attributes_are_refreshed_oldest_first_and_user_data_is_read_once_a_launch() {
    let mut estate = Estate::default();
    ["i-0", "i-1", "i-2"].iter().for_each(|id| estate.launch(id, json!({})));
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    let declare =
        |properties| String::from_iter(["i-0", "i-1", "i-2"].map(|id| manifest("Instance", id, id, properties)));
    sandbox
        .write("small.toml", "[scan]\nattribute_budget = 2")
        .write("all.yaml", declare("disableAPITermination: true"));
    let scan = |code| {
        let report = sandbox.json("check all.yaml --config small.toml --db fleetdrift.db", code);
        (findings(&report).len(), cloud.take_calls().get("DescribeInstanceAttribute").copied().unwrap_or(0))
    };
    assert_eq!([scan(1), scan(1)], [(2, 2), (3, 2)]);
    assert_eq!(sandbox.run("report --format json").stdout.matches("seen_at").count(), 1);
    cloud.edit(|estate| {
        ["i-0", "i-1", "i-2"].iter().for_each(|id| estate.set_attribute(id, "DisableApiTermination", json!(true)))
    });
    assert_eq!([scan(1), scan(0)], [(1, 2), (0, 2)]);

    sandbox.write("all.yaml", declare("userData: ''"));
    assert_eq!([scan(0), scan(0), scan(0)], [(0, 2), (0, 1), (0, 0)]);
    cloud.edit(|estate| {
        estate.set_attribute("i-1", "UserData", json!("bmV3"));
        estate.change("i-1", json!({"LaunchTime": "2027-01-01T00:00:00Z"}));
    });
    assert_eq!(scan(1), (1, 1));
}

#[test]
fn series_are_capped_replacements_first_and_tags_become_labels() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| {
        estate.change("i-a", json!({"Tags": tags(&[("Cost-Center", "r\"d\\\n")])}));
        (0..5).for_each(|number| estate.launch(&format!("i-{number}"), json!({})));
    });
    sandbox
        .write("web.yaml", manifest("Instance", "web", "i-a", "imageId: ami-2"))
        .write("cap.toml", "[metrics]\nmax_series = 3\ntag_labels = ['Cost-Center']");
    let daemon = sandbox.serve("web.yaml --config cap.toml");
    daemon.scan();
    assert_eq!(daemon.metric("replacement_needed", &[("tag_cost_center", r#"r\"d\\\n"#)]), Some(1.0));
    assert_eq!((daemon.metric("series_dropped", &[]), daemon.metric("owner_findings", &[])), (Some(4.0), Some(6.0)));
}

#[test]
fn a_token_that_is_set_is_needed_on_loopback_too_but_not_by_probes_or_scrapes() {
    let (_cloud, sandbox) = one_instance();
    let mut command = sandbox.command("serve --listen 127.0.0.1:0");
    command.env("FLEETDRIFT_TOKEN", "right");
    let daemon = sandbox.start(command);
    eventually("the first scan", || (daemon.get("/readyz").0 == 200).then_some(()));
    assert_eq!(["/metrics", "/healthz"].map(|path| daemon.get(path).0), [200; 2]);
    let closed = ["/", "/findings", "/resource?id=i-a", "/api/v1/report", "/api/v1/resources/i-a"];
    assert_eq!(closed.map(|path| daemon.get(path).0), [401; 5]);
    assert_eq!(daemon.request("POST", "/api/v1/scans").0, 401);
    let daemon = daemon.signed_in("wrong");
    assert_eq!(closed.map(|path| daemon.get(path).0), [401; 5]);
    let daemon = daemon.signed_in("right");
    assert_eq!(closed.map(|path| daemon.get(path).0), [200; 5]);
}
