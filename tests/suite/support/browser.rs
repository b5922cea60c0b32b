//! Headless Chromium, driven over WebDriver. It can reach nothing but loopback.

use std::process::Stdio;

use serde_json::{Value, json};

use super::binary::{Process, Sandbox, eventually, http};
use super::cloud::RUNTIME;

pub const TAB: &str = "\u{e004}";
pub const ENTER: &str = "\u{e007}";

pub struct Browser {
    url: String,
    _driver: Process,
}

impl Browser {
    pub fn start(sandbox: &Sandbox) -> Self {
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let driver = sandbox
            .program("chromedriver")
            .arg(format!("--port={port}"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        let mut browser = Self {
            url: format!("http://127.0.0.1:{port}"),
            _driver: Process(driver.expect("chromedriver is installed")),
        };
        eventually("chromedriver listens", || http("GET", &format!("{}/status", browser.url), &[]));
        let args = [
            "--headless",
            "--no-sandbox",
            "--disable-dev-shm-usage",
            "--no-proxy-server",
            "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ];
        // The tests' proxy signs its own certificate.
        let wanted = json!({"acceptInsecureCerts": true, "goog:chromeOptions": {"args": args}});
        let session = browser.send("session", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.url += &format!("/session/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    fn send(&self, command: &str, body: Value) -> Value {
        let value = self.attempt(command, &body);
        assert!(value["error"].is_null(), "{command} {body}: {value}");
        value
    }

    fn attempt(&self, command: &str, body: &Value) -> Value {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let request = client.post(format!("{}/{command}", self.url)).body(body.to_string());
        let text = RUNTIME.block_on(async { request.send().await?.text().await }).unwrap();
        serde_json::from_str::<Value>(&text).unwrap()["value"].take()
    }

    pub fn open(&self, url: &str) {
        self.send("url", json!({"url": url}));
    }

    pub fn back(&self) {
        self.send("back", json!({}));
    }

    pub fn eval(&self, expression: &str) -> Value {
        self.send("execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    /// Waits until the page shows this text. A look can fail while the next page loads.
    pub fn sees(&self, text: &str) {
        let look = json!({"script": "return document.body.innerText", "args": []});
        eventually(text, || self.attempt("execute/sync", &look).as_str()?.contains(text).then_some(()));
    }

    /// Waits until the expression is true of the page.
    pub fn awaits(&self, expression: &str) {
        let look = json!({"script": format!("return {expression}"), "args": []});
        eventually(expression, || (self.attempt("execute/sync", &look) == true).then_some(()));
    }

    /// Tabs to the control that has this text or name, and types.
    pub fn tab_to(&self, label: &str, keys: &str) {
        // The body has the focus at first, and on a page of one button it has that button's text.
        let focused = "document.activeElement != document.body && (document.activeElement.name || document.activeElement.innerText)";
        for _ in 0..200 {
            if self.eval(focused) == label {
                self.press(keys);
                return;
            }
            self.press(TAB);
        }
        panic!("no keyboard way to {label}");
    }

    fn press(&self, keys: &str) {
        let actions =
            keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|action| json!({"type": action, "value": key})));
        self.send("actions", json!({"actions": [{"type": "key", "id": "keys", "actions": Value::from_iter(actions)}]}));
    }

    /// The cookies of every site, with their attributes.
    pub fn cookies(&self) -> Value {
        self.send("goog/cdp/execute", json!({"cmd": "Storage.getCookies", "params": {}}))["cookies"].take()
    }

    pub fn emulate(&self, width: u32, scheme: &str) {
        let command = |cmd: &str, params| self.send("goog/cdp/execute", json!({"cmd": cmd, "params": params}));
        command(
            "Emulation.setDeviceMetricsOverride",
            json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false}),
        );
        command("Emulation.setEmulatedMedia", json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        http("DELETE", &self.url, &[]);
    }
}
