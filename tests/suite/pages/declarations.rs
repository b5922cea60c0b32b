//! A resource that several declarations have shows each apart.

use serde_json::json;

use super::page::Page;
use crate::crossplane::recorded;
use crate::filters::state;
use crate::support::binary::manifest;

const SECTION: &str = "<section class=\"declaration\"";

#[test]
fn each_of_two_declarations_has_its_own_status_findings_and_values() {
    let sandbox = recorded(|_| ());
    sandbox
        .write("a/base.yaml", manifest("Instance", "web", "i-a", "instanceType: t3.small"))
        .write("a/overlay.yaml", manifest("Instance", "web", "i-a", "instanceType: m5.large, keyName: ops"))
        .write("b.tfstate", state("aws_instance", json!({"id": "i-a", "instance_type": "c5.large"})));
    let daemon = sandbox.serve("a b.tfstate --live live");
    daemon.scan();
    let page = Page::open(&daemon, "resource?id=i-a");
    let [base, overlay, state] = &page.parts(SECTION, "</section>")[..] else { panic!("{}", page.text()) };
    base.says(&["in sync", "a/base.yaml:2", "InstanceType t3.small t3.small"]).does_not_say(&["m5.", "c5.", "differs"]);
    overlay.says(&["drifted", "differs m5.large t3.small", "KeyName ops ops"]).does_not_say(&["c5."]);
    state.says(&["As aws_instance.it declares it", "differs c5.large t3.small"]).does_not_say(&["m5."]);
}

#[test]
fn two_workspaces_with_one_address_go_by_their_names_and_show_their_own_values() {
    let sandbox = recorded(|estate| estate.set_security_group("sg-web", &["tcp 443 10.0.0.0/8"]));
    sandbox.write(
        "app/main.tf",
        "resource \"aws_security_group\" \"it\" {\n  description = var.text\n}\nvariable \"text\" {}\n",
    );
    for workspace in ["prod", "staging"] {
        let attributes = json!({"id": "sg-web", "description": format!("of {workspace}")});
        sandbox.write(
            &format!("app/terraform.tfstate.d/{workspace}/terraform.tfstate"),
            state("aws_security_group", attributes),
        );
    }
    let daemon = sandbox.serve("app --live live");
    let first = daemon.scan();
    let drift = |report: &serde_json::Value| {
        let findings = report["findings"].as_array().unwrap().iter().filter(|one| one["kind"] == "drift");
        Vec::from_iter(findings.map(|one| json!([one["id"], one["since"], one["declared"]["address"]])))
    };
    let found = drift(&first);
    assert!(found.len() == 2 && found[0][0] != found[1][0], "{first:#}");
    assert!(found.iter().all(|one| one[2] == "aws_security_group.it"), "{found:?}");
    assert_eq!(drift(&daemon.scan()), found);

    let page = Page::open(&daemon, "resource?id=sg-web");
    let [prod, staging] = &page.does_not_say(&["(2)"]).parts(SECTION, "</section>")[..] else {
        panic!("{}", page.text())
    };
    prod.says(&["app/prod/aws_security_group.it", "of prod"]).does_not_say(&["of staging"]);
    staging.says(&["app/staging/aws_security_group.it", "of staging"]).does_not_say(&["of prod"]);
}
