//! Advice is safe to paste, and clears its finding.

mod writes;

use serde_json::{Value, json};

use crate::support::binary::{Run, Sandbox, findings};
use crate::support::cloud::Cloud;
use crate::support::estate::{Estate, merge, tags, template_id};
use crate::terraform::state;

/// A group whose two members are on version 1, where version 2 has a new image.
fn behind(estate: &mut Estate, name: &str) {
    estate.add_version(name, json!({"ImageId": "ami-00000001"}));
    estate.add_version(name, json!({"ImageId": "ami-00000002"}));
    estate.add_group(name, json!({}));
    estate.add_member(&format!("i-{name}-1"), name, 1, json!({}));
    estate.add_member(&format!("i-{name}-2"), name, 1, json!({}));
}

fn add_fleet(estate: &mut Estate, name: &str, fleet_type: &str) {
    estate.add_version(name, json!({"ImageId": "ami-00000001"}));
    estate.add_version(name, json!({"ImageId": "ami-00000002"}));
    let template = json!({"LaunchTemplateId": template_id(name), "Version": "$Latest"});
    let configs = json!([{"LaunchTemplateSpecification": template}]);
    let fleet = json!({"FleetId": name, "FleetState": "active", "Type": fleet_type, "LaunchTemplateConfigs": configs});
    estate.fleets.insert(name.into(), fleet);
    estate.launch_from(&format!("i-{name}"), name, 1, ("aws:ec2:fleet-id", name), json!({}));
}

fn listed<'a>(estate: &'a mut Estate, group: &str) -> &'a mut Vec<Value> {
    estate.groups.get_mut(group).unwrap()["Instances"].as_array_mut().unwrap()
}

/// The command and the warning of an instance's finding. One that is absent is empty.
fn advice<'a>(report: &'a Value, id: &str) -> (&'a str, &'a str) {
    let finding = report["findings"].as_array().unwrap().iter().find(|finding| finding["resource"]["id"] == id);
    let lineage = &finding.unwrap_or_else(|| panic!("no finding on {id}"))["lineage"];
    (lineage["command"].as_str().unwrap_or_default(), lineage["warning"].as_str().unwrap_or_default())
}

#[test]
fn no_command_is_given_where_it_would_fail_or_do_harm() {
    let mut estate = Estate::default();
    for name in ["eks", "operated", "suspended", "protected", "standby", "by-hand", "repointed"] {
        behind(&mut estate, name);
    }
    let mut change_group = |name: &str, patch| merge(estate.groups.get_mut(name).unwrap(), patch);
    change_group("eks", json!({"Tags": tags(&[("eks:nodegroup-name", "workers")])}));
    change_group("operated", json!({"Operator": {"Principal": "gamelift.amazonaws.com"}}));
    change_group("suspended", json!({"SuspendedProcesses": [{"ProcessName": "Launch"}]}));
    listed(&mut estate, "protected")[0]["ProtectedFromScaleIn"] = json!(true);
    listed(&mut estate, "standby")[0]["LifecycleState"] = json!("Standby");
    estate.add_version("warm", json!({"KeyName": "other"}));
    estate.add_group("warm", json!({"WarmPoolConfiguration": {"PoolState": "Stopped"}}));
    estate.launch_from("i-warm-1", "warm", 1, ("aws:autoscaling:groupName", "warm"), json!({}));
    estate.add_version("resized", json!({"InstanceType": "t3.micro"}));
    estate.add_group("resized", json!({}));
    estate.add_member("i-resized-1", "resized", 1, json!({}));
    add_fleet(&mut estate, "once-1", "request");
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    let declared = state(&[
        ("aws_launch_template", json!({"id": "lt-by-hand", "image_id": "ami-00000001"})),
        ("aws_autoscaling_group", json!({"id": "repointed", "launch_template": [{"version": "1"}]})),
    ]);
    let report = sandbox.write("a.tfstate", declared).json("check a.tfstate", 1);
    for (name, reason) in [
        ("eks", "EKS manages"),
        ("operated", "gamelift.amazonaws.com manages"),
        ("suspended", "Launch process suspended"),
        ("protected", "protected from scale-in"),
        ("standby", "in Standby"),
        ("by-hand", "do not roll out version 2"),
        ("repointed", "differs from its declaration"),
        ("warm", "warm pool"),
        ("resized", "put it in Standby first"),
        ("once", "does not replace instances"),
    ] {
        let (command, warning) = advice(&report, &format!("i-{name}-1"));
        assert!(command.is_empty() && warning.contains(reason), "{name}: {command} | {warning}");
    }
    assert!(advice(&report, "i-protected-2").0.contains(r#""ScaleInProtectedInstances":"Ignore""#));
}

#[test]
fn a_refresh_is_not_advised_while_an_ignore_rule_pins_another_member() {
    let mut estate = Estate::default();
    behind(&mut estate, "web");
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    assert!(advice(&sandbox.json("check", 1), "i-web-1").0.contains("start-instance-refresh"));
    sandbox.write("pinned.toml", "[[ignore]]\nid = \"i-web-2\"\nreason = \"under investigation\"\n");
    let report = sandbox.json("check --config pinned.toml", 1);
    let (command, warning) = advice(&report, "i-web-1");
    assert!(command.ends_with("--instance-id i-web-1") && warning.contains("one at a time"), "{command} | {warning}");
    assert!(report["ignored"][0]["lineage"]["command"].is_null());
}

#[test]
fn a_spot_instance_is_not_told_to_stop_and_a_licence_needs_no_replacement() {
    let mut estate = Estate::default();
    let licences = json!([{"LicenseConfigurationArn": "arn:licence"}]);
    estate.add_version("web", json!({"EbsOptimized": true, "LicenseSpecifications": licences}));
    estate.add_group("web", json!({}));
    estate.add_member("i-spot", "web", 1, json!({"InstanceLifecycle": "spot"}));
    let cloud = Cloud::start(estate);
    let report = Sandbox::with(&cloud.url).json("check", 1);
    let differences = report["findings"][0]["differences"].as_array().unwrap();
    let remedies: Vec<_> = differences.iter().map(|one| format!("{} {}", one["field"], one["remedy"])).collect();
    assert_eq!(remedies, [r#""EbsOptimized" "replace""#, r#""LicenseSpecifications" "in_place""#]);
}

#[test]
#[ignore = "needs the AWS CLI"]
fn each_command_clears_its_finding_when_it_is_pasted_into_a_shell() {
    let mut estate = Estate::default();
    behind(&mut estate, "-it's $(web)");
    estate.add_member("i-current", "-it's $(web)", 2, json!({"ImageId": "ami-00000002"}));
    add_fleet(&mut estate, "batch", "maintain");
    // Its members are on its only version, which a refresh that skips matching ones would leave alone.
    estate.add_version("ssm", json!({"ImageId": "resolve:ssm:/image"}));
    estate.parameters.insert("/image".into(), "ami-00000002".into());
    estate.add_group("ssm", json!({}));
    estate.add_member("i-ssm", "ssm", 1, json!({}));
    estate.add_version("edited", json!({"KeyName": "ops"}));
    estate.add_group("edited", json!({}));
    estate.add_member("i-edited", "edited", 1, json!({"KeyName": "other"}));
    estate.add_member("i-untouched", "edited", 1, json!({}));
    let wanted_tags = tags(&[("team", "it's \"core\"; $(touch pwned)"), ("cost centre", "file://x")]);
    let volume = json!({"VolumeSize": 40, "VolumeType": "io2", "Iops": 4000});
    let in_place = json!({
        "TagSpecifications": [
            {"ResourceType": "instance", "Tags": wanted_tags}, {"ResourceType": "volume", "Tags": wanted_tags},
        ],
        "MetadataOptions": {"HttpTokens": "optional", "HttpPutResponseHopLimit": 1, "InstanceMetadataTags": "enabled"},
        "BlockDeviceMappings": [{"DeviceName": "/dev/xvda", "Ebs": volume}],
        "SecurityGroupIds": ["sg-0000000b", "sg-0000000c"], "Monitoring": {"Enabled": true},
        "DisableApiTermination": true, "DisableApiStop": true, "InstanceInitiatedShutdownBehavior": "terminate",
        "CreditSpecification": {"CpuCredits": "unlimited"},
    });
    estate.add_version("running", in_place);
    estate.add_group("running", json!({}));
    estate.add_member("i-running", "running", 1, json!({}));
    estate.set_attribute("i-running", "InstanceInitiatedShutdownBehavior", json!("stop"));
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);

    let report = sandbox.json("check --deep", 1);
    let all = report["findings"].as_array().unwrap();
    let commands: std::collections::BTreeSet<&str> =
        all.iter().map(|finding| finding["lineage"]["command"].as_str().expect("each has a command")).collect();
    assert_eq!((all.len(), commands.len()), (6, 5), "{commands:#?}");
    let endpoint = writes::start(&cloud);
    for command in commands {
        let run = Run::of(sandbox.program("sh").args(["-c", command]).env("AWS_ENDPOINT_URL", &endpoint));
        assert_eq!(run.code, 0, "{command}\n{run:?}");
    }
    assert_eq!(findings(&sandbox.json("check --deep", 0)), [""; 0]);
    cloud.edit(|estate| {
        assert!(["i-current", "i-untouched", "i-running"].iter().all(|id| estate.instances.contains_key(*id)));
    });
    assert!(!sandbox.path("pwned").exists());
}
