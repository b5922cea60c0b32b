//! Gathers all that fleetdrift prints, serves, stores and logs about an estate, and searches it for secrets.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::Command;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fleetdrift::report::ReportFormat;
use serde_json::{Value, json};

use super::SECRET;
use crate::check::one_instance;
use crate::support::alibaba;
use crate::support::binary::{Run, Sandbox, manifest};

const LIBRARIES: &str = "trace,aws_config=trace,aws_sigv4=trace,aws_smithy_runtime=trace,aws_sdk_ec2=trace,\
                         hyper=trace,hyper_util=trace,reqwest=trace,kube_client=trace,sqlx=trace";

/// A secret that says where it was planted.
pub fn marker(place: &str) -> String {
    format!("{SECRET}{place}")
}

pub fn base64(bytes: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(bytes)
}

/// In base64. It is not compressed, so that the search sees through it.
pub fn gzip(text: &str) -> String {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    encoder.write_all(text.as_bytes()).unwrap();
    base64(encoder.finish().unwrap())
}

/// The text around the first secret in it: as it is, or in base64 at any alignment.
fn leak(text: &str) -> Option<&str> {
    // The loopback Alibaba Cloud takes and issues keys of its own.
    let secrets = [SECRET, alibaba::SECRET, alibaba::OIDC_TOKEN, "secret-STS.", "token-STS."];
    let encoded = |secret: &str, skip: usize| base64(&secret[skip..][..(secret.len() - skip) / 3 * 3]);
    let forms = |secret: &str| [secret.to_owned(), encoded(secret, 0), encoded(secret, 1), encoded(secret, 2)];
    let at = secrets.into_iter().flat_map(forms).find_map(|form| text.find(&form))?;
    Some(&text[text.floor_char_boundary(at.saturating_sub(80))..text.floor_char_boundary(at + 60)])
}

pub struct Search<'a> {
    sandbox: &'a Sandbox,
    variables: Vec<(&'a str, String)>,
    /// By the command, route or file that gave it.
    pub seen: BTreeMap<String, String>,
}

impl<'a> Search<'a> {
    pub fn new(sandbox: &'a Sandbox, variables: &[(&'a str, String)]) -> Self {
        Self { sandbox, variables: variables.into(), seen: BTreeMap::new() }
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.sandbox.command(arguments);
        command.envs([("FLEETDRIFT_LOG", "trace"), ("RUST_LOG", "trace")]).envs(self.variables.iter().cloned());
        command.env("AWS_SECRET_ACCESS_KEY", marker("SecretKey")).env("AWS_SESSION_TOKEN", marker("SessionToken"));
        command.env("FLEETDRIFT_TOKEN", marker("Token"));
        command
    }

    pub fn keep(&mut self, place: &str, text: &str) {
        self.seen.entry(place.into()).or_default().push_str(text);
    }

    pub fn run(&mut self, arguments: &str) -> Run {
        let run = Run::of(&mut self.command(arguments));
        assert!(!run.stderr.contains("--help"), "{arguments}: {}", run.stderr);
        self.keep(arguments, &run.stdout);
        self.keep(arguments, &run.stderr);
        run
    }

    /// Scans before and after `change`, and returns the last report. `sources` are the arguments of a scan.
    pub fn everywhere(&mut self, sources: &str, change: impl FnOnce()) -> Value {
        let daemon = self.sandbox.start(self.command(&format!("serve --listen 127.0.0.1:0 {sources}")));
        let daemon = daemon.signed_in(&marker("Token"));
        daemon.scan();
        let between = chrono::Utc::now().format("%FT%T%.3fZ");
        change();
        let report = daemon.scan();

        let mut routes = Vec::from(
            ["/", "/findings", "/templates", "/specs", "/runbook", "/metrics", "/healthz", "/api/v1/openapi.json"]
                .map(String::from),
        );
        routes.extend([format!("/api/v1/changes?from={between}"), format!("/api/v1/report?at={between}")]);
        for format in ReportFormat::ALL.iter().map(|format| format.as_str()) {
            routes.push(format!("/api/v1/report?format={format}"));
            self.run(&format!("check {sources} --all --format {format}"));
            self.run(&format!("report --all --format {format}"));
        }
        let mut commands = vec![format!("changes --from {between}"), format!("doctor {sources}")];
        let listed = ["resources", "findings"].iter().flat_map(|list| report[list].as_array().unwrap());
        for id in std::collections::BTreeSet::from_iter(listed.filter_map(|one| one["resource"]["id"].as_str())) {
            routes.extend([format!("/resource?id={id}"), format!("/api/v1/resources/{id}")]);
            commands.push(format!("history {id}"));
            if id.starts_with("lt-") && !id.contains(':') {
                routes.push(format!("/templates?id={id}"));
                commands.extend([format!("versions {id}"), format!("versions {id} 1 2")]);
            }
        }
        for command in commands {
            self.run(&command);
            self.run(&format!("{command} --format json"));
        }
        self.run("ignore");
        self.run("backup fleetdrift.db.copy");
        self.keep("/readyz", &daemon.get("/readyz").1);
        self.keep("/scan", &daemon.request("POST", "/scan").1);
        for route in routes {
            let (status, body) = daemon.get(&route);
            assert!([200, 404].contains(&status), "{route}: {body}");
            self.keep(&route, &body);
        }

        // The side files are there only while it runs.
        for file in ["fleetdrift.db-wal", "fleetdrift.db-shm", "fleetdrift.db.lock", "fleetdrift.db.copy"] {
            self.keep(file, &self.sandbox.read(file));
        }
        assert!(daemon.terminate().success());
        for file in ["fleetdrift.db", "daemon.log"] {
            self.keep(file, &self.sandbox.read(file));
        }
        for filter in ["error", "warn", "info", "debug", "trace", LIBRARIES] {
            let mut command = self.command(&format!("check {sources} --db fleetdrift.db"));
            self.keep(filter, &Run::of(command.envs([("FLEETDRIFT_LOG", filter), ("RUST_LOG", filter)])).stderr);
        }
        report
    }

    pub fn validate(&mut self, paths: &str) -> Value {
        self.run(&format!("validate {paths}"));
        serde_json::from_str(&self.run(&format!("validate {paths} --format json")).stdout).unwrap()
    }

    #[track_caller]
    pub fn assert_no_leak(&self) {
        let leaks = self.seen.iter().filter_map(|(place, text)| Some(format!("{place}: {:?}\n", leak(text)?)));
        let leaks = String::from_iter(leaks);
        assert!(leaks.is_empty(), "{leaks}");
    }
}

#[test]
fn a_marker_is_recognised_in_each_encoding() {
    for before in ["", "a", "ab"] {
        let text = format!("{before}{}", marker("Here"));
        assert!([base64(&text), gzip(&text), text].iter().all(|form| leak(form).is_some()));
    }
    assert_eq!(leak(&base64("nothing to hide here")), None);
}

#[test]
fn a_marker_in_what_is_no_secret_is_found_wherever_that_is_shown() {
    let (cloud, sandbox) = one_instance();
    let shown = marker("Shown");
    cloud.edit(|estate| {
        ["ops", &shown].iter().for_each(|key| estate.add_version("web", json!({"KeyName": key})));
        estate.change("i-a", json!({"KeyName": "old"}));
    });
    let manifests = manifest("Instance", &shown, "i-a", "keyName: old")
        + &manifest("LaunchTemplate", "web", "web", "launchTemplateName: web, launchTemplateData: {keyName: ops}");
    let mut search = Search::new(sandbox.write("all.yaml", manifests), &[]);
    search.validate("all.yaml");
    search.everywhere("all.yaml", || cloud.edit(|estate| estate.change("i-a", json!({"KeyName": shown}))));
    let places = "check,report,validate,history i-a,changes,versions lt-web 1 2,/findings,/resource?id=i-a,\
                  /metrics,/api/v1/report,/api/v1/resources/i-a,/api/v1/changes,fleetdrift.db-wal,fleetdrift.db.copy,\
                  daemon.log";
    for start in places.split(',') {
        let texts = Vec::from_iter(search.seen.iter().filter(|(place, _)| place.starts_with(start)));
        assert!(!texts.is_empty(), "nothing was gathered from {start}");
        texts.iter().for_each(|(place, text)| assert!(leak(text).is_some(), "{place}: {text}"));
    }
    assert!(leak(&search.seen["fleetdrift.db"]).is_some());
}
