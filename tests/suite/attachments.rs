//! Volumes, network interfaces and addresses through the SDK: their calls, denials, history and secrets.

use serde_json::{Value, json};

use crate::accounts::{SECOND, organization};
use crate::check::one_instance;
use crate::store::{bodies, column};
use crate::support::binary::{Sandbox, findings};
use crate::support::cloud::{ALWAYS, Cloud, Fault};
use crate::support::estate::{ACCOUNT, Estate, REGION, merge, tags};
use crate::terraform::state;

const ON_DEMAND: [&str; 2] = ["DescribeAddresses", "DescribeNetworkInterfaces"];

fn surround(estate: &mut Estate) {
    let attachment = json!({"InstanceId": "i-a", "Device": "/dev/sdf", "State": "attached"});
    let volume = json!({"VolumeId": "vol-data", "Size": 100, "State": "in-use", "Attachments": [attachment]});
    estate.volumes.insert("vol-data".into(), volume);
    for id in ["eni-b", "eni-of-a-pod"] {
        let interface = json!({"NetworkInterfaceId": id, "Groups": [{"GroupId": "sg-a"}], "TagSet": []});
        estate.interfaces.insert(id.into(), interface);
    }
    let address = json!({"AllocationId": "eipalloc-a", "PublicIp": "192.0.2.10", "InstanceId": "i-a"});
    estate.addresses.insert("eipalloc-a".into(), address);
}

/// An instance with one of each, all as `a.tfstate` declares them.
fn surrounded() -> (Cloud, Sandbox) {
    let (cloud, sandbox) = one_instance();
    cloud.edit(surround);
    let text = state(&[
        ("aws_instance", json!({"id": "i-a", "instance_type": "t3.small"})),
        ("aws_ebs_volume", json!({"id": "vol-data", "size": 100})),
        ("aws_volume_attachment", json!({"volume_id": "vol-data", "instance_id": "i-a", "device_name": "/dev/sdf"})),
        ("aws_network_interface", json!({"id": "eni-b", "security_groups": ["sg-a"]})),
        ("aws_eip", json!({"id": "eipalloc-a", "instance": "i-a"})),
    ]);
    sandbox.write("a.tfstate", text);
    (cloud, sandbox)
}

fn disturb(estate: &mut Estate) {
    merge(estate.volumes.get_mut("vol-data").unwrap(), json!({"State": "available", "Attachments": []}));
    merge(estate.interfaces.get_mut("eni-b").unwrap(), json!({"Groups": [{"GroupId": "sg-b"}]}));
    merge(estate.addresses.get_mut("eipalloc-a").unwrap(), json!({"InstanceId": null}));
}

const DISTURBED: [&str; 3] = ["drift eipalloc-a Association", "drift eni-b Groups", "drift vol-data Attachments[i-a]"];

fn checked<'a>(report: &'a Value, id: &str) -> &'a Value {
    report["resources"].as_array().unwrap().iter().find(|checked| checked["resource"]["id"] == id).unwrap()
}

#[test]
fn they_cost_no_call_until_they_are_declared_and_then_one_each() {
    let (cloud, sandbox) = surrounded();
    assert_eq!(findings(&sandbox.json("check", 0)), ["unmanaged i-a"]);
    let calls = cloud.take_calls();
    assert!(ON_DEMAND.iter().all(|action| !calls.contains_key(*action)), "{calls:?}");

    assert_eq!(sandbox.json("check a.tfstate", 0)["summary"]["resources"]["in_sync"], 4);
    let calls = cloud.take_calls();
    assert!(ON_DEMAND.iter().chain(&["DescribeVolumes"]).all(|action| calls[*action] == 1), "{calls:?}");
}

#[test]
fn a_policy_without_their_calls_leaves_the_scan_whole_and_its_findings_open() {
    let (cloud, sandbox) = surrounded();
    cloud.edit(disturb);
    assert_eq!(findings(&sandbox.json("check a.tfstate --db fleetdrift.db", 1)), DISTURBED);
    for action in ON_DEMAND {
        cloud.fail(action, Fault::Denied, ALWAYS);
    }
    let report = sandbox.json("check a.tfstate --db fleetdrift.db", 1);
    assert_eq!(findings(&report), DISTURBED);
    assert_eq!(report["complete"], true);

    let report = sandbox.json("check a.tfstate", 1);
    for (id, permission) in [("eipalloc-a", "ec2:DescribeAddresses"), ("eni-b", "ec2:DescribeNetworkInterfaces")] {
        let checked = checked(&report, id);
        assert_eq!(checked["status"], "not_compared");
        assert!(checked["note"].as_str().unwrap().contains(permission), "{checked}");
    }
    let doctor = sandbox.run("doctor a.tfstate");
    assert_eq!(doctor.code, 1, "{doctor:?}");
    assert!(doctor.stdout.contains("ec2:DescribeAddresses: Elastic IP addresses"), "{}", doctor.stdout);
}

#[test]
fn any_other_failure_of_their_listing_leaves_the_scan_incomplete() {
    let (cloud, sandbox) = surrounded();
    cloud.fail("DescribeAddresses", Fault::Expired, ALWAYS);
    let report = sandbox.json("check a.tfstate", 2);
    assert_eq!(checked(&report, "eipalloc-a")["status"], "unknown");
    assert!(findings(&report).is_empty());
}

#[test]
fn one_that_a_listing_overlooks_is_asked_for_again_before_it_is_missing() {
    let (cloud, sandbox) = surrounded();
    let remove = |estate: &mut Estate| {
        estate.volumes.remove("vol-data");
        estate.interfaces.remove("eni-b");
        estate.addresses.clear();
    };
    cloud.edit(remove);
    assert_eq!(
        findings(&sandbox.json("check a.tfstate", 1)),
        ["missing eipalloc-a", "missing eni-b", "missing vol-data"]
    );
    cloud.edit_after(&["DescribeAddresses", "DescribeNetworkInterfaces", "DescribeVolumes"], surround);
    assert!(findings(&sandbox.json("check a.tfstate", 0)).is_empty());
}

#[test]
fn one_that_names_no_account_is_looked_for_in_each_and_a_denial_is_no_error() {
    let (cloud, sandbox) = organization("");
    cloud.edit_in(SECOND, REGION, surround);
    sandbox.write("a.tfstate", state(&[("aws_eip", json!({"id": "eipalloc-a", "instance": "i-b"}))]));
    let report = sandbox.json("check a.tfstate --config c.toml", 1);
    assert_eq!(checked(&report, "eipalloc-a")["resource"]["account"], SECOND);
    assert_eq!(findings(&report)[0], "drift eipalloc-a Association");

    cloud.fail("DescribeAddresses", Fault::Denied, ALWAYS);
    let report = sandbox.json("check a.tfstate --config c.toml", 0);
    assert_eq!(checked(&report, "eipalloc-a")["status"], "not_compared");
}

#[test]
fn an_attachment_is_in_the_account_of_its_volume() {
    let (_cloud, sandbox) = organization("");
    let arn = format!("arn:aws:ec2:{REGION}:{ACCOUNT}:volume/vol-gone");
    let text = state(&[
        ("aws_ebs_volume", json!({"id": "vol-gone", "arn": arn})),
        ("aws_volume_attachment", json!({"volume_id": "vol-gone", "instance_id": "i-a", "device_name": "/dev/sdf"})),
    ]);
    let mut found = findings(&sandbox.write("a.tfstate", text).json("check a.tfstate --config c.toml", 1));
    found.retain(|line| !line.starts_with("unmanaged"));
    assert_eq!(found, ["missing vol-gone"]);
}

#[test]
fn the_daemon_keeps_the_history_of_the_declared_ones_and_shows_them() {
    let (cloud, sandbox) = surrounded();
    let daemon = sandbox.serve("a.tfstate");
    daemon.scan();
    cloud.edit(disturb);
    assert_eq!(findings(&daemon.scan()), DISTURBED);
    assert_eq!(daemon.metric("findings", &[("kind", "drift")]), Some(3.0));
    for (id, field) in [("vol-data", "Attachments[i-a]"), ("eni-b", "Groups"), ("eipalloc-a", "Association")] {
        let events = sandbox.json(&format!("history {id}"), 0);
        assert_eq!(events["events"][1]["changes"][0]["field"], field, "{events}");
        let (status, page) = daemon.get(&format!("/resource?id={id}"));
        assert!(status == 200 && page.contains(field), "{page}");
    }

    sandbox.write("a.tfstate", state(&[("aws_instance", json!({"id": "i-a"}))]));
    daemon.scan();
    let current = "SELECT key FROM records WHERE series IN ('volume', 'network_interface') AND valid_to IS NULL";
    let mut stored = column::<String>(&sandbox, current);
    stored.sort();
    assert_eq!(stored, ["eni-b", "vol-data"], "one that is no longer declared has not gone");
}

#[test]
fn a_secret_tag_stays_secret_on_both_a_volume_and_its_instance() {
    for (declarer, attributes, path) in [
        ("aws_ebs_volume", json!({"id": "vol-a", "tags": {"token": "hunter2"}}), "tags"),
        ("aws_instance", json!({"id": "i-a", "volume_tags": {"token": "hunter2"}}), "volume_tags"),
    ] {
        let (cloud, sandbox) = one_instance();
        cloud.edit(|estate| estate.volumes.get_mut("vol-a").unwrap()["Tags"] = tags(&[("token", "hunter2")]));
        let other = if declarer == "aws_instance" {
            ("aws_ebs_volume", json!({"id": "vol-a", "tags": {}}))
        } else {
            ("aws_instance", json!({"id": "i-a"}))
        };
        let mut marked: Value = serde_json::from_str(&state(&[(declarer, attributes), other])).unwrap();
        marked["resources"][0]["instances"][0]["sensitive_attributes"] = json!([[{"type": "get_attr", "value": path}]]);
        let report = sandbox.write("a.tfstate", marked.to_string()).json("check a.tfstate --db fleetdrift.db", 0);
        let stored = bodies(&sandbox, "TRUE").concat();
        assert!(stored.contains("token") && !format!("{report}{stored}").contains("hunter2"), "{declarer}");
    }
}
