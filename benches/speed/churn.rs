//! How much the database grows for each member of a group that is replaced, and what a day of that takes to read.

use std::time::Instant;

use sqlx::{Connection, SqliteConnection};

use crate::measure::{FLEETDRIFT, measure, sized};
use crate::support::binary::{Sandbox, eventually, findings};
use crate::support::churn::Churn;
use crate::support::cloud::{Cloud, RUNTIME};
use crate::support::estate::Estate;
use crate::support::large::status;

const MEMBERS: usize = 3000;
const REPLACED_PER_SCAN: usize = MEMBERS / 20;
const SCANS: usize = 20;
const SCANS_A_DAY: usize = sized(288);

pub fn run(seed: u64) {
    println!("{MEMBERS} members, {REPLACED_PER_SCAN} replaced at each of {SCANS} scans");
    for (groups, is_outdated) in [(30, true), (30, false), (300, true), (1, true)] {
        weigh(groups, is_outdated, seed);
    }
}

fn weigh(groups: usize, is_outdated: bool, seed: u64) {
    let mut estate = Estate::default();
    let mut churn = Churn::start(&mut estate, groups, MEMBERS / groups, if is_outdated { 1 } else { 2 }, seed);
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    sandbox.write("c.toml", "[scan]\nrate_share = 0");
    let scan = || {
        let report = sandbox.json("check --config c.toml --db fleetdrift.db", is_outdated.into());
        assert_eq!(findings(&report).len(), if is_outdated { MEMBERS } else { 0 });
        sandbox.path("fleetdrift.db").metadata().unwrap().len() as usize
    };
    let first = scan();
    let tables_before = table_sizes(&sandbox);
    let mut last = first;
    for _ in 0..SCANS {
        cloud.edit(|estate| churn.replace(estate, REPLACED_PER_SCAN));
        last = scan();
    }

    let replaced = SCANS * REPLACED_PER_SCAN;
    let state = if is_outdated { "each with a finding" } else { "in sync" };
    let each = (last - first) / replaced;
    println!("{groups:>3} groups, {state:<19} {each:>5} bytes a replaced member; {} KiB at first", first >> 10);
    for ((table, before), (_, after)) in tables_before.into_iter().zip(table_sizes(&sandbox)) {
        if after > before {
            println!("{table:>31} {:>5}", (after - before) as usize / replaced);
        }
    }
}

/// A daemon makes a day's scans one after another. Every member has a finding.
pub fn day(seed: u64) {
    let mut estate = Estate::default();
    let mut churn = Churn::start(&mut estate, 30, MEMBERS / 30, 1, seed);
    let (first_member, _) = churn.members[0].clone();
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    sandbox.write("fleetdrift.toml", "[scan]\nrate_share = 0");
    let daemon = sandbox.serve("");
    let mebibytes = |name| status(daemon.pid(), name).unwrap() >> 10;
    let await_scan = |number: usize| eventually("a scan ends", || daemon.events("scan finished").get(number).cloned());
    await_scan(0);
    let start_of_day = chrono::Utc::now().format("%FT%T%.3fZ");
    for number in 1..=SCANS_A_DAY {
        cloud.edit(|estate| churn.replace(estate, REPLACED_PER_SCAN));
        daemon.request("POST", "/api/v1/scans");
        await_scan(number);
    }
    let size = daemon.metric("database_size_bytes", &[]).unwrap() as usize >> 20;
    println!("{SCANS_A_DAY} scans of {MEMBERS} members, {REPLACED_PER_SCAN} replaced at each: {size} MiB stored");
    println!("  the daemon holds {} MiB, and {} at most", mebibytes("VmRSS"), mebibytes("VmHWM"));

    let start = Instant::now();
    let (code, changes) = daemon.get(&format!("/api/v1/changes?from={start_of_day}"));
    let time = start.elapsed();
    assert!(code == 200 && changes.matches("\"appeared\"").count() == SCANS_A_DAY * REPLACED_PER_SCAN);
    println!("  GET /api/v1/changes: {time:.1?} for {} MiB; {} MiB at most", changes.len() >> 20, mebibytes("VmHWM"));
    assert!(daemon.terminate().success());

    let changes = format!("changes --from {start_of_day}");
    for (label, arguments) in [
        ("changes over the day", changes.clone()),
        ("the same, as JSON", format!("{changes} --format json")),
        ("the same, of one group", format!("{changes} --owner service-0-production")),
        ("history of a member", format!("history {first_member}")),
        ("show --at, of a member", format!("show {first_member} --at {start_of_day}")),
    ] {
        let run = measure(label, &sandbox, FLEETDRIFT, &arguments, || ()).run;
        assert!(run.stdout.contains(&first_member), "{}", run.stderr);
    }
}

/// Of indexes too.
fn table_sizes(sandbox: &Sandbox) -> Vec<(String, i64)> {
    RUNTIME.block_on(async {
        let mut db = SqliteConnection::connect(sandbox.path("fleetdrift.db").to_str().unwrap()).await.unwrap();
        let query = "SELECT name, sum(pgsize) FROM dbstat GROUP BY name ORDER BY name";
        let sizes = sqlx::query_as(query).fetch_all(&mut db).await.unwrap();
        db.close().await.unwrap();
        sizes
    })
}
