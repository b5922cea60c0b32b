//! ROS templates against live ECS, and above all how a clone is judged.

use serde_json::{Value, json};

use crate::alibaba::{NONE, check, clones, declare, template};
use crate::support::binary::{Sandbox, findings, unverified};
use crate::support::ecs::CLONE;

const INSTANCE: &str = "ALIYUN::ECS::Instance";
const GROUP: &str = "ALIYUN::ECS::InstanceGroup";

/// Each difference as `kind id field remedy on_apply`, sorted.
fn verdicts(report: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for finding in report["findings"].as_array().unwrap() {
        for one in finding["differences"].as_array().unwrap() {
            let words = [&finding["kind"], &finding["resource"]["id"], &one["field"], &one["remedy"], &one["on_apply"]];
            lines.push(words.map(|word| word.as_str().unwrap_or("-")).join(" "));
        }
    }
    lines.sort();
    lines
}

#[test]
fn what_an_update_would_do_follows_the_property_and_the_update_policy() {
    let properties =
        "MaxAmount: 2, ImageId: m-first, KeyPairName: ops, DeletionProtection: false, Tags: [{Key: team, Value: core}]";
    let (cloud, sandbox) = clones("");
    let declared = json!({"KeyPairName": "ops", "Tags": {"Tag": [{"TagKey": "team", "TagValue": "core"}]}});
    cloud.world().ecs.instance("i-one", declared);
    cloud.world().ecs.instance("i-two", json!({"ImageId": "m-old", "DeletionProtection": true}));
    for (policy, image) in [
        ("ForNewInstances", "outdated i-two ImageId reimage ignore"),
        ("ForAllInstances", "drift i-two ImageId reimage reimage"),
    ] {
        declare(&sandbox, &format!("{properties}, UpdatePolicy: {policy}"));
        let mut expected = [
            image,
            "drift i-two DeletionProtection in_place refuse",
            "drift i-two Tags[team] in_place in_place",
            "outdated i-two KeyPairName restart ignore",
        ];
        expected.sort_unstable();
        assert_eq!(verdicts(&check(&sandbox, 1)), expected);
    }
}

#[test]
fn clones_are_outdated_by_their_source_and_by_its_snapshot_once_it_is_gone() {
    let (cloud, sandbox) = clones("");
    let stored = |code| sandbox.json("check web.yaml --db fleetdrift.db", code);
    assert_eq!(findings(&stored(0)), NONE);
    for id in ["i-source", "i-one"] {
        cloud.world().ecs.instance(id, json!({"ImageId": "m-next", "Description": id}));
    }
    let behind = ["outdated i-two ImageId reimage ignore"];
    assert_eq!(verdicts(&stored(1)), behind);

    cloud.world().ecs.instances.remove("i-source");
    for _ in 0..2 {
        let report = stored(1);
        assert_eq!((verdicts(&report), findings(&report).len()), (behind.map(String::from).to_vec(), 1));
        assert_eq!(unverified(&report), NONE);
    }
    let report = check(&sandbox, 0);
    assert_eq!(findings(&report), NONE);
    assert!(
        unverified(&report)
            .contains(&"i-two ImageId: its source i-source is gone, and no snapshot of it is stored".into())
    );
}

#[test]
fn a_clone_may_have_any_of_its_sources_security_groups_but_no_other() {
    let (cloud, sandbox) = clones("");
    let join =
        |id, groups: &[&str]| cloud.world().ecs.instance(id, json!({"SecurityGroupIds": {"SecurityGroupId": groups}}));
    join("i-source", &["sg-a", "sg-b"]);
    join("i-two", &["sg-b"]);
    assert_eq!(findings(&check(&sandbox, 0)), NONE);
    for groups in [&["sg-open"][..], &["sg-a", "sg-open"]] {
        join("i-two", groups);
        assert_eq!(findings(&check(&sandbox, 1)), ["outdated i-two SecurityGroupIds"]);
    }
    join("i-two", &["sg-open"]);
    declare(&sandbox, "MaxAmount: 2, SecurityGroupId: sg-open");
    assert_eq!(findings(&check(&sandbox, 1)), ["drift i-one SecurityGroupId"]);
}

#[test]
fn the_source_counts_as_owned_and_is_still_compared_where_it_is_declared() {
    let (cloud, sandbox) = clones("");
    cloud.world().ecs.instance("i-stray", json!({}));
    assert_eq!(findings(&check(&sandbox, 0)), ["unmanaged i-stray"]);

    cloud.world().ecs.stack(
        "web",
        &[("Clones", CLONE, &["i-one", "i-two"]), ("Golden", INSTANCE, &["i-source"])],
        json!({}),
    );
    let golden = format!("  Golden: {{Type: {INSTANCE}, Properties: {{ImageId: m-next}}}}\n");
    sandbox.write("web.yaml", template(CLONE, "MaxAmount: 2, SourceInstanceId: !GetAtt Golden.InstanceId") + &golden);
    let report = check(&sandbox, 1);
    assert_eq!(verdicts(&report), ["drift i-source ImageId reimage reimage"]);
    let of_source = report["resources"].as_array().unwrap().iter().filter(|one| one["resource"]["id"] == "i-source");
    assert_eq!(Vec::from_iter(of_source.map(|one| &one["note"])), [&Value::Null], "{report}");
}

#[test]
fn names_and_loose_images_match_as_patterns() {
    let (cloud, sandbox) = clones("InstanceName: 'web[8,3]x', ImageId: ubuntu_22");
    let image = |release| format!("ubuntu_{release}_04_x64_20G_alibase_20260101.vhd");
    cloud.world().ecs.instance("i-one", json!({"InstanceName": "web012x", "ImageId": image(22)}));
    cloud.world().ecs.instance("i-two", json!({"InstanceName": "web007x", "ImageId": image(20)}));
    assert_eq!(findings(&check(&sandbox, 1)), ["drift i-two InstanceName", "outdated i-two ImageId"]);
}

#[test]
fn the_amount_is_the_length_of_the_stacks_list_and_a_listed_member_can_be_missing() {
    let (cloud, sandbox) = clones("");
    cloud.world().ecs.instances.remove("i-two");
    assert_eq!(findings(&check(&sandbox, 1)), ["missing i-two"]);
    declare(&sandbox, "MaxAmount: 1");
    assert_eq!(findings(&check(&sandbox, 1)), ["drift web/Clones MaxAmount", "missing i-two"]);
}

#[test]
fn a_group_whose_members_the_stack_does_not_list_is_unverified() {
    let (cloud, sandbox) = clones("");
    cloud.world().ecs.stacks.get_mut("web").unwrap()["Resources"][0]["ResourceAttributes"] = json!([]);
    let report = check(&sandbox, 0);
    assert!(unverified(&report).iter().any(|line| line.contains("does not list its members")), "{report}");
    assert_eq!(findings(&report), NONE);
}

#[test]
fn the_launch_template_overrules_the_source_and_the_groups_own_properties_overrule_both() {
    let (cloud, sandbox) = clones("");
    let primary = json!({"NetworkInterface": [{"InstanceType": "Primary", "VSwitchId": "vsw-1"}]});
    cloud.world().ecs.versions = vec![
        json!({"ImageId": "m-first", "SystemDisk.Size": 40, "InternetMaxBandwidthIn": -1, "KeyPairName": ""}),
        json!({"ImageId": "m-second", "SystemDisk": {"Size": 60}, "NetworkInterfaces": primary}),
    ];
    cloud.world().ecs.instance("i-source", json!({"ImageId": "m-other"}));
    cloud.world().ecs.stack("web", &[("Clones", CLONE, &["i-one"])], json!({}));
    cloud.world().ecs.instances.remove("i-two");
    for (properties, code, expected) in [
        ("LaunchTemplateName: base", 0, ""),
        ("LaunchTemplateId: lt-1, LaunchTemplateVersion: 2", 1, "outdated i-one ImageId,SystemDiskSize"),
        ("LaunchTemplateId: lt-1, LaunchTemplateVersion: 2, ImageId: m-first", 1, "outdated i-one SystemDiskSize"),
        ("LaunchTemplateId: lt-1, LaunchTemplateVersion: 3", 0, "LaunchTemplate"),
    ] {
        declare(&sandbox, &format!("MaxAmount: 1, {properties}"));
        let report = check(&sandbox, code);
        let open = unverified(&report)
            .into_iter()
            .filter_map(|line| Some(line.strip_prefix("i-one ")?.split_once(':')?.0.into()));
        let found = findings(&report).into_iter().filter(|line| !line.starts_with("unmanaged"));
        assert_eq!(String::from_iter(found.chain(open)), expected, "{properties}");
    }
}

#[test]
fn a_declared_launch_template_is_compared_with_its_data() {
    let (cloud, sandbox) = clones("");
    let data = json!({"ImageId": "m-first", "SystemDisk.Size": 40, "DataDisks": {"DataDisk": [{"Size": 100, "Encrypted": "true"}]}, "Tags": {"InstanceTag": [{"Key": "team", "Value": "core"}]}});
    cloud.world().ecs.versions = vec![data];
    cloud.world().ecs.instances.clear();
    let kind = "ALIYUN::ECS::LaunchTemplate";
    cloud.world().ecs.stack("web", &[("Clones", kind, &["lt-1"])], json!({}));
    for (size, code, expected) in [(40, 0, ""), (60, 1, "drift lt-1 SystemDiskSize")] {
        let rest = "DiskMappings: [{Size: '100', Encrypted: 'true'}], Tags: [{Key: team, Value: core}]";
        sandbox.write(
            "web.yaml",
            template(kind, &format!("LaunchTemplateName: base, ImageId: m-first, SystemDiskSize: {size}, {rest}")),
        );
        let report = check(&sandbox, code);
        assert_eq!((findings(&report).join(""), unverified(&report)), (expected.into(), vec![]));
    }
}

#[test]
fn count_makes_a_copy_for_each_index_with_its_part_of_a_json_parameter() {
    let (cloud, sandbox) = clones("");
    let parameters = [("Size", "2"), ("Nodes", r#"[{"name": "i-one"}, {"name": "second"}]"#)]
        .map(|(key, value)| json!({"ParameterKey": key, "ParameterValue": value}));
    let resources: [(_, _, &[_]); 2] = [("Clones[0]", INSTANCE, &["i-one"]), ("Clones[1]", INSTANCE, &["i-two"])];
    cloud.world().ecs.stack("web", &resources, json!({"Parameters": parameters}));
    let name = "InstanceName: !Select [name, !Select [!Ref 'ALIYUN::Index', !Ref Nodes]]";
    let rest = "    Count: !Ref Size\nParameters: {Size: {Type: Number, Default: 9}, Nodes: {Type: Json}}\n";
    let report = check(sandbox.write("web.yaml", template(INSTANCE, name) + rest), 1);
    assert_eq!(findings(&report), ["drift i-two InstanceName", "unmanaged i-source"]);
    assert_eq!(report["findings"][0]["differences"][0]["expected"], "second");
}

#[test]
fn each_function_gives_its_value_or_spoils_only_that_value() {
    let cases = [
        ("!Sub '${ALIYUN::StackName}-${ALIYUN::Region}-${ALIYUN::AccountId}'", "web-cn-hangzhou-1234567890123456"),
        ("!Select [-1, !Ref Names]", "c"),
        ("!Join ['', !Select ['0:3:2', !Ref Names]]", "ac"),
        ("!Select [7, !Ref Names, spare]", "spare"),
        ("{'Fn::Replace': [{one: two}, one-one]}", "two-two"),
        ("{'Fn::Base64Decode': {'Fn::Base64Encode': ok}}", "ok"),
        ("{'Fn::Index': [b, !Ref Names]}", "1"),
        ("{'Fn::Length': {'Fn::ListMerge': [!Ref Names, [d]]}}", "4"),
        ("{'Fn::Add': [1, {'Fn::Max': [2, 5]}]}", "6"),
        ("{'Fn::GetJsonValue': [k, '{\"k\": \"v\"}']}", "v"),
        ("!Join ['', {'Fn::SelectMapList': [k, {'Fn::MergeMapToList': [{k: [x]}, {l: [1, 2]}]}]}]", "xx"),
        ("!If [Off, a, b]", "b"),
        ("!Select [1, !GetAtt Clones.InstanceIds]", "i-two"),
        ("!Ref Secret", "? NoEcho"),
        ("{'Fn::Jq': [First, .a, {a: b}]}", "? Fn::Jq"),
    ];
    let tags = cases.iter().enumerate().map(|(number, (written, _))| format!("{{Key: t{number}, Value: {written} }}"));
    let (cloud, sandbox) = clones(&format!("Tags: [{}]", Vec::from_iter(tags).join(", ")));
    let rest = "Parameters: {Names: {Type: CommaDelimitedList}, Flag: {Type: Boolean}, Secret: {Type: String, NoEcho: true}}\n\
                Conditions: {Off: {'Fn::Not': {'Fn::Equals': [!Ref Flag, true]}}}\n";
    let parameters = [("Names", "a,b,c"), ("Flag", "True"), ("Secret", "******")]
        .map(|(key, value)| json!({"ParameterKey": key, "ParameterValue": value}));
    cloud.world().ecs.stacks.get_mut("web").unwrap()["Parameters"] = json!(parameters);
    let report = check(sandbox.write("web.yaml", sandbox.read("web.yaml") + rest), 1);
    for (number, (written, expected)) in cases.iter().enumerate() {
        let field = format!("Tags[t{number}]");
        let found = report["findings"][0]["differences"].as_array().unwrap().iter().find(|one| one["field"] == field);
        match expected.strip_prefix("? ") {
            Some(why) => {
                assert!(unverified(&report).iter().any(|line| line.contains(&field) && line.contains(why)), "{written}")
            }
            None => assert_eq!(found.map(|one| &one["expected"]), Some(&json!(expected)), "{written}"),
        }
    }
}

#[test]
fn passwords_and_user_data_reach_neither_the_output_nor_the_database() {
    let (cloud, sandbox) = clones("");
    sandbox.write(
        "web.yaml",
        template(GROUP, "MaxAmount: 2, Password: !Ref Word, UserData: marker-one")
            + "Parameters: {Word: {Type: String}}",
    );
    let parameters = json!([{"ParameterKey": "Word", "ParameterValue": "marker-word"}]);
    cloud.world().ecs.stack("web", &[("Clones", GROUP, &["i-one", "i-two"])], json!({"Parameters": parameters}));
    cloud.world().ecs.instance("i-one", json!({"UserData": "marker-one"}));
    cloud.world().ecs.instance("i-two", json!({"UserData": "marker-two"}));
    let report = sandbox.json("check web.yaml --db fleetdrift.db", 1);
    assert_eq!(findings(&report), ["outdated i-two UserData", "unmanaged i-source"]);
    assert!(unverified(&report).contains(&"i-one Password: passwords cannot be read".into()));
    let run = sandbox.run("check web.yaml --db fleetdrift.db --all");
    let files = ["fleetdrift.db", "fleetdrift.db-wal"].into_iter().filter(|name| sandbox.path(name).exists());
    for text in files.map(|name| sandbox.read(name)).chain([report.to_string(), run.stdout, run.stderr]) {
        // The second is how base64 starts the first.
        assert!(!text.contains("marker") && !text.contains("bWFya2Vy"));
    }
}

fn write_specifications(sandbox: &Sandbox) {
    for (name, updatable) in [("1.json", true), ("2.json", false)] {
        let property = |kind, updatable| json!({"Type": kind, "Required": false, "UpdateAllowed": updatable});
        let properties = json!({
            "SourceInstanceId": property("string", false), "MaxAmount": property("integer", true),
            "RamRoleName": property("string", updatable), "KeyPairName": property("string", updatable),
        });
        sandbox.write(name, json!({"ResourceType": CLONE, "Attributes": {}, "Properties": properties}).to_string());
    }
}

#[test]
fn a_stricter_specification_hits_what_uses_the_property_and_changes_its_verdict() {
    let (cloud, sandbox) = clones("RamRoleName: web");
    cloud.world().ecs.instance("i-one", json!({"RamRoleName": "web"}));
    write_specifications(&sandbox);
    assert_eq!(findings(&sandbox.json("spec impact 1.json 2.json web.yaml", 1)), ["spec_change - RamRoleName"]);
    assert_eq!(
        verdicts(&sandbox.json("check web.yaml --spec 1.json", 1)),
        ["drift i-two RamRoleName in_place in_place"]
    );
    assert_eq!(
        verdicts(&sandbox.json("check web.yaml --spec 1.json --spec 2.json", 1)),
        ["drift i-two RamRoleName in_place refuse", "spec_change web/Clones RamRoleName - -"]
    );
}
