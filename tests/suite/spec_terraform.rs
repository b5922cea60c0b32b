//! Terraform's provider schemas: their diff, and the lines of code that a change hits.

mod real;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::crossplane::recorded;
use crate::support::binary::{Sandbox, findings};
use crate::support::estate::merge;
use crate::terraform::state;

const IMPACT: &str = "spec impact aws-1.0.0.json aws-2.0.0.json";

fn schema(patch: Value) -> String {
    let optional = json!({"type": "string", "optional": true});
    let computed = json!({"type": "string", "computed": true});
    let disk = json!({"attributes": {"size": optional, "gone": optional, "kind": optional, "gone_id": computed}});
    let named = json!({"attributes": {"name": optional}});
    let mut provider = json!({
        "provider": {"block": {"attributes": {"region": optional, "gone": optional}}},
        "resource_schemas": {
            "aws_instance": {"block": {
                "attributes": {
                    "ami": {"type": "string", "required": true},
                    "gone": optional,
                    "etag": optional,
                    "tags": {"type": ["map", "string"], "optional": true},
                    "ips": {"type": ["list", "string"], "optional": true},
                    "rule": {"type": ["set", ["object", {"port": "number", "gone": "string"}]], "optional": true},
                    "gone_dns": computed,
                    "zone": computed,
                },
                "block_types": {
                    "disk": {"nesting_mode": "list", "block": disk},
                    "gone_block": {"nesting_mode": "set", "block": named},
                    "logging": {"nesting_mode": "single", "block": named},
                    "mount": {"nesting_mode": "list", "block": named},
                },
            }},
            "aws_bucket": {"block": {"attributes": {"name": optional, "gone": optional}}},
            "aws_gone": {"block": named},
        },
        "data_source_schemas": {"aws_ami": {"block": {"attributes": {"name": optional, "gone_id": computed}}}},
    });
    merge(&mut provider, patch);
    json!({"format_version": "1.0", "provider_schemas": {"registry.terraform.io/hashicorp/aws": provider}}).to_string()
}

/// Version 2 lacks all that has `gone` in its name, and changes most of the rest.
fn with_two_versions(sandbox: Sandbox) -> Sandbox {
    let new = schema(json!({
        "provider": {"block": {"attributes": {"gone": null}}},
        "resource_schemas": {
            "aws_instance": {"block": {
                "attributes": {
                    "ami": {"required": null, "optional": true, "deprecated": true},
                    "gone": null,
                    "gone_dns": null,
                    "etag": {"optional": null, "computed": true},
                    "zone": {"optional": true},
                    "ips": {"type": ["set", "string"]},
                    "rule": {"type": ["set", ["object", {"port": "number"}]]},
                },
                "block_types": {
                    "disk": {"block": {"attributes": {"gone": null, "gone_id": null, "kind": {"required": true}}}},
                    "gone_block": null,
                    "logging": {"nesting_mode": "list", "max_items": 1},
                    "mount": {"max_items": 1},
                },
            }},
            "aws_bucket": {"block": {"attributes": {"gone": null}}},
            "aws_gone": null,
            "aws_new": {"block": {}},
        },
        "data_source_schemas": {"aws_ami": {"block": {"attributes": {"gone_id": null}}}},
    }));
    sandbox.write("aws-1.0.0.json", schema(json!({}))).write("aws-2.0.0.json", new);
    sandbox
}

/// Each as `file:line field`.
fn hits(report: &Value) -> BTreeSet<String> {
    let mut hits = BTreeSet::new();
    for finding in report["findings"].as_array().unwrap() {
        for difference in finding["differences"].as_array().unwrap() {
            let file = difference["file"].as_str().or(finding["declared"]["file"].as_str()).unwrap();
            let hit = format!("{file}:{} {}", difference["line"], difference["field"].as_str().unwrap());
            assert!(hits.insert(hit.clone()), "{hit} is listed twice");
        }
    }
    hits
}

/// Writes the files, and returns the hits that their lines announce with `HIT field`.
fn write_code(sandbox: &Sandbox, files: &[(&str, &str)]) -> BTreeSet<String> {
    let mut announced = BTreeSet::new();
    for (name, text) in files {
        sandbox.write(name, text);
        for (line, number) in text.lines().zip(1..) {
            let field = line.split_once("HIT ").and_then(|(_, rest)| rest.split('"').next());
            announced.extend(field.map(|field| format!("{name}:{number} {field}")));
        }
    }
    announced
}

#[test]
fn a_diff_tells_what_breaks_code_from_what_does_not() {
    let sandbox = with_two_versions(Sandbox::offline());
    let changes = |options: &str| {
        let diff = sandbox.json(&format!("spec diff aws-1.0.0.json aws-2.0.0.json --type aws_instance {options}"), 1);
        let all = ["changes", "attributes"].into_iter().flat_map(|list| diff["types"][0][list].as_array().unwrap());
        Vec::from_iter(all.map(|one| format!("{} {} {}", one["change"], one["path"], one["breaking"]).replace('"', "")))
    };
    let mut expected = vec![
        "modified ami false",
        "removed disk[].gone true",
        "modified disk[].kind true",
        "removed etag true",
        "removed gone true",
        "removed gone_block true",
        "removed gone_block[].name false",
        "modified ips true",
        "modified logging true",
        "modified mount true",
        "removed rule[].gone true",
        "added zone false",
        "removed disk.gone_id true",
        "added etag false",
        "removed gone_dns true",
        "removed zone false",
    ];
    assert_eq!(changes(""), expected);
    expected.retain(|change| change.ends_with("true"));
    assert_eq!(changes("--breaking"), expected);

    let only_added = sandbox.write("aws-1.1.0.json", schema(json!({"resource_schemas": {"aws_new": {"block": {}}}})));
    assert_eq!(only_added.run("spec diff aws-1.0.0.json aws-1.1.0.json").code, 1);
    let run = only_added.run("spec diff aws-1.0.0.json aws-1.1.0.json --breaking");
    assert_eq!((run.code, run.stdout.lines().last()), (0, Some("No change is breaking")));

    let log = sandbox.json("spec log aws_gone aws-2.0.0.json aws-1.1.0.json aws-1.0.0.json", 0);
    assert_eq!(log["versions"].as_array().unwrap().len(), 1);
    assert_eq!([&log["versions"][0]["to"], &log["versions"][0]["types"][0]["change"]], ["aws-2.0.0", "removed"]);
}

#[test]
fn impact_names_exactly_the_lines_that_are_hit_with_no_state() {
    let sandbox = with_two_versions(Sandbox::offline());
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/impact");
    let mut expected = BTreeSet::new();
    for name in ["app/main.tf", "app/main_override.tf", "app/more.tf.json", "app/outputs.tf", "modules/web/main.tf"] {
        let text = std::fs::read_to_string(folder.join(name)).unwrap();
        expected.extend(write_code(&sandbox, &[(&format!("infra/{name}"), &text)]));
    }
    let report = sandbox.json(&format!("{IMPACT} infra"), 1);
    assert_eq!(hits(&report), expected);
    assert!(expected.len() > 30 && report["complete"] == true);

    let text = sandbox.run(&format!("{IMPACT} infra")).stdout;
    for place in expected.iter().map(|hit| hit.split(' ').next().unwrap()) {
        assert!(text.contains(&format!("{place}\n")), "{place} is not in {text}");
    }
    let sarif: Value = serde_json::from_str(&sandbox.run(&format!("{IMPACT} infra --format sarif")).stdout).unwrap();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let fingerprints = BTreeSet::from_iter(results.iter().map(|result| result["partialFingerprints"].to_string()));
    assert_eq!(fingerprints.len(), expected.len());
}

#[test]
fn a_fetched_module_is_read_and_one_that_is_not_on_disk_is_named() {
    let sandbox = with_two_versions(Sandbox::offline());
    sandbox.write("infra/main.tf", "module \"far\" {\n  source = \"acme/far/aws\"\n}\n");
    let run = sandbox.run(&format!("{IMPACT} infra"));
    assert!(run.code == 0 && run.stdout.contains("module.far (infra/main.tf:1)"), "{run:?}");

    let manifest = json!({"Modules": [{"Key": "far", "Source": "acme/far/aws", "Dir": ".terraform/modules/far"}]});
    sandbox.write("infra/.terraform/modules/modules.json", manifest.to_string());
    let code = "\u{feff}resource \"aws_bucket\" \"b\" {\r\n  gone = 1 # HIT gone\r\n}\r\n";
    let expected = write_code(&sandbox, &[("infra/.terraform/modules/far/main.tf", code)]);
    let report = sandbox.json(&format!("{IMPACT} infra"), 1);
    assert_eq!((hits(&report), &report["not_compared"]), (expected, &json!([])));
    assert_eq!(report["findings"][0]["declared"]["address"], "module.far.aws_bucket.b");
}

#[test]
fn roots_that_share_an_address_have_a_finding_each() {
    let sandbox = with_two_versions(Sandbox::offline());
    let code = "resource \"aws_bucket\" \"b\" {\n  gone = 1 # HIT gone\n}\n";
    let expected = write_code(&sandbox, &[("infra/a/main.tf", code), ("infra/b/main.tf", code)]);
    let report = sandbox.json(&format!("{IMPACT} infra"), 1);
    assert_eq!(hits(&report), expected);
    assert_ne!(report["findings"][0]["id"], report["findings"][1]["id"]);
    assert_eq!(hits(&sandbox.json(&format!("{IMPACT} infra/b/main.tf"), 1)).len(), 1);
}

#[test]
fn impact_says_that_nothing_is_hit_only_when_it_has_read_the_code() {
    const ALL_CLEAR: &str = "no line that was read is hit";
    let sandbox = with_two_versions(Sandbox::offline());
    sandbox.write("infra/main.tf", "resource \"aws_instance\" \"web\" {\n  ami = \"ami-1\"\n}\n");
    let run = sandbox.run(&format!("{IMPACT} infra"));
    assert!(run.code == 0 && run.stdout.contains(&format!("1 declaration read; {ALL_CLEAR}")), "{run:?}");

    sandbox.write("infra/broken.tf", "resource \"aws_instance\" \"cut\" {\n  gone = \n");
    sandbox.write("state/terraform.tfstate", state(&[("aws_instance", json!({"id": "i-a", "gone": "x"}))]));
    for (path, cause) in [
        ("infra", "infra/broken.tf:1"),
        ("state", "no Terraform code"),
        ("state/terraform.tfstate", "no Terraform code"),
        ("absent", "absent"),
    ] {
        let run = sandbox.run(&format!("{IMPACT} {path}"));
        run.refused(&[cause]);
        assert!(!run.stdout.contains(ALL_CLEAR));
    }
    sandbox.write("cut.json", &schema(json!({}))[..200]).write("none.json", r#"{"format_version":"1.0"}"#);
    sandbox.run("spec diff aws-1.0.0.json cut.json").refused(&["cut.json", "cut short"]);
    sandbox.run("spec diff aws-1.0.0.json none.json").refused(&["none.json", "terraform init"]);
}

#[test]
fn a_scan_and_validate_hold_the_code_against_the_schemas() {
    let sandbox = with_two_versions(recorded(|_| ()));
    let code = "resource \"aws_instance\" \"web\" {\n  ami = var.ami\n  etag = var.etag\n  disk {\n    kind = 1\n  }\n}\n\
        resource \"aws_gone\" \"old\" {}\nvariable \"ami\" {}\nvariable \"etag\" {}\n";
    sandbox.write("infra/main.tf", code);
    sandbox.write("infra/terraform.tfstate", state(&[("aws_instance", json!({"id": "i-a"}))]));
    let check = "check --live live --spec aws-2.0.0.json --spec aws-1.0.0.json --fail-on spec_change";
    let report = sandbox.json(&format!("{check} infra"), 1);
    assert_eq!(findings(&report), ["spec_change i-a etag"]);
    assert_eq!(hits(&report), BTreeSet::from(["infra/main.tf:3 etag".to_owned()]));
    assert!(report["warnings"].to_string().contains("aws_gone.old"));
    assert!(
        sandbox.json(&format!("{check} infra/terraform.tfstate"), 0)["warnings"].to_string().contains("without code")
    );

    assert_eq!(sandbox.json("validate infra --spec aws-1.0.0.json", 0)["errors"], json!([]));
    let validation = sandbox.json("validate infra --spec aws-2.0.0.json", 2);
    let lines = Vec::from_iter(validation["errors"].as_array().unwrap().iter().map(|error| &error["line"]));
    assert_eq!(lines, [3, 8]);
}
