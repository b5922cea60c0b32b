//! Old images and groups that cannot launch, beside Cloud Custodian's `image-age` and `invalid` filters.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::custodian::{ARGUMENTS, installed, matched};
use crate::measure::{check, peer, print_ratio};
use crate::scans::start;
use crate::support::estate::Estate;
use crate::support::generate::launching_groups;
use crate::support::services::Request;

const MEMBERS_A_GROUP: usize = 20;

const POLICIES: &str = "
policies:
  - name: old_image
    resource: aws.ec2
    filters:
      - {type: image-age, op: gt, days: 90}
  - name: cannot_launch
    resource: aws.asg
    filters:
      - invalid
";

/// The `invalid` filter also lists load balancers, target groups and snapshots, of which there are none.
fn further(_: &Estate, request: &Request) -> Option<Value> {
    match request.action.as_str() {
        "DescribeLoadBalancers" => Some(json!({"LoadBalancerDescriptions": []})),
        "DescribeTargetGroups" => Some(json!({"TargetGroups": []})),
        "DescribeSnapshots" => Some(json!({"Snapshots": []})),
        _ => None,
    }
}

pub fn compare(groups: usize, seed: u64) {
    let Some(custodian) = installed() else { return };
    let (cloud, sandbox, planted) = start(launching_groups(groups, MEMBERS_A_GROUP, seed));
    cloud.also_answer(further);
    let label = format!("{} members of {groups} groups", groups * MEMBERS_A_GROUP);
    let ours = check(&format!("{label}, fleetdrift"), &sandbox, &cloud, "check --max-image-age 90d", &planted);

    sandbox.write("policies.yml", POLICIES);
    let theirs = peer(&format!("{label}, Cloud Custodian"), &sandbox, &cloud, &custodian, ARGUMENTS);
    assert_eq!(theirs.run.code, 0, "{}", theirs.run.stderr);
    for (kind, id_pointer) in [("old_image", "/InstanceId"), ("cannot_launch", "/AutoScalingGroupName")] {
        let of_kind = planted.iter().filter_map(|line| line.strip_prefix(kind)?.split_whitespace().next());
        assert_eq!(matched(&sandbox, kind, id_pointer), BTreeSet::from_iter(of_kind.map(str::to_owned)), "{kind}");
    }
    print_ratio("Cloud Custodian takes", &theirs, &ours);
}
