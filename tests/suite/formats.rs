//! The report's formats and filters, and `ignore`.

use pulldown_cmark::{Event, Options, Parser};
use serde_json::{Value, json};

use crate::crossplane::recorded;
use crate::support::binary::{Sandbox, findings, manifest};
use crate::support::estate::tags;

pub const HOSTILE: &str = "<script>alert(1)</script> | `a` ](x) \"q\" @all\n# 日本語\u{1b}[2J\u{202e}";

/// `web` differs in a hostile tag and in its groups, `db` needs a new image, and `gone` is missing.
pub fn drifted() -> Sandbox {
    let sandbox = recorded(|estate| {
        estate.change("i-a", json!({"Tags": tags(&[("note", HOSTILE), ("Name", HOSTILE), ("team", "shop")])}));
        estate.launch("i-b", json!({"ImageId": "ami-*"}));
    });
    let web = manifest("Instance", "web", "i-a", "tags: [{key: note, value: plain}], securityGroupIds: [sg-1]");
    sandbox.write("shop/my web.yaml", web).write(
        "data/db.yaml",
        manifest("Instance", "db", "i-b", "imageId: ami-2") + &manifest("Instance", "gone", "i-x", "keyName: ops"),
    );
    sandbox
}

pub const SOURCES: &str = "shop data --live live";

#[test]
fn hostile_text_stays_text_in_every_format_from_check_report_and_the_api() {
    let sandbox = drifted();
    sandbox.json(&format!("check {SOURCES} --db x.db"), 1);
    let daemon = sandbox.serve(SOURCES);
    daemon.scan();
    for format in ["text", "markdown", "html", "sarif", "junit"] {
        let [checked, stored] = [format!("check {SOURCES}"), "report --db x.db".into()]
            .map(|command| sandbox.run(&format!("{command} --format {format}")));
        assert_eq!((checked.code, stored.code), (1, 1));
        for text in [checked.stdout, stored.stdout, daemon.get(&format!("/api/v1/report?format={format}")).1] {
            assert!(
                text.contains("日本語")
                    && text.contains("ami-2")
                    && !text.contains(['\u{1b}', '\u{202e}'])
                    && !text.contains("\n# 日"),
                "{text}"
            );
            match format {
                "html" | "junit" => assert!(!text.contains("<script") && !text.contains(" src="), "{text}"),
                "markdown" => {
                    let events = Vec::from_iter(Parser::new_ext(&text, Options::all()));
                    assert!(events.iter().any(|event| matches!(event, Event::Code(code) if code.starts_with("<script>alert(1)</script> | `a` ](x)"))));
                    assert!(
                        !events.iter().any(|event| matches!(event, Event::Html(_) | Event::InlineHtml(_))),
                        "{text}"
                    );
                }
                _ => {}
            }
        }
    }
}

#[test]
fn sarif_has_each_field_at_its_line_and_no_format_passes_an_incomplete_scan() {
    let sandbox = drifted();
    let sarif = |sandbox: &Sandbox| {
        serde_json::from_str::<Value>(&sandbox.run(&format!("check {SOURCES} --format sarif")).stdout).unwrap()["runs"]
            [0]
        .take()
    };
    let place = |result: &Value| {
        let at = &result["locations"][0]["physicalLocation"];
        format!(
            "{} {} {}:{}",
            result["level"], result["ruleId"], at["artifactLocation"]["uri"], at["region"]["startLine"]
        )
        .replace('"', "")
    };
    let places = Vec::from_iter(sarif(&sandbox)["results"].as_array().unwrap().iter().map(place));
    assert_eq!(
        places,
        [
            "error missing data/db.yaml:10",
            "error drift data/db.yaml:8",
            "warning drift shop/my%20web.yaml:8",
            "warning drift shop/my%20web.yaml:8"
        ]
    );
    sandbox.write("data/broken.yaml", "apiVersion: ec2.aws.crossplane.io/v1alpha1\nx: [");
    assert_eq!(sarif(&sandbox)["invocations"][0]["executionSuccessful"], false);
    for (format, sign) in
        [("junit", r#"tests="4" failures="3" errors="1""#), ("markdown", "INCOMPLETE"), ("html", "Incomplete")]
    {
        let run = sandbox.run(&format!("check {SOURCES} --format {format}"));
        assert!(run.code == 2 && run.stdout.contains(sign) && run.stdout.contains("broken.yaml"), "{run:?}");
    }
}

#[test]
fn markdown_fits_in_a_comment_and_says_what_it_left_out() {
    let sandbox = recorded(|_| ());
    sandbox.write(
        "all.yaml",
        String::from_iter(
            (0..600).map(|number| manifest("Instance", &format!("n{number}"), &format!("i-{number}"), "keyName: ops")),
        ),
    );
    let text = sandbox.run("check all.yaml --live live --format markdown").stdout;
    assert!(text.len() < 65_536 && text.contains("600 missing") && text.contains("do not fit"), "{}", text.len());
}

#[test]
fn each_filter_narrows_the_report_and_its_status_and_a_slip_is_refused() {
    let sandbox = drifted();
    let daemon = sandbox.serve(SOURCES);
    daemon.scan();
    let (web, db) = ("drift i-a SecurityGroupIds,Tags[note]", "drift i-b ImageId");
    let cases: [(&str, &str, &[&str]); 9] = [
        ("tag", "note=plain", &[web]),
        ("kind", "missing,unbound", &["missing i-x"]),
        ("kind", "fleet", &[]),
        ("replacement", "required", &[db]),
        ("source", "shop", &[web]),
        ("owner", "da*", &[db, "missing i-x"]),
        ("tag", "team=shop", &[web]),
        ("account", "111122223333", &[web, db, "missing i-x"]),
        ("region", "us-*", &[web, db, "missing i-x"]),
    ];
    for (name, value, expected) in cases {
        assert_eq!(
            findings(&sandbox.json(&format!("report --{name} {value}"), i32::from(!expected.is_empty()))),
            expected
        );
        assert_eq!(
            findings(&serde_json::from_str(&daemon.get(&format!("/api/v1/report?{name}={value}")).1).unwrap()),
            expected
        );
    }
    for (name, value, said) in [
        ("kind", "drifted", "missing, drift"),
        ("owner", "shpo", "did you mean shop"),
        ("region", "x", "us-east-1"),
        ("tag", "team=shpo", "no resource has the tag"),
        ("at", "noon", "such as 2h"),
    ] {
        sandbox.run(&format!("report --{name} {value}")).refused(&[said]);
        let (status, body) = daemon.get(&format!("/api/v1/report?{name}={value}"));
        assert!(status == 400 && body.contains(said), "{body}");
    }
    assert!(matches!(daemon.get("/api/v1/report?onwer=shop"), (400, body) if body.contains("owner")));
    assert_eq!(findings(&sandbox.json(&format!("check {SOURCES} --source shop"), 1)), [web]);
}

#[test]
fn the_rules_that_ignore_prints_silence_today_but_not_tomorrow_and_idle_ones_are_pointed_out() {
    let sandbox = drifted();
    let check = format!("check {SOURCES} --config rules.toml");
    sandbox.write("rules.toml", sandbox.run(&format!("ignore {SOURCES} --until 2999-01-01")).stdout);
    let report = sandbox.json(&check, 0);
    assert_eq!((report["ignored"].as_array().unwrap().len(), &report["warnings"]), (3, &json!([])));

    sandbox.write("live/0.json", sandbox.read("live/0.json").replace("ami-*", "ami-3"));
    let more =
        "[[ignore]]\nfield = 'keyName'\nreason = 'a'\n[[ignore]]\nid = 'i-z'\nreason = 'b'\nuntil = 2020-01-01\n";
    let report = sandbox.write("rules.toml", sandbox.read("rules.toml") + more).json(&check, 1);
    assert_eq!(findings(&report), ["drift i-b ImageId"]);
    let warnings = Vec::from_iter(
        report["warnings"].as_array().unwrap().iter().map(|warning| warning["message"].as_str().unwrap()),
    );
    let expected = ["matches no finding", "did you mean KeyName", "expired on 2020-01-01"];
    assert!(
        warnings.len() == 3 && warnings.iter().zip(expected).all(|(warning, said)| warning.contains(said)),
        "{warnings:?}"
    );
}
