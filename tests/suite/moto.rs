//! Against servers that nobody here wrote: moto as AWS, and Prometheus. `.ci/run` starts moto and sets `MOTO_URL`.
//!
//! moto's clock must be behind, as `tests/moto_server.py` sets it: an instance is not compared in its first minutes.

use std::process::Stdio;

use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_sdk_autoscaling::types::LaunchTemplateSpecification;
use aws_sdk_cloudformation::types::Parameter;
use aws_sdk_ec2::config::{Credentials, SharedCredentialsProvider};
use aws_sdk_ec2::types::{AttributeValue, InstanceType, RequestLaunchTemplateData, Tag};
use serde_json::Value;

use crate::support::binary::{Process, Run, Sandbox, eventually, findings, http, manifest};
use crate::support::cloud::RUNTIME;
use crate::support::terraform::moto_url;

/// Each test has a region of its own.
fn moto(region: &'static str) -> SdkConfig {
    let loader = aws_config::defaults(BehaviorVersion::latest()).endpoint_url(moto_url()).region(Region::new(region));
    RUNTIME.block_on(loader.credentials_provider(Credentials::new("dummy", "dummy", None, None, "test")).load())
}

macro_rules! send {
    ($request:expr) => {
        RUNTIME.block_on($request.send()).unwrap()
    };
}

fn images(ec2: &aws_sdk_ec2::Client) -> Vec<String> {
    send!(ec2.describe_images().owners("amazon"))
        .images()
        .iter()
        .map(|image| image.image_id().unwrap().to_owned())
        .collect()
}

#[test]
#[ignore = "needs moto and Prometheus"]
fn prometheus_sees_a_change_in_moto_open_a_finding_and_then_resolve_it() {
    let (ec2, sandbox) = (aws_sdk_ec2::Client::new(&moto("eu-west-1")), Sandbox::with(&moto_url()));
    let image = images(&ec2).remove(0);
    let launched = send!(
        ec2.run_instances()
            .image_id(&image)
            .instance_type(InstanceType::T3Small)
            .user_data("ZWNobyBvaw==")
            .min_count(2)
            .max_count(2)
    );
    let ids: Vec<&str> = launched.instances().iter().map(|instance| instance.instance_id().unwrap()).collect();
    let set = |kind: &str, team: &str| {
        send!(
            ec2.modify_instance_attribute()
                .instance_id(ids[0])
                .instance_type(AttributeValue::builder().value(kind).build())
        );
        send!(
            ec2.create_tags().resources(ids[0]).resources(ids[1]).tags(Tag::builder().key("team").value(team).build())
        );
    };
    set("t3.small", "core");
    let properties =
        format!("imageId: {image}, instanceType: t3.small, userData: ZWNobyBvaw==, tags: [{{key: team, value: core}}]");
    sandbox.write(
        "infra/all.yaml",
        String::from_iter(ids.iter().map(|id| manifest("Instance", id, id, &properties)))
            .replace("us-east-1", "eu-west-1"),
    );
    assert_eq!(sandbox.json("check infra", 0)["summary"]["resources"]["in_sync"], 2);

    let daemon = sandbox.start(sandbox.command("serve infra --listen 127.0.0.1:0 --schedule 1s"));
    let target = daemon.url.trim_start_matches("http://");
    sandbox.write("prometheus.yml", format!("global: {{scrape_interval: 1s}}\nscrape_configs: [{{job_name: drift, static_configs: [{{targets: ['{target}']}}]}}]"));
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let arguments =
        ["--config.file=prometheus.yml", "--storage.tsdb.path=tsdb", &format!("--web.listen-address={address}")];
    let _prometheus = Process(sandbox.program("prometheus").args(arguments).stderr(Stdio::null()).spawn().unwrap());
    let sees = |query: &str, wanted: Value| {
        eventually(query, || {
            let answer: Value =
                serde_json::from_str(&http("GET", &format!("http://{address}/api/v1/query?query={query}"), &[])?.1)
                    .ok()?;
            (answer["data"]["result"][0]["value"][1] == wanted).then_some(())
        });
    };
    let (drift, series) = (
        "sum(fleetdrift_findings{kind='drift'})",
        format!("count(fleetdrift_finding_since_timestamp_seconds{{resource_id='{}'}})", ids[0]),
    );
    sees(drift, "0".into());

    set("t3.large", "other");
    sees(drift, "2".into());
    sees(&series, "1".into());
    assert!(findings(&daemon.scan()).contains(&format!("drift {} InstanceType,Tags[team]", ids[0])));
    let metrics =
        std::fs::File::open(sandbox.write("metrics.txt", daemon.get("/metrics").1).path("metrics.txt")).unwrap();
    let lint = Run::of(sandbox.program("promtool").args(["check", "metrics"]).stdin(metrics));
    assert_eq!(lint.code, 0, "{lint:?}");

    set("t3.small", "core");
    sees(drift, "0".into());
    sees(&series, Value::Null);
    send!(ec2.terminate_instances().instance_ids(ids[1]));
    sees("sum(fleetdrift_findings{kind='missing'})", "1".into());
}

#[test]
#[ignore = "needs moto"]
fn a_group_in_moto_goes_through_a_new_version_and_replacement() {
    let (config, sandbox) = (moto("eu-west-2"), Sandbox::with(&moto_url()));
    let (ec2, scaling) = (aws_sdk_ec2::Client::new(&config), aws_sdk_autoscaling::Client::new(&config));
    let images = images(&ec2);
    let data = |at: usize| {
        RequestLaunchTemplateData::builder().image_id(&images[at]).instance_type(InstanceType::T3Small).build()
    };
    send!(ec2.create_launch_template().launch_template_name("web").launch_template_data(data(0)));
    let template = LaunchTemplateSpecification::builder().launch_template_name("web").version("$Latest").build();
    send!(
        scaling
            .create_auto_scaling_group()
            .auto_scaling_group_name("web")
            .launch_template(template)
            .min_size(2)
            .max_size(2)
            .availability_zones("eu-west-2a")
    );
    let check = |code| sandbox.json("check --region eu-west-2 --db fleetdrift.db", code);
    assert_eq!(check(0)["summary"]["resources"]["in_sync"], 2);

    send!(ec2.create_launch_template_version().launch_template_name("web").launch_template_data(data(1)));
    let report = check(1);
    assert_eq!(
        (&report["summary"]["findings"]["outdated"], &report["summary"]["replacement"]["required"]),
        (&2.into(), &2.into())
    );

    // moto tags a new member with the default version, whatever its group asks for.
    send!(ec2.modify_launch_template().launch_template_name("web").default_version("2"));
    for finding in report["findings"].as_array().unwrap() {
        let id = finding["resource"]["id"].as_str().unwrap();
        send!(
            scaling.terminate_instance_in_auto_scaling_group().instance_id(id).should_decrement_desired_capacity(false)
        );
    }
    assert_eq!(check(0)["summary"]["resources"]["in_sync"], 2);
    assert_eq!(crate::store::sql(&sandbox, "SELECT count(*) FROM findings WHERE resolution = 'gone'"), Some(2));
}

#[test]
#[ignore = "needs moto"]
fn a_stack_in_moto_is_checked_against_its_deployed_template() {
    let (config, sandbox) = (moto("eu-west-3"), Sandbox::with(&moto_url()));
    let (ec2, cloudformation) = (aws_sdk_ec2::Client::new(&config), aws_sdk_cloudformation::Client::new(&config));
    let template = format!(
        "Parameters: {{Size: {{Type: String, Default: m5.large}}}}\nResources:\n  Web:\n    Type: AWS::EC2::Instance\n    Properties:\n      ImageId: {}\n      \
         InstanceType: !Ref Size\n      Tags: [{{Key: Name, Value: !Sub '${{AWS::StackName}}-web'}}]\n",
        images(&ec2)[0]
    );
    let size = Parameter::builder().parameter_key("Size").parameter_value("t3.small").build();
    send!(cloudformation.create_stack().stack_name("shop").template_body(&template).parameters(size));
    let report = sandbox.json("check --region eu-west-3 --stack sh*", 0);
    assert_eq!(report["resources"][0]["status"], "in_sync", "{report}");

    let id = report["resources"][0]["resource"]["id"].as_str().unwrap();
    send!(
        ec2.modify_instance_attribute()
            .instance_id(id)
            .instance_type(AttributeValue::builder().value("t3.large").build())
    );
    for arguments in ["--stack shop", "--stack shop=web.yaml", "web.yaml"] {
        let report = sandbox.write("web.yaml", &template).json(&format!("check --region eu-west-3 {arguments}"), 1);
        assert_eq!(findings(&report), [format!("drift {id} InstanceType")], "{arguments}");
    }
}

#[test]
#[ignore = "needs moto"]
fn state_is_read_from_a_bucket_in_moto() {
    let (config, sandbox) = (moto("us-east-1"), Sandbox::with(&moto_url()));
    let (ec2, s3) = (aws_sdk_ec2::Client::new(&config), aws_sdk_s3::Client::new(&config));
    let launched = send!(
        ec2.run_instances().image_id(&images(&ec2)[0]).instance_type(InstanceType::T3Small).min_count(1).max_count(1)
    );
    let id = launched.instances()[0].instance_id().unwrap();
    send!(s3.create_bucket().bucket("states"));
    for (key, kind) in [
        ("env:/prod/app.tfstate", "t3.large"),
        ("env:/prod/app.tfstate.backup", "t3.nano"),
        ("other/app.tfstate", "t3.small"),
    ] {
        let state = crate::terraform::state(&[("aws_instance", serde_json::json!({"id": id, "instance_type": kind}))]);
        send!(s3.put_object().bucket("states").key(key).body(state.into_bytes().into()));
    }
    assert_eq!(findings(&sandbox.json("check s3://states/env:/*", 1)), [format!("drift {id} InstanceType")]);
    assert_eq!(sandbox.json("check s3://states/other/app.tfstate", 0)["resources"][0]["status"], "in_sync");
    let report = sandbox.json("check s3://states/env:/* s3://no-such-bucket/*", 2);
    assert!(
        report["errors"][0]["message"].as_str().unwrap().contains("NoSuchBucket") && findings(&report).len() == 1,
        "{report}"
    );
}

#[test]
#[ignore = "needs moto"]
fn an_organization_in_moto_is_scanned_through_the_role_that_the_template_makes() {
    let (config, sandbox) = (moto("eu-north-1"), Sandbox::with(&moto_url()));
    let organizations = aws_sdk_organizations::Client::new(&config);
    send!(organizations.create_organization());
    let status = send!(organizations.create_account().account_name("member").email("member@example.com"));
    let member = status.create_account_status().unwrap().account_id().unwrap();
    let assume = aws_sdk_sts::Client::new(&config).assume_role().role_session_name("test");
    let keys = send!(assume.role_arn(format!("arn:aws:iam::{member}:role/admin"))).credentials.unwrap();
    let keys = Credentials::new(keys.access_key_id, keys.secret_access_key, Some(keys.session_token), None, "test");
    let config = config.to_builder().credentials_provider(SharedCredentialsProvider::new(keys)).build();

    let daemon =
        Parameter::builder().parameter_key("DaemonRoleArn").parameter_value("arn:aws:iam::123456789012:role/d");
    let cloudformation = aws_sdk_cloudformation::Client::new(&config);
    let stack = cloudformation.create_stack().stack_name("role").parameters(daemon.build());
    send!(stack.template_body(std::fs::read_to_string("config/stackset.yaml").unwrap()));
    let made = send!(cloudformation.list_stack_resources().stack_name("role"));
    let role = made.stack_resource_summaries()[0].physical_resource_id().unwrap();
    let ec2 = aws_sdk_ec2::Client::new(&config);
    let launched = send!(ec2.run_instances().image_id(images(&ec2).remove(0)).min_count(1).max_count(1));
    let id = launched.instances()[0].instance_id().unwrap();

    sandbox.write("c.toml", format!("[[target]]\norganization = true\nrole = '{role}'\nregions = ['eu-north-1']"));
    let report = sandbox.json("check --config c.toml", 0);
    assert_eq!((findings(&report), role), (vec![format!("unmanaged {id}")], "fleetdrift"));
    assert_eq!(report["findings"][0]["resource"]["account"], member);
}
