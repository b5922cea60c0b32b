//! A database that reaches its limit on size, or the end of its disk.

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use super::{DB, column, size, warns};
use crate::support::binary::{Daemon, Process, Run, Sandbox, eventually};
use crate::support::cloud::Cloud;
use crate::support::estate::Estate;

const MIB: u64 = 1 << 20;
const UNPACED: &str = "\n[scan]\nrate_share = 0\n[cloudtrail]\nenabled = false";
/// About what [`retag`] adds to the database.
const BYTES_PER_ROUND: u64 = 200_000;

fn world() -> (Cloud, Sandbox) {
    let mut estate = Estate::default();
    (0..8).for_each(|number| estate.launch(&format!("i-{number}"), json!({})));
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    sandbox.write("c.toml", UNPACED);
    (cloud, sandbox)
}

fn retag(cloud: &Cloud, round: u64) {
    cloud.edit(|estate| super::retag(estate, round));
}

fn report_at(daemon: &Daemon, report: &Value) -> (u16, String) {
    daemon.get(&format!("/api/v1/report?at={}", report["finished_at"].as_str().unwrap()))
}

#[test]
fn at_its_limit_the_oldest_history_goes_and_there_is_warning_before() {
    let (cloud, sandbox) = world();
    let daemon = sandbox.write("c.toml", format!("max_db_size = '3MiB'{UNPACED}")).serve("--config c.toml");
    let mut reports = vec![daemon.scan()];
    assert_eq!(daemon.metric("database_max_size_bytes", &[]), Some(3.0 * MIB as f64));
    assert_eq!(daemon.metric("database_nearly_full", &[]), Some(0.0));
    assert_eq!(sandbox.json("doctor --config c.toml", 0)["database"]["status"], "ok");

    let prunings = || daemon.events("the database reached its limit, so older history was pruned").len();
    let mut was_warned_in_time = false;
    for round in 0..20 {
        retag(&cloud, round);
        reports.push(daemon.scan());
        was_warned_in_time |= prunings() == 0 && warns(reports.last().unwrap(), "near its limit of 3.0 MiB");
        assert!(daemon.metric("database_size_bytes", &[]).unwrap() <= 3.0 * MIB as f64);
    }
    assert!(was_warned_in_time && prunings() > 0 && reports.iter().all(|report| report["complete"] == true));
    assert_eq!(daemon.metric("database_nearly_full", &[]), Some(1.0));
    assert!(daemon.metric("database_disk_free_bytes", &[]) > Some(0.0));
    assert!(report_at(&daemon, &reports[1]).1.contains("max_db_size"));
    assert_eq!(report_at(&daemon, &reports[16]).0, 200);
    let doctor = sandbox.run("doctor --config c.toml");
    assert!(doctor.code == 1 && doctor.stdout.contains("of at most 3.0 MiB"), "{doctor:?}");
    assert!(daemon.terminate().success());
    assert!(size(&sandbox, DB) < 3 * MIB + 2 * BYTES_PER_ROUND);
    assert_eq!(column::<String>(&sandbox, "PRAGMA integrity_check"), ["ok"]);
}

#[test]
fn a_limit_that_the_present_alone_exceeds_keeps_the_present_and_a_bad_one_is_refused() {
    let (cloud, sandbox) = world();
    cloud.edit(|estate| (8..40).for_each(|number| estate.launch(&format!("i-{number}"), json!({}))));
    retag(&cloud, 0);
    sandbox.write("c.toml", format!("max_db_size = '1MiB'{UNPACED}"));
    let [first, _, last] = [(); 3].map(|()| sandbox.json("check --config c.toml --db fleetdrift.db", 0));
    assert!(warns(&last, "near its limit") && last["findings"] == first["findings"]);
    assert!(sandbox.json("report", 0) == last);

    for (value, words) in [("5", "such as 500MiB"), ("lots", "\"unlimited\""), ("2KiB", "at least 1MiB")] {
        sandbox.write("c.toml", format!("max_db_size = '{value}'"));
        sandbox.run("check --config c.toml").refused(&["c.toml:1", words]);
    }
}

/// A small file system at `volume/`, in a namespace of its own.
struct Volume<'a> {
    sandbox: &'a Sandbox,
    holder: Process,
}

impl<'a> Volume<'a> {
    fn new(sandbox: &'a Sandbox, bytes: u64) -> Self {
        let script =
            format!("mkdir volume && mount -t tmpfs -o size={bytes} none volume && touch ready && exec sleep 600");
        let holder = sandbox.program("unshare").args(["--map-root-user", "--mount", "sh", "-c", &script]).spawn();
        let volume = Self { sandbox, holder: Process(holder.unwrap()) };
        eventually("the volume is mounted", || sandbox.path("ready").metadata().ok());
        volume
    }

    fn path(&self, name: &str) -> PathBuf {
        format!("/proc/{}/cwd/volume/{name}", self.holder.0.id()).into()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.sandbox.program("nsenter");
        command.args([
            "--user",
            "--mount",
            "--preserve-credentials",
            "--wd",
            "--target",
            &self.holder.0.id().to_string(),
        ]);
        command.arg(env!("CARGO_BIN_EXE_fleetdrift")).args(arguments.split(' '));
        command.args(["--config", "c.toml", "--db", "volume/fleetdrift.db"]);
        command
    }

    fn serve(&self) -> Daemon {
        self.sandbox.start(self.command("serve --listen 127.0.0.1:0 --schedule 1h"))
    }

    fn fill(&self) {
        let mut file = std::fs::OpenOptions::new().create(true).append(true).open(self.path("other")).unwrap();
        while file.write_all(&[1; 4096]).is_ok() {}
    }

    /// Puts a database of this many scans on it, and returns the first report.
    fn add_database(&self, cloud: &Cloud, rounds: u64) -> Value {
        let mut reports = (0..rounds).map(|round| {
            retag(cloud, round);
            self.sandbox.json("check --config c.toml --db fleetdrift.db", 0)
        });
        let first = reports.next().unwrap();
        reports.for_each(drop);
        std::fs::copy(self.sandbox.path(DB), self.path(DB)).unwrap();
        first
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn by_default_it_stays_within_half_of_its_volume_across_restarts() {
    let (cloud, sandbox) = world();
    let volume = Volume::new(&sandbox, 12 * MIB);
    for start in 0..3 {
        let daemon = volume.serve();
        for round in 0..18 {
            retag(&cloud, start * 100 + round);
            assert_eq!(daemon.scan()["errors"], json!([]));
        }
        assert_eq!(daemon.metric("database_max_size_bytes", &[]), Some(6.0 * MIB as f64));
        assert!(daemon.terminate().success());
    }
    let size = volume.path(DB).metadata().unwrap().len();
    assert!(5 * MIB < size && size < 6 * MIB + 2 * BYTES_PER_ROUND, "{size}");
}

#[test]
#[ignore = "needs user namespaces"]
fn one_that_is_found_larger_than_the_default_loses_nothing_and_says_so() {
    let (cloud, sandbox) = world();
    let volume = Volume::new(&sandbox, 8 * MIB);
    let first = volume.add_database(&cloud, 20);
    assert!(volume.path(DB).metadata().unwrap().len() > 4 * MIB);
    let daemon = volume.serve();
    assert!(warns(&daemon.scan(), "too large for the default limit"));
    assert_eq!((report_at(&daemon, &first).0, daemon.metric("database_nearly_full", &[])), (200, Some(1.0)));
    assert!(Run::of(&mut volume.command("doctor")).stdout.contains("too large for the default limit"));
}

#[test]
#[ignore = "needs user namespaces"]
fn a_full_disk_loses_nothing_and_a_shorter_retention_frees_it_with_or_without_a_restart() {
    for restarts in [false, true] {
        let (cloud, sandbox) = world();
        let volume = Volume::new(&sandbox, 16 * MIB);
        let first = volume.add_database(&cloud, 15);
        let mut daemon = volume.serve();
        daemon.scan();
        let mut round = 100;
        let full = eventually("the disk is full", || {
            volume.fill();
            round += 1;
            retag(&cloud, round);
            Some(daemon.scan()).filter(|report| report["errors"].to_string().contains("the disk is full"))
        });
        assert!(warns(&full, "disk is nearly full"));
        assert_eq!(report_at(&daemon, &first).0, 200);

        sandbox.write("c.toml", format!("retention = '1s'{UNPACED}"));
        if restarts {
            drop(daemon);
            volume.fill();
            daemon = volume.serve();
        } else {
            volume.fill();
            daemon.signal("HUP");
            eventually("it reloads", || daemon.events("config reloaded").pop());
        }
        assert_eq!(daemon.scan()["errors"], json!([]), "restarts: {restarts}");
        assert!(report_at(&daemon, &first).1.contains("no longer kept"));
        assert_eq!(Run::of(&mut volume.command("report")).code, 0);
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn one_that_is_deleted_on_a_full_disk_is_written_into_the_reserve_or_its_loss_is_an_error() {
    for (mebibytes, status) in [(128, 0), (16, 2)] {
        let (cloud, sandbox) = world();
        let volume = Volume::new(&sandbox, mebibytes * MIB);
        volume.add_database(&cloud, 8);
        let daemon = volume.serve();
        daemon.scan();
        volume.fill();
        std::fs::remove_file(volume.path(DB)).unwrap();
        eventually("it is noticed", || daemon.events("the database was taken away").pop());
        assert_eq!((daemon.terminate().code(), volume.path(DB).exists()), (Some(status), status == 0));
    }
}
