//! The daemon's pages, over HTTP and in a real browser.

mod counts;
mod declarations;
mod freshness;
mod navigation;
mod overview;
pub mod page;
mod resource;
mod search;
mod templates;

use serde_json::json;

use crate::check::one_instance;
use crate::filters::add_outdated_group;
use crate::formats::{SOURCES, drifted};
use crate::support::binary::{Daemon, Sandbox, http, manifest};
use crate::support::browser::{Browser, ENTER};
use crate::support::cloud::Cloud;
use crate::support::estate::{ACCOUNT, Estate};
use page::crawl;

fn demo(sandbox: &Sandbox) -> Daemon {
    let daemon = sandbox.start(sandbox.command("demo --listen 127.0.0.1:0"));
    daemon.scan();
    daemon
}

/// A daemon that has scanned an outdated group `web` in each of two regions.
fn namesakes() -> (Cloud, Sandbox, Daemon) {
    let mut estate = Estate::default();
    add_outdated_group(&mut estate, "web");
    let cloud = Cloud::start(estate);
    cloud.edit_in(ACCOUNT, "eu-west-1", |estate| add_outdated_group(estate, "web"));
    let sandbox = Sandbox::with(&cloud.url);
    let daemon = sandbox.serve("--region eu-west-1 --region us-east-1");
    daemon.scan();
    (cloud, sandbox, daemon)
}

#[test]
fn every_link_leads_to_a_page_and_each_page_shows_what_it_is_for() {
    let (sandbox, hostile) = (Sandbox::offline(), drifted());
    let (demo, daemon) = (demo(&sandbox), hostile.serve(SOURCES));
    daemon.scan();
    assert!(crawl(&demo).len() > 30 && crawl(&daemon).keys().any(|link| link.starts_with("resource?id=i-a&")));
    let cases = [
        (&demo, "/", "on version 4, version 6 changes ImageId"),
        (&demo, "/templates", "3 instances"),
        (&demo, "/specs", "AWS::EC2::EC2Fleet"),
        (&daemon, "/", "peak 3"),
        (&daemon, "/findings?q=%E6%97%A5%E6%9C%AC", "<h1>1 finding<"),
        (&daemon, "/findings?kind=drift&owner=", "<h1>2 findings<"),
        (&daemon, "/resource?id=i-b", "a new image needs a new instance"),
        (&daemon, "/resource?id=i-b", "never applies it"),
        (&daemon, "/resource?id=i-b", "field = &#34;ImageId&#34;\n"),
        (&daemon, "/resource?id=i-b", "first seen"),
    ];
    for (daemon, path, text) in cases {
        assert!(daemon.get(path).1.contains(text), "{path} lacks {text}");
    }
    let statuses =
        ["/findings?kind=x", "/findings?page=x", "/resource?id=i-z", "/templates?id=x"].map(|path| daemon.get(path).0);
    assert_eq!(statuses, [400, 400, 404, 404]);
    assert_eq!(http("POST", &format!("{}/", daemon.url), &[("origin", "http://example.com")]).unwrap().0, 403);
}

#[test]
#[ignore = "needs chromedriver"]
fn by_keyboard_one_signs_in_scans_pages_searches_and_reads_a_resource() {
    let (cloud, sandbox) = one_instance();
    let missing =
        (0..60).map(|number| manifest("Instance", &format!("n{number}"), &format!("i-{number}"), "keyName: ops"));
    sandbox.write("all.yaml", String::from_iter(missing) + &manifest("Instance", "web", "i-a", "keyName: ops"));
    let mut command = sandbox.command("serve all.yaml --listen 0.0.0.0:0 --schedule 1h");
    command.env("FLEETDRIFT_TOKEN", "open-sesame");
    let (daemon, browser) = (sandbox.start(command), Browser::start(&sandbox));
    browser.open(&format!("{}/", daemon.url));
    browser.tab_to("token", &format!("wrong{ENTER}"));
    browser.sees("That is not the token");
    browser.tab_to("token", &format!("open-sesame{ENTER}"));
    browser.sees("60 open findings");
    assert_eq!((browser.eval("document.cookie"), daemon.get("/findings").0), (json!(""), 401));

    cloud.edit(|estate| estate.change("i-a", json!({"KeyName": "<b>theirs</b>"})));
    browser.tab_to("Scan now", ENTER);
    browser.sees("61 open findings");
    browser.tab_to("Findings", ENTER);
    browser.sees("Page 1 of 2");
    browser.tab_to("Next →", ENTER);
    browser.sees("Page 2 of 2");
    browser.tab_to("q", &format!("theirs{ENTER}"));
    browser.sees("Page 1 of 1");
    browser.tab_to("Instance/web", ENTER);
    browser.sees("KeyName: ops → <b>theirs</b>");
    browser.tab_to("at", &format!("0s{ENTER}"));
    browser.sees("As scanned at");
    assert_eq!(browser.eval("document.querySelector(':target').innerText"), "As it was");
}

#[test]
#[ignore = "needs chromedriver"]
fn every_page_fits_a_phone_loads_nothing_and_has_a_dark_side_and_junit_is_xml() {
    let sandbox = drifted();
    let (daemon, browser) = (demo(&sandbox), Browser::start(&sandbox));
    for link in crawl(&daemon).into_keys().chain(["api/v1/report?format=html".into()]) {
        browser.emulate(360, "dark");
        browser.open(&format!("{}/{link}", daemon.url));
        let facts =
            "[document.documentElement.scrollWidth <= innerWidth, performance.getEntriesByType('resource').length]";
        assert_eq!(browser.eval(facts), json!([true, 0]), "{link}");
    }
    let paper = || browser.eval("getComputedStyle(document.body).backgroundColor");
    let dark = paper();
    browser.emulate(1200, "light");
    assert_ne!(paper(), dark);
    let xml = json!(sandbox.run(&format!("check {SOURCES} --format junit")).stdout);
    let elements = browser.eval(&format!("[...new Set([...new DOMParser().parseFromString({xml}, 'text/xml').querySelectorAll('*')].map(one => one.tagName))]"));
    assert_eq!(elements, json!(["testsuites", "testsuite", "testcase", "failure"]));
}

#[test]
#[ignore = "needs chromedriver"]
fn at_either_width_one_goes_from_a_number_to_a_machine_and_back_to_the_lists_own_filters() {
    let sandbox = Sandbox::offline();
    let (daemon, browser) = (demo(&sandbox), Browser::start(&sandbox));
    for width in [1240, 360] {
        browser.emulate(width, "light");
        browser.open(&format!("{}/", daemon.url));
        let is_in_sight = "link => { const box = link.getBoundingClientRect(); \
            return document.elementFromPoint(box.right - 2, box.top + box.height / 2) === link }";
        let in_sight = format!("[...document.querySelectorAll('header nav a')].filter({is_in_sight}).length");
        assert_eq!(browser.eval(&in_sight), 6, "at {width}");

        browser.tab_to("4 in sync", ENTER);
        browser.sees("4 resources");
        browser.tab_to("i-04da50726b4ce8f9a", ENTER);
        browser.sees("declares at crossplane.yaml:57");

        browser.open(&format!("{}/findings?kind=drift&q=instance", daemon.url));
        browser.tab_to("kind", "outd");
        browser.tab_to("q", &format!("web{ENTER}"));
        browser.sees("kind: outdated");
        browser.back();
        browser.sees("kind: drift");
        let controls = "['kind', 'q'].map(name => document.querySelector(`[name=${name}]`).value)";
        assert_eq!(browser.eval(controls), json!(["drift", "instance"]), "at {width}");
    }
}
