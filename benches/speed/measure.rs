//! A command's time and peak memory.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use crate::support::binary::{Run, Sandbox, findings};
use crate::support::cloud::Cloud;

pub const FLEETDRIFT: &str = env!("CARGO_BIN_EXE_fleetdrift");
pub const RUNS: usize = 7;
/// What takes longer than this is run three times.
const SLOW: Duration = Duration::from_secs(5);
/// What takes longer than this is run once.
const VERY_SLOW: Duration = Duration::from_secs(60);

/// A tenth of a suite's size in an unoptimised build, which only tries the suite.
pub const fn sized(count: usize) -> usize {
    if cfg!(debug_assertions) { count / 10 } else { count }
}

pub struct Measured {
    pub time: Duration,
    pub mebibytes: u64,
    /// The last of the runs.
    pub run: Run,
}

/// Prints the medians, after one run to warm up.
pub fn measure(label: &str, sandbox: &Sandbox, program: &str, arguments: &str, before_each: impl Fn()) -> Measured {
    let once = || {
        before_each();
        // By its whole path, so that starting it does not copy this large process.
        let mut command = sandbox.program("/usr/bin/time");
        command.args(["-f", "%M", "-o", "memory", program]).args(arguments.split(' '));
        // Into a file, so that this process takes no time from it by reading a pipe.
        command.stdout(std::fs::File::create(sandbox.path("stdout")).unwrap());
        let start = Instant::now();
        let run = Run::of(&mut command);
        let time = start.elapsed();
        let kibibytes: u64 = sandbox.read("memory").lines().last().unwrap().parse().unwrap();
        Measured { time, mebibytes: kibibytes / 1024, run }
    };
    let warming = once();
    let (mut runs, count) = match warming.time {
        time if time > VERY_SLOW => (vec![warming], 1),
        time if time > SLOW => (Vec::new(), 3),
        _ => (Vec::new(), RUNS),
    };
    while runs.len() < count {
        runs.push(once());
    }
    let time = median(runs.iter().map(|run| run.time));
    let mebibytes = median(runs.iter().map(|run| run.mebibytes));
    println!("{label:<62} {:>7} ms {mebibytes:>5} MiB", time.as_millis());
    Measured { time, mebibytes, run: Run { stdout: sandbox.read("stdout"), ..runs.pop().unwrap().run } }
}

pub fn median<T: Ord>(values: impl Iterator<Item = T>) -> T {
    let mut values = Vec::from_iter(values);
    values.sort();
    values.swap_remove(values.len() / 2)
}

/// A run of fleetdrift that must find just what was planted, with no call throttled.
pub fn check(label: &str, sandbox: &Sandbox, cloud: &Cloud, arguments: &str, planted: &[String]) -> Measured {
    let prepare = || {
        std::fs::remove_file(sandbox.path("first.db")).ok();
        assert!(!cloud.take_calls().contains_key("throttled"));
    };
    cloud.take_calls();
    let measured = measure(label, sandbox, FLEETDRIFT, &format!("{arguments} --format json"), prepare);
    let report = serde_json::from_str(&measured.run.stdout).expect(&measured.run.stderr);
    let found = findings(&report);
    let false_alarms = Vec::from_iter(found.iter().filter(|one| !planted.contains(one)).take(10));
    let missed = Vec::from_iter(planted.iter().filter(|one| !found.contains(one)).take(10));
    assert!(found == planted, "false alarms: {false_alarms:?}; missed: {missed:?}");
    assert!(report["complete"] == true, "{}", measured.run.stderr);
    print_calls(cloud);
    measured
}

/// A run of another tool against the same cloud.
pub fn peer(label: &str, sandbox: &Sandbox, cloud: &Cloud, program: &Path, arguments: &str) -> Measured {
    let forget_calls = || drop(cloud.take_calls());
    let measured = measure(label, sandbox, program.to_str().unwrap(), arguments, forget_calls);
    print_calls(cloud);
    measured
}

fn print_calls(cloud: &Cloud) {
    let mut calls = cloud.take_calls();
    let throttled = calls.remove("throttled").map_or(String::new(), |number| format!(", {number} throttled"));
    if !calls.is_empty() {
        println!("{:>70} calls{throttled}", calls.values().sum::<usize>());
    }
}

pub fn print_ratio(label: &str, one: &Measured, other: &Measured) {
    let time = one.time.div_duration_f64(other.time);
    let memory = one.mebibytes as f64 / other.mebibytes as f64;
    println!("  {label}: {time:.2}x the time, {memory:.2}x the memory");
}

/// The folder that a peer is installed in, unless one of the commands that `steps` gives for it fails.
pub fn install(name: &str, steps: impl Fn(&str) -> Vec<String>) -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let succeeds = |step: &String| Command::new("sh").args(["-c", step]).status().is_ok_and(|status| status.success());
    if steps(&format!("'{}'", folder.display())).iter().all(succeeds) {
        return Some(folder);
    }
    println!("{name}: skipped, as it could not be installed");
    None
}
