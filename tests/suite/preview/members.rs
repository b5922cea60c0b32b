//! How a change reaches the members of groups, fleets and node groups.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{add_group, assert_mentions, change, effects, fields, of_plan, start};
use crate::support::binary::findings;
use crate::support::estate::{ACCOUNT, Estate, REGION, merged, tags};
use crate::support::plan::{Plan, UNKNOWN, group, launching, template};

const TEMPLATE: &str = "aws_launch_template.web";
const GROUP: &str = "aws_autoscaling_group.web";

fn new_image(plan: &mut Plan) {
    plan.update(TEMPLATE, template("web", json!({})), json!({"image_id": "ami-2", "latest_version": UNKNOWN}));
}

fn refreshing() -> Value {
    json!({"instance_refresh": [{"strategy": "Rolling"}]})
}

/// The effects on instances alone.
fn on_members(preview: &Value) -> Vec<String> {
    effects(preview).into_iter().filter(|line| line.starts_with("i-")).collect()
}

fn both(effect: &str) -> [String; 2] {
    [1, 2].map(|number| format!("i-web-{number} {effect}"))
}

#[test]
fn an_instance_refresh_rolls_the_members_only_if_the_group_itself_changes() {
    let (_cloud, pinned) = start(|estate| add_group(estate, "web", "1"));
    let preview = of_plan(&pinned, 0, |plan| {
        new_image(plan);
        plan.update(GROUP, group("web", "1", refreshing()), launching("web", UNKNOWN));
    });
    assert_eq!(effects(&preview), ["i-web-1 roll", "i-web-2 roll", "lt-web update", "web update"]);
    let member = change(&preview, "i-web-1");
    assert_eq!(fields(member), ["ImageId: ami-00000001 -> ami-2"]);
    assert_eq!([&member["owner"], &member["caused_by"]["address"], &member["loses"][0]], ["web", GROUP, "vol-web-1"]);
    assert_eq!(pinned.run("preview plan.json --fail-on roll").code, 1);

    let (_cloud, floating) = start(|estate| add_group(estate, "web", "$Latest"));
    let preview = of_plan(&floating, 0, |plan| {
        new_image(plan);
        plan.keep(GROUP, group("web", "$Latest", refreshing()));
    });
    assert_eq!(on_members(&preview), both("leave_outdated"));
    assert_eq!(change(&preview, "i-web-1")["loses"], json!([]));
    assert_mentions(&change(&preview, "i-web-1")["basis"], "its instance refresh does not start");
}

#[test]
fn a_refresh_that_skips_matching_members_spares_those_on_the_version() {
    let (_cloud, sandbox) = start(|estate| {
        add_group(estate, "web", "1");
        estate.add_version("web", json!({"ImageId": "ami-2", "InstanceType": "t3.small"}));
        estate.add_member("i-web-3", "web", 2, json!({"ImageId": "ami-2"}));
    });
    for (skips, rolled) in [(true, 2), (false, 3)] {
        let refresh = json!({"instance_refresh": [{"preferences": [{"skip_matching": skips}]}]});
        let preview = of_plan(&sandbox, 0, |plan| {
            plan.update(GROUP, group("web", "1", refresh), launching("web", "2"));
        });
        assert_eq!(preview["summary"]["roll"], rolled, "{preview:#}");
    }
}

#[test]
fn a_change_that_touches_no_members_content_leaves_none_behind() {
    let (cloud, sandbox) = start(|estate| add_group(estate, "web", "$Latest"));
    // The members are behind already, and that is not this change's doing.
    cloud.edit(|estate| estate.add_version("web", json!({"ImageId": "ami-2", "InstanceType": "t3.small"})));
    let before = template("web", json!({"image_id": "ami-2", "latest_version": 2}));
    let preview = of_plan(&sandbox, 0, |plan| {
        plan.update(TEMPLATE, before.clone(), json!({"description": "second", "latest_version": UNKNOWN}));
        plan.update(GROUP, group("web", "$Latest", refreshing()), json!({"max_size": 500}));
    });
    assert_eq!(effects(&preview), ["lt-web update", "web update"]);

    // A template's own tags add no version, though the plan no longer knows the latest one.
    cloud.edit(|estate| estate.groups.get_mut("web").unwrap()["LaunchTemplate"]["Version"] = json!("2"));
    let preview = of_plan(&sandbox, 0, |plan| {
        plan.update(TEMPLATE, before, json!({"tags": {"team": "a"}, "latest_version": UNKNOWN}));
        plan.update(GROUP, group("web", "2", refreshing()), launching("web", UNKNOWN));
    });
    assert_eq!(effects(&preview), ["lt-web update", "web update"]);
}

#[test]
fn a_value_that_only_the_apply_knows_still_leaves_the_members_behind() {
    let (_cloud, sandbox) = start(|estate| add_group(estate, "web", "$Latest"));
    for attribute in ["image_id", "user_data", "block_device_mappings"] {
        let preview = of_plan(&sandbox, 0, |plan| {
            plan.update(TEMPLATE, template("web", json!({})), json!({attribute: UNKNOWN, "latest_version": UNKNOWN}));
        });
        assert_eq!(on_members(&preview), both("leave_outdated"), "{attribute}");
    }
}

#[test]
fn the_members_go_with_their_group_or_its_size() {
    let (_cloud, sandbox) = start(|estate| {
        add_group(estate, "web", "$Latest");
        estate.add_member("i-web-3", "web", 1, json!({"State": {"Name": "terminated"}}));
    });
    let before = || group("web", "$Latest", json!({"desired_capacity": 2}));
    assert_eq!(
        on_members(&of_plan(&sandbox, 1, |plan| {
            plan.destroy(GROUP, before());
        })),
        both("destroy")
    );
    let renamed = of_plan(&sandbox, 1, |plan| {
        plan.replace(GROUP, before(), json!({"name": "api"}));
    });
    assert_eq!(on_members(&renamed), both("replace"));
    let emptied = of_plan(&sandbox, 1, |plan| {
        plan.update(GROUP, before(), json!({"desired_capacity": 0}));
    });
    assert_eq!(on_members(&emptied), both("destroy"));
    let halved = of_plan(&sandbox, 0, |plan| {
        plan.update(GROUP, before(), json!({"max_size": 1}));
    });
    assert_mentions(&change(&halved, "web")["warnings"], "it has 2 members and shrinks to 1");
}

#[test]
fn a_template_that_goes_is_followed_to_its_successor_or_strands_its_group() {
    let (_cloud, sandbox) = start(|estate| add_group(estate, "web", "$Latest"));
    let destroyed = of_plan(&sandbox, 1, |plan| {
        plan.destroy(TEMPLATE, template("web", json!({})));
    });
    assert_eq!(effects(&destroyed), ["lt-web destroy"]);
    assert_mentions(&change(&destroyed, "lt-web")["warnings"], "web launches from it");

    for (image, behind) in [("ami-00000001", 0), ("ami-2", 2)] {
        let replaced = of_plan(&sandbox, 1, |plan| {
            plan.replace(TEMPLATE, template("web", json!({})), json!({"name": "next", "image_id": image}));
            let reference = json!({"launch_template": [{"id": UNKNOWN, "name": "web", "version": "$Latest"}]});
            plan.update(GROUP, group("web", "$Latest", json!({})), reference);
        });
        assert_eq!(replaced["summary"]["leave_outdated"], behind, "{replaced:#}");
        assert_eq!(replaced["warnings"], json!([]));
    }
}

#[test]
fn a_fleets_members_fall_behind_and_outlive_it_unless_it_terminates_them() {
    let (_cloud, sandbox) = start(|estate| {
        estate.add_version("web", json!({"ImageId": "ami-00000001", "InstanceType": "t3.small"}));
        let config = json!({"LaunchTemplateSpecification": {"LaunchTemplateId": "lt-web", "Version": "1"}});
        let fleet = json!({"FleetId": "fleet-1", "FleetState": "active", "Type": "maintain", "LaunchTemplateConfigs": [config]});
        estate.fleets.insert("fleet-1".into(), fleet);
        estate.launch_from("i-a", "web", 1, ("aws:ec2:fleet-id", "fleet-1"), json!({}));
    });
    let on =
        |version| json!([{"launch_template_specification": [{"launch_template_id": "lt-web", "version": version}]}]);
    let fleet =
        |terminates| json!({"id": "fleet-1", "launch_template_config": on("1"), "terminate_instances": terminates});
    let moved = of_plan(&sandbox, 0, |plan| {
        new_image(plan);
        plan.update("aws_ec2_fleet.a", fleet(false), json!({"launch_template_config": on(UNKNOWN)}));
    });
    assert_eq!(fields(change(&moved, "i-a")), ["ImageId: ami-00000001 -> ami-2"]);
    assert_eq!(on_members(&moved), ["i-a leave_outdated"]);
    let left = of_plan(&sandbox, 1, |plan| {
        plan.destroy("aws_ec2_fleet.a", fleet(false));
    });
    assert_eq!(effects(&left), ["fleet-1 destroy"]);
    assert_mentions(&left["warnings"], "1 instance would go on running");
    let ended = of_plan(&sandbox, 1, |plan| {
        plan.destroy("aws_ec2_fleet.a", fleet(true));
    });
    assert_eq!(effects(&ended), ["fleet-1 destroy", "i-a destroy"]);
}

/// The node group `nodes` in two clusters. Each group launches from EKS's own copy of the template `web`.
pub(super) fn add_node_groups(estate: &mut Estate) {
    estate.add_version("web", json!({"ImageId": "ami-00000001", "InstanceType": "t3.small"}));
    for cluster in ["prod", "test"] {
        let name = format!("eks-{cluster}");
        let marks = tags(&[("eks:cluster-name", cluster), ("eks:nodegroup-name", "nodes")]);
        estate.add_version(&name, json!({"ImageId": "ami-00000001"}));
        estate.add_group(&name, json!({"Tags": marks}));
        let id = format!("i-{cluster}");
        estate.add_member(&id, &name, 1, json!({}));
        let own = estate.instances.get_mut(&id).unwrap()["Tags"].as_array_mut().unwrap();
        own.extend(marks.as_array().unwrap().clone());
    }
}

#[test]
fn eks_replaces_every_node_for_what_a_plan_calls_an_update() {
    const NODES: &str = "aws_eks_node_group.nodes";
    let (_cloud, sandbox) = start(add_node_groups);
    let before = || {
        let arn = format!("arn:aws:eks:{REGION}:{ACCOUNT}:nodegroup/prod/nodes/0");
        let own = json!({"id": "prod:nodes", "arn": arn, "version": "1.33", "release_version": "1.33.1-1"});
        merged(own, launching("web", "1"))
    };
    let updated = |code, patch: Value| {
        effects(&of_plan(&sandbox, code, |plan| {
            plan.update(NODES, before(), patch);
        }))
    };
    assert_eq!(updated(0, json!({"version": "1.34", "release_version": UNKNOWN})), ["eks-prod update", "i-prod roll"]);
    assert_eq!(updated(0, json!({"labels": {"a": "b"}})), ["eks-prod update"]);
    assert_eq!(updated(1, json!({"release_version": UNKNOWN})), ["eks-prod update", "i-prod may_replace"]);

    let following = of_plan(&sandbox, 0, |plan| {
        new_image(plan);
        plan.update(NODES, before(), launching("web", UNKNOWN));
    });
    assert_eq!(effects(&following), ["eks-prod update", "i-prod roll", "lt-web update"]);
    assert_eq!(effects(&of_plan(&sandbox, 0, new_image)), ["lt-web update"]);
    let replaced = of_plan(&sandbox, 1, |plan| {
        plan.replace(NODES, before(), json!({"ami_type": "CUSTOM"}));
    });
    assert_eq!(effects(&replaced), ["eks-prod replace", "i-prod replace"]);
}

/// Adds a group, and an edit to its template. Returns how to apply that edit.
fn add_seeded(
    random: &mut fastrand::Rng,
    name: &str,
    estate: &mut Estate,
    plan: &mut Plan,
) -> impl FnOnce(&mut Estate) + use<> {
    let version = random.choice(["$Latest", "$Default", "1"]).unwrap();
    add_group(estate, name, version);
    let overrides_type = random.u8(..3) == 0;
    let mut reference = json!({"LaunchTemplateId": format!("lt-{name}"), "Version": version});
    if overrides_type {
        let live = estate.groups.get_mut(name).unwrap().as_object_mut().unwrap();
        live.remove("LaunchTemplate");
        let launch =
            json!({"LaunchTemplateSpecification": reference.take(), "Overrides": [{"InstanceType": "t3.small"}]});
        live.insert("MixedInstancesPolicy".into(), json!({"LaunchTemplate": launch}));
    }
    let (mut written, data) = random
        .choice([
            (json!({"image_id": "ami-2"}), json!({"ImageId": "ami-2"})),
            (json!({"instance_type": "m5.large"}), json!({"InstanceType": "m5.large"})),
            (json!({"key_name": "ops"}), json!({"KeyName": "ops"})),
            (json!({"key_name": "other"}), json!({"KeyName": "other"})),
            (json!({"user_data": "ZWNobyAy"}), json!({"UserData": "ZWNobyAy"})),
            (json!({"description": "next"}), json!({})),
        ])
        .unwrap();
    written["latest_version"] = json!(UNKNOWN);
    let moves_default = random.bool();
    if moves_default {
        written["default_version"] = json!(UNKNOWN);
    }
    plan.update(&format!("aws_launch_template.{name}"), template(name, json!({})), written);
    let name = name.to_owned();
    move |estate| {
        let first = json!({"ImageId": "ami-00000001", "InstanceType": "t3.small"});
        estate.add_version(&name, merged(first, data));
        if moves_default {
            estate.templates.get_mut(&format!("lt-{name}")).unwrap()["DefaultVersionNumber"] = json!(2);
        }
    }
}

#[test]
fn the_members_that_are_left_outdated_are_those_that_a_check_finds_after_the_apply() {
    for seed in 0..3 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut plan = Plan::default();
        let mut applies = Vec::new();
        let (cloud, sandbox) = start(|estate| {
            applies.extend((0..40).map(|number| add_seeded(&mut random, &format!("g{number}"), estate, &mut plan)));
        });
        let preview = sandbox.write("plan.json", plan.json()).json("preview plan.json", 0);
        let foreseen: BTreeSet<String> = on_members(&preview).into_iter().collect();

        for apply in applies {
            cloud.edit(apply);
        }
        let found = findings(&sandbox.json("check", 1));
        let outdated = found.iter().filter_map(|line| line.strip_prefix("outdated ")?.split(' ').next());
        assert_eq!(foreseen, outdated.map(|id| format!("{id} leave_outdated")).collect(), "seed {seed}");
        assert!((1..80).contains(&foreseen.len()), "seed {seed}");
    }
}
