//! Other people's files and the real specifications, read from `../shared`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use fleetdrift::document::{self, Node};
use fleetdrift::kinds::aws::instance::parts::INSTANCE;
use fleetdrift::model::{Format, ResourceKind, spelling};
use fleetdrift::reader::Dialect;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::support::binary::{Sandbox, findings, unverified};

pub fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data").join(name)
}

/// A sandbox in which `data` is the shared folder of that name.
pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::offline();
    #[cfg(unix)]
    std::os::unix::fs::symlink(data(""), sandbox.path("data")).unwrap();
    sandbox
}

pub fn names(folder: &str) -> Vec<String> {
    let mut names: Vec<_> = std::fs::read_dir(data(folder))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

/// A value that sets every property of a schema, and the path of each leaf.
fn fill(schema: &Node, path: &str, leaves: &mut BTreeSet<String>) -> Value {
    match schema["type"].text().unwrap() {
        "object" if !schema["properties"].is_null() => {
            let child = |(name, schema): &(document::Str, Node)| {
                (name.to_string(), fill(schema, &format!("{path}.{name}"), leaves))
            };
            schema["properties"].entries().iter().map(child).collect()
        }
        "object" => json!({"key": "value"}),
        "array" => json!([fill(&schema["items"], &format!("{path}[]"), leaves)]),
        kind => {
            leaves.insert(path[1..].trim_end_matches("[]").to_owned());
            match kind {
                "boolean" => json!(true),
                "string" if path == ".region" => json!("us-east-1"),
                "string" if path.ends_with("Until") => json!("2027-01-01T00:00:00Z"),
                "string" if path.ends_with("Price") => json!("1"),
                "string" => json!("true"),
                _ => json!(1),
            }
        }
    }
}

/// Holds that a manifest with every property of each served version has no unknown field. Returns the leaves.
fn assert_every_property_has_a_row(file: &str) -> BTreeSet<String> {
    let mut bytes = std::fs::read(data(&format!("specs/crd/{file}"))).unwrap();
    if file.ends_with(".gz") {
        bytes = std::io::read_to_string(flate2::read::GzDecoder::new(&bytes[..])).unwrap().into();
    }
    let crd = document::parse(&document::decode(&bytes)).collect::<Vec<_>>().remove(0).unwrap();
    let mut leaves = BTreeSet::new();
    for version in crd["spec"]["versions"].items() {
        let properties = fill(
            &version["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["forProvider"],
            "",
            &mut leaves,
        );
        let api_version = format!("{}/{}", crd["spec"]["group"].text().unwrap(), version["name"].text().unwrap());
        let manifest = json!({"apiVersion": api_version, "kind": crd["spec"]["names"]["kind"].text(), "metadata": {"name": "all"}, "spec": {"forProvider": properties}});
        let validation = Sandbox::offline().write("all.json", manifest.to_string()).json("validate all.json", 0);
        assert_eq!(
            (&validation["warnings"], validation["resources"].as_array().unwrap().len()),
            (&json!([]), 1),
            "{file} {api_version}"
        );
    }
    leaves
}

#[test]
#[ignore = "needs ../shared"]
fn every_property_of_the_provider_aws_crds_has_a_row_and_no_row_invents_one() {
    let leaves =
        |kind| assert_every_property_has_a_row(&format!("provider-aws-v0.58.0/ec2.aws.crossplane.io_{kind}.yaml"));
    assert!(leaves("launchtemplates").len() > 100 && leaves("launchtemplateversions").len() > 100);
    let instance = leaves("instances");
    for spelt in INSTANCE.spellings(Dialect::Declared(Format::Crossplane)) {
        let path = spelt.spelling.path;
        assert!(instance.contains(&spelling::unkeyed(&path)), "{path}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_real_declaration_validates_with_its_count() {
    let (sandbox, counts) = (sandbox(), std::fs::read_to_string(data("real/COUNTS.tsv")).unwrap());
    let rows: Vec<Vec<_>> = counts.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert!(rows.len() >= 66);
    // The table does not count Crossplane's groups, so a file that it calls empty (`-`) may hold one.
    let is_counted = |resource: &Value| resource["type"] != "autoscaling.aws.crossplane.io/v1alpha1 AutoScalingGroup";
    for row in rows {
        let validation = sandbox.json(&format!("validate data/real/{}", row[0]), 0);
        let of_type = validation["resources"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|resource| if row[1] == "-" { is_counted(resource) } else { resource["type"] == row[1] });
        assert_eq!(of_type.count().to_string(), row[2], "{row:?}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_real_aws_recording_loads_whole() {
    for name in names("real/live").iter().filter(|name| !name.starts_with("alibaba")) {
        let (sandbox, answer): (_, Value) =
            (sandbox(), serde_json::from_slice(&std::fs::read(data(&format!("real/live/{name}"))).unwrap()).unwrap());
        // A scan needs a listing of instances, which most of these are not.
        sandbox.write("no-instances.json", r#"{"Reservations": []}"#);
        let live = format!("--live data/real/live/{name} --live no-instances.json");
        let report = sandbox.json(&format!("check {live} --db fleetdrift.db"), 0);
        let listed = |key: &str| answer[key].as_array().cloned().unwrap_or_default();
        let instances: usize =
            listed("Reservations").iter().map(|reservation| reservation["Instances"].as_array().unwrap().len()).sum();
        let resources = instances
            + ["LaunchTemplateVersions", "AutoScalingGroups", "Fleets"]
                .map(|key| listed(key).len())
                .iter()
                .sum::<usize>();
        let kinds = Vec::from_iter(ResourceKind::ALL.iter().map(|kind| format!("'{}'", kind.as_str()))).join(", ");
        let stored = crate::store::sql(&sandbox, &format!("SELECT count(*) FROM records WHERE series IN ({kinds})"));
        assert_eq!((stored, &report["complete"]), (Some(resources as i64), &json!(true)), "{name}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_property_of_each_served_upjet_version_has_a_row() {
    for folder in ["provider-upjet-aws-v1.0.0", "provider-upjet-aws-v2.6.0"] {
        names(&format!("specs/crd/{folder}"))
            .iter()
            .for_each(|file| assert!(assert_every_property_has_a_row(&format!("{folder}/{file}")).len() > 50));
    }
}

/// A value that sets every property of a registry schema that a template can set.
fn fill_schema(document: &Value, schema: &Value, name: &str) -> Value {
    let schema = schema["$ref"].as_str().map_or(schema, |pointer| document.pointer(&pointer[1..]).unwrap());
    match (schema["properties"].as_object(), schema["type"].as_str()) {
        (Some(properties), _) => {
            properties.iter().map(|(name, schema)| (name.clone(), fill_schema(document, schema, name))).collect()
        }
        (_, Some("array")) => json!([fill_schema(document, &schema["items"], name)]),
        (_, Some("boolean")) => json!(true),
        _ if name.starts_with("Valid") => json!("2027-01-01T00:00:00Z"),
        _ => json!("1"),
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_property_of_the_cloudformation_schemas_has_a_row() {
    for (folder, file) in names("specs/cfn-schema")
        .iter()
        .flat_map(|folder| names(&format!("specs/cfn-schema/{folder}")).into_iter().map(move |file| (folder, file)))
    {
        let schema: Value =
            serde_json::from_slice(&std::fs::read(data(&format!("specs/cfn-schema/{folder}/{file}"))).unwrap())
                .unwrap();
        let mut properties = fill_schema(&schema, &schema, "");
        for pointer in schema["readOnlyProperties"].as_array().unwrap() {
            properties.as_object_mut().unwrap().remove(pointer.as_str().unwrap().trim_start_matches("/properties/"));
        }
        let template = json!({"Resources": {"All": {"Type": schema["typeName"], "Properties": properties}}});
        let validation = Sandbox::offline().write("all.json", template.to_string()).json("validate all.json", 0);
        assert_eq!(
            (&validation["warnings"], validation["resources"].as_array().unwrap().len()),
            (&json!([]), 1),
            "{folder}/{file}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_real_pairs_give_their_right_answers() {
    let sandbox = sandbox();
    for (pair, resources, unverified_field) in [
        ("multi-eni", 3, ""),
        ("stop-protection", 3, "DisableApiTermination"),
        ("tags-then-stopped", 4, ""),
        ("asg-launch-template", 3, "*"),
    ] {
        let report = sandbox.json(
            &format!("check data/real/pairs/c7n-{pair}/terraform.tfstate --live data/real/pairs/c7n-{pair}/live"),
            // Neither its instances nor its template were recorded.
            if pair == "asg-launch-template" { 2 } else { 0 },
        );
        assert_eq!(findings(&report), [""; 0], "{pair}");
        assert!(
            report["resources"].as_array().unwrap().iter().filter(|one| !one["declared"].is_null()).count()
                >= resources - 1,
            "{pair}"
        );
        assert!(unverified(&report).iter().any(|line| line.contains(unverified_field)), "{pair}");
    }
    for (date, code, expected) in [
        ("2017-05", 0, ""),
        ("2020-04", 1, "drift i-0bca58e6e540ddc39 Tags[Name]"),
        ("2020-08", 1, "missing i-0bca58e6e540ddc39"),
    ] {
        let pair = "data/real/pairs/manageiq-cfn-three-dates";
        let report = sandbox.json(&format!("check {pair}/template.json --live {pair}/{date}"), code);
        assert_eq!(findings(&report).join(""), expected);
        // The stack has an instance and its Elastic IP, and no addresses were recorded.
        let resources = report["resources"].as_array().unwrap();
        let address = resources.iter().find(|one| one["resource"]["kind"] == "address").unwrap();
        assert_eq!((resources.len(), &address["status"]), (2, &json!("not_compared")));
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_terraform_estate_shows_what_was_changed_by_hand() {
    let sandbox = sandbox();
    let check = |file: &str, live: &str| {
        sandbox.json(&format!("check data/terraform-estate/{file} --live data/terraform-estate/{live}"), 1)
    };
    let of_declared = |report: &Value| {
        findings(
            &json!({"findings": Value::from_iter(report["findings"].as_array().unwrap().iter().filter(|one| !one["declared"].is_null()).cloned())}),
        )
    };
    let changed = [
        "drift i-8f3646c8149b038fa BlockDeviceMappings[/dev/sda1].Ebs.VolumeSize,InstanceType,MetadataOptions.HttpPutResponseHopLimit,MetadataOptions.HttpTokens,SecurityGroupIds,Tags[Env],Tags[Owner],Tags[Team]",
        "drift i-afa9bae4337bcd048 InstanceType,SecurityGroupIds",
        "drift i-b3692d53f1f9d3485 DisableApiTermination,IamInstanceProfile,MetadataOptions.HttpPutResponseHopLimit",
        "drift i-f45eb98fa4474ea0b BlockDeviceMappings[/dev/sdf].Ebs.VolumeSize,DisableApiTermination,Tags[Patched]",
        "drift lt-29f4b01e8e445cb2e DefaultVersionNumber,InstanceType,MetadataOptions.HttpTokens",
        "missing i-b0e5b48cfbb1c3500",
    ];
    for file in ["terraform.tfstate", "state.show.json"] {
        assert_eq!(
            (of_declared(&check(file, "before")), of_declared(&check(file, "after"))),
            (vec![], changed.map(String::from).to_vec()),
            "{file}"
        );
    }
    // What no Terraform plan showed: edited members, members still on version 1, and a stray instance.
    let after = check("plan.json", "after");
    for (start, field) in [
        ("drift i-bdcf4ff7eefdc3d89", "InstanceType,SecurityGroupIds"),
        ("outdated i-852ff9e6800e2ee22", "UserData"),
        ("outdated i-e608b0399ee6c64cd", "SecurityGroupIds"),
        ("unmanaged i-0b9ee368b9f62288a", ""),
    ] {
        assert!(findings(&after).iter().any(|line| line.starts_with(start) && line.contains(field)), "{start}");
    }
}
