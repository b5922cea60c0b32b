//! The daemon's pages at 100,000 instances: how long each takes, how large it is, and the memory that they add.

use std::time::Instant;

use crate::measure::{RUNS, median};
use crate::scans::start;
use crate::support::binary::{Daemon, eventually};
use crate::support::generate;

const PAGES: [&str; 9] = [
    "/",
    "/findings?page=1000",
    "/findings?q=node-7777",
    "/inventory",
    "/inventory?page=2000",
    "/inventory?q=node-7777",
    "/images",
    "/resources?status=in_sync",
    "/templates",
];

fn resident_mebibytes(daemon: &Daemon) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", daemon.pid())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim().trim_end_matches(" kB").parse::<u64>().unwrap() / 1024
}

pub fn run(count: usize, seed: u64) {
    let (_cloud, sandbox, _) = start(generate::declared_instances(count, seed));
    let daemon = sandbox.serve("all.yaml --config unpaced.toml");
    let heading = format!("<h1>{count} instances<");
    eventually("its first scan is shown", || daemon.get("/inventory").1.contains(&heading).then_some(()));
    let before = resident_mebibytes(&daemon);
    for path in PAGES {
        let once = || {
            let start = Instant::now();
            let (status, page) = daemon.get(path);
            assert_eq!(status, 200);
            (start.elapsed(), page.len())
        };
        let (time, bytes) = median((0..RUNS).map(|_| once()));
        println!("{count} instances, GET {path:<36} {:>7} ms {:>5} KiB", time.as_millis(), bytes / 1024);
    }
    println!("  the daemon holds {before} MiB before those, and {} MiB after", resident_mebibytes(&daemon));
}
