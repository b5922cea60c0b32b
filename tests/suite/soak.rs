//! Seeded runs of every fault, in the cloud and in the declared folder, through which no finding may open or close.

use std::time::Duration;

use serde_json::{Value, json};

use crate::accounts::{SECOND, THIRD};
use crate::support::accounts::{EXTERNAL_ID, ROLE};
use crate::support::binary::{Daemon, Sandbox, findings, manifest};
use crate::support::cloud::{Cloud, Fault};
use crate::support::estate::{ACCOUNT, Estate, REGION, tags};
use crate::support::generate;

const TARGETS: [&str; 15] = [
    "GetCallerIdentity",
    "ListAccounts",
    "AssumeRole",
    "DescribeRegions",
    "DescribeInstances",
    "DescribeVolumes",
    "DescribeInstanceAttribute",
    "DescribeLaunchTemplates",
    "DescribeLaunchTemplateVersions",
    "DescribeAutoScalingGroups",
    "DescribeFleets",
    "DescribeStacks",
    "ListStackResources",
    SECOND,
    "eu-north-1",
];
const TEMPLATE: &str = "Resources:\n  Box:\n    Type: AWS::EC2::Instance\n    Properties: {KeyName: other}\n";

/// A finding of each kind, in three accounts. Returns the manifests too.
fn estate() -> (Cloud, String) {
    let mut estate = generate::group_members(2, 3, 5).estate;
    for id in ["i-a", "i-stray", "i-blue", "i-green"] {
        estate.launch(id, json!({}));
    }
    estate.add_member("i-edited", "group0", 2, json!({"ImageId": "ami-00000003", "KeyName": "mine"}));
    launch_next(&mut estate, false);
    let cloud = Cloud::start(estate);
    cloud.limit_pages_to(4);
    cloud.edit_in(SECOND, REGION, |estate| estate.launch("i-roaming", json!({})));
    cloud.edit_in(SECOND, REGION, |estate| estate.launch("i-named", json!({"Tags": tags(&[("Name", "named")])})));
    cloud.edit_in(THIRD, "eu-north-1", |estate| {
        estate.launch("i-box", json!({}));
        estate.add_stack("box", TEMPLATE, &[("Box", "EC2::Instance", "i-box")], json!({}));
    });
    let declared = "keyName: new, disableAPITermination: true, blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 60}}]";
    let placed = manifest("Instance", "a", "i-a", declared)
        + &manifest("Instance", "gone", "i-gone", "")
        + &manifest("Instance", "lost", "", "tags: [{key: Name, value: lost}]")
        + &manifest("LaunchTemplateVersion", "v2", "2", "launchTemplateName: group1");
    let roaming = [
        manifest("Instance", "roaming", "i-roaming", "keyName: new"),
        manifest("Instance", "named", "", "keyName: new, tags: [{key: Name, value: named}]"),
        manifest("Instance", "nowhere", "i-nowhere", ""),
    ];
    (cloud, placed + &roaming.map(|one| one + "  providerConfigRef: {name: unmapped}\n").concat())
}

/// Each has the same address in it, as the states of one module's environments have.
fn state(id: &str) -> String {
    let attributes =
        json!({"id": id, "arn": format!("arn:aws:ec2:{REGION}:{ACCOUNT}:instance/{id}"), "key_name": "new"});
    let resource =
        json!({"mode": "managed", "type": "aws_instance", "name": "web", "instances": [{"attributes": attributes}]});
    json!({"version": 4, "lineage": id, "serial": 1, "resources": [resource]}).to_string()
}

/// In the middle of the next scan, the group `rolling` gets a new template version, and a member from it in place of
/// its last one. Whichever listings come before that, every member is up to date.
fn roll(cloud: &Cloud, random: &mut fastrand::Rng) {
    let earlier: [&[&'static str]; 3] = [
        &["DescribeLaunchTemplates", "DescribeLaunchTemplateVersions"],
        &["DescribeAutoScalingGroups"],
        &["DescribeLaunchTemplates", "DescribeLaunchTemplateVersions", "DescribeAutoScalingGroups"],
    ];
    let is_pinned = random.bool();
    cloud.edit_after(random.choice(earlier).unwrap(), |estate| launch_next(estate, is_pinned));
}

fn launch_next(estate: &mut Estate, is_pinned: bool) {
    let version = estate.versions.keys().filter(|(template, _)| template == "lt-rolling").count() as u64 + 1;
    let image = json!({"ImageId": format!("ami-1{version:07}")});
    estate.add_version("rolling", image.clone());
    let wanted = if is_pinned { version.to_string() } else { "$Latest".into() };
    estate.add_group("rolling", json!({"LaunchTemplate": {"Version": wanted}}));
    estate.instances.remove(&format!("i-rolling{}", version - 1));
    estate.add_member(&format!("i-rolling{version}"), "rolling", version, image);
}

fn spoil_the_cloud(cloud: &Cloud, random: &mut fastrand::Rng) {
    for target in TARGETS {
        let from = random.usize(..3);
        let hang = Fault::Slow(Duration::from_secs(3600));
        let passing = [Fault::Throttled, Fault::ServerError, Fault::Truncated, Fault::Reset];
        match random.u8(..200) {
            0..20 => cloud.fail(target, random.choice([Fault::Denied, Fault::Expired]).unwrap(), from..usize::MAX),
            20..30 => cloud.fail(target, Fault::RepeatedToken, from..usize::MAX),
            30..60 => cloud.fail(target, random.choice(passing).unwrap(), from..from + 1),
            60 => cloud.fail(target, random.choice(passing).unwrap(), from..usize::MAX),
            61 => cloud.fail(target, hang, from..from + 1),
            _ => {}
        }
    }
    cloud.fail(ACCOUNT, Fault::Overlook(random.choice(["i-a", "i-stray", "i-edited"]).unwrap()), 0..random.usize(..10));
}

/// As git-sync does it: a new folder, and then the link is swapped.
fn check_out(sandbox: &Sandbox, round: usize, files: &[(&str, &str)]) {
    let folder = format!("checkout-{round}");
    std::fs::create_dir(sandbox.path(&folder)).unwrap();
    for (name, content) in files {
        sandbox.write(&format!("{folder}/{name}"), content);
    }
    std::os::unix::fs::symlink(folder, sandbox.path("link")).unwrap();
    std::fs::rename(sandbox.path("link"), sandbox.path("infra")).unwrap();
}

/// A daemon, and the report of the scan that it starts with. A second scan could outlast the round, and then meet the
/// next round's faults on its second looks and not on its listings.
fn start(sandbox: &Sandbox) -> (Daemon, Value) {
    let before = chrono::Utc::now();
    let daemon = sandbox.serve("infra --config c.toml");
    let report = daemon.scan_started_after(before);
    (daemon, report)
}

fn soak(seed: u64, rounds: usize) {
    let ((cloud, manifests), mut random) = (estate(), fastrand::Rng::with_seed(seed));
    let sandbox = Sandbox::with(&cloud.url);
    let target =
        format!("[[target]]\norganization = true\nrole = '{ROLE}'\nexternal_id = '{EXTERNAL_ID}'\nregions = ['all']");
    let settings = format!(
        "[crossplane.provider_configs]\ndefault = {ACCOUNT}\n[cloudtrail]\nenabled = false\n[scan]\nrate_share = 0\ndeadline = '10s'"
    );
    sandbox.write("c.toml", format!("{target}\n{settings}"));
    let (blue, green) = (state("i-blue"), state("i-green"));
    let whole = [("all.yaml", &*manifests), ("box.yaml", TEMPLATE), ("blue.tfstate", &blue), ("green.tfstate", &green)];
    check_out(&sandbox, 0, &whole);
    let (mut daemon, first) = start(&sandbox);
    let ages = |report: &Value| {
        Vec::from_iter(
            report["findings"].as_array().unwrap().iter().map(|one| (one["id"].clone(), one["since"].clone())),
        )
    };
    let kinds = json!({
        "missing": 1, "cannot_launch": 0, "drift": 8, "outdated": 2, "retiring": 0, "old_image": 0, "unbound": 2,
        "spec_change": 0, "unmanaged": 1,
    });
    assert_eq!(first["summary"]["findings"], kinds);
    let (mut opened, mut incomplete) = (14, 0);
    for round in 1..=rounds {
        cloud.heal();
        if random.bool() {
            roll(&cloud, &mut random);
        }
        spoil_the_cloud(&cloud, &mut random);
        let with = |name: &str, content: &str| {
            let files = whole.map(|(file, whole)| (file, if file == name { content } else { whole }));
            check_out(&sandbox, round, &files);
        };
        match random.u8(..12) {
            0 => check_out(&sandbox, round, &[]),
            1 => with("all.yaml", ""),
            2 => with("all.yaml", &manifests[..manifests.find("volumeSize").unwrap()]),
            3 => with("box.yaml", &TEMPLATE[..TEMPLATE.len() - 3]),
            4 => std::fs::remove_file(sandbox.path("infra")).unwrap_or(()),
            5 => with("blue.tfstate", &blue[..random.usize(..blue.len())]),
            6 => with("green.tfstate", &green[..random.usize(..green.len())]),
            _ => check_out(&sandbox, round, &whole),
        }
        let report;
        if random.u8(..10) == 0 {
            drop(daemon);
            (daemon, report) = start(&sandbox);
            opened = 0;
        } else {
            report = daemon.scan();
        }
        let place = format!("seed {seed}, round {round}: {}", report["errors"]);
        assert_eq!((findings(&report), ages(&report)), (findings(&first), ages(&first)), "{place}");
        let (openings, closings) = (daemon.events("finding opened"), daemon.events("finding resolved"));
        assert_eq!((openings.len(), closings.len()), (opened, 0), "{place}\n{closings:?}\n{:?}", openings.last());
        incomplete += usize::from(report["complete"] == false);
    }
    assert!(incomplete > rounds / 2);
}

#[test]
fn no_run_of_faults_opens_or_resolves_a_finding() {
    soak(11, 20);
}

#[test]
#[ignore = "takes minutes"]
fn nor_does_a_long_one() {
    std::thread::scope(|threads| (1..=6).for_each(|seed| drop(threads.spawn(move || soak(seed, 50)))));
}
