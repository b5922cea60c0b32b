//! The report's formats and filters, and `ignore`.

use pulldown_cmark::{Event, Options, Parser};
use serde_json::{Value, json};

use crate::crossplane::recorded;
use crate::filters::{add_outdated_group, state};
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
            "error drift shop/my%20web.yaml:8",
            "error drift shop/my%20web.yaml:8"
        ]
    );
    sandbox.write("data/broken.yaml", "apiVersion: ec2.aws.crossplane.io/v1alpha1\nx: [");
    assert_eq!(sarif(&sandbox)["invocations"][0]["executionSuccessful"], false);
    for (format, sign) in [
        ("junit", r#"tests="4" skipped="0" failures="3" errors="1""#),
        ("markdown", "INCOMPLETE"),
        ("html", "Incomplete"),
    ] {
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
        ("kind", "drifted", "missing, cannot_launch, drift"),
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

/// Each test case's name with what became of it, sorted.
fn junit_cases(xml: &str) -> Vec<String> {
    let outcome = |case: &str| {
        let name = case.split('"').next().unwrap();
        let outcome = ["failure", "error", "skipped"].into_iter().find(|tag| case.contains(&format!("<{tag} ")));
        format!("{} {name}", outcome.unwrap_or("passed"))
    };
    let mut cases: Vec<_> = xml.split("<testcase name=\"").skip(1).map(outcome).collect();
    cases.sort();
    cases
}

#[test]
fn junit_fails_and_sarif_has_errors_exactly_where_the_exit_status_does() {
    let sandbox = recorded(|estate| ["i-b", "i-c", "i-d"].iter().for_each(|id| estate.launch(id, json!({}))));
    let manifests = [
        manifest("Instance", "mild", "i-a", "monitoring: {enabled: true}"),
        manifest("Instance", "grave", "i-b", "keyName: deploy"),
        manifest("Instance", "partial", "i-c", "keyName: ops, disableAPITermination: true"),
    ];
    sandbox.write("all.yaml", manifests.concat());
    let cases: [(&str, &[&str]); 5] = [
        ("drift", &["Instance/grave (i-b)", "Instance/mild (i-a)"]),
        ("replacement", &["Instance/grave (i-b)"]),
        ("unmanaged", &["i-d"]),
        ("unverified", &["Instance/partial (i-c)"]),
        ("none", &[]),
    ];
    for (gate, expected) in cases {
        let check = format!("check all.yaml --live live --fail-on {gate}");
        let junit = sandbox.run(&format!("{check} --format junit"));
        assert_eq!(junit.code, i32::from(!expected.is_empty()), "{junit:?}");
        let cases = junit_cases(&junit.stdout);
        let failed: Vec<_> = cases.iter().filter_map(|case| case.strip_prefix("failure ")).collect();
        assert_eq!(failed, expected, "{gate}");
        assert!(!cases.contains(&"passed Instance/mild (i-a)".into()), "{cases:?}");

        let sarif: Value = serde_json::from_str(&sandbox.run(&format!("{check} --format sarif")).stdout).unwrap();
        let errors = sarif["runs"][0]["results"].as_array().unwrap().iter().filter(|one| one["level"] == "error");
        let names: Vec<_> =
            errors.map(|one| one["message"]["text"].as_str().unwrap().split(':').next().unwrap()).collect();
        assert_eq!(names, expected, "{gate}");
    }

    sandbox.write("gates.toml", "fail_on = ['unmanaged']");
    let daemon = sandbox.serve("all.yaml --live live --config gates.toml");
    daemon.scan();
    let served = junit_cases(&daemon.get("/api/v1/report?format=junit").1);
    assert_eq!(Vec::from_iter(served.iter().filter(|case| case.starts_with("failure"))), ["failure i-d"]);
}

#[test]
fn the_demo_fails_only_on_what_it_is_told_to() {
    let code = |arguments: &str| Sandbox::offline().run(&format!("demo --once {arguments}")).code;
    assert_eq!(["", "--fail-on drift", "--fail-on none"].map(code), [0, 1, 0]);
}

/// As a reader sees it, without the escapes of Markdown, HTML, XML or JSON.
fn unescaped(text: &str) -> String {
    let entities = [("&#34;", "\""), ("&quot;", "\""), ("&#39;", "'"), ("&apos;", "'"), ("&#38;", "&"), ("&amp;", "&")];
    let mut text = text.replace('\\', "");
    for (entity, character) in entities {
        text = text.replace(entity, character);
    }
    text
}

const FORMATS_IN_WORDS: [&str; 5] = ["text", "markdown", "html", "sarif", "junit"];

#[test]
fn every_format_names_what_was_not_compared_and_none_calls_it_clean() {
    let node = json!({"Tags": tags(&[("karpenter.sh/nodepool", "default")])});
    let sandbox = recorded(|estate| estate.change("i-a", node));
    sandbox.write("infra/a.tfstate", state("aws_db_instance", json!({"id": "db-1"})));
    let report = sandbox.json("check infra --live live", 0);
    let summary = &report["summary"];
    assert_eq!([&summary["compared"], &summary["not_compared"], &summary["resources"]["not_compared"]], [0, 1, 1]);
    assert_eq!(report["not_compared"][0]["what"], "aws_db_instance");
    let reasons = [&report["not_compared"][0]["reason"], &report["resources"][0]["unverified"][0]["reason"]];

    let daemon = sandbox.serve("infra --live live");
    daemon.scan();
    let print = |format| sandbox.run(&format!("check infra --live live --all --format {format}")).stdout;
    for text in FORMATS_IN_WORDS.map(print).into_iter().chain([daemon.get("/").1]) {
        let text = unescaped(&text);
        assert!(text.contains("aws_db_instance") && !text.contains("in sync"), "{text}");
        assert!(reasons.iter().all(|reason| text.contains(reason.as_str().unwrap())), "{text}");
        assert!(text.contains("<testsuites") || text.to_lowercase().contains("nothing was compared"), "{text}");
    }
    assert_eq!(junit_cases(&print("junit")), ["skipped aws_db_instance", "skipped i-a"]);
    assert!(daemon.get("/findings").1.contains("Nothing here was compared"));
    let page = daemon.get("/resource?id=i-a").1;
    assert!(page.contains("Nothing of it was compared") && !page.contains("pill good"), "{page}");
    assert_eq!(drifted().json(&format!("check {SOURCES}"), 1)["not_compared"], json!([]));
}

#[test]
fn every_format_shows_a_warning_with_its_command_and_alone_where_there_is_none() {
    let sandbox = recorded(|estate| {
        add_outdated_group(estate, "web");
        add_outdated_group(estate, "batch");
        let member = estate.instances.get_mut("i-batch").unwrap();
        member["Tags"].as_array_mut().unwrap().push(json!({"Key": "AWSBatchServiceTag", "Value": "batch"}));
    });
    let report = sandbox.json("check --live live", 1);
    let daemon = sandbox.serve("--live live");
    daemon.scan();
    let printed = FORMATS_IN_WORDS.map(|format| sandbox.run(&format!("check --live live --format {format}")).stdout);
    for (id, has_command) in [("i-web", true), ("i-batch", false)] {
        let finding = report["findings"].as_array().unwrap().iter().find(|one| one["resource"]["id"] == id).unwrap();
        let warning = finding["lineage"]["warning"].as_str().unwrap();
        let command = finding["lineage"]["command"].as_str();
        assert_eq!(command.is_some(), has_command);
        for text in printed.iter().chain([&daemon.get(&format!("/resource?id={id}")).1]) {
            let text = unescaped(text);
            assert!(text.contains(warning) && command.is_none_or(|command| text.contains(command)), "{text}");
        }
    }
}

#[test]
fn several_commands_fold_to_the_worst_and_no_member_is_told_to_stop() {
    let sandbox = recorded(|estate| {
        estate.add_version("web", json!({"KeyName": "ops", "InstanceType": "t3.small"}));
        estate.add_group("web", json!({}));
        estate.add_member("i-mild", "web", 1, json!({"InstanceType": "t3.large"}));
        estate.add_member("i-worst1", "web", 1, json!({"KeyName": "other"}));
        estate.add_member("i-worst2", "web", 1, json!({"KeyName": "other"}));
    });
    let report = sandbox.json("check --live live", 1);
    let [first, second] = [0, 1].map(|at| report["findings"][at]["lineage"]["command"].as_str().unwrap());
    assert!(first.contains("i-worst1") && second.contains("i-worst2"), "{report}");
    let print = |arguments: &str| unescaped(&sandbox.run(&format!("check --live live --format {arguments}")).stdout);
    for format in ["text", "markdown"] {
        let folded = print(format);
        assert!(folded.contains(first) && !folded.contains(second) && folded.contains("more command"), "{folded}");
        assert!(print(&format!("{format} --all")).contains(second));
    }
    assert!(print("html").split_once("more command").unwrap().1.contains(second));
    for text in FORMATS_IN_WORDS.map(print) {
        assert!(text.contains("restart, in Standby") && !text.contains("stop and start"), "{text}");
    }
}
