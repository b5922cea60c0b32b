//! The memory that reports of a heavily drifted estate take: printed, and served to readers who stall.

use std::io::Read;
use std::time::{Duration, Instant};

use crate::measure::sized;
use crate::support::binary::{Sandbox, eventually};
use crate::support::large::{heavily_drifted, printed, stalled_reader, status};

const INSTANCES: usize = sized(5000);
const READERS: usize = 200;

pub fn run() {
    for fields in [10, 50] {
        println!("{INSTANCES} instances that each differ in {fields} fields");
        let sandbox = Sandbox::offline();
        heavily_drifted(&sandbox, INSTANCES, fields);
        for format in ["json", "sarif", "junit", "html", "markdown --all", "text"] {
            let start = Instant::now();
            let printed = printed(&sandbox, &format!("check all.yaml --live live --format {format}"));
            let (time, size, peak) = (start.elapsed().as_millis(), printed.bytes >> 20, printed.peak >> 10);
            println!("  check --format {format:<16} {time:>6} ms {peak:>5} MiB, printing {size} MiB");
        }
        serve(&sandbox);
    }
}

fn serve(sandbox: &Sandbox) {
    let daemon = sandbox.serve("all.yaml --live live");
    let mebibytes = |name| status(daemon.pid(), name).unwrap() >> 10;
    for scans in 1..=3 {
        eventually("a scan ends", || daemon.events("scan finished").get(scans - 1).cloned());
        if scans < 3 {
            daemon.request("POST", "/api/v1/scans");
        }
    }
    std::thread::sleep(Duration::from_secs(1));
    assert_eq!(daemon.metric("findings", &[]), Some(INSTANCES as f64));
    println!("  the daemon after three scans: {} MiB, and {} at most", mebibytes("VmRSS"), mebibytes("VmHWM"));

    for path in ["/api/v1/report?format=sarif", "/api/v1/report?format=sarif&kind=drift"] {
        let _readers = Vec::from_iter((0..READERS).map(|_| stalled_reader(&daemon, path)));
        std::thread::sleep(Duration::from_secs(2));
        let [scrape, report] = ["/metrics", path].map(|path| {
            let start = Instant::now();
            let mut head = [0; 12];
            stalled_reader(&daemon, path).read_exact(&mut head).unwrap();
            assert!(head.ends_with(b"200"));
            start.elapsed()
        });
        println!(
            "  with {READERS} stalled readers of {path}: {} MiB, and {} at most",
            mebibytes("VmRSS"),
            mebibytes("VmHWM")
        );
        println!("    the answer to a scrape begins in {scrape:.1?}, and to one more reader in {report:.1?}");
    }
}
