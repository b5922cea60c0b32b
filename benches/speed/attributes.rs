//! A daemon that watches the attributes of 10,000 members, under the limits and with default settings.

use chrono::TimeDelta;
use serde_json::{Value, json};

use crate::measure::sized;
use crate::scans::start;
use crate::support::binary::{eventually, findings};
use crate::support::generate;

const GROUPS: usize = sized(100);
const MEMBERS_OF_EACH: usize = 100;

pub fn run(seed: u64) {
    let planted = generate::group_members(GROUPS, MEMBERS_OF_EACH, seed);
    let changed = fastrand::Rng::with_seed(seed).choice(planted.estate.instances.keys()).unwrap().clone();
    let (cloud, sandbox, planted) = start(planted);
    cloud.behave_as_if_distant();
    let daemon = sandbox.serve("");
    let print = |label: &str, report: &Value| {
        let seconds = daemon.events("scan finished").pop().unwrap()["seconds"].as_f64().unwrap();
        let calls = &report["scopes"][0]["api_calls"];
        let in_sync = &report["summary"]["resources"]["in_sync"];
        println!("{} members, {label}: {seconds:.1} s, {calls} calls, {in_sync} in sync", GROUPS * MEMBERS_OF_EACH);
        assert!(!cloud.take_calls().contains_key("throttled"));
    };

    eventually("its first scan ends", || daemon.events("scan finished").pop());
    let first = daemon.scan_started_after(chrono::DateTime::UNIX_EPOCH);
    assert_eq!(findings(&first), planted);
    print("first scan", &first);
    print("next scan", &daemon.scan());

    cloud.edit(|estate| estate.modify(&changed, "DisableApiTermination", json!(true), TimeDelta::zero()));
    let after = daemon.scan();
    assert!(findings(&after).contains(&format!("drift {changed} DisableApiTermination")));
    print("the scan that finds a changed attribute", &after);
}
