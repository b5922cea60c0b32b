//! Names that are secrets: those that Terraform marks as sensitive, and tags' keys.

use serde_json::json;

use super::{SECRET, assert_withheld};
use crate::check::one_instance;
use crate::crossplane::recorded;
use crate::support::estate::tags;

#[test]
fn a_marked_name_is_withheld_and_a_marked_setting_is_still_compared() {
    let sandbox = recorded(|estate| {
        estate.change("i-a", json!({"KeyName": SECRET}));
        estate.add_version("web", json!({"Placement": {"GroupName": SECRET}}));
    });
    let step = |name| json!({"type": "get_attr", "value": name});
    let instance = json!({
        "id": "i-a", "instance_type": "m5.large",
        "key_name": SECRET, "placement_group": SECRET, "iam_instance_profile": SECRET,
    });
    let paths = ["instance_type", "key_name", "placement_group", "iam_instance_profile"].map(|name| [step(name)]);
    let template =
        json!({"id": "lt-web", "iam_instance_profile": [{"name": SECRET}], "placement": [{"group_name": SECRET}]});
    let first = json!({"type": "index", "value": {"value": 0, "type": "number"}});
    let nested_paths = json!([[step("placement")], [step("iam_instance_profile"), first, step("name")]]);
    let resource = |type_name, attributes, paths| {
        let instances = json!([{"attributes": attributes, "sensitive_attributes": paths}]);
        json!({"mode": "managed", "type": type_name, "name": "web", "instances": instances})
    };
    let resources =
        [resource("aws_instance", instance, json!(paths)), resource("aws_launch_template", template, nested_paths)];
    sandbox.write("a.tfstate", json!({"version": 4, "resources": resources}).to_string());
    assert_withheld(&sandbox, "a.tfstate --live live", &["drift i-a InstanceType"]);
}

#[test]
fn a_tag_whose_key_is_a_secret_is_not_stored() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| {
        estate.change("i-a", json!({"Tags": tags(&[(SECRET, "on")])}));
        estate.add_version("pool", json!({}));
        estate.add_group("pool", json!({"Tags": [{"Key": SECRET, "Value": "on", "PropagateAtLaunch": true}]}));
        estate.add_member("i-m", "pool", 1, json!({}));
        let inherited = estate.instances.get_mut("i-m").unwrap()["Tags"].as_array_mut().unwrap();
        inherited.push(json!({"Key": SECRET, "Value": "on"}));
        let resources = [("Web", "EC2::Instance", "i-a"), ("Pool", "AutoScaling::AutoScalingGroup", "pool")];
        estate.add_stack("web", "", &resources, json!({}));
    });
    let template = "
Parameters: {Token: {Type: String, NoEcho: true}}
Resources:
  Web: {Type: AWS::EC2::Instance, Properties: {KeyName: other, Tags: [{Key: !Ref Token, Value: 'on'}]}}
  Pool:
    Type: AWS::AutoScaling::AutoScalingGroup
    Properties: {Tags: [{Key: !Ref Token, Value: 'on', PropagateAtLaunch: true}]}
";
    for _ in 0..2 {
        assert_withheld(sandbox.write("web.yaml", template), "--stack web=web.yaml", &["drift i-a KeyName"]);
    }
}

#[test]
fn a_secret_tag_is_not_stored_though_its_template_has_no_stack() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| estate.change("i-a", json!({"Tags": tags(&[("token", SECRET)])})));
    let template = "
Parameters: {Token: {Type: String, NoEcho: true}}
Resources:
  Web: {Type: AWS::EC2::Instance, Properties: {Tags: [{Key: token, Value: !Ref Token}]}}
";
    assert_withheld(sandbox.write("web.yaml", template), "web.yaml", &["unbound -", "unmanaged i-a"]);
}
