//! `preview` of a large plan, at two sizes, against recordings.

use serde_json::{Value, json};

use crate::measure::{FLEETDRIFT, Measured, measure, print_ratio};
use crate::support::binary::Sandbox;
use crate::support::estate::Estate;
use crate::support::plan::{Plan, UNKNOWN, group, instance, launching, template};

const MEMBERS_A_GROUP: usize = 50;

pub fn run(seed: u64) {
    let small = time(1000, seed);
    print_ratio("ten times the plan takes", &time(10_000, seed), &small);
}

/// The plan changes each of `count` instances, and gives as many members of groups a new image.
fn time(count: usize, seed: u64) -> Measured {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut estate = Estate::default();
    let mut plan = Plan::default();
    let mut planted = Vec::new();
    for number in 0..count {
        let id = format!("i-{number:017x}");
        estate.launch(&id, json!({}));
        let address = format!("aws_instance.n{number}");
        let before = instance(&id, json!({}));
        let effect = random.choice(["destroy", "replace", "restart"]).unwrap();
        match effect {
            "destroy" => plan.destroy(&address, before),
            "replace" => plan.replace(&address, before, json!({"ami": "ami-00000002"})),
            _ => plan.update(&address, before, json!({"instance_type": "t3.large"})),
        };
        planted.push(effect);
    }
    for name in (0..count / MEMBERS_A_GROUP).map(|number| format!("g{number}")) {
        estate.add_version(&name, json!({"ImageId": "ami-00000001", "InstanceType": "t3.small"}));
        estate.add_group(&name, json!({"LaunchTemplate": {"Version": "1"}}));
        let rolls = random.bool();
        for number in 0..MEMBERS_A_GROUP {
            estate.add_member(&format!("i-{name}-{number}"), &name, 1, json!({}));
            planted.push(if rolls { "roll" } else { "leave_outdated" });
        }
        let patch = json!({"image_id": "ami-00000002", "latest_version": UNKNOWN});
        plan.update(&format!("aws_launch_template.{name}"), template(&name, json!({})), patch);
        let refresh = json!({"instance_refresh": if rolls { json!([{"strategy": "Rolling"}]) } else { json!([]) }});
        plan.update(&format!("aws_autoscaling_group.{name}"), group(&name, "1", refresh), launching(&name, UNKNOWN));
    }

    let sandbox = Sandbox::offline();
    estate.record(&sandbox.path("live"));
    sandbox.write("plan.json", plan.json());
    let label = format!("preview of {count} instances and {count} members");
    let measured = measure(&label, &sandbox, FLEETDRIFT, "preview plan.json --live live --format json", || ());
    let preview: Value = serde_json::from_str(&measured.run.stdout).expect(&measured.run.stderr);
    for effect in ["destroy", "replace", "restart", "roll", "leave_outdated"] {
        assert_eq!(preview["summary"][effect], planted.iter().filter(|one| **one == effect).count(), "{effect}");
    }
    measured
}
