//! `cannot_launch` through the SDK: second looks, older policies and the life of the finding.

use serde_json::json;

use crate::support::binary::{Sandbox, findings};
use crate::support::cloud::{ALWAYS, Cloud, Fault};
use crate::support::estate::{Estate, template_id};
use crate::support::generate;

const IMAGE: &str = "ami-00000001";
const NONE: [&str; 0] = [];

/// The group `web`, with one member that is in sync.
pub fn web() -> (Cloud, Sandbox) {
    let mut estate = Estate::default();
    estate.add_version("web", json!({"ImageId": IMAGE, "KeyName": "ops", "SecurityGroupIds": ["sg-0000000a"]}));
    estate.add_group("web", json!({}));
    estate.add_member("i-a", "web", 1, json!({}));
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    (cloud, sandbox)
}

pub fn delete(cloud: &Cloud, ids: &[&str]) {
    cloud.edit(|estate| estate.deleted = ids.iter().map(|id| (*id).to_owned()).collect());
}

#[test]
fn the_sdk_and_a_recording_find_exactly_what_was_planted() {
    let planted = generate::launching_groups(61, 2, 18);
    let cloud = Cloud::start(planted.estate.clone());
    cloud.limit_pages_to(25);
    let sandbox = Sandbox::with(&cloud.url);
    planted.estate.record(&sandbox.path("live"));
    planted.estate.record_look_ups(&sandbox.path("live"));
    for live in ["", "--live live"] {
        assert_eq!(findings(&sandbox.json(&format!("check --max-image-age 90d {live}"), 1)), planted.findings);
    }
}

#[test]
fn what_a_first_answer_lacks_and_a_second_has_is_no_finding() {
    for (call, id) in [
        ("DescribeImages", IMAGE),
        ("DescribeKeyPairs", "ops"),
        ("DescribeSecurityGroups", "sg-0000000a"),
        ("DescribeSubnets", "subnet-0000000a"),
    ] {
        let (cloud, sandbox) = web();
        delete(&cloud, &[id]);
        cloud.edit_after(&[call], |estate| estate.deleted.clear());
        assert_eq!(findings(&sandbox.json("check", 0)), NONE);
        assert_eq!(cloud.take_calls()[call], 2, "{call}");
    }
}

#[test]
fn an_image_that_is_deleted_once_the_template_has_moved_on_is_no_finding() {
    let (cloud, sandbox) = web();
    cloud.edit_after(&["DescribeLaunchTemplates", "DescribeLaunchTemplateVersions"], |estate| {
        estate.add_version("web", json!({"ImageId": "ami-00000002", "KeyName": "ops"}));
        estate.deleted.insert(IMAGE.into());
    });
    assert_eq!(findings(&sandbox.json("check", 1)), ["outdated i-a ImageId"]);
}

#[test]
fn nothing_is_raised_while_the_second_look_fails() {
    let (cloud, sandbox) = web();
    delete(&cloud, &["ops"]);
    cloud.fail("DescribeKeyPairs", Fault::Expired, 1..2);
    assert_eq!(findings(&sandbox.json("check", 2)), NONE);
}

#[test]
fn a_pinned_version_that_the_database_remembers_is_seen_to_be_deleted() {
    let (cloud, sandbox) = web();
    cloud.edit(|estate| {
        estate.add_version("web", json!({"ImageId": IMAGE}));
        estate.add_version("web", json!({}));
        estate.groups.get_mut("web").unwrap()["LaunchTemplate"]["Version"] = json!("2");
        estate.add_member("i-a", "web", 2, json!({}));
    });
    sandbox.json("check --db a.db", 0);
    cloud.edit(|estate| drop(estate.versions.remove(&(template_id("web"), 2))));
    let report = sandbox.json("check --db a.db", 1);
    assert_eq!(findings(&report), ["cannot_launch web LaunchTemplate.Version"]);
    assert_eq!(report["summary"]["resources"]["in_sync"], 1, "its member is still judged by the stored version");
}

#[test]
fn with_an_older_policy_the_scan_is_whole_and_names_each_permission() {
    let calls =
        ["DescribeImages", "DescribeInstanceStatus", "DescribeKeyPairs", "DescribeSecurityGroups", "DescribeSubnets"];
    let (cloud, sandbox) = web();
    for call in calls {
        cloud.fail(call, Fault::Denied, ALWAYS);
    }
    let report = sandbox.json("check --fail-on unverified,cannot_launch", 0);
    assert_eq!(report["summary"]["resources"]["in_sync"], 1);
    let made = cloud.take_calls();
    for call in calls {
        assert!(report["warnings"].to_string().contains(&format!("allow ec2:{call}")), "{}", report["warnings"]);
        assert_eq!(made[call], 1, "{call}");
    }
    sandbox.json("doctor", 1);
}

#[test]
fn it_stays_open_while_it_cannot_be_seen_and_resolves_field_by_field() {
    let (cloud, sandbox) = web();
    let daemon = sandbox.serve("--db fleetdrift.db");
    assert_eq!(findings(&daemon.scan()), NONE);
    delete(&cloud, &[IMAGE, "ops"]);
    let opened = daemon.scan();
    assert_eq!(findings(&opened), ["cannot_launch web ImageId,KeyName"]);
    assert_eq!(
        opened["findings"][0]["differences"][0]["basis"],
        format!("version 1 of template web names {IMAGE}, which is deregistered")
    );
    assert_eq!(daemon.metric("owner_findings", &[("owner", "web"), ("kind", "cannot_launch")]), Some(1.0));
    assert!(daemon.get("/findings?owner=web&kind=cannot_launch").1.contains("KeyName"));

    for call in ["DescribeAutoScalingGroups", "DescribeLaunchTemplates", "DescribeInstances", "DescribeImages"] {
        cloud.fail(call, Fault::Denied, ALWAYS);
        let report = daemon.scan();
        assert_eq!(findings(&report), findings(&opened), "{call}");
        assert_eq!(report["findings"][0]["since"], opened["findings"][0]["since"], "{call}");
        cloud.heal();
    }

    delete(&cloud, &["ops"]);
    cloud.fail("DescribeKeyPairs", Fault::Denied, ALWAYS);
    let report = daemon.scan();
    assert_eq!(findings(&report), ["cannot_launch web KeyName"]);
    assert_eq!(report["findings"][0]["stale"], true);

    cloud.heal();
    delete(&cloud, &[]);
    let report = daemon.scan();
    assert_eq!(findings(&report), NONE);
    assert_eq!(report["resources"].as_array().unwrap().len(), 1, "a group that nothing declares is listed no longer");
    assert_eq!(sandbox.json("history web", 0)["events"].as_array().unwrap().last().unwrap()["resolution"], "equal");
}
