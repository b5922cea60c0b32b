//! The alert rules, scrape config and dashboard in `config/`, in the real Prometheus and Alertmanager.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::binary::{Daemon, Run, Sandbox, eventually};
use crate::support::cloud::Cloud;
use crate::support::estate::{ACCOUNT, Estate, REGION};
use crate::support::monitor::{Monitor, RULES, replaced};
use crate::teams::{OURS, THEIRS, declare_apart, estate_of};

const DASHBOARD: &str = include_str!("../../config/dashboard.json");
const RUNBOOK: &str = include_str!("../../docs/alerts.md");

/// A link to this owner breaks unless it is escaped.
const GROUP: &str = "web & api#1";

/// A group of three members that are in sync, and a daemon that watches it.
fn watched_group() -> (Cloud, Sandbox, Daemon) {
    let mut estate = Estate::default();
    estate.add_version("web", json!({"ImageId": "ami-00000001"}));
    estate.add_group("web", json!({"AutoScalingGroupName": GROUP}));
    for id in ["i-a", "i-b", "i-c"] {
        estate.add_member(id, "web", 1, json!({}));
        estate.launch_from(id, "web", 1, ("aws:autoscaling:groupName", GROUP), json!({}));
    }
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    let daemon = sandbox.serve(&format!("--region {REGION}"));
    assert_eq!(daemon.scan()["summary"]["resources"]["in_sync"], 3);
    (cloud, sandbox, daemon)
}

fn change_image(cloud: &Cloud, daemon: &Daemon, image: &str) {
    cloud.edit(|estate| estate.add_version("web", json!({"ImageId": image})));
    daemon.scan();
}

#[test]
fn each_alert_links_to_a_runbook_section_of_its_own() {
    let mut names = Vec::new();
    for rule in RULES.split("- alert: ").skip(1) {
        let name = rule.lines().next().unwrap();
        let anchor = rule.split_once("/runbook#").unwrap().1.split(['"', '\n']).next().unwrap();
        assert_eq!(anchor, name.to_lowercase());
        assert!(rule.contains(" page: "), "{name} has no page");
        names.push(name);
    }
    assert!(!names.is_empty());
    assert_eq!(names, Vec::from_iter(RUNBOOK.lines().filter_map(|line| line.strip_prefix("## "))));
}

#[test]
#[ignore = "needs promtool"]
fn promtool_accepts_the_config_and_passes_the_tests_of_the_rules() {
    for arguments in [["check", "config", "prometheus.yml"], ["test", "rules", "alerts.test.yml"]] {
        let sandbox = Sandbox::offline();
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/config");
        let run = Run::of(sandbox.program("promtool").current_dir(folder).args(arguments));
        assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
    }
}

#[test]
#[ignore = "needs Prometheus and Alertmanager"]
fn a_template_change_reaches_the_webhook_as_one_alert_and_resolves() {
    let (cloud, _sandbox, daemon) = watched_group();
    let monitor = Monitor::start(&[&daemon]);
    monitor.sees("sum(fleetdrift_findings) == 0 unless on () ALERTS");

    change_image(&cloud, &daemon, "ami-00000002");
    let (alert, url) = (monitor.receives("FleetdriftReplacementNeeded", "firing"), &daemon.url);
    assert_eq!([&alert["labels"]["severity"], &alert["receiver"]], ["warning", "platform-tickets"]);
    let owner = "web+%26+api%231";
    let filter =
        format!("owner={owner}&kind=outdated&account={ACCOUNT}&region={REGION}&alert=replacement+%27{owner}%27");
    assert_eq!(
        alert["annotations"],
        json!({
            "summary": format!("{GROUP} in {ACCOUNT} {REGION}: 3 to replace (outdated): ImageId"),
            "page": format!("{url}/findings?{filter}"),
            "runbook": format!("{url}/runbook#fleetdriftreplacementneeded"),
        })
    );

    change_image(&cloud, &daemon, "ami-00000001");
    monitor.receives("FleetdriftReplacementNeeded", "resolved");
    let distinct = BTreeSet::from_iter(monitor.received().iter().map(|alert| alert["labels"].to_string()));
    assert_eq!(distinct.len(), 1, "{distinct:?}");
}

#[test]
#[ignore = "needs Prometheus and Alertmanager"]
fn the_links_of_an_alert_open_its_findings_and_its_runbook() {
    let (cloud, _sandbox, daemon) = watched_group();
    let monitor = Monitor::start(&[&daemon]);
    change_image(&cloud, &daemon, "ami-00000002");
    let alert = monitor.receives("FleetdriftReplacementNeeded", "firing");
    for (annotation, wanted) in [("page", "i-b"), ("runbook", r#"id="fleetdriftreplacementneeded""#)] {
        let link = alert["annotations"][annotation].as_str().unwrap();
        let (status, body) = daemon.get(link.strip_prefix(&daemon.url).unwrap());
        assert!(status == 200 && body.contains(wanted), "{link} gave {status}, without {wanted}: {body}");
    }
}

#[test]
#[ignore = "needs Prometheus and Alertmanager"]
fn each_team_gets_its_own_alerts_and_is_paged_only_for_a_loss() {
    let cloud = Cloud::start(estate_of(&[OURS, THEIRS]));
    let sandbox = Sandbox::with(&cloud.url);
    declare_apart(&sandbox, &[OURS, THEIRS]);
    let daemon = sandbox.serve("--config teams.toml");
    daemon.scan();
    let monitor = Monitor::start(&[&daemon]);
    let place = format!("in {ACCOUNT} {REGION}");
    let mut expected = BTreeSet::new();
    for (team, receiver) in [(OURS, "orders"), (THEIRS, "platform")] {
        expected.extend([
            format!("{receiver}-pager: {team} {place}: 1 declared but gone: Instance/{team}-gone"),
            format!("{receiver}-tickets: {team} {place}: 1 to replace (drift): KeyName"),
            format!("{receiver}-tickets: {team} {place}: 1 still drifted: InstanceType"),
            format!("{receiver}-tickets: {team}-web {place}: 2 to replace (outdated): ImageId"),
            format!("{receiver}-tickets: {team}-idle {place}: its rollout failed, stalled or was rolled back"),
        ]);
    }
    let sent = eventually("every alert is sent", || {
        let line = |alert: &Value| {
            let [receiver, summary] = [&alert["receiver"], &alert["annotations"]["summary"]].map(|text| text.as_str());
            format!("{}: {}", receiver.unwrap(), summary.unwrap())
        };
        let sent = BTreeSet::from_iter(monitor.received().iter().map(line));
        (sent.len() >= expected.len()).then_some(sent)
    });
    assert_eq!(sent, expected);
}

#[test]
#[ignore = "needs Prometheus and Alertmanager"]
fn every_query_of_the_dashboard_returns_data() {
    // The demo has every kind of finding, but calls no API and labels no team.
    let cloud = Cloud::start(estate_of(&[OURS]));
    let of_team = Sandbox::with(&cloud.url);
    declare_apart(&of_team, &[OURS]);
    let daemon = of_team.serve("--config teams.toml");
    daemon.scan();
    let sandbox = Sandbox::offline();
    let demo = sandbox.start(sandbox.command("demo --listen 127.0.0.1:0"));
    let monitor = Monitor::start(&[&daemon, &demo]);
    let all =
        [("$account", ".*"), ("$region", ".*"), ("$tag", "tag_team"), ("$value", ".*"), ("$__rate_interval", "1m")];
    let dashboard: Value = serde_json::from_str(&replaced(DASHBOARD, &all)).unwrap();

    let panels = dashboard["panels"].as_array().unwrap();
    let targets = Vec::from_iter(panels.iter().flat_map(|panel| panel["targets"].as_array().unwrap()));
    assert_eq!(targets.len(), DASHBOARD.matches(r#""expr""#).count());
    for target in targets {
        let series = monitor.sees(target["expr"].as_str().unwrap());
        for part in target["legendFormat"].as_str().unwrap_or_default().split("{{").skip(1) {
            assert!(series["metric"][part.split_once("}}").unwrap().0].is_string(), "{target} gave {series}");
        }
    }
    for variable in dashboard["templating"]["list"].as_array().unwrap().iter().filter(|one| one["type"] == "query") {
        let arguments = variable["query"].as_str().unwrap().trim_start_matches("label_values(").trim_end_matches(')');
        let (selector, label) = arguments.rsplit_once(", ").unwrap();
        let those_with_label = format!("{selector} unless on ({label}) vector(0)");
        assert!(monitor.sees(&those_with_label)["metric"][label].is_string(), "{variable}");
    }
}
