//! What is forgotten, and what never is.

use serde_json::{Value, json};

use super::{DB, bodies, churn, column, happenings, retag, size, sql};
use crate::alibaba::clones;
use crate::check::one_instance;
use crate::support::binary::{Sandbox, eventually, findings, manifest, unverified};
use crate::support::generate;

/// Moves all that is stored into the past.
pub fn age(sandbox: &Sandbox, days: i64) {
    age_by(sandbox, chrono::TimeDelta::days(days));
}

pub fn age_by(sandbox: &Sandbox, time: chrono::TimeDelta) {
    let statements = "
        UPDATE scans SET at = at - $;
        UPDATE records SET valid_from = valid_from - $, valid_to = valid_to - $;
        UPDATE findings SET opened_at = opened_at - $, resolved_at = resolved_at - $;
        UPDATE spec_versions SET stored_at = stored_at - $;
        UPDATE installation SET kept_from = max(0, kept_from - $), pruned_to = max(0, pruned_to - $)";
    sql(sandbox, &statements.replace('$', &format!("({})", time.num_milliseconds())));
}

/// Keeps five days.
#[track_caller]
fn prune(sandbox: &Sandbox, arguments: &str, code: i32) -> Value {
    sandbox.write("c.toml", "retention = '5d'").json(&format!("check {arguments} --db {DB} --config c.toml"), code)
}

fn count(sandbox: &Sandbox, rows: &str) -> i64 {
    sql(sandbox, &format!("SELECT count(*) FROM {rows}")).unwrap()
}

#[test]
fn what_is_kept_reads_as_before_and_what_is_not_is_said_to_be_gone() {
    let (cloud, sandbox) = one_instance();
    let declared = ["i-a", "i-mended", "i-missing", "i-still"];
    sandbox.write("web.yaml", declared.map(|id| manifest("Instance", id, id, "keyName: ops")).concat());
    let scan = |changes: &[(&str, &str)], days| {
        for (id, key) in changes {
            cloud.edit(|estate| match *key {
                "" => drop(estate.instances.remove(*id)),
                key => estate.launch(id, json!({"KeyName": key})),
            });
        }
        sandbox.json("check web.yaml --db fleetdrift.db", 1);
        age(&sandbox, days);
    };
    scan(&[("i-mended", "early"), ("i-missing", "early"), ("i-still", "ops"), ("i-brief", "early")], 2);
    scan(&[("i-a", "opening"), ("i-mended", "ops"), ("i-missing", "ops"), ("i-brief", ""), ("i-stray", "ops")], 2);
    scan(&[("i-a", "second"), ("i-missing", "")], 2);
    scan(&[], 4);
    scan(&[("i-a", "third"), ("i-mended", "late"), ("i-stray", ""), ("i-new", "ops")], 2);
    scan(&[("i-mended", "ops")], 1);
    let cause = "json_object('at', '2026-12-01T00:00:00Z', 'who', 'role/ops', 'call', 'ModifyInstanceAttribute',
        'seen_at', strftime('%FT%H:%M:%fZ', opened_at / 1000.0, 'unixepoch'))";
    sql(&sandbox, &format!("UPDATE findings SET causes = json_array({cause}) WHERE subject_id = 'i-a'"));

    let ago = |hours| (chrono::Utc::now() - chrono::Duration::hours(hours)).format("%FT%TZ").to_string();
    let (start, middle) = (ago(119), ago(48));
    let answers = || {
        let events = ["i-a", "i-mended", "i-missing", "i-stray", "i-new"].map(|id| {
            let mut events = sandbox.json(&format!("history {id}"), 0)["events"].take();
            events.as_array_mut().unwrap().retain(|event| event["at"].as_str().unwrap() > start.as_str());
            events
        });
        let reports = [&start, &middle].map(|at| sandbox.json(&format!("report --at {at}"), 1));
        (events, reports, sandbox.json(&format!("changes --from {start}"), 0))
    };
    let (before, open) = (answers(), sandbox.json("report", 1)["findings"].take());
    assert_eq!(findings(&before.1[0]), ["drift i-a KeyName", "missing i-missing", "unmanaged i-stray"]);
    assert_eq!(prune(&sandbox, "web.yaml", 1)["findings"], open);
    assert_eq!(answers(), before);

    for question in ["report --at 121h", "report --at 1y", "changes --from 10d", "changes --from 12d --to 8d"] {
        sandbox.run(question).refused(&["is no longer kept", "retention"]);
    }
    let said = sandbox.run("report --at 1y").stderr;
    let earliest = said.split(' ').find(|word| word.ends_with('Z')).unwrap();
    assert_eq!(sandbox.json(&format!("changes --from {earliest}"), 0), before.2);
    for (id, life) in [
        ("i-a", &["opened", "first_seen", "changed"][..]),
        ("i-mended", &["first_seen", "changed", "opened", "changed", "resolved"]),
        ("i-missing", &["gone", "opened"]),
        ("i-still", &["first_seen"]),
        ("i-stray", &["opened", "first_seen", "gone", "resolved"]),
    ] {
        assert_eq!(happenings(&sandbox.json(&format!("history {id}"), 0)), life, "{id}");
    }
    let text = sandbox.run("history i-a").stdout;
    assert!(text.contains("found opening") && text.contains("role/ops"), "{text}");
    sandbox.run("history i-brief").refused(&["no stored resource"]);
    let unused = "contents WHERE hash NOT IN (SELECT hash FROM records UNION SELECT hash FROM findings)";
    assert_eq!(["scans", "records WHERE key = 'i-missing'", unused].map(|rows| count(&sandbox, rows)), [4, 1, 0]);
    assert!(!bodies(&sandbox, "TRUE").concat().contains("\"early\""));
    assert_eq!(findings(&sandbox.write("web.yaml", "{").json("check web.yaml --db fleetdrift.db", 2)).len(), 3);
}

#[test]
fn a_young_database_forgets_nothing_and_the_daemon_keeps_ninety_days() {
    let (_cloud, sandbox) = one_instance();
    prune(&sandbox, "", 0);
    prune(&sandbox, "", 0);
    assert_eq!(sandbox.run("changes --from 1y").code, 0);
    for days in [40, 60] {
        age(&sandbox, days);
        sandbox.json("check --db fleetdrift.db", 0);
    }
    assert_eq!(sandbox.run("report --at 99d").code, 0);
    let daemon = sandbox.serve("");
    eventually("a scan", || daemon.events("scan finished").pop());
    assert_eq!((count(&sandbox, "scans"), daemon.get("/api/v1/report?at=89d").0), (4, 200));
    for path in ["report?at=91d", "changes?from=91d"] {
        let (status, body) = daemon.get(&format!("/api/v1/{path}"));
        assert!(status >= 400 && body.contains("no longer kept"), "{body}");
    }
}

#[test]
fn a_deleted_template_version_and_a_clones_gone_source_are_remembered_while_they_are_used() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| {
        (1..=3).for_each(|number| estate.add_version("pool", json!({"KeyName": format!("key-{number}")})));
        estate.add_group("pool", json!({}));
        estate.add_member("i-a", "pool", 2, json!({"KeyName": "edited"}));
    });
    prune(&sandbox, "", 1);
    cloud.edit(|estate| drop(estate.versions.remove(&("lt-pool".into(), 2))));
    for _ in 0..3 {
        assert_eq!(findings(&prune(&sandbox, "", 1)), ["drift i-a KeyName"]);
        age(&sandbox, 10);
    }

    let (cloud, sandbox) = clones("");
    cloud.world().ecs.instance("i-two", json!({"ImageId": "m-old"}));
    prune(&sandbox, "web.yaml", 1);
    cloud.world().ecs.instances.remove("i-source");
    for _ in 0..3 {
        let report = prune(&sandbox, "web.yaml", 1);
        assert_eq!((findings(&report), unverified(&report)), (vec!["outdated i-two ImageId".into()], vec![]));
        age(&sandbox, 10);
    }
}

#[test]
fn a_scope_is_forgotten_once_no_kept_report_has_it() {
    let (_cloud, sandbox) = one_instance();
    let regions = || column::<String>(&sandbox, "SELECT region FROM scopes WHERE id > 0 ORDER BY region");
    prune(&sandbox, "--region us-east-1 --region us-west-1 --region us-west-2", 0);
    age(&sandbox, 10);
    prune(&sandbox, "--region us-west-2", 0);
    assert_eq!(regions(), ["us-east-1", "us-west-1", "us-west-2"]);
    assert_eq!(sandbox.json("report --at 1d", 0)["complete"], true);
    assert_eq!(happenings(&sandbox.json("history i-a", 0)).last(), Some(&"resolved"));
    age(&sandbox, 10);
    prune(&sandbox, "--region us-west-2", 0);
    assert_eq!(regions(), ["us-west-2"]);
    assert_eq!(count(&sandbox, "records WHERE scope_id NOT IN (SELECT id FROM scopes)"), 0);
}

#[test]
fn of_a_urls_old_versions_the_baseline_and_those_in_force_since_the_cut_are_kept() {
    let (cloud, sandbox) = one_instance();
    let scan = |number: u8, days| {
        let spec = json!({"ResourceSpecificationVersion": format!("{number}.0.0"), "PropertyTypes": {},
            "ResourceTypes": {"AWS::EC2::Instance": {"Properties": {}}}});
        cloud.edit(|estate| drop(estate.objects.insert("/spec.json".into(), spec.to_string().into())));
        prune(&sandbox, &format!("--spec {}/spec.json", cloud.url), 0);
        age(&sandbox, days);
        column::<String>(&sandbox, "SELECT substr(version, 1, 1) FROM spec_versions ORDER BY id").concat()
    };
    assert_eq!([scan(1, 1), scan(2, 1), scan(3, 10), scan(4, 0)], ["1", "12", "123", "134"]);
    assert_eq!(sandbox.run("spec accept").code, 0);
    assert_eq!([scan(5, 1), scan(6, 10), scan(6, 0)], ["1345", "3456", "46"]);
}

#[test]
fn under_steady_churn_the_file_stops_growing_and_when_that_ends_it_shrinks() {
    let (mut planted, sandbox) = (generate::declared_instances(12, 1), Sandbox::offline());
    sandbox.write("all.yaml", planted.manifests);
    let sizes = Vec::from_iter((0..36).map(|day| {
        churn(&mut planted.estate, day.min(27));
        retag(&mut planted.estate, day.min(27) as u64);
        planted.estate.record(&sandbox.path("live"));
        prune(&sandbox, "all.yaml --live live", 1);
        age(&sandbox, 1);
        size(&sandbox, DB)
    }));
    let (early, late) = (sizes[7..12].iter().max().unwrap(), sizes[12..28].iter().max().unwrap());
    assert!(sizes[5] > sizes[0] * 3 / 2 && *late < early * 11 / 10 && sizes[35] < sizes[0] * 5 / 4, "{sizes:?}");
}
