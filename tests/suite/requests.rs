//! Who may ask the daemon, and how much.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use crate::check::one_instance;
use crate::support::binary::{eventually, http};
use crate::support::cloud::Fault;

#[test]
fn reports_are_closed_to_strangers() {
    let (_cloud, sandbox) = one_instance();
    let status = |url: &str, method, path, headers: &[_]| http(method, &format!("{url}{path}"), headers).unwrap().0;
    let daemon = sandbox.write("proxy.toml", "allowed_hosts = ['drift.example']").serve("--config proxy.toml");
    daemon.scan();
    assert_eq!(
        ["drift.example", "rebound.example"].map(|host| status(
            &daemon.url,
            "GET",
            "/api/v1/report",
            &[("host", host)]
        )),
        [200, 403]
    );
    assert_eq!(status(&daemon.url, "POST", "/api/v1/scans", &[("origin", "https://other.example")]), 403);
    assert_eq!(
        ["/api/v1/report?format=xml", "/api/v1/report?at=soon", "/api/v1/report?at=2001-01-01"]
            .map(|path| daemon.get(path).0),
        [400, 400, 404]
    );
    drop(daemon);

    for (token, statuses) in [("", [403, 403, 403]), ("right", [401, 401, 200])] {
        let mut command = sandbox.command("serve --listen 0.0.0.0:0");
        command.env("FLEETDRIFT_TOKEN", token);
        let daemon = sandbox.start(command);
        assert_eq!(
            ["", "Bearer wrong", "Bearer right"].map(|given| status(
                &daemon.url,
                "GET",
                "/api/v1/report",
                &[("authorization", given)]
            )),
            statuses
        );
        assert_eq!(["/metrics", "/healthz", "/readyz"].map(|path| daemon.get(path).0), [200; 3]);
    }
}

#[test]
fn a_request_that_is_too_large_or_too_slow_is_ended_and_holds_back_no_scrape() {
    let (_cloud, sandbox) = one_instance();
    let daemon = sandbox.serve("");
    let send = |request: String| {
        let mut stream = TcpStream::connect(daemon.url.trim_start_matches("http://")).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(90))).unwrap();
        stream.write_all(request.as_bytes()).ok();
        stream
    };
    let status = |mut stream: TcpStream| {
        let mut start = [0; 12];
        let read = stream.read(&mut start).unwrap();
        String::from_utf8_lossy(&start[read.min(9)..read]).into_owned()
    };
    let post = |promised: usize, sent: usize| {
        format!("POST /sign-in HTTP/1.1\r\ncontent-length: {promised}\r\n\r\n{}", "x".repeat(sent))
    };
    let slow = [send(String::new()), send("GET /metrics HTTP/1.1\r\nx: ".into()), send(post(10, 5))];
    assert_eq!(status(send(post(1 << 30, 20_000))), "413");
    assert_eq!(status(send(format!("GET /metrics HTTP/1.1\r\nx: {}", "x".repeat(66_000)))), "431");
    assert_eq!(daemon.get("/metrics").0, 200);
    assert_eq!(slow.map(status), ["", "", "408"]);
}

#[test]
fn requests_for_a_scan_that_come_while_one_runs_are_one_request() {
    let (cloud, sandbox) = one_instance();
    let daemon = sandbox.serve("");
    eventually("the first scan ends", || daemon.events("scan finished").pop());
    cloud.fail("DescribeInstances", Fault::Slow(Duration::from_secs(5)), 0..1);
    for _ in 0..20 {
        assert_eq!(http("POST", &format!("{}/api/v1/scans", daemon.url), &[]).unwrap().0, 202);
    }
    daemon.scan();
    assert!((3..=4).contains(&cloud.take_calls()["DescribeInstances"]));
}
