//! A cloud that misbehaves: an incomplete read never yields `missing` or a clean exit, and changes no finding.

use std::time::Duration;

use serde_json::json;

use crate::check::one_instance;
use crate::support::binary::{Sandbox, findings, manifest, unverified};
use crate::support::cloud::{ALWAYS, Cloud, Fault};
use crate::support::estate::tags;
use crate::support::generate;

fn paged() -> (Cloud, Sandbox, Vec<String>) {
    let planted = generate::declared_instances(90, 3);
    let cloud = Cloud::start(planted.estate);
    cloud.limit_pages_to(40);
    let sandbox = Sandbox::with(&cloud.url);
    sandbox.write("all.yaml", planted.manifests);
    (cloud, sandbox, planted.findings)
}

#[test]
fn passing_faults_are_retried() {
    let (cloud, sandbox, planted) = paged();
    for fault in [Fault::Throttled, Fault::ServerError, Fault::Truncated, Fault::Reset] {
        cloud.fail("DescribeInstances", fault.clone(), 2..4);
        assert_eq!(findings(&sandbox.json("check all.yaml", 1)), planted, "{fault:?}");
        assert_eq!(cloud.take_calls()["DescribeInstances"], 6, "{fault:?}");
    }
}

#[test]
fn a_listing_that_fails_on_a_later_page_calls_nothing_missing() {
    let (cloud, sandbox, _) = paged();
    for (fault, words) in [
        (Fault::Denied, "allow ec2:DescribeInstances"),
        (Fault::Expired, "expired"),
        (Fault::RepeatedToken, "same page token"),
        (Fault::Truncated, "cut short"),
    ] {
        cloud.heal();
        cloud.fail("DescribeInstances", fault, 2..usize::MAX);
        let report = sandbox.json("check all.yaml", 2);
        assert!(report["errors"][0]["message"].as_str().unwrap().contains(words), "{}", report["errors"]);
        assert_eq!((findings(&report).len(), &report["summary"]["resources"]["unknown"]), (0, &json!(90)));
    }
}

#[test]
fn with_volumes_denied_the_rest_is_still_found() {
    let (cloud, sandbox) = one_instance();
    cloud.fail("DescribeVolumes", Fault::Denied, ALWAYS);
    sandbox.write(
        "web.yaml",
        manifest(
            "Instance",
            "web",
            "i-a",
            "keyName: new, blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 1}}]",
        ),
    );
    let report = sandbox.json("check web.yaml", 2);
    assert_eq!(findings(&report), ["drift i-a KeyName"]);
    assert!(unverified(&report)[0].contains("ec2:DescribeVolumes"));
}

#[test]
fn what_one_listing_overlooks_is_asked_for_again_in_batches_that_ec2_accepts() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| estate.change("i-a", json!({"Tags": tags(&[("Name", "web")])})));
    for (id, properties) in [("i-a", "keyName: ops"), ("", "tags: [{key: Name, value: web}]")] {
        cloud.fail("DescribeInstances", Fault::Overlook("i-a"), 0..1);
        assert_eq!(
            sandbox.write("web.yaml", manifest("Instance", "web", id, properties)).json("check web.yaml", 0)["resources"]
                [0]["status"],
            "in_sync"
        );
    }
    let gone: String =
        (0..201).map(|number| manifest("Instance", &format!("n{number}"), &format!("i-{number}"), "")).collect();
    assert_eq!(sandbox.write("web.yaml", gone).json("check web.yaml", 1)["summary"]["findings"]["missing"], 201);
    cloud.fail("DescribeInstances", Fault::Denied, 1..usize::MAX);
    assert_eq!(sandbox.json("check web.yaml", 2)["summary"]["findings"]["missing"], 0);
}

#[test]
fn a_scope_that_hangs_ends_at_its_deadline() {
    let (cloud, sandbox) = one_instance();
    cloud.fail("DescribeInstances", Fault::Slow(Duration::from_secs(3600)), ALWAYS);
    sandbox.write("short.toml", "[scan]\ndeadline = '1s'").run("check --config short.toml").refused(&["scan.deadline"]);
}

#[test]
fn a_broken_file_spoils_no_namesake_and_a_recording_that_is_cut_or_gone_changes_no_finding() {
    let sandbox = crate::crossplane::recorded(|estate| estate.launch("i-b", json!({})));
    let (check, both) = ("check infra --live live --db x.db", ["drift i-a KeyName", "drift i-b KeyName"]);
    let prod = manifest("Instance", "web", "i-a", "keyName: other");
    sandbox
        .write("infra/prod.yaml", &prod)
        .write("infra/test.yaml", manifest("Instance", "web", "i-b", "keyName: other"));
    assert_eq!(findings(&sandbox.json(check, 1)), both);
    assert_eq!(findings(&sandbox.write("infra/prod.yaml", prod.clone() + "x: [").json(check, 2)), both);
    sandbox.write("infra/prod.yaml", prod);
    for instances in [json!({"Reservations": [], "NextToken": "more"}), json!({})] {
        assert_eq!(findings(&sandbox.write("live/0.json", instances.to_string()).json(check, 2)), both);
    }
}
