//! Names that Terraform marks as sensitive.

use serde_json::json;

use super::{SECRET, assert_withheld};
use crate::crossplane::recorded;

#[test]
fn a_marked_name_is_withheld_and_a_marked_setting_is_still_compared() {
    let sandbox = recorded(|estate| estate.add_version("web", json!({})));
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
