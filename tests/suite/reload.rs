//! SIGHUP.

use std::time::Duration;

use crate::accounts::organization;
use crate::check::one_instance;
use crate::support::binary::{Run, eventually, findings, http, manifest};
use crate::support::cloud::{ALWAYS, Fault};

#[test]
fn a_good_config_takes_effect_and_a_bad_one_is_refused_whole() {
    let (_cloud, sandbox) = one_instance();
    let (source, rule) = ("[[source]]\npath = 'a.yaml'\n", "[[ignore]]\nfield = 'KeyName'\nreason = 'known'\n");
    sandbox.write("a.yaml", manifest("Instance", "a", "i-a", "keyName: other")).write("c.toml", source);
    let daemon = sandbox.start(sandbox.command("serve --listen 127.0.0.1:0 --config c.toml"));
    let first = daemon.scan();
    let reload = |config: &str, event: &str| {
        let before = daemon.events(event).len();
        sandbox.write("c.toml", config);
        daemon.signal("HUP");
        eventually(event, || daemon.events(event).get(before).cloned())
    };

    for (config, words) in [
        (format!("{rule}{source}oops"), "c.toml:6"),
        (format!("{rule}[[source]]\npath = 'typo.yaml'"), "typo.yaml does not exist"),
        (format!("db = 'other.db'\n{rule}{source}"), "takes a restart"),
        (format!("schedule = '0 0 30 2 *'\n{rule}{source}"), "never comes due"),
        ("\n".into(), "is empty"),
    ] {
        let refusal = reload(&config, "the config is refused, and the old one stays");
        assert!(refusal["error"].as_str().unwrap().contains(words), "{refusal}");
        let report = daemon.scan();
        assert_eq!(findings(&report), findings(&first));
        assert!(report["warnings"].to_string().contains(words));
        assert_eq!(daemon.metric("source_success", &[("source", "(config)")]), Some(0.0));
    }

    let (calls, scans) = (daemon.metric("api_requests_total", &[]), daemon.events("scan finished").len());
    reload(&format!("schedule = '1s'\nallowed_hosts = ['new.example']\n{rule}{source}"), "config reloaded");
    eventually("it scans on the new schedule", || daemon.events("scan finished").get(scans + 2).cloned());
    let report = daemon.scan();
    assert_eq!((findings(&report).len(), &report["ignored"][0]["since"]), (0, &first["findings"][0]["since"]));
    assert_eq!(daemon.metric("source_success", &[("source", "(config)")]), None);
    assert!(daemon.metric("api_requests_total", &[]) > calls);
    assert_eq!(http("GET", &daemon.url, &[("host", "new.example")]).unwrap().0, 200);
    assert!(daemon.terminate().success());
}

#[test]
fn it_does_not_wait_for_a_target_that_hangs_and_is_taken_out() {
    let (cloud, sandbox) = organization("");
    cloud.fail("ListAccounts", Fault::Slow(Duration::from_secs(3600)), ALWAYS);
    let daemon = sandbox.serve("--config c.toml");
    eventually("the organization is asked", || cloud.take_calls().remove("ListAccounts"));
    sandbox.write("c.toml", "[[target]]");
    daemon.signal("HUP");
    assert_eq!(findings(&daemon.scan()), ["unmanaged i-a"]);
}

#[test]
fn a_storm_of_signals_is_a_few_reloads_and_the_last_config_takes_effect() {
    let (_cloud, sandbox) = one_instance();
    let daemon = sandbox.write("c.toml", "retention = '9d'").serve("--config c.toml");
    let storm = format!("for _ in $(seq 3000); do kill -HUP {}; sleep 0.001; done", daemon.pid());
    assert_eq!(Run::of(sandbox.program("timeout").args(["3", "sh", "-c", &storm])).stderr, "");
    sandbox.write("c.toml", "[[ignore]]\nid = 'i-a'\nreason = 'known'");
    daemon.signal("HUP");
    eventually("the last config takes effect", || daemon.scan()["ignored"].get(0).cloned());
    assert!(daemon.events("config reloaded").len() < 20);
    assert!(daemon.terminate().success());
}

#[test]
fn a_new_ignore_rule_is_judged_only_by_a_scan_that_applied_it() {
    let (_cloud, sandbox) = one_instance();
    let source = "[[source]]\npath = 'a.yaml'\n";
    sandbox.write("a.yaml", manifest("Instance", "a", "i-a", "keyName: other")).write("c.toml", source);
    let daemon = sandbox.serve("--config c.toml");
    daemon.scan();
    let rules = "[[ignore]]\nfield = 'KeyName'\nreason = 'right'\n[[ignore]]\nid = 'i-z'\nreason = 'idle'\n";
    sandbox.write("c.toml", format!("{source}{rules}"));
    daemon.signal("HUP");
    eventually("the reload", || daemon.events("config reloaded").pop());
    assert_eq!(findings(&daemon.scan()), [""; 0]);
    let logged = format!("{:?}", daemon.events("warning"));
    assert!(logged.contains("idle") && !logged.contains("right"), "{logged}");
}
