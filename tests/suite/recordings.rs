//! Recorded answers that are absent, broken or cut short.

use serde_json::{Value, json};

use crate::alibaba::clones;
use crate::crossplane::recorded;
use crate::support::binary::{Sandbox, findings, manifest, unverified};
use crate::support::estate::{Estate, REGION, stack_id};

/// Holds a check of `web.yaml` to exit 2, a failed scope, no `missing`, and an error with these words.
#[track_caller]
fn assert_scope_fails(sandbox: &Sandbox, words: &str) {
    let report = sandbox.json("check web.yaml --live live", 2);
    assert!(report["errors"].to_string().contains(words), "{}", report["errors"]);
    assert_eq!(report["scopes"][0]["success"], false, "{report}");
    assert!(!findings(&report).iter().any(|finding| finding.starts_with("missing")), "{report}");
}

#[test]
fn instances_that_are_absent_broken_or_cut_short_fail_their_scope() {
    let sandbox = recorded(|_| ());
    sandbox.write("web.yaml", manifest("Instance", "gone", "i-gone", ""));
    let whole = sandbox.read("live/0.json");
    let daemon = sandbox.serve("web.yaml --live live");
    for (text, words) in [
        ("{}", "describe-instances"),
        (r#"{"Error": {"Code": "RequestExpired"}}"#, "describe-instances"),
        ("", "is empty"),
        (&whole[..whole.len() / 2], "cannot be parsed"),
        (&whole.replacen('{', r#"{"NextToken": "more","#, 1), "NextToken"),
        (&whole.replace("InstanceId", "Id"), "no InstanceId"),
    ] {
        assert_scope_fails(sandbox.write("live/0.json", text), words);
        assert_eq!(sandbox.json("doctor web.yaml --live live", 2)["scopes"][0]["status"], "failed");
        daemon.scan();
        assert_eq!(daemon.metric("scan_success", &[("region", REGION)]), Some(0.0), "{text}");
    }
    sandbox.write("live/0.json", whole);
    assert_eq!(findings(&daemon.scan()), ["missing i-gone", "unmanaged i-a"]);
    assert_eq!(daemon.metric("scan_success", &[]), Some(1.0));
}

#[test]
fn a_folder_with_nothing_but_a_broken_file_fails_the_declared_scope() {
    let sandbox = Sandbox::offline();
    sandbox.write("web.yaml", manifest("Instance", "a", "i-a", "")).write("live/instances.json", "{");
    assert_scope_fails(&sandbox, "cannot be parsed");
}

#[test]
fn each_listing_needs_its_last_page() {
    let sandbox = recorded(|estate| ["web", "api"].iter().for_each(|name| estate.add_version(name, json!({}))));
    sandbox.write("web.yaml", manifest("Instance", "a", "i-a", ""));
    for key in ["Volumes", "LaunchTemplates", "AutoScalingGroups", "Fleets", "Stacks", "Exports"] {
        let sandbox = Sandbox::offline();
        sandbox.write("web.yaml", "# nothing\n").write("live/instances.json", r#"{"Reservations": []}"#);
        assert_scope_fails(sandbox.write("live/1.json", json!({key: [], "NextToken": "a"}).to_string()), "NextToken");
        sandbox.write("live/2.json", json!({key: []}).to_string()).json("check --live live", 0);
    }
    // Each template's versions are a listing of their own.
    let versions: Value = serde_json::from_str(&sandbox.read("live/3.json")).unwrap();
    let [api, web] = &versions["LaunchTemplateVersions"].as_array().unwrap()[..] else { panic!("{versions}") };
    sandbox.write("live/3.json", json!({"LaunchTemplateVersions": [api]}).to_string());
    sandbox.write("live/web-1.json", json!({"LaunchTemplateVersions": [web], "NextToken": "a"}).to_string());
    assert_scope_fails(&sandbox, "DescribeLaunchTemplateVersions stops at a NextToken");
    sandbox.write("live/web-2.json", r#"{"LaunchTemplateVersions": []}"#).json("check web.yaml --live live", 0);
}

#[test]
fn alibabas_pages_are_held_to_their_token_and_their_total() {
    let (cloud, sandbox) = clones("");
    let asked = [("StackId", "id-web"), ("LogicalResourceId", "Clones"), ("ShowResourceAttributes", "true")];
    let asked = asked.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
    for action in ["GetStack", "GetStackResource"] {
        let answer = cloud.world().ecs.answer("2019-09-10", action, &asked).unwrap();
        sandbox.write(&format!("live/{action}.json"), answer.to_string());
    }
    let listing = cloud.world().ecs.answer("2014-05-26", "DescribeInstances", &asked).unwrap();
    let (first, last) = listing["Instances"]["Instance"].as_array().unwrap().split_at(2);
    let page = |items: &[Value], token: &str, total: usize| {
        json!({"Instances": {"Instance": items}, "NextToken": token, "TotalCount": total}).to_string()
    };
    assert_scope_fails(&sandbox, "aliyun ecs DescribeInstances");
    assert_scope_fails(sandbox.write("live/1.json", page(first, "more", 0)), "NextToken");
    assert_scope_fails(sandbox.write("live/1.json", page(first, "", 3)), "2 of the 3");
    assert_scope_fails(sandbox.write("live/2.json", page(first, "", 3)), "2 of the 3");
    sandbox.write("live/2.json", page(last, "", 3)).json("check web.yaml --live live", 0);
}

#[test]
fn a_broken_file_fails_the_scope_of_its_folder_and_loses_none() {
    let sandbox = Sandbox::offline();
    for (folder, zone) in [("east", "us-east-1a"), ("west", "us-west-2a")] {
        let mut estate = Estate::default();
        let id = format!("i-{folder}");
        estate.launch(&id, json!({"Placement": {"AvailabilityZone": zone}}));
        estate.volumes.values_mut().for_each(|volume| volume["AvailabilityZone"] = json!(zone));
        estate.record(&sandbox.path(&format!("live/{folder}")));
    }
    let successes = |code| {
        let report = sandbox.json("check --live live --db x.db", code);
        assert_eq!(findings(&report), ["unmanaged i-east", "unmanaged i-west"]);
        Vec::from_iter(report["scopes"].as_array().unwrap().iter().map(|scope| scope["success"] == true))
    };
    assert_eq!(successes(0), [true, true]);
    let volumes = sandbox.read("live/west/1.json");
    sandbox.write("live/west/1.json", "{");
    assert_eq!(successes(2), [true, false]);
    sandbox.write("live/west/1.json", volumes).write("live/west/0.json", "{");
    assert!(!successes(2)[1]);
    std::fs::remove_file(sandbox.path("live/west/0.json")).unwrap();
    assert!(!successes(2)[1]);
}

#[test]
fn a_template_needs_its_stack_and_the_stacks_resources() {
    let sandbox = recorded(|_| ());
    sandbox.write("web.yaml", "Resources:\n  Web: {Type: AWS::EC2::Instance, Properties: {KeyName: other}}\n");
    let assert_refused = |command: &str| {
        assert_scope_fails(&sandbox, command);
        for sources in ["--stack web=web.yaml", "--stack web"] {
            let report = sandbox.json(&format!("check {sources} --live live"), 2);
            assert!(report["errors"].to_string().contains(command), "{sources}: {}", report["errors"]);
        }
    };
    assert_refused("aws cloudformation describe-stacks");

    let stack = json!({"StackName": "web", "StackId": stack_id("web"), "StackStatus": "CREATE_COMPLETE"});
    sandbox.write("live/stacks.json", json!({"Stacks": [stack]}).to_string());
    assert_refused("aws cloudformation describe-stack-resources --stack-name");

    let resource = json!({
        "StackName": "web", "StackId": stack_id("web"), "ResourceStatus": "CREATE_COMPLETE",
        "LogicalResourceId": "Web", "PhysicalResourceId": "i-a", "ResourceType": "AWS::EC2::Instance",
    });
    sandbox.write("live/resources.json", json!({"StackResources": [resource]}).to_string());
    assert_eq!(findings(&sandbox.json("check web.yaml --live live", 1)), ["drift i-a KeyName"]);
}

#[test]
fn launch_templates_need_their_versions_and_no_instances() {
    let sandbox = recorded(|estate| estate.add_version("web", json!({"KeyName": "ops"})));
    let properties = "launchTemplateName: web, launchTemplateData: {keyName: ops}";
    sandbox.write("web.yaml", manifest("LaunchTemplate", "web", "web", properties));
    assert_eq!(sandbox.json("check web.yaml --live live/3.json", 0)["resources"][0]["status"], "in_sync");
    assert_eq!(sandbox.json("versions web --live live/3.json", 0)["templates"][0]["name"], "web");
    sandbox.run("check --live live/3.json").refused(&["describe-instances"]);
    assert_scope_fails(sandbox.write("live/3.json", "{}"), "describe-launch-template-versions");
}

#[test]
fn an_instant_fleet_is_not_missing_from_a_listing_that_never_has_one() {
    let sandbox = recorded(|_| ());
    let declare = |kind: &str| {
        let instances = json!([{"attributes": {"id": "fleet-1", "type": kind}}]);
        let fleet = json!({"mode": "managed", "type": "aws_ec2_fleet", "name": "a", "instances": instances});
        sandbox
            .write("a.tfstate", json!({"version": 4, "terraform_version": "1.9.0", "resources": [fleet]}).to_string())
    };
    assert!(findings(&declare("maintain").json("check a.tfstate --live live", 1)).contains(&"missing fleet-1".into()));
    let report = declare("instant").json("check a.tfstate --live live", 0);
    assert_eq!(findings(&report), ["unmanaged i-a"]);
    assert!(unverified(&report).concat().contains("describe-fleets --fleet-ids fleet-1"), "{report}");

    let by_id = json!({"Fleets": [{"FleetId": "fleet-1", "Type": "instant", "FleetState": "active"}]});
    sandbox.write("live/5.json", sandbox.read("live/5.json") + &by_id.to_string());
    assert_eq!(unverified(&sandbox.json("check a.tfstate --live live", 0)), [""; 0]);
}

#[test]
fn a_region_that_has_volumes_and_no_instances_is_a_scope() {
    let sandbox = recorded(|_| ());
    std::fs::create_dir(sandbox.path("regions")).unwrap();
    std::fs::rename(sandbox.path("live"), sandbox.path("regions/first")).unwrap();
    let volume = json!({"VolumeId": "vol-1", "AvailabilityZone": "eu-west-3a", "State": "available", "Size": 8});
    let elsewhere = manifest("Instance", "gone", "i-gone", "").replace(REGION, "eu-west-3");
    sandbox.write("web.yaml", manifest("Instance", "a", "i-a", "") + &elsewhere);
    sandbox.write("regions/second/volumes.json", json!({"Volumes": [volume]}).to_string());
    sandbox.run("check web.yaml --live regions").refused(&["whose instances were not recorded"]);

    sandbox.write("regions/second/instances.json", r#"{"Reservations": []}"#);
    let report = sandbox.json("check web.yaml --live regions", 1);
    assert_eq!(findings(&report), ["missing i-gone"]);
    assert_eq!(report["scopes"].as_array().unwrap().len(), 2);
}
