//! Keys, tokens and passwords in URLs, when they work and when they do not.

use serde_json::json;

use super::search::{Search, marker};
use crate::alibaba::clones;
use crate::check::one_instance;
use crate::support::alibaba::{self, KEY_ID, OIDC_TOKEN};
use crate::support::binary::{Run, Sandbox, eventually, manifest};
use crate::support::cloud::{Fault, RUNTIME};

fn with_password(url: &str, place: &str) -> String {
    url.replace("://", &format!("://user:{}@", marker(place)))
}

#[test]
fn aws_keys_and_the_passwords_of_urls_stay_out() {
    let (cloud, sandbox) = one_instance();
    let spec = include_bytes!("../../../src/cli/demo/ec2fleet-1.0.json");
    cloud.edit(|estate| estate.objects.extend([("/spec".into(), spec.into()), ("/garbled".into(), b"{".into())]));
    let urls = ["/spec", "/garbled", "/forbidden"].map(|path| format!("{}{path}", cloud.url));
    let specs = urls.iter().map(String::as_str).chain(["http://127.0.0.1:9/refused"]);
    let specs = Vec::from_iter(specs.map(|url| format!("{}?key={}", with_password(url, "Spec"), marker("Query"))));
    sandbox.write("a.toml", format!("specs = {specs:?}")).write("a.yaml", manifest("Instance", "a", "i-a", ""));

    let mut search = Search::new(&sandbox, &[("AWS_ENDPOINT_URL", with_password(&cloud.url, "Endpoint"))]);
    let report =
        search.everywhere("a.yaml --config a.toml", || cloud.fail("DescribeVolumes", Fault::Expired, 0..usize::MAX));
    assert!(
        ["expired", "/garbled", "/forbidden", "/refused"].iter().all(|word| report.to_string().contains(word)),
        "{report}"
    );
    search.run("spec log AWS::EC2::EC2Fleet");
    search.assert_no_leak();
}

#[test]
fn alibaba_keys_stay_out_when_a_refusal_quotes_the_request() {
    let (cloud, sandbox) = clones("");
    sandbox.write("oidc", OIDC_TOKEN);
    for mode in ["RamRoleArn", "OIDC"] {
        let profile = json!({
            "name": "main", "mode": mode, "access_key_id": KEY_ID, "access_key_secret": alibaba::SECRET, "region_id": "cn-hangzhou",
            "ram_role_arn": "role", "oidc_provider_arn": "provider", "oidc_token_file": "oidc",
        });
        sandbox.write(".aliyun/config.json", json!({"current": "main", "profiles": [profile]}).to_string());
        cloud.heal();
        let mut search = Search::new(&sandbox, &[]);
        let refuse = || cloud.fail("DescribeDisks", alibaba::Fault::Refused(400, "SignatureDoesNotMatch"), usize::MAX);
        let errors = search.everywhere("web.yaml", refuse)["errors"].to_string();
        assert!(errors.contains("SignatureDoesNotMatch"), "{errors}");
        search.assert_no_leak();
    }
}

#[test]
fn a_broken_file_of_credentials_is_not_quoted() {
    let (sandbox, secret) = (Sandbox::offline(), marker("File"));
    let mut search = Search::new(&sandbox, &[("KUBECONFIG", "kubeconfig".into())]);
    for text in [format!("[a]\naws_secret_access_key {secret}"), format!("[{secret}"), secret.clone()] {
        sandbox.write(".aws/credentials", text);
        let mut command = search.command("check --profile a");
        let run = Run::of(command.env_remove("AWS_ACCESS_KEY_ID"));
        run.refused(&["credentials could not be loaded"]);
        search.keep("AWS", &(run.stdout + &run.stderr));
    }
    for value in [secret.clone(), format!("\"{secret}"), format!("[\"{secret}\"]")] {
        let profile = format!(r#"{{"name": "a", "access_key_id": "a", "access_key_secret": {value}}}"#);
        sandbox.write(".aliyun/config.json", format!(r#"{{"current": "a", "profiles": [{profile}]}}"#));
        search.run("check --region cn-hangzhou").refused(&["error"]);
    }
    search.assert_no_leak();
}

#[test]
fn what_a_credential_process_printed_is_not_quoted() {
    let (_cloud, sandbox) = one_instance();
    let secret = marker("Process");
    let works = r#"echo '{"Version": 1, "AccessKeyId": "dummy", "SecretAccessKey": "x"}'"#;
    let config = "[profile a]\ncredential_process = sh process.sh\n\
                  [profile chained]\nrole_arn = arn:aws:iam::444455556666:role/a\nsource_profile = a\n";
    sandbox.write(".aws/config", config).write("process.sh", works);
    sandbox.write("role.toml", "[[target]]\nprofile = 'a'\nrole = 'arn:aws:iam::444455556666:role/a'");
    let mut search = Search::new(&sandbox, &[("AWS_PROFILE", "a".into())]);
    let fails = format!("echo {secret} >&2; exit 1");
    let report = search.everywhere("--profile a", || {
        sandbox.write("process.sh", &fails);
    });
    assert!(report["errors"].to_string().contains("credential_process by hand"), "{report}");

    let bad_field = format!(r#"echo '{{"Version": "{secret}", "AccessKeyId": "\{secret}"}}'"#);
    for script in [fails, format!("echo '\"{secret}\"'"), bad_field] {
        sandbox.write("process.sh", script);
        for options in ["", "--profile chained", "--config role.toml", "s3://bucket/a.tfstate", "s3://bucket/*"] {
            for command in ["check", "doctor"] {
                let run = Run::of(search.command(&format!("{command} {options}")).env_remove("AWS_ACCESS_KEY_ID"));
                let said = run.stdout + &run.stderr;
                assert!(run.code == 2 && said.contains("get-caller-identity --profile a"), "{options}: {said}");
                search.keep(options, &said);
            }
        }
    }
    search.assert_no_leak();
}

#[test]
fn a_broken_kubeconfig_and_what_its_plugin_printed_are_not_quoted() {
    let ((_cloud, sandbox), secret) = (one_instance(), marker("Kubeconfig"));
    let mut search = Search::new(&sandbox, &[("KUBECONFIG", "kubeconfig".into())]);
    let plugin = |script: &str| {
        let exec = json!({"apiVersion": "client.authentication.k8s.io/v1", "command": "sh", "args": ["-c", script]});
        format!("exec: {exec}")
    };
    let server = with_password("http://127.0.0.1:9", "Server");
    let kubeconfig = |user: &str, cluster: &str| {
        format!(
            "current-context: a\nclusters: [{{name: a, cluster: {{server: '{server}', {cluster}}}}}]\n\
             contexts: [{{name: a, context: {{cluster: a, user: a}}}}]\nusers:\n- name: a\n  user:\n    {user}\n"
        )
    };
    for (user, said) in [
        (format!("token: {secret}"), "can be reached"),
        (format!("token: \"{secret}"), "cannot be parsed"),
        (format!("token: [{secret}]"), "cannot be parsed"),
        (format!("exec: {secret}"), "cannot be parsed"),
        (plugin(&format!("echo {secret}; exit 1")), "plugin"),
        (plugin(&format!("echo {secret} >&2; exit 1")), "kubectl"),
        (
            plugin(&format!("echo '{{\"status\": {{\"token\": \"a\", \"expirationTimestamp\": \"{secret}\"}}}}'")),
            "plugin",
        ),
        (plugin(&format!("echo '{{\"status\": \"{secret}\"}}'")), "plugin"),
    ] {
        sandbox.write("kubeconfig", kubeconfig(&user, ""));
        for source in ["k8s://", "k8s://a"] {
            let run = search.run(&format!("check {source} --db fleetdrift.db"));
            search.keep("database", &sandbox.read("fleetdrift.db"));
            search.assert_no_leak();
            run.refused(&[said]);
        }
    }
    sandbox.write("kubeconfig", kubeconfig("token: a", &format!("proxy-url: '{server}'")));
    search.run("check k8s://").refused(&["proxy"]);
    search.assert_no_leak();
}

#[test]
fn the_token_is_not_sent_back_or_logged_whether_it_is_right_or_wrong() {
    let (_cloud, sandbox) = one_instance();
    let mut search = Search::new(&sandbox, &[]);
    let daemon = sandbox.start(search.command("serve --listen 0.0.0.0:0"));
    eventually("the first scan", || (daemon.get("/readyz").0 == 200).then_some(()));
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).redirect(reqwest::redirect::Policy::none());
    let (client, mut statuses) = (client.build().unwrap(), Vec::new());
    for token in [marker("Token"), marker("Wrong")] {
        let form = client.post(format!("{}/sign-in", daemon.url)).body(format!("token={token}&next=/"));
        let get = |route| client.get(format!("{}{route}", daemon.url)).bearer_auth(&token);
        for request in
            [get("/"), get("/api/v1/report"), form.header("content-type", "application/x-www-form-urlencoded")]
        {
            let response = RUNTIME.block_on(async { request.send().await }).unwrap();
            statuses.push(response.status().as_u16());
            search.keep("headers", &format!("{:?}", response.headers()));
            search.keep("body", &RUNTIME.block_on(response.text()).unwrap());
        }
    }
    assert_eq!(statuses, [200, 200, 303, 401, 401, 401]);
    search.keep("log", &sandbox.read("daemon.log"));
    search.assert_no_leak();
}

#[test]
fn a_url_in_the_wrong_place_is_refused_without_its_password() {
    let (_cloud, sandbox) = one_instance();
    let url = with_password("http://127.0.0.1:9/a", "Url");
    let mut search = Search::new(&sandbox, &[]);
    for config in [
        format!("specs = '{url}'"),
        format!("specs = ['{}']", url.replace("http", "htp")),
        format!("listen = '{url}'"),
        format!("[[source]]\npath = '{}'", url.replace("http", "s3")),
    ] {
        sandbox.write("a.toml", config);
        search.run("check --config a.toml").refused(&["error"]);
    }
    sandbox.write("a.toml", format!("external_url = '{url}'"));
    search.run("serve --config a.toml --listen 127.0.0.1:0 --db absent/a.db").refused(&["external_url"]);
    search.assert_no_leak();

    let (_cloud, sandbox) = clones("");
    let mut search = Search::new(&sandbox, &[("ALIBABA_CLOUD_ENDPOINT", url.replace(":9", ":99999"))]);
    search.run("check web.yaml").refused(&["not a URL"]);
    search.assert_no_leak();
}
