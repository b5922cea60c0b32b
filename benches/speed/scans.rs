//! `check` on AWS: through each interface, and at each scale.

use crate::formats;
use crate::measure::{FLEETDRIFT, check, measure, print_ratio};
use crate::support::accounts::{EXTERNAL_ID, ROLE};
use crate::support::binary::Sandbox;
use crate::support::cloud::Cloud;
use crate::support::estate::REGION;
use crate::support::generate::{self, Planted};
use crate::support::machine::{Machine, machines, state};

/// Serves the estate, and writes its manifests to `all.yaml`. Also returns the findings that a check must give.
pub fn start(planted: Planted) -> (Cloud, Sandbox, Vec<String>) {
    let cloud = Cloud::start(planted.estate);
    let sandbox = Sandbox::with(&cloud.url);
    sandbox
        .write("all.yaml", planted.manifests)
        .write("all.tfstate", planted.state)
        .write("unpaced.toml", "[scan]\nrate_share = 0");
    (cloud, sandbox, planted.findings)
}

pub fn interfaces(count: usize, seed: u64) {
    let machines = machines(count, seed);
    let (cloud, sandbox, planted) = start(Planted::of(&machines));
    cloud.edit(|estate| estate.record(&sandbox.path("live")));
    sandbox.write("upjet.yaml", String::from_iter(machines.iter().map(formats::upjet)));
    for machine in &machines {
        sandbox.write(&format!("files/{}.yaml", machine.name), machine.manifest());
    }
    cloud.edit(|estate| formats::deploy(&machines, estate, &sandbox, "stacks"));
    let time =
        |label: &str, arguments| check(&format!("{count} instances, {label}"), &sandbox, &cloud, arguments, &planted);
    let plain = time("manifests", "check all.yaml");
    time("a manifest a file", "check files");
    time("upjet manifests", "check upjet.yaml");
    time("Terraform state", "check all.tfstate");
    time("CloudFormation templates, unpaced", "check stacks --config unpaced.toml");
    time("deployed templates, unpaced", "check --stack * --config unpaced.toml");
    time("manifests, --live", "check all.yaml --live live");
    print_ratio("to a plain check", &time("first scan into a database", "check all.yaml --db first.db"), &plain);
    time("unchanged scan into a database", "check all.yaml --db fleetdrift.db");
    for format in ["text", "json", "markdown", "html", "sarif", "junit"] {
        let arguments = format!("report --format {format}");
        let run = measure(&format!("{count} instances, {arguments}"), &sandbox, FLEETDRIFT, &arguments, || ()).run;
        assert_eq!(run.code, i32::from(!planted.is_empty()), "{}", run.stderr);
    }
    let validated = measure(&format!("{count} instances, validate"), &sandbox, FLEETDRIFT, "validate all.yaml", || ());
    assert!(validated.run.stdout.contains(&format!("{count} resources, 0 errors")));

    write_in_four_formats(&machines, &cloud, &sandbox);
    time("four formats at once", "check mixed");
}

/// Declares a quarter of the machines in each format, in the folder `mixed`.
fn write_in_four_formats(machines: &[Machine], cloud: &Cloud, sandbox: &Sandbox) {
    let quarters = Vec::from_iter(machines.chunks(machines.len().div_ceil(4)));
    sandbox.write("mixed/a.yaml", String::from_iter(quarters[0].iter().map(Machine::manifest)));
    sandbox.write("mixed/b.yaml", String::from_iter(quarters[1].iter().map(formats::upjet)));
    sandbox.write("mixed/c.tfstate", state(quarters[2]));
    cloud.edit(|estate| {
        estate.stacks.clear();
        formats::deploy(quarters[3], estate, sandbox, "mixed");
    });
}

pub fn huge(seed: u64) {
    let [large, huge] = [10_000, 100_000].map(|count| {
        let (cloud, sandbox, planted) = start(generate::declared_instances(count, seed));
        let time =
            |label, arguments| check(&format!("{count} instances, {label}"), &sandbox, &cloud, arguments, &planted);
        time("paced", "check all.yaml");
        time("unpaced", "check all.yaml --config unpaced.toml")
    });
    print_ratio("ten times the size", &huge, &large);
}

pub fn scopes(seed: u64) {
    let machines = machines(10_000, seed);
    let (cloud, sandbox, planted) = start(Planted::of(&machines));
    let one = check("1 scope of 10000 instances", &sandbox, &cloud, "check all.yaml", &planted);
    cloud.edit(|estate| *estate = Default::default());
    let accounts = Vec::from_iter((0..200).map(|number| (500_000_000_000_u64 + number).to_string()));
    let target = format!("[[target]]\nrole = '{ROLE}'\nexternal_id = '{EXTERNAL_ID}'\naccounts = {accounts:?}\n");
    let mut sources = String::new();
    for (account, machines) in accounts.iter().zip(machines.chunks(50)) {
        let planted = Planted::of(machines);
        cloud.edit_in(account, REGION, |estate| *estate = planted.estate);
        sandbox.write(&format!("{account}.yaml"), planted.manifests);
        sources += &format!("[[source]]\npath = '{account}.yaml'\naccount = {account}\n");
    }
    sandbox.write("c.toml", target + &sources);
    for (label, arguments) in
        [("a source each", "check --config c.toml"), ("one source for all", "check all.yaml --config c.toml")]
    {
        let many = check(&format!("200 accounts of 50, {label}"), &sandbox, &cloud, arguments, &planted);
        print_ratio("to one scope", &many, &one);
    }
}

pub fn members(seed: u64) {
    let (cloud, sandbox, planted) = start(generate::group_members(100, 100, seed));
    for (label, arguments) in
        [("first scan", "check"), ("unpaced", "check --config unpaced.toml"), ("next scan", "check --db fleetdrift.db")]
    {
        check(&format!("10000 members of 100 groups, {label}"), &sandbox, &cloud, arguments, &planted);
    }
}
