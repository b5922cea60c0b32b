//! The real Prometheus and Alertmanager, on the files in `config/`.

use std::fs::File;
use std::sync::{Arc, Mutex};

use reqwest::Url;
use serde_json::{Value, json};

use super::binary::{Daemon, Process, Sandbox, eventually, http};
use super::cloud::RUNTIME;
use super::estate::merged;

pub const RULES: &str = include_str!("../../../config/alerts.yml");
const SCRAPE: &str = include_str!("../../../config/prometheus.yml");
const ROUTES: &str = include_str!("../../../config/alertmanager.yml");

pub fn replaced(text: &str, pairs: &[(&str, &str)]) -> String {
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

/// Prometheus on the shipped config and rules, and Alertmanager on the shipped routes, with a webhook for each
/// receiver.
pub struct Monitor {
    pub alertmanager: String,
    prometheus: String,
    received: Arc<Mutex<Vec<Value>>>,
    _servers: [Process; 2],
    _sandbox: Sandbox,
}

impl Monitor {
    pub fn start(daemons: &[&Daemon]) -> Self {
        let (sandbox, received) = (Sandbox::offline(), Arc::new(Mutex::new(Vec::new())));
        let (listener, inbox) =
            (RUNTIME.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap(), received.clone());
        let webhook = format!("http://{}/", listener.local_addr().unwrap());
        let receive = axum::routing::post(move |axum::Json(body): axum::Json<Value>| async move {
            for alert in body["alerts"].as_array().unwrap() {
                inbox.lock().unwrap().push(merged(alert.clone(), json!({"receiver": body["receiver"]})));
            }
        });
        RUNTIME.spawn(axum::serve(listener, axum::Router::new().route("/", receive)).into_future());

        let with_webhook = format!("  - webhook_configs: [{{url: '{webhook}'}}]\n    name: ");
        let at_once = "route:\n  group_wait: 0s\n  group_interval: 1s\n";
        let routing = replaced(ROUTES, &[("route:\n", at_once), ("  - name: ", &with_webhook)]);
        let (alertmanager, address) = start(
            sandbox.write("alertmanager.yml", routing),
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
        Self {
            alertmanager: format!("http://{address}"),
            prometheus,
            received,
            _servers: [server, alertmanager],
            _sandbox: sandbox,
        }
    }

    /// The first series that the query gives, once it gives any.
    pub fn sees(&self, query: &str) -> Value {
        let url = Url::parse_with_params(&format!("http://{}/api/v1/query", self.prometheus), [("query", query)]);
        let url = url.unwrap();
        eventually(query, || {
            let (status, body) = http("GET", url.as_str(), &[]).filter(|(status, _)| *status != 503)?;
            assert_eq!(status, 200, "{query}: {body}");
            serde_json::from_str::<Value>(&body).unwrap()["data"]["result"].get(0).cloned()
        })
    }

    /// Each notification of an alert so far, with its `receiver`.
    pub fn received(&self) -> Vec<Value> {
        self.received.lock().unwrap().clone()
    }

    pub fn receives(&self, name: &str, status: &str) -> Value {
        eventually(&format!("{name} is {status}"), || {
            self.received().into_iter().find(|alert| alert["labels"]["alertname"] == name && alert["status"] == status)
        })
    }
}
