//! `preview`: what a proposed change would do to the machines.

mod applied;
mod manifests;
mod members;
mod output;
mod plans;
mod shared;
mod stacks;

use serde_json::{Value, json};

use crate::support::binary::Sandbox;
use crate::support::cloud::Cloud;
use crate::support::estate::Estate;
use crate::support::plan::Plan;

const NONE: [&str; 0] = [];

fn start(build: impl FnOnce(&mut Estate)) -> (Cloud, Sandbox) {
    let mut estate = Estate::default();
    build(&mut estate);
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    sandbox.write("fleetdrift.toml", "[scan]\nrate_share = 0");
    (cloud, sandbox)
}

/// The template and the group `name`, with the members `i-NAME-1` and `i-NAME-2`.
fn add_group(estate: &mut Estate, name: &str, version: &str) {
    estate.add_version(name, json!({"ImageId": "ami-00000001", "InstanceType": "t3.small"}));
    estate.add_group(name, json!({"LaunchTemplate": {"Version": version}}));
    for number in 1..=2 {
        estate.add_member(&format!("i-{name}-{number}"), name, 1, json!({}));
    }
}

#[track_caller]
fn of_plan(sandbox: &Sandbox, code: i32, build: impl FnOnce(&mut Plan)) -> Value {
    let mut plan = Plan::default();
    build(&mut plan);
    sandbox.write("plan.json", plan.json()).json("preview plan.json", code)
}

/// Each change as `id effect`, or with its address for want of an id. Sorted.
fn effects(preview: &Value) -> Vec<String> {
    let line = |change: &Value| {
        let name = change["resource"]["id"].as_str().or(change["declared"]["address"].as_str());
        format!("{} {}", name.unwrap(), change["effect"].as_str().unwrap())
    };
    let mut lines = Vec::from_iter(preview["changes"].as_array().unwrap().iter().map(line));
    lines.sort();
    lines
}

#[track_caller]
fn change<'a>(preview: &'a Value, id: &str) -> &'a Value {
    let mut changes = preview["changes"].as_array().unwrap().iter();
    changes.find(|change| change["resource"]["id"] == id).unwrap_or_else(|| panic!("no {id} in {preview:#}"))
}

/// Each as `field: from -> to`.
fn fields(change: &Value) -> Vec<String> {
    let line = |field: &Value| format!("{}: {} -> {}", field["field"], field["from"], field["to"]).replace('"', "");
    change["fields"].as_array().unwrap().iter().map(line).collect()
}

#[track_caller]
fn assert_mentions(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "wanted {words:?} in {value:#}");
}
