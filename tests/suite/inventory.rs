//! `inventory`: live, stored and past, in each format.

use serde_json::{Value, json};

use crate::launches::web;
use crate::support::binary::Sandbox;
use crate::support::cloud::{ALWAYS, Cloud, Fault};
use crate::support::estate::tags;
use crate::support::launches::days_ago;

/// `i-a` is outdated and on an old image, `i-b` is in sync, and `i-c` has no owner and a deregistered image.
fn estate() -> (Cloud, Sandbox) {
    let (cloud, sandbox) = web();
    cloud.edit(|estate| {
        estate.add_version("web", json!({"ImageId": "ami-00000002", "KeyName": "ops"}));
        estate.add_member("i-b", "web", 2, json!({"ImageId": "ami-00000002"}));
        let tags = tags(&[("Name", "db"), ("team", "data")]);
        estate.launch("i-c", json!({"ImageId": "ami-00000003", "InstanceType": "m5.large", "Tags": tags}));
        estate.launch("i-gone", json!({"State": {"Name": "terminated"}}));
        estate
            .images
            .insert("ami-00000001".into(), json!({"CreationDate": days_ago(400), "DeprecationTime": days_ago(9)}));
        estate
            .images
            .insert("ami-00000002".into(), json!({"CreationDate": days_ago(3), "DeprecationTime": days_ago(-9)}));
        estate.images.insert("ami-00000003".into(), json!({"CreationDate": days_ago(700)}));
        estate.deleted.insert("ami-00000003".into());
    });
    (cloud, sandbox)
}

fn column(inventory: &Value, pointer: &str) -> Value {
    let rows = inventory["instances"].as_array().unwrap().iter();
    rows.map(|row| row.pointer(pointer).cloned().unwrap_or_default()).collect()
}

#[test]
fn it_lists_every_instance_with_what_it_runs() {
    let (_cloud, sandbox) = estate();
    let inventory = sandbox.json("inventory", 0);
    for (pointer, values) in [
        ("/resource/id", json!(["i-a", "i-b", "i-c"])),
        ("/owner", json!(["web", "web", null])),
        ("/status", json!(["outdated", "in_sync", "unmanaged"])),
        ("/type", json!(["t3.small", "t3.small", "m5.large"])),
        ("/image/name", json!(["base-00000001", "base-00000002", "base-00000003"])),
        ("/image/age_days", json!([400, 3, 700])),
        ("/image/deprecated", json!([true, false, false])),
        ("/image/state", json!(["available", "available", "deregistered"])),
        ("/template/version", json!([1, 2, null])),
    ] {
        assert_eq!(column(&inventory, pointer), values, "{pointer}");
    }
    let text = sandbox.run("inventory").stdout;
    for words in ["base-00000001 (deprecated)", "400d", "web:2", "3 instances on 3 images; the oldest is 700 days old"]
    {
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn each_filter_narrows_it_alike_live_and_stored() {
    let (_cloud, sandbox) = estate();
    sandbox.json("check --db a.db", 1);
    for (filter, ids) in [
        ("--image ami-00000002", json!(["i-b"])),
        ("--image base-*3", json!(["i-c"])),
        ("--older-than 90d", json!(["i-a", "i-c"])),
        ("--older-than 90d --owner web", json!(["i-a"])),
        ("--type m5.*", json!(["i-c"])),
        ("--template web", json!(["i-a", "i-b"])),
        ("--template lt-web:2", json!(["i-b"])),
        ("--kind outdated", json!(["i-a"])),
        ("--tag aws:ec2launchtemplate:version=2", json!(["i-b"])),
    ] {
        let live = sandbox.json(&format!("inventory {filter}"), 0);
        assert_eq!(column(&live, "/resource/id"), ids, "{filter}");
        assert_eq!(sandbox.json(&format!("inventory {filter} --db a.db"), 0)["instances"], live["instances"]);
    }
    sandbox.run("inventory --owner wbe").refused(&["did you mean web?"]);
    sandbox.run("inventory --template web:latest").refused(&["a version's number"]);
    sandbox.run("inventory --db a.db --live live").refused(&["stored scan"]);
}

#[test]
fn the_past_is_listed_as_it_was_with_no_call() {
    let (cloud, sandbox) = estate();
    let then = sandbox.json("check --db fleetdrift.db", 1)["finished_at"].as_str().unwrap().to_owned();
    // A time of whole seconds stands for the end of that second.
    std::thread::sleep(std::time::Duration::from_secs(1));
    cloud.edit(|estate| {
        estate.instances.remove("i-c");
        estate.images.get_mut("ami-00000001").unwrap()["State"] = json!("disabled");
    });
    sandbox.json("check --db fleetdrift.db", 1);
    cloud.take_calls();
    let states = |arguments: &str| column(&sandbox.json(arguments, 0), "/image/state");
    assert_eq!(states(&format!("inventory --at {then}")), json!(["available", "available", "deregistered"]));
    assert_eq!(states("inventory --db fleetdrift.db"), json!(["disabled", "available"]));
    sandbox.run("inventory --at 2001-01-01").refused(&["holds no scan from before"]);
    assert!(cloud.take_calls().is_empty());
}

#[test]
fn what_is_not_known_is_said() {
    let (cloud, sandbox) = estate();
    cloud.fail("DescribeInstanceImageMetadata", Fault::Denied, ALWAYS);
    let image = &sandbox.json("inventory --type m5.large", 0)["instances"][0]["image"];
    assert_eq!((&image["state"], &image["created_at"]), (&json!("unavailable"), &Value::Null));
    let run = sandbox.run("inventory --older-than 90d");
    assert!(
        run.stderr.contains("the images of 1 instance have no known age, so --older-than leaves them out"),
        "{run:?}"
    );

    cloud.fail("DescribeInstances", Fault::Denied, ALWAYS);
    assert_eq!(sandbox.json("inventory", 2)["complete"], false);
}

#[test]
fn in_csv_a_tag_stays_text() {
    let names = [
        ("=cmd|' /C calc'!A0", "'=cmd|' /C calc'!A0"),
        (" @SUM(1)", "' @SUM(1)"),
        ("+1", "'+1"),
        ("-1", "'-1"),
        ("a,\"b\"\n=1", "a,\"b\"\\n=1"),
        ("é-1", "é-1"),
    ];
    let (cloud, sandbox) = web();
    cloud.edit(|estate| {
        for (number, (name, _)) in names.iter().enumerate() {
            estate.launch(&format!("i-{number}"), json!({"Tags": tags(&[("Name", name)])}));
        }
    });
    let printed = sandbox.run("inventory --kind unmanaged --format csv").stdout;
    let mut reader = csv::Reader::from_reader(printed.as_bytes());
    let rows: Vec<std::collections::HashMap<String, String>> = reader.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), names.len());
    for row in rows {
        let (name, shown) = names[row["id"][2..].parse::<usize>().unwrap()];
        assert_eq!(row["name"], shown);
        assert_eq!(serde_json::from_str::<Value>(&row["tags"]).unwrap(), json!({"Name": name}));
    }
}
