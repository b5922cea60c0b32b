//! Many scopes: roles, organizations, all regions and shards, and which scope a declaration belongs to.

use std::time::Duration;

use serde_json::{Value, json};

use crate::check::one_instance;
use crate::support::accounts::{EXTERNAL_ID, ROLE, key_of};
use crate::support::binary::{Sandbox, eventually, findings, manifest};
use crate::support::cloud::{ALWAYS, Cloud, Fault};
use crate::support::estate::{ACCOUNT, REGION};

pub const SECOND: &str = "444455556666";
pub const THIRD: &str = "777788889999";

/// `i-a`, `i-b` and `i-c`, each in an account of its own; `i-far` in another region of the third; and `c.toml`.
pub fn organization(more: &str) -> (Cloud, Sandbox) {
    let (cloud, sandbox) = one_instance();
    for (account, region, id) in [(SECOND, REGION, "i-b"), (THIRD, REGION, "i-c"), (THIRD, "eu-north-1", "i-far")] {
        cloud.edit_in(account, region, |estate| estate.launch(id, json!({})));
    }
    sandbox.write(
        "c.toml",
        format!("[[target]]\norganization = true\nrole = '{ROLE}'\nexternal_id = '{EXTERNAL_ID}'\n{more}"),
    );
    (cloud, sandbox)
}

/// As `account/region`, with `!` after one that failed.
fn scopes(report: &Value) -> Vec<String> {
    let line = |scope: &Value| {
        let mark = if scope["success"] == true { "" } else { "!" };
        format!("{}/{}{mark}", &scope["account"].as_str().unwrap()[..4], scope["region"].as_str().unwrap())
    };
    report["scopes"].as_array().unwrap().iter().map(line).collect()
}

fn drifted(name: &str, id: &str) -> String {
    manifest("Instance", name, id, "keyName: other")
}

#[test]
fn an_organization_is_scanned_in_each_accounts_own_regions_with_one_session_each() {
    let (cloud, sandbox) = organization("regions = ['all']");
    let report = sandbox.json("check --config c.toml", 0);
    assert_eq!(scopes(&report), ["1111/us-east-1", "4444/us-east-1", "7777/eu-north-1", "7777/us-east-1"]);
    assert_eq!(findings(&report), ["unmanaged i-a", "unmanaged i-b", "unmanaged i-c", "unmanaged i-far"]);
    assert_eq!(cloud.take_calls()["AssumeRole"], 2);
    assert_eq!(
        scopes(&sandbox.json("check --config c.toml --region eu-north-1", 0)),
        ["1111/eu-north-1", "4444/eu-north-1", "7777/eu-north-1"]
    );

    let (_cloud, sandbox) = organization(&format!("regions = ['all']\nexclude = [{SECOND}, 'eu-north-1']"));
    assert_eq!(scopes(&sandbox.json("check --config c.toml", 0)), ["1111/us-east-1", "7777/us-east-1"]);
}

#[test]
fn a_session_is_renewed_only_when_it_is_about_to_end() {
    let (cloud, sandbox) = organization("");
    for (seconds, is_renewed) in [(900, false), (60, true)] {
        cloud.end_sessions_after(seconds);
        sandbox.json("check --config c.toml", 0);
        assert_eq!(cloud.take_calls()["AssumeRole"] > 2, is_renewed);
    }
}

#[test]
fn a_profile_is_read_again_at_each_scan_and_one_that_fails_spoils_no_other() {
    let (_cloud, sandbox) = organization("");
    let profile = |name: &str, key: &str| format!("[{name}]\naws_access_key_id = {key}\naws_secret_access_key = x\n");
    let both = profile("one", "dummy") + &profile("two", &key_of(SECOND));
    sandbox
        .write(".aws/credentials", &both)
        .write("c.toml", "[[target]]\nprofile = 'one'\n[[target]]\nprofile = 'two'");
    let daemon =
        sandbox.write("all.yaml", drifted("a", "i-a") + &drifted("b", "i-b")).serve("all.yaml --config c.toml");
    let expected = ["drift i-a KeyName", "drift i-b KeyName"];
    assert_eq!(findings(&daemon.scan()), expected);

    sandbox.write(".aws/credentials", profile("one", "dummy"));
    let report = daemon.scan();
    assert_eq!(
        (scopes(&report), findings(&report)),
        (vec!["1111/us-east-1".into(), "4444/us-east-1!".into()], expected.map(String::from).into())
    );
    assert!(report["errors"][0]["message"].as_str().unwrap().starts_with("the profile two: "));
    // With no earlier scan, what the other account may hold is not missing from this one.
    assert_eq!(findings(&sandbox.json("check all.yaml --config c.toml", 2)), expected[..1]);
    sandbox.write(".aws/credentials", both);
    assert_eq!(daemon.scan()["complete"], true);
    assert_eq!(daemon.events("finding resolved").len(), 0);
}

#[test]
fn a_role_that_is_refused_names_itself_and_costs_one_call() {
    let (cloud, sandbox) = organization("");
    let target = |account: &str, id: &str| {
        format!("[[target]]\nrole = 'arn:aws:iam::{account}:role/{ROLE}'\nexternal_id = '{id}'\n")
    };
    let report =
        sandbox.write("c.toml", target(SECOND, "wrong") + &target(THIRD, EXTERNAL_ID)).json("check --config c.toml", 2);
    assert_eq!(
        (scopes(&report), findings(&report)),
        (vec!["4444/us-east-1!".into(), "7777/us-east-1".into()], vec!["unmanaged i-c".into()])
    );
    let [error] = &report["errors"].as_array().unwrap()[..] else { panic!("{}", report["errors"]) };
    assert!(
        [SECOND, "sts:AssumeRole", "external id"].iter().all(|word| error["message"].as_str().unwrap().contains(word)),
        "{error}"
    );
    assert_eq!(cloud.take_calls()["AssumeRole"], 2);
}

#[test]
fn a_declaration_is_missing_only_from_its_own_account() {
    let (cloud, sandbox) =
        organization(&format!("[[source]]\npath = 'second.yaml'\naccount = {SECOND}\n[[source]]\npath = 'any.yaml'"));
    sandbox.write("second.yaml", drifted("b", "i-b") + &drifted("gone", "i-gone"));
    sandbox.write("any.yaml", drifted("c", "i-c") + &drifted("nowhere", "i-nowhere"));
    let missing = |report: &Value| {
        let missing = report["findings"].as_array().unwrap().iter().filter(|one| one["kind"] == "missing");
        Vec::from_iter(missing.map(|one| json!([one["resource"]["id"], one["resource"]["account"]])))
    };
    let check = "check --config c.toml --db x.db";
    let report = sandbox.json(check, 1);
    assert_eq!(
        findings(&report),
        ["drift i-b KeyName", "drift i-c KeyName", "missing i-gone", "unbound i-nowhere", "unmanaged i-a"]
    );
    assert_eq!(
        (missing(&report), &report["summary"]["resources"]["unknown"]),
        (vec![json!(["i-gone", SECOND])], &json!(0))
    );

    // Once its id has been seen in an account, that is its own.
    cloud.edit_in(THIRD, REGION, |estate| estate.instances.clear());
    for _ in 0..2 {
        assert_eq!(missing(&sandbox.json(check, 1)), [json!(["i-gone", SECOND]), json!(["i-c", THIRD])]);
    }
    // With nothing to remember that by, it may be in an account that is not scanned.
    let one_off = sandbox.json("check any.yaml --config c.toml", 1);
    assert_eq!(findings(&one_off), ["unbound i-c", "unbound i-nowhere", "unmanaged i-a", "unmanaged i-b"]);
}

#[test]
fn what_was_seen_and_went_stays_missing_when_an_account_is_added_and_what_never_was_does_not() {
    let (cloud, sandbox) = organization("");
    sandbox.write("all.yaml", drifted("a", "i-a") + &drifted("b", "i-b")).json("check all.yaml --db x.db", 1);
    cloud.edit(|estate| estate.instances.clear());
    assert_eq!(findings(&sandbox.json("check all.yaml --db x.db", 1)), ["missing i-a", "missing i-b"]);
    let report = sandbox.json("check all.yaml --db x.db --config c.toml", 1);
    assert_eq!(findings(&report), ["drift i-b KeyName", "missing i-a", "unmanaged i-c"]);
}

#[test]
fn a_template_that_fits_two_stacks_of_one_account_is_unbound_there() {
    let (cloud, sandbox) = organization("");
    let template = "Resources: {Box: {Type: AWS::EC2::Instance, Properties: {KeyName: ops}}}";
    for (account, stack, id) in [(THIRD, "web", "i-c"), (SECOND, "web", "i-b"), (SECOND, "copy", "i-x")] {
        cloud.edit_in(account, REGION, |estate| {
            estate.add_stack(stack, template, &[("Box", "EC2::Instance", id)], json!({}))
        });
    }
    let finding = &sandbox.write("web.yaml", template).json("check web.yaml --config c.toml", 1)["findings"][0];
    assert_eq!((&finding["kind"], &finding["resource"]["account"]), (&json!("unbound"), &json!(SECOND)));
}

#[test]
fn a_target_that_fails_keeps_its_own_accounts_and_no_others() {
    let source = format!("[[source]]\npath = 'far.yaml'\naccount = {THIRD}");
    let (_cloud, sandbox) = organization(&format!("[[target]]\nprofile = 'far'\nregions = ['eu-north-1']\n{source}"));
    let keys = format!("[far]\naws_access_key_id = {}\naws_secret_access_key = x", key_of(THIRD));
    sandbox
        .write(".aws/credentials", keys)
        .write("far.yaml", drifted("far", "i-far").replace("region: us-east-1, ", ""));
    let first = sandbox.json("check --config c.toml --db x.db", 1);
    assert_eq!(scopes(&first), ["1111/us-east-1", "4444/us-east-1", "7777/eu-north-1"]);

    sandbox.write(".aws/credentials", "[far]\nrol_arn = x");
    let second = sandbox.json("check --config c.toml --db x.db", 2);
    assert_eq!((&scopes(&second)[2..], findings(&second)), (&["7777/eu-north-1!".to_owned()][..], findings(&first)));
    assert!(second["errors"][0]["message"].as_str().unwrap().starts_with("the profile far: it has no credentials"));
    assert_eq!(sandbox.json("check --config c.toml", 2)["summary"]["findings"]["missing"], 0);

    let third =
        sandbox.write("c.toml", "[[target]]\n[[target]]\nprofile = 'typo'").json("check --config c.toml --db x.db", 2);
    assert_eq!(scopes(&third), ["1111/us-east-1"]);
    assert!(third["errors"][0]["message"].as_str().unwrap().contains("no AWS profile is named typo"));
}

#[test]
fn a_region_that_is_excluded_is_never_called() {
    let (cloud, sandbox) = organization("regions = ['all', 'eu-north-1']\nexclude = ['us-east-1']");
    cloud.fail(REGION, Fault::Denied, ALWAYS);
    assert_eq!(findings(&sandbox.json("check --config c.toml", 0)), ["unmanaged i-far"]);
}

#[test]
fn a_broken_source_moves_no_declaration_into_another_shards_place() {
    let (cloud, sandbox) = one_instance();
    cloud.edit_in(ACCOUNT, "eu-west-1", |estate| estate.launch("i-west", json!({})));
    let named = manifest("Instance", "named", "i-west", "").replace(REGION, "eu-west-1");
    sandbox
        .write("open.yaml", manifest("Instance", "open", "i-west", "keyName: ops").replace("region: us-east-1, ", ""));
    for shard in 0..2 {
        let check = format!("check named.yaml open.yaml --shard {shard}/2 --db {shard}.db");
        let first = sandbox.write("named.yaml", &named).json(&check, 0);
        let second = sandbox.write("named.yaml", "AWS::x: [").json(&check, 2);
        assert_eq!(
            (scopes(&second).len(), &second["summary"]["findings"]["missing"]),
            (scopes(&first).len(), &json!(0))
        );
    }
}

#[test]
fn an_organization_that_cannot_be_listed_is_scanned_as_it_was() {
    let (cloud, sandbox) = organization("");
    let first = sandbox.json("check --config c.toml --db x.db", 0);
    cloud.fail("ListAccounts", Fault::Denied, ALWAYS);
    let second = sandbox.json("check --config c.toml --db x.db", 2);
    assert_eq!(scopes(&second), scopes(&first));
    assert!(second["errors"][0]["message"].as_str().unwrap().contains("organizations:ListAccounts"));
    sandbox.run("check --config c.toml").refused(&["organizations:ListAccounts"]);
}

#[test]
fn an_account_that_hangs_before_its_regions_are_known_holds_back_no_other() {
    let (cloud, sandbox) = organization("regions = ['all']");
    cloud.fail(SECOND, Fault::Slow(Duration::from_secs(3600)), ALWAYS);
    // The third is late too, but answers in the end, and is then scanned without being asked to.
    cloud.fail(THIRD, Fault::Slow(Duration::from_secs(6)), 0..1);
    let daemon = sandbox.serve("--config c.toml");
    let success = |account| daemon.metric("scan_success", &[("account", account)]);
    eventually("the others are scanned", || {
        (success(ACCOUNT) == Some(1.0) && success(THIRD) == Some(2.0)).then_some(())
    });
    assert_eq!(success(SECOND), Some(0.0));
}

#[test]
fn no_more_scopes_are_read_at_once_than_is_allowed() {
    let (cloud, sandbox) = organization("regions = ['us-east-1', 'us-east-2', 'us-west-1']\n[scan]\nconcurrency = 2");
    cloud.fail("DescribeInstances", Fault::Slow(Duration::from_millis(200)), ALWAYS);
    assert_eq!(scopes(&sandbox.json("check --config c.toml", 0)).len(), 9);
    assert!(cloud.most_at_once("DescribeInstances") <= 2);
}

#[test]
fn shards_share_the_findings_out_and_one_with_no_scope_is_ready() {
    let (_cloud, sandbox) = organization("regions = ['all']");
    sandbox.write("all.yaml", drifted("a", "i-a") + &drifted("b", "i-b") + &drifted("c", "i-c"));
    let check = "check all.yaml --config c.toml --fail-on none";
    let (whole, parts) = (
        sandbox.json(check, 0),
        Vec::from_iter((0..5).map(|index| sandbox.json(&format!("{check} --shard {index}/5"), 0))),
    );
    for list in [scopes, findings] {
        let mut joined = Vec::from_iter(parts.iter().flat_map(list));
        joined.sort();
        assert_eq!((joined.len(), joined), (4, list(&whole)));
    }
    let idle = parts.iter().position(|part| scopes(part).is_empty()).unwrap();
    let daemon = sandbox.serve(&format!("all.yaml --config c.toml --shard {idle}/5"));
    eventually("it is ready", || (daemon.get("/readyz").0 == 200).then_some(()));
    assert_eq!((daemon.get("/api/v1/report").0, daemon.metric("scan_success", &[])), (200, None));
    sandbox.run("check --shard 5/5").refused(&["from 0 to N-1"]);
}

#[test]
fn a_target_that_makes_no_sense_has_its_line() {
    for (table, words) in [
        ("organization = true", "give the `role`"),
        ("role = 'fleetdrift'", "exactly one way"),
        ("role = 'arn:aws:iam::111122223333:role/x'\norganization = true", "exactly one way"),
        ("role = 'arn:aws:iam::111122223333:user/x'", "neither a role's name"),
        ("role = 'x'\nregions = ['cn-hangzhou']", "name a `profile`"),
        ("exclude = ['sandbox']", "account's id or a region's name"),
    ] {
        let sandbox = Sandbox::offline();
        sandbox
            .write("c.toml", format!("\n[[target]]\n{table}"))
            .run("check --config c.toml")
            .refused(&["c.toml:", words]);
    }
}

#[test]
fn alibaba_has_targets_and_all_regions_too() {
    let (_cloud, sandbox) = crate::alibaba::clones("");
    sandbox.write("c.toml", "[[target]]\nprovider = 'alibaba'\nprofile = 'main'\nregions = ['all']");
    let report = sandbox.json("check web.yaml --config c.toml", 0);
    assert_eq!(scopes(&report), ["1234/cn-hangzhou", "1234/eu-central-1"]);
    assert_eq!(report["summary"]["resources"]["unknown"], 0);
}
