//! The `s3` backend.

use serde_json::json;

use super::{CODE, estate_with, has, lives, owners, state_of, with_backend};
use crate::check::one_instance;
use crate::support::accounts::{EXTERNAL_ID, ROLE, key_of};
use crate::support::cloud::Cloud;
use crate::support::site::{Page, Site};

const OTHER_ACCOUNT: &str = "444455556666";

fn backend(more: &str) -> String {
    with_backend(&format!("backend \"s3\" {{\nbucket = \"states\"\nkey = \"app.tfstate\"\n{more}\n}}"))
}

pub fn put(cloud: &Cloud, key: &str, text: &str) {
    cloud.edit(|estate| _ = estate.objects.insert(format!("/states/{key}"), text.as_bytes().to_vec()));
}

/// How many objects were sent since this was last asked.
fn downloads(cloud: &Cloud) -> usize {
    cloud.take_calls().get("200").copied().unwrap_or(0)
}

#[test]
fn every_workspace_is_read_and_the_daemon_fetches_only_what_changed() {
    let (cloud, sandbox) = estate_with(&["i-b"]);
    put(&cloud, "env:/prod/app.tfstate", &state_of("i-a"));
    put(&cloud, "env:/prod/app.tfstate.tflock", "{}");
    put(&cloud, "env:/prod/other/app.tfstate", "{}");
    put(&cloud, "app.tfstate", &state_of("i-b"));
    let daemon = sandbox.write("app/main.tf", backend("")).write("app/terraform.tfstate", "").serve("app");
    let both = ["drift i-a app/prod", "drift i-b app"];
    assert_eq!(owners(&daemon.scan()), both);
    assert_eq!(downloads(&cloud), 2);
    assert_eq!(owners(&daemon.scan()), both);
    assert_eq!(downloads(&cloud), 0);

    put(&cloud, "env:/prod/app.tfstate", &(state_of("i-a") + "\n"));
    assert_eq!(owners(&daemon.scan()), both);
    assert_eq!(downloads(&cloud), 1);
    sandbox.write("app/main.tf", backend("").replace("m5.large", "t3.small"));
    let report = daemon.scan();
    assert_eq!((&report["findings"], &report["errors"]), (&json!([]), &json!([])));
}

#[test]
fn a_partial_backend_is_completed_by_init_or_by_the_config() {
    let (cloud, sandbox) = one_instance();
    put(&cloud, "spaces/prod/app/state", &state_of("i-a"));
    sandbox.write("repo/app/main.tf", with_backend("backend \"s3\" { workspace_key_prefix = \"spaces\" }"));
    let report = sandbox.json("check repo", 2);
    has(&report, "errors", &["repo/app/main.tf", "\"line\":2", "has no bucket", "backend_config"]);
    assert!(owners(&report).is_empty());
    has(&sandbox.json("validate repo", 0), "not_compared", &["only its code was checked"]);

    sandbox.write("repo/app/prod.tfbackend", "bucket = \"states\"");
    for setting in ["['prod.tfbackend', 'key=app/state']", "{bucket = 'states', key = '{root}/state'}"] {
        sandbox.write("fleetdrift.toml", format!("[[source]]\npath = 'repo'\nbackend_config = {setting}"));
        assert_eq!(owners(&sandbox.json("check", 1)), ["drift i-a app/prod"]);
    }
    let config = json!({"bucket": "states", "key": "app/state", "workspace_key_prefix": null, "secret_key": "marker"});
    let initialised = json!({"version": 3, "backend": {"type": "s3", "config": config}});
    let report = sandbox.write("repo/app/.terraform/terraform.tfstate", initialised.to_string()).json("check repo", 1);
    assert_eq!(owners(&report), ["drift i-a app/prod"]);
    assert!(!report.to_string().contains("marker"));
}

#[test]
fn opentofu_takes_locals_and_settled_variables_in_a_backend() {
    let (cloud, sandbox) = one_instance();
    put(&cloud, "prod/app", &state_of("i-a"));
    let code = with_backend("backend \"s3\" {\nbucket = \"states\"\nkey = local.key\n}");
    sandbox.write("app/main.tofu", code + "variable \"env\" {}\nlocals { key = \"${var.env}/app\" }");
    has(&sandbox.json("check app", 2), "errors", &["key cannot be worked out", "var.env"]);
    assert_eq!(
        owners(&sandbox.write("app/terraform.tfvars", "env = \"prod\"").json("check app", 1)),
        ["drift i-a app"]
    );
}

#[test]
fn a_state_that_is_gone_or_named_twice_is_an_error_and_closes_nothing() {
    let (cloud, sandbox) = one_instance();
    put(&cloud, "app.tfstate", &state_of("i-a"));
    let before = sandbox.write("repo/app/main.tf", backend("")).json("check repo --db db", 1);
    cloud.edit(|estate| estate.objects.clear());
    let report = sandbox.json("check repo --db db", 2);
    has(&report, "errors", &["s3://states/app.tfstate has no state"]);
    assert_eq!(lives(&report), lives(&before));

    let report = sandbox.write("repo/copy/main.tf", backend("")).json("check repo --db db", 2);
    has(&report, "errors", &["repo/app/main.tf", "the same state as that of repo/copy"]);
    assert_eq!(lives(&report), lives(&before));
}

#[test]
fn validate_and_recordings_ask_no_backend() {
    let (cloud, sandbox) = one_instance();
    put(&cloud, "app.tfstate", &state_of("i-a"));
    cloud.edit(|estate| estate.record(&sandbox.path("live")));
    sandbox.write("app/main.tf", backend(""));
    has(&sandbox.json("validate app", 0), "not_compared", &["only its code was checked"]);
    has(&sandbox.json("check app --live live", 2), "errors", &["loads no credentials"]);
    let report = sandbox.write("app/pulled.tfstate", state_of("i-a")).json("check app --live live", 1);
    assert_eq!(owners(&report), ["drift i-a app"]);
    assert!(cloud.take_calls().is_empty());
}

#[test]
fn the_backend_wins_over_a_state_that_was_left_in_the_folder() {
    let (cloud, sandbox) = one_instance();
    put(&cloud, "app.tfstate", &state_of("i-a"));
    sandbox.write("app/main.tf", backend("")).write("app/terraform.tfstate", state_of("i-old"));
    let report = sandbox.json("check app", 1);
    assert_eq!(owners(&report), ["drift i-a app"]);
    has(&report, "warnings", &["app/terraform.tfstate", "passed over"]);
}

#[test]
fn objects_that_are_a_source_are_paired_by_their_keys_and_fetched_once() {
    let (cloud, sandbox) = estate_with(&["i-b"]);
    put(&cloud, "env:/prod/app.tfstate", &state_of("i-a"));
    put(&cloud, "unrelated.tfstate", &state_of("i-b"));
    let daemon = sandbox.write("app/main.tf", backend("")).serve("s3://states/ app");
    assert_eq!(owners(&daemon.scan()), ["drift i-a app/prod"]);
    assert_eq!(owners(&daemon.scan()), ["drift i-a app/prod"]);
    assert_eq!(downloads(&cloud), 2);
    sandbox.write("app/main.tf", backend("").replace(CODE, &CODE.replace("m5.large", "t3.small")));
    let report = daemon.scan();
    assert_eq!((&report["findings"], &report["errors"]), (&json!([]), &json!([])));
}

#[test]
fn an_endpoint_a_profile_and_a_role_are_used_only_if_the_operator_allows_them() {
    let (cloud, sandbox) = one_instance();
    cloud.edit_in(OTHER_ACCOUNT, "us-east-1", |_| ());
    let store = Site::start();
    store.text("/states/", "<ListBucketResult></ListBucketResult>").text("/states/app.tfstate", state_of("i-a"));
    sandbox.write(".aws/credentials", "[state]\naws_access_key_id = of-profile\naws_secret_access_key = dummy\n");
    let role = format!("arn:aws:iam::{OTHER_ACCOUNT}:role/{ROLE}");
    let settings = format!(
        "region = \"eu-west-1\"\nendpoints = {{ s3 = \"{}\" }}\nprofile = \"state\"\n\
         assume_role = {{ role_arn = \"{role}\", external_id = \"{EXTERNAL_ID}\" }}",
        store.url
    );
    sandbox.write("app/main.tf", backend(&settings));
    has(&sandbox.json("check app", 2), "errors", &["allow_addresses", &store.url]);
    assert!(store.take_visits().is_empty());

    let endpoint = format!("[terraform]\nallow_addresses = ['{}']\n", store.url);
    for (more, key) in [
        ("allow_profiles = ['other']\nallow_roles = ['*:role/other']", "dummy"),
        ("allow_profiles = ['st*']", "of-profile"),
        (&format!("allow_roles = ['{role}']"), &key_of(OTHER_ACCOUNT)),
    ] {
        let report = sandbox.write("own.toml", format!("{endpoint}{more}")).json("check app --config own.toml", 1);
        assert_eq!(owners(&report), ["drift i-a app"]);
        let visits = store.take_visits();
        assert_eq!(visits.len(), 2, "{visits:?}");
        for signed in visits.iter().map(|visit| &visit.authorization) {
            assert!(signed.contains(&format!("={key}/")) && signed.contains("/eu-west-1/s3/"), "{signed}");
        }
        assert_eq!(cloud.take_calls().contains_key("AssumeRole"), key == key_of(OTHER_ACCOUNT));
    }

    // With no listing, there may be workspaces that go unseen, unless the config names them.
    store.set("/states/", Page::Status(403));
    let report = sandbox.write("own.toml", &endpoint).json("check app --config own.toml", 2);
    has(&report, "errors", &["workspaces cannot be listed", "allow_profiles", "allow_roles"]);
    assert_eq!(owners(&report), ["drift i-a app"]);
    sandbox.write("own.toml", endpoint + "[[source]]\npath = 'app'\nworkspaces = ['default']");
    sandbox.json("check --config own.toml", 1);
}

#[test]
fn a_backend_is_found_in_a_file_that_has_a_syntax_error_elsewhere() {
    let (cloud, sandbox) = one_instance();
    put(&cloud, "app.tfstate", &state_of("i-a").replace("t3.small", "c5.large"));
    let code =
        "terraform {\n  backend \"s3\" {\n    bucket = \"states\"\n    key = \"app.tfstate\"\n  }\n}\nlocals { = }\n";
    let report = sandbox.write("app/main.tf", code).json("check app", 2);
    has(&report, "errors", &["app/main.tf", "\"line\":7"]);
    assert_eq!(owners(&report), ["drift i-a app"]);
}
