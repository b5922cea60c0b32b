//! Security groups through the SDK: calls, history, metrics, pages and advice. `tests/cases` has the comparisons.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::binary::{Sandbox, findings};
use crate::support::cloud::{ALWAYS, Cloud, Fault};
use crate::support::estate::Estate;
use crate::support::security_groups::permissions;

const CALL: &str = "DescribeSecurityGroups";
const HTTPS: &str = "tcp 443 10.0.0.0/8";
const SSH: &str = "tcp 22 0.0.0.0/0";

/// Each resource is a type, a name and its attributes.
fn state(resources: impl IntoIterator<Item = (&'static str, String, Value)>) -> String {
    let resource = |(of_type, name, attributes): (&str, String, Value)| {
        let instances = json!([{"attributes": attributes}]);
        json!({"mode": "managed", "type": of_type, "name": name, "instances": instances})
    };
    let resources = Value::from_iter(resources.into_iter().map(resource));
    format!("{:#}", json!({"version": 4, "terraform_version": "1.9.0", "resources": resources}))
}

fn group(id: &str) -> (&'static str, String, Value) {
    ("aws_security_group", id.into(), json!({"id": id, "ingress": [], "egress": []}))
}

fn rule(group: &str, port: u16) -> (&'static str, String, Value) {
    let attributes = json!({
        "id": "sgr-1", "security_group_id": group, "ip_protocol": "tcp", "from_port": port, "to_port": port,
        "cidr_ipv4": "10.0.0.0/8",
    });
    ("aws_vpc_security_group_ingress_rule", format!("{group}-{port}"), attributes)
}

/// `sg-web`, declared with one standalone rule.
fn web(live_rules: &[&str]) -> (Cloud, Sandbox) {
    let mut estate = Estate::default();
    estate.set_security_group("sg-web", live_rules);
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    sandbox.write("web.tfstate", state([group("sg-web"), rule("sg-web", 443)]));
    (cloud, sandbox)
}

#[test]
fn they_are_listed_only_where_one_is_declared_and_are_never_unmanaged() {
    let (cloud, sandbox) = web(&[HTTPS]);
    cloud.edit(|estate| estate.set_security_group("sg-other", &[SSH]));
    assert_eq!(sandbox.json("check", 0)["resources"], json!([]));
    assert_eq!(cloud.take_calls().get(CALL), None);

    let report = sandbox.json("check web.tfstate --fail-on unmanaged", 0);
    assert_eq!(report["resources"].as_array().unwrap().len(), 1, "a group and its rule count once");
    assert_eq!(report["resources"][0]["status"], "in_sync");
    assert_eq!(cloud.take_calls()[CALL], 1);
}

#[test]
fn with_an_older_policy_they_are_not_compared_and_the_scan_is_whole() {
    let (cloud, sandbox) = web(&[SSH]);
    cloud.fail(CALL, Fault::Denied, ALWAYS);
    let report = sandbox.json("check web.tfstate", 0);
    assert_eq!(report["resources"][0]["status"], "not_compared");
    assert!(report["resources"][0].to_string().contains("ec2:DescribeSecurityGroups"), "{report}");
}

#[test]
fn an_opened_port_is_a_finding_a_metric_a_page_and_history_until_it_is_closed() {
    let (cloud, sandbox) = web(&[HTTPS]);
    let daemon = sandbox.serve("web.tfstate --db fleetdrift.db");
    assert_eq!(findings(&daemon.scan()), [""; 0]);

    cloud.edit(|estate| estate.set_security_group("sg-web", &[HTTPS, SSH]));
    assert_eq!(findings(&daemon.scan()), ["drift sg-web Ingress[tcp 22 0.0.0.0/0]"]);
    assert_eq!(daemon.metric("resources", &[("resource_kind", "security_group"), ("status", "drifted")]), Some(1.0));
    assert_eq!(daemon.metric("differences", &[("field", "Ingress")]), Some(1.0));
    let page = daemon.get("/resource?id=sg-web").1;
    assert!(page.contains("open to the world") && page.contains("revoke-security-group-ingress"), "{page}");

    cloud.fail(CALL, Fault::Denied, 0..1);
    let unseen = &daemon.scan()["findings"][0];
    assert_eq!((&unseen["stale"], &unseen["advice"]), (&json!(true), &Value::Null));

    cloud.edit(|estate| estate.set_security_group("sg-web", &[HTTPS]));
    assert_eq!(findings(&daemon.scan()), [""; 0]);
    let history = sandbox.run("history sg-web --db fleetdrift.db").stdout;
    assert!(history.contains("Ingress[tcp 22 0.0.0.0/0]") && history.contains("resolved"), "{history}");
}

#[test]
fn what_is_open_to_the_world_comes_first_and_names_the_machines_behind_it() {
    let (cloud, sandbox) = web(&[HTTPS, "tcp 21 10.0.0.0/8", SSH]);
    cloud.edit(|estate| {
        let in_web = json!({"SecurityGroups": [{"GroupId": "sg-web", "GroupName": "web"}]});
        estate.add_version("front", json!({}));
        estate.add_group("front", json!({}));
        estate.add_member("i-member", "front", 1, in_web.clone());
        estate.launch("i-alone", in_web.clone());
        estate.launch("i-gone", in_web);
        estate.change("i-gone", json!({"State": {"Name": "terminated"}}));
        estate.launch("i-other", json!({}));
    });
    sandbox.write("a.tfstate", state([group("sg-deleted")]));
    let report = sandbox.json("check a.tfstate web.tfstate", 1);
    let first = &report["findings"][0];
    assert_eq!(first["differences"][0]["field"], "Ingress[tcp 22 0.0.0.0/0]");
    assert_eq!(report["findings"][1]["kind"], "missing");
    let exposed =
        json!({"instance_count": 2, "instances": ["i-alone", "i-member"], "group_count": 1, "groups": ["front"]});
    assert_eq!(first["exposes"], exposed);
    for format in ["text", "markdown", "html", "sarif", "junit"] {
        let printed = sandbox.run(&format!("check web.tfstate --format {format}")).stdout.replace('\\', "");
        assert!(printed.contains("i-alone, i-member") && printed.contains("stops whatever traffic"), "{printed}");
    }
}

#[test]
fn the_commands_revoke_exactly_the_rules_that_are_neither_declared_nor_ignored() {
    let undeclared =
        [SSH, "all 999988887777/sg-far", "icmp 8:-1 pl-1", "udp 1000:2000 2001:db8::/32", "50 192.0.2.0/24"];
    let kept = [HTTPS, "tcp 9 10.0.0.0/8", "tcp 80 sg-lb elbv2.k8s.aws/targetGroupBinding=shared"];
    let (_cloud, sandbox) = web(&[&undeclared[..], &kept[..]].concat());
    sandbox.write("rules.toml", "[[ignore]]\nfield = 'Ingress[tcp 9 *]'\nreason = 'agreed'\n");
    let report = sandbox.json("check web.tfstate --config rules.toml", 1);

    let mut revoked = BTreeSet::new();
    for advice in report["findings"][0]["advice"].as_array().unwrap() {
        let words = shlex::split(advice["command"].as_str().unwrap()).unwrap();
        let start = "aws ec2 revoke-security-group-ingress --region us-east-1 --group-id sg-web --ip-permissions";
        assert_eq!(words[..words.len() - 1].join(" "), start);
        let given: Vec<Value> = serde_json::from_str(words.last().unwrap()).unwrap();
        revoked.extend(given.into_iter().map(without_empty_lists));
    }
    let wanted = permissions(&undeclared).as_array().unwrap().iter().cloned().map(without_empty_lists).collect();
    assert_eq!(revoked, wanted);
}

fn without_empty_lists(mut permission: Value) -> String {
    permission.as_object_mut().unwrap().retain(|_, value| *value != json!([]));
    permission.sort_all_objects();
    permission.to_string()
}

#[test]
fn the_sdk_and_a_recording_find_exactly_the_seeded_changes_whichever_state_has_each_rule() {
    let mut random = fastrand::Rng::with_seed(16);
    let mut estate = Estate::default();
    let mut states = [Vec::new(), Vec::new()];
    let mut expected = Vec::new();
    for number in 0..40 {
        let id = format!("sg-{number}");
        let is_declared = random.bool();
        if is_declared {
            states[0].push(group(&id));
        }
        let mut live = Vec::new();
        let mut undeclared = Vec::new();
        for port in 10..16 {
            let field = format!("Ingress[tcp {port} 10.0.0.0/8]");
            let is_wanted = random.u8(..4) > 0;
            let is_live = random.u8(..4) > 0;
            if is_wanted {
                states[random.usize(..2)].push(rule(&id, port));
            }
            if is_live {
                live.push(format!("tcp {port} 10.0.0.0/8"));
            }
            if is_wanted && !is_live {
                expected.push(format!("drift {id} {field}"));
            } else if is_live && !is_wanted && is_declared {
                undeclared.push(field);
            }
        }
        if !undeclared.is_empty() {
            expected.push(format!("drift {id} {}", undeclared.join(",")));
        }
        random.shuffle(&mut live);
        estate.set_security_group(&id, &live);
    }
    expected.sort();

    let cloud = Cloud::start(estate.clone());
    cloud.limit_pages_to(7);
    let sandbox = Sandbox::with(&cloud.url);
    estate.record(&sandbox.path("live"));
    for (number, resources) in states.into_iter().enumerate() {
        sandbox.write(&format!("{number}.tfstate"), state(resources));
    }
    for live in ["", "--live live"] {
        assert_eq!(findings(&sandbox.json(&format!("check 0.tfstate 1.tfstate {live}"), 1)), expected);
    }
}
