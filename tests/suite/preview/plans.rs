//! What a Terraform plan does to the resources that it names.

use serde_json::{Value, json};

use super::{NONE, assert_mentions, change, effects, fields, of_plan, start};
use crate::support::binary::Sandbox;
use crate::support::cloud::{ALWAYS, Fault};
use crate::support::estate::{ACCOUNT, REGION};
use crate::support::plan::{Plan, UNKNOWN, instance};

fn plain(id: &str) -> Value {
    instance(id, json!({}))
}

#[test]
fn the_plans_own_actions_decide_and_other_drift_is_left_out() {
    let ids = ["i-gone", "i-new", "i-big", "i-tag", "i-same", "i-forget", "i-old", "i-odd", "i-stray"];
    let (_cloud, sandbox) = start(|estate| {
        for id in ids {
            estate.launch(id, json!({}));
        }
        estate.change("i-same", json!({"InstanceType": "m5.large"}));
    });
    let preview = of_plan(&sandbox, 1, |plan| {
        plan.destroy("aws_instance.gone", plain("i-gone"))["action_reason"] =
            json!("delete_because_no_resource_config");
        // Our own rules would update this in place.
        plan.replace("aws_instance.new", plain("i-new"), json!({"tags": {"a": "b"}}));
        plan.update("aws_instance.big", plain("i-big"), json!({"instance_type": "t3.large"}));
        // And they would replace this.
        plan.update("aws_instance.tag", plain("i-tag"), json!({"key_name": "other"}));
        plan.keep("aws_instance.same", plain("i-same"));
        plan.destroy("aws_instance.same", plain("i-old"))["deposed"] = json!("00000001");
        plan.add("aws_instance.forget", &["forget"], plain("i-forget"), Value::Null);
        plan.add("aws_instance.odd", &["transmute"], plain("i-odd"), plain("i-odd"));
        plan.add("aws_instance.more", &["create"], Value::Null, json!({"id": UNKNOWN, "ami": "ami-2"}));
        plan.destroy("aws_subnet.a", json!({"id": "subnet-1"}));
        plan.keep("aws_vpc.a", json!({"id": "vpc-1"}));
    });
    let expected = [
        "aws_instance.more create",
        "i-big restart",
        "i-forget no_effect",
        "i-gone destroy",
        "i-new replace",
        "i-odd may_replace",
        "i-old destroy",
        "i-tag update",
    ];
    assert_eq!(effects(&preview), expected);
    assert_eq!(fields(change(&preview, "i-big")), ["InstanceType: t3.small -> t3.large"]);
    assert_mentions(&change(&preview, "i-gone")["basis"], "add a moved block");
    assert_eq!([&preview["summary"]["destroy"], &preview["summary"]["roll"]], [2, 0]);
    assert_eq!(preview["not_compared"].as_array().unwrap().len(), 1);
    assert_eq!(preview["not_compared"][0]["what"], "aws_subnet");
}

#[test]
fn a_machine_takes_with_it_only_what_is_deleted_with_it() {
    let volume =
        |device, id, deleted| json!({"DeviceName": device, "Ebs": {"VolumeId": id, "DeleteOnTermination": deleted}});
    let (_cloud, sandbox) = start(|estate| {
        let volumes = [volume("/dev/xvda", "vol-root", true), volume("/dev/sdf", "vol-data", false)];
        estate.launch("i-a", json!({"BlockDeviceMappings": volumes, "PublicIpAddress": "192.0.2.1"}));
        estate.launch("i-b", json!({}));
        estate.launch("i-c", json!({"InstanceType": "m5d.large"}));
    });
    let preview = of_plan(&sandbox, 1, |plan| {
        plan.destroy("aws_instance.a", plain("i-a"));
        plan.replace("aws_instance.b", instance("i-b", json!({"private_ip": "10.0.0.10"})), json!({"ami": "ami-2"}));
        let large = instance("i-c", json!({"instance_type": "m5d.large"}));
        plan.update("aws_instance.c", large, json!({"instance_type": "m5d.xlarge"}));
    });
    assert_eq!(change(&preview, "i-a")["loses"], json!(["vol-root", "10.0.0.10", "public address"]));
    assert_eq!(change(&preview, "i-b")["loses"], json!(["vol-b"]));
    assert_eq!(change(&preview, "i-c")["loses"], json!(["instance store"]));
}

#[test]
fn what_would_fail_the_apply_is_a_warning() {
    let (_cloud, sandbox) = start(|estate| {
        for id in ["i-protected", "i-forced", "i-open", "i-unstoppable", "i-shrunk"] {
            estate.launch(id, json!({}));
        }
        estate.set_attribute("i-protected", "DisableApiTermination", json!(true));
        estate.set_attribute("i-forced", "DisableApiTermination", json!(true));
        estate.set_attribute("i-unstoppable", "DisableApiStop", json!(true));
    });
    let root = |size| json!({"root_block_device": [{"volume_size": size}]});
    let preview = of_plan(&sandbox, 1, |plan| {
        plan.replace("aws_instance.protected", plain("i-protected"), json!({"ami": "ami-2"}));
        plan.destroy("aws_instance.forced", instance("i-forced", json!({"force_destroy": true})));
        plan.destroy("aws_instance.open", plain("i-open"));
        plan.update("aws_instance.unstoppable", plain("i-unstoppable"), json!({"instance_type": "t3.large"}));
        plan.update("aws_instance.shrunk", instance("i-shrunk", root(30)), root(20));
    });
    assert_mentions(&change(&preview, "i-protected")["warnings"], "termination protection is on");
    assert_mentions(&change(&preview, "i-unstoppable")["warnings"], "stop protection is on");
    assert_mentions(&change(&preview, "i-shrunk")["warnings"], "a root volume cannot shrink");
    assert_eq!(preview["warnings"].as_array().unwrap().len(), 3, "{preview:#}");
}

#[test]
fn a_change_by_hand_is_named_only_where_the_apply_undoes_it() {
    let large = json!({"instance_type": "t3.large"});
    let (_cloud, sandbox) = start(|estate| {
        for id in ["i-undone", "i-accepted", "i-unrefreshed"] {
            estate.launch(id, json!({"InstanceType": "t3.large"}));
        }
    });
    let preview = of_plan(&sandbox, 1, |plan| {
        for name in ["undone", "accepted"] {
            let id = format!("i-{name}");
            plan.drifted(&format!("aws_instance.{name}"), plain(&id), instance(&id, large.clone()));
        }
        plan.update("aws_instance.undone", instance("i-undone", large.clone()), json!({"instance_type": "t3.small"}));
        plan.update("aws_instance.accepted", instance("i-accepted", large.clone()), json!({"monitoring": true}));
        plan.replace("aws_instance.unrefreshed", plain("i-unrefreshed"), json!({"ami": "ami-2"}));
    });
    for id in ["i-undone", "i-unrefreshed"] {
        assert_eq!(change(&preview, id)["already_drifted"], true);
        assert_mentions(&change(&preview, id)["warnings"], "undo a change made by hand to InstanceType");
    }
    assert_eq!(change(&preview, "i-accepted")["warnings"], json!([]));
}

#[test]
fn rules_of_their_own_make_one_update_of_their_group() {
    let (_cloud, sandbox) = start(|estate| estate.set_security_group("sg-web", &["tcp 80 10.0.0.0/8"]));
    let rule = |id: &str, port| {
        json!({
            "id": id, "security_group_id": "sg-web", "ip_protocol": "tcp", "from_port": port, "to_port": port,
            "cidr_ipv4": "10.0.0.0/8",
        })
    };
    let address = |name| format!("aws_vpc_security_group_ingress_rule.{name}");
    let preview = of_plan(&sandbox, 0, |plan| {
        plan.destroy(&address("http"), rule("sgr-1", 80));
        plan.add(&address("https"), &["create"], Value::Null, rule(UNKNOWN, 443));
    });
    assert_eq!(effects(&preview), ["sg-web update"]);
    let changed = fields(change(&preview, "sg-web"));
    assert!(
        changed.len() == 2 && changed[0].contains("Ingress[tcp") && changed.concat().contains("443"),
        "{changed:?}"
    );
}

#[test]
fn an_attachment_is_a_change_to_its_volume_unless_it_goes_with_its_machine() {
    let (_cloud, sandbox) = start(|estate| {
        for id in ["i-a", "i-b", "i-c"] {
            estate.launch(id, json!({}));
        }
    });
    let attachment = |name: &str| {
        let (volume, instance) = (format!("vol-{name}"), format!("i-{name}"));
        json!({"id": "vai-1", "device_name": "/dev/xvda", "volume_id": volume, "instance_id": instance})
    };
    let preview = of_plan(&sandbox, 1, |plan| {
        plan.replace("aws_instance.a", plain("i-a"), json!({"ami": "ami-2"}));
        plan.replace("aws_volume_attachment.a", attachment("a"), json!({"instance_id": UNKNOWN}));
        plan.destroy("aws_volume_attachment.b", attachment("b"));
        plan.replace("aws_ebs_volume.c", json!({"id": "vol-c", "encrypted": false}), json!({"encrypted": true}));
        plan.replace("aws_volume_attachment.c", attachment("c"), json!({"volume_id": UNKNOWN}));
    });
    assert_eq!(effects(&preview), ["i-a replace", "vol-b update", "vol-c replace"]);
    assert_eq!(change(&preview, "vol-c")["loses"], json!(["vol-c"]));
}

#[test]
fn a_plan_that_changes_no_machine_asks_no_cloud() {
    let (cloud, sandbox) = start(|estate| estate.launch("i-a", json!({})));
    let preview = of_plan(&sandbox, 0, |plan| {
        plan.keep("aws_instance.a", plain("i-a"));
        plan.destroy("aws_subnet.a", json!({"id": "subnet-1"}));
    });
    assert_eq!(effects(&preview), NONE);
    assert!(cloud.take_calls().is_empty());
    assert!(sandbox.run("preview plan.json").stdout.starts_with("changes no machine\n"));
}

#[test]
fn without_live_state_the_plans_own_changes_are_shown_and_the_preview_is_incomplete() {
    let (cloud, sandbox) = start(|estate| estate.launch("i-a", json!({})));
    let destroy = |plan: &mut Plan| {
        plan.destroy("aws_instance.a", plain("i-a"));
    };
    cloud.fail("DescribeInstances", Fault::Denied, ALWAYS);
    let denied = of_plan(&sandbox, 2, destroy);
    cloud.heal();
    let elsewhere = sandbox.json("preview plan.json --region eu-west-1", 2);
    assert_mentions(&elsewhere["errors"], &format!("{ACCOUNT}/{REGION}, which is not scanned"));
    for preview in [denied, elsewhere] {
        assert_eq!(effects(&preview), ["i-a destroy"]);
        assert_eq!(preview["complete"], false);
    }
}

#[test]
fn each_change_is_found_in_its_own_region() {
    let (cloud, sandbox) = start(|estate| estate.launch("i-a", json!({})));
    cloud.edit_in(ACCOUNT, "eu-west-1", |estate| estate.launch("i-b", json!({})));
    let preview = of_plan(&sandbox, 1, |plan| {
        plan.destroy("aws_instance.a", plain("i-a"));
        let arn = format!("arn:aws:ec2:eu-west-1:{ACCOUNT}:instance/i-b");
        plan.destroy("aws_instance.b", instance("i-b", json!({"arn": arn})));
    });
    assert_eq!(effects(&preview), ["i-a destroy", "i-b destroy"]);
    assert_eq!(change(&preview, "i-b")["resource"]["region"], "eu-west-1");
    assert_eq!(change(&preview, "i-b")["loses"][0], "vol-b");
}

#[test]
fn a_plan_beside_its_code_points_at_the_code_however_it_was_saved() {
    let (_cloud, sandbox) = start(|estate| estate.launch("i-a", json!({})));
    let mut plan = Plan::default();
    plan.replace("aws_instance.a", plain("i-a"), json!({"ami": "ami-2"}));
    let code = "terraform {\n  backend \"s3\" {}\n}\nresource \"aws_instance\" \"a\" {\n  ami = \"ami-2\"\n}\n";
    sandbox.write("infra/main.tf", code);
    let windows = format!("\u{feff}{}", plan.json().replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [plan.json().into_bytes(), windows.into_bytes(), utf16] {
        let preview = sandbox.write("infra/plan.json", bytes).json("preview infra", 1);
        let change = change(&preview, "i-a");
        assert_eq!(change["declared"]["file"], "infra/main.tf");
        assert_eq!([&change["declared"]["line"], &change["fields"][0]["line"]], [4, 5]);
    }
}

#[test]
fn what_is_no_plan_is_refused_with_the_way_to_one() {
    let sandbox = Sandbox::offline();
    sandbox.write("my.tfplan", b"PK\x03\x04 and the rest of a zip file");
    sandbox.run("preview my.tfplan").refused(&["binary plan", "terraform show -json my.tfplan | fleetdrift preview -"]);

    let resource =
        json!({"mode": "managed", "type": "aws_instance", "name": "a", "instances": [{"attributes": plain("i-a")}]});
    let state = json!({"version": 4, "terraform_version": "1.9.0", "resources": [resource]});
    sandbox.write("a.tfstate", state.to_string()).run("preview a.tfstate").refused(&["a.tfstate", "only a plan"]);

    let backend = "terraform {\n  backend \"s3\" {\n    bucket = \"b\"\n    key = \"k\"\n  }\n}\n";
    sandbox.write("code/main.tf", format!("{backend}resource \"aws_instance\" \"a\" {{}}\n"));
    sandbox.run("preview code").refused(&["give a Terraform plan"]);

    let mut plan = Plan::default();
    plan.destroy("aws_instance.a", plain("i-a"))["change"]["actions"] = json!("hunter2");
    let run = sandbox.write("odd.json", plan.json()).run("preview odd.json");
    run.refused(&["odd.json", "resource_changes"]);
    assert!(!run.stderr.contains("hunter2"));
    sandbox.run("preview odd.json --fail-on drift").refused(&["not one of destroy, replace"]);
    sandbox.run("preview --stack web").refused(&["--stack web=web.yaml"]);
}
