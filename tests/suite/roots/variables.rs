//! Which variables the files settle.

use serde_json::Value;

use super::{estate_with, has, state_of};
use crate::support::binary::Sandbox;
use crate::support::cloud::Cloud;

pub const CODE: &str =
    "variable \"size\" { default = \"x1.default\" }\nresource \"aws_instance\" \"web\" { instance_type = var.size }\n";

/// Each finding as `id expected`, sorted.
pub fn expected(report: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for finding in report["findings"].as_array().unwrap() {
        let parts = [&finding["resource"]["id"], &finding["differences"][0]["expected"]];
        lines.push(parts.map(|part| part.as_str().unwrap_or("-")).join(" "));
    }
    lines.sort();
    lines
}

fn two_workspaces() -> (Cloud, Sandbox) {
    let (cloud, sandbox) = estate_with(&["i-b"]);
    sandbox
        .write("repo/app/main.tf", CODE)
        .write("repo/app/terraform.tfstate.d/prod/terraform.tfstate", state_of("i-a"))
        .write("repo/app/terraform.tfstate.d/dev/terraform.tfstate", state_of("i-b"));
    (cloud, sandbox)
}

fn check(sandbox: &Sandbox) -> Vec<String> {
    expected(&sandbox.json("check repo --fail-on none", 0))
}

#[test]
fn the_files_that_terraform_loads_by_itself_count_in_its_order() {
    let (_cloud, sandbox) = two_workspaces();
    assert!(check(&sandbox).is_empty());
    for (file, text, size) in [
        ("terraform.tfvars", "\u{feff}size = \"m1.large\"\r\n", "m1.large"),
        ("terraform.tfvars.json", r#"{"size": "m2.large"}"#, "m2.large"),
        ("b.auto.tfvars", "size = \"m3.large\"", "m3.large"),
        ("a.auto.tfvars.json", r#"{"size": "m4.large"}"#, "m3.large"),
    ] {
        sandbox.write(&format!("repo/app/{file}"), text);
        assert_eq!(check(&sandbox), [format!("i-a {size}"), format!("i-b {size}")], "{file}");
    }
    let report = sandbox.write("repo/app/z.auto.tfvars", "\nsize = = 1").json("check repo", 2);
    has(&report, "errors", &["z.auto.tfvars", "\"line\":2"]);
    assert!(expected(&report).is_empty());
}

#[test]
fn another_file_that_sets_it_too_unsettles_it() {
    for (file, text, is_settled) in [
        ("app/prod.tfvars", "size = \"c5.large\"", false),
        ("app/envs/prod.tfvars", "size = \"c5.large\"", false),
        ("vars/prod.tfvars", "size = \"c5.large\"", false),
        ("app/secret.tfvars", "\0GITCRYPT\0", false),
        ("app/prod.tfvars", "other = 1", true),
        ("dns/prod.tfvars", "size = \"c5.large\"", true),
    ] {
        let (_cloud, sandbox) = two_workspaces();
        sandbox.write("repo/app/terraform.tfvars", "size = \"m5.large\"").write("repo/dns/main.tf", PLAIN);
        assert_eq!(check(sandbox.write(&format!("repo/{file}"), text)).len(), if is_settled { 2 } else { 0 }, "{file}");
    }
}

const PLAIN: &str = "variable \"size\" {}";

#[test]
fn var_files_chooses() {
    let (_cloud, sandbox) = two_workspaces();
    sandbox
        .write("repo/app/terraform.tfvars", "size = \"m5.large\"")
        .write("repo/app/envs/prod.tfvars", "size = \"p5.large\"")
        .write("repo/app/envs/dev.tfvars", "size = \"d5.large\"")
        .write("private.tfvars", "size = \"z5.large\"");
    let run = |var_files: &str| {
        sandbox.write("fleetdrift.toml", format!("[[source]]\npath = 'repo'\nvar_files = {var_files}"));
        sandbox.json("check --fail-on none", 0)
    };
    let cases: [(&str, &[&str]); 5] = [
        ("['envs/{workspace}.tfvars']", &["i-a p5.large", "i-b d5.large"]),
        ("['repo/{root}/envs/prod.tfvars']", &["i-a p5.large", "i-b p5.large"]),
        ("['envs/dev.tfvars', 'private.tfvars']", &["i-a z5.large", "i-b z5.large"]),
        ("{prod = ['envs/prod.tfvars']}", &["i-a p5.large"]),
        ("{prod = ['envs/prod.tfvars'], '*' = ['private.tfvars']}", &["i-a p5.large", "i-b z5.large"]),
    ];
    for (var_files, wanted) in cases {
        let report = run(var_files);
        assert_eq!(expected(&report), wanted, "{var_files}");
        assert!(!report["warnings"].to_string().contains("var_files names"), "{report}");
    }
    has(&run("['env/{workspace}.tfvars']"), "warnings", &["var_files names env/"]);
}
