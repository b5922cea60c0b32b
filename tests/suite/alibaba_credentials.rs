//! Each source of Alibaba Cloud keys, and the signatures that they make.

use std::collections::BTreeSet;
use std::sync::Arc;

use chrono::TimeDelta;
use fleetdrift::clouds::alibaba::credentials::Provided;
use fleetdrift::clouds::alibaba::{self, Endpoints};
use fleetdrift::clouds::{Account, Meter};
use fleetdrift::model::Digester;
use serde_json::{Value, json};

use crate::alibaba::clones;
use crate::support::alibaba::{Alibaba, KEY_ID, OIDC_TOKEN, SECRET};
use crate::support::binary::{Run, Sandbox};
use crate::support::cloud::RUNTIME;
use crate::support::ecs::{ACCOUNT, REGION};

const OIDC: [(&str, &str); 3] = [
    ("ROLE_ARN", "acs:ram::1:role/r"),
    ("OIDC_PROVIDER_ARN", "acs:ram::1:oidc-provider/p"),
    ("OIDC_TOKEN_FILE", "token"),
];

/// The variables' names lack `ALIBABA_CLOUD_`.
fn check(sandbox: &Sandbox, options: &str, variables: &[(&str, &str)]) -> Run {
    let variables = variables.iter().map(|(name, value)| (format!("ALIBABA_CLOUD_{name}"), value));
    Run::of(sandbox.command(&format!("check web.yaml --region {REGION} {options}")).envs(variables))
}

/// The keys with which a run that succeeded read ECS and ROS.
#[track_caller]
fn keys_used(cloud: &Alibaba, run: Run) -> Vec<String> {
    assert_eq!(run.code, 0, "{run:?}");
    let requests = std::mem::take(&mut cloud.world().requests).into_iter();
    let reads = requests.filter(|request| !request.action.starts_with("AssumeRole"));
    Vec::from_iter(BTreeSet::from_iter(reads.map(|request| request.key_id)))
}

#[track_caller]
fn assert_fails(run: Run, words: &str, secrets: &[&str]) {
    let said = run.stdout + &run.stderr;
    assert!(run.code == 2 && said.contains(words) && !secrets.iter().any(|secret| said.contains(secret)), "{said}");
}

#[test]
fn the_environment_comes_before_oidc_and_oidc_before_the_profile_file() {
    let (cloud, sandbox) = clones("");
    sandbox.write("token", format!("{OIDC_TOKEN}\n"));
    let keys = [("ACCESS_KEY_ID", "STS.9"), ("ACCESS_KEY_SECRET", "secret-STS.9"), ("SECURITY_TOKEN", "token-STS.9")];
    assert_eq!(keys_used(&cloud, check(&sandbox, "", &[keys, OIDC].concat())), ["STS.9"]);
    assert_eq!(keys_used(&cloud, check(&sandbox, "", &OIDC)), ["STS.1"]);
    assert_eq!(keys_used(&cloud, check(&sandbox, "", &[])), [KEY_ID]);
    assert_eq!(keys_used(&cloud, check(&sandbox, "--profile main", &keys)), [KEY_ID]);

    sandbox.write(".aliyun/config.json", "{");
    assert_eq!(keys_used(&cloud, check(&sandbox, "", &keys)), ["STS.9"]);
    assert_fails(check(&sandbox, "", &[]), "cannot be parsed", &[]);
    assert_fails(check(&sandbox, "", &[("CLI_PROFILE_DISABLED", "true")]), "no Alibaba Cloud credentials", &[]);
}

#[test]
fn each_mode_of_a_profile_gives_keys_or_says_why_not() {
    let (cloud, sandbox) = clones("");
    let profiles = json!([
        {"name": "token", "mode": "StsToken", "access_key_id": "STS.9", "access_key_secret": "secret-STS.9", "sts_token": "token-STS.9"},
        {"name": "role", "mode": "RamRoleArn", "access_key_id": KEY_ID, "access_key_secret": SECRET, "ram_role_arn": "a"},
        {"name": "chain", "mode": "ChainableRamRoleArn", "source_profile": "role", "ram_role_arn": "b"},
        {"name": "oidc", "mode": "OIDC", "ram_role_arn": "a", "oidc_provider_arn": "p", "oidc_token_file": "token"},
        {"name": "loop", "mode": "ChainableRamRoleArn", "source_profile": "loop", "ram_role_arn": "b"},
        {"name": "sso", "mode": "CloudSSO"},
    ]);
    sandbox.write(".aliyun/config.json", json!({"profiles": profiles}).to_string()).write("token", OIDC_TOKEN);
    for (profile, key) in [("token", "STS.9"), ("role", "STS.1"), ("chain", "STS.3"), ("oidc", "STS.4")] {
        assert_eq!(keys_used(&cloud, check(&sandbox, "", &[("PROFILE", profile)])), [key], "{profile}");
    }
    for (profile, words) in
        [("loop", "no usable profile"), ("absent", "no usable profile"), ("sso", "does not support")]
    {
        assert_fails(check(&sandbox, "", &[("PROFILE", profile)]), words, &[]);
    }
}

#[test]
fn wrong_credentials_are_refused_at_once_and_never_shown() {
    let (cloud, sandbox) = clones("");
    let keys = [("ACCESS_KEY_ID", "STS.9"), ("ACCESS_KEY_SECRET", "marker"), ("SECURITY_TOKEN", "token-STS.9")];
    assert_fails(check(&sandbox, "", &keys), "SignatureDoesNotMatch", &["marker", "token-STS.9"]);
    assert_fails(check(sandbox.write("token", "marker"), "", &OIDC), "OIDCToken.Invalid", &["marker"]);
    assert_eq!(cloud.world().requests.len(), 1);
}

#[test]
fn keys_are_renewed_during_a_scan_once_they_are_stale() {
    let (cloud, sandbox) = clones("");
    sandbox.write("token", OIDC_TOKEN);
    assert_eq!(keys_used(&cloud, check(&sandbox, "", &OIDC)).len(), 1);
    cloud.world().key_life = TimeDelta::zero();
    assert!(keys_used(&cloud, check(&sandbox, "", &OIDC)).len() > 5);
}

#[test]
fn the_config_gives_each_service_its_endpoint() {
    let ((ecs, sandbox), (ros, _), (sts, _)) = (clones(""), clones(""), clones(""));
    let config = format!(
        "[alibaba]\necs_endpoint = '{}'\nros_endpoint = '{}'\nsts_endpoint = '{}'\n",
        ecs.url, ros.url, sts.url
    );
    let run = check(sandbox.write("own.toml", config), "--config own.toml", &[("ENDPOINT", "")]);
    assert_eq!(run.code, 0, "{run:?}");
    let calls =
        |cloud: Alibaba| ["DescribeInstances", "ListStacks", "GetCallerIdentity"].map(|action| cloud.calls(action));
    assert_eq!([ecs, ros, sts].map(calls), [[1, 0, 0], [0, 1, 0], [0, 0, 1]]);
}

/// Through the library, since the binary has no setting for the metadata address.
#[test]
fn the_instance_role_is_read_with_a_metadata_token() {
    let cloud = Alibaba::start(Default::default());
    let identify = |name: Option<&str>| {
        let role = Provided::InstanceRole { metadata: cloud.url.clone(), name: name.map(String::from) };
        let [ecs, ros, sts] = [(); 3].map(|()| Some(cloud.url.clone()));
        let (region, meter) = (REGION.into(), Arc::new(Meter::default()));
        let account =
            alibaba::AlibabaAccount::identify(role, Endpoints { ecs, ros, sts }, &region, meter, Digester::random());
        RUNTIME.block_on(account).map(|account| account.scope(&region).account).map_err(|failure| failure.message)
    };
    assert_eq!([identify(None), identify(Some("reader"))], [Ok(ACCOUNT.into()), Ok(ACCOUNT.into())]);
    assert!(identify(Some("other")).unwrap_err().contains("instance role"));
    assert_eq!(Vec::from_iter(cloud.world().requests.iter().map(|request| &request.key_id)), ["STS.1", "STS.2"]);
}

#[test]
#[ignore = "needs Alibaba's Python SDK"]
fn alibabas_own_sdk_passes_the_servers_signature_check_only_with_the_right_key() {
    let (cloud, sandbox) = clones("");
    let awkward = "a b*c~d+e/f=g&h%i'\"测试";
    let call = |keys: &[&str]| {
        let mut python = sandbox.program("python3");
        python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/describe_instances.py"));
        let run = Run::of(python.args([cloud.url.trim_start_matches("http://"), REGION, awkward]).args(keys));
        serde_json::from_str::<Value>(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"))
    };
    let all = json!({"instances": ["i-one", "i-source", "i-two"]});
    assert_eq!(call(&[KEY_ID, SECRET]), all);
    assert_eq!(call(&["STS.9", "secret-STS.9", "token-STS.9"]), all);
    assert_eq!(call(&[KEY_ID, "wrong"]), json!({"error": "SignatureDoesNotMatch"}));
    let world = cloud.world();
    assert_eq!(Vec::from_iter(world.requests.iter().map(|request| &request.parameters["Tag.1.Value"])), [awkward; 4]);
}
