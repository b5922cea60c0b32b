//! A daemon that is left running.
#![cfg(target_os = "linux")]

use serde_json::json;

use super::{churn, size};
use crate::support::binary::Sandbox;
use crate::support::cloud::Cloud;
use crate::support::generate;

#[test]
#[ignore = "a thousand scans take minutes"]
fn memory_and_the_log_are_flat_over_a_thousand_scans() {
    let planted = generate::declared_instances(8, 1);
    let cloud = Cloud::start(planted.estate);
    let sandbox = Sandbox::with(&cloud.url);
    sandbox.write("all.yaml", planted.manifests).write("c.toml", "retention = '1s'\n[scan]\nrate_share = 0");
    let daemon = sandbox.serve("all.yaml --config c.toml");
    let kilobytes = Vec::from_iter((0..1000).map(|round| {
        cloud.edit(|estate| {
            let (gone, new) = (format!("i-z{round}"), format!("i-z{}", round + 1));
            estate.instances.remove(&gone);
            estate.volumes.remove(&gone.replace("i-", "vol-"));
            estate.launch(&new, json!({}));
            churn(estate, round);
        });
        assert_eq!(daemon.scan()["complete"], true);
        assert_eq!(daemon.metric("scan_success", &[]), Some(1.0));
        let status = std::fs::read_to_string(format!("/proc/{}/status", daemon.pid())).unwrap();
        // Without the binary's own pages, which the kernel drops and reads again as it likes.
        let resident = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
        resident.trim().trim_end_matches(" kB").parse::<u64>().unwrap()
    }));
    // The allocator gives memory back in bursts, so single readings say little.
    let medians = Vec::from_iter(kilobytes.chunks(200).map(|readings| {
        let mut readings = readings.to_vec();
        *readings.select_nth_unstable(100).1
    }));
    println!("KiB resident: {medians:?}");
    assert!(medians[4] < medians[1] + 4096, "{medians:?}");
    assert!(size(&sandbox, "fleetdrift.db-wal") < 10_000_000);
}
