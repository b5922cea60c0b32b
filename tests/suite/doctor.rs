//! `doctor`.

use serde_json::{Value, json};

use crate::accounts::{SECOND, organization};
use crate::check::one_instance;
use crate::support::binary::manifest;
use crate::support::cloud::{ALWAYS, Fault};

/// The permissions that have this status.
fn with<'a>(status: &str, scope: &'a Value) -> Vec<&'a str> {
    let checks = scope["checks"].as_array().unwrap().iter().filter(|check| check["status"] == status);
    checks.map(|check| check["permission"].as_str().unwrap_or("-")).collect()
}

#[test]
fn it_tries_every_permission_of_the_role_and_reads_one_page_of_each_listing() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| {
        estate.launch("i-b", json!({}));
        estate.add_group("web", json!({}));
        estate.add_stack("web", "{}", &[], json!({}));
    });
    cloud.limit_pages_to(1);
    let diagnosis = sandbox.json("doctor --stack web --region all", 0);
    let calls = cloud.take_calls();
    assert!(calls.values().all(|number| *number == 1), "{calls:?}");
    let role = std::fs::read_to_string("config/stackset.yaml").unwrap();
    let actions = role.lines().filter_map(|line| line.strip_prefix("                  - "));
    let actions = actions.filter(|item| !item.starts_with('!'));
    let untried = Vec::from_iter(actions.filter(|action| !with("ok", &diagnosis["scopes"][0]).contains(action)));
    // These two are needed on the way: one by DescribeStacks, the other to find the scopes.
    assert_eq!(untried, ["cloudformation:ListStacks", "ec2:DescribeRegions"]);
}

#[test]
fn it_names_each_missing_permission_and_what_it_costs() {
    let (cloud, sandbox) = one_instance();
    cloud.fail("GetParameters", Fault::Denied, ALWAYS);
    cloud.fail("DescribeInstanceCreditSpecifications", Fault::Denied, ALWAYS);
    let scope = &sandbox.write("a.yaml", manifest("Instance", "a", "i-a", "")).json("doctor a.yaml", 1)["scopes"][0];
    assert_eq!(with("limited", scope), ["ec2:DescribeInstanceCreditSpecifications", "ssm:GetParameters"]);
    assert_eq!(with("untried", scope), ["autoscaling:DescribeInstanceRefreshes"]);

    cloud.fail("DescribeVolumes", Fault::Denied, ALWAYS);
    cloud.fail("DescribeInstanceAttribute", Fault::Denied, ALWAYS);
    sandbox.write("a.yaml", manifest("Instance", "a", "i-a", "creditSpecification: {cpuCredits: standard}"));
    assert_eq!(
        with("failed", &sandbox.json("doctor a.yaml", 2)["scopes"][0]),
        ["ec2:DescribeVolumes", "ec2:DescribeInstanceAttribute", "ec2:DescribeInstanceCreditSpecifications"]
    );
    let text = sandbox.write("b.yaml", "AWS::x: [").run("doctor a.yaml b.yaml").stdout;
    for words in [
        "ok       source a.yaml  1 declaration",
        "failed   source b.yaml",
        "b.yaml:1",
        "ec2:DescribeVolumes: the size, type",
    ] {
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn a_scope_that_cannot_be_reached_is_one_line_and_the_others_are_tried() {
    let (cloud, sandbox) = organization("");
    cloud.fail(SECOND, Fault::Expired, ALWAYS);
    let diagnosis = sandbox.json("doctor --config c.toml", 2);
    let failed = diagnosis["scopes"].as_array().unwrap().iter().map(|scope| with("failed", scope));
    assert_eq!(Vec::from_iter(failed), [vec![], vec!["-"], vec![]]);
}

#[test]
fn it_tries_alibaba_too() {
    let (_cloud, sandbox) = crate::alibaba::clones("");
    let diagnosis = sandbox.json("doctor web.yaml", 0);
    let allowed = with("ok", &diagnosis["scopes"][0]);
    assert!(
        ["ecs:DescribeDisks", "ecs:DescribeUserData", "ros:ListStackResources"].iter().all(|one| allowed.contains(one)),
        "{allowed:?}"
    );
}
