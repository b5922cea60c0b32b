//! Runs the real binary in a folder of its own, where it can reach nothing but loopback.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::cloud::RUNTIME;
use super::estate::REGION;

pub struct Sandbox {
    folder: tempfile::TempDir,
    endpoint: String,
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Polls until `look` gives something. The limit is generous: it ends a failed test, and measures nothing.
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(90), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(40));
    }
}

/// The status and body, or `None` if nothing answers.
pub fn http(method: &str, url: &str, headers: &[(&str, &str)]) -> Option<(u16, String)> {
    RUNTIME.block_on(async {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let mut request = client.request(method.parse().unwrap(), url);
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let response = request.send().await.ok()?;
        Some((response.status().as_u16(), response.text().await.ok()?))
    })
}

impl Sandbox {
    /// With nothing at its AWS endpoint.
    pub fn offline() -> Self {
        Self::with("http://127.0.0.1:9")
    }

    pub fn with(endpoint: &str) -> Self {
        Self { folder: tempfile::tempdir().unwrap(), endpoint: endpoint.into() }
    }

    pub fn endpoint(&self) -> &str {
        &self.endpoint
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// In one step, so that a daemon never sees half of it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(".next"), content).unwrap();
        std::fs::rename(self.path(".next"), self.path(name)).unwrap();
        self
    }

    /// As an apply leaves a local state: written into a file that was made some seconds before.
    pub fn write_in_place(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let file = std::fs::File::options().write(true).open(self.write(name, content).path(name)).unwrap();
        file.set_modified(std::time::SystemTime::now() + Duration::from_secs(3)).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.path(name)).unwrap()).into_owned()
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env_clear().env("HOME", self.folder.path()).stdin(Stdio::null());
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path))).envs([
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("ALIBABA_CLOUD_ECS_METADATA_DISABLED", "true"),
            ("CHECKPOINT_DISABLE", "1"),
            ("AWS_ACCESS_KEY_ID", "dummy"),
            ("AWS_SECRET_ACCESS_KEY", "dummy-secret"),
            ("AWS_REGION", REGION),
            ("AWS_ENDPOINT_URL", &self.endpoint),
            ("ALIBABA_CLOUD_ENDPOINT", &self.endpoint),
        ]);
        command
    }

    /// The arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_fleetdrift"));
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Runs with `--format json`, and holds the exit status to `code`.
    #[track_caller]
    pub fn json(&self, arguments: &str, code: i32) -> Value {
        let run = self.run(&format!("{arguments} --format json"));
        assert_eq!(run.code, code, "{}\n{}", run.stderr, run.stdout.chars().take(6000).collect::<String>());
        serde_json::from_str(&run.stdout).unwrap_or_else(|error| panic!("{error}: {run:?}"))
    }

    /// A daemon on a free port, which scans at start and when it is told to.
    pub fn serve(&self, arguments: &str) -> Daemon {
        self.start(self.command(&format!("serve --listen 127.0.0.1:0 --schedule 1h {arguments}")))
    }

    pub fn start(&self, mut command: Command) -> Daemon {
        let log = self.path("daemon.log");
        let child = command
            .env("FLEETDRIFT_LOG_FORMAT", "json")
            .stdout(Stdio::null())
            .stderr(File::create(&log).unwrap())
            .spawn()
            .unwrap();
        let mut daemon = Daemon { child: Process(child), log, url: String::new(), authorization: None };
        let address = eventually("the daemon listens", || {
            assert!(daemon.child.0.try_wait().unwrap().is_none(), "the daemon stopped: {}", self.read("daemon.log"));
            daemon.events("listening").pop()
        });
        daemon.url = format!("http://127.0.0.1:{}", address["address"].as_str().unwrap().rsplit(':').next().unwrap());
        daemon
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Holds it to exit 2, with each of `words` on standard error.
    #[track_caller]
    pub fn refused(&self, words: &[&str]) {
        assert!(self.code == 2 && words.iter().all(|word| self.stderr.contains(word)), "wanted {words:?} in {self:?}");
    }
}

/// Killed when it is dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub struct Daemon {
    child: Process,
    log: PathBuf,
    pub url: String,
    authorization: Option<String>,
}

impl Daemon {
    /// Sends this token with each request.
    pub fn signed_in(self, token: &str) -> Self {
        Self { authorization: Some(format!("Bearer {token}")), ..self }
    }

    pub fn request(&self, method: &str, path: &str) -> (u16, String) {
        let headers = Vec::from_iter(self.authorization.as_deref().map(|value| ("authorization", value)));
        http(method, &format!("{}{path}", self.url), &headers).unwrap()
    }

    pub fn get(&self, path: &str) -> (u16, String) {
        self.request("GET", path)
    }

    /// The log's lines that have this message.
    pub fn events(&self, message: &str) -> Vec<Value> {
        let log = std::fs::read_to_string(&self.log).unwrap();
        log.lines()
            .filter(|line| line.contains(message))
            .filter_map(|line| serde_json::from_str::<Value>(line).ok())
            .filter(|line| line["message"] == message)
            .collect()
    }

    /// The report of a scan that starts after now.
    pub fn scan(&self) -> Value {
        std::thread::sleep(Duration::from_millis(2));
        let asked = chrono::Utc::now() - chrono::Duration::milliseconds(1);
        assert_eq!(self.request("POST", "/api/v1/scans").0, 202);
        self.scan_started_after(asked)
    }

    /// Waits for such a scan, and asks for none.
    pub fn scan_started_after(&self, asked: chrono::DateTime<chrono::Utc>) -> Value {
        eventually("a scan ends", || {
            let report: Value = serde_json::from_str(&self.get("/api/v1/report").1).unwrap();
            let is_pending = report["errors"].to_string().contains("has not finished");
            let started_at: chrono::DateTime<chrono::Utc> = report["started_at"].as_str()?.parse().unwrap();
            if started_at >= asked && !is_pending { Some(report) } else { None }
        })
    }

    /// The sum of the series of `name` that have all these labels, or `None` if there is none.
    pub fn metric(&self, name: &str, labels: &[(&str, &str)]) -> Option<f64> {
        let metrics = self.get("/metrics").1;
        let full_name = format!("fleetdrift_{name}");
        let mut sum = None;
        for line in metrics.lines() {
            let is_named = line.strip_prefix(&full_name).is_some_and(|rest| rest.starts_with(['{', ' ']));
            if is_named && labels.iter().all(|(label, value)| has_label(line, label, value)) {
                let number: f64 = line.rsplit(' ').next().unwrap().parse().unwrap();
                *sum.get_or_insert(0.0) += number;
            }
        }
        sum
    }

    pub fn pid(&self) -> u32 {
        self.child.0.id()
    }

    pub fn signal(&self, name: &str) {
        assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.pid())]).status().unwrap().success());
    }

    pub fn terminate(mut self) -> ExitStatus {
        self.signal("TERM");
        eventually("the daemon stops", || self.child.0.try_wait().unwrap())
    }
}

fn has_label(series: &str, label: &str, value: &str) -> bool {
    let pair = format!("{label}=\"{value}\"");
    series.contains(&format!("{{{pair}")) || series.contains(&format!(",{pair}"))
}

/// Each finding as `kind id field,field`, sorted.
pub fn findings(report: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for finding in report["findings"].as_array().unwrap() {
        let kind = finding["kind"].as_str().unwrap();
        let id = finding["resource"]["id"].as_str().unwrap_or("-");
        let differences = finding["differences"].as_array().unwrap();
        let mut fields: Vec<_> = differences.iter().map(|difference| difference["field"].as_str().unwrap()).collect();
        fields.sort_unstable();
        lines.push(format!("{kind} {id} {}", fields.join(",")).trim_end().to_owned());
    }
    lines.sort();
    lines
}

/// Each unverified field as `id field: reason`.
pub fn unverified(report: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for checked in report["resources"].as_array().unwrap() {
        let id = checked["resource"]["id"].as_str().unwrap_or("-");
        for unverified in checked["unverified"].as_array().unwrap() {
            let field = unverified["field"].as_str().unwrap();
            let reason = unverified["reason"].as_str().unwrap();
            lines.push(format!("{id} {field}: {reason}"));
        }
    }
    lines
}

/// A provider-aws manifest. `external_name` may be empty, and `properties` is flow-style YAML without its braces.
pub fn manifest(kind: &str, name: &str, external_name: &str, properties: &str) -> String {
    format!(
        "---
apiVersion: ec2.aws.crossplane.io/v1alpha1
kind: {kind}
metadata:
  name: {name}
  annotations: {{crossplane.io/external-name: '{external_name}'}}
spec:
  forProvider: {{region: {REGION}, {properties}}}
"
    )
}
