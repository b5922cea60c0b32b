//! Reaching AWS accounts, and what a failure to do so may say.

use std::sync::Arc;

use fleetdrift::clouds::alibaba::credentials::Provided;
use fleetdrift::clouds::{Account, Question, alibaba, aws};
use fleetdrift::kinds::alibaba::instance::DESCRIBE_INTERFACES;
use fleetdrift::kinds::aws::fleet::DESCRIBE_FLEETS;
use fleetdrift::model::Digester;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::accounts::{SECOND, organization};
use crate::check::one_instance;
use crate::support::accounts::{EXTERNAL_ID, NOT_OPTED_IN, PARTITIONS, ROLE, key_of};
use crate::support::alibaba::Alibaba;
use crate::support::binary::{Run, findings, manifest, unverified};
use crate::support::cloud::{ALWAYS, Fault, RUNTIME};
use crate::support::estate::REGION;

fn regions_that_failed(report: &Value) -> Vec<&str> {
    let failed = report["scopes"].as_array().unwrap().iter().filter(|scope| scope["success"] == false);
    failed.map(|scope| scope["region"].as_str().unwrap()).collect()
}

#[test]
fn a_region_that_is_not_enabled_fails_no_other() {
    let (cloud, sandbox) = organization("");
    cloud.edit_in(SECOND, "ap-east-1", |estate| estate.launch("i-east", json!({})));
    let profile = format!(
        "[profile chained]\nrole_arn = arn:aws:iam::{SECOND}:role/{ROLE}\nexternal_id = {EXTERNAL_ID}\n\
         credential_source = Environment\n"
    );
    sandbox.write(".aws/config", profile);
    for (options, region, found, accounts) in [
        ("", REGION, "unmanaged i-a", 1),
        ("--profile chained", REGION, "unmanaged i-b", 1),
        ("--config c.toml", REGION, "unmanaged i-c", 3),
        ("--config c.toml", "ap-east-1", "unmanaged i-east", 3),
    ] {
        let report = sandbox.json(&format!("check --region {NOT_OPTED_IN},{region} {options}"), 2);
        assert_eq!(regions_that_failed(&report), vec![NOT_OPTED_IN; accounts], "{options}");
        assert!(findings(&report).contains(&found.to_owned()), "{options}: {report}");
    }
    let run = Run::of(sandbox.command("check --config c.toml --region all").env("AWS_REGION", NOT_OPTED_IN));
    assert_eq!(run.code, 0, "{run:?}");
}

#[test]
fn no_region_is_called_that_need_not_be() {
    let (cloud, sandbox) = organization("");
    cloud.fail(REGION, Fault::Denied, ALWAYS);
    assert_eq!(findings(&sandbox.json("check --config c.toml --region ap-east-1,eu-north-1", 0)), ["unmanaged i-far"]);
    assert_eq!(sandbox.json("check --region ap-east-1", 0)["scopes"][0]["region"], "ap-east-1");
}

#[test]
fn a_role_is_assumed_in_each_partition_and_links_go_to_its_own_console() {
    let (cloud, sandbox) = one_instance();
    for (region, partition) in PARTITIONS {
        cloud.edit_in(SECOND, region, |estate| estate.launch("i-b", json!({})));
        let target =
            format!("[[target]]\nrole = 'arn:{partition}:iam::{SECOND}:role/{ROLE}'\nexternal_id = '{EXTERNAL_ID}'");
        sandbox.write("c.toml", target);
        sandbox.write("b.yaml", manifest("Instance", "b", "i-b", "keyName: other").replace(REGION, region));
        assert_eq!(findings(&sandbox.json("check b.yaml --config c.toml", 1)), ["drift i-b KeyName"], "{region}");
        let page = sandbox.run("check b.yaml --config c.toml --format html").stdout;
        assert!(!page.contains("console.aws.amazon.com"), "{region}");
        assert_eq!(page.contains("https://console.amazonaws"), !partition.contains("iso"), "{region}");
    }
}

#[test]
fn a_profile_of_aws_login_is_taken_up_or_says_how_to_sign_in() {
    let (_cloud, sandbox) = organization("");
    let session = format!("arn:aws:iam::{SECOND}:user/tester");
    sandbox.write(".aws/config", format!("[profile me]\nlogin_session = {session}\nregion = {REGION}\n"));
    sandbox.run("check --profile me").refused(&["`aws login --profile me`"]);

    let keys = json!({
        "accessKeyId": key_of(SECOND), "secretAccessKey": "x", "sessionToken": "x", "accountId": SECOND,
        "expiresAt": "2199-01-01T00:00:00Z",
    });
    let token =
        json!({"accessToken": keys, "tokenType": "aws_sigv4", "refreshToken": "x", "clientId": "x", "dpopKey": "x"});
    sandbox.write(&format!(".aws/login/cache/{}.json", hex::encode(Sha256::digest(&session))), token.to_string());
    assert_eq!(findings(&sandbox.json("check --profile me", 0)), ["unmanaged i-b"]);
}

#[test]
fn a_parameter_that_is_denied_leaves_the_others_verified() {
    let (cloud, sandbox) = one_instance();
    cloud.edit(|estate| {
        estate.launch("i-b", json!({}));
        estate.parameters.insert("/aws/service/linux".into(), "ami-2".into());
    });
    let public = manifest("Instance", "a", "i-a", "imageId: 'resolve:ssm:/aws/service/linux'");
    let private = manifest("Instance", "b", "i-b", "imageId: 'resolve:ssm:/private/image'");
    let report = sandbox.write("all.yaml", public + &private).json("check all.yaml", 1);
    assert!(matches!(&findings(&report)[..], [one] if one.ends_with("i-a ImageId")), "{report}");
    assert!(matches!(&unverified(&report)[..], [one] if one.starts_with("i-b ImageId: /private/image")), "{report}");
    assert!(report["warnings"][0]["message"].as_str().unwrap().contains("allow ssm:GetParameters"), "{report}");
}

#[test]
fn the_shipped_policies_read_only_public_parameters_and_pass_on_session_tags() {
    use rayon::prelude::*;
    let parse = |file: &str| {
        let text = std::fs::read_to_string(file).unwrap();
        fleetdrift::document::parse(&text).map(Result::unwrap).collect::<Vec<_>>().remove(0)
    };
    let policy = parse("config/iam-policy.json");
    let stack_set = parse("config/stackset.yaml");
    let role = &stack_set["Resources"]["Role"]["Properties"];
    for document in [&policy, &role["Policies"].items()[0]["PolicyDocument"]] {
        let mut reading = document["Statement"].items().to_vec();
        reading.retain(|one| one["Action"].items().iter().any(|action| action.text() == Some("ssm:GetParameters")));
        let [statement] = &reading[..] else { panic!("{reading:?}") };
        let resource = &statement["Resource"].items()[0];
        let arn = resource.text().or(resource["!Sub"].text()).unwrap();
        assert!(arn.ends_with(":ssm:*::parameter/aws/service/*") && !arn.starts_with("arn:aws:"), "{arn}");
    }
    let trusted = role["AssumeRolePolicyDocument"]["Statement"].items().iter().map(|one| one["Action"].text().unwrap());
    assert_eq!(Vec::from_iter(trusted), ["sts:AssumeRole", "sts:TagSession"]);
}

#[test]
fn a_call_that_a_cloud_does_not_have_is_a_failure_and_not_an_empty_listing() {
    let url = Alibaba::start(Default::default()).url;
    let endpoints = alibaba::Endpoints { ecs: Some(url.clone()), ros: Some(url.clone()), sts: Some(url.clone()) };
    let digester = Digester::random();
    RUNTIME.block_on(async {
        let region = REGION.into();
        let keys = Provided::InstanceRole { metadata: url, name: None };
        let alibaba =
            alibaba::AlibabaAccount::identify(keys, endpoints, &region, Arc::default(), digester).await.unwrap();
        assert!(alibaba.api(&region).ask(DESCRIBE_FLEETS, Question::default()).await.is_err());

        let config = aws_config::SdkConfig::builder().behavior_version(aws_config::BehaviorVersion::latest()).build();
        let aws = aws::AwsAccount::new(config, Arc::default(), digester);
        assert!(aws.api(&region).ask(DESCRIBE_INTERFACES, Question::default()).await.is_err());
    });
}
