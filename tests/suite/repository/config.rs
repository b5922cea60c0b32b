//! The `fleetdrift.toml` that nobody named.

use crate::check::one_instance;
use crate::support::binary::{Run, eventually, findings, manifest};

#[test]
fn the_ignore_recipe_works_from_nothing_and_again() {
    let (_cloud, sandbox) = one_instance();
    let append = |arguments: &str| {
        let script = format!("\"$0\" ignore {arguments} >> fleetdrift.toml");
        let run = Run::of(sandbox.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_fleetdrift")]));
        assert_eq!(run.code, 0, "{run:?}");
        sandbox.read("fleetdrift.toml").matches("[[ignore]]").count()
    };
    sandbox.write("infra/web.yaml", manifest("Instance", "web", "i-a", "keyName: other"));
    sandbox.json("check infra --db db", 1);
    assert_eq!([append("infra"), append("infra"), append("--db db")], [1, 1, 1]);
    let run = sandbox.run("check infra");
    assert!(run.code == 0 && run.stderr.contains("reading ./fleetdrift.toml"), "{run:?}");

    sandbox.write("fleetdrift.toml", sandbox.read("fleetdrift.toml").trim_end());
    sandbox.write("infra/web.yaml", manifest("Instance", "web", "i-a", "keyName: other, imageId: ami-2"));
    assert_eq!(append("infra"), 2);
    sandbox.json("check infra", 0);
    assert_eq!(findings(&sandbox.json("check infra --no-config", 1)), ["drift i-a ImageId,KeyName"]);
}

#[test]
fn it_cannot_choose_a_credential_or_an_address() {
    let (cloud, sandbox) = one_instance();
    for (setting, named) in [
        ("profile = 'admin'", "`profile`"),
        ("[[target]]\nrole = 'arn:aws:iam::444455556666:role/x'", "`[[target]]`"),
        ("[alibaba]\nsts_endpoint = 'http://127.0.0.1:9'", "`alibaba.sts_endpoint`"),
        ("specs = ['http://127.0.0.1:9/spec.json']", "`specs`"),
        ("[[source]]\npath = 's3://other/key'", "`path`"),
        ("terraform.allow_addresses = ['http://127.0.0.1:9']", "`terraform.allow_addresses`"),
        ("terraform.allow_profiles = ['*']", "`terraform.allow_profiles`"),
        ("terraform.allow_roles = ['*']", "`terraform.allow_roles`"),
        ("listen = '127.0.0.1:0'", "`listen`"),
        ("db = '../other.db'", "`db`"),
        ("retention = '1s'", "`retention`"),
    ] {
        sandbox.write("fleetdrift.toml", setting).run("check").refused(&[named, "--config fleetdrift.toml"]);
    }
    assert!(cloud.take_calls().is_empty());
    sandbox.json("check --config fleetdrift.toml", 0);
    let demo = sandbox.write("fleetdrift.toml", "not TOML").run("demo --once");
    assert!(demo.code == 0 && !demo.stderr.contains("fleetdrift.toml"), "{demo:?}");
}

#[test]
fn a_reload_holds_it_to_the_same_rule() {
    let (_cloud, sandbox) = one_instance();
    let daemon = sandbox.write("fleetdrift.toml", "fail_on = ['drift']").serve("");
    daemon.scan();
    sandbox.write("fleetdrift.toml", "profile = 'admin'");
    daemon.signal("HUP");
    let refusal = eventually("it is refused", || daemon.events("the config is refused, and the old one stays").pop());
    assert!(refusal["error"].as_str().unwrap().contains("`profile`"), "{refusal}");
}
