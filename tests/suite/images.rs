//! Images and scheduled events through the SDK: calls, metrics, and what is remembered.

use serde_json::json;

use crate::launches::{delete, web};
use crate::support::binary::{Sandbox, findings, unverified};
use crate::support::cloud::{ALWAYS, Cloud, Fault};
use crate::support::estate::Estate;
use crate::support::launches::days_ago;

const IMAGE: &str = "ami-00000001";
const OLD: [&str; 1] = ["old_image i-a ImageId"];

fn make_old(cloud: &Cloud) {
    cloud.edit(|estate| drop(estate.images.insert(IMAGE.into(), json!({"CreationDate": "2023-01-01T00:00:00.000Z"}))));
}

#[test]
fn calls_grow_with_images_and_not_with_instances() {
    let mut estate = Estate::default();
    for number in 0..630 {
        let image = format!("ami-{:08x}", number % 210);
        estate.launch(&format!("i-{number}"), json!({"ImageId": image}));
        if number < 150 {
            estate.deleted.insert(image);
        }
    }
    let cloud = Cloud::start(estate);
    let report = Sandbox::with(&cloud.url).json("check --max-image-age 1s", 1);
    assert_eq!(report["summary"]["findings"]["old_image"], 630);
    let calls = cloud.take_calls();
    let names = ["DescribeImages", "DescribeInstanceImageMetadata", "DescribeInstanceStatus"];
    assert_eq!(names.map(|name| calls[name]), [2, 1, 1]);
}

#[test]
fn age_counts_only_under_a_policy_and_deprecation_never() {
    let (cloud, sandbox) = web();
    let public = json!({"OwnerId": "137112412989", "CreationDate": days_ago(100), "DeprecationTime": days_ago(5)});
    cloud.edit(|estate| drop(estate.images.insert(IMAGE.into(), public)));
    sandbox.json("check", 0);
    sandbox.write("a.toml", "[images]\nmax_age = '99d'");
    assert_eq!(findings(&sandbox.json("check --config a.toml", 1)), OLD);
    sandbox.json("check --config a.toml --max-image-age 101d", 0);
    sandbox.run("check --max-image-age 90").refused(&["such as 90d"]);
    sandbox.write("b.toml", "[images]\nmax_age = 'old'").run("check --config b.toml").refused(&["b.toml:2"]);
}

#[test]
fn an_instance_that_is_starting_raises_nothing() {
    let (cloud, sandbox) = web();
    make_old(&cloud);
    cloud.edit(|estate| estate.add_member("i-new", "web", 1, json!({"State": {"Name": "pending"}})));
    assert_eq!(findings(&sandbox.json("check --max-image-age 90d", 1)), OLD);
}

#[test]
fn an_age_that_was_read_once_is_remembered_and_one_that_never_was_is_unverified() {
    let (cloud, sandbox) = web();
    make_old(&cloud);
    assert_eq!(findings(&sandbox.json("check --max-image-age 90d --db a.db", 1)), OLD);
    cloud.fail("DescribeImages", Fault::Denied, ALWAYS);
    let remembered = sandbox.json("check --max-image-age 90d --db a.db", 1);
    assert_eq!((findings(&remembered), &remembered["findings"][0]["stale"]), (vec![OLD[0].to_owned()], &json!(false)));

    let lines = unverified(&sandbox.json("check --max-image-age 90d", 0));
    assert!(lines.len() == 1 && lines[0].starts_with("i-a ImageAge") && lines[0].contains("ec2:DescribeImages"));
}

#[test]
fn the_metrics_count_each_owners_instances_of_an_image_and_outlast_a_failed_listing() {
    let (cloud, sandbox) = web();
    make_old(&cloud);
    cloud.edit(|estate| {
        estate.add_member("i-b", "web", 1, json!({}));
        estate.launch("i-alone", json!({}));
        estate.launch("i-gone", json!({"State": {"Name": "terminated"}}));
    });
    let daemon = sandbox.serve("");
    for _ in 0..2 {
        daemon.scan();
        let of = |owner| [("owner", owner), ("image_id", IMAGE)];
        assert_eq!(["web", ""].map(|owner| daemon.metric("image_instances", &of(owner))), [Some(2.0), Some(1.0)]);
        assert_eq!(daemon.metric("image_created_timestamp_seconds", &of("web")), Some(1_672_531_200.0));
        cloud.fail("DescribeInstances", Fault::Denied, ALWAYS);
    }
}

#[test]
fn a_retirement_opens_with_its_date_outlasts_a_denial_and_resolves_when_it_has_ended() {
    let (cloud, sandbox) = web();
    cloud.edit(|estate| {
        estate.launch("i-alone", json!({}));
        estate.schedule("i-alone", "instance-retirement", "Degraded hardware");
        estate.schedule("i-a", "system-reboot", "Maintenance");
    });
    let open = ["retiring i-alone ScheduledEvent", "unmanaged i-alone"];
    let report = sandbox.json("check --db a.db", 0);
    assert_eq!(findings(&report), open);
    assert_eq!(report["findings"][0]["differences"][0]["due_at"], "2040-01-10T06:00:00Z");
    let command = report["findings"][0]["advice"][0]["command"].as_str().unwrap();
    let actions = ["stop-instances", "wait instance-stopped", "start-instances"];
    assert_eq!(
        command,
        actions.map(|one| format!("aws ec2 {one} --region us-east-1 --instance-ids i-alone")).join(" && ")
    );

    cloud.fail("DescribeInstanceStatus", Fault::Denied, 0..1);
    let unseen = sandbox.json("check --db a.db --fail-on retiring", 1);
    assert_eq!((&unseen["findings"][0]["stale"], unseen["findings"][0].get("advice")), (&json!(true), None));

    cloud.edit(|estate| estate.events.get_mut("i-alone").unwrap()[0]["Description"] = json!("[Completed] Degraded"));
    assert_eq!(findings(&sandbox.json("check --db a.db", 0)), open[1..]);
}

#[test]
fn a_member_of_a_group_that_cannot_launch_is_to_be_kept_whatever_is_wrong_with_it() {
    let (cloud, sandbox) = web();
    make_old(&cloud);
    delete(&cloud, &["subnet-0000000a"]);
    cloud.edit(|estate| estate.schedule("i-a", "instance-stop", "Degraded hardware"));
    let report = sandbox.json("check --max-image-age 90d --kind instance", 1);
    assert_eq!(findings(&report), [OLD[0], "retiring i-a ScheduledEvent"]);
    for finding in report["findings"].as_array().unwrap() {
        assert!(
            finding["advice"][0]["warning"].as_str().unwrap().starts_with("do not stop or replace it"),
            "{finding}"
        );
    }
}
