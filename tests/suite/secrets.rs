//! Secrets reach no output, database or log. Here: tags that are made from them, in the declaration and in the cloud.

mod credentials;
mod declared;
mod search;
mod sensitive;

use serde_json::json;

use crate::check::one_instance;
use crate::crossplane::recorded;
use crate::support::binary::{Sandbox, findings};
use crate::support::estate::tags;

const SECRET: &str = "hunter2hunter2";

#[track_caller]
fn assert_withheld(sandbox: &Sandbox, arguments: &str, expected: &[&str]) {
    let report = sandbox.json(&format!("check --db x.db {arguments}"), 1);
    assert_eq!(findings(&report), expected);
    assert!(!report.to_string().contains(SECRET), "{report}");
    assert!(sandbox.read("x.db").contains("t3.small") && !sandbox.read("x.db").contains(SECRET));
}

#[test]
fn a_no_echo_tag_is_withheld_from_its_resource_and_from_what_inherits_it() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| {
let data = |image| json!({"ImageId": image, "TagSpecifications": [{"ResourceType": "instance", "Tags": tags(&[("token", SECRET)])}]});
estate.change("i-a", json!({"Tags": tags(&[("token", SECRET)])}));
["ami-00000001", "ami-2"].iter().for_each(|image| estate.add_version("pool", data(image)));
estate.add_group("pool", json!({}));
estate.add_member("i-m", "pool", 1, json!({}));
estate.instances.get_mut("i-m").unwrap()["Tags"].as_array_mut().unwrap().push(json!({"Key": "token", "Value": SECRET}));
estate.add_stack("web", "", &[("Web", "EC2::Instance", "i-a"), ("Pool", "EC2::LaunchTemplate", "lt-pool")], json!({}));
});
    let tagged = "Tags: [{Key: token, Value: !Sub '${Token}'}]";
    let template = format!(
        "Parameters: {{Token: {{Type: String, NoEcho: true}}}}\nResources:\n  \
         Web: {{Type: 'AWS::EC2::Instance', Properties: {{KeyName: other, {tagged}}}}}\n  \
         Pool: {{Type: 'AWS::EC2::LaunchTemplate', Properties: {{LaunchTemplateData: {{ImageId: ami-2, \
         TagSpecifications: [{{ResourceType: instance, {tagged}}}]}}}}}}\n"
    );
    for _ in 0..2 {
        assert_withheld(
            sandbox.write("web.yaml", &template),
            "--stack web=web.yaml",
            &["drift i-a KeyName", "outdated i-m ImageId"],
        );
    }
}

#[test]
fn a_tag_that_terraform_marks_is_withheld_and_a_marked_image_is_still_compared() {
    let sandbox = recorded(|estate| estate.change("i-a", json!({"Tags": tags(&[("token", SECRET), ("env", "dev")])})));
    let all = json!({"token": format!("{SECRET}-old"), "env": "prod"});
    let values = json!({"id": "i-a", "ami": "ami-2", "tags": all, "tags_all": all});
    let step = |name| json!({"type": "get_attr", "value": name});
    let paths =
        json!([[step("ami")], [step("tags"), {"type": "index", "value": {"value": "token", "type": "string"}}]]);
    let resource = json!({"mode": "managed", "type": "aws_instance", "name": "web", "instances": [{"attributes": values, "sensitive_attributes": paths}],
"values": values, "sensitive_values": {"ami": true, "tags": {"token": true}, "tags_all": {}}});
    for layout in [
        json!({"version": 4, "resources": [resource]}),
        json!({"format_version": "1.0", "values": {"root_module": {"resources": [resource]}}}),
    ] {
        assert_withheld(
            sandbox.write("state.json", layout.to_string()),
            "state.json --live live",
            &["drift i-a ImageId,Tags[env]"],
        );
    }
}
