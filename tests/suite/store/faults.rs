//! A daemon whose database cannot be written for a while.

use serde_json::json;
use sqlx::{Connection, SqliteConnection};

use super::{DB, column, happenings};
use crate::check::one_instance;
use crate::support::binary::{Daemon, Run, Sandbox, findings, manifest};
use crate::support::cloud::RUNTIME;

/// Starts a program that is told of a limit on file size by an error, as it is of a full disk, and not by a signal.
pub const UNSIGNALLED: &str = "trap '' XFSZ; exec \"$0\" \"$@\"";

/// `begin` starts the trouble and `end` ends it. Meanwhile one finding stands, one is mended, and one is new.
fn outlasts<T>(words: &[&str], begin: impl FnOnce(&Sandbox, &Daemon) -> T, end: impl FnOnce(&Sandbox, &Daemon, T)) {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| ["i-b", "i-c"].into_iter().for_each(|id| estate.launch(id, json!({"KeyName": "other"}))));
    sandbox.write("web.yaml", ["i-a", "i-b", "i-c"].map(|id| manifest("Instance", id, id, "keyName: ops")).concat());
    let mut command = sandbox.program("sh");
    command.args(["-c", UNSIGNALLED, env!("CARGO_BIN_EXE_fleetdrift")]);
    command.args("serve web.yaml --listen 127.0.0.1:0 --schedule 1h --config c.toml".split(' '));
    let daemon = sandbox.write("c.toml", "[cloudtrail]\nenabled = false").start(command);
    // The first may be the scan at start, with the one that was asked for still to come.
    let before = [daemon.scan(), daemon.scan()][1].clone();

    let trouble = begin(&sandbox, &daemon);
    cloud.edit(|estate| {
        estate.change("i-a", json!({"KeyName": "other"}));
        estate.change("i-b", json!({"KeyName": "ops"}));
    });
    let (during, now) = (daemon.scan(), ["drift i-a KeyName", "drift i-c KeyName"]);
    let errors = during["errors"].to_string();
    assert!(words.iter().all(|word| errors.contains(word)), "{errors}");
    assert_eq!((findings(&during), daemon.metric("scan_success", &[])), (now.map(String::from).into(), Some(0.0)));
    assert_eq!(sandbox.json("report", 1)["findings"], before["findings"]);

    end(&sandbox, &daemon, trouble);
    let after = daemon.scan();
    assert_eq!((&after["errors"], daemon.metric("scan_success", &[])), (&json!([]), Some(1.0)));
    assert_eq!(findings(&sandbox.json("report", 1)), now);
    assert_eq!(after["findings"][1], before["findings"][1]);
    for (id, life) in [
        ("i-a", &["first_seen", "changed", "opened"][..]),
        ("i-b", &["first_seen", "opened", "changed", "resolved"]),
        ("i-c", &["first_seen", "opened"]),
    ] {
        assert_eq!(happenings(&sandbox.json(&format!("history {id}"), 0)), life);
    }
    assert!(daemon.terminate().success());
    assert_eq!(column::<String>(&sandbox, "PRAGMA integrity_check"), ["ok"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_disk_with_no_room_is_reported_loses_nothing_and_is_recovered_from() {
    let limit = |sandbox: &Sandbox, daemon: &Daemon, bytes: &str| {
        let run =
            Run::of(sandbox.program("prlimit").args([format!("--pid={}", daemon.pid()), format!("--fsize={bytes}:")]));
        assert_eq!(run.code, 0, "{run:?}");
    };
    outlasts(
        &["cannot write to the database", "make room"],
        |sandbox, daemon| limit(sandbox, daemon, "50000"),
        |sandbox, daemon, ()| limit(sandbox, daemon, "unlimited"),
    );
}

#[test]
fn a_lock_of_another_program_is_reported_loses_nothing_and_is_recovered_from() {
    let lock = |sandbox: &Sandbox, _: &Daemon| {
        RUNTIME.block_on(async {
            let mut db = SqliteConnection::connect(sandbox.path(DB).to_str().unwrap()).await.unwrap();
            sqlx::query("BEGIN EXCLUSIVE").execute(&mut db).await.unwrap();
            db
        })
    };
    outlasts(&["another program has locked it", "end that program"], lock, |_, _, db| {
        RUNTIME.block_on(db.close()).unwrap()
    });
}
