//! Which version of a specification is in force, and what it leaves unknown.

use serde_json::{Value, json};

use crate::support::binary::Sandbox;

fn schema(name: &str, properties: Value) -> String {
    json!({"typeName": format!("AWS::EC2::{name}"), "properties": properties}).to_string()
}

fn keys(allowed: &[&str]) -> String {
    let text = json!({"type": "string", "enum": allowed});
    schema("Instance", json!({"KeyName": text, "UserData": text}))
}

#[test]
fn one_number_orders_versions_and_a_folder_with_no_order_is_refused() {
    let sandbox = Sandbox::offline();
    for (version, allowed) in [("v1", "a"), ("v2", "b"), ("v10", "c")] {
        sandbox.write(&format!("all/{version}/instance.json"), keys(&[allowed]));
    }
    let log = sandbox.json("spec log AWS::EC2::Instance all", 0);
    assert_eq!(
        Vec::from_iter(log["versions"].as_array().unwrap().iter().map(|one| &one["to"])),
        ["v10/instance", "v2/instance"]
    );
    sandbox
        .write("all/newer/instance.json", keys(&["d"]))
        .write("t.yaml", "Resources: {A: {Type: 'AWS::EC2::Instance'}}");
    sandbox.run("validate t.yaml --spec all").refused(&["which is newer"]);
    sandbox
        .write("none.json", r#"{"ResourceSpecificationVersion": "1.0.0", "ResourceTypes": {}}"#)
        .run("validate t.yaml --spec none.json")
        .refused(&["no types"]);
}

#[test]
fn a_later_version_that_lacks_a_type_is_no_all_clear_and_terraform_is_no_error() {
    let sandbox = Sandbox::offline();
    sandbox
        .write("old/a.json", keys(&["a"]))
        .write("old/b.json", schema("EC2Fleet", json!({})))
        .write("new/a.json", keys(&["a"]));
    sandbox
        .write("a.tfstate", crate::terraform::state(&[("aws_instance", json!({"id": "i-a"}))]))
        .json("spec impact old new a.tfstate", 0);
    sandbox
        .write("t.yaml", "Resources: {A: {Type: 'AWS::EC2::EC2Fleet'}}")
        .run("spec impact old new t.yaml")
        .refused(&["new lacks AWS::EC2::EC2Fleet"]);
}

#[test]
fn both_values_of_an_undecided_condition_are_held_against_it_and_user_data_is_never_quoted() {
    let sandbox = Sandbox::offline();
    sandbox.write("old.json", keys(&["a", "b", "hunter2"])).write("new.json", keys(&["a"]));
    sandbox.write(
        "t.yaml",
        "Resources: {A: {Type: 'AWS::EC2::Instance', Properties: {KeyName: !If [C, a, b], UserData: hunter2}}}",
    );
    for (arguments, said) in [
        ("spec impact old.json new.json t.yaml", "b is not allowed"),
        ("validate t.yaml --spec new.json", "cannot be \"b\""),
    ] {
        let text = sandbox.run(arguments).stdout;
        assert!(text.contains(said) && text.contains("UserData") && !text.contains("hunter2"), "{text}");
    }
}
