//! Instance refreshes that are under way or went wrong, launch configurations and image parameters, through the SDK.

use chrono::{TimeDelta, Utc};
use serde_json::{Value, json};

use crate::launches::web;
use crate::support::binary::{Sandbox, findings};
use crate::support::cloud::{ALWAYS, Cloud, Fault};
use crate::support::estate::{Estate, merged, tags, template_id};

const WEB: &[(&str, &str)] = &[("owner", "web")];

fn hours_ago(hours: i64) -> String {
    (Utc::now() - TimeDelta::hours(hours)).format("%FT%TZ").to_string()
}

fn set_refresh(cloud: &Cloud, patch: Value) {
    let refresh = merged(json!({"AutoScalingGroupName": "web", "PercentageComplete": 40}), patch);
    cloud.edit(|estate| drop(estate.refreshes.insert("web".into(), refresh)));
}

fn add_version(cloud: &Cloud, made_hours_ago: i64) {
    cloud.edit(|estate| {
        estate.add_version("web", json!({"ImageId": "ami-00000002"}));
        estate.versions.get_mut(&(template_id("web"), 2)).unwrap()["CreateTime"] = json!(hours_ago(made_hours_ago));
    });
}

#[test]
fn a_refresh_progresses_stalls_and_fails_with_its_reason() {
    let (cloud, sandbox) = web();
    add_version(&cloud, 100);
    let daemon = sandbox.serve("--db fleetdrift.db");
    let scan = |patch| {
        set_refresh(&cloud, patch);
        let finding = daemon.scan()["findings"][0].clone();
        (finding, daemon.metric("rollout_progress_ratio", WEB), daemon.metric("rollout_failed", WEB))
    };

    let (finding, progress, failed) = scan(json!({"Status": "InProgress", "StartTime": hours_ago(0)}));
    assert_eq!((&finding["rollout"]["state"], progress, failed), (&json!("under_way"), Some(0.4), Some(0.0)));

    let waits = json!({"CheckpointPercentages": [40, 100], "CheckpointDelay": 4 * 3600});
    let (_, _, failed) = scan(json!({"Status": "InProgress", "StartTime": hours_ago(3), "Preferences": waits}));
    assert_eq!(failed, Some(0.0), "it was told to wait");

    let (finding, _, failed) = scan(json!({"Status": "InProgress", "StartTime": hours_ago(3)}));
    assert_eq!((&finding["rollout"]["state"], failed), (&json!("stalled"), Some(1.0)));
    assert!(finding["lineage"]["command"].is_null());

    let (finding, progress, failed) =
        scan(json!({"Status": "Failed", "EndTime": hours_ago(50), "StatusReason": "Health checks failed"}));
    assert_eq!((progress, failed), (None, Some(1.0)));
    assert!(finding["lineage"]["rollout"].is_null());
    assert!(finding["lineage"]["warning"].as_str().unwrap().starts_with("its last refresh did not succeed"));
    let text = sandbox.run("report --db fleetdrift.db").stdout;
    assert!(text.contains("its instance refresh failed on") && text.contains("Health checks failed"), "{text}");

    let (finding, _, failed) = scan(json!({"Status": "Failed", "EndTime": hours_ago(200)}));
    assert_eq!((&finding["rollout"], failed), (&Value::Null, None), "it was of an earlier version");
}

#[test]
fn a_rollback_that_leaves_no_finding_is_a_warning_for_a_day() {
    let (cloud, sandbox) = web();
    add_version(&cloud, 40);
    cloud.edit(|estate| {
        estate.groups.get_mut("web").unwrap()["LaunchTemplate"]["Version"] = json!("1");
        estate.versions.get_mut(&(template_id("web"), 1)).unwrap()["CreateTime"] = json!(hours_ago(900));
    });
    let details = json!({"RollbackReason": "The alarm 5xx went off"});
    for (ended, is_told) in [(2, true), (30, false)] {
        set_refresh(
            &cloud,
            json!({"Status": "RollbackSuccessful", "EndTime": hours_ago(ended), "RollbackDetails": details}),
        );
        let warnings = sandbox.json("check", 0)["warnings"].to_string();
        assert_eq!(warnings.contains("was rolled back") && warnings.contains("5xx went off"), is_told, "{warnings}");
    }
}

#[test]
fn launch_configurations_are_read_in_batches_and_an_older_policy_is_named() {
    let mut estate = Estate::default();
    for (name, image, script) in [("web-1", "ami-00000001", "b25l"), ("web-2", "ami-00000002", "dHdv")] {
        let configuration = json!({
            "LaunchConfigurationName": name, "ImageId": image, "InstanceType": "t3.small", "KeyName": "ops",
            "UserData": script, "KernelId": "", "RamdiskId": "", "EbsOptimized": false,
            "SecurityGroups": ["sg-0000000a"], "InstanceMonitoring": {"Enabled": false},
            "BlockDeviceMappings": [{"DeviceName": "/dev/xvda", "Ebs": {"VolumeSize": 30}}],
        });
        estate.launch_configurations.insert(name.into(), configuration);
    }
    let mut members = Vec::new();
    for id in ["i-a", "i-b"] {
        estate.launch(id, json!({"Tags": tags(&[("aws:autoscaling:groupName", "web")])}));
        estate.set_attribute(id, "UserData", json!("b25l"));
        members.push(json!({"InstanceId": id, "LifecycleState": "InService", "LaunchConfigurationName": "web-1"}));
    }
    estate.add_group("web", json!({"LaunchTemplate": null, "LaunchConfigurationName": "web-2", "Instances": members}));
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    let report = sandbox.json("check", 1);
    assert_eq!(findings(&report), ["outdated i-a ImageId,UserData", "outdated i-b ImageId,UserData"]);
    assert!(report["findings"][0]["advice"][0]["command"].as_str().unwrap().contains(r#""SkipMatching":false"#));
    assert_eq!(cloud.take_calls()["DescribeLaunchConfigurations"], 2, "one for the groups, and one for members");

    cloud.fail("DescribeLaunchConfigurations", Fault::Denied, ALWAYS);
    let warnings = sandbox.json("check", 0)["warnings"].to_string();
    assert!(warnings.contains("allow autoscaling:DescribeLaunchConfigurations"), "{warnings}");
}

#[test]
fn a_moved_image_parameter_stays_a_finding_while_it_cannot_be_read() {
    let template = "Parameters: {Image: {Type: 'AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>'}}\n\
                    Resources: {Web: {Type: 'AWS::EC2::Instance', Properties: {ImageId: !Ref Image}}}";
    let mut estate = Estate::default();
    estate.launch("i-a", json!({}));
    let parameter = json!({"ParameterKey": "Image", "ParameterValue": "/images/web", "ResolvedValue": "ami-00000001"});
    estate.add_stack("web", template, &[("Web", "EC2::Instance", "i-a")], json!({"Parameters": [parameter]}));
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    let check = |image: &str, code| {
        cloud.edit(|estate| drop(estate.parameters.insert("/images/web".into(), image.into())));
        findings(&sandbox.json("check --stack web --db a.db", code))
    };
    assert!(check("ami-00000001", 0).is_empty());
    assert_eq!(check("ami-00000002", 1), ["outdated i-a ImageId"]);
    cloud.fail("GetParameters", Fault::Denied, ALWAYS);
    assert_eq!(check("ami-00000002", 1), ["outdated i-a ImageId"]);
    cloud.heal();
    assert!(check("ami-00000001", 0).is_empty());
}
