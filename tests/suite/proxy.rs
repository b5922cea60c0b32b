//! The token and its cookie behind a TLS proxy, and the way from an alert to its page.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::check::one_instance;
use crate::routing::{TOKEN, serve_with_token};
use crate::support::binary::{Sandbox, eventually, manifest};
use crate::support::browser::{Browser, ENTER};
use crate::support::cloud::Cloud;
use crate::support::estate::{Estate, tags};
use crate::support::monitor::Monitor;
use crate::support::nginx::{Nginx, Reserved};

/// As docs/security.md has them.
const FORWARDING: &str = "proxy_set_header X-Forwarded-Host $http_host; proxy_set_header X-Forwarded-Proto $scheme;";

#[test]
#[ignore = "needs nginx and openssl"]
fn behind_tls_the_cookie_is_secure_redirects_stay_under_the_proxy_and_other_sites_are_refused() {
    let (_cloud, sandbox) = one_instance();
    let daemon = serve_with_token(&sandbox, "");
    let proxy = Nginx::start(Reserved::new(), &daemon, FORWARDING);
    let client = &proxy.client;
    let form = format!("token={TOKEN}");
    let own = format!("https://127.0.0.1:{}", proxy.port);

    let bearer = format!("Bearer {TOKEN}");
    assert_eq!(["/", "/api/v1/report"].map(|path| client.get(path, &[]).status), [401; 2]);
    assert_eq!(client.get("/api/v1/report", &[("authorization", &bearer)]).status, 200);
    assert_eq!(client.get("/", &[("x-forwarded-for", "127.0.0.1")]).status, 401);
    let wrong = client.post("/", "token=wrong", &[]);
    assert_eq!((wrong.status, wrong.header("set-cookie")), (401, None));

    for headers in [&[][..], &[("origin", own.as_str())]] {
        let signed_in = client.post("/findings?kind=drift", &form, headers);
        assert_eq!((signed_in.status, signed_in.header("location")), (303, Some("./findings?kind=drift")));
        let cookie = signed_in.header("set-cookie").unwrap();
        assert!(cookie.ends_with("; HttpOnly; SameSite=Lax; Secure") && !cookie.contains(TOKEN), "{cookie}");
    }
    let cookie = client.post("/", &form, &[]).cookie();
    assert_eq!(["/", "/api/v1/report"].map(|path| client.get(path, &[("cookie", &cookie)]).status), [200; 2]);

    for foreign in [("origin", "https://other.test"), ("origin", "null"), ("sec-fetch-site", "same-site")] {
        for (path, form) in [("/", &*form), ("/", "action=scan"), ("/", "action=sign-out"), ("/api/v1/scans", "")] {
            let refused = client.post(path, form, &[("cookie", &cookie), foreign]);
            assert_eq!((refused.status, refused.header("set-cookie")), (403, None), "{foreign:?} {form}");
        }
    }
    assert_eq!(client.post("/", "action=scan", &[("cookie", &cookie), ("origin", &own)]).status, 303);
}

fn sign_in(browser: &Browser, token: &str) {
    browser.sees("Sign in");
    browser.tab_to("token", &format!("{token}{ENTER}"));
}

fn session_cookie(browser: &Browser) -> Option<Value> {
    browser.cookies().as_array().unwrap().iter().find(|cookie| cookie["name"] == "fleetdrift").cloned()
}

#[test]
#[ignore = "needs nginx, openssl and chromedriver"]
fn a_browser_needs_no_forwarded_header_and_its_cookie_serves_no_other_site() {
    let (_cloud, sandbox) = one_instance();
    let daemon = serve_with_token(&sandbox, "");
    let proxy = Nginx::start(Reserved::new(), &daemon, "");
    let browser = Browser::start(&sandbox);
    browser.open(&format!("{}/findings", proxy.url));
    sign_in(&browser, TOKEN);
    browser.sees("i-a");
    let cookie = &session_cookie(&browser).unwrap();
    let attributes = ["secure", "httpOnly", "sameSite", "path"].map(|name| &cookie[name]);
    assert_eq!(json!(attributes), json!([true, true, "Lax", "/drift"]));

    for action in ["scan", "sign-out"] {
        browser.open(&format!("https://other.test:{}/?action={action}", proxy.port));
        browser.tab_to("Send", ENTER);
        browser.sees("cross-site requests are refused");
    }
    browser.open(&format!("{}/findings/i-a/", proxy.url));
    browser.sees("No such page");
    browser.tab_to("Findings", ENTER);
    browser.sees("Sign out");
    browser.tab_to("Sign out", ENTER);
    browser.sees("Give the daemon's FLEETDRIFT_TOKEN");
    assert_eq!(session_cookie(&browser), None);
}

/// Follows a link of the alert from Alertmanager's own site. Debian's package has its API, and not its pages.
fn follow(browser: &Browser, monitor: &Monitor, annotation: &str) {
    let filter = "filter=alertname%3DFleetdriftReplacementNeeded&filter=tag_team%3Dorders";
    browser.open(&format!("{}/api/v2/alerts?{filter}", monitor.alertmanager));
    let alerts: Value =
        serde_json::from_str(browser.eval("document.querySelector('pre').innerText").as_str().unwrap()).unwrap();
    assert_eq!(alerts.as_array().unwrap().len(), 1, "{alerts}");
    browser.eval(&format!("location.assign({})", alerts[0]["annotations"][annotation]));
}

fn listed_instances(browser: &Browser) -> BTreeSet<String> {
    let ids =
        "[...document.querySelectorAll('main a[href^=resource]')].map(link => new URL(link).searchParams.get('id'))";
    serde_json::from_value(browser.eval(ids)).unwrap()
}

#[test]
#[ignore = "needs nginx, openssl, chromedriver, Prometheus and Alertmanager"]
fn an_alert_leads_through_sign_in_to_exactly_its_resources_and_to_its_runbook_section() {
    let mut estate = Estate::default();
    let mut manifests = String::new();
    for (id, team, properties) in [
        ("i-one", "orders", "keyName: new"),
        ("i-two", "orders", "keyName: new"),
        ("i-resized", "orders", "instanceType: m5.large"),
        ("i-equal", "orders", "keyName: ops"),
        ("i-theirs", "search", "keyName: new"),
    ] {
        estate.launch(id, json!({"Tags": tags(&[("team", team)])}));
        manifests += &manifest("Instance", id, id, properties);
    }
    let cloud = Cloud::start(estate);
    let sandbox = Sandbox::with(&cloud.url);
    let reserved = Reserved::new();
    let config = format!("external_url = '{}'\n[metrics]\ntag_labels = ['team']", reserved.url());
    let daemon =
        serve_with_token(sandbox.write("infra/all.yaml", manifests).write("c.toml", config), "infra --config c.toml");
    let _proxy = Nginx::start(reserved, &daemon, FORWARDING);
    let monitor = Monitor::start(&[&daemon]);
    let is_ours = |alert: &Value| alert["labels"]["concern"] == "replacement" && alert["receiver"] == "orders-tickets";
    eventually("the alert is sent", || monitor.received().into_iter().find(is_ours));

    let browser = Browser::start(&sandbox);
    let expected = BTreeSet::from(["i-one", "i-two"].map(String::from));
    for width in [1240, 390] {
        browser.emulate(width, "light");
        follow(&browser, &monitor, "page");
        sign_in(&browser, TOKEN);
        browser.sees("2 findings");
        assert_eq!(listed_instances(&browser), expected, "{width}");
        assert_eq!(browser.eval("document.documentElement.scrollWidth <= innerWidth"), true, "{width}");

        browser.tab_to("Scan now", ENTER);
        browser.awaits("location.search.includes('scan=') && document.body.innerText.includes('Scan now')");
        assert_eq!(listed_instances(&browser), expected, "{width}");

        // The cookie comes with a link from another site.
        follow(&browser, &monitor, "page");
        browser.sees("2 findings");
        browser.tab_to("Sign out", ENTER);
        browser.sees("Sign in");

        follow(&browser, &monitor, "runbook");
        sign_in(&browser, "wrong");
        browser.sees("That is not the token");
        sign_in(&browser, TOKEN);
        browser.awaits("document.querySelector(':target').innerText == 'FleetdriftReplacementNeeded' && scrollY > 0");
        browser.tab_to("Sign out", ENTER);
        browser.sees("Give the daemon's FLEETDRIFT_TOKEN");
    }
}
