//! How many stacks are read, and how often.

use std::time::Duration;

use serde_json::{Value, json};

use crate::alibaba::clones;
use crate::support::binary::{Sandbox, eventually, findings};
use crate::support::cloud::{Cloud, Fault};
use crate::support::estate::{Estate, tags};
use crate::support::large;

const DRIFT: &str = "drift i-00000000000000000 KeyName";

fn deployed(count: usize, with_instance: usize) -> (Cloud, Sandbox) {
    let cloud = Cloud::start(Estate::default());
    let sandbox = Sandbox::with(&cloud.url);
    cloud.edit(|estate| large::stacks(estate, &sandbox, count, with_instance));
    sandbox.write("fleetdrift.toml", "[scan]\nrate_share = 0");
    (cloud, sandbox)
}

/// How often resources were listed, and templates fetched.
fn calls(cloud: &Cloud) -> [usize; 2] {
    let calls = cloud.take_calls();
    ["ListStackResources", "GetTemplate"].map(|action| calls.get(action).copied().unwrap_or(0))
}

fn amend(cloud: &Cloud, stack: &str, key: &str, value: Value) {
    cloud.edit(|estate| estate.stacks.get_mut(stack).unwrap().description[key] = value);
}

#[test]
fn a_daemon_goes_on_where_the_deadline_stopped_it() {
    const STACKS: usize = 60;
    const IN_FLIGHT: usize = 12;
    let (cloud, sandbox) = deployed(STACKS, STACKS);
    sandbox.write("fleetdrift.toml", "[scan]\nrate_share = 0\ndeadline = '6s'");
    cloud.fail("ListStackResources", Fault::Slow(Duration::from_secs(60)), 40..usize::MAX);
    let daemon = sandbox.serve("--stack *");
    eventually("the first scan ends", || daemon.events("scan finished").pop());
    assert_eq!(daemon.metric("scan_success", &[]), Some(0.0));
    cloud.heal();

    let report = eventually("a scan is whole", || Some(daemon.scan()).filter(|report| report["complete"] == true));
    assert_eq!(findings(&report).len(), STACKS);
    let cut_short = daemon.events("scan finished").len() - 1;
    assert!(calls(&cloud).iter().all(|calls| *calls <= STACKS + IN_FLIGHT * cut_short));
}

#[test]
fn a_check_that_runs_out_of_time_is_incomplete_and_says_what_to_do() {
    let (cloud, sandbox) = deployed(3, 3);
    sandbox.write("fleetdrift.toml", "[scan]\nrate_share = 0\ndeadline = '3s'");
    cloud.fail("GetTemplate", Fault::Slow(Duration::from_secs(60)), 2..3);
    let report = sandbox.json("check --stack *", 2);
    assert!(report["errors"].to_string().contains("raise scan.deadline"), "{report}");
}

#[test]
fn only_what_can_have_changed_is_read_again() {
    let (cloud, sandbox) = deployed(6, 2);
    amend(&cloud, "app5", "StackStatus", json!("REVIEW_IN_PROGRESS"));
    let daemon = sandbox.serve("--stack *");
    daemon.scan();
    assert_eq!(calls(&cloud), [5, 2]);

    cloud.fail("DescribeStacks", Fault::Denied, 0..1);
    assert_eq!(daemon.scan()["complete"], false);
    daemon.signal("HUP");
    eventually("the config is reloaded", || daemon.events("config reloaded").pop());
    daemon.scan();
    assert_eq!(calls(&cloud), [0, 0], "neither a failed scan nor a reload forgets them");

    amend(&cloud, "app0", "LastUpdatedTime", json!("2026-12-01T00:00:00Z"));
    daemon.scan();
    assert_eq!(calls(&cloud), [1, 1]);

    // Each further try at deleting it can take more resources away, and changes neither its status nor its time.
    amend(&cloud, "app0", "StackStatus", json!("DELETE_FAILED"));
    assert!(findings(&daemon.scan()).contains(&DRIFT.to_owned()));
    cloud.edit(|estate| estate.stacks.get_mut("app0").unwrap().resources.clear());
    assert!(!findings(&daemon.scan()).contains(&DRIFT.to_owned()));
}

#[test]
fn a_template_is_sought_first_among_the_stacks_that_look_like_its_own() {
    let (cloud, sandbox) = deployed(40, 1);
    let check = || findings(&sandbox.json("check templates/app0.json", 1));
    assert_eq!((check(), calls(&cloud)), (vec![DRIFT.to_owned()], [1, 0]));

    amend(&cloud, "app0", "Description", json!("As it was before the file was edited"));
    assert_eq!((check(), calls(&cloud)), (vec![DRIFT.to_owned()], [40, 0]));
}

#[test]
fn a_second_stack_of_the_template_is_not_passed_over() {
    let live_tags = tags(&[("aws:cloudformation:stack-name", "twin"), ("aws:cloudformation:logical-id", "Main0")]);
    // It shows by its description though its instance is gone, or by its instance though it is of an older text.
    for (description, instance) in [("Application 0", None), ("Older", Some(json!({"Tags": live_tags})))] {
        let (cloud, sandbox) = deployed(40, 1);
        cloud.edit(|estate| {
            estate.add_stack("twin", "", &[("Main0", "EC2::Instance", "i-twin")], json!({"Description": description}));
            if let Some(instance) = instance {
                estate.launch("i-twin", instance);
            }
        });
        let report = sandbox.json("check templates/app0.json", 1);
        assert!(report["findings"].to_string().contains("fits several stacks (app0, twin)"), "{report}");
        assert_eq!(calls(&cloud), [2, 0]);
    }
}

#[test]
fn among_few_stacks_one_of_an_older_text_that_has_lost_its_instance_is_read_too() {
    let (cloud, sandbox) = deployed(5, 1);
    let resources = [("Main0", "EC2::Instance", "i-twin")];
    cloud.edit(|estate| estate.add_stack("twin", "", &resources, json!({"Description": "Older"})));
    let report = sandbox.json("check templates/app0.json", 1);
    assert!(report["findings"].to_string().contains("fits several stacks (app0, twin)"), "{report}");
}

#[test]
fn ros_stacks_that_were_read_outlast_a_failed_scan() {
    let (cloud, sandbox) = clones("");
    let daemon = sandbox.serve("web.yaml");
    daemon.scan();
    cloud.fail("ListStacks", crate::support::alibaba::Fault::Refused(403, "Forbidden.RAM"), 1);
    assert_eq!(daemon.scan()["complete"], false);
    assert_eq!((daemon.scan()["complete"].clone(), cloud.calls("ListStackResources")), (json!(true), 1));
}
