//! Crossplane manifests as teams write them, against recordings.

use serde_json::{Value, json};

use crate::support::binary::{Run, Sandbox, findings, manifest, unverified};
use crate::support::estate::{Estate, tags};
use crate::support::generate::Planted;
use crate::support::machine::uniform_machines;

pub fn recorded(build: impl FnOnce(&mut Estate)) -> Sandbox {
    let (mut estate, sandbox) = (Estate::default(), Sandbox::offline());
    estate.launch("i-a", json!({"Tags": tags(&[("Name", "web")])}));
    build(&mut estate);
    estate.record(&sandbox.path("live"));
    sandbox
}

#[track_caller]
fn check(sandbox: &Sandbox, manifests: &str, code: i32) -> Value {
    sandbox.write("infra/all.yaml", manifests).json("check infra --live live", code)
}

fn sibling(kind: &str, name: &str, id: &str, tier: &str) -> String {
    manifest(kind, name, id, "").replace("metadata:\n", &format!("metadata:\n  labels: {{tier: {tier}}}\n"))
}

#[test]
fn selectors_resolve_through_siblings_and_never_guess() {
    let sandbox = recorded(|_| ());
    let web = manifest(
        "Instance",
        "web",
        "i-a",
        "subnetIdSelector: {matchLabels: {tier: app}}, securityGroupSelector: {matchLabels: {tier: app}}",
    );
    let known = web
        + &sibling("Subnet", "a", "subnet-0000000a", "app")
        + &sibling("SecurityGroup", "a", "sg-0000000a", "app")
        + &sibling("SecurityGroup", "db", "sg-db", "db");
    assert_eq!(check(&sandbox, &known, 0)["resources"][0]["status"], "in_sync");

    let report = check(
        &sandbox,
        &(known + &sibling("Subnet", "b", "subnet-b", "app") + &sibling("SecurityGroup", "b", "sg-b", "app")),
        1,
    );
    assert_eq!(findings(&report), ["drift i-a SecurityGroupIds"]);
    assert_eq!(unverified(&report), ["i-a SubnetId: its selector matches more than one Subnet"]);
}

#[test]
fn a_cluster_copy_resolves_a_reference_only_while_it_has_the_same_one() {
    let sandbox = recorded(|_| ());
    let copy = manifest("Instance", "web", "i-a", "subnetId: subnet-b, subnetIdRef: {name: b}")
        .replace("metadata:\n", "metadata:\n  uid: x\n");
    assert_eq!(
        findings(&check(&sandbox, &(manifest("Instance", "web", "", "subnetIdRef: {name: b}") + &copy), 1)),
        ["drift i-a SubnetId"]
    );
    assert_eq!(
        unverified(&check(&sandbox, &(manifest("Instance", "web", "", "subnetIdRef: {name: c}") + &copy), 0)).len(),
        1
    );
}

#[test]
fn management_policies_decide_what_is_declared_and_applied() {
    let sandbox = recorded(|_| ());
    let with = |policies| {
        manifest("Instance", "web", "i-a", "tags: [{key: Name, value: api}]")
            + &format!("  managementPolicies: {policies}\n")
    };
    assert_eq!(findings(&check(&sandbox, &with("[Observe]"), 0)), [""; 0]);
    for (policies, on_apply) in [("['*']", "in_place"), ("[Observe, Create, Delete]", "ignore"), ("[]", "ignore")] {
        assert_eq!(
            check(&sandbox, &with(policies), 1)["findings"][0]["differences"][0]["on_apply"],
            on_apply,
            "{policies}"
        );
    }
    assert!(check(&sandbox, &with("[observe]"), 2)["errors"].to_string().contains("managementPolicies"));
}

#[test]
fn a_slip_anywhere_is_named_with_its_line_and_the_nearest_real_name() {
    let sandbox = recorded(|_| ());
    let good = manifest(
        "Instance",
        "web",
        "i-a",
        "imageId: ami-00000001, metadataOptions: {httpTokens: required}, tags: [{key: Name, value: web}]",
    );
    for (right, wrong, line) in [
        ("imageId", "imageID", 8),
        ("httpTokens", "httpToken", 8),
        ("value", "valeu", 8),
        ("annotations", "annotation", 6),
        ("external-name", "external_name", 6),
    ] {
        let report = check(&sandbox, &good.replace(right, wrong), 0);
        let warning = report["warnings"]
            .as_array()
            .unwrap()
            .iter()
            .find(|warning| warning["line"] == line)
            .unwrap_or_else(|| panic!("{wrong}: {report}"));
        assert!([wrong, right].iter().all(|name| warning["message"].as_str().unwrap().contains(name)), "{warning}");
        assert!(
            line != 8 || (unverified(&report)[0].contains(wrong) && report["resources"][0]["status"] == "partial"),
            "{report}"
        );
    }
}

#[test]
fn lists_anchors_windows_files_and_standard_input_give_one_result() {
    let sandbox = recorded(|estate| estate.launch("i-b", json!({"InstanceType": "t3.large"})));
    let list = "apiVersion: v1\nkind: List\nitems:\n  - &web\n    apiVersion: ec2.aws.crossplane.io/v1alpha1\n    kind: Instance\n    \
                metadata: {name: a, annotations: {crossplane.io/external-name: i-a}}\n    spec: {forProvider: {region: us-east-1, instanceType: t3.small, ebsOptimized: no}}\n  \
                - <<: *web\n    metadata: {name: b, annotations: {crossplane.io/external-name: i-b}}\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{}", list.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [list.into(), format!("\u{feff}{list}").into(), utf16] {
        assert_eq!(
            findings(&sandbox.write("infra/all.YML", bytes).json("check infra --live live", 1)),
            ["drift i-b InstanceType"]
        );
    }
    let piped = Run::of(
        sandbox.command("check - --live live").stdin(std::fs::File::open(sandbox.path("infra/all.YML")).unwrap()),
    );
    assert!(piped.code == 1 && piped.stdout.contains("stdin:8 instanceType"), "{piped:?}");
}

#[test]
fn remedies_follow_the_values() {
    let sandbox = recorded(|estate| {
        let volume = |device, id| json!({"DeviceName": device, "Ebs": {"VolumeId": id}});
        estate.change(
            "i-a",
            json!({"BlockDeviceMappings": [volume("/dev/xvda", "vol-a"), volume("/dev/sdf", "vol-data")]}),
        );
        estate.volumes.insert("vol-data".into(), json!({"VolumeId": "vol-data", "Size": 100, "Encrypted": true}));
    });
    for (properties, remedy) in [
        ("instanceType: t4g.small", "replace"),
        ("instanceType: m7i.large", "restart"),
        ("blockDeviceMappings: [{deviceName: xvda, ebs: {encrypted: true}}]", "replace"),
        ("blockDeviceMappings: [{deviceName: /dev/sdf, ebs: {volumeSize: 50}}]", "in_place"),
        ("blockDeviceMappings: [{deviceName: /dev/sdg, ebs: {encrypted: true}}]", "in_place"),
        ("networkInterfaces: [{deviceIndex: 0, subnetId: subnet-b}]", "replace"),
        ("networkInterfaces: [{deviceIndex: 1, subnetId: subnet-b}]", "in_place"),
        ("tagSpecifications: [{resourceType: volume, tags: [{key: backup, value: daily}]}]", "in_place"),
    ] {
        assert_eq!(
            check(&sandbox, &manifest("Instance", "web", "i-a", properties), 1)["findings"][0]["differences"][0]["remedy"],
            remedy,
            "{properties}"
        );
    }
    let overruled = check(
        &sandbox,
        &manifest("Instance", "web", "i-a", "blockDeviceMappings: [{deviceName: /dev/sdf, ebs: {encrypted: false}}]"),
        0,
    );
    assert!(unverified(&overruled)[0].contains("encryption by default"));
}

#[test]
fn two_declarations_of_one_instance_are_both_reported_with_a_note() {
    let both = manifest("Instance", "web", "i-a", "keyName: one") + &manifest("Instance", "web", "i-a", "keyName: two");
    let report = check(&recorded(|_| ()), &both, 1);
    assert_ne!(report["findings"][0]["id"], report["findings"][1]["id"]);
    assert!(
        report["resources"]
            .as_array()
            .unwrap()
            .iter()
            .all(|one| one["note"].as_str().unwrap().contains("also declared by Instance/web"))
    );
}

#[test]
fn templates_and_versions_that_are_gone_or_not_yet_made() {
    let sandbox = recorded(|estate| estate.add_version("web", json!({"ImageId": "ami-1"})));
    let all = manifest("LaunchTemplate", "new", "", "launchTemplateName: new")
        + &manifest("LaunchTemplate", "old", "old", "launchTemplateName: old")
        + &manifest("LaunchTemplateVersion", "v7", "7", "launchTemplateName: web")
        + &manifest(
            "LaunchTemplate",
            "web",
            "",
            "launchTemplateName: web, tags: [{key: team, value: core}], launchTemplateData: {imageID: ami-1}",
        );
    assert_eq!(
        findings(&check(&sandbox, &all, 1)),
        ["drift lt-web Tags[team]", "missing lt-web:7", "missing old", "unbound -", "unmanaged i-a"]
    );
}

#[test]
fn ignore_rules_silence_only_what_they_match() {
    let groups = json!([{"GroupId": "sg-0000000a"}, {"GroupId": "sg-fw1"}, {"GroupId": "sg-rogue"}]);
    let sandbox =
        recorded(|estate| estate.launch("i-a", json!({"SecurityGroups": groups, "Tags": tags(&[("team", "core")])})));
    sandbox.write(
        "web.yaml",
        manifest(
            "Instance",
            "web",
            "i-a",
            "securityGroupIds: [sg-0000000a], tags: [{key: team, value: x}], metadataOptions: {httpTokens: optional}",
        ),
    );
    let all = "MetadataOptions.HttpTokens,SecurityGroupIds,Tags[team]";
    for (rules, left) in [
        (&["field = 'SecurityGroupIds'\nvalue = 'sg-fw*'"][..], all),
        (
            &["field = 'SecurityGroupIds'\nvalue = 'sg-fw*'", "value = 'sg-rogue'"],
            "MetadataOptions.HttpTokens,Tags[team]",
        ),
        (&["field = 'Tags[t*]'", "field = 'MetadataOptions'\nuntil = 2999-01-01"], "SecurityGroupIds"),
        (&["field = 'Tags[t]'", "tag = 'team=web'", "kind = 'missing'", "id = 'i-a'\nuntil = '2020-01-01'"], all),
        (
            &["tag = 'team=c*'\naddress = 'Instance/*'\nsource = 'web.yaml'\nregion = 'us-*'\naccount = 111122223333"],
            "",
        ),
    ] {
        sandbox.write(
            "rules.toml",
            String::from_iter(rules.iter().map(|rule| format!("[[ignore]]\nreason = 'known'\n{rule}\n"))),
        );
        let report = sandbox.json("check web.yaml --live live --config rules.toml", i32::from(!left.is_empty()));
        assert_eq!(findings(&report).join("").trim_start_matches("drift i-a "), left, "{rules:?}");
        assert_eq!(report["ignored"][0]["reason"] == "known", left != all, "{rules:?}");
    }
}

#[test]
fn a_namesake_lends_no_id_across_accounts_and_a_name_tag_takes_nothing_from_another_object() {
    let sandbox = recorded(|estate| estate.change("i-a", json!({"Tags": [{"Key": "Name", "Value": "web"}]})));
    let file = manifest("Instance", "web", "", "tags: [{key: Name, value: web}]");
    let copy = manifest("Instance", "web", "i-far", "keyName: ops")
        + "  providerConfigRef: {name: far}\nstatus: {ready: true}\n";
    sandbox.write("c.toml", "[crossplane.provider_configs]\ndefault = '111122223333'\nfar = '999999999999'\n");
    let report = sandbox.write("a.yaml", file.clone() + &copy).json("check a.yaml --live live --config c.toml", 0);
    assert_eq!(findings(&report), [""; 0]);
    sandbox.write("a.yaml", file + &manifest("Instance", "other", "i-a", "keyName: ops"));
    assert_eq!(findings(&sandbox.json("check a.yaml --live live", 1)), ["unbound -"]);
}

#[test]
fn manifests_that_are_written_alike_each_get_their_own_lines() {
    let mut machines = uniform_machines(5, 1);
    for machine in &mut machines {
        machine.drift = Some("MetadataOptions.HttpTokens");
    }
    let planted = Planted::of(&machines);
    let sandbox = recorded(|estate| *estate = planted.estate);
    let numbered = (1..).zip(planted.manifests.lines());
    let written = numbered.filter(|(_, line)| line.contains("httpTokens")).map(|(number, _)| number);
    assert_eq!(lines_of_differences(&check(&sandbox, &planted.manifests, 1)), Vec::from_iter(written));
}

#[test]
fn a_field_that_comes_from_an_anchor_has_the_anchors_line() {
    let list = "kind: List
shared: &options
  httpTokens: optional
items:
  - apiVersion: ec2.aws.crossplane.io/v1alpha1
    kind: Instance
    metadata: {name: web, annotations: {crossplane.io/external-name: i-a}}
    spec:
      forProvider:
        region: us-east-1
        keyName: other
        metadataOptions: *options
";
    assert_eq!(lines_of_differences(&check(&recorded(|_| ()), list, 1)), [3, 11]);
}

fn lines_of_differences(report: &Value) -> Vec<u64> {
    let mut lines = Vec::new();
    for finding in report["findings"].as_array().unwrap() {
        let differences = finding["differences"].as_array().unwrap();
        lines.extend(differences.iter().map(|difference| difference["line"].as_u64().unwrap()));
    }
    lines.sort_unstable();
    lines
}
