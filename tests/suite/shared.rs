//! Other people's files and the real specifications, read from `../shared`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use fleetdrift::document::{self, Node};
use fleetdrift::model::{Format, spelling};
use fleetdrift::shape::{Dialect, Part};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::support::binary::Sandbox;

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
pub fn assert_every_property_has_a_row(file: &str) -> BTreeSet<String> {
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
    for (_, path, _) in Part::Instance.spellings(Dialect::Declared(Format::Crossplane)) {
        assert!(instance.contains(&spelling::unkeyed(&path)), "{path}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_real_declaration_validates_with_its_count() {
    let (sandbox, counts) = (sandbox(), std::fs::read_to_string(data("real/COUNTS.tsv")).unwrap());
    let rows = counts.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>());
    let rows: Vec<_> = rows.filter(|row| row[0].starts_with("crossplane/")).collect();
    assert!(rows.len() >= 15);
    for row in rows {
        let validation = sandbox.json(&format!("validate data/real/{}", row[0]), 0);
        let of_type = validation["resources"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|resource| row[1] == "-" || resource["type"] == row[1]);
        assert_eq!(of_type.count().to_string(), row[2], "{row:?}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_real_aws_recording_loads_whole() {
    for name in names("real/live").iter().filter(|name| !name.starts_with("alibaba")) {
        let (sandbox, answer): (_, Value) =
            (sandbox(), serde_json::from_slice(&std::fs::read(data(&format!("real/live/{name}"))).unwrap()).unwrap());
        let report = sandbox.json(&format!("check --live data/real/live/{name} --db fleetdrift.db"), 0);
        let listed = |key: &str| answer[key].as_array().cloned().unwrap_or_default();
        let instances: usize =
            listed("Reservations").iter().map(|reservation| reservation["Instances"].as_array().unwrap().len()).sum();
        let resources = instances
            + ["LaunchTemplateVersions", "AutoScalingGroups", "Fleets"]
                .map(|key| listed(key).len())
                .iter()
                .sum::<usize>();
        let stored = crate::store::sql(
            &sandbox,
            "SELECT count(*) FROM records WHERE series NOT IN ('overview', 'checked', 'finding')",
        );
        assert_eq!((stored, &report["complete"]), (Some(resources as i64), &json!(true)), "{name}");
    }
}
