//! A database that is deleted or replaced under its daemon.

use std::fs;

use serde_json::json;

use super::happenings;
use crate::check::one_instance;
use crate::support::binary::{Daemon, Sandbox, eventually};

const DB: &str = "data/fleetdrift.db";
const WHOLE_LIFE: [&str; 4] = ["first_seen", "opened", "changed", "changed"];

/// The daemon sees a change before `take_away` and another after it, and is then killed. Returns the report's warnings.
fn outlasts(take_away: impl FnOnce(&Sandbox), check: impl FnOnce(&Daemon)) -> (Sandbox, String) {
    let (cloud, sandbox) = one_instance();
    fs::create_dir(sandbox.path("data")).unwrap();
    let daemon = sandbox.serve(&format!("--db {DB}"));
    let scan_with = |key| {
        cloud.edit(|estate| estate.change("i-a", json!({"KeyName": key})));
        daemon.scan()
    };
    scan_with("ops");
    scan_with("before");
    assert_eq!(daemon.metric("database_rescues_total", &[]), Some(0.0));
    take_away(&sandbox);
    eventually("it is noticed", || daemon.events("the database was taken away").pop());
    let report = scan_with("after");
    assert_eq!(report["errors"], json!([]));
    assert!(daemon.get("/api/v1/changes?from=1h").1.contains("after"));
    assert_eq!(daemon.metric("database_rescues_total", &[]), Some(1.0));
    check(&daemon);
    drop(daemon);
    (sandbox, report["warnings"].to_string())
}

#[test]
fn one_that_is_deleted_or_moved_is_written_again_with_all_of_its_history() {
    let ways: [fn(&Sandbox); 4] = [
        |sandbox| fs::remove_file(sandbox.path(DB)).unwrap(),
        |sandbox| fs::remove_file(sandbox.path(&format!("{DB}-wal"))).unwrap(),
        |sandbox| fs::rename(sandbox.path(DB), sandbox.path("moved.db")).unwrap(),
        |sandbox| fs::rename(sandbox.path("data"), sandbox.path("moved")).unwrap(),
    ];
    for take_away in ways {
        let (sandbox, warnings) =
            outlasts(take_away, |daemon| assert_eq!(daemon.metric("database_in_place", &[]), Some(1.0)));
        assert!(warnings.contains("written again"), "{warnings}");
        assert_eq!(happenings(&sandbox.json(&format!("history i-a --db {DB}"), 0)), WHOLE_LIFE);
    }
}

#[test]
fn one_that_is_replaced_goes_on_beside_the_other_file_and_both_are_whole() {
    let replace = |sandbox: &Sandbox| {
        sandbox.json("check --db other.db", 0);
        fs::rename(sandbox.path("other.db"), sandbox.path(DB)).unwrap();
    };
    let (sandbox, warnings) =
        outlasts(replace, |daemon| assert_eq!(daemon.metric("database_in_place", &[]), Some(0.0)));
    let rescued = warnings.split([' ', ';']).find(|word| word.contains(".rescued-")).unwrap();
    assert_eq!(happenings(&sandbox.json(&format!("history i-a --db {rescued}"), 0)), WHOLE_LIFE);
    assert_eq!(happenings(&sandbox.json(&format!("history i-a --db {DB}"), 0)), WHOLE_LIFE[..2]);
}

#[test]
fn a_deleted_lock_is_taken_again_and_a_stop_just_after_a_deletion_loses_nothing() {
    let (_cloud, sandbox) = one_instance();
    let daemon = sandbox.serve("");
    let report = daemon.scan();
    fs::remove_file(sandbox.path("fleetdrift.db.lock")).unwrap();
    eventually("it is back", || sandbox.path("fleetdrift.db.lock").metadata().ok());
    sandbox.run("check --db fleetdrift.db").refused(&["another fleetdrift is writing"]);

    fs::remove_file(sandbox.path("fleetdrift.db")).unwrap();
    assert!(daemon.terminate().success());
    assert_eq!(sandbox.json("report", 0)["findings"], report["findings"]);
}

#[test]
fn a_backup_that_is_copied_over_it_stops_the_daemon_and_stays_whole() {
    let (cloud, sandbox) = one_instance();
    let daemon = sandbox.serve("");
    daemon.scan();
    assert_eq!(sandbox.run("backup copy.db").code, 0);
    cloud.edit(|estate| estate.change("i-a", json!({"KeyName": "other"})));
    daemon.scan();
    fs::copy(sandbox.path("copy.db"), sandbox.path("fleetdrift.db")).unwrap();
    eventually("it says so", || sandbox.read("daemon.log").find("written over the database"));
    assert_eq!(daemon.terminate().code(), Some(2));
    assert!(sandbox.read("fleetdrift.db") == sandbox.read("copy.db"));
    assert_eq!(happenings(&sandbox.json("history i-a", 0)), WHOLE_LIFE[..2]);
}

#[test]
fn a_log_that_is_deleted_just_after_a_rescue_is_outlasted_too() {
    let (cloud, sandbox) = one_instance();
    let daemon = sandbox.serve("");
    daemon.scan();
    for (earlier, name) in ["fleetdrift.db", "fleetdrift.db-wal", "fleetdrift.db"].into_iter().enumerate() {
        fs::remove_file(sandbox.path(name)).unwrap();
        if earlier > 0 {
            cloud.edit(|estate| estate.change("i-a", json!({"KeyName": name})));
            daemon.scan();
        }
        eventually("it is noticed", || daemon.events("the database was taken away").get(earlier).cloned());
    }
    assert!(daemon.terminate().success());
    assert_eq!(happenings(&sandbox.json("history i-a", 0)), WHOLE_LIFE);
}
