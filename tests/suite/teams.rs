//! A report that is filtered to one team has all of that team's, and nothing of the others'.

use chrono::{TimeDelta, Utc};
use serde_json::{Value, json};

use crate::filters::state;
use crate::support::binary::{Sandbox, findings, manifest};
use crate::support::cloud::{ALWAYS, Cloud, Fault};
use crate::support::estate::{Estate, tags};

pub const OURS: &str = "orders";
/// Each name of this team's has this word in it.
pub const THEIRS: &str = "zeta";
const FORMATS: [&str; 6] = ["text", "json", "markdown", "html", "sarif", "junit"];

/// Each team has instances of its own, a stray, a group whose members are outdated and do not have its tag, and a
/// group whose rollout failed and whose member alone has the tag.
pub fn estate_of(teams: &[&str]) -> Estate {
    let mut estate = Estate::default();
    for team in teams {
        let tagged = tags(&[("team", team)]);
        for name in ["drifted", "equal", "misspelt", "ignored", "stray"] {
            estate.launch(&format!("i-{team}-{name}"), json!({"Tags": tagged}));
        }
        let web = format!("{team}-web");
        estate.add_version(&web, json!({"ImageId": "ami-00000001"}));
        estate.add_version(&web, json!({"ImageId": "ami-00000002"}));
        estate.add_group(&web, json!({"Tags": [{"Key": "team", "Value": team, "PropagateAtLaunch": false}]}));
        for number in 1..=2 {
            estate.add_member(&format!("i-{web}{number}"), &web, 1, json!({}));
        }

        let idle = format!("{team}-idle");
        let member = format!("i-{idle}");
        estate.add_version(&idle, json!({"ImageId": "ami-00000001"}));
        estate.add_version(&idle, json!({"ImageId": "ami-00000001"}));
        let made_at = (Utc::now() - TimeDelta::hours(3)).format("%FT%TZ").to_string();
        estate.versions.get_mut(&(format!("lt-{idle}"), 2)).unwrap()["CreateTime"] = json!(made_at);
        estate.add_group(&idle, json!({"LaunchTemplate": {"Version": "1"}}));
        estate.add_member(&member, &idle, 1, json!({}));
        estate.instances.get_mut(&member).unwrap()["Tags"].as_array_mut().unwrap().push(tagged[0].clone());
        let ended_at = (Utc::now() - TimeDelta::hours(1)).format("%FT%H:00:00Z").to_string();
        let refresh = json!({"AutoScalingGroupName": idle, "Status": "RollbackSuccessful", "EndTime": ended_at});
        estate.refreshes.insert(idle, refresh);
    }
    estate
}

fn manifests(team: &str) -> String {
    let instance = |name: &str, properties: &str| {
        let properties = format!("tags: [{{key: team, value: {team}}}], {properties}");
        manifest("Instance", &format!("{team}-{name}"), &format!("i-{team}-{name}"), &properties)
    };
    [
        instance("drifted", "keyName: other, instanceType: m5.large"),
        instance("equal", "keyName: ops"),
        instance("misspelt", "keyNme: ops"),
        instance("ignored", "keyName: other"),
        instance("gone", "keyName: ops"),
        instance("elsewhere", "keyName: ops").replace("us-east-1", "eu-west-1"),
        manifest(&format!("Of{team}"), "other", "", ""),
    ]
    .concat()
}

fn write_config(sandbox: &Sandbox, teams: &[&str], sources: &[&str]) {
    let mut config = "regions = ['us-east-1']\n[metrics]\ntag_labels = ['team']\n".to_owned();
    for source in sources {
        config += &format!("[[source]]\npath = '{source}'\n");
    }
    for team in teams {
        config += &format!("[[ignore]]\nid = 'i-{team}-ignored'\nreason = 'asked for by {team}'\n");
        config += &format!("[[ignore]]\nid = 'i-{team}-former'\nreason = 'once asked for by {team}'\n");
    }
    sandbox.write("teams.toml", config);
}

/// Each team has a source of its own name, in `teams.toml`.
pub fn declare_apart(sandbox: &Sandbox, teams: &[&str]) {
    for team in teams {
        sandbox.write(&format!("{team}/all.yaml"), manifests(team));
    }
    write_config(sandbox, teams, teams);
}

/// The report in every format from a fresh scan, the database and the API, with what goes to standard error.
#[track_caller]
fn every_form(sandbox: &Sandbox, filters: &[(&str, &str)], code: i32, check: impl Fn(&str, &str)) {
    let daemon = sandbox.serve("--config teams.toml");
    daemon.scan();
    for (filter, value) in filters {
        for format in FORMATS {
            for command in ["check", "report"] {
                let arguments = format!("{command} --config teams.toml --all --format {format} --{filter} {value}");
                let run = sandbox.run(&arguments);
                assert_eq!(run.code, code, "{arguments}: {run:?}");
                check(&arguments, &(run.stdout + &run.stderr));
            }
            for at in ["", "&at=0s"] {
                let path = format!("/api/v1/report?format={format}&{filter}={value}{at}");
                check(&path, &daemon.get(&path).1);
            }
        }
    }
}

fn has_ours_alone(asked: &str, output: &str) {
    assert!(output.contains("orders-drifted") && !output.to_lowercase().contains(THEIRS), "{asked}: {output}");
}

/// What a report says of the estate, without the times of its scan.
fn substance(report: &Value) -> Value {
    let ids = |list: &str| Vec::from_iter(report[list].as_array().unwrap().iter().map(|finding| &finding["id"]));
    json!({
        "findings": ids("findings"), "ignored": ids("ignored"), "rollouts": report["scopes"][0]["rollouts"],
        "summary": report["summary"], "resources": report["resources"], "not_compared": report["not_compared"],
    })
}

#[test]
fn a_teams_report_is_what_it_would_be_if_there_were_no_other_team() {
    let alone = Cloud::start(estate_of(&[OURS]));
    let sandbox = Sandbox::with(&alone.url);
    declare_apart(&sandbox, &[OURS]);
    let expected = sandbox.json("check --config teams.toml", 1);
    let summary = &expected["summary"];
    let counts = [&summary["ignored"], &summary["not_compared"], &summary["unverified_fields"]];
    assert!(counts.iter().all(|count| count.as_u64() > Some(0)), "{summary}");

    let cloud = Cloud::start(estate_of(&[OURS, THEIRS]));
    let sandbox = Sandbox::with(&cloud.url);
    declare_apart(&sandbox, &[OURS, THEIRS]);
    every_form(&sandbox, &[("tag", "team=orders"), ("owner", "orders*"), ("source", OURS)], 1, has_ours_alone);
    for command in ["check", "report"] {
        let report = sandbox.json(&format!("{command} --config teams.toml --tag team=orders"), 1);
        assert_eq!(substance(&report), substance(&expected), "{command}");
        let warnings = report["warnings"].to_string();
        assert!(warnings.contains("keyNme") && warnings.contains("orders-idle: its instance refresh"), "{warnings}");
    }
    let inventory = sandbox.run("inventory --config teams.toml --tag team=orders --format json");
    has_ours_alone("inventory", &(inventory.stdout + &inventory.stderr));
}

#[test]
fn in_a_file_that_teams_share_each_problem_goes_to_the_team_whose_declaration_it_is_in() {
    let cloud = Cloud::start(estate_of(&[OURS, THEIRS]));
    let sandbox = Sandbox::with(&cloud.url);
    write_config(sandbox.write("infra/all.yaml", manifests(THEIRS) + &manifests(OURS)), &[OURS, THEIRS], &["infra"]);
    let run = sandbox.run("check --config teams.toml --tag team=orders --all");
    has_ours_alone("check", &run.stdout);
    for said in ["Instance/orders-misspelt: ", "types or files that were not compared, are not shown"] {
        assert!(run.stdout.contains(said), "{said}: {run:?}");
    }
}

#[test]
fn another_teams_error_is_not_shown_and_still_leaves_the_report_incomplete() {
    let cloud = Cloud::start(estate_of(&[OURS, THEIRS]));
    let sandbox = Sandbox::with(&cloud.url);
    declare_apart(&sandbox, &[OURS, THEIRS]);
    sandbox.write("zeta/bad.yaml", manifest("Instance", "zeta-bad", "i-zeta-equal", "ebsOptimized: perhaps"));
    every_form(&sandbox, &[("tag", "team=orders")], 2, |asked, output| {
        has_ours_alone(asked, output);
        assert!(output.contains("part of the scan failed outside this filter"), "{asked}: {output}");
    });
    assert!(sandbox.run("check --config teams.toml --source zeta").stdout.contains("Instance/zeta-bad"));
}

#[test]
fn another_region_is_left_out_and_its_failure_is_not() {
    let cloud = Cloud::start(estate_of(&[OURS]));
    let sandbox = Sandbox::with(&cloud.url);
    cloud.fail("us-west-2", Fault::Denied, ALWAYS);
    sandbox.json("check --region us-east-1,us-west-2 --db fleetdrift.db", 2);
    let report = sandbox.json("report --region us-east-1", 2);
    assert!(report["complete"] == false && !report.to_string().contains("us-west-2"), "{report}");
    // The team may have resources in the region that was not read.
    assert!(sandbox.json("report --tag team=orders", 2)["errors"].to_string().contains("us-west-2"));
}

#[test]
fn an_open_port_counts_the_machines_that_it_exposes_and_names_only_the_teams() {
    let mut estate = Estate::default();
    estate.set_security_group("sg-0000000a", &["tcp 22 0.0.0.0/0"]);
    estate.security_groups.get_mut("sg-0000000a").unwrap()["Tags"] = tags(&[("team", OURS)]);
    for team in [OURS, THEIRS] {
        estate.launch(&format!("i-{team}"), json!({"Tags": tags(&[("team", team)])}));
    }
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    let group = json!({"id": "sg-0000000a", "ingress": [], "egress": [], "tags_all": {"team": OURS}});
    sandbox.write("network/a.tfstate", state("aws_security_group", group));
    let report = sandbox.json("check network --tag team=orders", 1);
    assert_eq!(findings(&report), ["drift sg-0000000a Ingress[tcp 22 0.0.0.0/0]", "unmanaged i-orders"]);
    let exposes = &report["findings"][0]["exposes"];
    assert_eq!([&exposes["instance_count"], &exposes["instances"]], [&json!(2), &json!(["i-orders"])]);
    assert!(sandbox.run("check network --source network").stdout.contains("exposes   2 instances\n"));
}

#[test]
fn a_syntax_error_goes_to_every_team_that_has_declarations_in_its_file() {
    let cloud = Cloud::start(estate_of(&[OURS, THEIRS]));
    let sandbox = Sandbox::with(&cloud.url);
    let both = manifests(OURS) + &manifests(THEIRS);
    write_config(sandbox.write("infra/all.yaml", &both), &[OURS, THEIRS], &["infra"]);
    sandbox.json("check --config teams.toml --db fleetdrift.db", 1);
    sandbox.write("infra/all.yaml", both + "broken: [\n").json("check --config teams.toml --db fleetdrift.db", 2);
    for team in [OURS, THEIRS] {
        let errors = sandbox.json(&format!("report --tag team={team}"), 2)["errors"].to_string();
        assert!(errors.contains("cannot be parsed") && !errors.contains("outside this filter"), "{team}: {errors}");
    }
}

#[test]
fn a_warning_about_a_whole_scope_stays_in_the_report_of_a_team_that_has_something_there() {
    let cloud = Cloud::start(estate_of(&[OURS, THEIRS]));
    let sandbox = Sandbox::with(&cloud.url);
    declare_apart(&sandbox, &[OURS, THEIRS]);
    cloud.fail("DescribeInstanceRefreshes", Fault::Denied, ALWAYS);
    let run = sandbox.run("check --config teams.toml --tag team=orders");
    has_ours_alone("check", &run.stdout);
    assert!(run.stdout.contains("DescribeInstanceRefreshes"), "{run:?}");
}

#[test]
fn a_group_that_is_gone_is_still_the_team_of_its_last_members() {
    let cloud = Cloud::start(estate_of(&[OURS]));
    let sandbox = Sandbox::with(&cloud.url);
    let group = json!({"id": "orders-idle", "name": "orders-idle"});
    sandbox.write("a.tfstate", crate::filters::state("aws_autoscaling_group", group));
    let check = || findings(&sandbox.json("check a.tfstate --db fleetdrift.db --tag team=orders", 1));
    let missing = "missing orders-idle".to_owned();
    assert!(!check().contains(&missing));
    cloud.edit(|estate| {
        estate.groups.remove("orders-idle");
        estate.instances.remove("i-orders-idle");
    });
    assert!(check().contains(&missing) && check().contains(&missing));
}
