//! How cost grows with the number of ignore rules, of unnumbered template versions, and of files in a repository.

use crate::measure::{FLEETDRIFT, measure, print_ratio, sized};
use crate::support::binary::Sandbox;
use crate::support::large::{heavily_drifted, repository, unnumbered_versions};

pub fn versions() {
    for (contents, images) in [("each its own", usize::MAX), ("all alike", 1)] {
        let [few, many] = [sized(1000), sized(10_000)].map(|count| {
            let sandbox = Sandbox::offline();
            unnumbered_versions(&sandbox, count, |number| format!("ami-{}", number % images));
            let label = format!("{count} unnumbered versions, {contents}");
            let measured = measure(&label, &sandbox, FLEETDRIFT, "check all.yaml --live live", || ());
            assert!(measured.run.stdout.contains(&format!("{count} in sync")), "{:?}", measured.run);
            measured
        });
        print_ratio("ten times as many", &many, &few);
    }
}

/// `ignore` writes a rule for each difference.
pub fn rules() {
    const FIELDS: usize = 6;
    let [few, many] = [sized(3000), sized(30_000)].map(|count| {
        let sandbox = Sandbox::offline();
        heavily_drifted(&sandbox, count / FIELDS, FIELDS);
        let rules = sandbox.run("ignore all.yaml --live live").stdout;
        assert_eq!(rules.matches("[[ignore]]").count(), count);
        sandbox.write("fleetdrift.toml", rules);
        let label = format!("{count} ignore rules, on {} instances", count / FIELDS);
        let measured = measure(&label, &sandbox, FLEETDRIFT, "check all.yaml --live live", || ());
        assert_eq!(measured.run.code, 0, "{}", measured.run.stderr);
        measured
    });
    print_ratio("ten times as many", &many, &few);
}

pub fn files() {
    let [few, many] = [sized(10_000), sized(100_000)].map(|count| {
        let sandbox = Sandbox::offline();
        repository(&sandbox, count);
        let label = format!("validate, a repository of {count} files and {} root modules", count / 10);
        let measured = measure(&label, &sandbox, FLEETDRIFT, "validate repository", || ());
        assert!(measured.run.stdout.contains("1 resource, 0 errors"), "{:?}", measured.run);
        measured
    });
    print_ratio("ten times as many", &many, &few);
}
