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

/// A folder with the estate recorded in `live`.
fn recording(estate: &Estate) -> Sandbox {
    let sandbox = Sandbox::offline();
    estate.record(&sandbox.path("live"));
    sandbox
}

#[test]
fn no_command_is_given_while_a_source_cannot_be_read() {
    let mut estate = Estate::default();
    behind(&mut estate, "web");
    let sandbox = recording(&estate);
    let declared = state(&[("aws_launch_template", json!({"id": "lt-web", "image_id": "ami-00000002"}))]);
    let report = sandbox.write("a.tfstate", &declared[..declared.len() / 2]).json("check a.tfstate --live live", 2);
    let (command, warning) = advice(&report, "i-web-1");
    assert!(command.is_empty() && warning.contains("could not be read"), "{command} | {warning}");
    let report = sandbox.write("a.tfstate", declared).json("check a.tfstate --live live", 1);
    assert!(advice(&report, "i-web-1").0.contains("start-instance-refresh"));
}

#[test]
fn a_replacement_names_the_ignored_fields_that_it_changes_too() {
    let mut estate = Estate::default();
    behind(&mut estate, "web");
    behind(&mut estate, "single");
    estate.add_member("i-pinned", "single", 1, json!({"KeyName": "new"}));
    add_fleet(&mut estate, "fleet-1", "maintain");
    for name in ["web", "single", "fleet-1"] {
        estate.add_version(name, json!({"ImageId": "ami-00000002", "KeyName": "new"}));
    }
    let sandbox = recording(&estate);
    sandbox.write("pinned.toml", "[[ignore]]\nfield = \"ImageId\"\nreason = \"pinned\"\n");
    let report = sandbox.json("check --live live --config pinned.toml", 1);
    for (id, call) in [("i-web-1", "refresh"), ("i-single-1", "terminate-instance-in"), ("i-fleet-1", "ec2 terminate")]
    {
        let (command, warning) = advice(&report, id);
        assert!(command.contains(call) && warning.contains("also changes ImageId,"), "{command} | {warning}");
    }
}

#[test]
fn kubernetes_nodes_are_drained_one_at_a_time_or_left_to_cluster_api() {
    let mut estate = Estate::default();
    for (name, key) in [("own", "kubernetes.io/cluster/x"), ("capa", "sigs.k8s.io/cluster-api-provider-aws/cluster/x")]
    {
        behind(&mut estate, name);
        merge(estate.groups.get_mut(name).unwrap(), json!({"Tags": tags(&[(key, "owned")])}));
    }
    let report = recording(&estate).json("check --live live", 1);
    let (command, warning) = advice(&report, "i-own-1");
    assert!(command.ends_with("--instance-id i-own-1") && warning.contains("drain it first"), "{command} | {warning}");
    let (command, warning) = advice(&report, "i-capa-1");
    assert!(command.is_empty() && warning.contains("Cluster API manages capa"), "{command} | {warning}");
}

#[test]
fn a_fleet_member_is_terminated_only_if_its_fleet_will_launch_another() {
    let capacity = |total: u64| json!({"TargetCapacitySpecification": {"TotalTargetCapacity": total}});
    let mut estate = Estate::default();
    for (name, patch) in [
        ("emptied", capacity(0)),
        ("expired", json!({"ValidUntil": "2020-01-01T00:00:00+00:00"})),
        ("protected", capacity(1)),
        ("full", capacity(1)),
        ("unexpired", json!({"ValidUntil": "2200-01-01T00:00:00+00:00"})),
    ] {
        add_fleet(&mut estate, name, "maintain");
        merge(estate.fleets.get_mut(name).unwrap(), patch);
    }
    estate.set_attribute("i-protected", "DisableApiTermination", json!(true));
    let report = recording(&estate).json("check --live live", 1);
    for (id, reason) in [("i-emptied", "target capacity"), ("i-expired", "has expired"), ("i-protected", "protected")] {
        let (command, warning) = advice(&report, id);
        assert!(command.is_empty() && warning.contains(reason), "{id}: {command} | {warning}");
    }
    for id in ["i-full", "i-unexpired"] {
        assert!(advice(&report, id).0.contains("terminate-instances"), "{id}");
    }
}

#[test]
fn the_findings_of_a_group_share_one_refresh() {
    let mut estate = Estate::default();
    for name in ["old", "mixed"] {
        estate.add_version(name, json!({"ImageId": "ami-00000001", "KeyName": "ops"}));
        estate.add_version(name, json!({"ImageId": "ami-00000002", "KeyName": "ops"}));
        estate.add_group(name, json!({}));
        estate.add_member(&format!("i-{name}"), name, 1, json!({"KeyName": "other"}));
    }
    estate.add_member("i-edited", "mixed", 2, json!({"ImageId": "ami-00000002", "KeyName": "other"}));
    let report = recording(&estate).json("check --live live", 1);
    let all = report["findings"].as_array().unwrap();
    assert_eq!(all.len(), 5);
    for finding in all {
        let command = finding["lineage"]["command"].as_str().unwrap();
        let skips = finding["owner"] == "old";
        assert!(command.contains(&format!(r#""SkipMatching":{skips}"#)), "{finding}");
    }
}

#[test]
fn a_field_with_no_command_leaves_the_commands_for_the_others() {
    let mut estate = Estate::default();
    estate.add_version("web", json!({"IamInstanceProfile": {"Name": "web"}, "Monitoring": {"Enabled": true}}));
    estate.add_group("web", json!({}));
    estate.add_member("i-1", "web", 1, json!({}));
    let report = recording(&estate).json("check --live live", 1);
    let (command, warning) = advice(&report, "i-1");
    assert_eq!(command, "aws ec2 monitor-instances --region us-east-1 --instance-ids i-1");
    assert_eq!(warning, "this leaves IamInstanceProfile for you to change while it runs");
}

#[test]
fn a_refresh_says_so_when_a_stop_would_do() {
    let mut estate = Estate::default();
    estate.add_version("web", json!({"InstanceType": "t3.small"}));
    estate.add_version("web", json!({"InstanceType": "t3.large"}));
    estate.add_group("web", json!({}));
    estate.add_member("i-1", "web", 1, json!({}));
    behind(&mut estate, "image");
    let sandbox = recording(&estate);
    let report = sandbox.json("check --live live", 1);
    assert!(advice(&report, "i-1").1.starts_with("no replacement is required"), "{report}");
    assert!(advice(&report, "i-image-1").1.starts_with("this replaces"), "{report}");
    let text = sandbox.run("check --live live").stdout;
    assert!(text.contains("replace, or restart in Standby"), "{text}");
}

#[test]
fn what_a_plan_destroys_is_not_said_to_be_replaced() {
    let mut estate = Estate::default();
    behind(&mut estate, "web");
    let before = json!({"id": "web", "name": "web"});
    let mut resource = json!({
        "address": "aws_autoscaling_group.web", "mode": "managed", "type": "aws_autoscaling_group", "name": "web",
    });
    let mut change = resource.clone();
    change["change"] = json!({"actions": ["delete"], "before": before, "after": null});
    resource["values"] = before;
    let prior = json!({"values": {"root_module": {"resources": [resource]}}});
    let plan =
        json!({"format_version": "1.2", "planned_values": {}, "prior_state": prior, "resource_changes": [change]});
    let text = recording(&estate).write("plan.json", plan.to_string()).run("check plan.json --live live").stdout;
    assert!(text.contains("its tool would destroy it, and terminate its members"), "{text}");
    assert!(text.ends_with("; 1 that a tool would destroy\n"), "{text}");
}

#[test]
fn an_error_shows_once_where_both_streams_go_to_one_place() {
    let sandbox = recording(&Estate::default());
    let screen = std::fs::File::create(sandbox.path("screen")).unwrap();
    let mut command = sandbox.write("a.tfstate", "{").command("check a.tfstate --live live");
    assert_eq!(Run::of(command.stdout(screen.try_clone().unwrap()).stderr(screen)).code, 2);
    let shown = sandbox.read("screen");
    assert_eq!(shown.matches("error: ").count(), 1, "{shown}");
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
