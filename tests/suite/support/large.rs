//! Inputs that are large in one way, and what it takes to see how much memory they cost.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use super::binary::{Daemon, Process, Sandbox, manifest};
use super::estate::Estate;

/// Records instances in `live`, and declares them in `all.yaml`. Each differs in so many tags.
pub fn heavily_drifted(sandbox: &Sandbox, instances: usize, tags: usize) {
    let mut estate = Estate::default();
    let mut manifests = String::new();
    for number in 0..instances {
        let id = format!("i-{number:017x}");
        let live = (0..tags).map(|tag| json!({"Key": format!("key{tag}"), "Value": format!("live-{number}")}));
        estate.launch(&id, json!({"Tags": Value::from_iter(live)}));
        let declared = Value::from_iter((0..tags).map(|tag| json!({"key": format!("key{tag}"), "value": "declared"})));
        manifests += &manifest("Instance", &format!("node-{number}"), &id, &format!("tags: {declared}"));
    }
    estate.record(&sandbox.path("live"));
    sandbox.write("all.yaml", manifests);
}

/// Stacks `app0` and so on, with their templates in `templates`. The first `with_instance` have an instance whose key
/// pair has drifted, and the rest a queue.
pub fn stacks(estate: &mut Estate, sandbox: &Sandbox, count: usize, with_instance: usize) {
    for number in 0..count {
        let name = format!("app{number}");
        let logical_id = format!("Main{number}");
        let id = format!("i-{number:017x}");
        let (kind, properties) = if number < with_instance {
            estate.launch(&id, json!({"KeyName": "other"}));
            ("EC2::Instance", json!({"KeyName": "ops"}))
        } else {
            ("SQS::Queue", json!({}))
        };
        let description = format!("Application {number}");
        let resource = json!({"Type": format!("AWS::{kind}"), "Properties": properties});
        let template = json!({"Description": description, "Resources": {&logical_id: resource}}).to_string();
        estate.add_stack(&name, &template, &[(&logical_id, kind, &id)], json!({"Description": description}));
        sandbox.write(&format!("templates/{name}.json"), template);
    }
}

/// Records one template's versions in `live`, and declares each in `all.yaml` with no number.
pub fn unnumbered_versions(sandbox: &Sandbox, count: usize, image: impl Fn(usize) -> String) {
    let mut estate = Estate::default();
    let mut manifests = String::new();
    for number in 0..count {
        estate.add_version("web", json!({"ImageId": image(number), "KeyName": "ops"}));
        let properties =
            format!("launchTemplateName: web, launchTemplateData: {{imageID: {}, keyName: ops}}", image(number));
        manifests += &manifest("LaunchTemplateVersion", &format!("v{number}"), "", &properties);
    }
    estate.record(&sandbox.path("live"));
    sandbox.write("all.yaml", manifests);
}

/// A monorepo in `repository`, of other tools' files and of root modules that call one shared module. One manifest is
/// ours.
pub fn repository(sandbox: &Sandbox, files: usize) {
    let variables: String = (0..200).map(|number| format!("variable \"v{number}\" {{\n  default = 1\n}}\n")).collect();
    sandbox.write("repository/modules/queue/variables.tf", variables);
    sandbox.write("repository/web.yaml", manifest("Instance", "web", "i-a", ""));
    for number in 0..files {
        let (name, text) = match number % 10 {
            0 => ("main.tf".to_owned(), "module \"queue\" {\n  source = \"../../modules/queue\"\n}\n".to_owned()),
            1..5 => {
                (format!("{number}.yaml"), format!("apiVersion: v1\nkind: Service\nmetadata: {{name: s{number}}}\n"))
            }
            5..9 => (format!("{number}.json"), json!({"name": number}).to_string()),
            _ => ("NOTES".to_owned(), format!("Service {number}\n")),
        };
        sandbox.write(&format!("repository/team{}/service{}/{name}", number / 1000, number / 10), text);
    }
}

/// One of the numbers that Linux gives of a process, such as `VmHWM` in KiB. `None` once it has ended.
pub fn status(pid: u32, name: &str) -> Option<usize> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
    line.split_whitespace().next()?.parse().ok()
}

pub struct Printed {
    pub bytes: usize,
    /// The most memory that the process had taken while it still had more to print, in KiB.
    pub peak: usize,
}

/// For a command that prints more than a pipe holds.
pub fn printed(sandbox: &Sandbox, arguments: &str) -> Printed {
    let mut process = Process(sandbox.command(arguments).stdout(Stdio::piped()).spawn().unwrap());
    let mut stdout = process.0.stdout.take().unwrap();
    let mut printed = Printed { bytes: 0, peak: 0 };
    let mut buffer = vec![0; 1 << 16];
    loop {
        let read = stdout.read(&mut buffer).unwrap();
        if read == 0 {
            return printed;
        }
        printed.bytes += read;
        printed.peak = status(process.0.id(), "VmHWM").unwrap_or(printed.peak);
    }
}

/// Asks as a proxy does, over HTTP/1.0, and reads nothing.
pub fn stalled_reader(daemon: &Daemon, path: &str) -> TcpStream {
    let mut stream = TcpStream::connect(daemon.url.trim_start_matches("http://")).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(90))).unwrap();
    write!(stream, "GET {path} HTTP/1.0\r\nhost: localhost\r\n\r\n").unwrap();
    stream
}
