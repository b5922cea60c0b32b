//! Reloading and Back, in a real browser.

use std::time::Duration;

use serde_json::json;

use super::demo;
use crate::check::one_instance;
use crate::support::binary::Sandbox;
use crate::support::browser::{Browser, ENTER};
use crate::support::cloud::{ALWAYS, Fault};

#[test]
#[ignore = "needs chromedriver"]
fn a_page_with_a_section_in_its_url_reloads_until_the_scan_has_ended() {
    let (cloud, sandbox) = one_instance();
    let browser = Browser::start(&sandbox);
    cloud.fail("DescribeInstances", Fault::Slow(Duration::from_secs(4)), ALWAYS);
    let daemon = sandbox.serve("");
    browser.open(&format!("{}/#scopes", daemon.url));
    browser.sees("Nothing has been scanned yet");
    browser.sees("scanned whole");

    browser.open(&format!("{}/resource?id=i-a&at=0s#as-it-was", daemon.url));
    let steps = browser.eval("history.length").as_u64().unwrap();
    browser.tab_to("Scan now", ENTER);
    browser.sees("Scanning…");
    browser.sees("Scan now");
    assert_eq!(browser.eval("document.querySelector(':target').innerText"), "As it was");
    assert_eq!(browser.eval("history.length"), steps + 1);
}

#[test]
#[ignore = "needs chromedriver"]
fn back_shows_the_lists_own_filters_and_not_a_kept_pages() {
    let sandbox = Sandbox::offline();
    let (daemon, browser) = (demo(&sandbox), Browser::start(&sandbox));
    browser.open(&format!("{}/findings", daemon.url));
    browser.eval("window.isKept = true");
    browser.tab_to("kind", "outd");
    browser.tab_to("q", "web");
    browser.tab_to("Filter", ENTER);
    browser.sees("kind: outdated");
    browser.back();
    browser.awaits("location.search == '' && document.readyState == 'complete'");
    let state = "[window.isKept, ...['kind', 'q'].map(name => document.querySelector(`[name=${name}]`).value)]";
    assert_eq!(browser.eval(state), json!([null, "", ""]));
}

#[test]
#[ignore = "needs chromedriver"]
fn an_owners_name_is_not_broken_on_a_wide_screen() {
    let sandbox = Sandbox::offline();
    let (daemon, browser) = (demo(&sandbox), Browser::start(&sandbox));
    browser.emulate(1240, "light");
    for list in ["findings", "inventory", "resources"] {
        browser.open(&format!("{}/{list}", daemon.url));
        let broken = "[...document.querySelectorAll('[data-label=Owner] a')].filter(link => link.offsetHeight > 30)";
        assert_eq!(browser.eval(&format!("{broken}.map(link => link.innerText)")), json!([]), "{list}");
    }
}
