//! Members of groups and fleets against their launch templates, with no declarations.

use serde_json::{Value, json};

use crate::support::binary::{Sandbox, findings, manifest, unverified};
use crate::support::cloud::{Cloud, Fault};
use crate::support::estate::{Estate, tags};
use crate::support::generate;

/// The group `web`, with two members on version 1 of its template.
fn group(data: Value, build: impl FnOnce(&mut Estate)) -> (Cloud, Sandbox) {
    let mut estate = Estate::default();
    estate.add_version("web", data);
    estate.add_group("web", json!({}));
    ["i-1", "i-2"].iter().for_each(|id| estate.add_member(id, "web", 1, json!({})));
    build(&mut estate);
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    (cloud, sandbox)
}

fn image(number: u32) -> Value {
    json!({"ImageId": format!("ami-0000000{number}")})
}

#[test]
fn a_group_goes_through_a_new_version_a_rollout_and_resolution() {
    let (cloud, sandbox) = group(image(1), |_| ());
    let daemon = sandbox.serve("");
    assert_eq!(findings(&daemon.scan()), [""; 0]);

    cloud.edit(|estate| estate.add_version("web", image(2)));
    assert_eq!(findings(&daemon.scan()), ["outdated i-1 ImageId", "outdated i-2 ImageId"]);
    let labels = [("owner", "web"), ("kind", "outdated"), ("replacement", "required")];
    let oldest = daemon.metric("owner_oldest_finding_timestamp_seconds", &labels).unwrap();
    assert_eq!(daemon.metric("owner_findings", &labels), Some(2.0));
    let text = daemon.get("/api/v1/report?format=text").1;
    assert!(text.contains("web: 2 of 2 on version 1, version 2 changes ImageId, replacement required"), "{text}");
    assert!(
        text.contains("aws autoscaling start-instance-refresh --region us-east-1 --auto-scaling-group-name web"),
        "{text}"
    );

    cloud.edit(|estate| {
        estate.refreshes.insert(
            "web".into(),
            json!({"AutoScalingGroupName": "web", "Status": "InProgress", "PercentageComplete": 50}),
        );
        estate.change("i-1", json!({"State": {"Name": "shutting-down"}}));
        estate.add_member("i-3", "web", 2, image(2));
    });
    assert_eq!(findings(&daemon.scan()), ["outdated i-2 ImageId"]);
    assert_eq!(daemon.metric("owner_oldest_finding_timestamp_seconds", &labels), Some(oldest));
    let text = daemon.get("/api/v1/report?format=text").1;
    assert!(text.contains("in progress") && text.contains("50%") && !text.contains("start-instance-refresh"), "{text}");

    cloud.edit(|estate| drop(estate.instances.remove("i-2")));
    assert_eq!((findings(&daemon.scan()).len(), daemon.metric("owner_findings", &[])), (0, None));
    assert!(daemon.events("finding resolved").iter().map(|event| &event["resolution"]).eq([&json!("gone"); 2]));
}

#[test]
fn a_deleted_version_stays_known_from_the_store() {
    let (cloud, sandbox) =
        group(json!({"InstanceType": "t3.small"}), |estate| estate.change("i-1", json!({"InstanceType": "t3.large"})));
    sandbox.json("check --db fleetdrift.db", 1);
    cloud.edit(|estate| {
        estate.add_version("web", json!({"InstanceType": "t3.medium"}));
        estate.templates.get_mut("lt-web").unwrap()["DefaultVersionNumber"] = json!(2);
        estate.versions.remove(&("lt-web".into(), 1));
    });
    assert_eq!(
        findings(&sandbox.json("check --db fleetdrift.db", 1)),
        ["drift i-1 InstanceType", "outdated i-2 InstanceType"]
    );
    cloud.edit(|estate| estate.groups.get_mut("web").unwrap()["Instances"] = json!([]));
    assert_eq!(findings(&sandbox.json("check", 1)), ["outdated i-1 InstanceType", "outdated i-2 InstanceType"]);
    assert_eq!(sandbox.json("versions web 1 latest --db fleetdrift.db", 0)["changes"][0]["from"], "t3.small");
}

#[test]
fn images_and_keys_are_resolved_afresh_or_the_permission_is_named() {
    let data = json!({"ImageId": "resolve:ssm:/images/web", "BlockDeviceMappings": [{"DeviceName": "/dev/xvda", "Ebs": {"KmsKeyId": "alias/disks"}}]});
    let (cloud, sandbox) = group(data, |estate| {
        estate.instances.remove("i-2");
        estate.volumes.get_mut("vol-1").unwrap()["KmsKeyId"] = json!("arn:aws:kms:us-east-1:111122223333:key/k1");
        estate.parameters.insert("/images/web".into(), "ami-00000001".into());
        estate.aliases.insert("alias/disks".into(), "k1".into());
    });
    assert_eq!(sandbox.json("check --db fleetdrift.db", 0)["resources"][0]["status"], "in_sync");
    cloud.edit(|estate| drop(estate.parameters.insert("/images/web".into(), "ami-2".into())));
    assert_eq!(findings(&sandbox.json("check --db fleetdrift.db", 1)), ["outdated i-1 ImageId"]);

    ["GetParameters", "ListAliases", "DescribeInstanceRefreshes"]
        .iter()
        .for_each(|action| cloud.fail(action, Fault::Denied, 0..usize::MAX));
    let reasons = unverified(&sandbox.json("check", 0));
    assert!(reasons[0].contains("kms:ListAliases") && reasons[1].contains("ssm:GetParameters"), "{reasons:?}");
    assert_eq!(sandbox.json("check --db fleetdrift.db", 1)["findings"][0]["stale"], true);
}

#[test]
fn a_few_members_attributes_are_read_and_changes_between_versions_count() {
    let (cloud, sandbox) = group(json!({"DisableApiTermination": true, "UserData": "b25l"}), |estate| {
        estate.set_attribute("i-1", "DisableApiTermination", json!(false));
    });
    assert_eq!(findings(&sandbox.json("check", 1)), ["drift i-1 DisableApiTermination"]);
    cloud.edit(|estate| estate.set_attribute("i-1", "DisableApiTermination", json!(true)));
    cloud.edit(|estate| estate.add_version("web", json!({"DisableApiTermination": false})));
    assert_eq!(findings(&sandbox.json("check", 1))[0], "outdated i-1 DisableApiTermination,UserData");
}

#[test]
fn a_groups_own_choices_are_part_of_what_it_launches() {
    let data = json!({
        "InstanceType": "m5.large", "Placement": {"AvailabilityZone": "us-east-1f"}, "NetworkInterfaces": [{"DeviceIndex": 0, "SubnetId": "subnet-unused"}],
        "TagSpecifications": [{"ResourceType": "instance", "Tags": tags(&[("team", "template")])}],
    });
    let (cloud, sandbox) = group(data, |estate| {
        let policy = json!({"LaunchTemplate": {"LaunchTemplateSpecification": {"LaunchTemplateName": "web"}, "Overrides": [{"InstanceType": "t3.small"}, {"InstanceType": "t3a.small"}]}});
        let group_tags = json!([{"Key": "team", "Value": "core", "PropagateAtLaunch": true}, {"Key": "own", "Value": "x", "PropagateAtLaunch": false}]);
        let patch = json!({"LaunchTemplate": null, "MixedInstancesPolicy": policy, "Tags": group_tags, "VPCZoneIdentifier": "subnet-b,subnet-0000000a"});
        crate::support::estate::merge(estate.groups.get_mut("web").unwrap(), patch);
        estate
            .instances
            .values_mut()
            .for_each(|member| member["Tags"].as_array_mut().unwrap().push(json!({"Key": "team", "Value": "core"})));
    });
    assert_eq!(sandbox.json("check", 0)["summary"]["resources"]["in_sync"], 2);
    cloud.edit(|estate| {
        estate.change("i-1", json!({"InstanceType": "t3.2xlarge"}));
        estate.change("i-2", json!({"SubnetId": "subnet-dropped"}));
    });
    assert_eq!(findings(&sandbox.json("check", 1)), ["drift i-1 InstanceType", "outdated i-2 SubnetId"]);
}

#[test]
fn warm_members_are_judged_and_those_on_their_way_are_not() {
    let (_cloud, sandbox) = group(image(2), |estate| {
        estate.launch_from(
            "i-warm",
            "web",
            1,
            ("aws:autoscaling:groupName", "web"),
            json!({"State": {"Name": "stopped"}}),
        );
        estate.groups.get_mut("web").unwrap()["Instances"][0]["LifecycleState"] = json!("Terminating:Wait");
        estate.change("i-2", json!({"State": {"Name": "pending"}}));
        estate.launch("i-new", json!({"State": {"Name": "pending"}}));
    });
    assert_eq!(findings(&sandbox.json("check", 1)), ["drift i-warm ImageId"]);
}

#[test]
fn controllers_own_their_nodes_at_no_cost_and_instant_fleets_are_found_by_id() {
    let (cloud, sandbox) = group(json!({"ImageId": "ami-00000001", "KeyName": "template"}), |estate| {
        (estate.instances, estate.groups) = Default::default();
        for (id, tag) in [
            ("i-k1", "karpenter.sh/nodepool"),
            ("i-k2", "karpenter.sh/nodepool"),
            ("i-emr", "aws:elasticmapreduce:job-flow-id"),
            ("i-spot", "aws:ec2spot:fleet-request-id"),
        ] {
            estate.launch(id, json!({"Tags": tags(&[(tag, "x"), ("aws:ec2:fleet-id", &format!("fleet-{id}")), ("aws:ec2launchtemplate:id", "lt-deleted")])}));
        }
    });
    let report = sandbox.json("check --fail-on unmanaged", 0);
    assert!(report["resources"].as_array().unwrap().iter().map(|one| one["owner"].as_str().unwrap()).eq([
        "emr/x",
        "karpenter/x",
        "karpenter/x",
        "spot-fleet/x"
    ]));
    assert!(cloud.take_calls().values().all(|calls| *calls == 1));

    cloud.edit(|estate| {
        let configs = json!([{"LaunchTemplateSpecification": {"LaunchTemplateId": "lt-web", "Version": "$Latest"}}]);
        estate.fleets.insert("fleet-now".into(), json!({"FleetId": "fleet-now", "Type": "instant", "FleetState": "active", "LaunchTemplateConfigs": configs}));
        estate.launch_from("i-now", "web", 1, ("aws:ec2:fleet-id", "fleet-now"), json!({}));
        estate.launch_from("i-orphan", "web", 1, ("aws:ec2:fleet-id", "fleet-gone"), json!({}));
        estate.add_version("web", json!({"ImageId": "ami-2", "KeyName": "template"}));
    });
    for fleet_calls in [4, 1] {
        let report = sandbox.json("check --db fleetdrift.db", 1);
        assert_eq!(
            (findings(&report), cloud.take_calls()["DescribeFleets"]),
            (vec!["outdated i-now ImageId".to_owned(), "unmanaged i-orphan".to_owned()], fleet_calls)
        );
        assert!(unverified(&report).iter().any(|line| line.starts_with("i-now KeyName: an instant fleet")));
    }
}

#[test]
fn a_declared_instance_is_outdated_on_latest_but_drifted_on_a_pinned_version() {
    let (_cloud, sandbox) = group(image(1), |estate| {
        (estate.instances, estate.groups) = Default::default();
        estate.launch_from("i-a", "web", 1, ("Name", "a"), json!({}));
        (2..5).for_each(|number| estate.add_version("web", image(number)));
    });
    for (version, code, expected) in
        [("$Default", 0, ""), ("$Latest", 1, "outdated i-a ImageId"), ("'3'", 1, "drift i-a ImageId"), ("'9'", 0, "")]
    {
        let report = sandbox
            .write(
                "a.yaml",
                manifest(
                    "Instance",
                    "a",
                    "i-a",
                    &format!("launchTemplate: {{launchTemplateName: web, version: {version}}}"),
                ),
            )
            .json("check a.yaml", code);
        assert_eq!(
            (findings(&report).join(""), unverified(&report).len()),
            (expected.to_owned(), usize::from(version == "'9'")),
            "{version}"
        );
    }
}

#[test]
fn versions_shows_who_runs_what_and_diffs_two() {
    let (_cloud, sandbox) = group(json!({"ImageId": "ami-1", "UserData": "c2VjcmV0"}), |estate| {
        estate.add_version("web", json!({"ImageId": "ami-2", "UserData": "c2VjcmV0"}));
        estate.add_version("web", json!({"ImageId": "ami-2"}));
    });
    let expected = "web  lt-web · 111122223333 us-east-1\n\
                    VERSION           CREATED     INSTANCES  LAUNCHED BY    CHANGES\n\
                    3        latest   2026-11-03  0          web ($Latest)  UserData\n\
                    2                 2026-11-03  0                         ImageId\n\
                    1        default  2026-11-03  2\n";
    assert_eq!(sandbox.run("versions web").stdout, expected);
    let diff = sandbox.run("versions lt-web 1 $Latest").stdout;
    assert!(
        diff.contains("- ami-1\n    + ami-2")
            && diff.contains("UserData")
            && !diff.contains("secret")
            && !diff.contains("c2Vj"),
        "{diff}"
    );
    sandbox.run("versions wbe").refused(&["did you mean web?"]);
    sandbox.run("versions web 1 9").refused(&["no version \"9\""]);
}

fn calls_of_two_scans(groups: usize, members: usize) -> [usize; 2] {
    let planted = generate::group_members(groups, members, 9);
    let cloud = Cloud::start(planted.estate);
    let sandbox = Sandbox::with(&cloud.url);
    [(); 2].map(|()| {
        assert_eq!(findings(&sandbox.json("check --db fleetdrift.db", 1)), planted.findings);
        cloud.take_calls().values().sum()
    })
}

#[test]
fn calls_do_not_grow_with_members() {
    let few = calls_of_two_scans(4, 30);
    assert_eq!((calls_of_two_scans(4, 90), few[0] - few[1]), (few, 4));
}

#[test]
fn during_a_refresh_its_desired_configuration_is_what_would_be_launched() {
    let pinned = |version| json!({"LaunchTemplate": {"LaunchTemplateId": "lt-web", "Version": version}});
    let (_cloud, sandbox) = group(image(1), |estate| {
        estate.groups.get_mut("web").unwrap()["LaunchTemplate"]["Version"] = json!("1");
        estate.add_version("web", image(2));
        estate.add_member("i-3", "web", 2, image(2));
        estate.refreshes.insert(
            "web".into(),
            json!({"AutoScalingGroupName": "web", "Status": "InProgress", "DesiredConfiguration": pinned("2")}),
        );
    });
    assert_eq!(findings(&sandbox.json("check", 1)), ["outdated i-1 ImageId", "outdated i-2 ImageId"]);
}

#[test]
fn a_member_that_a_manifest_names_keeps_its_lineage_and_a_protection_turned_on_counts_unread() {
    let (_cloud, sandbox) = group(image(1), |estate| estate.add_version("web", json!({"DisableApiTermination": true})));
    let report =
        sandbox.write("web.yaml", manifest("Instance", "web", "i-1", "keyName: ops")).json("check web.yaml", 1);
    assert_eq!(findings(&report), ["outdated i-1 DisableApiTermination", "outdated i-2 DisableApiTermination"]);
}

#[test]
fn a_fleets_override_can_name_several_subnets_and_only_a_replacement_terminates_a_member() {
    let (cloud, sandbox) = group(image(1), |estate| {
        let template = json!({"LaunchTemplateId": "lt-batch", "Version": "$Latest"});
        let config = json!({"LaunchTemplateSpecification": template, "Overrides": [{"SubnetId": "subnet-0000000b, subnet-0000000a"}]});
        estate.add_version("batch", image(1));
        estate.fleets.insert("fleet-1".into(), json!({"FleetId": "fleet-1", "FleetState": "active", "Type": "maintain", "LaunchTemplateConfigs": [config]}));
        ["i-8", "i-9"]
            .iter()
            .for_each(|id| estate.launch_from(id, "batch", 1, ("aws:ec2:fleet-id", "fleet-1"), json!({})));
    });
    assert_eq!(findings(&sandbox.json("check", 0)), [""; 0]);
    cloud.edit(|estate| {
        estate.add_version(
            "batch",
            json!({"TagSpecifications": [{"ResourceType": "instance", "Tags": tags(&[("a", "b")])}]}),
        )
    });
    let text = sandbox.run("check").stdout;
    assert!(text.contains("Tags[a]") && !text.contains("terminate"), "{text}");
    cloud.edit(|estate| estate.add_version("batch", image(2)));
    let text = sandbox.run("check").stdout;
    assert!(text.contains("--instance-ids i-8\n") && text.contains("one at a time"), "{text}");
}
