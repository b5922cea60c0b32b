//! The search box finds what the pages show, and what is gone; exports keep it.

use serde_json::{Value, json};

use super::demo;
use super::page::Page;
use crate::check::one_instance;
use crate::support::binary::{Sandbox, findings, manifest};
use crate::support::estate::{ACCOUNT, tags};

#[test]
fn tags_displayed_names_and_the_images_of_healthy_machines_are_found() {
    let sandbox = Sandbox::offline();
    let daemon = demo(&sandbox);
    for (text, found) in [
        ("team%3Dorders", "Instance/orders-db"),
        ("karpenter.sh%2Fnodepool", "i-06fc72948d6e0a1bc"),
        ("+SEARCH%2Findexer+", "search/Indexer"),
        ("search-indexer", "search/Indexer"),
        ("base-43", "i-04da50726b4ce8f9a"),
        ("ami-0c93f52e1ad7b4068", "i-04da50726b4ce8f9a"),
    ] {
        for list in ["findings", "resources"] {
            Page::open(&daemon, &format!("{list}?q={text}")).says(&[found]).does_not_say(&["Instance/bastion"]);
        }
    }
    assert_eq!(Page::open(&daemon, "inventory?q=team%3Dplatform").rows().len(), 2);
    assert_eq!(Page::open(&daemon, "findings?q=.*").heading(), "0 findings");
    assert_eq!(Page::ask_for(&daemon, &format!("findings?q={}", "a".repeat(501))).status, 400);
}

#[test]
fn a_whole_region_or_account_and_a_line_of_a_file_are_found() {
    let (_cloud, sandbox) = one_instance();
    sandbox.write("web.yaml", manifest("Instance", "web", "i-a", "keyName: other"));
    let daemon = sandbox.serve("web.yaml");
    daemon.scan();
    for (text, rows) in [("US-east-1", 1), (ACCOUNT, 1), ("web.yaml:2", 1), ("web.yaml:3", 0), ("2222", 0)] {
        for list in ["findings", "inventory"] {
            assert_eq!(Page::open(&daemon, &format!("{list}?q={text}")).rows().len(), rows, "{list} {text}");
        }
    }
}

#[test]
fn each_export_has_the_findings_of_the_list() {
    let sandbox = Sandbox::offline();
    let daemon = demo(&sandbox);
    let list = Page::open(&daemon, "findings?q=httptokens&kind=drift");
    assert_eq!(list.rows().len(), 1);
    let exports = Vec::from_iter(list.anchors().into_iter().filter(|anchor| anchor.link.starts_with("api/")));
    assert_eq!(exports.len(), 6);
    assert!(Page::open(&daemon, "findings?show=ignored").anchors().iter().all(|one| !one.link.starts_with("api/")));
    for export in exports {
        let (status, body) = daemon.get(&format!("/{}", export.link));
        assert!(status == 200 && body.contains("Instance/bastion") && !body.contains("orders-db"), "{body}");
        assert!(!body.contains("Nothing was compared"), "{body}");
        if export.text == "json" {
            let report: Value = serde_json::from_str(&body).unwrap();
            assert_eq!(findings(&report), ["drift i-0b52d8fae3c460712 InstanceType,MetadataOptions.HttpTokens"]);
        }
    }
}

#[test]
fn a_machine_that_is_gone_is_found_by_its_id_name_tag_and_image() {
    let (cloud, sandbox) = one_instance();
    for (id, name) in [("i-deleted", "Café \"1\""), ("i-terminated", "Café \"2\"")] {
        let patch = json!({"ImageId": "ami-000000ff", "Tags": tags(&[("Name", name), ("team", "till")])});
        cloud.edit(|estate| estate.launch(id, patch));
    }
    let daemon = sandbox.serve("");
    daemon.scan();
    cloud.edit(|estate| {
        estate.instances.remove("i-deleted");
        estate.change("i-terminated", json!({"State": {"Name": "terminated"}}));
        estate.change("i-a", json!({"KeyName": "other"}));
    });
    daemon.scan();
    for text in ["TED", "CAF%C3%89+%22", "team%3Dtill", "ami-000000ff"] {
        for list in ["findings", "inventory"] {
            Page::open(&daemon, &format!("{list}?q={text}")).says(&[
                "Instances that are gone",
                "i-deleted",
                "i-terminated",
            ]);
        }
    }
    Page::open(&daemon, "findings?q=i-a").does_not_say(&["that are gone"]);
    let gone = Page::open(&daemon, "findings?q=i-deleted").follow(&daemon, "Café \"1\"");
    gone.says(&["It is gone since", "as last seen", "ami-000000ff"]);
}
