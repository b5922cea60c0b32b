//! A resource's page: namesakes, ignored findings, its past, and what is gone.

use serde_json::json;

use super::namesakes;
use super::page::Page;
use crate::check::one_instance;
use crate::crossplane::recorded;
use crate::filters::add_outdated_group;
use crate::support::binary::manifest;
use crate::support::estate::ACCOUNT;

#[test]
fn an_id_that_two_scopes_have_gives_a_choice() {
    let (_cloud, _sandbox, daemon) = namesakes();
    let choice = Page::open(&daemon, "resource?id=web");
    choice.says(&["Choose one"]).does_not_say(&["Timeline"]);
    for [own, other] in [["eu-west-1", "us-east-1"], ["us-east-1", "eu-west-1"]] {
        choice.follow(&daemon, &format!("aws/{ACCOUNT}/{own}")).says(&[own, "Timeline"]).does_not_say(&[other]);
    }
}

#[test]
fn a_group_shows_its_ignored_members() {
    let sandbox = recorded(|estate| add_outdated_group(estate, "web"));
    sandbox.write("fleetdrift.toml", "[[ignore]]\nid = 'i-web'\nreason = 'after the sale'");
    let daemon = sandbox.serve("--live live");
    daemon.scan();
    let group = Page::open(&daemon, "resource?id=web");
    group.says(&["Ignored, of its members", "i-web", "after the sale"]);
    assert_eq!(group.follow(&daemon, "1 finding").rows().len(), 1);
}

#[test]
fn the_past_has_ignored_findings_and_names_each_declaration() {
    let sandbox = recorded(|_| ());
    sandbox
        .write("infra/a.yaml", manifest("Instance", "one", "i-a", "imageId: ami-2"))
        .write("infra/b.yaml", manifest("Instance", "two", "i-a", "instanceType: m5.large"))
        .write("fleetdrift.toml", "[[ignore]]\nfield = 'InstanceType'\nreason = 'agreed'");
    let daemon = sandbox.serve("infra --live live");
    daemon.scan();
    let page = Page::open(&daemon, "resource?id=i-a&at=0s");
    let [one, two] = ["Instance/one at infra/a.yaml:2", "Instance/two at infra/b.yaml:2"];
    page.parts("<ol class=\"timeline\"", "</ol>")[0].says(&[one, two]);
    page.parts("<h2 id=\"as-it-was\"", "<h2")[0]
        .says(&[&format!("ImageId replacement required {one}"), &format!("{two} ignored: agreed")]);

    let text = sandbox.run("show i-a").stdout;
    assert!([one, two, "ignored: agreed"].iter().all(|wanted| text.contains(wanted)), "{text}");
    assert_eq!(sandbox.json("show i-a", 0)["resources"][0]["ignored"][0]["reason"], "agreed");
}

#[test]
fn what_was_never_seen_is_promised_no_past() {
    let sandbox = recorded(|_| ());
    sandbox.write("all.yaml", manifest("Instance", "gone", "i-x", "") + &manifest("Instance", "new", "", ""));
    let daemon = sandbox.serve("all.yaml --live live");
    daemon.scan();
    Page::open(&daemon, "resource?id=i-x&at=0s").says(&["no scan up to"]).does_not_say(&["first did"]);
    Page::open(&daemon, "findings").follow(&daemon, "Instance/new").does_not_say(&["As it was"]);
    sandbox.run("show Instance/new").refused(&["Instance/new"]);
}

#[test]
fn a_terminated_instance_is_gone() {
    let (cloud, sandbox) = one_instance();
    let daemon = sandbox.serve("");
    daemon.scan();
    cloud.edit(|estate| estate.change("i-a", json!({"State": {"Name": "terminated"}})));
    daemon.scan();
    Page::open(&daemon, "resource?id=i-a").says(&["It is gone", "as terminated"]).does_not_say(&["no verdict"]);
}
