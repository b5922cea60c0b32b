//! Pages and history over a large estate with a long past.

use std::time::Instant;

use sqlx::{Connection, SqliteConnection};

use crate::measure::{FLEETDRIFT, RUNS, measure, median};
use crate::support::binary::{Sandbox, eventually};
use crate::support::cloud::{Cloud, RUNTIME};
use crate::support::generate;

/// Real scans would take hours, so the one that was made is moved back and repeated every five minutes. At each repeat
/// 100 instances change, with their lines of the report, and 50 findings open and resolve.
const BACKDATE: &str = "
    CREATE TEMP TABLE past AS
        WITH RECURSIVE steps(step) AS (SELECT 0 UNION ALL SELECT step + 1 FROM steps WHERE step < 998)
        SELECT step, (SELECT min(at) FROM scans) - (999 - step) * 300000 AS at FROM steps;
    CREATE INDEX temp.by_step ON past (step);
    INSERT INTO scans SELECT scope_id, past.at, normaliser, open_findings, open_replacements, body FROM scans, past;
    UPDATE records SET valid_from = (SELECT min(at) FROM past);
    UPDATE findings SET opened_at = (SELECT min(at) FROM past), look_up_at = NULL;
    CREATE TEMP TABLE older (hash BLOB PRIMARY KEY, older_hash BLOB);
    INSERT OR IGNORE INTO older SELECT hash, randomblob(16) FROM records WHERE series = 'instance';
    INSERT INTO contents SELECT older_hash, replace(base, '\"ops\"', '\"old\"') FROM older JOIN contents USING (hash);
    INSERT INTO records SELECT scope_id, series, key,
            coalesce((SELECT older_hash FROM older WHERE older.hash = records.hash), hash), valid_from, at, patch, NULL
        FROM records JOIN past ON step = 1 + records.rowid % 998 WHERE series IN ('instance', 'checked');
    UPDATE records SET valid_from = (SELECT at FROM past WHERE step = 1 + records.rowid % 998)
        WHERE series IN ('instance', 'checked') AND valid_to IS NULL;
    INSERT INTO findings SELECT scope_id, finding_id, kind, subject_id, hash, at, at + 300000, 'equal', NULL, NULL, patch
        FROM findings JOIN past ON step % 200 = findings.rowid % 200;";

pub fn run(seed: u64) {
    let mut planted = generate::declared_instances(100_000, seed);
    for instance in planted.estate.instances.values_mut().step_by(12) {
        instance["KeyName"] = "other".into();
    }
    let id = planted.estate.instances.keys().next().unwrap().clone();
    let cloud = Cloud::start(planted.estate);
    let sandbox = Sandbox::with(&cloud.url);
    sandbox
        .write("all.yaml", planted.manifests)
        .write("c.toml", "[scan]\nrate_share = 0\n[cloudtrail]\nenabled = false");
    let report = sandbox.json("check all.yaml --config c.toml --db fleetdrift.db", 1);
    println!("100000 instances, {} findings, 1000 scans", report["findings"].as_array().unwrap().len());
    drop(report);
    RUNTIME.block_on(async {
        let mut db = SqliteConnection::connect(sandbox.path("fleetdrift.db").to_str().unwrap()).await.unwrap();
        sqlx::raw_sql(BACKDATE).execute(&mut db).await.unwrap();
        db.close().await.unwrap();
    });
    time_commands(&sandbox, &id);
    time_pages(&sandbox, &id);
}

fn time_commands(sandbox: &Sandbox, id: &str) {
    let formats = ["text", "json", "markdown", "html", "sarif", "junit"]
        .map(|format| format!("report --at 1d --format {format}"));
    for arguments in [format!("history {id}"), "changes --from 2h".into()].into_iter().chain(formats) {
        assert!(measure(&arguments, sandbox, FLEETDRIFT, &arguments, || ()).run.stdout.contains("KeyName"));
    }
}

fn time_pages(sandbox: &Sandbox, id: &str) {
    let daemon = sandbox.serve("all.yaml --config c.toml");
    eventually("its first scan ends", || daemon.events("scan finished").pop());
    let pages = [
        "/",
        "/findings?page=100",
        "/findings?q=node-77&kind=drift",
        &format!("/resource?id={id}"),
        "/templates",
        "/specs",
        "/metrics",
    ];
    for path in pages {
        let once = || {
            let start = Instant::now();
            assert_eq!(daemon.get(path).0, 200);
            start.elapsed()
        };
        println!("GET {path:<54} {:>7} ms", median((0..RUNS).map(|_| once())).as_millis());
    }
}
