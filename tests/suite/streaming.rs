//! Large reports, and readers that are slow, many, or cut off.
#![cfg(target_os = "linux")]

use std::io::{ErrorKind, Read};
use std::net::TcpStream;
use std::process::Stdio;

use serde_json::Value;

use crate::support::binary::{Daemon, Sandbox, eventually};
use crate::support::large::{heavily_drifted, printed, stalled_reader, status};

const SARIF: &str = "/api/v1/report?format=sarif";
const INSTANCES: usize = 100;
const TAGS: usize = 40;

/// Its SARIF is some megabytes, which is more than the sockets hold.
fn serve() -> (Sandbox, Daemon) {
    let sandbox = Sandbox::offline();
    heavily_drifted(&sandbox, INSTANCES, TAGS);
    let daemon = sandbox.serve("all.yaml --live live");
    eventually("the first scan ends", || daemon.metric("scan_success", &[]).filter(|success| *success == 1.0));
    (sandbox, daemon)
}

fn assert_is_whole_sarif(text: &str) {
    let log: Value = serde_json::from_str(text).unwrap();
    assert_eq!(log["runs"][0]["results"].as_array().unwrap().len(), INSTANCES * TAGS);
}

fn stalled_midway(daemon: &Daemon) -> TcpStream {
    let mut reader = stalled_reader(daemon, SARIF);
    let mut start = [0; 12];
    reader.read_exact(&mut start).unwrap();
    assert!(start.ends_with(b"200"));
    reader
}

#[test]
fn each_format_comes_over_http_as_the_command_prints_it() {
    let (sandbox, daemon) = serve();
    for format in ["json", "sarif", "junit", "html", "markdown", "text"] {
        let (status, body) = daemon.get(&format!("/api/v1/report?format={format}"));
        let printed = sandbox.run(&format!("report --format {format}")).stdout;
        assert!(status == 200 && body.len() > 40_000 && printed.ends_with(&body), "{format}");
    }
    let mut over_a_proxy = String::new();
    stalled_reader(&daemon, SARIF).read_to_string(&mut over_a_proxy).unwrap();
    assert_is_whole_sarif(over_a_proxy.split_once("\r\n\r\n").unwrap().1);
}

#[test]
fn stalled_readers_hold_little_and_starve_no_one() {
    let (_sandbox, daemon) = serve();
    let report_kib = daemon.get(SARIF).1.len() >> 10;
    let before = status(daemon.pid(), "RssAnon").unwrap();
    let threads_before = status(daemon.pid(), "Threads").unwrap();

    let filtered = format!("{SARIF}&kind=drift");
    let paths = [SARIF, SARIF, &filtered].into_iter().cycle().take(240);
    let readers = Vec::from_iter(paths.map(|path| stalled_reader(&daemon, path)));
    assert_eq!(["/metrics", "/healthz", "/readyz", "/"].map(|path| daemon.get(path).0), [200; 4]);
    for path in [SARIF, &filtered] {
        assert_is_whole_sarif(&daemon.get(path).1);
    }
    let grown = status(daemon.pid(), "RssAnon").unwrap().saturating_sub(before);
    assert!(grown < readers.len() * report_kib / 8, "{grown} KiB more, for a report of {report_kib}");
    assert!(status(daemon.pid(), "Threads").unwrap() < threads_before + 60);
}

#[test]
fn a_reader_that_keeps_an_old_report_alive_is_cut_off_and_can_tell() {
    let (_sandbox, daemon) = serve();
    let reader = stalled_midway(&daemon);
    daemon.scan();
    daemon.scan();
    let error = eventually("the connection is reset", || reader.take_error().unwrap());
    assert_eq!(error.kind(), ErrorKind::ConnectionReset);
}

#[test]
fn a_body_that_the_daemons_death_cuts_short_does_not_look_whole() {
    let (_sandbox, daemon) = serve();
    let mut reader = stalled_midway(&daemon);
    drop(daemon);
    assert_eq!(reader.read_to_end(&mut Vec::new()).unwrap_err().kind(), ErrorKind::ConnectionReset);
}

#[test]
fn a_closed_pipe_keeps_the_verdict_and_a_full_disk_is_an_error() {
    let sandbox = Sandbox::offline();
    heavily_drifted(&sandbox, INSTANCES, 10);
    let checks = ["sarif", "junit", "html", "markdown --all"].map(|format| (format!("check --format {format}"), 1));
    for (command, verdict) in checks.into_iter().chain([("inventory --format csv".to_owned(), 0)]) {
        let mut command = sandbox.command(&format!("{command} all.yaml --live live"));
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(command.stdout(writer).status().unwrap().code(), Some(verdict), "{command:?}");
        let full = std::fs::File::create("/dev/full").unwrap();
        assert_eq!(command.stdout(full).stderr(Stdio::null()).status().unwrap().code(), Some(2), "{command:?}");
    }
}

#[test]
#[ignore = "it prints hundreds of megabytes"]
fn no_format_takes_much_more_memory_than_the_scan() {
    let sandbox = Sandbox::offline();
    heavily_drifted(&sandbox, 2000, 48);
    sandbox.run("check all.yaml --live live --db fleetdrift.db --format markdown");
    let of_json = printed(&sandbox, "report --format json");
    for format in ["sarif", "junit", "html", "markdown --all", "text"] {
        let printed = printed(&sandbox, &format!("report --format {format}"));
        let more = printed.peak.saturating_sub(of_json.peak) << 10;
        assert!(more < printed.bytes / 2, "{format} takes {more} bytes more than JSON, to print {}", printed.bytes);
    }
}
