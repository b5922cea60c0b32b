//! `check .` on a repository must give the answer that the real `terraform plan` gives.
//!
//! The repository is applied to moto, and changed by hand and in its code. All that the plan sees of our kinds must be
//! reported, by resource and by field, and whatever else is reported must be a change that was really made.
//!
//! A seed takes about two minutes. `SEEDS=1,2,3` runs others than the first.

mod console;
mod plan;
mod repository;

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value;

use crate::support::binary::Sandbox;
use crate::support::moto::Moto;
use console::Changed;
use repository::{REGION, Repository};

/// The field of a resource that is gone, or was never made.
const MISSING: &str = "missing";

/// One field of one resource. The resource goes by its name in the test, since moto's ids differ from run to run.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Difference {
    resource: String,
    field: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.resource, self.field)
    }
}

#[test]
#[ignore = "needs moto and Terraform"]
fn a_check_sees_all_that_the_plan_sees_and_nothing_false() {
    let seeds = std::env::var("SEEDS").unwrap_or("0".into());
    let mut faults = Vec::new();
    for seed in seeds.split(',') {
        for fault in faults_with(seed.parse().expect("SEEDS has numbers and commas")) {
            faults.push(format!("seed {seed}, {fault}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn faults_with(seed: u64) -> Vec<String> {
    let moto = Moto::start(REGION);
    let sandbox = Sandbox::with(&moto.url);
    let repository = Repository::apply(&sandbox, &moto);
    let mut faults = Vec::new();
    let mut note = |stage: &str, found: Vec<String>| {
        faults.extend(found.iter().map(|fault| format!("{stage}: {fault}")));
    };

    let report = repository.check();
    note("after the apply", disagreements(&repository, &report, &BTreeSet::new(), &Changed::default()));
    note("after the apply", not_compared(&repository, &report));

    let changed = console::change(&repository, &moto, seed);
    let planned = repository.planned();
    note("before a refresh", disagreements(&repository, &repository.check(), &planned, &changed));
    println!("seed {seed}: {} differences made by hand, and {} in the plans", changed.made.len(), planned.len());
    assert!(!planned.is_disjoint(&changed.made), "the plans see none of the changes");

    repository.refresh();
    note("after a refresh", disagreements(&repository, &repository.check(), &repository.planned(), &changed));
    faults
}

fn disagreements(
    repository: &Repository,
    report: &Value,
    planned: &BTreeSet<Difference>,
    changed: &Changed,
) -> Vec<String> {
    let reported = differences_in(repository, &report["findings"]);
    let listed_as_ignored = differences_in(repository, &report["ignored"]);
    let mut faults = Vec::new();
    for error in report["errors"].as_array().unwrap() {
        faults.push(format!("error: {error}"));
    }
    for missed in planned.difference(&reported) {
        faults.push(format!("missed what the plan sees: {missed}"));
    }
    for missed in changed.required.difference(&reported) {
        faults.push(format!("missed what no plan can see: {missed}"));
    }
    for beyond in reported.difference(planned) {
        if !changed.made.contains(beyond) {
            faults.push(format!("false alarm: {beyond}"));
        }
    }
    for unlisted in changed.ignored.difference(&listed_as_ignored) {
        faults.push(format!("not listed as ignored: {unlisted}"));
    }
    for finding in report["findings"].as_array().unwrap() {
        if let Some(file) = finding["declared"]["file"].as_str()
            && !file.ends_with(".tf")
            && !file.ends_with(".tf.json")
        {
            faults.push(format!("{} points at {file}, not at the code", repository.name_in_report(finding)));
        }
    }
    faults
}

/// A clean report means nothing of a resource that it did not compare.
fn not_compared(repository: &Repository, report: &Value) -> Vec<String> {
    let mut compared = BTreeSet::new();
    for checked in report["resources"].as_array().unwrap() {
        if checked["status"] != "not_compared" && checked["status"] != "unknown" {
            compared.insert(repository.name_in_report(checked));
        }
    }
    let ours = repository.resources.iter().filter(|resource| resource.is_ours);
    let left_out = ours.filter(|resource| !compared.contains(&resource.name));
    left_out.map(|resource| format!("not compared: {}", resource.name)).collect()
}

fn differences_in(repository: &Repository, findings: &Value) -> BTreeSet<Difference> {
    let mut differences = BTreeSet::new();
    for finding in findings.as_array().unwrap() {
        let mut fields = Vec::from_iter(finding["differences"].as_array().unwrap().iter().map(|each| &each["field"]));
        if fields.is_empty() {
            fields.push(&finding["kind"]);
        }
        for field in fields {
            let resource = repository.name_in_report(finding);
            differences.insert(Difference { resource, field: field.as_str().unwrap().into() });
        }
    }
    differences
}
