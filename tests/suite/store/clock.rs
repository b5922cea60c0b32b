//! A clock that is wrong for a while, and a daemon that was off for long.

use std::process::Command;

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::{Value, json};

use super::retention::{age, age_by};
use super::{happenings, sql, warns};
use crate::check::one_instance;
use crate::support::binary::{Daemon, Sandbox, eventually, manifest};
use crate::support::cloud::Cloud;

const CHECK: &str = "check web.yaml --config c.toml --db fleetdrift.db";

fn world() -> (Cloud, Sandbox) {
    let (cloud, sandbox) = one_instance();
    sandbox.write("web.yaml", manifest("Instance", "web", "i-a", "keyName: ops")).write("c.toml", "retention = '90d'");
    (cloud, sandbox)
}

fn set_key(cloud: &Cloud, key: &str) {
    cloud.edit(|estate| estate.change("i-a", json!({"KeyName": key})));
}

fn time(value: &Value) -> DateTime<Utc> {
    value.as_str().unwrap().parse().unwrap()
}

fn scans(sandbox: &Sandbox) -> i64 {
    sql(sandbox, "SELECT count(*) FROM scans").unwrap()
}

/// What a step of the clock looks like to the database, but for the times within its bodies.
fn step_clock(sandbox: &Sandbox, days: i64) {
    age(sandbox, days);
    let update = "UPDATE installation SET kept_from = 0, pruned_to = 0, clock_seen_at = clock_seen_at - $,
                      clock_jumped_from = clock_jumped_from - $, clock_jumped_to = clock_jumped_to - $";
    sql(sandbox, &update.replace('$', &format!("({})", days * 86_400_000)));
}

#[test]
fn months_without_a_scan_count_towards_retention_only_a_week_later() {
    let (_cloud, sandbox) = world();
    (0..3).for_each(|_| drop(sandbox.json(CHECK, 0)));
    step_clock(&sandbox, 200);
    assert!(warns(&sandbox.json(CHECK, 0), "the clock jumped"));
    step_clock(&sandbox, 6);
    assert!(warns(&sandbox.json(CHECK, 0), "the clock jumped"));
    assert_eq!(scans(&sandbox), 5);
    step_clock(&sandbox, 1);
    assert!(!warns(&sandbox.json(CHECK, 0), "clock"));
    assert_eq!(scans(&sandbox), 4, "of the first three, only the one in force at the cutoff is left");
}

#[test]
fn a_weekly_check_prunes_and_does_not_warn() {
    let (_cloud, sandbox) = world();
    sandbox.write("c.toml", "retention = '20d'");
    for _ in 0..8 {
        assert!(!warns(&sandbox.json(CHECK, 0), "clock"));
        step_clock(&sandbox, 7);
    }
    assert!(scans(&sandbox) <= 5);
}

#[test]
fn a_scan_from_the_future_is_dated_again_but_a_history_from_the_future_is_not() {
    let (cloud, sandbox) = world();
    sandbox.json(CHECK, 0);
    step_clock(&sandbox, 365);
    set_key(&cloud, "other");
    sandbox.json(CHECK, 1);
    step_clock(&sandbox, -365);
    assert!(warns(&sandbox.json(CHECK, 1), "the clock came back"));
    assert_eq!(happenings(&sandbox.json("changes --from 1h", 0)), ["changed", "opened"]);

    step_clock(&sandbox, -365);
    let before = sandbox.json("history i-a", 0);
    assert!(warns(&sandbox.json(CHECK, 1), "the clock is behind"));
    assert_eq!((sandbox.json("history i-a", 0), scans(&sandbox)), (before, 4));
}

#[test]
fn a_clock_that_is_set_back_to_between_two_scans_moves_neither() {
    for (apart, back) in [(1, TimeDelta::hours(20)), (60, TimeDelta::days(27))] {
        let (cloud, sandbox) = world();
        sandbox.json(CHECK, 0);
        step_clock(&sandbox, apart);
        set_key(&cloud, "other");
        sandbox.json(CHECK, 1);
        age_by(&sandbox, -back);
        let before = sandbox.json("history i-a", 0);
        assert!(warns(&sandbox.json(CHECK, 1), "the clock is behind"));
        assert_eq!(sandbox.json("history i-a", 0), before);
    }
}

#[test]
fn a_second_jump_does_not_confirm_the_first() {
    let (_cloud, sandbox) = world();
    (0..3).for_each(|_| drop(sandbox.json(CHECK, 0)));
    for _ in 0..2 {
        step_clock(&sandbox, 365);
        assert!(warns(&sandbox.json(CHECK, 0), "the clock jumped"));
    }
    assert_eq!(scans(&sandbox), 5);
}

/// Its clock is off by what the file `clock` says, such as `+365d`.
fn with_wrong_clock(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = sandbox.command(arguments);
    command.env("LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1");
    command.env("FAKETIME_TIMESTAMP_FILE", sandbox.path("clock"));
    command.envs([("FAKETIME_NO_CACHE", "1"), ("FAKETIME_DONT_FAKE_MONOTONIC", "1")]);
    command
}

fn serve(sandbox: &Sandbox, schedule: &str) -> Daemon {
    let mut command = with_wrong_clock(sandbox, "serve web.yaml --listen 127.0.0.1:0 --schedule");
    command.arg(schedule);
    sandbox.start(command)
}

/// Waits for a scan that was planned after now.
fn next_scan(daemon: &Daemon) -> Value {
    let before = daemon.events("scan finished").len();
    eventually("the schedule goes on", || daemon.events("scan finished").get(before + 2).cloned());
    serde_json::from_str(&daemon.get("/api/v1/report").1).unwrap()
}

#[test]
#[ignore = "needs libfaketime"]
fn one_start_a_year_ahead_loses_nothing_and_leaves_no_wrong_date() {
    let (cloud, sandbox) = world();
    let started_at = Utc::now() - chrono::Duration::seconds(1);
    for (key, code) in [("early", 1), ("ops", 0)] {
        set_key(&cloud, key);
        sandbox.json(CHECK, code);
    }
    set_key(&cloud, "ahead");
    let daemon = serve(sandbox.write("clock", "+365d"), "1s");
    assert!(warns(&next_scan(&daemon), "the clock jumped"));
    assert!(daemon.terminate().success());

    set_key(&cloud, "later");
    let report = sandbox.json(CHECK, 1);
    assert!(warns(&report, "the clock came back"));
    let history = sandbox.json("history i-a", 0);
    let life = ["first_seen", "opened", "changed", "resolved", "changed", "opened", "changed"];
    assert_eq!(happenings(&history), life);
    let events = history["events"].as_array().unwrap();
    let mut times = events.iter().map(|event| &event["at"]).chain([&report["findings"][0]["since"]]).map(time);
    assert!(times.all(|at| started_at < at && at < Utc::now()), "{history}");
    let year_ahead = (Utc::now() + chrono::Duration::days(365)).format("%Y-%m").to_string();
    let then = sandbox.json(&format!("report --at {}", events[5]["at"].as_str().unwrap()), 1);
    for answer in [&history, &report["findings"], &then["findings"], &then["finished_at"]] {
        assert!(!answer.to_string().contains(&year_ahead), "{answer}");
    }
    assert!(!warns(&sandbox.json(CHECK, 1), "clock"));
}

#[test]
#[ignore = "needs libfaketime"]
fn either_kind_of_schedule_goes_on_when_the_clock_is_stepped_and_nothing_is_lost() {
    for schedule in ["1s", "* * * * * *"] {
        let (cloud, sandbox) = world();
        let daemon = serve(sandbox.write("clock", "+0"), schedule);
        next_scan(&daemon);
        sandbox.write("clock", "-1d");
        assert!(warns(&next_scan(&daemon), "the clock is behind"));
        set_key(&cloud, "other");
        assert!(time(&next_scan(&daemon)["findings"][0]["since"]) > Utc::now() - chrono::Duration::hours(1));
        assert_eq!(daemon.metric("clock_behind", &[]), Some(1.0));
        for offset in ["+0", "+365d", "+0"] {
            sandbox.write("clock", offset);
            next_scan(&daemon);
        }
        assert!(!warns(&next_scan(&daemon), "clock"));
        assert_eq!(daemon.metric("clock_behind", &[]), Some(0.0));
        assert!(daemon.terminate().success());
        assert_eq!(happenings(&sandbox.json("history i-a", 0)), ["first_seen", "changed", "opened"]);
        assert!(sql(&sandbox, "SELECT max(at) FROM scans") < Some(Utc::now().timestamp_millis()));
        assert_eq!(sandbox.run("changes --from 1y").code, 0);
    }
}
