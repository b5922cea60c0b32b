//! `kill -9` while the database is created, migrated, pruned and written.

use std::fs;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{DB, churn, column, format};
use crate::support::binary::{Process, Sandbox};
use crate::support::generate;

const FILES: [&str; 4] = [DB, "fleetdrift.db-wal", "fleetdrift.db-shm", "fleetdrift.db-journal"];
const FLAWS: &str = "
    SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check != 'ok'
    UNION ALL SELECT 'no content: ' || key FROM records WHERE hash NOT IN (SELECT hash FROM contents)
    UNION ALL SELECT 'no content: ' || finding_id FROM findings WHERE hash NOT IN (SELECT hash FROM contents)
    UNION ALL SELECT 'open, and in no report: ' || finding_id FROM findings WHERE resolved_at IS NULL
        AND finding_id NOT IN (SELECT key FROM records WHERE series IN ('finding', 'ignored') AND valid_to IS NULL)
    UNION ALL SELECT 'reported, and not open: ' || key FROM records WHERE series = 'finding' AND valid_to IS NULL
        AND key NOT IN (SELECT finding_id FROM findings WHERE resolved_at IS NULL)
    UNION ALL SELECT 'a snapshot of another scan: ' || key FROM records
        WHERE series = 'instance' AND valid_to IS NULL AND length(key) = 19 AND valid_from < (
            SELECT max(valid_from) FROM records WHERE series IN ('instance', 'finding'))";

/// What a report says of the estate; null if it says nothing.
fn state(report: &Value) -> Value {
    let findings = report["findings"].as_array().into_iter().flatten();
    let differences = findings.flat_map(|finding| finding["differences"].as_array().unwrap());
    let differences = differences.map(|one| json!([one["line"], one["field"], one["expected"], one["live"]]));
    let resources = report["resources"].as_array().filter(|resources| !resources.is_empty());
    resources.map_or(Value::Null, |resources| json!([resources, Vec::from_iter(differences)]))
}

fn stored(sandbox: &Sandbox) -> Value {
    let run = sandbox.run("report --format json");
    let state = state(&serde_json::from_str(&run.stdout).unwrap_or_default());
    let is_new = ["does not exist", "no scan yet", "has not finished", "cut short"];
    assert!(!state.is_null() || is_new.iter().any(|words| run.stderr.contains(words)), "{run:?}");
    state
}

#[test]
fn after_a_hundred_kills_at_random_moments_the_database_is_whole_and_shows_one_whole_scan() {
    let (mut planted, sandbox) = (generate::declared_instances(24, 1), Sandbox::offline());
    sandbox.write("all.yaml", &planted.manifests).write("c.toml", "retention = '1ms'");
    let check = |round: usize| format!("check all.yaml --live {round} --config c.toml --db {DB}");
    let mut span = Duration::ZERO;
    let states = [0, 1, 2].map(|round| {
        // Each has other instances, too.
        planted.estate.instances.pop_first();
        churn(&mut planted.estate, round);
        planted.estate.record(&sandbox.path(&round.to_string()));
        let start = Instant::now();
        let report = sandbox.json(&check(round), 1);
        span = start.elapsed();
        state(&report)
    });
    let older = Sandbox::offline();
    format::restore(&older);

    let (mut random, mut last, mut kills, mut commits) = (fastrand::Rng::with_seed(1), states[2].clone(), 0, 0);
    while kills < 100 {
        let start = random.u8(..8);
        if start < 2 {
            FILES.iter().for_each(|name| drop(fs::remove_file(sandbox.path(name))));
            if start == 1 {
                fs::copy(older.path(DB), sandbox.path(DB)).unwrap();
            }
            last = stored(&sandbox);
        }
        let round = random.choice(Vec::from_iter((0..3).filter(|round| states[*round] != last))).unwrap();
        let mut command = sandbox.command(&check(round));
        let mut child = Process(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        std::thread::sleep(span.mul_f64(random.f64()));
        child.0.kill().unwrap();
        let code = child.0.wait().unwrap().code();
        assert!(matches!(code, None | Some(1)), "after {kills} kills it could not scan");
        // The span follows the machine's pace, so that the kills fall all through a run.
        (kills, span) = if code.is_none() { (kills + 1, span.mul_f64(1.02)) } else { (kills, span.mul_f64(0.9)) };

        let now = stored(&sandbox);
        assert!(now == states[round] || (now == last && code.is_none()), "after {kills} kills: {now}");
        commits += usize::from(now != last);
        // On a copy, so that it is the next run that meets what the kill left.
        let copy = Sandbox::offline();
        FILES.iter().for_each(|name| drop(fs::copy(sandbox.path(name), copy.path(name))));
        let query = if now.is_null() { FLAWS.split("UNION").next().unwrap() } else { FLAWS };
        assert_eq!(column::<String>(&copy, query), [""; 0], "after {kills} kills");
        last = now;
    }
    assert!(commits > 0);
    assert_eq!(state(&sandbox.json(&check(0), 1)), states[0]);
}
