//! A filtered report fails for all that the filter answers for.

use serde_json::{Value, json};

use crate::accounts::organization;
use crate::crossplane::recorded;
use crate::support::binary::{Sandbox, findings, manifest};
use crate::support::estate::Estate;

/// Terraform state with one resource, whose attributes go with its type.
pub fn state(resource_type: &str, attributes: Value) -> String {
    let resource = json!({
        "mode": "managed",
        "type": resource_type,
        "name": "it",
        "provider": "provider[\"registry.terraform.io/hashicorp/aws\"]",
        "instances": [{"attributes": attributes}],
    });
    json!({"version": 4, "terraform_version": "1.9.0", "serial": 1, "resources": [resource]}).to_string()
}

/// A group whose one member, `i-NAME`, is an image behind.
pub fn add_outdated_group(estate: &mut Estate, name: &str) {
    estate.add_version(name, json!({"ImageId": "ami-00000001"}));
    estate.add_version(name, json!({"ImageId": "ami-00000002"}));
    estate.add_group(name, json!({}));
    estate.add_member(&format!("i-{name}"), name, 1, json!({}));
}

/// Holds each filter to its findings in a fresh scan, the database, the API and the page.
#[track_caller]
fn hold(sandbox: &Sandbox, sources: &str, cases: &[(&str, &str, &[&str])]) {
    let daemon = sandbox.serve(&format!("{sources} --live live"));
    daemon.scan();
    for (filter, name, expected) in cases {
        let code = i32::from(!expected.is_empty());
        for command in [format!("check {sources} --live live"), "report".into()] {
            let report = sandbox.json(&format!("{command} --{filter} {name}"), code);
            assert_eq!(findings(&report), *expected, "{command} --{filter} {name}");
        }
        let served = daemon.get(&format!("/api/v1/report?{filter}={name}")).1;
        assert_eq!(findings(&serde_json::from_str(&served).unwrap()), *expected, "{filter}={name}");
        let page = daemon.get(&format!("/findings?{filter}={name}")).1;
        assert!(page.contains(&format!("<h1>{} finding", expected.len())), "{filter}={name}: {page}");
    }
}

#[test]
fn a_group_answers_for_itself_and_its_template_and_its_source_for_its_members() {
    let sandbox = recorded(|estate| {
        add_outdated_group(estate, "old");
        for name in ["resized", "edited", "clean"] {
            estate.add_version(name, json!({"ImageId": "ami-00000001"}));
            estate.add_group(name, json!({}));
        }
        estate.add_member("i-resized", "resized", 1, json!({}));
        estate.add_member("i-clean", "clean", 1, json!({}));
    });
    let group = |name: &str, size: u32| state("aws_autoscaling_group", json!({"id": name, "max_size": size}));
    let template = json!({"id": "lt-edited", "name": "edited", "image_id": "ami-00000009"});
    sandbox.write("shop/a.tfstate", group("old", 400)).write("search/a.tfstate", group("resized", 2));
    sandbox.write("images/a.tfstate", state("aws_launch_template", template));
    hold(
        &sandbox,
        "shop search images",
        &[
            ("owner", "resized", &["drift resized MaxSize"]),
            ("owner", "edited", &["drift lt-edited ImageId"]),
            ("owner", "old", &["outdated i-old ImageId"]),
            ("owner", "clean", &[]),
            ("source", "shop", &["outdated i-old ImageId"]),
            ("owner", "shop", &["outdated i-old ImageId"]),
            ("source", "search", &["drift resized MaxSize"]),
        ],
    );
}

#[test]
fn a_stack_answers_for_the_members_of_its_groups_and_fleets() {
    let template = "Resources:
  Group: {Type: AWS::AutoScaling::AutoScalingGroup, Properties: {MinSize: 0, MaxSize: 400}}
  Fleet: {Type: AWS::EC2::EC2Fleet, Properties: {Type: request}}
";
    let sandbox = recorded(|estate| {
        add_outdated_group(estate, "web");
        add_outdated_group(estate, "other");
        let launches = json!({"LaunchTemplateSpecification": {"LaunchTemplateId": "lt-web", "Version": "$Latest"}});
        let fleet = json!({
            "FleetId": "fleet-1", "FleetState": "active", "Type": "maintain", "LaunchTemplateConfigs": [launches],
        });
        estate.fleets.insert("fleet-1".into(), fleet);
        estate.launch_from("i-f", "web", 1, ("aws:ec2:fleet-id", "fleet-1"), json!({}));
    });
    let resource = |logical_id: &str, resource_type: &str, id: &str| {
        json!({
            "StackName": "shop", "LogicalResourceId": logical_id, "ResourceType": resource_type,
            "PhysicalResourceId": id, "ResourceStatus": "CREATE_COMPLETE",
        })
    };
    let resources = [
        resource("Group", "AWS::AutoScaling::AutoScalingGroup", "web"),
        resource("Fleet", "AWS::EC2::EC2Fleet", "fleet-1"),
    ];
    let stack = json!({"StackName": "shop", "StackStatus": "CREATE_COMPLETE"});
    sandbox.write("live/stacks.json", json!({"Stacks": [stack]}).to_string());
    sandbox.write("live/resources.json", json!({"StackResources": resources}).to_string());
    sandbox.write("infra/shop.yaml", template);
    let all = ["drift fleet-1 Type", "outdated i-f ImageId", "outdated i-web ImageId"];
    hold(&sandbox, "infra", &[("owner", "shop", &all), ("source", "infra", &all), ("owner", "fleet-1", &all[..2])]);
}

#[test]
fn a_stack_answers_for_the_members_that_carry_its_tag_when_its_template_is_not_given() {
    let sandbox = recorded(|estate| {
        add_outdated_group(estate, "other");
        add_outdated_group(estate, "web");
        let tags = estate.instances.get_mut("i-web").unwrap()["Tags"].as_array_mut().unwrap();
        tags.push(json!({"Key": "aws:cloudformation:stack-name", "Value": "shop"}));
        estate.add_member("i-untagged", "web", 1, json!({}));
    });
    hold(&sandbox, "", &[("owner", "shop", &["outdated i-untagged ImageId", "outdated i-web ImageId"])]);
}

#[test]
fn a_filter_keeps_an_error_that_follows_from_the_resources_that_it_leaves_out() {
    let (_cloud, sandbox) = organization("");
    // It is in no account, and while it is being deleted that is no finding.
    let deleting = "metadata:\n  deletionTimestamp: '2026-11-03T09:00:00Z'\n";
    sandbox.write("all.yaml", manifest("Instance", "web", "i-nowhere", "").replace("metadata:\n", deleting));
    for filter in ["", "--kind drift", "--kind launch_template", "--owner nobody", "--tag team"] {
        let report = sandbox.json(&format!("check all.yaml --config c.toml {filter}"), 2);
        assert_eq!(report["complete"], false, "{filter}");
        let errors = report["errors"].as_array().unwrap();
        assert_eq!(errors.len(), 1, "{filter}: {errors:?}");
        assert!(errors[0].to_string().contains("no declaration could be placed"), "{filter}: {errors:?}");
    }
}
