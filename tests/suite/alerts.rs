//! The alert rules, scrape config and dashboard in `config/`, in the real Prometheus and Alertmanager.

use std::collections::BTreeSet;
use std::fs::File;
use std::sync::{Arc, Mutex};

use reqwest::Url;
use serde_json::{Value, json};

use crate::support::binary::{Daemon, Process, Run, Sandbox, eventually, http};
use crate::support::cloud::{Cloud, RUNTIME};
use crate::support::estate::{ACCOUNT, Estate, REGION};

const RULES: &str = include_str!("../../config/alerts.yml");
const SCRAPE: &str = include_str!("../../config/prometheus.yml");
const DASHBOARD: &str = include_str!("../../config/dashboard.json");
const RUNBOOK: &str = include_str!("../../docs/alerts.md");

/// A link to this owner breaks unless it is escaped.
const GROUP: &str = "web & api#1";

fn replaced(text: &str, pairs: &[(&str, &str)]) -> String {
    pairs.iter().fold(text.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old:?} is no longer there to replace");
        text.replace(old, new)
    })
}

/// Starts a server on a port of its own choice, which its log then gives.
fn start(sandbox: &Sandbox, program: &str, arguments: &[&str]) -> (Process, String) {
    let (mut command, log) = (sandbox.program(program), format!("{program}.log"));
    command.args(arguments).args(["--web.listen-address=127.0.0.1:0", "--log.format=json"]);
    let mut process = Process(command.stderr(File::create(sandbox.path(&log)).unwrap()).spawn().unwrap());
    let address = eventually(program, || {
        let log = sandbox.read(&log);
        assert!(process.0.try_wait().unwrap().is_none(), "{program} stopped: {log}");
        let mut lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        Some(lines.find(|line| line["msg"] == "Listening on")?["address"].as_str()?.to_owned())
    });
    (process, address)
}

/// Prometheus on the shipped config and rules, and an Alertmanager that sends each alert to a webhook.
struct Monitor {
    prometheus: String,
    received: Arc<Mutex<Vec<Value>>>,
    _servers: [Process; 2],
    _sandbox: Sandbox,
}

impl Monitor {
    fn start(daemons: &[&Daemon]) -> Self {
        let (sandbox, received) = (Sandbox::offline(), Arc::new(Mutex::new(Vec::new())));
        let (listener, inbox) =
            (RUNTIME.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap(), received.clone());
        let webhook = format!("http://{}/", listener.local_addr().unwrap());
        let receive = axum::routing::post(move |axum::Json(body): axum::Json<Value>| async move {
            inbox.lock().unwrap().extend_from_slice(body["alerts"].as_array().unwrap());
        });
        RUNTIME.spawn(axum::serve(listener, axum::Router::new().route("/", receive)).into_future());

        let routing = json!({
            "route": {"receiver": "test", "group_by": ["..."], "group_wait": "0s", "group_interval": "1s"},
            "receivers": [{"name": "test", "webhook_configs": [{"url": webhook}]}],
        });
        let (alertmanager, address) = start(
            sandbox.write("alertmanager.yml", routing.to_string()),
            "prometheus-alertmanager",
            &["--config.file=alertmanager.yml", "--storage.path=alertmanager", "--cluster.listen-address="],
        );

        // Hours become seconds, and minutes next to nothing.
        let shorter = [(" * 3600", ""), (" * 60", " * 0"), ("for: 5m", "for: 1s")];
        let targets = json!(Vec::from_iter(daemons.iter().map(|daemon| daemon.url.trim_start_matches("http://"))));
        let here = [(": 1m", ": 1s"), ("127.0.0.1:9093", &address), (r#"["127.0.0.1:9753"]"#, &targets.to_string())];
        sandbox.write("alerts.yml", replaced(RULES, &shorter)).write("prometheus.yml", replaced(SCRAPE, &here));
        let (server, prometheus) =
            start(&sandbox, "prometheus", &["--config.file=prometheus.yml", "--storage.tsdb.path=tsdb"]);
        Self { prometheus, received, _servers: [server, alertmanager], _sandbox: sandbox }
    }

    /// The first series that the query gives, once it gives any.
    fn sees(&self, query: &str) -> Value {
        let url = Url::parse_with_params(&format!("http://{}/api/v1/query", self.prometheus), [("query", query)]);
        let url = url.unwrap();
        eventually(query, || {
            let (status, body) = http("GET", url.as_str(), &[]).filter(|(status, _)| *status != 503)?;
            assert_eq!(status, 200, "{query}: {body}");
            serde_json::from_str::<Value>(&body).unwrap()["data"]["result"].get(0).cloned()
        })
    }

    fn receives(&self, name: &str, status: &str) -> Value {
        eventually(&format!("{name} is {status}"), || {
            let received = self.received.lock().unwrap();
            received.iter().find(|alert| alert["labels"]["alertname"] == name && alert["status"] == status).cloned()
        })
    }
}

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
    assert_eq!(alert["labels"]["severity"], "critical");
    let filter = format!("owner=web+%26+api%231&kind=outdated&replacement=required&account={ACCOUNT}&region={REGION}");
    assert_eq!(
        alert["annotations"],
        json!({
            "summary": format!("{GROUP} in {ACCOUNT} {REGION}: 3 to replace (outdated)"),
            "page": format!("{url}/findings?{filter}"),
            "runbook": format!("{url}/runbook#fleetdriftreplacementneeded"),
        })
    );

    change_image(&cloud, &daemon, "ami-00000001");
    monitor.receives("FleetdriftReplacementNeeded", "resolved");
    let received = monitor.received.lock().unwrap();
    let distinct = BTreeSet::from_iter(received.iter().map(|alert| alert["labels"].to_string()));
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
fn every_query_of_the_dashboard_returns_data() {
    // The demo has every kind of finding, but calls no API.
    let ((_cloud, _sandbox, daemon), sandbox) = (watched_group(), Sandbox::offline());
    let demo = sandbox.start(sandbox.command("demo --listen 127.0.0.1:0"));
    let monitor = Monitor::start(&[&daemon, &demo]);
    let all = [("$account", ".*"), ("$region", ".*"), ("$__rate_interval", "1m")];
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
        assert!(monitor.sees(selector)["metric"][label].is_string(), "{variable}");
    }
}
