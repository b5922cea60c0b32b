//! Reading stacks under the default pacing, where the rate of calls is all that counts.

use std::time::Instant;

use crate::measure::sized;
use crate::support::binary::{Sandbox, eventually, findings};
use crate::support::cloud::Cloud;
use crate::support::estate::Estate;
use crate::support::large;

pub fn run() {
    check("100 stacks with an instance each, --stack '*'", 100, 100, "--stack *");
    check("one template among 1,500 stacks", sized(1500), 1, "templates/app0.json");
    daemon();
}

fn deployed(count: usize, with_instance: usize) -> (Cloud, Sandbox) {
    let cloud = Cloud::start(Estate::default());
    let sandbox = Sandbox::with(&cloud.url);
    cloud.edit(|estate| large::stacks(estate, &sandbox, count, with_instance));
    (cloud, sandbox)
}

fn check(label: &str, count: usize, with_instance: usize, arguments: &str) {
    let (cloud, sandbox) = deployed(count, with_instance);
    let start = Instant::now();
    assert_eq!(findings(&sandbox.json(&format!("check {arguments}"), 1)).len(), with_instance);
    println!("{label}: {:.1?}, {} calls", start.elapsed(), cloud.take_calls().values().sum::<usize>());
}

/// As 9,000 stacks are to the default deadline.
fn daemon() {
    const STACKS: usize = 150;
    let (cloud, sandbox) = deployed(STACKS, STACKS);
    sandbox.write("fleetdrift.toml", "[scan]\ndeadline = '10s'");
    let start = Instant::now();
    let daemon = sandbox.serve("--stack *");
    let report = eventually("a scan is whole", || Some(daemon.scan()).filter(|report| report["complete"] == true));
    assert_eq!(findings(&report).len(), STACKS);
    let scans = daemon.events("scan finished").len();
    let calls: usize = cloud.take_calls().values().sum();
    println!(
        "a daemon with {STACKS} stacks and a deadline of 10 s: whole in {:.1?}, {scans} scans, {calls} calls",
        start.elapsed()
    );
    daemon.scan();
    println!("  its next scan: {} calls", cloud.take_calls().values().sum::<usize>());
}
