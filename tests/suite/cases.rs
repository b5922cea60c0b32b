//! The comparison cases: declared and live pairs with the right answers. `tests/cases/README.md` gives their format.

mod alibaba;
mod aws;
mod case;
mod declared;
mod judge;

use crate::support::binary::{Run, Sandbox};
use case::Case;

const FILES: [&str; 12] = [
    "cloudformation",
    "code",
    "crossplane",
    "interfaces",
    "launches",
    "lineage",
    "node_groups",
    "ros",
    "security_groups",
    "terraform",
    "trust",
    "volumes",
];

fn run(case: &Case) -> Run {
    let sandbox = Sandbox::offline();
    let mut answers = if case.live.ecs.is_empty() { aws::answers(&case.live) } else { alibaba::answers(&case.live) };
    answers.extend(case.live.raw.clone());
    for (name, answer) in answers {
        if !case.live.omit.contains(&name) {
            sandbox.write(&format!("live/{name}.json"), format!("{answer:#}"));
        }
    }
    for (name, text) in declared::files(case) {
        sandbox.write(&format!("declared/{name}"), text);
    }
    let mut command = sandbox.command("check --live live --format json");
    command.env_remove("AWS_REGION");
    if case.has_declarations() {
        command.arg("declared");
    }
    if let Some(config) = &case.config {
        sandbox.write("fleetdrift.toml", config);
        command.args(["--config", "fleetdrift.toml"]);
    }
    let specs = crate::shared::data("specs");
    command.args(case.args.iter().map(|argument| argument.replace(case::SPECS, &specs.to_string_lossy())));
    Run::of(&mut command)
}

/// Runs the cases, or those that `CASE` names, and lists every one that fails.
fn hold(cases: Vec<Case>) {
    assert!(!cases.is_empty());
    let only = std::env::var("CASE").unwrap_or_default();
    let exists = |file: &&str| case::read(file).iter().any(|case| case.name.contains(&only));
    assert!(FILES.iter().any(exists), "no case has {only:?} in its name");
    let mut failures = Vec::new();
    for case in cases.iter().filter(|case| case.name.contains(&only)) {
        let run = run(case);
        if let Err(problem) = judge::judge(case, &run) {
            failures.push(format!("{}: {problem}", case.name));
            if !only.is_empty() {
                println!("{}{}", run.stdout, run.stderr);
            }
        }
    }
    assert!(failures.is_empty(), "{} failed; CASE=NAME runs one alone\n{}", failures.len(), failures.join("\n"));
}

fn hold_file(file: &str) {
    hold(case::read(file).into_iter().filter(|case| !case.needs_specs()).collect());
}

#[test]
fn cloudformation() {
    hold_file("cloudformation");
}

#[test]
fn code() {
    hold_file("code");
}

#[test]
fn crossplane() {
    hold_file("crossplane");
}

#[test]
fn interfaces() {
    hold_file("interfaces");
}

#[test]
fn launches() {
    hold_file("launches");
}

#[test]
fn lineage() {
    hold_file("lineage");
}

#[test]
fn node_groups() {
    hold_file("node_groups");
}

#[test]
fn ros() {
    hold_file("ros");
}

#[test]
fn security_groups() {
    hold_file("security_groups");
}

#[test]
fn terraform() {
    hold_file("terraform");
}

#[test]
fn trust() {
    hold_file("trust");
}

#[test]
fn volumes() {
    hold_file("volumes");
}

#[test]
#[ignore = "needs ../shared"]
fn with_real_specifications() {
    hold(FILES.into_iter().flat_map(case::read).filter(Case::needs_specs).collect());
}
