//! CloudFormation templates, bound through their stacks.

use serde_json::{Value, json};

use crate::check::one_instance;
use crate::support::binary::{Sandbox, findings, unverified};
use crate::support::cloud::Fault;
use crate::support::estate::{stack_id, tags};

const WEB: &[(&str, &str, &str)] = &[("Web", "EC2::Instance", "i-a")];

fn template(properties: &str) -> String {
    format!("Resources:\n  Web:\n    Type: AWS::EC2::Instance\n    Properties: {{{properties}}}\n")
}

#[test]
fn each_function_gives_its_value_or_spoils_only_that_value() {
    let (cloud, sandbox) = one_instance();
    let head = "Parameters: {Names: {Type: CommaDelimitedList}, Stage: {Type: String, Default: dev}, Secret: {Type: String, NoEcho: true}, New: {Type: String, Default: x}}\n\
                Mappings: {Sizes: {prod: {32: big}}}\n\
                Conditions: {Prod: !Equals [!Ref Stage, prod], Open: !Equals [!Ref Secret, ''], Either: !Or [!Condition Open, {Condition: Prod}], Loop: !Not [!Condition Loop]}\n";
    let cases = [
        ("!Select [1, !Ref Names]", "b"),
        ("{'Fn::Join': ['-', [a, !Ref 'AWS::NoValue', !Ref 'AWS::Region']]}", "a-us-east-1"),
        ("!Select ['1', !Split [',', !ImportValue pair]]", "two"),
        (
            "!Sub ['${ Stage}-${v}-${!kept}-${Group.GroupId}', {v: !Ref 'AWS::AccountId'}]",
            "prod-111122223333-${kept}-sg-1",
        ),
        ("!FindInMap [Sizes, !Ref Stage, 32]", "big"),
        ("!FindInMap [Sizes, dev, 32, {DefaultValue: small}]", "small"),
        ("!If [Either, 'yes', !Ref Secret]", "yes"),
        ("!Select [0, [known, !Ref Secret]]", "known"),
        ("!Base64 ok", "b2s="),
        ("!GetAtt [Web, PrivateIp]", "10.0.0.10"),
        ("!GetAtt Inner.Outputs.Name", "nested"),
        ("{'Fn::Length': !Ref Names}", "2"),
        ("!Sub 'a${Secret}'", "? NoEcho"),
        ("!If [Open, a, b]", "? NoEcho"),
        ("!Ref New", "? no deployed value"),
        ("!If [Loop, a, b]", "? depends on itself"),
        ("'{{resolve:ssm:/x}}'", "? dynamic reference"),
        ("!ImportValue absent", "? no stack exports it"),
        ("{'Fn::Transform': {Name: X}}", "? macro"),
        ("!Select [0, !GetAZs '']", "? Fn::GetAZs"),
    ];
    let listed = String::from_iter(
        cases.iter().enumerate().map(|(number, (written, _))| format!("{{Key: t{number}, Value: {written} }}, ")),
    );
    cloud.edit(|estate| {
        let parameters = [("Names", "a, b"), ("Stage", "prod"), ("Secret", "marker")]
            .map(|(key, value)| json!({"ParameterKey": key, "ParameterValue": value}));
        let resources =
            [WEB[0], ("Group", "EC2::SecurityGroup", "sg-1"), ("Inner", "CloudFormation::Stack", &stack_id("inner"))];
        estate.add_stack("web", "", &resources, json!({"Parameters": parameters}));
        estate.add_stack("inner", "", &[], json!({"Outputs": [{"OutputKey": "Name", "OutputValue": "nested"}]}));
        estate.exports.insert("pair".into(), "one,two".into());
    });
    let report = sandbox
        .write("web.yaml", head.to_owned() + &template(&format!("Tags: [{listed}]")))
        .json("check --stack web=web.yaml", 1);
    for (number, (written, expected)) in cases.iter().enumerate() {
        let field = format!("Tags[t{number}]");
        match expected.strip_prefix("? ") {
            Some(reason) => assert!(
                unverified(&report).iter().any(|line| line.contains(&field) && line.contains(reason)),
                "{written}: {:?}",
                unverified(&report)
            ),
            None => {
                let difference =
                    report["findings"][0]["differences"].as_array().unwrap().iter().find(|one| one["field"] == field);
                assert_eq!(difference.map(|one| &one["expected"]), Some(&json!(expected)), "{written}");
            }
        }
    }
    assert!(!report.to_string().contains("marker"));
}

#[test]
fn loops_follow_the_deployed_parameters() {
    let (cloud, sandbox) = one_instance();
    let text = "Transform: AWS::LanguageExtensions\nParameters: {Names: {Type: CommaDelimitedList, Default: 'x,y,z'}}\nResources:\n  Fn::ForEach::All:\n    - Name\n    - !Ref Names\n    \
                - Node&{Name}: {Type: AWS::EC2::Instance, Properties: {KeyName: !Sub 'key-${Name}'}}\n";
    let parameters = json!({"Parameters": [{"ParameterKey": "Names", "ParameterValue": "a-1,b"}]});
    cloud.edit(|estate| {
        estate.add_stack(
            "web",
            text,
            &[("Nodea1", "EC2::Instance", "i-a"), ("Nodeb", "EC2::Instance", "i-gone")],
            parameters,
        )
    });
    let report = sandbox.json("check --stack web", 1);
    assert_eq!(findings(&report), ["drift i-a KeyName", "missing i-gone"]);
    assert_eq!(report["findings"][1]["differences"][0]["expected"], "key-a-1");
    assert_eq!(sandbox.write("web.yaml", text).json("validate web.yaml", 0)["resources"].as_array().unwrap().len(), 3);
}

#[test]
fn a_template_that_expands_without_bound_is_refused_by_name() {
    let ten = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]";
    let loops = (0..9).fold("{'R${a}': {Type: AWS::EC2::Instance}}".to_owned(), |inner, level| {
        format!("{{'Fn::ForEach::L{level}': [a, {ten}, {inner}]}}")
    });
    let text =
        (0..12).fold("x".to_owned(), |inner, _| format!("{{'Fn::Sub': ['{}', {{v: {inner}}}]}}", "${v}".repeat(10)));
    for bomb in [format!("AWSTemplateFormatVersion: x\nResources: {loops}"), template(&format!("KeyName: {text}"))] {
        Sandbox::offline().write("bomb.yaml", bomb).run("validate bomb.yaml").refused(&["expands to more than"]);
    }
}

#[test]
fn deployed_templates_and_nested_ones_are_read_once_until_their_stack_changes() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| {
        estate.add_stack("app", "", &[("Inner", "CloudFormation::Stack", &stack_id("inner-1X"))], json!({}));
        estate.add_stack("inner-1X", &template("KeyName: new"), WEB, json!({"ParentId": stack_id("app")}));
        estate.add_stack("unrelated", &template(""), &[("Web", "EC2::Instance", "i-gone")], json!({}));
    });
    let daemon = sandbox.serve("--stack ap*");
    let scan = || {
        let (report, calls) = (daemon.scan(), cloud.take_calls());
        (
            findings(&report).join(""),
            ["ListStackResources", "GetTemplate"].map(|action| calls.get(action).copied().unwrap_or(0)),
        )
    };
    assert_eq!([scan(), scan()], [("drift i-a KeyName".to_owned(), [2, 1]), ("drift i-a KeyName".to_owned(), [0, 0])]);
    assert_eq!(
        (
            daemon.metric("owner_findings", &[("owner", "inner-1X")]),
            daemon.metric("source_success", &[("source", "inner-1X")])
        ),
        (Some(1.0), Some(1.0))
    );

    let update = |status: &str| {
        let patch =
            json!({"ParentId": stack_id("app"), "StackStatus": status, "LastUpdatedTime": "2027-01-01T00:00:00Z"});
        cloud.edit(|estate| estate.add_stack("inner-1X", &template("KeyName: ops, ImageId: ami-2"), WEB, patch));
    };
    update("UPDATE_IN_PROGRESS");
    assert_eq!(scan().0, "drift i-a KeyName", "in mid-update nothing new is raised, and nothing resolves");
    update("UPDATE_COMPLETE");
    for action in ["DescribeStacks", "ListStackResources", "GetTemplate"] {
        cloud.fail(action, Fault::Denied, 0..1);
        let report = daemon.scan();
        assert!(
            findings(&report) == ["drift i-a KeyName"]
                && report["errors"].to_string().contains(&format!("cloudformation:{action}")),
            "{report}"
        );
    }
    assert_eq!(scan().0, "drift i-a ImageId");
    assert_eq!(daemon.events("finding opened").len(), 1);
}

#[test]
fn text_that_the_api_garbles_is_unverified_and_other_text_still_differs() {
    let (cloud, sandbox) = one_instance();
    let text = template(
        "UserData: !Base64 'echo é', Tags: [{Key: Name, Value: café}, {Key: größe, Value: x}, {Key: team, Value: équipe}]",
    );
    cloud.edit(|estate| {
        estate.change("i-a", json!({"Tags": tags(&[("Name", "café"), ("größe", "x"), ("team", "other")])}));
        estate.set_attribute("i-a", "UserData", json!("ZWNobyDDqQ=="));
        estate.add_stack("web", &text, WEB, json!({}));
    });
    let (deployed, local) = (
        sandbox.json("check --stack web", 1),
        sandbox.write("web.yaml", &text).json("check . --stack web=web.yaml", 1),
    );
    assert_eq!((findings(&deployed), unverified(&deployed).len()), (vec!["drift i-a Tags[team]".to_owned()], 4));
    assert_eq!(
        (findings(&local), unverified(&local).len(), local["resources"].as_array().unwrap().len()),
        (findings(&deployed), 0, 1)
    );
}

#[test]
fn a_bare_template_is_never_guessed_between_stacks_but_a_cdk_manifest_decides() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| {
        ["dev", "prod"].iter().for_each(|name| {
            estate.add_stack(
                name,
                "",
                &[("Web", "EC2::Instance", if *name == "prod" { "i-a" } else { "i-gone" })],
                json!({}),
            )
        })
    });
    let report = sandbox.write("cdk.out/App.template.json", template("KeyName: new")).json("check cdk.out", 1);
    assert!(report["findings"][0]["message"].as_str().unwrap().contains("several stacks (dev, prod)"), "{report}");

    let artifact = json!({"type": "aws:cloudformation:stack", "environment": "aws://unknown-account/us-east-1", "properties": {"templateFile": "App.template.json", "stackName": "prod"}});
    sandbox.write("cdk.out/manifest.json", json!({"artifacts": {"App": artifact}}).to_string());
    assert_eq!(findings(&sandbox.json("check cdk.out", 1)), ["drift i-a KeyName"]);
    sandbox.run("check --stack pord").refused(&["no stack", "pord"]);

    let report = sandbox.write("broken.yaml", template("KeyName: [")).json("check cdk.out --stack dev=broken.yaml", 2);
    assert_eq!(
        (findings(&report).join(""), report["errors"].as_array().unwrap().len()),
        ("drift i-a KeyName".to_owned(), 1)
    );
}

#[test]
fn a_version_made_by_hand_is_the_templates_drift_and_not_the_groups() {
    let (cloud, sandbox) = one_instance();
    let text = |policy: &str| {
        format!(
            "Resources:\n  Template: {{Type: AWS::EC2::LaunchTemplate, Properties: {{LaunchTemplateData: {{KeyName: ops}}}}}}\n  Group:\n    Type: AWS::AutoScaling::AutoScalingGroup\n    {policy}\n    \
             Properties: {{DesiredCapacity: 7, VPCZoneIdentifier: [subnet-b], LaunchTemplate: {{LaunchTemplateId: !Ref Template, Version: !GetAtt Template.LatestVersionNumber}}}}\n"
        )
    };
    cloud.edit(|estate| {
        estate.instances.clear();
        ["ops", "mine"].iter().for_each(|key| estate.add_version("web", json!({"KeyName": key})));
        estate.versions.get_mut(&("lt-web".into(), 2)).unwrap()["CreateTime"] = json!("2026-12-24T00:00:00Z");
        estate.add_group("web", json!({"LaunchTemplate": {"Version": "1"}}));
        estate.add_stack(
            "web",
            "",
            &[("Template", "EC2::LaunchTemplate", "lt-web"), ("Group", "AutoScaling::AutoScalingGroup", "web")],
            json!({}),
        );
    });
    for (policy, on_apply) in [
        ("", "in_place"),
        ("UpdatePolicy: {AutoScalingReplacingUpdate: {WillReplace: true}}", "replace"),
        ("UpdatePolicy: {AutoScalingRollingUpdate: {MaxBatchSize: 1}}", "may_replace"),
    ] {
        let report = sandbox.write("web.yaml", text(policy)).json("check web.yaml", 1);
        assert_eq!(findings(&report), ["drift lt-web KeyName", "drift web VPCZoneIdentifier"]);
        let of_group = |one: &&Value| one["resource"]["id"] == "web";
        assert_eq!(
            report["findings"].as_array().unwrap().iter().find(of_group).unwrap()["differences"][0]["on_apply"],
            on_apply
        );
    }
}

#[test]
fn a_near_fit_is_said_to_be_one_and_never_takes_the_stack_of_an_exact_fit() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| estate.add_stack("web", "", WEB, json!({})));
    sandbox.write("infra/near.yaml", template("KeyName: other") + "  Queue: {Type: 'AWS::SQS::Queue'}\n");
    let report = sandbox.json("check infra", 1);
    assert_eq!(findings(&report), ["drift i-a KeyName"]);
    assert!(report["warnings"].to_string().contains("not all their resources agree"));
    assert_eq!(
        findings(&sandbox.write("infra/web.yaml", template("KeyName: ops")).json("check infra", 1)),
        ["unbound -"]
    );
    sandbox.write("queue.yaml", "Resources: {Queue: {Type: 'AWS::SQS::Queue'}}");
    assert!(!sandbox.run("check --stack web=queue.yaml").stderr.contains("no stack"));
}
