//! `check` against the loopback cloud: paging, cost, scopes and exit statuses.

use serde_json::json;

use crate::support::binary::{Run, Sandbox, findings, manifest, unverified};
use crate::support::cloud::{Cloud, Fault};
use crate::support::estate::{ACCOUNT, Estate};
use crate::support::generate;

pub fn one_instance() -> (Cloud, Sandbox) {
    let mut estate = Estate::default();
    estate.launch("i-a", json!({}));
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    (cloud, sandbox)
}

#[test]
fn exactly_the_planted_drift_is_found_whatever_the_page_size_and_from_recordings_too() {
    for seed in 1..4 {
        let planted = generate::declared_instances(250, seed);
        assert!(!planted.findings.is_empty());
        let cloud = Cloud::start(planted.estate.clone());
        cloud.limit_pages_to(fastrand::Rng::with_seed(seed).usize(20..120));
        let sandbox = Sandbox::with(&cloud.url);
        planted.estate.record(&sandbox.write("all.yaml", &planted.manifests).path("live"));
        let (live, recorded) = (sandbox.json("check all.yaml", 1), sandbox.json("check all.yaml --live live", 1));
        assert_eq!(findings(&live), planted.findings);
        assert_eq!(live["resources"], recorded["resources"]);
        assert_eq!(
            findings(&sandbox.write("all.tfstate", &planted.state).json("check all.tfstate", 1)),
            planted.findings
        );
        assert_eq!(unverified(&live), [""; 0]);
    }
}

#[test]
fn a_finding_has_the_fields_of_the_interface_and_a_stable_id() {
    let (_cloud, sandbox) = one_instance();
    let mut report =
        sandbox.write("infra/web.yaml", manifest("Instance", "web", "i-a", "imageId: ami-2")).json("check infra", 1);
    let finding = report["findings"][0].take();
    assert_eq!(
        finding["resource"],
        json!({"kind": "instance", "id": "i-a", "provider": "aws", "account": ACCOUNT, "region": "us-east-1"})
    );
    assert_eq!(
        finding["declared"],
        json!({"source": "infra", "format": "crossplane", "address": "Instance/web", "file": "infra/web.yaml", "line": 2})
    );
    let difference = &finding["differences"][0];
    let shown = ["field", "expected", "live", "remedy", "on_apply", "line"].map(|key| difference[key].clone());
    assert_eq!(json!(shown), json!(["ImageId", "ami-2", "ami-00000001", "replace", "ignore", 8]));
    assert!(difference["basis"].as_str().unwrap().contains("provider-aws v0.58.0"));
    assert_eq!(
        (&report["schema"], &report["complete"], &report["resources"][0]["status"]),
        (&json!(1), &json!(true), &json!("drifted"))
    );

    std::fs::remove_file(sandbox.path("infra/web.yaml")).unwrap();
    sandbox.write("infra/moved/else.yaml", format!("\n\n{}", manifest("Instance", "web", "i-a", "keyName: other")));
    assert_eq!(sandbox.json("check ./infra/", 1)["findings"][0]["id"], finding["id"]);
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 1, "check writes no file");
}

#[test]
fn attributes_are_read_only_where_declared_and_within_the_budget() {
    let mut estate = Estate::default();
    let mut manifests = manifest("Instance", "plain", "i-plain", "keyName: ops");
    estate.launch("i-plain", json!({}));
    for id in (0..8).map(|number| format!("i-{number}")) {
        estate.launch(&id, json!({}));
        manifests +=
            &manifest("Instance", &id, &id, "disableAPITermination: true, creditSpecification: {cpuCredits: standard}");
    }
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    sandbox.write("all.yaml", manifests).write("small.toml", "[scan]\nattribute_budget = 5");

    let report = sandbox.json("check all.yaml --config small.toml", 1);
    let calls = cloud.take_calls();
    assert_eq!((calls["DescribeInstanceAttribute"], calls["DescribeInstanceCreditSpecifications"]), (5, 1));
    assert_eq!(findings(&report).len(), 5);
    assert_eq!(
        unverified(&report)
            .iter()
            .filter(|line| line.contains("DisableApiTermination") && line.contains("--deep"))
            .count(),
        3
    );
    assert_eq!(findings(&sandbox.json("check all.yaml --config small.toml --deep", 1)).len(), 8);
}

#[test]
fn fail_on_chooses_the_exit_status() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| estate.launch("i-stray", json!({})));
    sandbox.write("web.yaml", manifest("Instance", "web", "i-a", "instanceType: t3.large"));
    for (gates, code) in [("drift", 1), ("none", 0), ("missing,replacement,unverified", 0), ("unmanaged", 1)] {
        assert_eq!(sandbox.run(&format!("check web.yaml --fail-on {gates}")).code, code, "{gates}");
    }
    sandbox.write("web.yaml", manifest("Instance", "web", "i-a", "imageId: ami-2, clientToken: x"));
    for gates in ["replacement", "unverified"] {
        assert_eq!(sandbox.run(&format!("check web.yaml --fail-on {gates}")).code, 1, "{gates}");
    }
    sandbox.write("lax.toml", "fail_on = ['none']");
    assert_eq!(sandbox.run("check web.yaml --config lax.toml").code, 0);
    assert_eq!(Run::of(sandbox.command("check web.yaml --config lax.toml").env("FLEETDRIFT_FAIL_ON", "drift")).code, 1);
}

#[test]
fn a_declaration_is_judged_only_in_its_own_scope() {
    let (cloud, sandbox) = one_instance();
    let with_config = |id| manifest("Instance", id, id, "keyName: ops") + "  providerConfigRef: {name: other}\n";
    sandbox
        .write("here.yaml", manifest("Instance", "web", "i-a", "keyName: ops"))
        .write("there.yaml", with_config("i-there"));
    sandbox.write("west.yaml", manifest("Instance", "west", "i-west", "").replace("us-east-1", "us-west-2"));
    sandbox.write("map.toml", "[crossplane.provider_configs]\nother = 444455556666");

    let report = sandbox.json("check here.yaml there.yaml west.yaml --config map.toml --region us-east-1", 0);
    assert_eq!(report["summary"]["resources"]["unknown"], 2);
    sandbox.run("check there.yaml --config map.toml").refused(&["444455556666", ACCOUNT, "--profile"]);
    sandbox.write("config.yaml", "apiVersion: aws.crossplane.io/v1beta1\nkind: ProviderConfig\nmetadata: {name: other}\nspec: {assumeRole: {roleARN: 'arn:aws:iam::444455556666:role/x'}}");
    assert_eq!(findings(&sandbox.json("check here.yaml there.yaml config.yaml", 0)), [""; 0]);

    assert_eq!(findings(&sandbox.json("check here.yaml west.yaml", 1)), ["missing i-west"]);
    cloud.fail("us-west-2", Fault::Denied, 0..usize::MAX);
    let report = sandbox.json("check here.yaml west.yaml", 2);
    assert_eq!((findings(&report).len(), &report["resources"][0]["status"]), (0, &json!("in_sync")));
    assert!(report["errors"].as_array().unwrap().iter().all(|error| error["scope"] == "aws/111122223333/us-west-2"));
}

#[test]
fn recordings_of_two_regions_are_two_scopes_and_need_no_credentials() {
    let sandbox = Sandbox::offline();
    for (folder, zone) in [("east", "us-east-1a"), ("west", "us-west-2-lax-1a")] {
        let mut estate = Estate::default();
        estate.launch(&format!("i-{folder}"), json!({"Placement": {"AvailabilityZone": zone}}));
        estate.volumes.clear();
        estate.add_version(folder, json!({}));
        estate.record(&sandbox.path(&format!("live/{folder}")));
    }
    let west = manifest("Instance", "w", "i-west", "keyName: new")
        + &manifest("LaunchTemplate", "t", "", "launchTemplateName: west");
    sandbox.write("all.yaml", manifest("Instance", "e", "i-east", "") + &west.replace("us-east-1", "us-west-2"));
    let mut command = sandbox.command("check all.yaml --live live --format json");
    let run = Run::of(command.env_remove("AWS_REGION").env_remove("AWS_ACCESS_KEY_ID"));
    assert_eq!(
        (run.code, findings(&serde_json::from_str(&run.stdout).unwrap())),
        (1, vec!["drift i-west KeyName".to_owned()])
    );
}

#[test]
fn user_data_is_shown_only_on_request_and_never_stored() {
    let (cloud, sandbox) = one_instance();
    let (declared, live) = ("c2VjcmV0LW9uZQo=", "c2VjcmV0LXR3bwo=");
    cloud.edit(|estate| estate.set_attribute("i-a", "UserData", json!(live)));
    sandbox.write("web.yaml", manifest("Instance", "web", "i-a", &format!("userData: {declared}")));
    let shown = sandbox.run("check web.yaml --show-user-data --db fleetdrift.db").stdout;
    assert!(shown.contains("-secret-one") && shown.contains("+secret-two"), "{shown}");

    let mut outputs = vec![sandbox.read("fleetdrift.db")];
    for arguments in ["check web.yaml", "check web.yaml --format json", "report", "report --format json"] {
        let run = Run::of(sandbox.command(arguments).env("FLEETDRIFT_LOG", "trace").env("RUST_LOG", "trace"));
        assert!(run.code == 1 && run.stdout.contains("UserData"), "{run:?}");
        outputs.push(run.stdout + &run.stderr);
    }
    assert!(
        outputs
            .iter()
            .all(|output| ["secret-", declared, live, "dummy-secret"].iter().all(|secret| !output.contains(secret)))
    );
}

#[test]
fn the_demo_needs_nothing_shows_every_kind_and_leaves_nothing() {
    let sandbox = Sandbox::offline();
    let run =
        Run::of(sandbox.command("demo --once --format json").env_remove("AWS_ACCESS_KEY_ID").env_remove("AWS_REGION"));
    let report: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!((run.code, run.stderr.as_str(), &report["complete"]), (0, "", &json!(true)));
    assert!(
        report["summary"]["findings"].as_object().unwrap().values().all(|number| number != 0),
        "{}",
        report["summary"]
    );
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 0);

    let daemon = sandbox.start(sandbox.command("demo --listen 127.0.0.1:0"));
    assert_eq!(findings(&daemon.scan()), findings(&report));
    assert!(daemon.terminate().success());
}
