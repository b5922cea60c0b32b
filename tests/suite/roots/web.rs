//! The `http` backend, and HCP Terraform.

use serde_json::{Value, json};

use super::{estate_with, has, owners, state_of, with_backend};
use crate::check::one_instance;
use crate::support::binary::{Run, Sandbox};
use crate::support::site::{Page, Site};

const LOGIN: [(&str, &str); 2] = [("TF_HTTP_USERNAME", "ci"), ("TF_HTTP_PASSWORD", "marker")];
const BASIC: &str = "Basic Y2k6bWFya2Vy";
const WORKSPACES: &str = "/api/v2/organizations/acme/workspaces";

fn allow(sandbox: &Sandbox, address: &str) {
    sandbox.write("own.toml", format!("[terraform]\nallow_addresses = ['{address}']"));
}

/// No report may show a secret.
#[track_caller]
fn check(sandbox: &Sandbox, variables: &[(&str, &str)], code: i32) -> Value {
    let run = Run::of(sandbox.command("check app --config own.toml --format json").envs(variables.iter().copied()));
    assert!(run.code == code && !format!("{run:?}").contains("marker"), "{run:?}");
    serde_json::from_str(&run.stdout).unwrap()
}

fn authorizations(site: &Site) -> Vec<String> {
    site.take_visits().into_iter().map(|visit| visit.authorization).collect()
}

#[test]
fn an_http_address_is_asked_only_if_the_operator_allows_or_gives_it() {
    let (_cloud, sandbox) = one_instance();
    let server = Site::start();
    server.text("/state/app", state_of("i-a"));
    let address = format!("{}/state/app", server.url);
    sandbox.write("app/main.tf", with_backend(&format!("backend \"http\" {{ address = \"{address}?key=marker\" }}")));
    allow(&sandbox, &format!("{}/other", server.url));
    has(&check(&sandbox, &LOGIN, 2), "errors", &["allow_addresses", &server.url]);
    assert!(server.take_visits().is_empty());

    allow(&sandbox, &format!("{}/state/", server.url));
    assert_eq!(owners(&check(&sandbox, &LOGIN, 1)), ["drift i-a app"]);
    assert_eq!(authorizations(&server), [BASIC]);
    // The password is for the host that the environment names.
    check(&sandbox, &[LOGIN[0], LOGIN[1], ("TF_HTTP_ADDRESS", "http://127.0.0.1:9/state")], 1);
    assert_eq!(authorizations(&server), [""]);

    sandbox.write("own.toml", "").write("app/main.tf", with_backend("backend \"http\" {}"));
    check(&sandbox, &[LOGIN[0], LOGIN[1], ("TF_HTTP_ADDRESS", &address)], 1);
    assert_eq!(authorizations(&server), [BASIC]);
}

#[test]
fn each_answer_of_an_http_backend_has_its_meaning_and_a_redirect_takes_no_password_along() {
    let (_cloud, sandbox) = one_instance();
    let server = Site::start();
    let storage = Site::start();
    sandbox.write("app/main.tf", with_backend(&format!("backend \"http\" {{ address = \"{}/app\" }}", server.url)));
    allow(&sandbox, &server.url);
    for (page, said) in [
        (Page::Status(204), "has no state"),
        (Page::Status(404), "has no state"),
        (Page::Status(401), "TF_HTTP_PASSWORD"),
        (Page::Status(500), "HTTP 500"),
        (Page::Text("<html>marker</html>".into()), "HTML"),
        (Page::Redirect("/app".into()), "redirects more than"),
    ] {
        server.set("/app", page);
        let report = check(&sandbox, &LOGIN, 2);
        has(&report, "errors", &[said]);
        assert!(owners(&report).is_empty());
    }
    server.set("/app", Page::Redirect(format!("{}/first", storage.url)));
    storage.set("/first", Page::Redirect("/second".into())).text("/second", state_of("i-a"));
    assert_eq!(owners(&check(&sandbox, &LOGIN, 1)), ["drift i-a app"]);
    assert_eq!(authorizations(&storage), ["", ""]);

    let daemon = sandbox.serve("app --config own.toml");
    daemon.scan();
    assert_eq!(owners(&daemon.scan()), ["drift i-a app"]);
    assert_eq!(storage.take_visits().last().unwrap().status, 304);
}

/// The API, and the other host that it keeps its states on.
struct Hcp {
    api: Site,
    archive: Site,
}

impl Hcp {
    fn start(sandbox: &Sandbox) -> Self {
        let hcp = Self { api: Site::start(), archive: Site::start() };
        allow(sandbox, &hcp.api.url);
        let credentials = json!({"credentials": {&hcp.api.host: {"token": "marker"}}});
        sandbox.write(".terraform.d/credentials.tfrc.json", credentials.to_string());
        hcp
    }

    fn code(&self, block: &str, workspaces: &str) -> String {
        let host = &self.api.host;
        with_backend(&format!(
            "{block} {{\nhostname = \"{host}\"\norganization = \"acme\"\nworkspaces {{\n{workspaces}\n}}\n}}"
        ))
    }

    /// Returns the workspace as a listing has it.
    fn put(&self, name: &str, state: &str) -> Value {
        let version = format!("sv-{}", &blake3::hash(state.as_bytes()).to_hex()[..8]);
        let link = format!("{}/download/{version}", self.api.url);
        let current = json!({"data": {"id": version, "attributes": {"hosted-state-download-url": link}}});
        let workspace = json!({
            "id": format!("ws-{name}"),
            "attributes": {"name": name},
            "relationships": {"current-state-version": {"data": {"id": version}}},
        });
        self.archive.text(&format!("/{version}"), state);
        self.api
            .text(&format!("{WORKSPACES}/{name}"), json!({"data": workspace}))
            .set(&format!("/api/v2/workspaces/ws-{name}/current-state-version"), Page::Throttled(current.to_string()))
            .set(&format!("/download/{version}"), Page::Redirect(format!("{}/{version}", self.archive.url)));
        workspace
    }
}

#[test]
fn a_token_goes_only_to_its_host_and_a_state_version_is_fetched_once() {
    let (_cloud, sandbox) = one_instance();
    let hcp = Hcp::start(&sandbox);
    hcp.put("app-prod", &state_of("i-a"));
    sandbox.write("app/main.tf", hcp.code("cloud", "name = \"app-prod\""));
    assert_eq!(owners(&check(&sandbox, &[], 1)), ["drift i-a app"]);
    assert_eq!(authorizations(&hcp.api), ["Bearer marker"; 4]);
    assert_eq!(authorizations(&hcp.archive), [""]);
    let other_first = "credentials \"app.terraform.io\" { token = \"other-marker\" }";
    let own = format!("credentials \"{}\" {{ token = \"rc-marker\" }}", hcp.api.host);
    check(sandbox.write(".terraformrc", format!("{other_first}\n{own}\n")), &[], 1);
    assert_eq!(authorizations(&hcp.api), ["Bearer rc-marker"; 3]);
    hcp.archive.take_visits();

    let daemon = sandbox.serve("app --config own.toml");
    daemon.scan();
    assert_eq!(owners(&daemon.scan()), ["drift i-a app"]);
    assert_eq!(hcp.archive.take_visits().len(), 1);
    hcp.put("app-prod", &state_of("i-gone"));
    assert_eq!(owners(&daemon.scan()), ["missing i-gone app", "unmanaged i-a -"]);
    drop(daemon);

    sandbox.write("app/main.tf", hcp.code("cloud", "name = \"unseen\""));
    has(&check(&sandbox, &[], 2), "errors", &["HTTP 404", "the token may read"]);
    sandbox.write("app/main.tf", hcp.code("cloud", "name = \"app\"").replace(&hcp.api.host, &hcp.archive.host));
    hcp.archive.take_visits();
    has(
        &check(&sandbox, &[("TF_TOKEN_app_terraform_io", "marker")], 2),
        "errors",
        &["no token for", "TF_TOKEN_127_0_0_1"],
    );
    assert!(hcp.archive.take_visits().is_empty());
}

#[test]
fn workspaces_are_found_by_prefix_or_by_tags_over_several_pages() {
    let (_cloud, sandbox) = estate_with(&["i-b"]);
    let hcp = Hcp::start(&sandbox);
    let prod = hcp.put("app-prod", &state_of("i-a"));
    let dev = hcp.put("app-dev", &state_of("i-b"));
    let other = hcp.put("old-app-db", &state_of("i-c").replace("\"web\"", "\"db\""));
    let new = json!({"id": "ws-new", "attributes": {"name": "app-new"}, "relationships": {"current-state-version": {"data": null}}});
    let projects = json!({"data": [{"id": "prj-1", "attributes": {"name": "web"}}]});
    hcp.api.text("/api/v2/organizations/acme/projects", projects);
    let by_prefix = ["drift i-a app/prod", "drift i-b app/dev"];
    let by_tags = ["drift i-a app/app-prod", "drift i-b app/app-dev"];
    for (block, workspaces, query, wanted) in [
        ("backend \"remote\"", "prefix = \"app-\"", "search[name]=app-", by_prefix),
        ("cloud", "tags = [\"a\", \"b\"]\nproject = \"web\"", "search[tags]=a,b&filter[project][id]=prj-1", by_tags),
        ("cloud", "tags = { team = \"web\" }", "filter[tagged][0][key]=team&filter[tagged][0][value]=web", by_tags),
    ] {
        let page = |number| format!("{WORKSPACES}?{query}&page[size]=100&page[number]={number}");
        hcp.api.text(&page(1), json!({"data": [prod, new], "meta": {"pagination": {"next-page": 2}}}));
        hcp.api.text(&page(2), json!({"data": [dev, other], "meta": {"pagination": {"next-page": null}}}));
        sandbox.write("app/main.tf", hcp.code(block, workspaces));
        let variable = format!("TF_TOKEN_{}", hcp.api.host.replace('.', "_"));
        assert_eq!(owners(&check(&sandbox, &[(&variable, "own-marker")], 1)), wanted, "{workspaces}");
        let visits = hcp.api.take_visits();
        assert!(
            visits.iter().all(|visit| visit.authorization == "Bearer own-marker" && !visit.path.contains("ws-new"))
        );
    }
}
