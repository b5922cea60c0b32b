//! Every number opens exactly what it counts, and long lists can be paged to their end.

use std::collections::BTreeSet;

use serde_json::json;

use super::demo;
use super::page::{Page, crawl};
use crate::crossplane::recorded;
use crate::filters::{add_outdated_group, state};
use crate::support::binary::{Daemon, Sandbox, manifest};

fn leading_number(text: &str) -> Option<usize> {
    text.split(' ').next()?.parse().ok()
}

/// The rows of a list, from this page to its last.
fn all_rows(daemon: &Daemon, first: &Page) -> Vec<String> {
    let mut rows = first.rows();
    if first.anchors().iter().any(|anchor| anchor.text == "Next →") {
        rows.extend(all_rows(daemon, &first.follow(daemon, "Next →")));
    }
    rows
}

/// Follows each link that starts with a number, and returns their texts.
fn follow_every_number(daemon: &Daemon) -> BTreeSet<String> {
    let pages = crawl(daemon);
    let mut followed = BTreeSet::new();
    for page in pages.values() {
        for anchor in page.anchors() {
            let Some(number) = leading_number(&anchor.text) else { continue };
            let context = format!("{:?} on {:?} opens {}", anchor.text, page.link, anchor.link);
            if anchor.link == "#scopes" {
                let table = &page.parts("<h2 id=\"scopes\"", "</table>")[0];
                assert_eq!(table.parts("<tr><td", "</table>").len(), number, "{context}");
            } else {
                let list = &pages[&anchor.link];
                assert_eq!(leading_number(&list.heading()), Some(number), "{context}");
                assert_eq!(all_rows(daemon, list).len(), number, "{context}");
            }
            followed.insert(anchor.text);
        }
    }
    followed
}

#[test]
fn every_number_of_the_demo_opens_as_many_rows_and_agrees_with_the_report() {
    let sandbox = Sandbox::offline();
    let daemon = demo(&sandbox);
    let followed = follow_every_number(&daemon);
    let summary = daemon.scan()["summary"].clone();
    let findings: u64 = summary["findings"].as_object().unwrap().values().map(|one| one.as_u64().unwrap()).sum();
    for wanted in [
        format!("{} open findings", findings - summary["findings"]["unmanaged"].as_u64().unwrap()),
        format!("{} to replace", summary["replacement"]["required"]),
        format!("{} in sync", summary["resources"]["in_sync"]),
        format!("{} partly verified", summary["resources"]["partial"]),
        format!("{} not compared", summary["resources"]["not_compared"]),
        format!("{} ignored finding", summary["ignored"]),
        "3 instances".into(),
        "4 members".into(),
    ] {
        assert!(followed.contains(&wanted), "{wanted} is not among {followed:?}");
    }
    let overview = Page::open(&daemon, "");
    overview.says(&["cannot launch batch"]).does_not_say(&["cannot_launch"]);
    let in_sync = overview.follow(&daemon, &format!("{} in sync", summary["resources"]["in_sync"]));
    assert!(in_sync.rows().iter().all(|row| row.contains("in sync")), "{:?}", in_sync.rows());
}

#[test]
fn numbers_hold_with_namesakes_two_declarations_ignore_rules_and_several_pages() {
    let sandbox = recorded(|estate| {
        add_outdated_group(estate, "web");
        for number in 0..55 {
            estate.add_member(&format!("i-web{number}"), "web", 1, json!({}));
        }
        estate.launch("i-stray", json!({}));
    });
    // The source has the group's name, and both of i-a's declarations need it replaced.
    let manifests = manifest("Instance", "a", "i-a", "imageId: ami-2") + &manifest("Instance", "x", "i-x", "");
    sandbox
        .write("web/all.yaml", manifests)
        .write("b.tfstate", state("aws_instance", json!({"id": "i-a", "ami": "ami-3"})))
        .write("fleetdrift.toml", "[[ignore]]\nid = 'i-web1*'\nreason = 'later'\n");
    let daemon = sandbox.serve("web b.tfstate --live live");
    daemon.scan();
    let followed = follow_every_number(&daemon);
    for wanted in ["48 open findings", "46 to replace", "45", "56", "11 ignored findings", "11 behind, and ignored"] {
        assert!(followed.contains(wanted), "{wanted} is not among {followed:?}");
    }
}

#[test]
fn many_of_one_kind_leave_room_for_the_worst_of_the_others_and_the_last_page_is_one_step_away() {
    let sandbox = recorded(|estate| add_outdated_group(estate, "web"));
    let missing = (0..120).map(|number| manifest("Instance", &format!("n{number}"), &format!("i-{number}"), ""));
    sandbox.write("all.yaml", String::from_iter(missing) + &manifest("Instance", "a", "i-a", "keyName: other"));
    let daemon = sandbox.serve("all.yaml --live live");
    daemon.scan();
    let overview = Page::open(&daemon, "");
    let worst = overview.parts("<table class=\"stack worst\"", "</table>")[0].parts("<tr class", "</table>");
    let kinds = Vec::from_iter(worst.iter().map(|row| row.text().split(' ').next().unwrap().to_owned()));
    assert_eq!(kinds, [&["missing"; 10][..], &["drift", "outdated"]].concat());

    for list in ["findings?kind=missing", "resources?status=missing"] {
        let last = Page::open(&daemon, list).follow(&daemon, "Last »");
        assert_eq!(last.says(&["Page 3 of 3"]).rows().len(), 20);
        assert_eq!(Page::open(&daemon, &format!("{list}&page=99")).rows(), last.rows());
        assert_eq!(last.follow(&daemon, "← Previous").says(&["Page 2 of 3"]).rows().len(), 50);
        last.follow(&daemon, "« First").says(&["Page 1 of 3"]);
    }
}

#[test]
fn the_inventory_lists_instances_and_images_with_their_ages_as_the_command_does() {
    let sandbox = Sandbox::offline();
    let daemon = demo(&sandbox);
    let inventory = Page::open(&daemon, "inventory");
    assert_eq!(inventory.heading(), "16 instances");
    inventory.says(&["base-43 6 days old ami-0c93f52e1ad7b4068", "web, version 6"]);
    let images = inventory.follow(&daemon, "Images").rows();
    assert!(images[0].starts_with("node-17") && images[0].contains("412 days old"), "{images:?}");
    assert!(images.last().unwrap().contains("age not known"), "{images:?}");
    for (filter, number) in [
        ("older_than=90d", 2),
        ("image=base-43", 1),
        ("template=web:4", 3),
        ("type=r6i.*", 1),
        ("tag=team=platform", 2),
        ("status=unmanaged", 2),
        ("owner=web&status=in_sync", 1),
    ] {
        assert_eq!(Page::open(&daemon, &format!("inventory?{filter}")).rows().len(), number, "{filter}");
    }
    Page::open(&daemon, "inventory?older_than=90d").says(&["no known age are left out"]);
    for bad in ["older_than=soon", "status=fine", "template=web:new", "scope=aws", "scope=aws/1/nowhere", "page=x"] {
        assert_eq!(Page::ask_for(&daemon, &format!("inventory?{bad}")).status, 400, "{bad}");
    }
}
