//! Which of several scopes a declaration belongs to, and what becomes of a scope that is no longer scanned.

use std::time::Duration;

use serde_json::{Value, json};

use crate::accounts::{SECOND, THIRD, organization};
use crate::check::one_instance;
use crate::store::retention::age;
use crate::store::{column, sql};
use crate::support::binary::{Sandbox, eventually, findings, manifest, unverified};
use crate::support::cloud::{ALWAYS, Cloud, Fault};
use crate::support::estate::{ACCOUNT, Estate, REGION, tags};

const CHECK: &str = "check all.yaml --config c.toml --db fleetdrift.db";
const ONE_OFF: &str = "check all.yaml --config c.toml";

fn named(name: &str) -> String {
    manifest("Instance", name, "", &format!("keyName: other, tags: [{{key: Name, value: {name}}}]"))
}

fn give_name(cloud: &Cloud, account: &str, id: &str, name: &str) {
    cloud.edit_in(account, REGION, |estate| estate.change(id, json!({"Tags": tags(&[("Name", name)])})));
}

fn unbound(report: &Value) -> Vec<&Value> {
    report["findings"].as_array().unwrap().iter().filter(|finding| finding["kind"] == "unbound").collect()
}

/// Each time that a finding opened, as `kind resource resolution`.
fn lives(sandbox: &Sandbox) -> Vec<String> {
    let subject = "iif(subject_id LIKE 'i-%', subject_id, '-')";
    column(
        sandbox,
        &format!("SELECT kind || ' ' || {subject} || ' ' || coalesce(resolution, 'open') FROM findings ORDER BY 1"),
    )
}

#[test]
fn what_is_in_no_scanned_account_is_unbound_like_any_other_finding() {
    let (cloud, sandbox) = organization("");
    let template = "---\nResources: {Box: {Type: AWS::EC2::Instance, Properties: {KeyName: ops}}}\n";
    let declared =
        manifest("Instance", "deleted", "i-deleted", "") + &manifest("Instance", "idless", "", "") + &named("lost");
    sandbox.write("all.yaml", declared.clone() + template);
    let diagnosis = sandbox.run("doctor all.yaml --config c.toml --format json");
    assert!(
        diagnosis.stdout.contains("will be looked for in every scope, and unbound if found in none"),
        "{diagnosis:?}"
    );
    let first = sandbox.json(CHECK, 1);
    assert_eq!((unbound(&first).len(), &first["complete"]), (4, &json!(true)));
    let counts = &first["summary"]["resources"];
    assert_eq!((&counts["unbound"], &counts["unknown"]), (&json!(4), &json!(0)));
    assert_eq!(unbound(&sandbox.json(CHECK, 1)), unbound(&first));
    assert_eq!(unbound(&sandbox.json("report", 1)), unbound(&first));
    assert_eq!(unbound(&sandbox.json("report --source all.yaml", 1)).len(), 4);
    assert_eq!(unbound(&sandbox.json("report --kind unmanaged", 0)).len(), 0);
    let ids = |report: &Value| Vec::from_iter(unbound(report).iter().map(|finding| finding["id"].clone()));
    assert_eq!(ids(&sandbox.json(ONE_OFF, 1)), ids(&first));

    sandbox.write("ignore.toml", sandbox.read("c.toml") + "\n[[ignore]]\nkind = 'unbound'\nreason = 'later'");
    let ignored = sandbox.json(&CHECK.replace("c.toml", "ignore.toml"), 0);
    assert_eq!((ignored["ignored"].as_array().unwrap().len(), &ignored["warnings"]), (4, &json!([])));
    assert_eq!(unbound(&sandbox.json(CHECK, 1)), unbound(&first));

    cloud.edit_in(SECOND, REGION, |estate| estate.launch("i-deleted", json!({})));
    sandbox.write("all.yaml", declared).json(CHECK, 1);
    let expected = ["unbound - open", "unbound - open", "unbound - undeclared", "unbound i-deleted superseded"];
    assert_eq!(lives(&sandbox)[..4], expected);
}

#[test]
fn while_a_scope_or_the_source_is_unread_no_such_finding_opens_or_closes() {
    let (cloud, sandbox) = organization("");
    let old = manifest("Instance", "old", "i-old", "");
    let first = sandbox.write("all.yaml", &old).json(CHECK, 1);
    let before = lives(&sandbox);
    sandbox.write("all.yaml", old + &manifest("Instance", "new", "i-new", "") + &named("web"));
    give_name(&cloud, THIRD, "i-c", "web");
    for failing in [SECOND, "ListAccounts", "DescribeInstances"] {
        cloud.fail(failing, Fault::Denied, ALWAYS);
        let report = sandbox.json(CHECK, 2);
        assert_eq!((findings(&report), &lives(&sandbox)), (findings(&first), &before), "{failing}");
        assert_eq!(unbound(&report)[0]["stale"], true);
        cloud.heal();
    }
    assert_eq!(findings(&sandbox.write("all.yaml", "kind: [").json(CHECK, 2)), findings(&first));
    assert_eq!(lives(&sandbox), before);
}

#[test]
fn twins_keep_their_findings_while_one_of_them_cannot_be_read() {
    let (_cloud, sandbox) = organization("");
    let check = "check infra --config c.toml --db fleetdrift.db";
    let first = sandbox.write("infra/a.yaml", named("web")).write("infra/b.yaml", named("web")).json(check, 1);
    assert_eq!(unbound(&first).len(), 2);
    let before = lives(&sandbox);
    sandbox.write("infra/a.yaml", named("web") + "  : [").json(check, 2);
    assert_eq!(lives(&sandbox), before);
    assert_eq!(unbound(&sandbox.write("infra/a.yaml", named("web")).json(check, 1)), unbound(&first));
}

#[test]
fn an_instance_that_a_listing_overlooks_is_not_unbound() {
    let (cloud, sandbox) = organization("");
    cloud.edit_after(&["DescribeInstances"], |estate| estate.launch("i-new", json!({})));
    let report = sandbox.write("all.yaml", manifest("Instance", "new", "i-new", "")).json(ONE_OFF, 0);
    assert_eq!(findings(&report), ["unmanaged i-a", "unmanaged i-b", "unmanaged i-c"]);
}

#[test]
fn among_too_many_to_ask_for_by_id_an_absent_instance_takes_a_second_listing() {
    let (cloud, sandbox) = organization("");
    let mut declared = manifest("Instance", "new", "i-new", "") + &manifest("Instance", "deleted", "i-deleted", "");
    for number in 0..100 {
        let id = format!("i-{number}");
        cloud.edit_in(SECOND, REGION, |estate| estate.launch(&id, json!({})));
        declared += &manifest("Instance", &format!("web{number}"), &id, "");
    }
    cloud.edit_after(&["DescribeInstances"], |estate| estate.launch("i-new", json!({})));
    let expected = ["unbound i-deleted", "unmanaged i-a", "unmanaged i-b", "unmanaged i-c"];
    assert_eq!(findings(&sandbox.write("all.yaml", declared).json(CHECK, 1)), expected);
    assert_eq!(cloud.take_calls()["DescribeAutoScalingGroups"], 6);

    // A finding that is open needs no confirming again.
    assert_eq!(findings(&sandbox.json(CHECK, 1)), expected);
    assert_eq!(cloud.take_calls()["DescribeAutoScalingGroups"], 3);
}

#[test]
fn a_spot_request_or_a_planned_destroy_that_is_in_no_scope_raises_nothing() {
    let (_cloud, sandbox) = organization("");
    let resource =
        |kind: &str, values: Value| json!({"mode": "managed", "type": kind, "name": "web", "values": values});
    let resources = [
        resource("aws_instance", json!({"id": "i-destroyed"})),
        resource("aws_spot_instance_request", json!({"id": "sir-a", "spot_instance_id": "i-interrupted"})),
    ];
    let prior = json!({"values": {"root_module": {"resources": resources}}});
    let destroy = json!({"actions": ["delete"], "before": {"id": "i-destroyed"}});
    let plan = json!({
        "format_version": "1.2",
        "planned_values": {"root_module": {"resources": [resources[1]]}},
        "prior_state": prior,
        "resource_changes": [{"address": "aws_instance.web", "change": destroy}],
    });
    sandbox.write("plan.json", plan.to_string()).write("all.yaml", manifest("Instance", "a", "i-a", ""));
    let report = sandbox.json("check all.yaml plan.json --config c.toml", 0);
    assert_eq!(findings(&report), ["unmanaged i-b", "unmanaged i-c"]);
    assert_eq!(report["summary"]["resources"]["unknown"], 2);
    let reasons = unverified(&report).join("\n");
    assert!(reasons.contains("the plan destroys it") && reasons.contains("may have been interrupted"), "{reasons}");
}

#[test]
fn a_name_that_one_resource_in_all_the_accounts_has_binds_it() {
    let (cloud, sandbox) = organization("");
    give_name(&cloud, SECOND, "i-b", "web");
    cloud.edit_in(THIRD, REGION, |estate| estate.add_version("pool", json!({"KeyName": "ops"})));
    let template = "launchTemplateName: pool, launchTemplateData: {keyName: other}";
    sandbox.write("all.yaml", named("web") + &manifest("LaunchTemplate", "pool", "", template));
    let bound = ["drift i-b KeyName", "drift lt-pool KeyName", "unmanaged i-a", "unmanaged i-c"];
    assert_eq!(findings(&sandbox.json(ONE_OFF, 1)), bound);
    assert_eq!(findings(&sandbox.json(CHECK, 1)), bound);
    assert_eq!(lives(&sandbox), ["drift - open", "drift i-b open", "unmanaged i-a open", "unmanaged i-c open"]);

    // The database remembers where each is, so no scope is read twice.
    cloud.take_calls();
    assert_eq!(findings(&sandbox.json(CHECK, 1)), bound);
    assert_eq!(cloud.take_calls()["DescribeAutoScalingGroups"], 3);

    give_name(&cloud, THIRD, "i-c", "web");
    for arguments in [ONE_OFF, CHECK, CHECK] {
        let report = sandbox.json(arguments, 1);
        assert_eq!(findings(&report), [bound[1], "unbound -", "unmanaged i-a", "unmanaged i-b", "unmanaged i-c"]);
        assert_eq!(unbound(&report)[0]["candidates"], json!(["i-b", "i-c"]));
    }
    give_name(&cloud, SECOND, "i-b", "retired");
    assert_eq!(findings(&sandbox.json(CHECK, 1)), ["drift i-c KeyName", bound[1], "unmanaged i-a", "unmanaged i-b"]);
}

#[test]
fn the_daemon_publishes_each_scope_at_once_and_places_the_rest_when_the_last_is_in() {
    let (cloud, sandbox) = organization("regions = ['us-east-1']");
    give_name(&cloud, THIRD, "i-c", "web");
    sandbox.write("all.yaml", named("web") + &manifest("Instance", "deleted", "i-deleted", ""));
    cloud.fail(SECOND, Fault::Slow(Duration::from_secs(3600)), ALWAYS);
    let daemon = sandbox.serve("all.yaml --config c.toml");
    eventually("the others are in", || (daemon.metric("scan_success", &[]) == Some(2.0)).then_some(()));
    assert_eq!(daemon.metric("scan_success", &[("account", SECOND)]), Some(0.0));
    assert_eq!(daemon.metric("findings", &[]), Some(1.0));
    drop(daemon);

    cloud.heal();
    let daemon = sandbox.serve("all.yaml --config c.toml");
    let expected = ["drift i-c KeyName", "unbound i-deleted", "unmanaged i-a", "unmanaged i-b"];
    assert_eq!(findings(&daemon.scan()), expected);
    for metric in ["findings", "owner_findings"] {
        assert_eq!(daemon.metric(metric, &[("kind", "unbound"), ("account", "unknown")]), Some(1.0));
    }
    assert!(daemon.metric("finding_since_timestamp_seconds", &[("resource_id", "i-deleted")]).is_some());
    assert!(daemon.get("/findings").1.contains("i-deleted"));
    assert_eq!(daemon.get("/api/v1/resources/i-deleted").0, 200);
    assert_eq!(findings(&daemon.scan()), expected);
    assert_eq!((daemon.events("finding opened").len(), daemon.events("finding resolved").len()), (3, 0));
}

#[test]
fn two_hundred_scopes_cost_a_few_calls_each() {
    let (cloud, sandbox) = organization("[scan]\nrate_share = 0");
    let mut declared = manifest("Instance", "deleted", "i-deleted", "");
    for number in 0..197 {
        let (id, name) = (format!("i-{number}"), format!("web{number}"));
        let launch = |estate: &mut Estate| estate.launch(&id, json!({"Tags": tags(&[("Name", &name)])}));
        cloud.edit_in(&format!("5{number:011}"), REGION, launch);
        declared += &named(&name);
    }
    let counts = &sandbox.write("all.yaml", declared).json(ONE_OFF, 1)["summary"]["findings"];
    assert_eq!([&counts["drift"], &counts["unbound"], &counts["unmanaged"]], [197, 1, 3]);
    assert_eq!(cloud.take_calls()["DescribeInstances"], 200 + 200);
}

#[test]
fn a_shard_that_cannot_see_every_candidate_says_so() {
    let (_cloud, sandbox) = organization("regions = ['all']");
    sandbox.write("all.yaml", manifest("Instance", "deleted", "i-deleted", ""));
    let shards = (0..5).map(|index| sandbox.json(&format!("{ONE_OFF} --shard {index}/5"), 0));
    let concerned = Vec::from_iter(shards.filter(|report| report["summary"]["resources"]["unknown"] == 1));
    assert!(concerned.len() > 1);
    for report in concerned {
        assert_eq!(unbound(&report).len(), 0);
        assert!(report["warnings"].to_string().contains("this shard cannot place 1 declaration"), "{report}");
        assert_eq!(report["not_compared"][0]["count"], 1);
    }
}

#[test]
fn a_declaration_whose_region_is_not_scanned_is_named() {
    let (_cloud, sandbox) = one_instance();
    let far = manifest("Instance", "far", "i-far", "").replace(REGION, "eu-north-1");
    sandbox.write("all.yaml", manifest("Instance", "a", "i-a", "") + &far);
    let passed_over = &sandbox.json("check all.yaml --region us-east-1", 0)["not_compared"][0];
    assert_eq!((&passed_over["source"], &passed_over["count"]), (&json!("all.yaml"), &json!(1)));
    assert!(passed_over["reason"].as_str().unwrap().contains("aws/*/eu-north-1"), "{passed_over}");
}

#[test]
fn a_scopes_findings_close_only_when_it_is_dropped_on_purpose() {
    let (cloud, sandbox) = organization("");
    let whole = sandbox.read("c.toml");
    let declared = manifest("Instance", "a", "i-a", "");
    sandbox.write("all.yaml", &declared).json(CHECK, 0);
    let open = ["unmanaged i-b open", "unmanaged i-c open"];
    for index in 0..3 {
        sandbox.run(&format!("{CHECK} --shard {index}/3"));
        assert_eq!(lives(&sandbox), open);
    }
    cloud.fail("GetCallerIdentity", Fault::Denied, ALWAYS);
    sandbox.json(CHECK, 2);
    cloud.heal();
    sandbox.write("c.toml", "[[target]]\n[[target]]\nprofile = 'typo'").json(CHECK, 2);
    sandbox.write("c.toml", format!("{whole}exclude = [{SECOND}]")).write("all.yaml", "kind: [").json(CHECK, 2);
    assert_eq!(lives(&sandbox), open);

    sandbox.write("all.yaml", declared).json(CHECK, 0);
    assert_eq!(lives(&sandbox), ["unmanaged i-b unscanned", open[1]]);
    assert_eq!(sandbox.json("history i-b", 0)["events"][2]["resolution"], "unscanned");
    sandbox.write("c.toml", whole).json(CHECK, 0);
    assert_eq!(sql(&sandbox, "SELECT count(*) FROM findings WHERE resolved_at IS NULL"), Some(2));
}

#[test]
fn the_findings_of_a_scope_that_went_to_another_shard_close_after_the_retention() {
    let (_cloud, sandbox) = organization("");
    sandbox.write("c.toml", format!("retention = '5d'\n{}", sandbox.read("c.toml")));
    let check = "check --config c.toml --db fleetdrift.db";
    sandbox.json(check, 0);
    let has_only_second = |shard: &String| {
        findings(&sandbox.json(&format!("check --config c.toml --shard {shard}"), 0)) == ["unmanaged i-b"]
    };
    let mut shards = (2..10).flat_map(|count| (0..count).map(move |index| format!("{index}/{count}")));
    let shard = shards.find(has_only_second).unwrap();

    let scan_after_three_days = || {
        age(&sandbox, 3);
        sandbox.json(&format!("{check} --shard {shard}"), 0);
        lives(&sandbox)
    };
    assert_eq!(scan_after_three_days(), ["unmanaged i-a open", "unmanaged i-b open", "unmanaged i-c open"]);
    assert_eq!(scan_after_three_days(), ["unmanaged i-a unscanned", "unmanaged i-b open", "unmanaged i-c unscanned"]);
}

#[test]
fn every_kind_of_error_is_a_failure_in_the_metrics_that_alerts_watch() {
    let mut estate = Estate::default();
    estate.launch("i-a", json!({}));
    let good = manifest("Instance", "a", "i-a", "");
    for (spoilt, content, arguments) in [
        ("all.yaml", "kind: [", ""),
        ("live/more.json", "{\"Reservations\": [", ""),
        ("all.yaml", &good, "--stack absent"),
        ("all.yaml", &good, "--spec absent.json"),
    ] {
        let sandbox = Sandbox::offline();
        estate.record(&sandbox.path("live"));
        sandbox.write("live/stacks.json", "{\"Stacks\": []}").write("absent.json", "{");
        let daemon =
            sandbox.write("all.yaml", &good).write(spoilt, content).serve(&format!("all.yaml --live live {arguments}"));
        assert_eq!(daemon.scan()["complete"], false, "{spoilt} {arguments}");
        assert_eq!(daemon.metric("scan_success", &[("account", ACCOUNT)]), Some(0.0), "{spoilt} {arguments}");
        let metrics = daemon.get("/metrics").1;
        let is_watched =
            |line: &str| line.starts_with("fleetdrift_source_success") || line.starts_with("fleetdrift_scope_success");
        assert!(metrics.lines().any(|line| is_watched(line) && line.ends_with(" 0")), "{spoilt} {arguments}");
    }
}
