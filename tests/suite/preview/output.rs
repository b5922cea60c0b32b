//! The formats of a preview, and what must not be in them.

use base64::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use super::{add_group, change, fields, of_plan, start};
use crate::support::binary::Sandbox;
use crate::support::estate::tags;
use crate::support::plan::{UNKNOWN, group, instance, launching, template};

const FORMATS: [&str; 4] = ["text", "json", "markdown", "sarif"];

fn print(sandbox: &Sandbox, arguments: &str, format: &str) -> String {
    sandbox.run(&format!("preview {arguments} --format {format}")).stdout
}

#[test]
fn each_format_leads_with_the_whole_and_folds_the_members() {
    let (_cloud, sandbox) = start(|estate| {
        add_group(estate, "web", "1");
        add_group(estate, "api", "$Latest");
        estate.launch("i-a", json!({}));
    });
    of_plan(&sandbox, 1, |plan| {
        plan.destroy("aws_instance.a", instance("i-a", json!({})));
        for name in ["web", "api"] {
            let patch = json!({"image_id": "ami-2", "latest_version": UNKNOWN});
            plan.update(&format!("aws_launch_template.{name}"), template(name, json!({})), patch);
        }
        let refreshing = json!({"instance_refresh": [{"strategy": "Rolling"}]});
        plan.update("aws_autoscaling_group.web", group("web", "1", refreshing), launching("web", UNKNOWN));
    });
    let headline = "destroys 1, rolls 2, leaves 2 outdated, updates 3";
    for format in ["text", "markdown"] {
        let text = print(&sandbox, "plan.json", format);
        assert!(text.lines().next().unwrap().ends_with(headline), "{text}");
        assert_eq!(text.matches(": 2 instances").count(), 2, "{text}");
        assert!(text.contains("2 volumes, 2 private addresses"), "{text}");
    }

    let sarif: Value = serde_json::from_str(&print(&sandbox, "plan.json --fail-on roll", "sarif")).unwrap();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let levels =
        Vec::from_iter(results.iter().map(|one| format!("{} {}", one["ruleId"], one["level"]).replace('"', "")));
    assert_eq!(levels[..4], ["destroy warning", "roll error", "leave_outdated warning", "update note"]);
    assert!(
        results.iter().all(|one| one["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "plan.json")
    );
    assert_eq!(sandbox.run("preview plan.json --fail-on none").code, 0);
}

#[test]
fn peoples_text_stays_text() {
    const TEXT: &str = "<img src=x> [a](http://x) `b` | @team\n# c \u{1b}[31m";
    let (_cloud, sandbox) =
        start(|estate| estate.launch("i-a", json!({"Tags": tags(&[("Name", TEXT.trim_end_matches("\u{1b}[31m"))])})));
    let before = instance("i-a", json!({"tags": {"Name": TEXT}}));
    of_plan(&sandbox, 0, |plan| {
        plan.drifted(&format!("aws_instance.{TEXT}"), instance("i-a", json!({"tags": {TEXT: "x"}})), before.clone());
        plan.update(&format!("aws_instance.{TEXT}"), before, json!({"tags": {TEXT: TEXT}}));
        plan.destroy(&format!("{TEXT}.a"), json!({}));
    });
    let markdown = print(&sandbox, "plan.json", "markdown");
    let events = Vec::from_iter(Parser::new_ext(&markdown, Options::all()));
    let is_markup = |event: &Event| {
        matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. } | Tag::Image { .. }))
    };
    assert!(markdown.contains("by hand") && !events.iter().any(is_markup), "{markdown}");
    assert!(!events.iter().any(|event| matches!(event, Event::Text(text) if text.contains("@team"))), "{markdown}");
    for format in FORMATS {
        let text = print(&sandbox, "plan.json", format);
        assert!(!text.contains('\u{1b}') && !text.contains("\n# c"), "{text}");
    }
}

#[test]
fn a_large_change_fits_in_a_comment() {
    let ids = Vec::from_iter((0..400).map(|number| format!("i-{number}")));
    let (_cloud, sandbox) = start(|estate| ids.iter().for_each(|id| estate.launch(id, json!({}))));
    of_plan(&sandbox, 0, |plan| {
        for id in &ids {
            plan.update(&format!("aws_instance.{id}"), instance(id, json!({})), json!({"monitoring": true}));
        }
    });
    let markdown = print(&sandbox, "plan.json", "markdown");
    assert!(markdown.len() < 65_536 && markdown.contains("updates 400") && markdown.contains("do not fit"));
    assert!(print(&sandbox, "plan.json", "text").contains("and 375 more"));
    assert_eq!(print(&sandbox, "plan.json --all", "text").matches("UPDATE ").count(), 400);
}

#[track_caller]
fn assert_no_secret(sandbox: &Sandbox, arguments: &str) {
    for format in FORMATS {
        let run = sandbox.run(&format!("preview {arguments} --all --format {format}"));
        let text = run.stdout + &run.stderr;
        let encoded = BASE64_STANDARD.encode("hunter");
        assert!(!text.contains("hunter") && !text.contains(&encoded) && !text.contains("271828"), "{text}");
    }
}

#[test]
fn a_plans_secrets_stay_out_on_both_sides_and_in_the_members() {
    let launch_tags = |value| json!({"tag_specifications": [{"resource_type": "instance", "tags": {"token": value}}]});
    let (_cloud, sandbox) = start(|estate| {
        estate.launch("i-a", json!({"Tags": tags(&[("Name", "hunter1"), ("token", "hunter1")])}));
        add_group(estate, "web", "$Latest");
        let given = json!([{"ResourceType": "instance", "Tags": tags(&[("token", "hunter1")])}]);
        estate.versions.get_mut(&("lt-web".into(), 1)).unwrap()["LaunchTemplateData"]["TagSpecifications"] = given;
        let own = estate.instances.get_mut("i-web-1").unwrap()["Tags"].as_array_mut().unwrap();
        own.push(json!({"Key": "token", "Value": "hunter1"}));
    });
    for marked in [&["before_sensitive", "after_sensitive"][..], &["before_sensitive"], &["after_sensitive"]] {
        let preview = of_plan(&sandbox, 0, |plan| {
            let values = |secret: &str| {
                let tags = json!({"Name": secret, "token": secret});
                json!({"user_data": secret, "tags": tags, "tags_all": tags, "password_data": secret, "novelty": secret})
            };
            let listed = plan.update("aws_instance.a", instance("i-a", values("hunter1")), values("hunter271828"));
            for side in marked {
                listed["change"][side] = json!({"tags": {"Name": true, "token": true}});
            }
            let listed =
                plan.update("aws_launch_template.web", template("web", launch_tags("hunter1")), launch_tags("hunter2"));
            for side in marked {
                listed["change"][side] = json!({"tag_specifications": [{"tags": {"token": true}}]});
            }
        });
        assert!(fields(change(&preview, "i-a")).contains(&"UserData: (hidden) -> (hidden)".into()), "{preview:#}");
        assert_eq!(change(&preview, "i-web-1")["effect"], "leave_outdated");
        assert_no_secret(&sandbox, "plan.json");
    }
}

#[test]
fn a_templates_secrets_stay_out_where_it_stops_or_starts_to_use_one() {
    let template = |value: &str| {
        format!(
            "Parameters: {{Secret: {{Type: String, NoEcho: true, Default: hunter1}}}}
Resources:
  Pet:
    Type: AWS::EC2::Instance
    Properties: {{ImageId: ami-00000001, Tags: [{{Key: Name, Value: {value}}}], Password: {value}}}"
        )
    };
    for (before, after) in [("!Ref Secret", "hunter1"), ("hunter1", "!Ref Secret"), ("!Ref Secret", "271828")] {
        let (_cloud, sandbox) = start(|estate| {
            estate.launch("i-a", json!({"Tags": tags(&[("Name", "hunter1")])}));
            let parameters = json!({"Parameters": [{"ParameterKey": "Secret", "ParameterValue": "****"}]});
            estate.add_stack("web", &template(before), &[("Pet", "EC2::Instance", "i-a")], parameters);
        });
        let preview = sandbox.write("web.yaml", template(after)).json("preview web.yaml", 1);
        assert!(fields(change(&preview, "i-a")).contains(&"Tags[Name]: (hidden) -> (hidden)".into()), "{preview:#}");
        assert_no_secret(&sandbox, "web.yaml");
    }
}
