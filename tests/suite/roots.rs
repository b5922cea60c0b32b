//! A repository's root modules: which folders they are, what they are called, and what happens without a state.

mod given;
mod s3;
mod terragrunt;
mod variables;
mod web;

use serde_json::{Value, json};

use crate::check::one_instance;
use crate::support::binary::{Sandbox, findings};
use crate::support::cloud::Cloud;
use crate::terraform::state;

/// It asks for another type than the instances and their states have, so a finding shows that it was read.
const CODE: &str = "resource \"aws_instance\" \"web\" {\n  instance_type = \"m5.large\"\n}\n";
const PROVIDER: &str = "provider \"aws\" {}\n";

/// `i-a`, and these.
fn estate_with(ids: &[&str]) -> (Cloud, Sandbox) {
    let (cloud, sandbox) = one_instance();
    for id in ids {
        cloud.edit(|estate| estate.launch(id, json!({})));
    }
    (cloud, sandbox)
}

fn state_of(id: &str) -> String {
    state(&[("aws_instance", json!({"id": id, "instance_type": "t3.small"}))])
}

fn with_backend(backend: &str) -> String {
    format!("terraform {{\n{backend}\n}}\n{CODE}")
}

/// Each finding as `kind id owner`, sorted.
fn owners(report: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for finding in report["findings"].as_array().unwrap() {
        let parts = [&finding["kind"], &finding["resource"]["id"], &finding["owner"]];
        lines.push(parts.map(|part| part.as_str().unwrap_or("-")).join(" "));
    }
    lines.sort();
    lines
}

/// Each finding's id and age.
fn lives(report: &Value) -> Vec<String> {
    let findings = report["findings"].as_array().unwrap();
    let mut lives = Vec::from_iter(findings.iter().map(|one| format!("{} {}", one["id"], one["since"])));
    lives.sort();
    lives
}

#[track_caller]
fn has(report: &Value, list: &str, words: &[&str]) {
    let mut texts = report[list].as_array().unwrap().iter().map(Value::to_string);
    assert!(texts.any(|text| words.iter().all(|word| text.contains(word))), "wanted {words:?} in {}", report[list]);
}

#[test]
fn each_root_and_workspace_is_an_owner() {
    let (_cloud, sandbox) = estate_with(&["i-b", "i-c", "i-d"]);
    sandbox
        .write("repo/terraform/app/main.tf", CODE)
        .write("repo/terraform/app/terraform.tfstate", state(&[]))
        .write("repo/terraform/app/terraform.tfstate.d/prod/terraform.tfstate", state_of("i-a"))
        .write("repo/terraform/app/terraform.tfstate.d/staging/terraform.tfstate", state_of("i-b"))
        .write("repo/db/main.tofu", with_backend("backend \"local\" { path = \"../.states/db\" }"))
        .write("repo/.states/db", state_of("i-c"))
        .write("repo/main.tf", CODE)
        .write("repo/terraform.tfstate", state_of("i-d"));
    for path in ["repo", "./repo/", sandbox.path("repo").to_str().unwrap()] {
        let report = sandbox.json(&format!("check {path}"), 1);
        assert_eq!(owners(&report), ["drift i-a app/prod", "drift i-b app/staging", "drift i-c db", "drift i-d repo"]);
    }
    let report = sandbox.json("check repo --owner app/prod", 1);
    let declared = &report["findings"][0]["declared"];
    assert_eq!(
        [&declared["source"], &declared["root"], &declared["workspace"]],
        ["repo", "repo/terraform/app", "prod"]
    );

    sandbox.write("fleetdrift.toml", "[[source]]\npath = 'repo/terraform'\nworkspaces = ['stag*']");
    assert_eq!(owners(&sandbox.json("check --kind drift", 1)), ["drift i-b app/staging"]);
    assert_eq!(
        owners(&sandbox.json("check repo/terraform --exclude staging/ --kind drift", 1)),
        ["drift i-a app/prod"]
    );
}

#[test]
fn what_two_workspaces_both_lack_is_two_findings() {
    let (_cloud, sandbox) = estate_with(&["i-b"]);
    sandbox
        .write("app/main.tf", "resource \"aws_instance\" \"web\" {}\nresource \"aws_instance\" \"new\" {}\n")
        .write("app/terraform.tfstate", state_of("i-a"))
        .write("app/terraform.tfstate.d/staging/terraform.tfstate", state_of("i-b"));
    let report = sandbox.json("check app --db db", 1);
    assert_eq!(owners(&report), ["missing - app", "missing - app/staging"]);
    assert_ne!(report["findings"][0]["id"], report["findings"][1]["id"]);
    assert_eq!(lives(&sandbox.json("check app --db db", 1)), lives(&report));
}

#[test]
fn a_finding_keeps_its_id_and_age_once_the_code_is_read() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| estate.change("i-a", json!({"InstanceType": "c5.large"})));
    let before = sandbox.write("infra/app/terraform.tfstate", state_of("i-a")).json("check infra --db db", 1);
    let after = sandbox.write("infra/app/main.tf", CODE).json("check infra --db db", 1);
    assert_eq!(lives(&after), lives(&before));
    assert_eq!(after["findings"][0]["declared"]["file"], "infra/app/main.tf");
}

#[test]
fn modules_and_examples_need_no_state_but_are_no_all_clear_by_themselves() {
    let (_cloud, sandbox) = one_instance();
    let call = |source| format!("{PROVIDER}module \"it\" {{ source = \"{source}\" }}");
    sandbox.write("repo/modules/pet/main.tf", CODE).write("repo/examples/pet/main.tf", call("../../modules/pet"));
    has(&sandbox.json("check repo", 2), "errors", &["no root module"]);
    sandbox.json("validate repo", 0);

    sandbox
        .write("repo/app/main.tf", "resource \"aws_instance\" \"web\" {}")
        .write("repo/app/terraform.tfstate", state_of("i-a"))
        .write("repo/dns/main.tf", "terraform {\n backend \"gcs\" {}\n}\nresource \"aws_route53_zone\" \"it\" {}");
    has(&sandbox.json("check repo", 0), "not_compared", &["repo/examples/pet", "no backend and no state"]);

    sandbox.write("repo/batch/main.tf", CODE).write("repo/app/policy.json", "{\"Statement\": ${statements}}");
    let report = sandbox.json("check repo", 0);
    has(&report, "warnings", &["repo/batch", "no backend and no state"]);
    assert_eq!(report["warnings"].as_array().unwrap().len(), 1);
    let report = sandbox.write("repo/batch/main.tf", call("../modules/pet")).json("check repo", 2);
    has(&report, "errors", &["repo/batch", "has no state", "--exclude"]);
    sandbox.json("check repo --exclude batch/", 0);
}

#[test]
fn a_root_that_cannot_be_read_keeps_its_findings_and_spoils_no_other() {
    type Damage = fn(&Sandbox);
    let damages: [(Damage, &str); 5] = [
        (|sandbox| std::fs::remove_file(sandbox.path("repo/a/terraform.tfstate")).unwrap(), "has none now"),
        (|sandbox| _ = sandbox.write("repo/a/terraform.tfstate", ""), "is empty"),
        (|sandbox| _ = sandbox.write("repo/a/terraform.tfstate", &state_of("i-a")[..120]), "cannot be parsed"),
        (|sandbox| _ = sandbox.write("repo/a/terraform.tfstate", r#"{"encrypted_data": "x"}"#), "encrypted"),
        (
            |sandbox| {
                sandbox.write("repo/a/backend.tf", "terraform {\n backend \"gcs\" {}\n}");
                std::fs::remove_file(sandbox.path("repo/a/terraform.tfstate")).unwrap();
            },
            "gcs backend",
        ),
    ];
    for (damage, said) in damages {
        let (_cloud, sandbox) = estate_with(&["i-b"]);
        // Both roots have their resource in the same file.
        sandbox.write("repo/shared/main.tf", CODE);
        for (root, id) in [("a", "i-a"), ("b", "i-b")] {
            let state = state_of(id).replace("\"mode\"", "\"module\": \"module.it\", \"mode\"");
            sandbox.write(&format!("repo/{root}/main.tf"), "module \"it\" { source = \"../shared\" }");
            sandbox.write(&format!("repo/{root}/terraform.tfstate"), state);
        }
        let before = sandbox.json("check repo --db db", 1);
        damage(&sandbox);
        for _ in 0..2 {
            let report = sandbox.json("check repo --db db", 2);
            has(&report, "errors", &["repo/a", said]);
            assert_eq!(lives(&report), lives(&before), "{said}");
        }
        let report =
            sandbox.write("repo/shared/main.tf", CODE.replace("m5.large", "t3.small")).json("check repo --db db", 2);
        assert_eq!(owners(&report), ["drift i-a a"], "{said}");
    }
}

#[test]
fn a_syntax_error_has_its_line_and_the_state_is_still_compared() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| estate.change("i-a", json!({"InstanceType": "c5.large"})));
    sandbox
        .write("app/main.tf", "\n\nresource \"aws_instance\" \"web\" { = }")
        .write("app/terraform.tfstate", state_of("i-a"));
    let report = sandbox.json("check app", 2);
    assert_eq!(findings(&report), ["drift i-a InstanceType"]);
    let [error] = &report["errors"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!((&error["file"], &error["line"]), (&json!("app/main.tf"), &json!(3)));
}

#[test]
fn a_local_state_outside_the_repository_is_read_only_if_it_is_given() {
    let (_cloud, sandbox) = one_instance();
    sandbox.write("repo/main.tf", with_backend("backend \"local\" { path = \"../kept/app.tfstate\" }"));
    sandbox.write("kept/app.tfstate", state_of("i-a"));
    has(&sandbox.json("check repo", 2), "errors", &["it is outside"]);
    assert_eq!(owners(&sandbox.json("check repo kept", 1)), ["drift i-a repo"]);
}

#[test]
fn the_daemon_follows_the_code_its_variables_and_new_workspaces() {
    let (_cloud, sandbox) = estate_with(&["i-b"]);
    sandbox.write("app/main.tf", CODE).write("app/terraform.tfstate", state_of("i-a"));
    let daemon = sandbox.serve("app");
    assert_eq!(owners(&daemon.scan()), ["drift i-a app", "unmanaged i-b -"]);
    sandbox.write("app/terraform.tfstate.d/b/terraform.tfstate", state_of("i-b"));
    assert_eq!(owners(&daemon.scan()), ["drift i-a app", "drift i-b app/b"]);
    sandbox.write("app/main.tf", variables::CODE);
    assert!(owners(&daemon.scan()).is_empty());
    sandbox.write("app/.auto.tfvars", "size = \"m5.large\"");
    assert_eq!(owners(&daemon.scan()), ["drift i-a app", "drift i-b app/b"]);
    sandbox.write("app/vars/b.tfvars", "size = \"t3.small\"");
    assert!(owners(&daemon.scan()).is_empty());
}

#[test]
fn a_folder_whose_files_the_roots_link_to_is_no_root() {
    let (_cloud, sandbox) = one_instance();
    sandbox
        .write("repo/shared/main.tf", format!("{PROVIDER}{CODE}"))
        .write("repo/prod/terraform.tfstate", state_of("i-a"));
    std::os::unix::fs::symlink("../shared/main.tf", sandbox.path("repo/prod/main.tf")).unwrap();
    assert_eq!(owners(&sandbox.json("check repo", 1)), ["drift i-a prod"]);
}

#[test]
fn a_broken_module_fails_only_a_root_that_calls_it() {
    let (_cloud, sandbox) = one_instance();
    sandbox
        .write("repo/app/main.tf", CODE)
        .write("repo/app/terraform.tfstate", state_of("i-a"))
        .write("repo/modules/draft/main.tf", "resource {{ name }}");
    has(&sandbox.json("check repo", 1), "warnings", &["repo/modules/draft/main.tf"]);
    let report =
        sandbox.write("repo/app/more.tf", "module \"it\" { source = \"../modules/draft\" }").json("check repo", 2);
    has(&report, "errors", &["repo/modules/draft/main.tf"]);
    assert_eq!(report["warnings"], json!([]));
}
