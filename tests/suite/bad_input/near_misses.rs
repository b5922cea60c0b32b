//! Input that is nearly a declaration, or nearly a whole one.

use serde_json::json;

use crate::crossplane::recorded;
use crate::support::binary::{Sandbox, findings, manifest};

const TEMPLATE: &str = "Resources:\n  Web:\n    Type: AWS::EC2::Instance\n";

#[test]
fn properties_under_a_misspelt_key_or_under_none_are_an_error() {
    let sandbox = Sandbox::offline();
    for type_name in ["AWS::EC2::Instance", "ALIYUN::ECS::Instance"] {
        let write =
            |line: &str| sandbox.write("web.yaml", format!("Resources:\n  Web:\n    Type: {type_name}\n    {line}\n"));
        for (line, hint) in [
            ("properties: {ImageId: a}", "did you mean `Properties`?"),
            ("Property: {ImageId: a}", "did you mean `Properties`?"),
            ("ImageId: a", "does it belong under `Properties`?"),
        ] {
            let error = &write(line).json("validate web.yaml", 2)["errors"][0];
            assert!(error["message"].as_str().unwrap().ends_with(hint) && error["line"] == 4, "{error}");
        }
        write("DeletionPolicy: Retain").json("validate web.yaml", 0);
    }
}

#[test]
fn a_plan_that_failed_is_an_error_and_a_partial_one_a_warning() {
    let sandbox = recorded(|_| ());
    let check = |errored: bool, complete: bool, code| {
        let web = json!({"mode": "managed", "type": "aws_instance", "name": "web", "values": {"id": "i-a"}});
        let plan = json!({
            "format_version": "1.2", "errored": errored, "complete": complete,
            "planned_values": {"root_module": {"resources": [web]}},
        });
        sandbox.write("plan.json", plan.to_string()).json("check plan.json --live live", code)
    };
    assert!(check(true, false, 2)["errors"].to_string().contains("is a plan that failed"));
    assert!(check(false, false, 0)["warnings"].to_string().contains("is a partial plan"));
    assert_eq!(check(false, true, 0)["warnings"], json!([]));
}

#[test]
fn a_misspelt_region_is_an_error() {
    let sandbox = Sandbox::offline();
    let write = |region| sandbox.write("a.yaml", manifest("Instance", "a", "i-a", "").replace("us-east-1", region));
    assert!(write("us-esat-1").json("validate a.yaml", 2)["errors"].to_string().contains("the name of a region"));
    for region in ["us-gov-west-1", "eusc-de-east-1", "cn-northwest-1", "mx-central-1"] {
        write(region).json("validate a.yaml", 0);
    }
}

#[test]
fn a_failed_download_in_a_folder_is_an_error_if_it_is_named_as_a_state_or_a_plan() {
    for content in ["version https://git-lfs.github.com/spec/v1\n", "<Error></Error>", r#"{"message": "Not Found"}"#] {
        for (name, code) in [("prod.tfstate.json", 2), ("plan.json", 2), ("floor-plan.json", 0)] {
            let sandbox = recorded(|_| ());
            sandbox
                .write("infra/a.yaml", manifest("Instance", "a", "i-a", ""))
                .write(&format!("infra/{name}"), content);
            sandbox.json("check infra --live live", code);
        }
    }
}

#[test]
fn a_note_that_quotes_a_template_is_not_one() {
    let sandbox = recorded(|_| ());
    sandbox.write("infra/a.yaml", manifest("Instance", "a", "i-a", ""));
    sandbox
        .write("infra/notes.txt", format!("Use this:\n{TEMPLATE}"))
        .write("infra/NOTES", format!("Note: a\n{TEMPLATE}"));
    let report = sandbox.json("check infra --live live", 0);
    assert_eq!((findings(&report).len(), report["resources"].as_array().unwrap().len()), (0, 1), "{report}");

    for start in ["", "# Ours\n---\n", "Outputs: {}\n", "\"Description\": Ours\n"] {
        let report = sandbox.write("infra/web.txt", format!("{start}{TEMPLATE}")).json("check infra --live live", 2);
        assert!(report["errors"].to_string().contains("the stack of infra/web.txt"), "{report}");
    }
}
