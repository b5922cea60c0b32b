//! `changes`: its filters, and periods of many pages.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::told;
use crate::check::one_instance;
use crate::support::binary::{Sandbox, manifest};
use crate::support::churn::Churn;
use crate::support::cloud::Cloud;
use crate::support::estate::{Estate, tags};

#[test]
fn the_filters_choose_events_of_resources_and_of_findings_also_for_what_has_gone() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| {
        estate.change("i-a", json!({"Tags": tags(&[("team", "core")])}));
        estate.add_version("pool", json!({}));
        estate.add_group("pool", json!({}));
    });
    let check = "check web.yaml --db fleetdrift.db";
    sandbox.write("web.yaml", manifest("Instance", "web", "i-a", "instanceType: t3.small")).json(check, 0);
    cloud.edit(|estate| {
        estate.change("i-a", json!({"InstanceType": "t3.large"}));
        estate.add_member("i-brief", "pool", 1, json!({}));
    });
    sandbox.json(check, 1);
    cloud.edit(|estate| {
        estate.instances.remove("i-brief");
        estate.groups.clear();
        estate.add_version("pool", json!({}));
    });
    sandbox.json(check, 1);

    let daemon = sandbox.serve("web.yaml");
    daemon.scan();
    let of_web = ["i-a changed InstanceType:t3.small>t3.large", "i-a opened"];
    for (filter, wanted) in [
        ("kind=drift", &of_web[1..]),
        ("kind=launch_template_version", &["lt-pool:2 appeared"]),
        ("replacement=required", &[]),
        ("source=web.yaml", &of_web),
        ("tag=team=core", &of_web),
        ("owner=pool&kind=instance", &["i-brief appeared", "i-brief gone"]),
        ("region=us-*&account=1111*&owner=web.yaml", &of_web),
    ] {
        let flags = filter.replace('&', " --");
        assert_eq!(told(&sandbox.json(&format!("changes --from 1h --{flags}"), 0)), wanted, "{filter}");
        let served = daemon.get(&format!("/api/v1/changes?from=1h&{filter}")).1;
        assert_eq!(told(&serde_json::from_str(&served).unwrap()), wanted, "{filter}");
    }
    sandbox.run("changes --from 1h --source wbe.yaml").refused(&["did you mean web.yaml"]);
    sandbox.run("changes --from 1h --region eu-west-1").refused(&["no region"]);
    assert_eq!(daemon.get("/api/v1/changes?from=1h&tag=taem").0, 400);
}

#[test]
fn a_period_of_several_pages_has_each_event_once_and_in_order() {
    let mut estate = Estate::default();
    let mut churn = Churn::start(&mut estate, 2, 100, 1, 1);
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    sandbox.write("c.toml", "[scan]\nrate_share = 0");
    let scan = || sandbox.json("check --config c.toml --db fleetdrift.db", 1);
    let members = |churn: &Churn| BTreeSet::from_iter(churn.members.iter().map(|(id, _)| id.clone()));
    let from = scan()["finished_at"].take();
    let mut wanted = Vec::new();
    for _ in 0..4 {
        let before = members(&churn);
        cloud.edit(|estate| churn.replace(estate, 190));
        scan();
        for id in before.symmetric_difference(&members(&churn)) {
            let life = if before.contains(id) { ["gone", "resolved"] } else { ["appeared", "opened"] };
            wanted.extend(life.map(|event| format!("{id} {event}")));
        }
    }
    let events: Value = sandbox.json(&format!("changes --from {} --kind instance", from.as_str().unwrap()), 0);
    assert_eq!(told(&events), wanted);
}

#[test]
fn a_member_goes_by_its_groups_tag_and_an_undeclared_template_by_the_group_that_launches_from_it() {
    let mut estate = Estate::default();
    for team in ["orders", "zeta"] {
        estate.add_version(team, json!({}));
        estate.add_group(team, json!({"Tags": [{"Key": "team", "Value": team, "PropagateAtLaunch": false}]}));
    }
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    let scan = || sandbox.run("check --db fleetdrift.db");
    scan();
    cloud.edit(|estate| {
        for team in ["orders", "zeta"] {
            estate.add_version(team, json!({}));
            estate.add_member(&format!("i-{team}"), team, 2, json!({}));
        }
        estate.add_member("i-lent", "orders", 2, json!({}));
        let own = estate.instances.get_mut("i-lent").unwrap()["Tags"].as_array_mut().unwrap();
        own.push(json!({"Key": "team", "Value": "zeta"}));
    });
    scan();
    for _ in ["while the groups are there", "once they are gone"] {
        let appeared = |filter: &str| {
            let mut lines = told(&sandbox.json(&format!("changes --from 1h {filter}"), 0));
            lines.retain(|line| line.ends_with("appeared"));
            lines
        };
        assert_eq!(appeared("--tag team=orders"), ["i-orders appeared"]);
        assert_eq!(appeared("--owner orders"), ["i-lent appeared", "i-orders appeared", "lt-orders:2 appeared"]);
        cloud.edit(|estate| *estate = Estate::default());
        scan();
    }
}
