//! The database: what a scan writes, the past, and files that are not ours to touch.

use serde_json::json;
use sqlx::{AssertSqlSafe, Connection, SqliteConnection};

use crate::check::one_instance;
use crate::support::binary::{Sandbox, findings, manifest};
use crate::support::cloud::{Cloud, Fault, RUNTIME};
use crate::support::generate;

/// The number that a statement gives, if any.
pub fn sql(sandbox: &Sandbox, statement: &str) -> Option<i64> {
    column(sandbox, statement).pop()
}

pub fn column<T: for<'r> sqlx::Decode<'r, sqlx::Sqlite> + sqlx::Type<sqlx::Sqlite> + Send + Unpin>(
    sandbox: &Sandbox,
    statement: &str,
) -> Vec<T> {
    RUNTIME.block_on(async {
        let mut db =
            SqliteConnection::connect(&format!("sqlite://{}?mode=rwc", sandbox.path("fleetdrift.db").display()))
                .await
                .unwrap();
        let value = sqlx::query_scalar(AssertSqlSafe(statement)).fetch_all(&mut db).await.unwrap();
        db.close().await.unwrap();
        value
    })
}

#[test]
fn an_unchanged_scan_writes_one_row_and_losing_sight_changes_no_snapshot() {
    let planted = generate::declared_instances(120, 1);
    let id = planted.estate.instances.keys().next().unwrap().clone();
    let cloud = Cloud::start(planted.estate);
    let sandbox = Sandbox::with(&cloud.url);
    sandbox.write("all.yaml", planted.manifests);
    let scan = |code| {
        sandbox.json("check all.yaml --db fleetdrift.db", code);
        ["scans", "records WHERE series = 'instance'", "records", "contents"]
            .map(|rows| sql(&sandbox, &format!("SELECT count(*) FROM {rows}")).unwrap())
    };
    let [_, snapshots, records, contents] = scan(1);
    assert_eq!((snapshots, scan(1)), (120, [2, 120, records, contents]));
    cloud.edit(|estate| estate.change(&id, json!({"EbsOptimized": true})));
    assert_eq!(scan(1), [3, 121, records + 1, contents + 1]);
    for action in ["DescribeVolumes", "DescribeInstances"] {
        cloud.fail(action, Fault::Denied, 0..1);
        assert_eq!([scan(2)[1], scan(1)[1]], [121; 2], "{action}");
    }
}

#[test]
fn the_past_stays_on_record() {
    let (cloud, sandbox) = one_instance();
    sandbox.write("web.yaml", manifest("Instance", "web", "i-a", "keyName: new"));
    let then = sandbox.json("check web.yaml --db fleetdrift.db", 1);
    cloud.edit(|estate| estate.change("i-a", json!({"KeyName": "new"})));
    sandbox.json("check web.yaml --db fleetdrift.db", 0);
    assert_eq!(findings(&sandbox.json("report", 0)), [""; 0]);
    assert_eq!(sandbox.json(&format!("report --at {}", then["finished_at"].as_str().unwrap()), 1), then);
    assert_eq!(
        sql(&sandbox, "SELECT count(*) FROM findings WHERE resolved_at > opened_at AND resolution = 'equal'"),
        Some(1)
    );
    sandbox.run("report --at 2h").refused(&["no scan from before"]);
    sandbox.run("report --at yesterdayish").refused(&["2027-01-31", "2h"]);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&sandbox.path("fleetdrift.db").metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn a_file_that_is_in_use_newer_foreign_or_damaged_is_refused_and_left_alone() {
    let (_cloud, sandbox) = one_instance();
    sandbox.run("report").refused(&["does not exist", "serve"]);
    let daemon = sandbox.serve("");
    sandbox.run("check --db fleetdrift.db").refused(&["another fleetdrift"]);
    assert!(daemon.terminate().success());

    let refused = |words| {
        let before = std::fs::read(sandbox.path("fleetdrift.db")).unwrap();
        ["check --db fleetdrift.db", "report"].iter().for_each(|arguments| sandbox.run(arguments).refused(&[words]));
        assert!(std::fs::read(sandbox.path("fleetdrift.db")).unwrap() == before);
    };
    sql(&sandbox, "UPDATE _sqlx_migrations SET version = version + 1000");
    refused("a newer fleetdrift");
    sql(&sandbox, "PRAGMA application_id = 7");
    refused("another program's");
    sandbox.write("fleetdrift.db", "notes ".repeat(500));
    refused("damaged");
}
