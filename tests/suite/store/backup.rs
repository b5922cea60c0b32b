//! `backup`.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use super::faults::UNSIGNALLED;
use super::{DB, churn, column, mode};
use crate::check::one_instance;
use crate::support::binary::{Run, Sandbox, manifest};
use crate::support::generate;

#[test]
fn a_copy_of_a_database_that_is_being_written_holds_one_whole_scan() {
    let (mut planted, sandbox) = (generate::declared_instances(30, 1), Sandbox::offline());
    let mut record = |round| {
        churn(&mut planted.estate, round);
        planted.estate.record(&sandbox.path("next"));
        sandbox.write("live/0.json", sandbox.read("next/0.json")).write("live/1.json", sandbox.read("next/1.json"));
    };
    record(0);
    let daemon = sandbox.write("all.yaml", &planted.manifests).serve("all.yaml --live live");
    let (mut reports, done) = (vec![daemon.scan()["findings"].take()], AtomicBool::new(false));
    let copies = std::thread::scope(|threads| {
        let copying = threads.spawn(|| {
            let copies = Vec::from_iter(
                (0..12)
                    .map(|_| Sandbox::offline())
                    .map(|copy| (sandbox.run(&format!("backup {}", copy.path(DB).display())), copy)),
            );
            done.store(true, Ordering::Relaxed);
            copies
        });
        while !done.load(Ordering::Relaxed) {
            record(reports.len());
            reports.push(daemon.scan()["findings"].take());
        }
        copying.join().unwrap()
    });
    for (run, copy) in &copies {
        assert!(run.code == 0 && run.stdout.starts_with("Copied fleetdrift.db to "), "{run:?}");
        assert_eq!((mode(copy, DB), copy.path("").read_dir().unwrap().count()), (0o600, 1));
        assert!(reports.contains(&copy.json("report", 1)["findings"]));
        assert_eq!(column::<String>(copy, "PRAGMA integrity_check"), ["ok"]);
    }
}

#[test]
fn a_copy_gives_the_same_answers_and_can_be_scanned_into() {
    let (_cloud, sandbox) = one_instance();
    let first = sandbox
        .write("web.yaml", manifest("Instance", "web", "i-a", "keyName: new"))
        .json("check web.yaml --db fleetdrift.db", 1);
    assert_eq!(sandbox.run("backup file:copy?.db").code, 0);
    std::fs::rename(sandbox.path("file:copy?.db"), sandbox.path("copy.db")).unwrap();
    assert_eq!(sandbox.json("report --db copy.db", 1), first);
    assert_eq!(sandbox.json("history i-a --db copy.db", 0), sandbox.json("history i-a", 0));
    assert_eq!(sandbox.json("check web.yaml --db copy.db", 1)["findings"], first["findings"]);
}

#[test]
fn a_backup_overwrites_nothing_and_one_that_fails_leaves_nothing() {
    let (_cloud, sandbox) = one_instance();
    sandbox.run("backup copy.db").refused(&["fleetdrift.db", "does not exist"]);
    sandbox.json("check --db fleetdrift.db", 0);
    sandbox.write("notes", "mine").write("empty", "").write("old.db-wal", "a log").json("report", 0);
    std::os::unix::fs::symlink("nowhere", sandbox.path("link")).unwrap();
    let files = || {
        let names = sandbox.path("").read_dir().unwrap().map(|file| file.unwrap().file_name());
        (BTreeSet::from_iter(names), [DB, "notes", "empty"].map(|name| sandbox.read(name)))
    };
    let before = files();
    for (to, words) in [
        ("notes", "exists already"),
        ("empty", "exists already"),
        ("link", "exists already"),
        ("old.db", "old.db-wal exists already"),
        ("./fleetdrift.db", "the database's own"),
        ("fleetdrift.db-journal", "the database's own"),
        (".", "a folder"),
        ("new/", "a folder"),
        ("new/copy.db", "its folder exists"),
    ] {
        sandbox.run(&format!("backup {to}")).refused(&[&format!("cannot copy fleetdrift.db to {to}"), words]);
    }
    let limited = format!("ulimit -S -f 200; {UNSIGNALLED}");
    Run::of(sandbox.program("sh").args(["-c", &limited, env!("CARGO_BIN_EXE_fleetdrift"), "backup", "copy.db"]))
        .refused(&["make room"]);
    assert!(files() == before, "{:?}", files().0);
}
