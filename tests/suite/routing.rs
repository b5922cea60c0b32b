//! What the daemon answers to a link that is not quite right, and to the pages' forms.

use std::fs::File;

use crate::check::one_instance;
use crate::support::binary::{Daemon, Sandbox, eventually, manifest};
use crate::support::client::Client;
use crate::support::cloud::Fault;

pub const TOKEN: &str = "open-sesame";

pub fn serve_with_token(sandbox: &Sandbox, arguments: &str) -> Daemon {
    let mut command = sandbox.command(&format!("serve --listen 127.0.0.1:0 --schedule 1h {arguments}"));
    command.env("FLEETDRIFT_TOKEN", TOKEN);
    let daemon = sandbox.start(command).signed_in(TOKEN);
    daemon.scan();
    daemon
}

#[test]
fn a_page_ignores_an_unknown_parameter_and_the_api_names_it() {
    let (_cloud, sandbox) = one_instance();
    let daemon = sandbox.serve("");
    daemon.scan();
    for page in ["/?", "/findings?", "/resource?id=i-a&", "/templates?", "/specs?", "/runbook?", "/api/v1/report?"] {
        assert_eq!(daemon.get(&format!("{page}utm_source=mail&utm_source=chat&fbclid=1")).0, 200, "{page}");
    }
    assert_eq!(daemon.get("/findings?ref=pager&scan=never").0, 200);
    for (path, said) in [
        ("/api/v1/report?onwer=web", r#"\"onwer\" is unknown; did you mean owner?"#),
        ("/api/v1/report?zzz=1", "this route takes format, at"),
        ("/api/v1/report?kind=drift&kind=missing", "given twice"),
    ] {
        let (status, body) = daemon.get(path);
        assert!(status == 400 && body.contains(said), "{path}: {status} {body}");
    }
}

#[test]
fn a_refusal_quotes_what_was_asked_for_in_its_own_case() {
    let (_cloud, sandbox) = one_instance();
    let daemon = sandbox.serve("");
    daemon.scan();
    for (query, said) in [("tag=Team%3DOps", "Team=Ops"), ("kind=Drift", "Drift"), ("owner=Web", "Web")] {
        let (status, page) = daemon.get(&format!("/findings?{query}"));
        let refusal = page.split("role=\"alert\"").last().unwrap();
        assert!(status == 400 && refusal.contains(said), "{query}: {refusal}");
    }
}

#[test]
fn an_unknown_path_or_method_is_answered_with_the_way_on() {
    let (_cloud, sandbox) = one_instance();
    let daemon = sandbox.serve("");
    for (method, path, expected, said) in [
        ("GET", "/finding?kind=drift", 404, r#"Did you mean <a href="findings?kind=drift">"#),
        ("GET", "/findings/", 404, r#"Did you mean <a href="../findings">"#),
        ("GET", "/x/y/z", 404, r#"<a href="../../runbook">"#),
        ("GET", "/api/v1/reports", 404, r#"{"error":"/api/v1/reports is no route; the nearest is /api/v1/report,"#),
        ("GET", "/api", 404, "/api/v1/openapi.json describes them all"),
        ("GET", "/api/v1/scans", 405, r#"{"error":"/api/v1/scans does not take GET"#),
        ("DELETE", "/findings", 405, "<p>/findings does not take DELETE"),
    ] {
        let (status, body) = daemon.request(method, path);
        assert!(status == expected && body.contains(said), "{method} {path}: {status} {body}");
    }
}

#[test]
fn scan_now_comes_back_to_its_page_which_reloads_until_the_scan_has_ended() {
    let (cloud, sandbox) = one_instance();
    let daemon = sandbox.serve("");
    daemon.scan();
    let client = Client::new(&daemon.url);
    let press = || {
        let answer = client.post("/findings?kind=unmanaged&scan=2020-01-01", "action=scan", &[]);
        let location = answer.header("location").unwrap().to_owned();
        assert!(location.starts_with("./findings?kind=unmanaged&scan=2") && !location.contains("2020-"), "{location}");
        location[1..].to_owned()
    };
    let page = press();
    eventually("the page stops reloading", || client.get(&page, &[]).header("refresh").is_none().then_some(()));
    let ended = client.get(&page, &[]).body;
    assert!(ended.contains("Scan now") && !ended.contains("Sign out"), "{ended}");

    cloud.fail("DescribeInstances", Fault::Slow(std::time::Duration::from_secs(3600)), 0..usize::MAX);
    let waiting = client.get(&press(), &[]);
    assert!(waiting.header("refresh").is_some() && waiting.body.contains("Scanning…"), "{}", waiting.body);
}

#[test]
fn signing_out_ends_that_session_and_no_other_and_a_restart_ends_none() {
    let (_cloud, sandbox) = one_instance();
    let daemon = serve_with_token(&sandbox, "");
    let client = Client::new(&daemon.url);
    let sign_in = || client.post("/findings?kind=drift", &format!("token={TOKEN}"), &[]);
    assert_eq!(sign_in().header("location"), Some("./findings?kind=drift"));
    let [mine, theirs] = [sign_in().cookie(), sign_in().cookie()];
    assert!(client.get("/", &[("cookie", &mine)]).body.contains("Sign out"));
    assert_eq!(client.post("/", "action=scan", &[]).status, 401);

    let signed_out = client.post("/", "action=sign-out", &[("cookie", &mine)]);
    assert!(signed_out.header("set-cookie").unwrap().ends_with("Max-Age=0"));
    assert_eq!([&mine, &theirs].map(|cookie| client.get("/", &[("cookie", cookie)]).status), [401, 200]);

    assert!(daemon.terminate().success());
    let daemon = serve_with_token(&sandbox, "");
    assert_eq!(Client::new(&daemon.url).get("/", &[("cookie", &theirs)]).status, 200);
}

#[test]
fn each_problem_is_shown_once_where_both_outputs_go_to_one_place() {
    let (_cloud, sandbox) = one_instance();
    sandbox.write("infra/web.yaml", manifest("Instance", "web", "i-a", "keyNme: ops"));
    sandbox.write("infra/db.yaml", manifest("Instance", "db", "i-b", "ebsOptimized: perhaps"));
    for (command, formats) in [
        ("check infra", &["text", "json", "markdown", "html", "sarif", "junit"][..]),
        ("validate infra", &["text", "json"]),
        ("inventory infra", &["text", "json", "csv"]),
        ("preview infra --base infra", &["text", "json", "markdown", "sarif"]),
    ] {
        for format in formats {
            let arguments = format!("{command} --format {format}");
            let both = File::create(sandbox.path("both")).unwrap();
            sandbox.command(&arguments).stdout(both.try_clone().unwrap()).stderr(both).status().unwrap();
            let apart = sandbox.run(&arguments);
            for problem in ["Instance/web: ", "Instance/db: "] {
                assert!(apart.stderr.contains(problem), "{arguments}: {apart:?}");
                let once = apart.stdout.matches(problem).count().max(1);
                assert_eq!(sandbox.read("both").matches(problem).count(), once, "{arguments}: {problem}");
            }
        }
    }
}
