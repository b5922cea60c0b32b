//! The series that alerts are made of: what is urgent, whose it is, and what its link opens.

use std::collections::{BTreeMap, BTreeSet};

use reqwest::Url;
use serde_json::{Value, json};

use crate::check::one_instance;
use crate::filters::state;
use crate::support::binary::{Daemon, Sandbox, findings, manifest};
use crate::support::cloud::{ALWAYS, Cloud, Fault};
use crate::support::estate::{Estate, tags};
use crate::teams::{OURS, THEIRS, declare_apart, estate_of};

struct Series {
    labels: BTreeMap<String, String>,
    value: f64,
}

/// No label's value in these tests has a quote or a backslash.
fn series(daemon: &Daemon, name: &str) -> Vec<Series> {
    let start = format!("fleetdrift_{name}{{");
    let parse = |line: &str| {
        let (labels, value) = line.strip_prefix(&start)?.rsplit_once("\"} ")?;
        let labels = labels.split("\",").map(|pair| pair.split_once("=\"").unwrap());
        let labels = labels.map(|(label, value)| (label.to_owned(), value.to_owned())).collect();
        Some(Series { labels, value: value.parse().unwrap() })
    };
    daemon.get("/metrics").1.lines().filter_map(parse).collect()
}

/// Each alert that there can be, as `kind concern: names`.
fn alerts(daemon: &Daemon) -> Vec<String> {
    let line = |Series { labels, .. }: Series| {
        format!("{} {}: {}", labels["kind"], labels["selection"].split(' ').next().unwrap(), labels["names"])
    };
    let mut lines = Vec::from_iter(series(daemon, "owner_concern_info").into_iter().map(line));
    lines.sort();
    lines
}

/// Holds each alert's link to as many findings as it counts, and gives them all.
fn linked_findings(daemon: &Daemon) -> BTreeSet<String> {
    let mut all = BTreeSet::new();
    for Series { labels, value } in series(daemon, "owner_concern_findings") {
        let parameters = ["owner", "kind", "account", "region"].map(|name| (name, &labels[name]));
        let link = Url::parse_with_params(&daemon.url, parameters.into_iter().chain([("alert", &labels["selection"])]));
        let query = link.unwrap().query().unwrap().to_owned();
        let report: Value = serde_json::from_str(&daemon.get(&format!("/api/v1/report?{query}")).1).unwrap();
        assert_eq!(findings(&report).len() as f64, value, "{query}: {report}");
        assert!(daemon.get(&format!("/findings?{query}")).1.contains(&format!("<h1>{value} finding")), "{query}");
        all.extend(findings(&report));
    }
    all
}

fn stack(properties: &str) -> String {
    format!("Resources:\n  Db: {{Type: AWS::EC2::Instance, Properties: {{{properties}}}}}\n")
}

#[test]
fn a_root_volume_that_was_grown_is_no_loss_in_any_format_and_hides_no_other_field() {
    let (cloud, sandbox) = one_instance();
    let template = stack(
        "BlockDeviceMappings: [{DeviceName: /dev/xvda, Ebs: {VolumeSize: 20}}], MetadataOptions: {HttpTokens: required}",
    );
    cloud.edit(|estate| {
        estate.change("i-a", json!({"MetadataOptions": {"HttpTokens": "optional"}}));
        estate.add_stack("shop", &template, &[("Db", "EC2::Instance", "i-a")], json!({}));
    });
    let attributes = json!({
        "id": "i-a", "root_block_device": [{"volume_size": 20}], "metadata_options": [{"http_tokens": "required"}],
    });
    let properties = "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 20}}], metadataOptions: {httpTokens: required}";
    sandbox.write("a.tfstate", state("aws_instance", attributes)).write("shop.yaml", &template);
    sandbox.write("web.yaml", manifest("Instance", "web", "i-a", properties));
    for (number, source) in ["a.tfstate", "shop.yaml", "--stack shop", "web.yaml"].iter().enumerate() {
        let daemon = sandbox.serve(&format!("{source} --db {number}.db"));
        assert_eq!(daemon.scan()["findings"][0]["replacement"], "required", "{source}");
        let expected =
            ["drift other: MetadataOptions.HttpTokens", "drift replacement: BlockDeviceMappings.Ebs.VolumeSize"];
        assert_eq!(alerts(&daemon), expected, "{source}");
        assert_eq!(linked_findings(&daemon).len(), 1, "{source}");
    }
}

#[test]
fn a_replacement_is_a_loss_only_where_the_next_apply_would_make_it() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| {
        estate.add_stack("shop", &stack("KeyName: ops"), &[("Db", "EC2::Instance", "i-a")], json!({}));
    });
    sandbox.write("a.tfstate", state("aws_instance", json!({"id": "i-a", "key_name": "new"})));
    sandbox.write("shop.yaml", stack("KeyName: new"));
    sandbox.write("web.yaml", manifest("Instance", "web", "i-a", "keyName: new"));
    for (source, concern) in [("a.tfstate", "loss"), ("shop.yaml", "loss"), ("web.yaml", "replacement")] {
        let daemon = sandbox.serve(&format!("{source} --db {source}.db"));
        daemon.scan();
        assert_eq!(alerts(&daemon), [format!("drift {concern}: KeyName")], "{source}");
    }
}

#[test]
fn a_retirement_is_a_loss_only_for_a_machine_that_cannot_stop_and_that_nothing_would_replace() {
    let mut estate = Estate::default();
    let cannot_stop = json!({"RootDeviceType": "instance-store", "BlockDeviceMappings": []});
    estate.launch("i-alone", cannot_stop.clone());
    estate.launch("i-stops", json!({}));
    estate.add_version("web", json!({"ImageId": "ami-00000001"}));
    estate.add_group("web", json!({}));
    estate.add_member("i-member", "web", 1, cannot_stop);
    for id in ["i-alone", "i-stops", "i-member"] {
        estate.schedule(id, "instance-retirement", "The instance is running on degraded hardware");
    }
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    let daemon = sandbox.serve("");
    daemon.scan();
    assert_eq!(alerts(&daemon), ["retiring loss: i-alone", "retiring other: i-member", "retiring other: i-stops"]);
    assert_eq!(linked_findings(&daemon).len(), 3);
}

#[test]
fn every_series_of_an_owner_has_its_team_also_after_a_restart() {
    let cloud = Cloud::start(estate_of(&[OURS, THEIRS]));
    let sandbox = Sandbox::with(&cloud.url);
    declare_apart(&sandbox, &[OURS, THEIRS]);
    let check = |daemon: &Daemon| {
        for name in [
            "owner_findings",
            "owner_oldest_finding_timestamp_seconds",
            "owner_concern_findings",
            "owner_concern_since_timestamp_seconds",
            "image_instances",
            "image_created_timestamp_seconds",
            "rollout_failed",
            "finding_since_timestamp_seconds",
        ] {
            let all = series(daemon, name);
            let teams = BTreeSet::from_iter(all.iter().map(|one| one.labels["tag_team"].as_str()));
            assert_eq!(teams, BTreeSet::from([OURS, THEIRS]), "{name}");
            for Series { labels, .. } in &all {
                assert!(labels["owner"].is_empty() || labels["owner"].starts_with(&labels["tag_team"]), "{labels:?}");
            }
        }
    };
    let daemon = sandbox.serve("--config teams.toml");
    let mut open = findings(&daemon.scan());
    check(&daemon);
    assert_eq!(daemon.metric("owner_findings", &[]), Some(open.len() as f64));
    open.retain(|finding| !finding.starts_with("unmanaged"));
    assert_eq!(linked_findings(&daemon), BTreeSet::from_iter(open));

    assert!(daemon.terminate().success());
    cloud.fail("DescribeInstances", Fault::Slow(std::time::Duration::from_secs(3600)), ALWAYS);
    check(&sandbox.serve("--config teams.toml"));
}

#[test]
fn a_tag_with_too_many_values_gives_way_and_the_others_still_route() {
    let mut estate = Estate::default();
    let mut manifests = String::new();
    for number in 0..90 {
        let id = format!("i-{number}");
        let team = [("team", "a b"), ("team", "a*"), ("other", "none")][number % 3];
        estate.launch(&id, json!({"Tags": tags(&[("Name", &id), team])}));
        manifests += &manifest("Instance", &id, &id, "instanceType: m5.large");
    }
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    sandbox.write("all.yaml", manifests).write("c.toml", "[metrics]\ntag_labels = ['team', 'Name']");
    let daemon = sandbox.serve("all.yaml --config c.toml");
    daemon.scan();
    for name in ["owner_findings", "owner_concern_findings", "image_instances"] {
        let line = |Series { labels, value }| format!("{}|{}|{value}", labels["tag_team"], labels["tag_name"]);
        let lines = BTreeSet::from_iter(series(&daemon, name).into_iter().map(line));
        assert_eq!(Vec::from_iter(lines), ["a b|(many)|30", "a*|(many)|30", "|(many)|30"], "{name}");
    }
    assert_eq!(linked_findings(&daemon).len(), 90);
}

#[test]
fn what_is_gone_keeps_its_team_from_scan_to_scan_and_over_a_restart() {
    let tagged = tags(&[("team", OURS)]);
    let mut estate = Estate::default();
    for id in ["i-lingers", "i-stripped", "i-vanishes"] {
        estate.launch(id, json!({"Tags": tagged}));
    }
    estate.add_version("web", json!({}));
    estate.templates.get_mut("lt-web").unwrap()["Tags"] = tagged;
    let declared = String::from_iter(estate.instances.keys().map(|id| manifest("Instance", id, id, "keyName: ops")));
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    sandbox.write("infra/all.yaml", declared + &manifest("LaunchTemplate", "web", "web", "launchTemplateName: web"));
    sandbox.write("c.toml", "[metrics]\ntag_labels = ['team']");
    let check = |daemon: &Daemon| {
        daemon.scan();
        let report = sandbox.json("report --tag team=orders", 1);
        assert_eq!(findings(&report).len(), 4, "{report}");
        assert_eq!(report["resources"].as_array().unwrap().len(), 4, "{report}");
        let all = series(daemon, "owner_concern_findings");
        assert!(!all.is_empty() && all.iter().all(|one| one.labels["tag_team"] == OURS));
    };
    let daemon = sandbox.serve("infra --config c.toml");
    assert_eq!(findings(&daemon.scan()), [""; 0]);
    cloud.edit(|estate| {
        estate.change("i-lingers", json!({"State": {"Name": "terminated"}}));
        estate.change("i-stripped", json!({"State": {"Name": "terminated"}, "Tags": []}));
        estate.instances.remove("i-vanishes");
        estate.templates.clear();
        estate.versions.clear();
    });
    check(&daemon);
    cloud.edit(|estate| estate.instances.clear());
    check(&daemon);
    assert!(daemon.terminate().success());
    check(&sandbox.serve("infra --config c.toml"));
}

#[test]
fn each_concern_is_as_old_as_its_own_fields() {
    let (cloud, sandbox) = one_instance();
    let attributes = json!({"id": "i-a", "key_name": "ops", "instance_type": "m5.large"});
    let daemon = sandbox.write("a.tfstate", state("aws_instance", attributes)).serve("a.tfstate");
    daemon.scan();
    std::thread::sleep(std::time::Duration::from_millis(1100));
    cloud.edit(|estate| estate.change("i-a", json!({"KeyName": "other"})));
    let report = daemon.scan();
    let all = series(&daemon, "owner_concern_since_timestamp_seconds");
    for (field, concern) in [("KeyName", "loss"), ("InstanceType", "other")] {
        let mut differences = report["findings"][0]["differences"].as_array().unwrap().iter();
        let since = differences.find(|difference| difference["field"] == field).unwrap()["since"].as_str().unwrap();
        let exported = all.iter().find(|one| one.labels["concern"] == concern).unwrap().value;
        assert_eq!(exported as i64, since.parse::<fleetdrift::model::Time>().unwrap().timestamp(), "{field}");
    }
    assert!((all[0].value - all[1].value).abs() >= 1.0);
}

#[test]
fn a_later_loss_is_another_alert_and_beyond_twenty_the_older_ones_join_the_oldest() {
    let mut estate = Estate::default();
    let ids = Vec::from_iter((0..22).map(|number| format!("i-{number:02}")));
    for id in &ids {
        estate.launch(id, json!({}));
    }
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    sandbox.write("all.yaml", String::from_iter(ids.iter().map(|id| manifest("Instance", id, id, "keyName: ops"))));
    let daemon = sandbox.write("c.toml", "[scan]\nrate_share = 0").serve("all.yaml --config c.toml");
    let selections = |daemon: &Daemon| {
        BTreeSet::from_iter(series(daemon, "owner_concern_findings").iter().map(|one| one.labels["selection"].clone()))
    };
    let mut before = BTreeSet::new();
    for (number, id) in ids.iter().enumerate() {
        daemon.scan();
        cloud.edit(|estate| drop(estate.instances.remove(id)));
        daemon.scan();
        let after = selections(&daemon);
        assert_eq!((after.len(), after.difference(&before).count()), ((number + 1).min(20), 1), "{after:?}");
        assert!(before.is_empty() || before.first() == after.first(), "{after:?}");
        before = after;
    }
    assert_eq!(alerts(&daemon)[0], "missing loss: Instance/i-00, Instance/i-01, Instance/i-02");
    assert_eq!(linked_findings(&daemon).len(), ids.len());
    assert!(daemon.terminate().success());
    let daemon = sandbox.serve("all.yaml --config c.toml");
    daemon.scan();
    assert_eq!(selections(&daemon), before);
}
