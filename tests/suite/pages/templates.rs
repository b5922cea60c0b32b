//! The Templates page, and the way from a member to the line that declares its template.

use serde_json::json;

use super::page::Page;
use super::{demo, namesakes};
use crate::crossplane::recorded;
use crate::filters::add_outdated_group;
use crate::support::binary::Sandbox;

const PANEL: &str = "<section class=\"template\"";

#[test]
fn the_demo_shows_values_rollouts_and_commands_and_its_links_lead_on() {
    let sandbox = Sandbox::offline();
    let daemon = demo(&sandbox);
    let page = Page::open(&daemon, "templates");
    let [web, batch, nodes] = &page.parts(PANEL, "</section>")[..] else { panic!("{}", page.text()) };
    web.says(&[
        "declared at crossplane.yaml:57",
        "3 of 4 on version 4",
        "ImageId: ami-0b7e41d09c6a2f835 → ami-0c93f52e1ad7b4068",
        "aws autoscaling start-instance-refresh",
    ]);
    batch.says(&["cannot launch", "25% done"]);
    nodes.says(&["prod/system", "aws eks update-nodegroup-version", "VolumeSize: 20 → 100"]);

    assert_eq!(web.follow(&daemon, "web").heading(), "Launch template web");
    let version = web.follow(&daemon, "Version 4");
    version.says(&["Version 4 of the launch template web", "ami-0b7e41d09c6a2f835"]);
    assert_eq!(version.follow(&daemon, "web").heading(), "Launch template web");

    let member = web.follow(&daemon, "3 instances").follow(&daemon, "i-01a72d4f3819b5c67");
    member.says(&["version 4 of the launch template web, which LaunchTemplate/web declares at crossplane.yaml:57"]);
    let group = member.follow(&daemon, "web");
    group.says(&["Launches version 6 of the launch template web", "4 members", "start-instance-refresh"]);
}

#[test]
fn a_group_and_its_namesake_in_another_region_each_lead_to_their_own_command() {
    let (_cloud, _sandbox, daemon) = namesakes();
    let panels = Page::open(&daemon, "templates").parts(PANEL, "</section>");
    assert_eq!(panels.len(), 2);
    for (panel, [own, other]) in panels.iter().zip([["eu-west-1", "us-east-1"], ["us-east-1", "eu-west-1"]]) {
        panel.says(&[&format!("--region {own}")]).does_not_say(&[other]);
        for anchor in panel.anchors() {
            Page::open(&daemon, &anchor.link).says(&[own]).does_not_say(&[other]);
        }
    }
}

#[test]
fn those_that_are_behind_come_first_and_what_is_cut_is_counted_and_a_link_away() {
    let sandbox = recorded(|estate| {
        for number in 10..35 {
            estate.add_version(&format!("a{number}"), json!({"ImageId": "ami-00000001"}));
        }
        add_outdated_group(estate, "zebra");
        for number in 3..=8 {
            let options = json!({"HttpTokens": "required", "HttpPutResponseHopLimit": number});
            let data = json!({
                "ImageId": format!("ami-0000000{number}"),
                "InstanceType": format!("m{number}.large"),
                "KeyName": format!("key{number}"),
                "EbsOptimized": number % 2 == 0,
                "MetadataOptions": options,
            });
            estate.add_version("zebra", data);
        }
        for number in 0..6 {
            let template = json!({"LaunchTemplateId": "lt-zebra", "LaunchTemplateName": "zebra"});
            estate.add_group(&format!("herd{number}"), json!({"LaunchTemplate": template}));
        }
    });
    let daemon = sandbox.serve("--live live");
    daemon.scan();
    let list = Page::open(&daemon, "templates");
    assert_eq!(list.heading(), "26 launch templates");
    let zebra = &list.parts(PANEL, "</section>")[0];
    zebra.says(&["lt-zebra", "Version 1", "and 2 more", "and 1 more"]).does_not_say(&["Version 2"]);
    let alone = zebra.follow(&daemon, "And 3 more of its versions");
    alone.says(&["Version 2", "herd5", "KeyName: key7 → key8", "HopLimit: 7 → 8"]).does_not_say(&["and 1 more"]);
    assert_eq!(list.follow(&daemon, "Last »").parts(PANEL, "</section>").len(), 6);
    assert_eq!(Page::open(&daemon, "templates?q=HERD3").heading(), "1 launch template");
}
