//! How much the database grows for each member of a group that is replaced.

use sqlx::{Connection, SqliteConnection};

use crate::support::binary::{Sandbox, findings};
use crate::support::churn::Churn;
use crate::support::cloud::{Cloud, RUNTIME};
use crate::support::estate::Estate;

const MEMBERS: usize = 3000;
const REPLACED_PER_SCAN: usize = MEMBERS / 20;
const SCANS: usize = 20;

pub fn run(seed: u64) {
    println!("{MEMBERS} members, {REPLACED_PER_SCAN} replaced at each of {SCANS} scans");
    for (groups, is_outdated) in [(30, true), (30, false), (300, true), (1, true)] {
        measure(groups, is_outdated, seed);
    }
}

fn measure(groups: usize, is_outdated: bool, seed: u64) {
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
