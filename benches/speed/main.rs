//! Times the release binary, and checks its answers. `cargo bench -- [FILTER] [SEED]`; needs GNU time, and for the peers Python and npm.

mod past;
mod peers;
#[path = "../../tests/suite/support/mod.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod support;

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use support::binary::{Run, Sandbox, findings};
use support::cloud::Cloud;
use support::generate::{self, Planted};

const FLEETDRIFT: &str = env!("CARGO_BIN_EXE_fleetdrift");
const RUNS: usize = 7;

/// Prints the median time and peak memory of a command, after one run to warm up, and returns that run.
fn measure(label: &str, sandbox: &Sandbox, program: &str, arguments: &str, before_each: impl Fn()) -> Run {
    let once = || {
        before_each();
        // By its whole path, so that starting it does not copy this large process.
        let mut command = sandbox.program("/usr/bin/time");
        command.args(["-f", "%M", "-o", "memory", program]).args(arguments.split(' '));
        let start = Instant::now();
        let run = Run::of(&mut command);
        (start.elapsed(), sandbox.read("memory").lines().last().unwrap().parse::<u64>().unwrap() / 1024, run)
    };
    let first = once().2;
    let (mut times, mut memory): (Vec<_>, Vec<_>) =
        (0..RUNS).map(|_| once()).map(|(time, memory, _)| (time, memory)).unzip();
    times.sort();
    memory.sort_unstable();
    println!("{label:<58} {:>7} ms {:>5} MiB", times[RUNS / 2].as_millis(), memory[RUNS / 2]);
    first
}

fn scans(name: &str, planted: Planted, cases: &[(&str, &str)]) {
    let cloud = Cloud::start(planted.estate.clone());
    let sandbox = Sandbox::with(&cloud.url);
    planted
        .estate
        .record(&sandbox.write("all.yaml", &planted.manifests).write("all.tfstate", &planted.state).path("live"));
    sandbox.write("unpaced.toml", "[scan]\nrate_share = 0");
    for (label, arguments) in cases {
        let prepare = || {
            std::fs::remove_file(sandbox.path("first.db")).ok();
            cloud.take_calls();
        };
        let run =
            measure(&format!("{name}, {label}"), &sandbox, FLEETDRIFT, &format!("{arguments} --format json"), prepare);
        assert_eq!(findings(&serde_json::from_str(&run.stdout).unwrap()), planted.findings, "{}", run.stderr);
        let calls: usize = cloud.take_calls().values().sum();
        if calls > 0 {
            println!("{:>66} calls", calls);
        }
    }
}

fn specifications() {
    let (sandbox, specs) =
        (Sandbox::offline(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/specs/cfn-spec"));
    for (name, file) in
        [("old.json", "us-east-1-21.0.0.json.gz"), ("new.json", "us-east-1-186.0.0.cfn-lint-patched.json.gz")]
    {
        let Ok(file) = std::fs::File::open(specs.join(file)) else {
            return println!("spec diff: skipped, as {file} is not in ../shared");
        };
        sandbox.write(name, std::io::read_to_string(flate2::read::GzDecoder::new(file)).unwrap());
    }
    for format in ["text", "json", "markdown", "html"] {
        let run = measure(
            &format!("spec diff 21.0.0 186.0.0, {format}"),
            &sandbox,
            FLEETDRIFT,
            &format!("spec diff old.json new.json --format {format}"),
            || (),
        );
        assert!(run.code == 1 && run.stdout.contains("AWS::EC2::EC2Fleet"));
    }
    let peers = Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers");
    let install = Command::new("npm")
        .args(["install", "--silent", "--ignore-scripts", "@aws-cdk/cfnspec@2.72.1", "json-diff@0.10.0", "--prefix"])
        .arg(&peers)
        .status();
    if install.is_ok_and(|status| status.success()) {
        let script = peers.join("node_modules/@aws-cdk/cfnspec/build-tools/spec-diff.js");
        let run = measure(
            "the same by cfnspec's spec-diff",
            &sandbox,
            "node",
            &format!("{} spec old.json new.json", script.display()),
            || (),
        );
        assert!(run.stdout.contains("AWS::EC2::EC2Fleet"), "{}", run.stderr);
    }
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let seed =
        arguments.get(1).map_or_else(|| fastrand::u64(..1_000_000), |seed| seed.parse().expect("the seed is a number"));
    println!("seed {seed}");
    let declared =
        |count, cases: &[_]| scans(&format!("{count} instances"), generate::declared_instances(count, seed), cases);
    let (manifests, recorded) = (("manifests", "check all.yaml"), ("manifests, --live", "check all.yaml --live live"));
    let suites: [(&str, &dyn Fn()); 8] = [
        ("tiny", &|| declared(10, &[manifests, recorded])),
        ("small", &|| declared(1000, &[manifests])),
        ("large", &|| {
            let stored = [
                ("first scan into a database", "check all.yaml --db first.db"),
                ("unchanged scan into a database", "check all.yaml --db fleetdrift.db"),
                ("report", "report"),
            ];
            declared(10_000, &[&[manifests, ("Terraform state", "check all.tfstate"), recorded][..], &stored].concat());
        }),
        ("huge", &|| declared(100_000, &[("manifests, unpaced", "check all.yaml --config unpaced.toml")])),
        ("members", &|| {
            scans(
                "10000 members of 100 groups",
                generate::group_members(100, 100, seed),
                &[("first scan", "check"), ("next scan", "check --db fleetdrift.db")],
            )
        }),
        ("spec", &specifications),
        ("peers", &|| peers::run(seed)),
        ("past", &|| past::run(seed)),
    ];
    suites
        .iter()
        .filter(|(name, _)| {
            arguments.first().is_none_or(|filter| filter == "all" || filter.split(',').any(|one| one == *name))
        })
        .for_each(|(_, suite)| suite());
}
