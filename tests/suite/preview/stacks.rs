//! CloudFormation and ROS templates against the ones that their stacks have.

use serde_json::{Value, json};

use super::members::add_node_groups;
use super::{NONE, add_group, assert_mentions, change, effects, fields, start};
use crate::alibaba::{clones, declare};
use crate::support::binary::Sandbox;
use crate::support::cloud::Cloud;
use crate::support::ecs::CLONE;
use crate::support::estate::{Estate, stack_id};

const DEPLOYED: &str = r#"
Parameters:
  Secret: {Type: String, NoEcho: true}
  Image: {Type: String, Default: ami-00000001}
Conditions:
  HasPet: !Equals [yes, yes]
Resources:
  Subnet: {Type: AWS::EC2::Subnet, Properties: {CidrBlock: 10.0.0.0/24, MapPublicIpOnLaunch: false}}
  Lookup: {Type: Custom::Lookup, Properties: {Query: first}}
  Pet:
    Type: AWS::EC2::Instance
    Condition: HasPet
    Properties:
      ImageId: !Ref Image
      InstanceType: t3.small
      SubnetId: !Ref Subnet
      KeyName: !GetAtt Lookup.Key
      UserData: !Base64 {Fn::Sub: "echo one ${Secret}"}
  Template:
    Type: AWS::EC2::LaunchTemplate
    Properties: {LaunchTemplateData: {ImageId: "ami-00000001", InstanceType: "t3.small"}}
  Group:
    Type: AWS::AutoScaling::AutoScalingGroup
    UpdatePolicy: {AutoScalingRollingUpdate: {MaxBatchSize: 1}}
    Properties:
      MaxSize: 400
      LaunchTemplate: {LaunchTemplateId: !Ref Template, Version: !GetAtt Template.LatestVersionNumber}
"#;

fn deploy(estate: &mut Estate, template: &str) {
    let resources = [
        ("Subnet", "EC2::Subnet", "subnet-0000000a"),
        ("Pet", "EC2::Instance", "i-pet"),
        ("Template", "EC2::LaunchTemplate", "lt-web"),
        ("Group", "AutoScaling::AutoScalingGroup", "web"),
    ];
    let parameters = json!([
        {"ParameterKey": "Secret", "ParameterValue": "****"},
        {"ParameterKey": "Image", "ParameterValue": "ami-00000001"},
    ]);
    estate.add_stack("web", template, &resources, json!({"Parameters": parameters}));
    let lookup = json!({"LogicalResourceId": "Lookup", "ResourceType": "Custom::Lookup", "PhysicalResourceId": "l-1"});
    estate.stacks.get_mut("web").unwrap().resources.push(lookup);
}

fn deployed(template: &str) -> (Cloud, Sandbox) {
    start(|estate| {
        estate.launch("i-pet", json!({}));
        add_group(estate, "web", "1");
        deploy(estate, template);
    })
}

#[track_caller]
fn edited(sandbox: &Sandbox, code: i32, edits: &[(&str, &str)]) -> Value {
    let mut template = DEPLOYED.to_owned();
    for (from, to) in edits {
        assert!(template.contains(from), "{from}");
        template = template.replace(from, to);
    }
    sandbox.write("web.yaml", template).json("preview web.yaml", code)
}

const NEW_IMAGE: (&str, &str) = (r#"ImageId: "ami-00000001""#, "ImageId: ami-2");
const ROLLING: &str = "AutoScalingRollingUpdate: {MaxBatchSize: 1}";

#[test]
fn each_edit_has_the_effect_that_its_property_has() {
    let (_cloud, sandbox) = deployed(DEPLOYED);
    let edits: [(&str, &str, i32, &[&str]); 12] = [
        ("MaxSize: 400", "MaxSize: '400'", 0, &[]),
        ("!Ref Subnet", "{Ref: Subnet}", 0, &[]),
        ("MaxSize: 400", "MaxSize: 500", 0, &["web update"]),
        ("InstanceType: t3.small", "InstanceType: t3.large", 0, &["i-pet restart"]),
        ("InstanceType: t3.small", "InstanceType: t4g.small", 1, &["i-pet replace"]),
        ("ImageId: !Ref Image", "ImageId: ami-2", 1, &["i-pet replace"]),
        ("[yes, yes]", "[yes, no]", 1, &["i-pet destroy"]),
        ("  Pet:", "  Renamed:", 1, &["Renamed create", "i-pet destroy"]),
        // Its value is not known on either side, but it is written otherwise.
        ("echo one", "echo two", 0, &["i-pet restart"]),
        ("Default: ami-00000001", "Default: ami-2", 1, &["i-pet may_replace"]),
        ("      InstanceType: t3.small", "      InstanceType: t3.small\n      Novelty: 1", 1, &["i-pet may_replace"]),
        ("\nParameters:", "\nDescription: Now with a description\nParameters:", 0, &[]),
    ];
    for (from, to, code, expected) in edits {
        assert_eq!(effects(&edited(&sandbox, code, &[(from, to)])), expected, "{to}");
    }
    let preview = edited(&sandbox, 1, &[("ImageId: !Ref Image", "ImageId: ami-2")]);
    assert_eq!(
        change(&preview, "i-pet")["fields"],
        json!([{"field": "ImageId", "from": "ami-00000001", "to": "ami-2", "line": 14}])
    );
}

#[test]
fn a_replaced_resource_of_any_type_reaches_what_refers_to_it() {
    let (_cloud, sandbox) = deployed(DEPLOYED);
    let moved = edited(&sandbox, 1, &[("10.0.0.0/24", "10.0.1.0/24")]);
    assert_eq!(effects(&moved), ["i-pet replace"]);
    assert_eq!(fields(change(&moved, "i-pet")), ["SubnetId: subnet-0000000a -> (new web/Subnet)"]);
    assert_eq!(effects(&edited(&sandbox, 0, &[("OnLaunch: false", "OnLaunch: true")])), NONE);
    let unknown = edited(&sandbox, 1, &[("Query: first", "Query: second")]);
    assert_eq!(effects(&unknown), ["i-pet may_replace"]);
    assert_mentions(&change(&unknown, "i-pet")["basis"], "Lookup may be replaced");
}

#[test]
fn the_update_policy_says_what_a_new_version_does_to_the_members() {
    let (_cloud, sandbox) = deployed(DEPLOYED);
    for (policy, code, on_group, on_members) in [
        (ROLLING, 0, "update", "roll"),
        ("", 0, "update", "leave_outdated"),
        ("AutoScalingReplacingUpdate: {WillReplace: true}", 1, "replace", "replace"),
        ("AutoScalingReplacingUpdate: {WillReplace: !Ref Secret}", 1, "may_replace", "may_replace"),
    ] {
        let members = [1, 2].map(|number| format!("i-web-{number} {on_members}"));
        let expected = [&members[..], &["lt-web update".into(), format!("web {on_group}")]].concat();
        assert_eq!(effects(&edited(&sandbox, code, &[NEW_IMAGE, (ROLLING, policy)])), expected, "{policy}");
    }
}

#[test]
fn what_a_policy_retains_is_not_lost() {
    let retained = DEPLOYED.replace("Condition: HasPet", "DeletionPolicy: Retain");
    let (_cloud, sandbox) = deployed(&retained);
    assert_eq!(effects(&edited(&sandbox, 0, &[("  Pet:", "  Renamed:")])), ["Renamed create", "i-pet no_effect"]);
    let edits = [("Condition: HasPet", "UpdateReplacePolicy: Retain"), ("!Ref Image", "ami-2")];
    let replaced = edited(&sandbox, 1, &edits);
    assert_eq!(change(&replaced, "i-pet")["loses"], json!([]));
    assert_mentions(&replaced["warnings"], "the old one is retained");
}

#[test]
fn drift_is_undone_by_a_replacement_and_by_a_new_version_but_not_by_an_edit_beside_it() {
    let (cloud, sandbox) = deployed(DEPLOYED);
    cloud.edit(|estate| {
        estate.change("i-pet", json!({"InstanceType": "t3.large"}));
        estate.add_version("web", json!({"ImageId": "ami-00000001", "InstanceType": "t3.small", "KeyName": "mine"}));
    });
    let warnings = |code, edits: &[(&str, &str)]| edited(&sandbox, code, edits)["warnings"].take();
    assert_mentions(&warnings(1, &[("!Ref Image", "ami-2")]), "by hand to InstanceType");
    assert_mentions(&warnings(0, &[NEW_IMAGE]), "by hand to KeyName");
    assert_eq!(
        warnings(1, &[("!Ref Image", "ami-2"), ("InstanceType: t3.small", "InstanceType: t3.large")]),
        json!([])
    );
    let beside = edited(&sandbox, 0, &[("echo one", "echo two")]);
    assert_eq!((&beside["warnings"], &change(&beside, "i-pet")["already_drifted"]), (&json!([]), &json!(true)));
}

#[test]
fn any_deployment_takes_the_image_that_ssm_has_by_then() {
    let from_ssm =
        ("{Type: String, Default: ami-00000001}", "{Type: 'AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>'}");
    let (cloud, sandbox) = deployed(&DEPLOYED.replace(from_ssm.0, from_ssm.1));
    cloud.edit(|estate| {
        let parameter = json!({"ParameterKey": "Image", "ParameterValue": "/latest", "ResolvedValue": "ami-00000001"});
        estate.stacks.get_mut("web").unwrap().description["Parameters"][1] = parameter;
    });
    let edits = [from_ssm, ("MaxSize: 400", "MaxSize: 500")];
    assert_eq!(effects(&edited(&sandbox, 1, &edits)), ["i-pet may_replace", "web update"]);
    cloud.edit(|estate| drop(estate.parameters.insert("/latest".into(), "ami-00000001".into())));
    assert_eq!(effects(&edited(&sandbox, 0, &edits)), ["web update"]);
    cloud.edit(|estate| drop(estate.parameters.insert("/latest".into(), "ami-2".into())));
    assert_eq!(effects(&edited(&sandbox, 1, &edits)), ["i-pet replace", "web update"]);
}

#[test]
fn characters_that_the_api_lost_are_no_change() {
    let (_cloud, sandbox) = deployed(&DEPLOYED.replace("echo one", "echo caf?"));
    assert_eq!(effects(&edited(&sandbox, 0, &[("echo one", "echo café")])), NONE);
    assert_eq!(effects(&edited(&sandbox, 0, &[("echo one", "echo cafés")])), ["i-pet restart"]);
}

#[test]
fn a_macro_leaves_all_in_doubt() {
    let with_macro = ("\nParameters:", "\nTransform: Rewriter\nParameters:");
    let (_cloud, sandbox) = deployed(DEPLOYED);
    let preview = edited(&sandbox, 1, &[with_macro]);
    assert_eq!(preview["summary"]["may_replace"], 5, "{preview:#}");
}

#[test]
fn a_template_whose_stack_cannot_be_told_is_an_error_unless_it_is_named() {
    let (_cloud, sandbox) = deployed(DEPLOYED);
    sandbox.write("other.yaml", "Resources: {Other: {Type: AWS::EC2::Instance, Properties: {ImageId: ami-2}}}");
    sandbox.run("preview other.yaml").refused(&["other.yaml", "--stack NAME=TEMPLATE"]);
    let new = sandbox.json("preview --stack new=other.yaml", 0);
    assert_eq!(effects(&new), ["Other create"]);
    assert_mentions(&new["warnings"], "no stack was found");
    assert_eq!(sandbox.json("preview --stack web=other.yaml", 1)["summary"]["destroy"], 5);
}

#[test]
fn base_stands_in_for_a_deployed_template_that_cannot_be_read() {
    let (_cloud, sandbox) = deployed("{");
    assert_mentions(&edited(&sandbox, 2, &[NEW_IMAGE])["errors"], "give it with --base");
    let preview = sandbox.write("old/web.yaml", DEPLOYED).json("preview web.yaml --base old", 0);
    assert_eq!(preview["summary"]["roll"], 2);
}

#[test]
fn a_nested_stack_that_goes_takes_its_machines() {
    let parent = "Resources:\n  Queue: {Type: AWS::SQS::Queue}\n  Child: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: a}}";
    let (_cloud, sandbox) = start(|estate| {
        estate.launch("i-a", json!({}));
        estate.add_stack(
            "top",
            parent,
            &[("Queue", "SQS::Queue", "q"), ("Child", "CloudFormation::Stack", &stack_id("child"))],
            json!({}),
        );
        estate.add_stack("child", "{}", &[("Pet", "EC2::Instance", "i-a")], json!({"ParentId": stack_id("top")}));
    });
    let preview =
        |template: &str| effects(&sandbox.write("top.yaml", template).json("preview --stack top=top.yaml", 1));
    assert_eq!(preview(parent.split("  Child").next().unwrap()), ["i-a destroy"]);
    assert_eq!(preview(&parent.replace("URL: a", "URL: b")), ["i-a may_replace"]);
}

#[test]
fn a_node_group_follows_its_templates_latest_version() {
    let template = "Resources:
  Template: {Type: AWS::EC2::LaunchTemplate, Properties: {LaunchTemplateData: {ImageId: ami-00000001, InstanceType: t3.small}}}
  Nodes:
    Type: AWS::EKS::Nodegroup
    Properties:
      Labels: {tier: a}
      CapacityType: SPOT
      LaunchTemplate: {Id: !Ref Template, Version: !GetAtt Template.LatestVersionNumber}";
    let (_cloud, sandbox) = start(|estate| {
        add_node_groups(estate);
        let resources = [("Template", "EC2::LaunchTemplate", "lt-web"), ("Nodes", "EKS::Nodegroup", "prod/nodes")];
        estate.add_stack("eks", template, &resources, json!({}));
    });
    let preview =
        |from, to, code| effects(&sandbox.write("eks.yaml", template.replace(from, to)).json("preview eks.yaml", code));
    assert_eq!(preview("ami-00000001", "ami-2", 0), ["eks-prod update", "i-prod roll", "lt-web update"]);
    assert_eq!(preview("tier: a", "tier: b", 0), ["eks-prod update"]);
    assert_eq!(preview("SPOT", "ON_DEMAND", 1), ["eks-prod replace", "i-prod replace"]);
}

#[test]
fn a_chain_of_replacements_is_followed_up_to_its_limit() {
    for (length, code) in [(15, 1), (30, 2)] {
        let link = |number: usize| {
            let image = if number == 0 { "ami-00000001".into() } else { format!("!Ref N{}", number - 1) };
            format!("  N{number}: {{Type: AWS::EC2::Instance, Properties: {{ImageId: {image}}}}}\n")
        };
        let template = format!("Resources:\n{}", String::from_iter((0..length).map(link)));
        let names = Vec::from_iter((0..length).map(|number| (format!("N{number}"), format!("i-{number}"))));
        let (_cloud, sandbox) = start(|estate| {
            let resources = Vec::from_iter(names.iter().map(|(name, id)| (&**name, "EC2::Instance", &**id)));
            estate.add_stack("chain", &template, &resources, json!({}));
        });
        let preview = sandbox.write("a.yaml", template.replace("ami-00000001", "ami-2")).json("preview a.yaml", code);
        match code {
            1 => assert_eq!(preview["summary"]["replace"], length),
            _ => assert_mentions(&preview["errors"], "more than 20 times"),
        }
    }
}

#[test]
fn ros_reaches_present_members_only_under_its_update_policy() {
    let (cloud, sandbox) = clones("ImageId: m-first");
    let resources: [(&str, &str, &[&str]); 1] = [("Clones", CLONE, &["i-one", "i-two"])];
    cloud.world().ecs.stack("web", &resources, json!({"TemplateBody": sandbox.read("web.yaml")}));
    let preview = |properties: &str, code| {
        declare(&sandbox, properties);
        sandbox.json("preview web.yaml", code)
    };
    assert_eq!(effects(&preview("MaxAmount: 2, ImageId: m-first", 0)), NONE);
    let behind = preview("MaxAmount: 2, ImageId: m-next", 0);
    assert_eq!(effects(&behind), ["i-one leave_outdated", "i-two leave_outdated", "web/Clones update"]);
    let reimaged = preview("MaxAmount: 2, ImageId: m-next, UpdatePolicy: ForAllInstances", 1);
    assert_eq!(effects(&reimaged), ["i-one replace", "i-two replace", "web/Clones update"]);
    assert_eq!(change(&reimaged, "i-one")["loses"], json!(["system disk"]));
    let smaller = preview("MaxAmount: 1, ImageId: m-first", 0);
    assert_eq!(effects(&smaller), ["web/Clones update"]);
    assert_mentions(&smaller["warnings"], "shrinks from 2 to 1");
    let refused = preview("MaxAmount: 2, ImageId: m-first, ZoneId: cn-hangzhou-z", 0);
    assert_eq!(refused["summary"]["no_effect"], 3);
}
