//! Times the release binary and its peers, and checks their answers: `cargo bench -- [SUITE,…|all] [SEED]`.
//!
//! It needs GNU time, and installs the peers with Python, micromamba and npm.

mod alibaba;
mod attributes;
mod churn;
mod custodian;
mod daemon;
mod formats;
mod growth;
mod images;
mod measure;
mod pages;
mod past;
mod preview;
mod readers;
mod repository;
mod scans;
mod security_groups;
mod specs;
mod stacks;
#[path = "../../tests/suite/support/mod.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod support;
mod terraform;
mod uniform;

type Suite = fn(u64);

const SUITES: &[(&str, Suite)] = &[
    ("uniform", uniform::run),
    ("custodian", custodian::near),
    ("distant", custodian::distant),
    ("images", |seed| images::compare(60, seed)),
    ("many-images", |seed| images::compare(500, seed)),
    ("terraform", terraform::run),
    ("attributes", attributes::run),
    ("repository", repository::run),
    ("security-groups", security_groups::run),
    ("spec", |_| specs::run()),
    ("small", |seed| scans::interfaces(10, seed)),
    ("large", |seed| scans::interfaces(10_000, seed)),
    ("huge", scans::huge),
    ("scopes", scans::scopes),
    ("members", scans::members),
    ("preview", preview::run),
    ("alibaba", alibaba::run),
    ("daemon", daemon::run),
    ("churn", churn::run),
    ("day", churn::day),
    ("pages", |seed| pages::run(100_000, seed)),
    ("few-pages", |seed| pages::run(1000, seed)),
    ("past", past::run),
    ("readers", |_| readers::run()),
    ("stacks", |_| stacks::run()),
    ("versions", |_| growth::versions()),
    ("rules", |_| growth::rules()),
    ("files", |_| growth::files()),
];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let seed = match arguments.get(1) {
        Some(seed) => seed.parse().expect("the seed is a number"),
        None => fastrand::u64(..1_000_000),
    };
    let names = Vec::from_iter(SUITES.iter().map(|(name, _)| *name));
    let wanted: Vec<&str> = match arguments.first().map(String::as_str) {
        None | Some("all") => names.clone(),
        Some(list) => list.split(',').collect(),
    };
    assert!(wanted.iter().all(|name| names.contains(name)), "the suites are {}", names.join(", "));
    println!("seed {seed}");
    for (name, suite) in SUITES {
        if wanted.contains(name) {
            suite(seed);
        }
    }
}
