//! The daemon with 10,000 findings: what a scan costs it, and scrapes while it scans.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use crate::measure::{RUNS, median};
use crate::scans::start;
use crate::support::binary::{Daemon, eventually, http};
use crate::support::generate;

/// The first half time the scan, and the second half time scrapes during one.
const SCANS: usize = 40;

fn scrape(daemon: &Daemon) -> Duration {
    let start = Instant::now();
    let mut answer = Vec::with_capacity(8 << 20);
    let mut stream = TcpStream::connect(daemon.url.trim_start_matches("http://")).unwrap();
    stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
    assert!(stream.read_to_end(&mut answer).unwrap() > 1 << 20);
    start.elapsed()
}

pub fn run(seed: u64) {
    let mut planted = generate::declared_instances(10_000, seed);
    for instance in planted.estate.instances.values_mut() {
        instance["KeyName"] = "other".into();
    }
    let (_cloud, sandbox, _) = start(planted);
    sandbox
        .write("c.toml", "[scan]\nrate_share = 0\n[cloudtrail]\nenabled = false")
        .json("check all.yaml --db fleetdrift.db", 1);
    let size = || std::fs::metadata(sandbox.path("fleetdrift.db")).unwrap().len();
    let before = size();
    let daemon = sandbox.serve("all.yaml --config c.toml");
    eventually("its first scan ends", || daemon.events("scan finished").pop());
    assert_eq!(daemon.metric("findings", &[]), Some(10_000.0));
    println!("/metrics with 10000 findings: {:.1?}", median((0..RUNS).map(|_| scrape(&daemon))));
    let mut scrapes = Vec::new();
    for number in 1..SCANS {
        http("POST", &format!("{}/api/v1/scans", daemon.url), &[]).unwrap();
        while daemon.events("scan finished").len() <= number {
            if number > SCANS / 2 {
                scrapes.push(scrape(&daemon));
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    }
    scrapes.sort();
    let [half, most, all] = [50, 95, 100].map(|percent| scrapes[(scrapes.len() - 1) * percent / 100]);
    println!("  during scans: median {half:.1?}, 95th percentile {most:.1?}, slowest {all:.1?} of {}", scrapes.len());
    let unscraped = daemon.events("scan finished").into_iter().skip(1).take(SCANS / 2);
    let milliseconds = unscraped.map(|scan| (scan["seconds"].as_f64().unwrap() * 1000.0) as u64);
    println!("an unchanged scan: {} ms", median(milliseconds));
    assert!(daemon.terminate().success());
    println!("  adds {} bytes to a database of {} MiB", (size() - before) / SCANS as u64, before >> 20);
}
