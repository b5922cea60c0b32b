//! One resource as it was, and the times that can be asked about.

use serde_json::{Value, json};

use crate::check::one_instance;
use crate::pages::page::Page;
use crate::store::retention::age;
use crate::support::binary::{Run, Sandbox, manifest};
use crate::support::cloud::{ALWAYS, Cloud, Fault};

const CHECK: &str = "check web.yaml --db fleetdrift.db";

/// `i-a` was as declared three days ago, and was found larger two days ago.
fn resized() -> (Cloud, Sandbox) {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| estate.add_version("pool", json!({"KeyName": "first"})));
    sandbox.write("web.yaml", manifest("Instance", "web", "i-a", "instanceType: t3.small")).json(CHECK, 0);
    age(&sandbox, 1);
    cloud.edit(|estate| {
        estate.change("i-a", json!({"InstanceType": "t3.large"}));
        estate.add_version("pool", json!({"KeyName": "second"}));
    });
    sandbox.json(CHECK, 1);
    age(&sandbox, 2);
    (cloud, sandbox)
}

fn shown(sandbox: &Sandbox, arguments: &str) -> Value {
    sandbox.json(&format!("show {arguments}"), 0)["resources"][0].take()
}

#[test]
fn it_gives_the_fields_and_findings_of_a_time_and_says_when_they_are_old_or_the_last() {
    let (cloud, sandbox) = resized();
    let then = shown(&sandbox, "i-a --at 60h");
    assert_eq!((&then["fields"]["InstanceType"], &then["findings"]), (&json!("t3.small"), &json!([])));
    let now = shown(&sandbox, "Instance/web");
    assert_eq!([&now["fields"]["InstanceType"], &now["findings"][0]["kind"]], ["t3.large", "drift"]);
    assert_eq!(shown(&sandbox, "lt-pool --at 60h")["fields"]["KeyName"], "first");
    let text = sandbox.run("show i-a").stdout;
    assert!(text.contains("expected t3.small, found t3.large  since 20") && text.contains("\nKeyName "), "{text}");
    sandbox.run("show i-a --at 4d").refused(&["no scan up to", "i-a"]);
    sandbox.run("show i-z").refused(&["no stored resource"]);

    cloud.fail("DescribeInstances", Fault::Denied, ALWAYS);
    sandbox.json(CHECK, 2);
    assert!(sandbox.run("show i-a").stdout.contains("That scan was incomplete"));
    cloud.heal();
    cloud.edit(|estate| estate.instances.clear());
    sandbox.json(CHECK, 1);
    assert!(sandbox.run("show i-a").stdout.contains("Gone since 20"));
    assert_eq!(shown(&sandbox, "i-a --at 60h"), then);

    let daemon = sandbox.serve("web.yaml");
    let served: Value = serde_json::from_str(&daemon.get("/api/v1/snapshots/i-a?at=60h").1).unwrap();
    assert_eq!(served["resources"], json!([then]));
    let refused = ["i-a?at=4d", "i-z", "i-a?scope=aws/1/nowhere", "i-a?at=noon"];
    assert_eq!(refused.map(|query| daemon.get(&format!("/api/v1/snapshots/{query}")).0), [404, 404, 404, 400]);
}

#[test]
fn a_time_is_taken_as_reports_print_it_and_a_date_in_to_includes_its_day() {
    let (_cloud, sandbox) = resized();
    let changed_at: chrono::DateTime<chrono::Utc> =
        shown(&sandbox, "i-a")["unchanged_since"].as_str().unwrap().parse().unwrap();
    let day = changed_at.format("%F");
    assert!(sandbox.run(&format!("changes --from {day} --to {day}")).stdout.contains("t3.small → t3.large"));
    for format in ["%F %T UTC", "%F %R UTC", "%F %R", "%FT%TZ"] {
        let time = changed_at.format(format).to_string();
        for command in ["show i-a --at", "report --at", "inventory --db fleetdrift.db --at", "changes --from 60h --to"]
        {
            let run = Run::of(sandbox.command(command).arg(&time));
            assert!(run.stdout.contains("t3.large"), "{command} {time}: {run:?}");
        }
    }
    let daemon = sandbox.serve("web.yaml");
    let minute = changed_at.format("%F+%R+UTC");
    for query in
        [format!("changes?from={day}&to={day}"), format!("changes?from={minute}"), format!("report?at={minute}")]
    {
        assert!(daemon.get(&format!("/api/v1/{query}")).1.contains("t3.large"), "{query}");
    }
}

#[test]
fn a_resources_page_shows_it_as_it_was_and_marks_what_has_changed_since() {
    let (_cloud, sandbox) = resized();
    let daemon = sandbox.serve("web.yaml");
    daemon.scan();
    let past = |page: Page| page.parts("<h2 id=\"as-it-was\"", "<h2").remove(0);
    let at = |time: &str| past(Page::open(&daemon, &format!("resource?id=i-a&at={time}")));
    at("60h").says(&["has changed InstanceType t3.small t3.large", "KeyName ops"]).does_not_say(&["drift"]);
    at("1h").says(&["drift", "InstanceType t3.large"]).does_not_say(&["t3.small"]);
    at("4d").says(&["no scan up to"]);
    at("noon").says(&["\"noon\" is not a time"]);

    let links = Page::open(&daemon, "resource?id=i-a").anchors();
    let first_seen = links.iter().rfind(|anchor| anchor.text == "as it was").unwrap();
    past(Page::open(&daemon, &first_seen.link)).says(&["InstanceType t3.small t3.large"]);
}

#[test]
fn a_template_that_nothing_declares_is_found_by_its_name() {
    let (_cloud, sandbox) = resized();
    assert_eq!(shown(&sandbox, "pool"), shown(&sandbox, "lt-pool"));
    assert_eq!(sandbox.json("history pool", 0), sandbox.json("history lt-pool", 0));
}
