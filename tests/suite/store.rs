//! The database: what a scan writes, and the past.

mod backup;
mod churn;
mod clock;
mod faults;
mod format;
mod kill;
mod memory;
mod place;
mod refusal;
pub mod retention;
mod room;

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;

use fleetdrift::model::{Fields, ResourceKind};
use fleetdrift::store::Body;
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, SqliteConnection};

use crate::check::one_instance;
use crate::support::binary::{Sandbox, findings, manifest};
use crate::support::cloud::{Cloud, Fault, RUNTIME};
use crate::support::estate::Estate;
use crate::support::generate;

const DB: &str = "fleetdrift.db";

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
            SqliteConnection::connect(&format!("sqlite://{}?mode=rwc", sandbox.path(DB).display())).await.unwrap();
        let value = sqlx::query_scalar(AssertSqlSafe(statement)).fetch_all(&mut db).await.unwrap();
        db.close().await.unwrap();
        value
    })
}

/// The JSON of each record that meets an SQL condition.
pub fn bodies(sandbox: &Sandbox, condition: &str) -> Vec<String> {
    let query = format!("SELECT base, patch FROM records JOIN contents USING (hash) WHERE {condition}");
    RUNTIME.block_on(async {
        let mut db = SqliteConnection::connect(sandbox.path(DB).to_str().unwrap()).await.unwrap();
        let bodies: Vec<Body> = sqlx::query_as(AssertSqlSafe(query)).fetch_all(&mut db).await.unwrap();
        db.close().await.unwrap();
        bodies.iter().map(|body| body.text().unwrap().into_owned()).collect()
    })
}

/// Each entry of each current snapshot of these kinds.
pub fn stored_entries(sandbox: &Sandbox, kinds: &[ResourceKind]) -> BTreeSet<String> {
    let mut entries = BTreeSet::new();
    for kind in kinds {
        for body in bodies(sandbox, &format!("series = '{}' AND valid_to IS NULL", kind.as_str())) {
            let fields: Fields = serde_json::from_str(&body).unwrap();
            entries.extend(fields.entries().iter().map(|entry| json!([kind.as_str(), entry]).to_string()));
        }
    }
    entries
}

fn size(sandbox: &Sandbox, name: &str) -> u64 {
    sandbox.path(name).metadata().unwrap().len()
}

fn mode(sandbox: &Sandbox, name: &str) -> u32 {
    sandbox.path(name).metadata().unwrap().mode() & 0o777
}

/// Each event's word.
fn happenings(events: &Value) -> Vec<&str> {
    events["events"].as_array().unwrap().iter().map(|event| event["event"].as_str().unwrap()).collect()
}

/// Gives every instance a key pair that no other round has, and with it another finding.
fn churn(estate: &mut Estate, round: usize) {
    estate.instances.values_mut().for_each(|instance| instance["KeyName"] = json!(format!("key-{round}")));
}

/// Gives each instance long tags that no patch can shorten.
fn retag(estate: &mut Estate, round: u64) {
    let mut random = fastrand::Rng::with_seed(round);
    let mut text = || String::from_iter((0..250).map(|_| random.alphanumeric()));
    for instance in estate.instances.values_mut() {
        instance["Tags"] = (0..32).map(|key| json!({"Key": format!("k{key}"), "Value": text()})).collect();
    }
}

fn warns(report: &Value, words: &str) -> bool {
    report["warnings"].to_string().contains(words)
}

#[test]
fn an_unchanged_scan_adds_at_most_two_kilobytes_however_much_it_has_to_say() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| {
        for name in (0..60).map(|number| format!("a-stack-whose-name-is-as-long-as-a-generated-one-{number}")) {
            estate.add_stack(&name, "Resources: {Queue: {Type: AWS::SQS::Queue}}", &[], json!({}));
        }
    });
    let stacks =
        String::from_iter((0..60).map(|n| format!(" --stack a-stack-whose-name-is-as-long-as-a-generated-one-{n}")));
    let daemon = sandbox.write("c.toml", "[scan]\nrate_share = 0").serve(&format!("--config c.toml{stacks}"));
    let bytes = || sql(&sandbox, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").unwrap();
    assert_eq!(daemon.scan()["complete"], true);
    let (before, scans) = (bytes(), 64);
    (0..scans).for_each(|_| drop(daemon.scan()));
    assert!(bytes() - before <= scans * 2000, "from {before} to {}", bytes());
    assert_eq!(sandbox.json("report", 0)["complete"], true);
}

#[test]
fn an_estate_of_several_statements_is_stored_whole() {
    let (mut planted, sandbox) = (generate::declared_instances(1100, 2), Sandbox::offline());
    sandbox.write("all.yaml", planted.manifests);
    for round in 0..2 {
        planted.estate.record(&sandbox.path("live"));
        let checked = sandbox.json("check all.yaml --live live --db fleetdrift.db", 1);
        assert!(sandbox.json("report", 1) == checked, "round {round}");
        planted.estate.instances.values_mut().step_by(2).for_each(|instance| instance["KeyName"] = json!("other"));
    }
    assert_eq!(sql(&sandbox, "SELECT count(*) FROM records WHERE series = 'instance'"), Some(1650));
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
    assert_eq!(scan(1), [3, 121, records + 1, contents]);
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
}
