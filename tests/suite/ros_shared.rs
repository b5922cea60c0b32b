//! Alibaba's reference page, specifications and recorded answers, read from `../shared`.

use std::collections::BTreeSet;

use fleetdrift::document::{self, Node, Str};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::alibaba::{NONE, check, clones, template};
use crate::shared::{data, sandbox};
use crate::support::binary::{findings, unverified};
use crate::support::ecs::CLONE;

#[test]
#[ignore = "needs ../shared"]
fn both_alibaba_recordings_load_whole() {
    let (sandbox, instances) = (sandbox(), "real/live/alibaba-instances-heyuan.json");
    let answer: Value = serde_json::from_slice(&std::fs::read(data(instances)).unwrap()).unwrap();
    let listed = answer["Instances"]["Instance"].as_array().unwrap().iter();
    let mut expected = Vec::from_iter(listed.map(|one| format!("unmanaged {}", one["InstanceId"].as_str().unwrap())));
    expected.sort();
    for (file, region, expected, code) in
        [(instances, "cn-heyuan", expected, 0), ("real/live/alibaba-disks-hangzhou.json", "cn-hangzhou", vec![], 2)]
    {
        let report = sandbox.json(&format!("check --live data/{file}"), code);
        assert_eq!(["provider", "region"].map(|key| &report["scopes"][0][key]), ["alibaba", region]);
        assert_eq!(findings(&report), expected);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn each_property_of_the_clone_page_is_compared_or_unverified_with_a_reason() {
    let page = std::fs::read_to_string(data("specs/ros/instancegroupclone.page.txt")).unwrap();
    let syntax = page.lines().skip_while(|line| !line.contains("\"Properties\"")).skip(1);
    let names = BTreeSet::from_iter(syntax.map_while(|line| line.split('"').nth(1)));
    // What is declared, what a member that agrees has, and what one that differs has.
    let text = |key: &str| ("one", json!({key: "one"}), json!({key: "two"}));
    let number = |key: &str| ("1", json!({key: 1}), json!({key: 2}));
    let shaped = |declared, shape: &dyn Fn(&str) -> Value| (declared, shape("one"), shape("two"));
    let system = |key: &str| {
        shaped("one", &|value| json!({"Disks": [{"Type": "system", "Size": 40, "Category": "cloud_essd", key: value}]}))
    };
    let groups = |value: &str| json!({"SecurityGroupIds": {"SecurityGroupId": [value]}});
    let ipv6 = |addresses: &[&str]| {
        let sets = Value::from_iter(addresses.iter().map(|address| json!({"Ipv6Address": address})));
        json!({"NetworkInterfaces": {"NetworkInterface": [{"Type": "Primary", "Ipv6Sets": {"Ipv6Set": sets}}]}})
    };
    let by_other_tests =
        ["SourceInstanceId", "MaxAmount", "LaunchTemplateId", "LaunchTemplateName", "LaunchTemplateVersion"];
    let unreadable = [
        "Password",
        "PasswordInherit",
        "Period",
        "PeriodUnit",
        "AutoRenew",
        "AutoRenewPeriod",
        "LoadBalancerIdToAttach",
        "BackendServerWeight",
        "InternetMaxBandwidthIn",
    ];
    assert_eq!(names.len(), 39);
    for name in names.into_iter().filter(|name| !by_other_tests.contains(name)) {
        let (declared, same, other) = match name {
            "PasswordInherit" | "AutoRenew" | "DeletionProtection" => {
                ("'True'", json!({name: true}), json!({name: false}))
            }
            "Period" | "AutoRenewPeriod" | "BackendServerWeight" | "SpotPriceLimit" => number(name),
            "InternetMaxBandwidthIn" | "InternetMaxBandwidthOut" => number(name),
            "AutoReleaseTime" => ("'2030-01-01T10:00:30Z'", json!({name: "2030-01-01T10:00Z"}), json!({})),
            "SecurityGroupId" => shaped("one", &groups),
            "SecurityGroupIds" => shaped("[one]", &groups),
            "Ipv6AddressCount" => ("2", ipv6(&["2408::1", "2408::2"]), ipv6(&["2408::1"])),
            "Ipv6Addresses" => ("['2408::1']", ipv6(&["2408::1"]), ipv6(&["2408::2"])),
            "Tags" => {
                shaped("[{Key: k, Value: one}]", &|value| json!({name: {"Tag": [{"TagKey": "k", "TagValue": value}]}}))
            }
            "EniMappings" => shaped(
                "[{VSwitchId: one}]",
                &|value| json!({"Interfaces": [{"Type": "Secondary", "VSwitchId": value}]}),
            ),
            "DiskMappings" => shaped(
                "[{DiskName: one}]",
                &|value| json!({"Disks": [{"Type": "system", "Size": 40, "Category": "cloud_essd"}, {"Type": "data", "DiskName": value}]}),
            ),
            _ => name.strip_prefix("SystemDisk").map_or_else(|| text(name), system),
        };
        let (cloud, sandbox) = clones(&format!("{name}: {declared}"));
        cloud.world().ecs.instance("i-one", same);
        cloud.world().ecs.instance("i-two", other);
        let report = check(&sandbox, i32::from(!unreadable.contains(&name)));
        let (found, open) = (
            findings(&report),
            Vec::from_iter(unverified(&report).into_iter().filter(|line| line.starts_with("i-one"))),
        );
        assert_eq!(report["warnings"], json!([]), "{name}");
        if unreadable.contains(&name) {
            assert!(found.is_empty() && open.len() == 1 && open[0].starts_with(&format!("i-one {name}: ")), "{open:?}");
        } else {
            assert!(found.len() == 1 && found[0].contains(&format!(" i-two {name}")), "{name}: {found:?}");
            assert_eq!(open, NONE);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_property_that_the_real_specification_dropped_hits_only_the_template_that_uses_it() {
    let sandbox = sandbox();
    let impact = |kind, properties: &str, code| {
        let arguments = "spec impact data/specs/ros/2020-12 data/specs/ros/2022-11 web.yaml";
        findings(&sandbox.write("web.yaml", template(kind, properties)).json(arguments, code))
    };
    let instance = "ImageId: m-1, InstanceType: ecs.g7.large, InternetMaxBandwidthIn: 5";
    assert_eq!(impact("ALIYUN::ECS::Instance", instance, 1), ["spec_change - InternetMaxBandwidthIn"]);
    assert_eq!(impact(CLONE, "SourceInstanceId: i-source, MaxAmount: 1", 0), NONE);
}

#[test]
#[ignore = "needs ../shared"]
fn the_pages_own_example_is_in_sync_with_clones_that_have_its_defaults() {
    let (cloud, sandbox) = clones("");
    let text = std::fs::read_to_string(data("real/ros/docs-instancegroupclone.yaml")).unwrap();
    let example = document::parse(&text).collect::<Vec<_>>().remove(0).unwrap();
    let parameter = |(name, definition): &(Str, Node)| {
        let value = match name.as_str() {
            "SourceInstanceId" => "i-source",
            "MaxAmount" => "2",
            _ => definition["Default"].text().unwrap_or_default(),
        };
        json!({"ParameterKey": name, "ParameterValue": value})
    };
    let parameters = Value::from_iter(example["Parameters"].entries().iter().map(parameter));
    let group = example["Resources"].entries()[0].0.as_str();
    cloud.world().ecs.stack("web", &[(group, CLONE, &["i-one", "i-two"])], json!({"Parameters": parameters}));
    for id in ["i-one", "i-two"] {
        let disks = json!([{"Type": "system", "Size": 40, "Category": "cloud_efficiency"}]);
        cloud.world().ecs.instance(id, json!({"InternetMaxBandwidthIn": 200, "Disks": disks}));
    }
    let report = check(sandbox.write("web.yaml", text), 0);
    assert_eq!(findings(&report), NONE);
    let open = unverified(&report);
    let fields = Vec::from_iter(open.iter().filter_map(|line| line.strip_prefix("i-one ")?.split(':').next()));
    assert_eq!(
        fields,
        ["AutoRenew", "AutoRenewPeriod", "BackendServerWeight", "InternetMaxBandwidthIn", "Period", "PeriodUnit"],
        "{open:?}"
    );
}
