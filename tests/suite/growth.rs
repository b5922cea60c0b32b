//! Inputs that once cost more than in proportion to their size.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::binary::{Sandbox, eventually, findings, manifest};
use crate::support::estate::Estate;
use crate::support::large::{repository, status, unnumbered_versions};

/// The version that each declaration was bound to, in the order of the file.
fn versions(report: &Value) -> Vec<u64> {
    let resources = report["resources"].as_array().unwrap().iter();
    let ids = resources.filter_map(|checked| checked["resource"]["id"].as_str()?.split_once(':'));
    ids.map(|(_, number)| number.parse().unwrap()).collect()
}

#[test]
fn each_unnumbered_version_takes_the_newest_with_its_content_that_is_left() {
    let mut random = fastrand::Rng::with_seed(20);
    let data: Vec<_> = (0..60).map(|_| (random.u8(..4), random.u8(..3), random.u8(..2))).collect();
    let mut estate = Estate::default();
    for (image, script, tenancy) in &data {
        estate.add_version(
            "web",
            json!({
                "ImageId": format!("ami-{image}"),
                "UserData": (["YQ==", "Yg==", "Yw=="][*script as usize]),
                "Placement": {"Tenancy": (["default", "dedicated"][*tenancy as usize])},
            }),
        );
    }
    let mut manifests = String::new();
    let mut expected = Vec::new();
    for number in 0..80 {
        let declared = data[random.usize(..data.len())];
        let (image, script, tenancy) = declared;
        let script = ["YQ==", "Yg==", "Yw=="][script as usize];
        let tenancy = ["default", "dedicated"][tenancy as usize];
        let content = format!("imageID: ami-{image}, userData: '{script}', placement: {{tenancy: {tenancy}}}");
        let properties = format!("launchTemplateName: web, launchTemplateData: {{{content}}}");
        manifests += &manifest("LaunchTemplateVersion", &format!("v{number}"), "", &properties);
        let alike = (1..).zip(&data).filter(|(_, live)| **live == declared).map(|(version, _)| version);
        expected.push(alike.max_by_key(|version| (!expected.contains(version), *version)).unwrap());
    }
    let sandbox = Sandbox::offline();
    estate.record(&sandbox.path("live"));
    assert_eq!(versions(&sandbox.write("all.yaml", manifests).json("check all.yaml --live live", 0)), expected);
}

#[test]
#[ignore = "it has as many versions as EC2 allows, which a search of all for each would take an hour over"]
fn ten_thousand_unnumbered_versions_are_each_bound() {
    for images in [1, 10_000] {
        let sandbox = Sandbox::offline();
        unnumbered_versions(&sandbox, 10_000, |number| format!("ami-{}", number % images));
        let report = sandbox.json("check all.yaml --live live", 0);
        assert_eq!(BTreeSet::from_iter(versions(&report)).len(), 10_000);
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "it writes 40,000 files"]
fn a_file_of_a_repository_takes_under_two_kibibytes() {
    let [few, many] = [10, 40_000].map(|files| {
        let sandbox = Sandbox::offline();
        repository(&sandbox, files);
        Estate::default().record(&sandbox.path("live"));
        let daemon = sandbox.serve("repository --live live");
        eventually("the first scan ends", || daemon.events("scan finished").pop());
        assert_eq!(findings(&daemon.scan()), ["missing i-a"]);
        status(daemon.pid(), "VmHWM").unwrap()
    });
    assert!(many - few < 2 * 40_000, "{few} KiB, and then {many}");
}
