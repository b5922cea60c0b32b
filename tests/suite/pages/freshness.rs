//! No page gives an all clear that its data does not bear out.

use std::time::Duration;

use serde_json::{Value, json};

use super::page::Page;
use crate::check::one_instance;
use crate::crossplane::recorded;
use crate::filters::state;
use crate::launches::web;
use crate::support::binary::{Sandbox, eventually, manifest};
use crate::support::cloud::{ALWAYS, Cloud, Fault};
use crate::support::site::Site;

const PAGES: [&str; 9] = [
    "",
    "findings",
    "inventory",
    "images",
    "resources",
    "templates",
    "specs",
    "resource?id=i-a",
    "templates?id=lt-web",
];
const INCOMPLETE: &str = "Incomplete: more may have drifted than is shown.";

#[test]
fn before_the_first_scan_ends_no_page_counts_or_denies_anything() {
    let (cloud, sandbox) = web();
    cloud.fail("DescribeInstances", Fault::Slow(Duration::from_secs(3600)), ALWAYS);
    let daemon = sandbox.serve("");
    for link in PAGES {
        let said = "Nothing has been scanned yet The first scan has not finished. This page reloads until it has.";
        assert_eq!(Page::ask_for(&daemon, link).text(), said, "{link}");
        assert!(daemon.get(&format!("/{link}")).1.contains("http-equiv=\"refresh\""), "{link}");
    }
}

#[test]
fn when_the_first_scan_fails_every_page_says_so_and_none_is_not_said_bare() {
    let (cloud, sandbox) = one_instance();
    cloud.fail("DescribeInstances", Fault::Denied, ALWAYS);
    let daemon = sandbox.serve("");
    daemon.scan();
    for link in PAGES {
        let page = Page::ask_for(&daemon, link);
        page.says(&[INCOMPLETE, "ec2:DescribeInstances", "has never been read"]);
        if link.is_empty() {
            page.says(&["Nothing could be scanned", "not known"]).does_not_say(&["0 to replace"]);
        } else {
            page.says(&["no all clear"]);
        }
    }
}

#[test]
fn after_a_failed_scan_or_a_restart_every_page_gives_its_age_and_keeps_what_was_known() {
    let (cloud, sandbox) = web();
    let daemon = sandbox.serve("");
    daemon.scan();
    for link in PAGES {
        Page::open(&daemon, link).says(&["The last scan ended", "ago, at 20", "Everything was read."]);
    }
    for call in ["DescribeAutoScalingGroups", "DescribeInstances", "DescribeLaunchTemplates"] {
        cloud.fail(call, Fault::Denied, ALWAYS);
        daemon.scan();
        for link in PAGES {
            let page = Page::open(&daemon, link);
            page.says(&[INCOMPLETE, call, "What it could not read was last read"]).does_not_say(&["Everything was"]);
        }
        Page::open(&daemon, "templates").says(&["web $Latest stale"]);
        assert_eq!(Page::open(&daemon, "inventory").heading(), "1 instance", "{call}");
    }
    cloud.heal();
    daemon.scan();
    Page::open(&daemon, "templates").says(&["web $Latest"]).does_not_say(&["stale"]);

    assert!(daemon.terminate().success());
    cloud.fail("DescribeInstances", Fault::Slow(Duration::from_secs(3600)), ALWAYS);
    let daemon = sandbox.serve("");
    Page::open(&daemon, "inventory?q=ami-00000001").says(&["1 instance", "The last scan ended", "web, version 1"]);
}

#[test]
fn what_is_ignored_is_neither_in_sync_nor_counted_as_open_and_can_be_listed() {
    let sandbox = recorded(|estate| estate.launch("i-stray", json!({})));
    let manifests = manifest("Instance", "web", "i-a", "imageId: ami-2, keyName: ops")
        + &manifest("Instance", "gone", "i-x", "")
        + &manifest("Instance", "new", "", "");
    sandbox.write("all.yaml", manifests).write("fleetdrift.toml", "[[ignore]]\nkind = 'instance'\nreason = 'agreed'");
    let daemon = sandbox.serve("all.yaml --live live");
    let report = daemon.scan();
    let statuses = Vec::from_iter(report["resources"].as_array().unwrap().iter().map(|one| &one["status"]));
    assert_eq!(statuses, ["ignored"; 4]);
    assert_eq!(report["summary"]["compared"], 3);

    let overview = Page::open(&daemon, "");
    overview.says(&["No open finding, but some are ignored", "0 missing", "4 ignored"]).does_not_say(&["1 missing"]);
    let ignored = overview.follow(&daemon, "4 ignored findings");
    ignored.says(&["ImageId replacement required ignored: agreed"]);
    for page in [overview, ignored.follow(&daemon, "Instance/web"), Page::open(&daemon, "findings?q=i-a")] {
        page.says(&["ignored"]).does_not_say(&["in sync", "no finding"]);
    }
    assert!(Page::open(&daemon, "inventory").rows().iter().all(|row| row.contains("ignored")));
    assert_eq!(Page::open(&daemon, "findings?q=i-a").follow(&daemon, "1 ignored").rows().len(), 1);
}

#[test]
fn drift_from_a_broken_file_is_stale_until_the_file_is_mended() {
    let sandbox = recorded(|estate| ["i-b", "i-c"].into_iter().for_each(|id| estate.launch(id, json!({}))));
    let prod = manifest("Instance", "web", "i-a", "keyName: other") + &manifest("Instance", "gone", "i-x", "");
    let code = "resource \"aws_instance\" \"it\" {\n  key_name = \"other\"\n}\n";
    sandbox
        .write("infra/prod.yaml", &prod)
        .write("infra/test.yaml", manifest("Instance", "web", "i-b", "keyName: other"))
        .write("tf/main.tf", code)
        .write("tf/terraform.tfstate", state("aws_instance", json!({"id": "i-c", "key_name": "other"})));
    let daemon = sandbox.serve("infra tf --live live");
    let stale = || {
        let report = daemon.scan();
        let findings = report["findings"].as_array().unwrap();
        assert_eq!(findings.len(), 4, "{report:#}");
        let mut ids =
            Vec::from_iter(findings.iter().filter(|one| one["stale"] == true).map(|one| &one["resource"]["id"]));
        ids.sort_by_key(|id| id.as_str());
        json!(ids)
    };
    assert_eq!(stale(), json!([]));
    sandbox.write("infra/prod.yaml", prod.clone() + "x: [");
    assert_eq!(stale(), json!(["i-a", "i-x"]));
    for link in ["", "findings?q=i-a", "resource?id=i-a"] {
        Page::open(&daemon, link).says(&["stale", "infra/prod.yaml"]);
    }
    Page::open(&daemon, "resource?id=i-b").does_not_say(&["stale"]);
    sandbox.write("infra/prod.yaml", prod).write("tf/main.tf", format!("{code}resource {{"));
    assert_eq!(stale(), json!(["i-c"]));
    sandbox.write("tf/main.tf", code);
    assert_eq!(stale(), json!([]));
}

#[test]
fn a_status_that_rests_on_a_broken_file_is_stale_even_if_it_is_in_sync() {
    let sandbox = recorded(|estate| ["i-b", "i-c"].into_iter().for_each(|id| estate.launch(id, json!({}))));
    let prod = manifest("Instance", "a", "i-a", "keyName: ops") + &manifest("Instance", "b", "i-b", "keyName: other");
    sandbox.write("infra/prod.yaml", &prod).write("infra/test.yaml", manifest("Instance", "c", "i-c", "keyName: ops"));
    let daemon = sandbox.serve("infra --live live");
    daemon.scan();
    sandbox.write("infra/prod.yaml", prod.clone() + "x: [");
    daemon.scan();
    for (id, status) in [("i-a", "in sync stale"), ("i-b", "drifted stale")] {
        for link in [format!("resource?id={id}"), format!("inventory?q={id}"), format!("resources?q={id}")] {
            Page::open(&daemon, &link).says(&[status]);
        }
    }
    Page::open(&daemon, "inventory?q=i-c").does_not_say(&["stale"]);
    sandbox.write("infra/prod.yaml", prod);
    daemon.scan();
    Page::open(&daemon, "inventory").does_not_say(&["stale"]);
}

#[test]
fn launchers_are_stale_when_the_templates_or_the_whole_scope_cannot_be_read() {
    let (cloud, sandbox) = web();
    let daemon = sandbox.serve("");
    for target in ["DescribeLaunchTemplates", "us-east-1"] {
        cloud.heal();
        daemon.scan();
        Page::open(&daemon, "templates").does_not_say(&["stale"]);
        cloud.fail(target, Fault::Denied, ALWAYS);
        daemon.scan();
        Page::open(&daemon, "templates").says(&["web $Latest stale"]);
    }
}

/// A schema in which changing these properties replaces the resource.
fn schema(type_name: &str, create_only: &[&str]) -> String {
    let properties = json!({"KeyName": {"type": "string"}, "ImageId": {"type": "string"}});
    let create_only = Value::from_iter(create_only.iter().map(|name| format!("/properties/{name}")));
    json!({"typeName": type_name, "properties": properties, "createOnlyProperties": create_only}).to_string()
}

/// The stack `web`, whose instance declares a `KeyName`, and two versions of a schema in `specs`.
fn with_specs(type_name: &str, changed: &str) -> (Cloud, Sandbox) {
    let template = "Resources:\n  Web:\n    Type: AWS::EC2::Instance\n    Properties: {KeyName: ops}\n";
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| estate.add_stack("web", template, &[("Web", "EC2::Instance", "i-a")], json!({})));
    sandbox
        .write("web.yaml", template)
        .write("s-1.0.json", schema(type_name, &[]))
        .write("s-2.0.json", schema(type_name, &[changed]));
    (cloud, sandbox)
}

#[test]
fn specifications_say_none_only_when_nothing_can_be_hidden() {
    const NONE: &str = "None. Changes are counted";
    const BOTH: &str = "--spec s-1.0.json --spec s-2.0.json";
    let page_of = |sandbox: &Sandbox, arguments: &str| {
        let daemon = sandbox.serve(&format!("{arguments} --db {}.db", fastrand::u64(..)));
        daemon.scan();
        Page::open(&daemon, "specs")
    };
    let (_cloud, sandbox) = with_specs("AWS::EC2::Instance", "ImageId");
    page_of(&sandbox, &format!("web.yaml {BOTH}")).says(&[NONE]).does_not_say(&["may touch more"]);
    page_of(&sandbox, "web.yaml").says(&["No specification is watched"]).does_not_say(&[NONE]);
    page_of(&sandbox, "web.yaml --spec s-1.0.json").says(&["Only one version"]).does_not_say(&[NONE]);

    sandbox.write("other-2.0.json", schema("AWS::S3::Bucket", &[]));
    for sources in ["web.yaml", "--stack web"] {
        let page = page_of(&sandbox, &format!("{sources} --spec s-1.0.json --spec other-2.0.json"));
        page.says(&["Only one version has AWS::EC2::Instance"]).does_not_say(&[NONE]);
    }
    sandbox.run("spec impact s-1.0.json other-2.0.json web.yaml").refused(&["lacks AWS::EC2::Instance"]);

    let (_cloud, sandbox) = with_specs("AWS::EC2::Volume", "KeyName");
    for sources in ["web.yaml", "--stack web"] {
        let page = page_of(&sandbox, &format!("{sources} {BOTH}"));
        page.says(&["No specification has AWS::EC2::Instance"]).does_not_say(&[NONE]);
    }

    let (cloud, sandbox) = with_specs("AWS::EC2::Instance", "KeyName");
    page_of(&sandbox, &format!("web.yaml {BOTH}")).says(&["1 finding", "web/Web"]).does_not_say(&["not scanned"]);
    sandbox.write("c.toml", "[[ignore]]\nkind = 'spec_change'\nreason = 'read and understood'");
    let page = page_of(&sandbox, &format!("web.yaml --config c.toml {BOTH}"));
    page.says(&["Touched, and ignored 1 finding", "read and understood"]).does_not_say(&[NONE, "not scanned"]);
    sandbox.write("far.toml", "[[source]]\npath = 'web.yaml'\nregion = 'eu-west-1'");
    cloud.edit(|estate| estate.stacks.clear());
    let page = page_of(&sandbox, &format!("--config far.toml --region us-east-1 {BOTH}"));
    page.says(&["Touched, and not scanned", "Web web.yaml:2"]).does_not_say(&[NONE]);
}

#[test]
fn specifications_say_when_their_url_is_garbled_or_loses_the_type() {
    let (_cloud, sandbox) = with_specs("AWS::EC2::Instance", "ImageId");
    let site = Site::start();
    let serve = |body: String| {
        site.text("/schema.json", body);
        let daemon = sandbox.serve(&format!("web.yaml --spec {}/schema.json", site.url));
        eventually("its first scan ends", || daemon.events("scan finished").pop());
        daemon.scan();
        let page = Page::open(&daemon, "specs");
        assert!(daemon.terminate().success());
        page
    };
    let garbled = || "<html>Sign in</html>".to_owned();
    serve(garbled()).says(&[INCOMPLETE, "schema.json", "could not be read", "no all clear"]);
    serve(sandbox.read("s-1.0.json"));
    serve(sandbox.read("s-2.0.json")).says(&["None."]);
    serve(garbled())
        .says(&["Not read whole: http", "may touch more", "stays in force", "no all clear"])
        .does_not_say(&["None.", "Everything was read"]);
    serve(schema("AWS::S3::Bucket", &[])).says(&["lacks AWS::EC2::Instance", "no all clear"]).does_not_say(&["None."]);
}
