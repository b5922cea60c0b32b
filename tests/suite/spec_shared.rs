//! Real versions of the specifications, read from `../shared`.

use crate::support::binary::Run;
use fleetdrift::spec::{Family, builtin};
use serde_json::{Value, json};

use crate::generated::assert_current;
use crate::shared::{data, names, sandbox};
use crate::spec::mirrored;

const LEGACY: &str = "data/specs/cfn-spec/us-east-1";

#[test]
#[ignore = "needs ../shared"]
fn the_fleets_changes_in_12_1_0_are_the_published_ones() {
    let mut diff = sandbox()
        .json(&format!("spec diff {LEGACY}-12.0.0.json.gz {LEGACY}-12.1.0.json.gz --type AWS::EC2::EC2Fleet"), 1);
    let (mut changes, mut breaking) = (diff["types"][0]["changes"].take().as_array().unwrap().clone(), Vec::new());
    for change in &mut changes {
        if change.as_object_mut().unwrap().remove("breaking").unwrap() == true {
            breaking.push(change["path"].clone());
        }
    }
    let mut expected: Vec<Value> =
        serde_json::from_slice(&std::fs::read(data("specs/cfn-spec/ec2fleet-12.1.0.expected.json")).unwrap()).unwrap();
    expected.sort_by_key(|change| change["path"].as_str().unwrap().to_owned());
    assert_eq!((changes.len(), changes), (38, expected));
    assert_eq!(breaking, ["TagSpecifications[].Tags[].Key", "TagSpecifications[].Tags[].Value"]);
}

#[test]
#[ignore = "needs ../shared"]
fn every_pair_within_a_family_diffs_and_mirrors_and_a_version_equals_itself() {
    let in_folder = |folder: &str| {
        names(&format!("specs/{folder}"))
            .into_iter()
            .filter(|name| !name.ends_with(".txt") && !name.contains("expected"))
            .map(|name| format!("data/specs/{folder}/{name}"))
            .collect::<Vec<_>>()
    };
    let sandbox = sandbox();
    let cloudformation = [in_folder("cfn-spec"), in_folder("cfn-schema")].concat();
    let ros =
        [in_folder("ros"), in_folder("ros/2020-12")[3..].to_vec(), in_folder("ros/2022-11")[3..].to_vec()].concat();
    for family in [cloudformation, in_folder("crd"), ros] {
        assert!(family.len() >= 5);
        for (at, old) in family.iter().enumerate() {
            assert_eq!(sandbox.json(&format!("spec diff {old} {old}"), 0)["types"], json!([]));
            for new in &family[..at] {
                let [forth, back] = [[old, new], [new, old]].map(|[a, b]| {
                    let run = sandbox.run(&format!("spec diff {a} {b} --format json"));
                    serde_json::from_str::<Value>(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr))
                });
                assert!(mirrored(&forth, true) == mirrored(&back, false), "{old} and {new}");
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn known_changes_show_in_each_family() {
    let sandbox = sandbox();
    let changes = |old: &str, new: &str, name: &str| {
        let diff = sandbox.json(&format!("spec diff data/specs/{old} data/specs/{new} --type {name}"), 1);
        let lines = diff["types"][0]["changes"].as_array().unwrap().iter();
        Vec::from_iter(
            lines.map(|one| format!("{} {} {}", one["change"], one["path"], one["breaking"]).replace('"', "")),
        )
    };
    for layout in ["specification.json.gz", "specification_origin.json.gz", "ALIYUN-ECS-Instance.json"] {
        let found =
            changes(&format!("ros/2020-12/{layout}"), &format!("ros/2022-11/{layout}"), "ALIYUN::ECS::Instance");
        assert!(
            ["removed InternetMaxBandwidthIn true", "modified KeyPairName false"]
                .iter()
                .all(|line| found.contains(&line.to_string())),
            "{found:?}"
        );
    }
    assert_eq!(
        changes("crd/provider-aws-v0.58.0", "crd/provider-aws-v0.49.0", "Instance")[0],
        "modified spec.forProvider.imageId true"
    );
    // The old schemas could not say "Conditional".
    assert!(
        changes("cfn-schema/old", "cfn-schema/new", "AWS::EC2::Instance")
            .contains(&"modified InstanceType false".to_owned())
    );
}

#[test]
#[ignore = "needs ../shared"]
fn real_declarations_are_valid_under_their_specifications() {
    let sandbox = sandbox();
    for (files, spec) in [
        ("crossplane/contrib-instance.yaml", "crd/provider-aws-v0.58.0"),
        ("crossplane/upjet-v1beta2-instance.yaml", "crd/provider-upjet-aws-v2.6.0"),
        ("cloudformation/buildkite-elastic-ci.yaml", "cfn-schema/cfn-lint-patched"),
        ("cloudformation/widdix-ecs-cluster.yaml", "cfn-schema/new"),
    ] {
        let validation = sandbox.json(&format!("validate data/real/{files} --spec data/specs/{spec}"), 0);
        let mut warnings = validation["warnings"].as_array().unwrap().clone();
        // These folders have no schema for security groups or interfaces, and a warning rightly says so.
        for lacking in ["AWS::EC2::SecurityGroup", "ec2.aws.upbound.io/v1beta1 NetworkInterface"] {
            warnings.retain(|warning| !warning.to_string().contains(&format!("that was given has {lacking}")));
        }
        assert_eq!(json!(warnings), json!([]), "{files}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_generated_built_in_rules_are_those_of_the_newest_schemas() {
    let sandbox = sandbox();
    for (family, path) in [(Family::CloudFormation, "cfn-schema/cfn-lint-patched"), (Family::Ros, "ros/2022-11")] {
        let mut command = sandbox.command(&format!("spec rules data/specs/{path} --name"));
        let run = Run::of(command.arg(builtin::version(family).unwrap()));
        assert_eq!(run.code, 0, "{}", run.stderr);
        assert_current(&format!("src/spec/{family}.tsv"), &run.stdout);
    }
}
