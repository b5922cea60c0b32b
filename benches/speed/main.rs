//! Times the release binary and its peers, and checks their answers: `cargo bench -- [SUITE,…|all] [SEED]`.
//!
//! It needs GNU time, and installs the peers with Python, micromamba and npm.

mod alibaba;
mod custodian;
mod daemon;
mod formats;
mod measure;
mod past;
mod scans;
mod specs;
#[path = "../../tests/suite/support/mod.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod support;
mod terraform;

type Suite = fn(u64);

const SUITES: [(&str, Suite); 12] = [
    ("custodian", custodian::near),
    ("distant", custodian::distant),
    ("terraform", terraform::run),
    ("spec", |_| specs::run()),
    ("small", |seed| scans::interfaces(10, seed)),
    ("large", |seed| scans::interfaces(10_000, seed)),
    ("huge", scans::huge),
    ("scopes", scans::scopes),
    ("members", scans::members),
    ("alibaba", alibaba::run),
    ("daemon", daemon::run),
    ("past", past::run),
];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let seed =
        arguments.get(1).map_or_else(|| fastrand::u64(..1_000_000), |seed| seed.parse().expect("the seed is a number"));
    let names = SUITES.map(|(name, _)| name);
    let wanted =
        arguments.first().filter(|names| *names != "all").map_or(names.to_vec(), |names| names.split(',').collect());
    assert!(wanted.iter().all(|name| names.contains(name)), "the suites are {}", names.join(", "));
    println!("seed {seed}");
    SUITES.iter().filter(|(name, _)| wanted.contains(name)).for_each(|(_, suite)| suite(seed));
}
