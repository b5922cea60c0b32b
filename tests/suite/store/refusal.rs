//! Files that are not ours to touch, and who may read ours.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use super::{DB, mode, sql};
use crate::check::one_instance;
use crate::support::binary::Sandbox;
use crate::support::generate;

const WRITERS: [&str; 2] = ["check --db fleetdrift.db", "serve --listen 127.0.0.1:0"];
const READERS: [&str; 2] = ["report", "backup copy.db"];

#[track_caller]
fn left_alone(sandbox: &Sandbox, commands: &[&str], words: &[&str]) {
    let bytes = || [DB, "fleetdrift.db-wal"].map(|name| fs::read(sandbox.path(name)).unwrap_or_default());
    let before = (bytes(), mode(sandbox, DB));
    commands.iter().for_each(|arguments| sandbox.run(arguments).refused(words));
    assert!((bytes(), mode(sandbox, DB)) == before && !sandbox.path("copy.db").exists());
}

#[test]
fn a_file_that_is_in_use_newer_or_foreign_is_refused_and_left_alone() {
    let (_cloud, sandbox) = one_instance();
    sandbox.run("report").refused(&["does not exist", "serve"]);
    ["check --db .", "report --db ."].iter().for_each(|arguments| sandbox.run(arguments).refused(&["not a file"]));
    let daemon = sandbox.serve("");
    daemon.scan();
    daemon.signal("STOP");
    left_alone(&sandbox, &WRITERS, &["another fleetdrift"]);
    drop(daemon);
    sandbox.json(WRITERS[0], 0);

    // The newer version's mark is only in the log that its daemon left.
    let daemon = sandbox.serve("");
    daemon.scan();
    sql(&sandbox, "UPDATE _sqlx_migrations SET version = version + 1000");
    drop(daemon);
    left_alone(&sandbox, &[WRITERS, READERS].concat(), &["a newer fleetdrift", "upgrade"]);

    sql(&sandbox, "PRAGMA application_id = 7");
    fs::set_permissions(sandbox.path(DB), Permissions::from_mode(0o644)).unwrap();
    left_alone(&sandbox, &[WRITERS, READERS].concat(), &["another program's"]);
}

#[test]
fn a_damaged_file_is_refused_and_left_alone() {
    let (planted, sandbox) = (generate::declared_instances(60, 1), Sandbox::offline());
    planted.estate.record(&sandbox.write("all.yaml", planted.manifests).path("live"));
    sandbox.json("check all.yaml --live live --db fleetdrift.db", i32::from(!planted.findings.is_empty()));
    let page = sql(&sandbox, "PRAGMA page_size").unwrap() as usize;
    let leaves = ["contents", "records", "records_by_key", "scans"].map(|name| {
        let last = format!("SELECT max(pageno) - 1 FROM dbstat WHERE name = '{name}' AND pagetype = 'leaf'");
        sql(&sandbox, &last).unwrap() as usize * page
    });
    let whole = fs::read(sandbox.path(DB)).unwrap();
    let spoilt = |from: usize, length: usize, byte| {
        let mut bytes = whole.clone();
        bytes[from..from + length].fill(byte);
        bytes
    };
    let words = ["damaged", "restore a backup"];
    let cut = [50, whole.len() / 2, whole.len() - page].map(|length| whole[..length].to_vec());
    for bytes in [b"notes ".repeat(500), spoilt(0, 16, b'x'), spoilt(100, 200, 0xff)].iter().chain(&cut) {
        left_alone(sandbox.write(DB, bytes), &[WRITERS, READERS].concat(), &words);
    }
    // `report` reads only the pages that it needs.
    for bytes in leaves.into_iter().flat_map(|leaf| [spoilt(leaf, page, 0), spoilt(leaf + 8, 40, 0xff)]) {
        left_alone(sandbox.write(DB, bytes), &[WRITERS[0], READERS[1]], &words);
    }
}

#[test]
fn every_file_is_for_its_owner_alone_even_one_that_was_there_with_a_wider_mode() {
    let (_cloud, sandbox) = one_instance();
    let names = ["", "-wal", "-shm", ".lock"].map(|suffix| format!("{DB}{suffix}"));
    let modes_under_a_daemon = |widened: &[String]| {
        widened.iter().for_each(|name| fs::set_permissions(sandbox.path(name), Permissions::from_mode(0o666)).unwrap());
        let daemon = sandbox.serve("");
        daemon.scan();
        names.each_ref().map(|name| mode(&sandbox, name))
    };
    assert_eq!(modes_under_a_daemon(&[]), [0o600; 4]);
    assert_eq!(modes_under_a_daemon(&names), [0o600; 4]);
    names.iter().for_each(|name| fs::remove_file(sandbox.path(name)).unwrap());
    sandbox.write(DB, "");
    assert_eq!(modes_under_a_daemon(&names[..1]), [0o600; 4]);
}
