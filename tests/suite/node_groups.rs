//! Node groups through the SDK: the calls, older policies, the life of a finding, and previews of manifests.

use fleetdrift::kinds::aws::node_group::{DESCRIBE_NODE_GROUP, parts::NODE_GROUP};
use fleetdrift::reader::Dialect;
use serde_json::{Value, json};

use crate::store::stored_entries;
use crate::support::binary::{Sandbox, findings};
use crate::support::cloud::{ALWAYS, Cloud, Fault};
use crate::support::estate::{Estate, merge, template_id};

const NONE: [&str; 0] = [];
const BEHIND: &str = "outdated prod/web LaunchTemplate.Version";
const RECOMMENDED: &str =
    "/aws/service/eks/optimized-ami/1.34/amazon-linux-2023/x86_64/standard/recommended/release_version";

fn start(names: &[&str]) -> (Cloud, Sandbox) {
    let mut estate = Estate::default();
    for name in names {
        estate.add_node_group(name, json!({}));
    }
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    (cloud, sandbox)
}

fn move_template_on(cloud: &Cloud) {
    cloud.edit(|estate| {
        estate.add_version("nodes", json!({"KeyName": "other"}));
        estate.templates.get_mut(&template_id("nodes")).unwrap()["DefaultVersionNumber"] = json!(2);
    });
}

fn change(cloud: &Cloud, patch: Value) {
    cloud.edit(|estate| merge(estate.node_groups.get_mut("prod/web").unwrap(), patch));
}

fn manifest(name: &str, properties: &str) -> String {
    format!(
        "apiVersion: eks.aws.upbound.io/v1beta2\nkind: NodeGroup\nmetadata: {{name: {name}}}\n\
         spec: {{forProvider: {{region: us-east-1, clusterName: prod, {properties}}}}}\n"
    )
}

#[test]
fn calls_grow_with_node_groups_and_not_with_nodes() {
    let (cloud, sandbox) = start(&["a", "b", "c"]);
    sandbox.json("check", 0);
    let calls = cloud.take_calls();
    assert_eq!((calls["DescribeNodegroup"], calls["GetParameters"]), (3, 1));
    cloud.edit(|estate| {
        for number in 0..40 {
            estate.add_member(&format!("i-{number}"), "eks-a", 1, json!({}));
        }
    });
    sandbox.json("check", 0);
    assert_eq!(cloud.take_calls(), calls);

    let (cloud, sandbox) = crate::launches::web();
    sandbox.json("check", 0);
    assert!(!cloud.take_calls().contains_key("DescribeNodegroup"));
}

#[test]
fn with_an_older_policy_the_scan_is_whole_and_names_the_permission() {
    let (cloud, sandbox) = start(&["a", "web"]);
    cloud.fail("DescribeNodegroup", Fault::Denied, ALWAYS);
    let report = sandbox.write("web.yaml", manifest("web", "diskSize: 20")).json("check web.yaml", 0);
    assert!(report["warnings"].to_string().contains("allow eks:DescribeNodegroup"), "{}", report["warnings"]);
    assert_eq!(report["summary"]["resources"]["not_compared"], 1);
    assert_eq!(cloud.take_calls()["DescribeNodegroup"], 1);

    cloud.edit(|estate| estate.deleted = ["ami-00000001".to_owned()].into());
    assert_eq!(findings(&sandbox.json("check", 1)), ["cannot_launch eks-a ImageId", "cannot_launch eks-web ImageId"]);
}

#[test]
fn a_finding_outlasts_failed_calls_and_an_update_and_closes_when_that_is_done() {
    let (cloud, sandbox) = start(&["web"]);
    let daemon = sandbox.serve("--db fleetdrift.db");
    assert_eq!(findings(&daemon.scan()), NONE);

    move_template_on(&cloud);
    let opened = daemon.scan();
    assert_eq!(findings(&opened), [BEHIND]);
    assert_eq!(
        opened["findings"][0]["advice"][0]["command"],
        "aws eks update-nodegroup-version --region us-east-1 --cluster-name prod --nodegroup-name web \
         --launch-template 'id=lt-nodes,version=2' --kubernetes-version 1.34 --release-version 1.34.1-20251101"
    );
    for call in ["DescribeNodegroup", "DescribeAutoScalingGroups", "DescribeLaunchTemplates"] {
        cloud.fail(call, Fault::Denied, ALWAYS);
        let report = daemon.scan();
        assert_eq!(findings(&report), [BEHIND], "{call}");
        assert_eq!(report["findings"][0]["stale"], true, "{call}");
        cloud.heal();
    }

    change(&cloud, json!({"status": "UPDATING", "launchTemplate": {"version": "2"}}));
    cloud.edit(|estate| {
        estate.add_version("eks-web", json!({"ImageId": "ami-00000001", "KeyName": "ops"}));
        estate.groups.get_mut("eks-web").unwrap()["LaunchTemplate"]["Version"] = json!("2");
        estate.add_member("i-new", "eks-web", 2, json!({}));
    });
    let updating = daemon.scan();
    assert_eq!(findings(&updating), [BEHIND]);
    assert!(updating["findings"][0]["advice"].is_null());
    assert_eq!(daemon.metric("rollout_progress_ratio", &[("owner", "prod/web")]), Some(0.5));

    change(&cloud, json!({"status": "ACTIVE"}));
    assert_eq!(findings(&daemon.scan()), NONE);
    assert_eq!(daemon.metric("rollout_progress_ratio", &[("owner", "prod/web")]), None);
}

#[test]
fn a_finding_closes_when_the_last_node_group_is_deleted() {
    let (cloud, sandbox) = start(&["web"]);
    move_template_on(&cloud);
    assert_eq!(findings(&sandbox.json("check --db a.db", 1)), [BEHIND]);
    cloud.edit(|estate| *estate = Estate::default());
    assert_eq!(findings(&sandbox.json("check --db a.db", 0)), NONE);
}

#[test]
fn a_declared_one_that_no_group_names_is_asked_for_before_it_is_missing() {
    let (cloud, sandbox) = start(&["web"]);
    cloud.edit(|estate| estate.groups.get_mut("eks-web").unwrap()["Tags"] = json!([]));
    sandbox.write("all.yaml", [manifest("web", "version: '1.34'"), manifest("gone", "version: '1.34'")].join("---\n"));
    let report = sandbox.json("check all.yaml", 1);
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert_eq!(report["findings"][0]["kind"], "missing");
    assert_eq!(report["findings"][0]["resource"]["id"], "prod/gone");

    cloud.fail("DescribeNodegroup", Fault::Expired, ALWAYS);
    assert_eq!(findings(&sandbox.json("check all.yaml", 2)), NONE);
}

#[test]
fn a_newer_release_is_a_note_and_under_a_policy_a_finding() {
    let (cloud, sandbox) = start(&["web"]);
    cloud.edit(|estate| drop(estate.parameters.insert(RECOMMENDED.into(), "1.34.2-20261201".into())));
    cloud.edit(|estate| drop(estate.images.insert("ami-00000001".into(), json!({"CreationDate": chrono::Utc::now()}))));
    assert!(sandbox.json("check", 0)["resources"].to_string().contains("AWS recommends 1.34.2-20261201"));
    assert_eq!(findings(&sandbox.json("check --max-image-age 90d", 1)), ["outdated prod/web ReleaseVersion"]);
}

#[test]
fn the_sdk_and_a_recording_give_the_same_snapshot() {
    let mut every_field = crate::every_field::document(Dialect::Answer(DESCRIBE_NODE_GROUP), &NODE_GROUP, None);
    lower_first_letters(&mut every_field);
    let taints = json!([{"key": "gpu", "value": "true", "effect": "NO_SCHEDULE"}]);
    let rest = json!({"clusterName": "prod", "nodegroupName": "web", "launchTemplate": null, "taints": taints});
    merge(&mut every_field, rest);
    every_field["labels"] = json!({"role": "web"});
    every_field["tags"] = json!({"team": "shop"});
    let mut estate = Estate::default();
    estate.add_node_group("web", every_field);
    let cloud = Cloud::start(estate.clone());
    let sandbox = Sandbox::with(&cloud.url);
    estate.record(&sandbox.path("live"));
    let [from_sdk, recorded] = ["", "--live live"].map(|arguments| {
        sandbox.run(&format!("check --db fleetdrift.db {arguments}"));
        stored_entries(&sandbox, &[fleetdrift::model::ResourceKind::NodeGroup])
    });
    assert!(recorded.len() > 30, "{recorded:?}");
    assert_eq!(from_sdk, recorded);
}

fn lower_first_letters(value: &mut Value) {
    let Value::Object(members) = value else { return };
    for (name, mut member) in std::mem::take(members) {
        lower_first_letters(&mut member);
        members.insert(name[..1].to_lowercase() + &name[1..], member);
    }
}

#[test]
fn a_preview_of_a_manifest_reaches_the_nodes_only_where_they_are_replaced() {
    let (_cloud, sandbox) = start(&["web"]);
    sandbox.write("base/web.yaml", manifest("web", "version: '1.34', labels: {role: web}"));
    for (properties, rolled) in
        [("version: '1.35', labels: {role: web}", 1), ("version: '1.34', labels: {role: db}", 0)]
    {
        let preview = sandbox.write("new/web.yaml", manifest("web", properties)).json("preview new --base base", 0);
        let changes = preview["changes"].as_array().unwrap();
        let with = |effect: &str| changes.iter().filter(|change| change["effect"] == effect).count();
        assert_eq!((with("update"), with("roll")), (1, rolled), "{preview}");
    }
}
