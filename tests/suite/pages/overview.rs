//! What the overview puts first, and what it does not claim to have checked.

use serde_json::json;

use super::page::Page;
use crate::check::one_instance;
use crate::crossplane::recorded;
use crate::filters::add_outdated_group;
use crate::support::binary::manifest;
use crate::support::cloud::{ALWAYS, Fault};

#[test]
fn the_most_to_replace_come_first_and_the_rest_are_counted() {
    let sandbox = recorded(|estate| {
        (10..24).for_each(|number| add_outdated_group(estate, &format!("a{number}")));
        add_outdated_group(estate, "zebra");
        for (id, version) in [("i-z2", 1), ("i-z3", 1), ("i-z4", 2)] {
            estate.add_member(id, "zebra", version, json!({"ImageId": format!("ami-0000000{version}")}));
        }
    });
    let resized = (0..3).map(|number| manifest("Instance", &format!("n{number}"), "i-a", "instanceType: m5.large"));
    sandbox.write("all.yaml", String::from_iter(resized));
    let daemon = sandbox.serve("all.yaml --live live");
    daemon.scan();
    let overview = Page::open(&daemon, "");
    let worst = overview.parts("<table class=\"stack worst\"", "</table>")[0].parts("<tr class", "</table>");
    worst[0].says(&["zebra 3 of 4"]);
    assert_eq!(worst.iter().filter(|row| row.text().starts_with("drift")).count(), 1);
    overview.says(&["And 6 more."]);
}

#[test]
fn a_check_that_was_not_made_is_no_zero() {
    let unchecked = ["– retiring not checked", "– on an old image not checked", "– hit by a spec not checked"];
    let sandbox = recorded(|_| ());
    let daemon = sandbox.serve("--live live");
    daemon.scan();
    Page::open(&daemon, "").says(&unchecked);

    let (cloud, sandbox) = one_instance();
    let daemon = sandbox.serve("--max-image-age 36500d");
    daemon.scan();
    Page::open(&daemon, "").says(&["0 retiring", "0 on an old image"]).does_not_say(&["image not", "retiring not"]);
    cloud.fail("DescribeInstanceStatus", Fault::Denied, ALWAYS);
    daemon.scan();
    Page::open(&daemon, "").says(&[unchecked[0], "0 on an old image"]);
}
